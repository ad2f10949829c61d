/* Heap snapshots. A forced collection makes the runtime report its roots and objects as events,
 * by direct call and while it is suspended; these are written out as they come. */
#pragma once

#include "profiler/core/clr-events.h"
#include "profiler/core/clr.h"

typedef struct {
  uint64_t pause_ns;
  uint64_t object_count;
} TnSnapshotResult;

/* Only the control thread may call. Returns when the program runs again. */
bool tn_snapshot_take(uint32_t recording, bool string_values, TnSnapshotResult *out);

/* Before each recording: the last may have ended during a collection. */
void tn_snapshot_reset(void);
bool tn_snapshot_is_runtime_suspended(void);
/* Whether the control thread is forcing a collection. */
bool tn_snapshot_is_wanted(void);
/* Whether that collection has given its snapshot. */
bool tn_snapshot_is_taken(void);

/* Sees every event before it is written. Returns true if it is part of a heap dump, whether ours or
 * another tool's, and so not to be written. */
bool tn_snapshot_handle_event(const TnEvent *event, uint64_t time_ns);
