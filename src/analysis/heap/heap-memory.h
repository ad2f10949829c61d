/* Where a process's memory went, at the time of a snapshot. */
#pragma once

#include "analysis/heap/heap.h"

typedef struct {
  gint64 resident_bytes, committed_bytes; /* either may be TN_UNKNOWN */
  GArray *ranges;                         /* of TnHeapRange; empty if unknown */
} TnHeapMemory;

/* `self` starts zeroed. */
gboolean tn_heap_memory_load(TnHeapMemory *self, const TnQuery *query,
                             const TnSnapshotInfo *snapshot, GError **error);
/* Without the ranges. */
gboolean tn_heap_memory_load_totals(TnHeapMemory *self, const TnQuery *query,
                                    const TnSnapshotInfo *snapshot, GError **error);
void tn_heap_memory_clear(TnHeapMemory *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnHeapMemory, tn_heap_memory_clear)

/* One generation, or one of the large, pinned and frozen heaps, whatever is selected. */
typedef struct {
  gint64 objects, bytes;
  gint64 free_bytes; /* between its objects; may be TN_UNKNOWN */
  gint64 pinned_objects, pinned_bytes;
} TnHeapArea;

#define TN_N_HEAP_AREAS (TN_GENERATION_UNKNOWN + 1)

/* Appends the pinned objects that the GC would otherwise move to `out_pinned`, if it is given. */
gboolean tn_heap_measure_areas(const TnHeap *heap, const TnHeapMemory *memory,
                               TnHeapArea out_areas[TN_N_HEAP_AREAS], GArray *out_pinned,
                               GError **error);

/* Live objects by heap, other GC memory and the rest, as a tree. */
TnTable *tn_memory_table_new(const TnQuery *query, GError **error);
