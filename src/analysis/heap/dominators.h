/* Who alone keeps what alive. A node dominates an object if every path from a root to the object
 * passes through it, and it retains the bytes of all that it dominates, its own included. Objects
 * that no root reaches hang from the unknown root, and take no part in holding the others. */
#pragma once

#include "analysis/heap/heap-graph.h"

/* The tree in preorder. Place 0 is the graph's top. The subtree at place p is [p, ends[p]), so its
 * children are p + 1, ends[p + 1], and so on. */
typedef struct {
  guint32 n_places;
  guint32 *nodes;
  guint32 *ends;

  /* Private: the bytes of all earlier places. */
  guint32 *sum_lows;
  TnSteps sum_highs;
} TnDominators;

TnDominators *tn_dominators_open(TnRecording *recording, const TnHeapGraph *graph,
                                 GCancellable *cancellable, GError **error);
void tn_dominators_unref(TnDominators *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnDominators, tn_dominators_unref)

static inline guint64 tn_dominators_sum_before(const TnDominators *self, guint32 place) {
  return (guint64)tn_steps_get(&self->sum_highs, place) << 32 | self->sum_lows[place];
}

static inline guint64 tn_dominators_get_retained(const TnDominators *self, guint32 place) {
  return tn_dominators_sum_before(self, self->ends[place]) - tn_dominators_sum_before(self, place);
}

/* These two scan the tree, so they are for a few nodes only. `place` may not be 0. */
guint32 tn_dominators_find_place(const TnDominators *self, guint32 node);
guint32 tn_dominators_find_parent(const TnDominators *self, guint32 place);
