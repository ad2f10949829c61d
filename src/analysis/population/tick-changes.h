/* What each tick allocated and freed of the selected objects. */
#pragma once

#include "analysis/facts.h"

typedef struct {
  TnWeight allocated;
  guint64 freed_bytes; /* that of tick 0 is what was never freed */
} TnTickChange;

/* An array by tick. The last one is kept with the recording, since a view and its chart both need
 * it, and need it again whenever the time range moves. Release it with g_atomic_rc_box_release. */
TnTickChange *tn_tick_changes_open(const TnQuery *query, GError **error);
