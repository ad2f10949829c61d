#include "analysis/stacks/graph.h"

#include <stdlib.h>

#include "analysis/units.h"
#include "base/order.h"

enum { WEIGHT, COUNT, N_LAYERS };

/* How far a graph without paths is followed back through hidden nodes. */
#define MAX_BRIDGE_LENGTH 64

TnGraph *tn_graph_new(const TnGraphStyle *style) {
  TnGraph *self = g_atomic_rc_box_new0(TnGraph);
  self->style = *style;
  self->nodes = g_array_new(FALSE, FALSE, sizeof(TnGraphNode));
  self->edges = g_array_new(FALSE, FALSE, sizeof(TnGraphEdge));
  self->headline_node = TN_NO_KEY;
  self->texts = g_string_chunk_new(4096);
  return self;
}

TnGraph *tn_graph_ref(TnGraph *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  TnGraph *self = data;
  g_array_unref(self->nodes);
  g_array_unref(self->edges);
  g_clear_pointer(&self->edges_by_target, g_array_unref);
  g_clear_pointer(&self->paths, tn_path_tree_free);
  g_free(self->headline);
  for (guint i = 0; i < self->n_earlier; i++)
    g_free(self->earlier_titles[i]);
  g_string_chunk_free(self->texts);
}

void tn_graph_unref(TnGraph *self) {
  g_atomic_rc_box_release_full(self, clear);
}

guint tn_graph_add_node(TnGraph *self, const TnLabel *label) {
  TnGraphNode node = {*label};
  const char **texts[] = {&node.label.name, &node.label.module, &node.label.detail,
                          &node.label.pattern};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    if (*texts[i] != NULL)
      *texts[i] = g_string_chunk_insert_const(self->texts, *texts[i]);
  }
  g_array_append_val(self->nodes, node);
  return self->nodes->len - 1;
}

guint32 tn_graph_extend_path(TnGraph *self, guint32 path, guint node) {
  if (self->paths == NULL)
    self->paths = tn_path_tree_new(N_LAYERS);
  return tn_path_tree_add(self->paths, path, node, 0);
}

void tn_graph_charge_path(TnGraph *self, guint32 path, guint64 weight, guint64 count) {
  if (self->paths == NULL)
    self->paths = tn_path_tree_new(N_LAYERS);
  self->paths->own[WEIGHT][path] += weight;
  self->paths->own[COUNT][path] += count;
}

void tn_graph_add_edge(TnGraph *self, guint from, guint to, guint64 weight, guint64 count) {
  g_array_append_val(self->edges, ((TnGraphEdge){from, to, weight, count}));
}

static void append_edges_of_paths(GArray *edges, const TnPathTree *paths, const guint32 *steps,
                                  const GArray *pairs) {
  g_autofree guint64 *weights = tn_path_tree_sum_totals(paths, WEIGHT, steps, pairs->len);
  g_autofree guint64 *counts = tn_path_tree_sum_totals(paths, COUNT, steps, pairs->len);
  for (guint i = 0; i < pairs->len; i++) {
    TnKeyPair pair = g_array_index(pairs, TnKeyPair, i);
    g_array_append_val(edges, ((TnGraphEdge){pair.from, pair.to, weights[i], counts[i]}));
  }
}

static void weigh_by_paths(TnGraph *self) {
  TnPathTree *paths = self->paths;
  if (paths->total[WEIGHT] == NULL)
    tn_path_tree_finish(paths);
  self->weight = paths->total[WEIGHT][0];
  g_autofree guint32 *keys = tn_path_tree_dup_keys(paths);
  g_autofree guint64 *weights = tn_path_tree_sum_totals(paths, WEIGHT, keys, self->nodes->len);
  g_autofree guint64 *counts = tn_path_tree_sum_totals(paths, COUNT, keys, self->nodes->len);
  for (guint i = 0; i < self->nodes->len; i++) {
    tn_graph_get_node(self, i)->weight = weights[i];
    tn_graph_get_node(self, i)->count = counts[i];
  }
  for (guint32 path = 1; path < paths->n_nodes; path++) {
    guint64 own = paths->own[WEIGHT][path];
    guint32 before = paths->nodes[path].parent;
    if (own == 0)
      continue;
    TnGraphNode *node = tn_graph_get_node(self, keys[path]);
    node->own_weight += own;
    if (node->label.is_leaf && before != 0)
      tn_graph_get_node(self, keys[before])->own_weight += own;
  }
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(TnKeyPair));
  g_autofree guint32 *steps = tn_path_tree_list_steps(paths, NULL, pairs);
  append_edges_of_paths(self->edges, paths, steps, pairs);
}

/* Adds up repeated edges, and drops those from a node to itself. */
static void merge_edges(GArray *edges) {
  g_auto(TnPairMap) seen = {0};
  TnGraphEdge *all = (TnGraphEdge *)edges->data;
  guint n_kept = 0;
  for (guint i = 0; i < edges->len; i++) {
    if (all[i].from == all[i].to)
      continue;
    guint kept = tn_pair_map_intern(&seen, all[i].from, all[i].to, n_kept);
    if (kept == n_kept) {
      all[n_kept++] = all[i];
    } else {
      all[kept].weight += all[i].weight;
      all[kept].count += all[i].count;
    }
  }
  g_array_set_size(edges, n_kept);
}

