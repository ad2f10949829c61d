#include <glib/gi18n.h>
#include <math.h>

#include "base/order.h"
#include "charts/stacks/graph-chart-private.h"

/* In lines of text. */
#define MIN_COLUMN_WIDTH 6.5
#define USUAL_COLUMN_WIDTH 12
#define MAX_COLUMN_WIDTH 24

/* In columns: types have long names. */
#define LAST_COLUMN_WIDTH 1.3

int tn_graph_chart_find_shown(const TnGraphChart *self, gint64 item) {
  if (item < 0 || item >= self->chart.n_items)
    return -1;
  if (item < self->n_important)
    return item;
  gboolean is_extra =
      self->chosen->len > self->n_important &&
      g_array_index(self->chosen, guint, self->n_important) == self->item_nodes[item];
  return is_extra ? (int)self->n_important : -1;
}

gint64 tn_graph_chart_get_item(const TnGraphChart *self, guint shown) {
  gint64 item = shown;
  while (self->item_nodes[item] != g_array_index(self->chosen, guint, shown))
    item++;
  return item;
}

static double get_column_end(const TnGraphChart *self, guint column) {
  return column + (column + 1 < self->layout->columns->len ? 1 : LAST_COLUMN_WIDTH);
}

static double get_y_zoom(const TnGraphChart *self) {
  return self->chart.plot.height / tn_span_get_length(&self->chart.y);
}

TnRect tn_graph_chart_get_bar(const TnGraphChart *self, guint index) {
  const TnSlot *slot = tn_graph_layout_get_slot(self->layout, index);
  double height = fmax(slot->height * get_y_zoom(self), 2);
  double column_width = self->chart.plot.width / tn_span_get_length(&self->chart.x);
  return (TnRect){round(tn_chart_to_x(&self->chart, slot->column)),
                  tn_chart_to_y(&self->chart, slot->middle) - height / 2,
                  fmin(TN_BAR_WIDTH, ceil(column_width / 5)), height};
}

TnRect tn_graph_chart_get_label_room(const TnGraphChart *self, guint index) {
  const TnChart *chart = &self->chart;
  const TnSlot *slot = tn_graph_layout_get_slot(self->layout, index);
  TnRect bar = tn_graph_chart_get_bar(self, index);
  double left = bar.x + bar.width + 2;
  double height = fmin(slot->room * get_y_zoom(self), 2 * chart->line_height);
  /* The label of a tall bar stays in sight. */
  double top = fmax(bar.y, chart->plot.y);
  double bottom = fmin(bar.y + bar.height, chart->plot.y + chart->plot.height);
  double middle = bottom - top > height ? (top + bottom) / 2 : bar.y + bar.height / 2;
  return (TnRect){left, middle - height / 2,
                  tn_chart_to_x(chart, get_column_end(self, slot->column)) - left - 2, height};
}

TnRibbon tn_graph_chart_get_ribbon(const TnGraphChart *self, const TnSegment *segment) {
  const TnChart *chart = &self->chart;
  const TnSlot *from = tn_graph_layout_get_slot(self->layout, segment->from);
  const TnSlot *to = tn_graph_layout_get_slot(self->layout, segment->to);
  TnRect bar = tn_graph_chart_get_bar(self, segment->from);
  return (TnRibbon){bar.x + (segment->from < self->chosen->len ? bar.width : 0),
                    tn_chart_to_y(chart, from->middle + segment->from_offset),
                    round(tn_chart_to_x(chart, to->column)),
                    tn_chart_to_y(chart, to->middle + segment->to_offset),
                    fmax(segment->thickness * get_y_zoom(self), 1)};
}

static int compare_weights(gconstpointer a, gconstpointer b, gpointer graph) {
  guint64 one = tn_graph_get_node(graph, *(const guint *)a)->weight;
  guint64 other = tn_graph_get_node(graph, *(const guint *)b)->weight;
  return TN_COMPARE(other, one);
}

/* Leaves have the colours that their names have in other charts. */
static void choose_inks(TnGraphChart *self) {
  guint n_shown = self->chosen->len;
  g_autofree const char **names = g_new(const char *, n_shown);
  g_autofree TnInk *inks = g_new(TnInk, n_shown);
  guint n_leaves = 0;
  for (guint i = 0; i < n_shown; i++) {
    if (tn_graph_chart_get_node(self, i)->label.is_leaf)
      names[n_leaves++] = tn_graph_chart_get_node(self, i)->label.name;
  }
  tn_inks_for_names(names, n_leaves, inks);
  self->inks = g_renew(TnInk, self->inks, n_shown);
  for (guint i = TN_N_SERIES_COLORS; i < n_leaves; i++)
    inks[i] = tn_ink_for_name(names[i]);
  for (guint i = n_shown; i-- > 0;)
    self->inks[i] =
        tn_graph_chart_get_node(self, i)->label.is_leaf ? inks[--n_leaves] : TN_INK_ACCENT;
}

