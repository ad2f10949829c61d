#include "charts/stacks/graph-sketch.h"

/* Beyond each node's heaviest edge in and out, an edge must carry this share of one of its ends,
 * and there are no more than so many for each node. */
#define MIN_EDGE_SHARE 0.12
#define EDGES_PER_NODE 1.7

static const TnGraphNode *get_graph_node(const TnSketch *self, const TnGraph *graph, guint index) {
  return tn_graph_get_node(graph, tn_sketch_get_node(self, index)->node);
}

static guint64 find_direct_weight(const TnGraph *graph, guint from, guint to) {
  const TnGraphNode *target = tn_graph_get_node(graph, to);
  const TnGraphEdge *sources = tn_graph_get_sources(graph, target);
  for (guint i = 0; i < target->n_sources; i++) {
    if (sources[i].from == from)
      return sources[i].weight;
  }
  return 0;
}

static void choose_edges(TnSketch *self, const TnGraph *graph, const GArray *bridges,
                         const guint *indices) {
  enum { HAS_SOURCE = 1, HAS_TARGET = 2 };
  g_autofree guint8 *linked = g_malloc0(self->nodes->len + 1);
  for (guint i = 0; i < bridges->len; i++) {
    TnGraphEdge bridge = g_array_index(bridges, TnGraphEdge, i);
    const TnGraphNode *source = tn_graph_get_node(graph, bridge.from);
    const TnGraphNode *target = tn_graph_get_node(graph, bridge.to);
    TnSketchEdge edge = {indices[bridge.from], indices[bridge.to], bridge.weight, bridge.count,
                         find_direct_weight(graph, bridge.from, bridge.to)};
    gboolean is_direct = tn_sketch_edge_is_direct(&edge);
    gboolean is_first =
        (linked[edge.to] & HAS_SOURCE) == 0 ||
        ((linked[edge.from] & HAS_TARGET) == 0 && edge.weight * 20 >= source->weight);
    /* What reaches a type through hidden functions says little, and has far to go. */
    double min_share = is_direct               ? MIN_EDGE_SHARE
                       : target->label.is_leaf ? 0.5
                                               : 2 * MIN_EDGE_SHARE;
    gboolean is_major = edge.weight >= min_share * MIN(source->weight, target->weight) &&
                        self->edges->len < EDGES_PER_NODE * self->nodes->len;
    gboolean is_asked =
        is_direct && (source->focused || (target->focused && !target->label.is_leaf));
    if (!is_first && !is_major && !is_asked)
      continue;
    linked[edge.from] |= HAS_TARGET;
    linked[edge.to] |= HAS_SOURCE;
    g_array_append_val(self->edges, edge);
  }
}

/* The lightest edge of each cycle is the one that points back. */
static void break_cycles(TnSketch *self) {
  gsize n = self->nodes->len;
  g_autofree guint8 *reaches = g_malloc0(n * n + 1);
  for (gsize i = 0; i < n; i++)
    reaches[i * n + i] = TRUE;
  for (guint i = 0; i < self->edges->len; i++) {
    TnSketchEdge *edge = tn_sketch_get_edge(self, i);
    edge->backward = reaches[edge->to * n + edge->from];
    tn_sketch_get_node(self, edge->to)->in_cycle |= edge->backward;
    for (gsize above = 0; above < n && !edge->backward; above++) {
      if (!reaches[above * n + edge->from] || reaches[above * n + edge->to])
        continue;
      for (gsize below = 0; below < n; below++)
        reaches[above * n + below] |= reaches[edge->to * n + below];
    }
  }
}

static gboolean belongs_last(const TnSketch *self, const TnGraph *graph, guint index) {
  return get_graph_node(self, graph, index)->label.is_leaf && !graph->only_around_focus;
}

static void place_leftmost(TnSketch *self, const TnGraph *graph) {
  for (gboolean moved = TRUE; moved;) {
    moved = FALSE;
    for (guint i = 0; i < self->edges->len; i++) {
      const TnSketchEdge *edge = tn_sketch_get_edge(self, i);
      guint least = tn_sketch_get_node(self, edge->from)->column + 1;
      if (!edge->backward && tn_sketch_get_node(self, edge->to)->column < least) {
        tn_sketch_get_node(self, edge->to)->column = least;
        moved = TRUE;
      }
    }
  }
  gboolean has_leaves = FALSE;
  for (guint i = 0; i < self->nodes->len; i++) {
    if (belongs_last(self, graph, i))
      has_leaves = TRUE;
    else
      self->n_columns = MAX(self->n_columns, tn_sketch_get_node(self, i)->column + 1);
  }
  self->n_columns += has_leaves;
  for (guint i = 0; i < self->nodes->len; i++) {
    if (belongs_last(self, graph, i))
      tn_sketch_get_node(self, i)->column = self->n_columns - 1;
  }
}

/* A node moves right if that shortens no fewer edges than it lengthens, which also brings
 * allocators up to their types. */
static gboolean move_right(TnSketch *self, guint index) {
  guint limit = G_MAXUINT;
  int gain = 0;
  for (guint i = 0; i < self->edges->len; i++) {
    const TnSketchEdge *edge = tn_sketch_get_edge(self, i);
    if (!edge->backward && edge->from == index)
      limit = MIN(limit, tn_sketch_get_node(self, edge->to)->column - 1);
    if (!edge->backward)
      gain += (edge->from == index) - (edge->to == index);
  }
  TnSketchNode *node = tn_sketch_get_node(self, index);
  if (gain < 0 || limit == G_MAXUINT || limit == node->column)
    return FALSE;
  node->column = limit;
  return TRUE;
}

TnSketch *tn_sketch_new(const TnGraph *graph, const TnPathTree *paths, const GArray *nodes) {
  TnSketch *self = g_new0(TnSketch, 1);
  self->nodes = g_array_new(FALSE, FALSE, sizeof(TnSketchNode));
  self->edges = g_array_new(FALSE, FALSE, sizeof(TnSketchEdge));
  g_autofree guint8 *shown = g_malloc0(graph->nodes->len + 1);
  g_autofree guint *indices = g_new(guint, graph->nodes->len + 1);
  for (guint i = 0; i < nodes->len; i++) {
    guint node = g_array_index(nodes, guint, i);
    shown[node] = TRUE;
    indices[node] = i;
    g_array_append_val(self->nodes,
                       ((TnSketchNode){node, 0, tn_graph_get_node(graph, node)->recursive}));
  }
  g_autoptr(GArray) bridges = tn_graph_bridge(graph, paths, shown);
  choose_edges(self, graph, bridges, indices);
  break_cycles(self);
  place_leftmost(self, graph);
  for (gboolean moved = TRUE; moved;) {
    moved = FALSE;
    for (guint i = 0; i < nodes->len; i++)
      moved |= move_right(self, i);
  }
  return self;
}

void tn_sketch_free(TnSketch *self) {
  g_array_unref(self->nodes);
  g_array_unref(self->edges);
  g_free(self);
}
