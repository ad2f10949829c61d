/* Chooses the nodes of graph-sketch.h. */
#include <math.h>

#include "base/order.h"
#include "charts/stacks/graph-sketch.h"

typedef struct {
  guint max_nodes, max_leaves, max_workers;
  double min_share;            /* of the whole, for a graph too large to show entirely */
  guint max_columns, max_rows; /* what a window holds; 0 for no limit */
} Budget;

static const Budget budgets[] = {
    [TN_GRAPH_OVERVIEW] = {30, 8, 8, 0.01, 6, 10},
    [TN_GRAPH_DETAILED] = {70, 14, 20, 0.002, 8, 15},
    [TN_GRAPH_EXHAUSTIVE] = {200, 30, 60, 0},
};

/* Whether a node fits is tried on no more than these many of the heaviest paths' steps. */
#define MAX_TRIAL_STEPS 20000

typedef struct {
  const TnGraph *graph;
  guint limit;
  double min_weight;
  GArray *chosen;
  guint8 *is_chosen;
  double *scores; /* scratch, by node */
} Choice;

static void choose(Choice *self, guint node) {
  if (self->is_chosen[node] || self->chosen->len >= self->limit ||
      !tn_graph_node_is_listed(tn_graph_get_node(self->graph, node)))
    return;
  self->is_chosen[node] = TRUE;
  g_array_append_val(self->chosen, node);
}

static int compare_scores(gconstpointer a, gconstpointer b, gpointer scores) {
  return TN_COMPARE(((double *)scores)[*(const guint *)b], ((double *)scores)[*(const guint *)a]);
}

/* Chooses up to `count` nodes with the highest scores, of which only the first may be light. */
static void choose_best(Choice *self, guint count) {
  g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint node = 0; node < self->graph->nodes->len; node++) {
    if (self->scores[node] > 0 && !tn_graph_get_node(self->graph, node)->pruned)
      g_array_append_val(order, node);
  }
  g_array_sort_with_data(order, compare_scores, self->scores);
  for (guint i = 0; i < MIN(order->len, count); i++) {
    guint node = g_array_index(order, guint, i);
    if (i == 0 || tn_graph_get_node(self->graph, node)->weight >= self->min_weight)
      choose(self, node);
  }
}

typedef double (*Score)(const TnGraphNode *node);

static void choose_by(Choice *self, Score score, guint count) {
  for (guint node = 0; node < self->graph->nodes->len; node++)
    self->scores[node] = score(tn_graph_get_node(self->graph, node));
  choose_best(self, count);
}

static double score_focus(const TnGraphNode *node) {
  return node->focused ? node->weight + 1.0 : 0;
}

static double score_leaf(const TnGraphNode *node) {
  return node->label.is_leaf ? node->weight + 1.0 : 0;
}

static double score_worker(const TnGraphNode *node) {
  return node->label.is_leaf ? 0 : node->own_weight;
}

/* The heaviest `count` sources, and as many targets, of the nodes chosen from `first` on. */
static void choose_neighbors(Choice *self, guint first, guint count, gboolean targets_too) {
  guint end = self->chosen->len;
  for (guint rank = 0; rank < count; rank++) {
    for (guint i = first; i < end; i++) {
      const TnGraphNode *node =
          tn_graph_get_node(self->graph, g_array_index(self->chosen, guint, i));
      const TnGraphEdge *sources = tn_graph_get_sources(self->graph, node);
      const TnGraphEdge *targets = tn_graph_get_targets(self->graph, node);
      if (rank < node->n_sources && sources[rank].weight >= self->min_weight)
        choose(self, sources[rank].from);
      if (targets_too && rank < node->n_targets && targets[rank].weight >= self->min_weight)
        choose(self, targets[rank].to);
    }
  }
}

static gboolean is_framework(const TnGraphNode *node) {
  return node->label.kind == TN_LABEL_FUNCTION &&
         tn_is_framework(node->label.name, node->label.module);
}

/* A node on the way matters where flows join or part, where they start, where the program calls
 * into .NET, and shortly before they end. */
static void score_ways(Choice *self) {
  const TnGraph *graph = self->graph;
  for (guint i = 0; i < graph->nodes->len; i++) {
    const TnGraphNode *node = tn_graph_get_node(graph, i);
    const TnGraphEdge *targets = tn_graph_get_targets(graph, node);
    gboolean framework = is_framework(node);
    double score = node->own_weight + node->weight * (node->n_sources == 0 ? 0.4 : 0.2) +
                   node->weight * log2(fmax(node->source_spread, 1) * fmax(node->target_spread, 1));
    for (guint j = 0; j < node->n_targets; j++) {
      const TnGraphNode *target = tn_graph_get_node(graph, targets[j].to);
      score += targets[j].weight * (0.8 * target->own_weight / MAX(target->weight, 1) +
                                    (!framework && is_framework(target) ? 0.8 : 0));
    }
    self->scores[i] = node->label.is_leaf ? 0 : (score + 1) * (framework ? 0.1 : 1);
  }
}