static void arrange(TnGraphChart *self) {
  g_clear_pointer(&self->layout, tn_graph_layout_free);
  self->layout = tn_graph_layout_new(self->graph,
                                     tn_sketch_new(self->graph, self->graph->paths, self->chosen));
  self->placed_height = 0;
  choose_inks(self);
  tn_chart_invalidate(&self->chart);
}

/* What does not fit opens at a size that can be read, around the node that matters most. */
static void show_first_view(TnGraphChart *self) {
  TnChart *chart = &self->chart;
  const TnSlot *slot = tn_graph_layout_get_slot(self->layout, 0);
  double room = chart->plot.width / chart->line_height;
  if (tn_span_get_length(&chart->x) > room / MIN_COLUMN_WIDTH) {
    double half = floor(room / USUAL_COLUMN_WIDTH) / 2;
    tn_span_show(&chart->x, slot->column + 0.5 - half, slot->column + 0.5 + half);
  }
  if (self->layout->height > 2 * chart->plot.height ||
      (tn_span_is_zoomed(&chart->x) && self->layout->height > 1.2 * chart->plot.height))
    tn_span_show(&chart->y, slot->middle - chart->plot.height / 2,
                 slot->middle + chart->plot.height / 2);
}

static void layout(TnChart *chart) {
  TnGraphChart *self = (TnGraphChart *)chart;
  double line = chart->line_height;
  double padding = chart->area.height > 20 * line ? line : 2;
  chart->plot = tn_rect_inset(chart->area, line + padding + 2, 0, line + padding, 0);
  gboolean is_first = self->placed_line_height == 0;
  gboolean was_zoomed = tn_span_is_zoomed(&chart->x) || tn_span_is_zoomed(&chart->y);
  if (self->placed_height != chart->plot.height || self->placed_line_height != line) {
    self->placed_height = chart->plot.height;
    self->placed_line_height = line;
    tn_graph_layout_place(self->layout, chart->plot.height, 2 * line);
    if (self->layout->height > 1.05 * chart->plot.height)
      tn_graph_layout_place(self->layout, chart->plot.height, 0.8 * line);
    tn_span_set_extent(&chart->y, 0, self->layout->height);
  }
  double n_columns = get_column_end(self, self->layout->columns->len - 1);
  double spare = fmax(chart->plot.width / (MAX_COLUMN_WIDTH * line) - n_columns, 0);
  tn_span_set_extent(&chart->x, -spare / 2, n_columns + spare / 2);
  if (is_first && !was_zoomed)
    show_first_view(self);
}

static gboolean is_on_ribbon(TnRibbon ribbon, double x, double y) {
  if (x < ribbon.x0 || x >= ribbon.x1)
    return FALSE;
  /* Finds the curve's parameter at x, by halving. */
  double share = (x - ribbon.x0) / (ribbon.x1 - ribbon.x0);
  double t = 0.5;
  for (int i = 2; i < 12; i++)
    t += (1.5 * t * (1 - t) + t * t * t < share ? 1.0 : -1.0) / (1 << i);
  double middle = ribbon.y0 + (ribbon.y1 - ribbon.y0) * t * t * (3 - 2 * t);
  return fabs(y - middle) <= ribbon.thickness / 2 + 2;
}

static gint64 hit(TnChart *chart, double x, double y) {
  TnGraphChart *self = (TnGraphChart *)chart;
  if (!tn_rect_contains(chart->plot, x, y))
    return TN_NO_ITEM;
  for (guint i = 0; i < self->chosen->len; i++) {
    TnRect label = tn_graph_chart_get_label_room(self, i);
    if (tn_rect_contains(tn_rect_inset(tn_graph_chart_get_bar(self, i), -2, -5, -2, -3), x, y) ||
        tn_rect_contains(tn_rect_inset(label, 0, label.width / 4, 0, 0), x, y))
      return tn_graph_chart_get_item(self, i);
  }
  for (guint i = self->layout->segments->len; i-- > 0;) {
    const TnSegment *segment = &g_array_index(self->layout->segments, TnSegment, i);
    if (is_on_ribbon(tn_graph_chart_get_ribbon(self, segment), x, y))
      return chart->n_items + segment->edge;
  }
  return TN_NO_ITEM;
}