static int by_weight(gconstpointer a, gconstpointer b) {
  return TN_COMPARE(((const TnGraphEdge *)b)->weight, ((const TnGraphEdge *)a)->weight);
}

static int by_source(gconstpointer a, gconstpointer b) {
  int order = TN_COMPARE(((const TnGraphEdge *)a)->from, ((const TnGraphEdge *)b)->from);
  return order != 0 ? order : by_weight(a, b);
}

static int by_target(gconstpointer a, gconstpointer b) {
  int order = TN_COMPARE(((const TnGraphEdge *)a)->to, ((const TnGraphEdge *)b)->to);
  return order != 0 ? order : by_weight(a, b);
}

static double get_spread(const TnGraphEdge *edges, guint n_edges) {
  double sum = 0;
  double sum_of_squares = 0;
  for (guint i = 0; i < n_edges; i++) {
    sum += edges[i].weight;
    sum_of_squares += (double)edges[i].weight * edges[i].weight;
  }
  return sum > 0 ? sum * sum / sum_of_squares : 0;
}

void tn_graph_finish(TnGraph *self) {
  if (self->paths != NULL)
    weigh_by_paths(self);
  for (guint i = 0; i < self->edges->len; i++) {
    TnGraphEdge edge = g_array_index(self->edges, TnGraphEdge, i);
    tn_graph_get_node(self, edge.from)->recursive |= edge.from == edge.to;
  }
  merge_edges(self->edges);
  g_array_sort(self->edges, by_source);
  self->edges_by_target = g_array_copy(self->edges);
  g_array_sort(self->edges_by_target, by_target);
  for (guint i = self->edges->len; i-- > 0;) {
    TnGraphNode *source = tn_graph_get_node(self, g_array_index(self->edges, TnGraphEdge, i).from);
    TnGraphNode *target =
        tn_graph_get_node(self, g_array_index(self->edges_by_target, TnGraphEdge, i).to);
    source->first_target = target->first_source = i;
    source->n_targets++;
    target->n_sources++;
  }
  for (guint i = 0; i < self->nodes->len; i++) {
    TnGraphNode *node = tn_graph_get_node(self, i);
    node->source_spread = get_spread(tn_graph_get_sources(self, node), node->n_sources);
    node->target_spread = get_spread(tn_graph_get_targets(self, node), node->n_targets);
    self->weight = MAX(self->weight, node->weight);
  }
}

/* Without paths, what enters a node from a hidden one is put down to that one's heaviest source. */
static void bridge_edges(const TnGraph *self, const guint8 *shown, GArray *bridges) {
  for (guint i = 0; i < self->edges->len; i++) {
    TnGraphEdge edge = g_array_index(self->edges, TnGraphEdge, i);
    if (!shown[edge.to])
      continue;
    for (guint length = 0; !shown[edge.from] && length < MAX_BRIDGE_LENGTH; length++) {
      const TnGraphNode *hidden = tn_graph_get_node(self, edge.from);
      if (hidden->n_sources == 0)
        break;
      edge.from = tn_graph_get_sources(self, hidden)->from;
    }
    if (shown[edge.from])
      g_array_append_val(bridges, edge);
  }
}

GArray *tn_graph_bridge(const TnGraph *self, const TnPathTree *paths, const guint8 *shown) {
  GArray *bridges = g_array_new(FALSE, FALSE, sizeof(TnGraphEdge));
  if (self->only_around_focus) {
    for (guint i = 0; i < self->edges->len; i++) {
      TnGraphEdge edge = g_array_index(self->edges, TnGraphEdge, i);
      if (shown[edge.from] && shown[edge.to] &&
          (tn_graph_get_node(self, edge.from)->focused ||
           tn_graph_get_node(self, edge.to)->focused))
        g_array_append_val(bridges, edge);
    }
  } else if (paths != NULL) {
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(TnKeyPair));
    g_autofree guint32 *steps = tn_path_tree_list_steps(paths, shown, pairs);
    append_edges_of_paths(bridges, paths, steps, pairs);
  } else {
    bridge_edges(self, shown, bridges);
  }
  merge_edges(bridges);
  g_array_sort(bridges, by_weight);
  return bridges;
}

double tn_graph_node_get_interest(const TnGraphNode *node) {
  return node->weight * (node->source_spread + node->target_spread);
}

char *tn_graph_format_weight(const TnGraph *self, guint64 weight) {
  char *(*format)(gint64) = self->style.unit == TN_CELL_BYTES  ? tn_format_bytes
                            : self->style.unit == TN_CELL_TIME ? tn_format_time
                                                               : tn_format_count;
  g_autofree char *text = format(weight);
  return g_strconcat(self->estimated ? "~" : "", text, NULL);
}