static GArray *rank_nodes(const TnGraph *graph, TnGraphDetail detail, guint limit) {
  const Budget *budget = &budgets[detail];
  g_autofree guint8 *is_chosen = g_malloc0(graph->nodes->len + 1);
  g_autofree double *scores = g_new(double, graph->nodes->len + 1);
  guint n_listed = 0;
  for (guint node = 0; node < graph->nodes->len; node++)
    n_listed += tn_graph_node_is_listed(tn_graph_get_node(graph, node));
  Choice self = {graph, limit, 0, g_array_new(FALSE, FALSE, sizeof(guint)), is_chosen, scores};
  if (n_listed > budget->max_nodes && !graph->only_around_focus)
    self.min_weight = budget->min_share * graph->weight;

  if (graph->headline_node != TN_NO_KEY)
    choose(&self, graph->headline_node);
  guint first = self.chosen->len;
  choose_by(&self, score_focus, budget->max_leaves / 2);
  if (graph->headline_node != TN_NO_KEY && tn_graph_get_node(graph, graph->headline_node)->focused)
    first = 0;
  choose_neighbors(&self, first, graph->only_around_focus ? limit : budget->max_leaves / 2, TRUE);
  first = self.chosen->len;
  choose_by(&self, score_leaf, budget->max_leaves);
  choose_neighbors(&self, first, 1, FALSE);
  choose_by(&self, score_worker, budget->max_workers);
  score_ways(&self);
  choose_best(&self, G_MAXUINT);
  choose_by(&self, score_leaf, G_MAXUINT);
  return self.chosen;
}

static gboolean fits(const TnSketch *sketch, const Budget *budget) {
  g_autofree guint *rows = g_new0(guint, sketch->n_columns);
  for (guint i = 0; i < sketch->nodes->len; i++) {
    if (++rows[tn_sketch_get_node(sketch, i)->column] > budget->max_rows)
      return FALSE;
  }
  return sketch->n_columns <= budget->max_columns;
}

/* Whether the last node only carries on what one of its neighbours already shows. */
static gboolean repeats_a_neighbor(const TnSketch *sketch, const TnGraph *graph) {
  guint last = sketch->nodes->len - 1;
  for (guint i = 0; i < sketch->edges->len; i++) {
    const TnSketchEdge *edge = tn_sketch_get_edge(sketch, i);
    const TnGraphNode *from =
        tn_graph_get_node(graph, tn_sketch_get_node(sketch, edge->from)->node);
    const TnGraphNode *to = tn_graph_get_node(graph, tn_sketch_get_node(sketch, edge->to)->node);
    if ((edge->from == last || edge->to == last) && !from->focused && !to->focused &&
        to->own_weight < to->weight / 2.0 && edge->weight >= 0.8 * MAX(from->weight, to->weight))
      return TRUE;
  }
  return FALSE;
}

static TnPathTree *filter_paths(const TnGraph *graph, const GArray *nodes) {
  const TnPathTree *paths = graph->paths;
  if (paths == NULL || graph->only_around_focus)
    return NULL;
  g_autofree guint8 *shown = g_malloc0(graph->nodes->len + 1);
  for (guint i = 0; i < nodes->len; i++)
    shown[g_array_index(nodes, guint, i)] = TRUE;
  g_autofree guint8 *kept = g_malloc0(paths->n_nodes);
  for (guint32 path = 1; path < paths->n_nodes; path++)
    kept[path] = shown[paths->nodes[path].key];
  g_autoptr(TnPathTree) between = tn_path_tree_filter(paths, kept);
  g_autofree guint8 *heaviest = tn_path_tree_choose_heaviest(between, 1, MAX_TRIAL_STEPS);
  return tn_path_tree_filter(between, heaviest);
}

GArray *tn_sketch_choose_nodes(const TnGraph *graph, TnGraphDetail detail) {
  const Budget *budget = &budgets[detail];
  if (budget->max_columns == 0)
    return rank_nodes(graph, detail, budget->max_nodes);
  g_autoptr(GArray) candidates = rank_nodes(graph, detail, 2 * budget->max_nodes);
  g_autoptr(TnPathTree) paths = filter_paths(graph, candidates);
  GArray *nodes = g_array_new(FALSE, FALSE, sizeof(guint));
  /* A node that adds little goes to the back of the queue, once. */
  guint n_fresh = candidates->len;
  for (guint i = 0; i < candidates->len && nodes->len < budget->max_nodes; i++) {
    guint node = g_array_index(candidates, guint, i);
    g_array_append_val(nodes, node);
    g_autoptr(TnSketch) sketch = tn_sketch_new(graph, paths, nodes);
    gboolean waits = i < n_fresh && repeats_a_neighbor(sketch, graph);
    if (waits)
      g_array_append_val(candidates, node);
    if (waits || !fits(sketch, budget))
      g_array_set_size(nodes, nodes->len - 1);
  }
  return nodes;
}
