/* One shortest path from a root to every object, found breadth first. Between paths of one length,
 * a static field wins, since it explains most. The finalizer queue holds only what nothing else
 * does, and objects that no root reaches hang from the unknown root. */
#pragma once

#include "analysis/heap/heap-graph.h"

typedef struct {
  guint32 *holders; /* by object: the node before it on its path, which may be a root */
} TnRootPaths;

TnRootPaths *tn_root_paths_open(TnRecording *recording, const TnHeapGraph *graph,
                                GCancellable *cancellable, GError **error);
void tn_root_paths_unref(TnRootPaths *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRootPaths, tn_root_paths_unref)

/* Gets what was returned for `holder`, and returns a number of the caller's own for `node`. For a
 * root, `holder` is the graph's top and `state` is 0. `edge` is TN_NO_NODE where there is none. */
typedef guint32 (*TnPathVisit)(guint32 state, guint32 holder, guint32 edge, guint32 node,
                               gpointer data);

/* Visits each node on the paths to the objects whose byte in `wanted` is not 0, once, after its
 * holder. */
gboolean tn_root_paths_walk(const TnRootPaths *self, const TnHeapGraph *graph, const guint8 *wanted,
                            TnPathVisit visit, gpointer data, GCancellable *cancellable,
                            GError **error);
