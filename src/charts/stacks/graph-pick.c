/* Puts a node or a ribbon of the graph chart into words. */
#include <glib/gi18n.h>

#include "analysis/units.h"
#include "charts/stacks/graph-chart-private.h"

#define NEIGHBORS_IN_DETAIL 3

static void append_weight(GString *text, const TnGraph *graph, const char *title, guint64 weight) {
  g_autofree char *amount = tn_graph_format_weight(graph, weight);
  g_autofree char *share = tn_format_share((double)weight / MAX(graph->weight, 1));
  g_string_append_printf(text, "%s: %s (%s)\n", title, amount, share);
}

static void append_figures(GString *text, const TnGraph *graph, guint64 weight, guint64 count) {
  append_weight(text, graph, _(graph->style.weight_title), weight);
  if (graph->style.count_key != NULL) {
    g_autofree char *number = tn_format_count(count);
    g_string_append_printf(text, "%s: %s%s\n", _(graph->style.count_title),
                           graph->estimated ? "~" : "", number);
  }
}

/* All of them in full, or the heaviest few by their short names. */
static void append_neighbors(GString *text, const TnGraph *graph, const TnGraphNode *node,
                             gboolean sources, gboolean in_full) {
  const TnGraphEdge *edges =
      sources ? tn_graph_get_sources(graph, node) : tn_graph_get_targets(graph, node);
  guint n_edges = sources ? node->n_sources : node->n_targets;
  if (n_edges > 0)
    g_string_append_printf(text, "\n%s (%u)\n",
                           _(sources ? graph->style.sources_title : graph->style.targets_title),
                           n_edges);
  for (guint i = 0; i < n_edges && (in_full || i < NEIGHBORS_IN_DETAIL); i++) {
    const TnLabel *label = &tn_graph_get_node(graph, sources ? edges[i].from : edges[i].to)->label;
    g_autofree char *name = tn_label_shorten(in_full ? TN_LABEL_OTHER : label->kind, label->name);
    g_autofree char *weight = tn_graph_format_weight(graph, edges[i].weight);
    g_string_append_printf(text, in_full ? "%12s  %s\n" : "%s  %s\n", weight, name);
  }
}

static char *describe_node(const TnGraph *graph, const TnGraphNode *node, gboolean in_full) {
  GString *text = g_string_new(NULL);
  const char *lines[] = {in_full ? node->label.name : NULL, node->label.detail, node->label.module};
  for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
    if (lines[i] != NULL)
      g_string_append_printf(text, "%s\n", lines[i]);
  }
  append_figures(text, graph, node->weight, node->count);
  if (!node->label.is_leaf)
    append_weight(text, graph, _("Own"), node->own_weight);
  for (guint i = 0; i < graph->n_earlier; i++)
    append_weight(text, graph, graph->earlier_titles[i], node->earlier_weights[i]);
  append_neighbors(text, graph, node, TRUE, in_full);
  append_neighbors(text, graph, node, FALSE, in_full);
  return g_string_free(g_string_truncate(text, text->len - (in_full ? 0 : 1)), FALSE);
}

static void select_node(const TnGraphChart *self, const TnGraphNode *node, TnPick *pick) {
  if (node->label.facet == TN_FACET_NONE)
    return;
  if (pick->link == NULL)
    pick->link = tn_selection_copy(self->common_link);
  tn_label_select(&node->label, pick->link);
}

static void describe_edge(const TnGraphChart *self, const TnSketchEdge *edge, TnPick *out_pick) {
  const TnGraphNode *from = tn_graph_chart_get_node(self, edge->from);
  const TnGraphNode *to = tn_graph_chart_get_node(self, edge->to);
  g_autofree char *from_name = tn_label_shorten(from->label.kind, from->label.name);
  g_autofree char *to_name = tn_label_shorten(to->label.kind, to->label.name);
  GString *text = g_string_new(NULL);
  append_figures(text, self->graph, edge->weight, edge->count);
  if (edge->direct_weight < edge->weight)
    append_weight(text, self->graph, _("Through hidden nodes"), edge->weight - edge->direct_weight);
  out_pick->title = g_strdup_printf("%s → %s", from_name, to_name);
  out_pick->detail = g_string_free(g_string_truncate(text, text->len - 1), FALSE);
  /* Two names of one facet would select either, not both. */
  if (from->label.facet != to->label.facet)
    select_node(self, from, out_pick);
  select_node(self, to, out_pick);
}

void tn_graph_chart_describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  const TnGraphChart *self = (const TnGraphChart *)chart;
  if (item >= chart->n_items) {
    describe_edge(self, tn_sketch_get_edge(self->layout->sketch, item - chart->n_items), out_pick);
    return;
  }
  const TnGraphNode *node = tn_graph_get_node(self->graph, self->item_nodes[item]);
  out_pick->title = g_strdup(node->label.name);
  out_pick->detail = describe_node(self->graph, node, FALSE);
  out_pick->copy_text = describe_node(self->graph, node, TRUE);
  select_node(self, node, out_pick);
}
