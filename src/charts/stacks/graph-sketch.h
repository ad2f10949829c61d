/* Which nodes and edges of a graph are drawn, and in which columns. */
#pragma once

#include "charts/stacks/graph-chart.h"

typedef struct {
  guint node; /* of the graph */
  guint column;
  gboolean in_cycle;
} TnSketchNode;

typedef struct {
  guint from, to; /* among the sketch's nodes */
  guint64 weight, count;
  guint64 direct_weight; /* the part that passes no hidden node */
  gboolean backward;     /* closes a cycle; every other edge leads to a later column */
} TnSketchEdge;

static inline gboolean tn_sketch_edge_is_direct(const TnSketchEdge *edge) {
  return edge->direct_weight * 2 >= edge->weight;
}

typedef struct {
  GArray *nodes; /* of TnSketchNode */
  GArray *edges; /* of TnSketchEdge, heaviest first */
  guint n_columns;
} TnSketch;

/* The nodes that matter most, as a GArray of guint. */
GArray *tn_sketch_choose_nodes(const TnGraph *graph, TnGraphDetail detail);

/* `paths` is as in tn_graph_bridge. */
TnSketch *tn_sketch_new(const TnGraph *graph, const TnPathTree *paths, const GArray *nodes);
void tn_sketch_free(TnSketch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSketch, tn_sketch_free)

static inline TnSketchNode *tn_sketch_get_node(const TnSketch *self, guint index) {
  return &g_array_index(self->nodes, TnSketchNode, index);
}

static inline TnSketchEdge *tn_sketch_get_edge(const TnSketch *self, guint index) {
  return &g_array_index(self->edges, TnSketchEdge, index);
}
