/* The tables of graph.h. */
#include <glib/gi18n.h>

#include "analysis/stacks/graph.h"

#define GRAPH_KEY "graph"

static void append_weight_columns(GArray *columns, const TnGraphStyle *style) {
  TnColumn three[] = {
      {style->weight_key, style->weight_title, style->unit, TN_COLUMN_WEIGHT | TN_COLUMN_ESTIMATE},
      {"share", N_("Share"), TN_CELL_SHARE},
      {style->count_key != NULL ? style->count_key : "count",
       style->count_key != NULL ? style->count_title : "", TN_CELL_COUNT,
       style->count_key != NULL ? TN_COLUMN_ESTIMATE : TN_COLUMN_HIDDEN},
  };
  g_array_append_vals(columns, three, G_N_ELEMENTS(three));
}

static TnTable *new_table(TnGraph *self, TnRecording *recording, GArray *columns) {
  g_array_append_vals(columns, tn_link_columns, TN_N_LINK_COLUMNS);
  TnTable *table = tn_table_new(recording, (const TnColumn *)columns->data, columns->len);
  tn_graph_attach(self, table);
  if (self->estimated)
    tn_table_set_estimated(table);

  return table;
}

static double get_share(const TnGraph *self, double weight) {
  return weight / MAX(self->weight, 1);
}

TnTable *tn_graph_new_node_table(TnGraph *self, TnRecording *recording) {
  enum { NAME, WEIGHT, SHARE, COUNT, OWN, SOURCES, TARGETS, INTEREST, KIND, MODULE, EARLIER };
  const TnGraphStyle *style = &self->style;
  g_autofree char *own_key = g_strconcat("own_", style->weight_key, NULL);
  TnColumn others[] = {
      {own_key, N_("Own"), style->unit, TN_COLUMN_ESTIMATE},
      {"sources", style->sources_title, TN_CELL_COUNT},
      {"targets", style->targets_title, TN_CELL_COUNT},
      {"interest", N_("Interest"), TN_CELL_REAL},
      {"kind", N_("Kind"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
      {"module", N_("Module"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
  };
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_val(columns, ((TnColumn){"name", N_("Name"), TN_CELL_TEXT}));
  append_weight_columns(columns, style);
  g_array_append_vals(columns, others, G_N_ELEMENTS(others));
  for (guint i = 0; i < self->n_earlier; i++) {
    g_autofree char *key = g_strdup_printf("earlier_%u_%s", i + 1, style->weight_key);
    TnColumn column = {g_intern_string(key), self->earlier_titles[i], style->unit};
    g_array_append_val(columns, column);
  }
  TnTable *table = new_table(self, recording, columns);
  for (guint i = 0; i < self->nodes->len; i++) {
    const TnGraphNode *node = tn_graph_get_node(self, i);
    if (!tn_graph_node_is_listed(node))
      continue;
    TnCell cells[EARLIER + TN_MAX_EARLIER + TN_N_LINK_COLUMNS] = {
        [NAME].text = node->label.name,
        [WEIGHT].integer = node->weight,
        [SHARE].real = get_share(self, node->weight),
        [COUNT].integer = node->count,
        [OWN].integer = node->own_weight,
        [SOURCES].integer = node->n_sources,
        [TARGETS].integer = node->n_targets,
        [INTEREST].real = get_share(self, tn_graph_node_get_interest(node)),
        [KIND].text = tn_label_kind_get_name(node->label.kind),
        [MODULE].text = node->label.module,
    };
    for (guint j = 0; j < self->n_earlier; j++)
      cells[EARLIER + j].integer = node->earlier_weights[j];
    tn_label_fill_link_cells(&node->label, cells + EARLIER + self->n_earlier);
    tn_table_add_row(table, cells);
  }
  tn_table_sort(table, WEIGHT, TRUE);
  return table;
}

TnTable *tn_graph_new_edge_table(TnGraph *self, TnRecording *recording) {
  enum { FROM, TO, WEIGHT, SHARE, COUNT, LINKS };
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_val(columns, ((TnColumn){"from", N_("From"), TN_CELL_TEXT}));
  g_array_append_val(columns, ((TnColumn){"to", N_("To"), TN_CELL_TEXT}));
  append_weight_columns(columns, &self->style);
  TnTable *table = new_table(self, recording, columns);
  for (guint i = 0; i < self->edges->len; i++) {
    TnGraphEdge edge = g_array_index(self->edges, TnGraphEdge, i);
    const TnGraphNode *from = tn_graph_get_node(self, edge.from);
    const TnGraphNode *to = tn_graph_get_node(self, edge.to);
    if (from->pruned || to->pruned || (self->only_around_focus && !from->focused && !to->focused))
      continue;
    TnCell cells[LINKS + TN_N_LINK_COLUMNS] = {
        [FROM].text = from->label.name, [TO].text = to->label.name,
        [WEIGHT].integer = edge.weight, [SHARE].real = get_share(self, edge.weight),
        [COUNT].integer = edge.count,
    };
    tn_label_fill_link_cells(&to->label, cells + LINKS);
    tn_table_add_row(table, cells);
  }
  tn_table_sort(table, WEIGHT, TRUE);
  return table;
}

void tn_graph_attach(TnGraph *self, TnTable *table) {
  tn_table_set_data(table, GRAPH_KEY, tn_graph_ref(self), (GDestroyNotify)tn_graph_unref);
}

TnGraph *tn_graph_from_table(const TnTable *table) {
  return tn_table_get_data(table, GRAPH_KEY);
}
