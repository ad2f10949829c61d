/* A snapshot, seen through a selection: what every analysis of the heap starts from. */
#pragma once

#include "analysis/facts.h"
#include "analysis/heap/dominators.h"
#include "analysis/heap/root-paths.h"

typedef enum {
  TN_HEAP_DOMINATORS = 1 << 0,
  TN_HEAP_PATHS = 1 << 1,
  TN_HEAP_SIGHTINGS = 1 << 2, /* count past 1 in `selected` */
} TnHeapParts;

typedef struct {
  const TnQuery *query;
  const TnSnapshotInfo *snapshot;
  TnHeapGraph *graph;
  TnDominators *dominators; /* NULL unless asked for, as is `paths` */
  TnRootPaths *paths;
  /* By object: 0 if it is not selected, or else how many snapshots, up to this one, have held it.
   * Selecting one object overrides every other facet. */
  guint8 *selected;
  guint32 chosen; /* that one object, or TN_NO_NODE */
} TnHeap;

TnHeap *tn_heap_open(const TnQuery *query, TnHeapParts parts, GError **error);
void tn_heap_free(TnHeap *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHeap, tn_heap_free)

static inline gboolean tn_heap_is_selected(const TnHeap *self, guint32 node) {
  return tn_heap_graph_is_object(self->graph, node) && self->selected[node] != 0;
}

/* Whether an object of one snapshot can be recognised in the next. */
gboolean tn_recording_follows_objects(TnRecording *recording);

/* Makes a table's rows link to the objects of this snapshot. */
void tn_table_set_snapshot(TnTable *table, const TnSnapshotInfo *snapshot);
TnTable *tn_snapshot_table_new(TnRecording *recording, const TnSnapshotInfo *snapshot,
                               const TnColumn *columns, guint n_columns);

/* The indexes below `length`, by falling weight; equal ones keep their order. */
guint32 *tn_rank_by_weight(const guint64 *weights, guint32 length);
