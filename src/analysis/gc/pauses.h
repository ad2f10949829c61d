/* The run's pauses, added up. Those that Tenure caused for snapshots are left out. */
#pragma once

#include "analysis/gc/gc-list.h"

typedef enum {
  TN_PAUSES_BY_GENERATION,
  TN_PAUSES_BY_PHASE,
  TN_PAUSES_BY_REASON,
  TN_PAUSES_BY_HEAP,
} TnPauseGrouping;

TnTable *tn_pauses_new_table(const TnQuery *query, TnPauseGrouping grouping, GError **error);