/* A hidden node joins the picture, in place of the last that did so. */
static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  TnGraphChart *self = (TnGraphChart *)chart;
  if (item >= chart->n_items)
    return FALSE;
  if (tn_graph_chart_find_shown(self, item) < 0) {
    g_array_set_size(self->chosen, self->n_important);
    g_array_append_val(self->chosen, self->item_nodes[item]);
    arrange(self);
    layout(chart);
  }
  guint shown = tn_graph_chart_find_shown(self, item);
  const TnSlot *slot = tn_graph_layout_get_slot(self->layout, shown);
  double readable = chart->plot.width / (USUAL_COLUMN_WIDTH * chart->line_height);
  if (tn_span_get_length(&chart->x) > 2 * readable)
    tn_span_show(&chart->x, slot->column - readable / 2, slot->column + readable / 2);
  tn_span_reveal(&chart->x, slot->column - 0.1, get_column_end(self, slot->column));
  tn_span_reveal(&chart->y, slot->middle - self->placed_line_height,
                 slot->middle + self->placed_line_height);
  TnRect bar = tn_graph_chart_get_bar(self, shown);
  *out_x = bar.x + bar.width / 2;
  *out_y = bar.y + bar.height / 2;
  return TRUE;
}

/* Through the nodes that show, column by column. */
static gint64 step(TnChart *chart, gint64 item, int distance) {
  TnGraphChart *self = (TnGraphChart *)chart;
  g_autofree guint *order = g_new(guint, self->chosen->len);
  int current = tn_graph_chart_find_shown(self, item);
  int place = distance < 0 ? (int)self->chosen->len : -1;
  int n_nodes = 0;
  for (guint c = 0; c < self->layout->columns->len; c++) {
    const GArray *column = self->layout->columns->pdata[c];
    for (guint i = 0; i < column->len; i++) {
      guint slot = g_array_index(column, guint, i);
      place = (int)slot == current ? n_nodes : place;
      if (slot < self->chosen->len)
        order[n_nodes++] = slot;
    }
  }
  return n_nodes > 0 ? tn_graph_chart_get_item(self, order[CLAMP(place + distance, 0, n_nodes - 1)])
                     : TN_NO_ITEM;
}

static const char *get_name(TnChart *chart, gint64 item) {
  TnGraphChart *self = (TnGraphChart *)chart;
  return tn_graph_get_node(self->graph, self->item_nodes[item])->label.name;
}

static void clear(TnChart *chart) {
  TnGraphChart *self = (TnGraphChart *)chart;
  tn_graph_unref(self->graph);
  tn_selection_free(self->common_link);
  g_array_unref(self->chosen);
  g_clear_pointer(&self->layout, tn_graph_layout_free);
  g_free(self->item_nodes);
  g_free(self->inks);
}

static const TnChartOps ops = {
    .abilities = TN_CHART_ZOOMS_X | TN_CHART_ZOOMS_Y | TN_CHART_FINDS,
    .layout = layout,
    .draw = tn_graph_chart_draw,
    .hit = hit,
    .describe = tn_graph_chart_describe,
    .locate = locate,
    .step = step,
    .get_name = get_name,
    .clear = clear,
};

static void list_items(TnGraphChart *self) {
  const TnGraph *graph = self->graph;
  g_autofree guint8 *shown = g_malloc0(graph->nodes->len);
  guint n_items = 0;
  self->item_nodes = g_new(guint, graph->nodes->len);
  for (; n_items < self->n_important; n_items++) {
    self->item_nodes[n_items] = g_array_index(self->chosen, guint, n_items);
    shown[self->item_nodes[n_items]] = TRUE;
  }
  for (guint node = 0; node < graph->nodes->len; node++) {
    if (!shown[node] && tn_graph_node_is_listed(tn_graph_get_node(graph, node)))
      self->item_nodes[n_items++] = node;
  }
  g_qsort_with_data(self->item_nodes + self->n_important, n_items - self->n_important,
                    sizeof(guint), compare_weights, self->graph);
  self->chart.n_items = n_items;
}

TnChart *tn_graph_chart_new(TnTable *table, TnGraphDetail detail) {
  TnGraphChart *self = tn_chart_new(&ops, sizeof *self);
  self->graph = tn_graph_ref(tn_graph_from_table(table));
  self->common_link = tn_selection_copy(tn_table_get_common_link(table));
  self->chosen = tn_sketch_choose_nodes(self->graph, detail);
  self->n_important = self->chosen->len;
  self->chart.zooms_both = TRUE;
  self->chart.x.min_length = 1.5;
  self->chart.y.min_length = 120;
  if (self->n_important == 0) {
    self->chart.empty_message = g_strdup(_("Nothing matches the selection"));
    return &self->chart;
  }
  list_items(self);
  arrange(self);
  return &self->chart;
}
