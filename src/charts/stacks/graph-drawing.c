/* Draws the graph chart. */
#include <glib/gi18n.h>
#include <math.h>

#include "analysis/units.h"
#include "charts/stacks/graph-chart-private.h"

#define LABEL_PADDING 4

typedef struct {
  const TnGraphChart *chart;
  const TnPainter *painter;
  const TnPalette *palette;
  int hot_node, hot_edge; /* of the sketch, or -1 */
  guint8 *lit;            /* by the sketch's node; NULL when nothing is dimmed */
} Scene;

static gboolean is_edge_lit(const Scene *self, guint index) {
  const TnSketchEdge *edge = tn_sketch_get_edge(self->chart->layout->sketch, index);
  return (int)index == self->hot_edge || (int)edge->from == self->hot_node ||
         (int)edge->to == self->hot_node;
}

static void light_up(Scene *self) {
  const TnGraphChart *chart = self->chart;
  const TnSketch *sketch = chart->layout->sketch;
  if (self->hot_node < 0 && chart->chart.found == NULL)
    return;
  self->lit = g_malloc0(sketch->nodes->len);
  for (guint i = 0; i < sketch->nodes->len; i++)
    self->lit[i] = (int)i == self->hot_node ||
                   tn_chart_is_found(&chart->chart, tn_graph_chart_get_item(chart, i));
  for (guint i = 0; i < sketch->edges->len; i++) {
    if (is_edge_lit(self, i))
      self->lit[tn_sketch_get_edge(sketch, i)->from] =
          self->lit[tn_sketch_get_edge(sketch, i)->to] = TRUE;
  }
}

static gboolean is_in_sight(const TnChart *chart, TnRect rect) {
  return rect.x < chart->plot.x + chart->plot.width && rect.x + rect.width > chart->plot.x &&
         rect.y < chart->plot.y + chart->plot.height && rect.y + rect.height > chart->plot.y;
}

static void draw_ribbon(const Scene *self, const TnSegment *segment) {
  TnRibbon r = tn_graph_chart_get_ribbon(self->chart, segment);
  double half = r.thickness / 2;
  if (!is_in_sight(&self->chart->chart, (TnRect){r.x0, fmin(r.y0, r.y1) - half, r.x1 - r.x0,
                                                 fabs(r.y1 - r.y0) + r.thickness}))
    return;
  const TnSketchEdge *edge = tn_sketch_get_edge(self->chart->layout->sketch, segment->edge);
  gboolean is_direct = tn_sketch_edge_is_direct(edge);
  TnColor color = is_direct ? tn_palette_get_ink(self->palette, self->chart->inks[edge->to])
                            : self->palette->dim_text;
  double alpha =
      (is_direct ? 0.26 : 0.13) * (self->palette->dark ? 1.25 : 1) * (r.thickness < 4 ? 1.6 : 1);
  if (is_edge_lit(self, segment->edge))
    alpha += 0.2;
  else if (self->lit != NULL)
    alpha *= 0.45;
  cairo_t *cr = self->painter->cr;
  double middle = (r.x0 + r.x1) / 2;
  /* Shifting the sides apart keeps a steep ribbon from pinching. */
  double lean = CLAMP((r.y1 - r.y0) / (r.x1 - r.x0), -1, 1) * fmin(half, (r.x1 - r.x0) / 8);
  cairo_move_to(cr, r.x0, r.y0 - half);
  cairo_curve_to(cr, middle + lean, r.y0 - half, middle + lean, r.y1 - half, r.x1, r.y1 - half);
  cairo_line_to(cr, r.x1, r.y1 + half);
  cairo_curve_to(cr, middle - lean, r.y1 + half, middle - lean, r.y0 + half, r.x0, r.y0 + half);
  tn_paint_set_color(self->painter, tn_color_with_alpha(color, alpha));
  cairo_fill(cr);
}

/* A call that closes a cycle shows only while one of its ends is under the pointer. */
static void draw_backward_edge(const Scene *self, const TnSketchEdge *edge) {
  TnRect from = tn_graph_chart_get_bar(self->chart, edge->from);
  TnRect to = tn_graph_chart_get_bar(self->chart, edge->to);
  double x0 = from.x + from.width / 2;
  double x1 = to.x + to.width / 2;
  double y1 = to.y + to.height + 2;
  double bottom = fmax(from.y + from.height, y1) + 44;
  cairo_t *cr = self->painter->cr;
  tn_paint_set_color(self->painter, self->palette->dim_text);
  cairo_set_line_width(cr, 1.5);
  cairo_set_dash(cr, (const double[]){5, 4}, 2, 0);
  cairo_move_to(cr, x0, from.y + from.height);
  cairo_curve_to(cr, x0, bottom, x1, bottom, x1, y1 + 6);
  cairo_stroke(cr);
  cairo_set_dash(cr, NULL, 0, 0);
  cairo_move_to(cr, x1, y1);
  cairo_rel_line_to(cr, 4, 8);
  cairo_rel_line_to(cr, -8, 0);
  cairo_fill(cr);
}

static void draw_loop_sign(const Scene *self, double x, double y, TnColor color) {
  cairo_t *cr = self->painter->cr;
  tn_paint_set_color(self->painter, color);
  cairo_set_line_width(cr, 1.2);
  cairo_arc(cr, x, y, 3.6, 0.2, 1.6 * G_PI);
  cairo_stroke(cr);
  cairo_move_to(cr, x + 0.6, y - 6);
  cairo_rel_line_to(cr, 3.6, 3.6);
  cairo_rel_line_to(cr, -4.4, 1.4);
  cairo_fill(cr);
}

static TnColor fade(const Scene *self, guint shown, TnColor color) {
  return self->lit == NULL || self->lit[shown]
             ? color
             : tn_color_mix(color, self->palette->background, 0.55);
}

/* The part of a function's bar that is its own is drawn in full colour. */
static void draw_bar(const Scene *self, guint shown, TnRect bar) {
  const TnGraphNode *node = tn_graph_chart_get_node(self->chart, shown);
  TnColor ink = tn_palette_get_ink(self->palette, self->chart->inks[shown]);
  gboolean is_framework = tn_is_framework(node->label.name, node->label.module);
  TnColor rest = tn_color_mix(self->palette->text, self->palette->background,
                              is_framework && node->label.kind == TN_LABEL_FUNCTION ? 0.66 : 0.3);
  double own_height = bar.height * node->own_weight / MAX(node->weight, 1);
  gboolean is_all_own = node->label.is_leaf || own_height > bar.height - 1;
  tn_paint_rounded_rect(self->painter, bar, 2, fade(self, shown, is_all_own ? ink : rest));
  if (!is_all_own && own_height >= 1)
    tn_paint_rounded_rect(self->painter, (TnRect){bar.x, bar.y, bar.width, own_height}, 2,
                          fade(self, shown, ink));
  /* What was there before is paler, the older the more. */
  for (guint i = 0; i < self->chart->graph->n_earlier; i++) {
    double height = bar.height * fmin((double)node->earlier_weights[i] / MAX(node->weight, 1), 1);
    tn_paint_rect(self->painter, (TnRect){bar.x, bar.y + bar.height - height, bar.width, height},
                  tn_color_with_alpha(self->palette->background, i == 0 ? 0.45 : 0.25));
  }
}

/* The name, and below it the weight. A class that does not fit before its method moves down. */
static void get_lines(const Scene *self, const TnGraphNode *node, double width, TnTextStyle style,
                      char **title, char **caption) {
  const TnGraph *graph = self->chart->graph;
  g_autofree char *name = tn_label_shorten(node->label.kind, node->label.name);
  g_autofree char *weight = tn_graph_format_weight(graph, node->weight);
  const char *method = node->label.kind == TN_LABEL_FUNCTION ? tn_label_find_method(name) : name;
  if (method != name && method[0] != '.' &&
      tn_font_measure(self->painter->font, name, style) > width) {
    *title = g_strdup(method);
    *caption = g_strdup_printf("%s · %.*s", weight, (int)(method - name - 1), name);
  } else {
    g_autofree char *share = tn_format_share((double)node->weight / MAX(graph->weight, 1));
    *title = g_steal_pointer(&name);
    *caption = g_strdup_printf("%s · %s", weight, share);
  }
}

typedef enum { PLAIN, MARKED, HEADLINE } Emphasis;

static Emphasis get_emphasis(const TnGraphChart *chart, guint shown) {
  const TnGraphNode *node = tn_graph_chart_get_node(chart, shown);
  if (tn_sketch_get_node(chart->layout->sketch, shown)->node == chart->graph->headline_node)
    return HEADLINE;
  return (node->focused && !node->label.is_leaf) ||
                 tn_chart_is_found(&chart->chart, tn_graph_chart_get_item(chart, shown))
             ? MARKED
             : PLAIN;
}

/* The plain label of a low bar has a veil behind it, or its thin ribbons would strike it through.
 */
static void draw_plate(const Scene *self, guint shown, Emphasis emphasis, TnRect plate) {
  TnColor accent = fade(self, shown, self->palette->accent);
  TnColor fill = emphasis == HEADLINE ? accent
                                      : tn_color_with_alpha(self->palette->background,
                                                            emphasis == MARKED ? 1 : 0.45);
  if (emphasis != PLAIN || tn_graph_chart_get_bar(self->chart, shown).height < plate.height / 3)
    tn_paint_rounded_rect(self->painter, plate, 5, fill);
  if (emphasis == MARKED)
    tn_paint_outline(self->painter, plate, 5, 1.5, accent);
}

static void draw_label(const Scene *self, guint shown, TnRect room) {
  const TnGraphChart *chart = self->chart;
  const TnGraphNode *node = tn_graph_chart_get_node(chart, shown);
  double line = chart->chart.line_height;
  Emphasis emphasis = get_emphasis(chart, shown);
  TnTextStyle style = emphasis != PLAIN || node->label.is_leaf ? TN_TEXT_BOLD : 0;
  double sign_width = tn_sketch_get_node(chart->layout->sketch, shown)->in_cycle ? 14 : 0;
  double max_width = room.width - 2 * LABEL_PADDING;
  g_autofree char *title = NULL;
  g_autofree char *caption = NULL;
  gboolean has_caption = room.height >= 1.85 * line;
  get_lines(self, node, max_width - sign_width, style, &title, &caption);
  double width = fmax(tn_font_measure(self->painter->font, title, style) + sign_width,
                      has_caption ? tn_font_measure(self->painter->font, caption, 0) : 0);
  double middle = room.y + room.height / 2;
  double height = has_caption ? 2 * line + 2 : line;
  draw_plate(self, shown, emphasis,
             (TnRect){room.x, round(middle - height / 2),
                      fmin(width, max_width) + 2 * LABEL_PADDING, height});

  const TnPalette *palette = self->palette;
  TnColor text = fade(self, shown, emphasis == HEADLINE ? palette->background : palette->text);
  TnColor dim = fade(self, shown,
                     emphasis == HEADLINE ? palette->background
                                          : tn_color_mix(palette->dim_text, palette->text, 0.25));
  double x = room.x + LABEL_PADDING;
  double y = has_caption ? middle - 0.45 * line : middle;
  /* Types often differ only at their ends. */
  style |= node->label.is_leaf ? TN_TEXT_CUT_MIDDLE : 0;
  width = tn_paint_text(self->painter, title, x, y, max_width - sign_width, style, text);
  if (sign_width > 0 && width > 0)
    draw_loop_sign(self, x + width + 9, y + 1, dim);
  width += sign_width + 6;
  if (has_caption)
    tn_paint_text(self->painter, caption, x, middle + 0.45 * line, max_width, 0, dim);
  else if (emphasis == PLAIN && max_width - width > 4 * line)
    tn_paint_text(self->painter, caption, x + width, middle, max_width - width, 0, dim);
}

static void draw_nodes(const Scene *self) {
  const TnChart *chart = &self->chart->chart;
  for (guint i = 0; i < self->chart->chosen->len; i++) {
    TnRect bar = tn_graph_chart_get_bar(self->chart, i);
    TnRect room = tn_graph_chart_get_label_room(self->chart, i);
    if (is_in_sight(chart, bar))
      draw_bar(self, i, bar);
    if (is_in_sight(chart, room) && room.width >= 2.5 * chart->line_height &&
        room.height >= 0.8 * chart->line_height)
      draw_label(self, i, room);
  }
}

static char *describe_what_is_hidden(const TnGraphChart *self) {
  gboolean has_bridges = FALSE;
  for (guint i = 0; i < self->layout->sketch->edges->len; i++) {
    has_bridges |= !tn_sketch_edge_is_direct(tn_sketch_get_edge(self->layout->sketch, i));
  }
  if (self->chosen->len == self->chart.n_items)
    return g_strdup(self->layout->sketch->edges->len < self->graph->edges->len &&
                            !self->graph->only_around_focus
                        ? _("Every node shows, with its main ribbons.")
                        : "");
  g_autofree char *total = tn_format_count(self->chart.n_items);
  return g_strdup_printf(has_bridges ? _("The %1$u nodes that matter most of %2$s, with their main "
                                         "ribbons. Gray ribbons pass through hidden nodes.")
                                     : _("The %1$u nodes that matter most of %2$s, with their main "
                                         "ribbons."),
                         self->chosen->len, total);
}

static void draw_captions(const Scene *self) {
  const TnChart *chart = &self->chart->chart;
  const TnGraph *graph = self->chart->graph;
  g_autofree char *whole = tn_graph_format_weight(graph, graph->weight);
  g_autofree char *total = g_strdup_printf("%s: %s", _(graph->style.weight_title), whole);
  g_autofree char *hidden = describe_what_is_hidden(self->chart);
  TnRect area = chart->area;
  tn_paint_text(self->painter, graph->headline != NULL ? graph->headline : total, area.x,
                area.y + chart->line_height / 2, area.width, TN_TEXT_BOLD, self->palette->text);
  tn_paint_text(self->painter, hidden, area.x, area.y + area.height - chart->line_height / 2,
                area.width, 0, self->palette->dim_text);
}

void tn_graph_chart_draw(TnChart *chart, const TnPainter *painter) {
  const TnGraphChart *graph_chart = (const TnGraphChart *)chart;
  const TnGraphLayout *layout = graph_chart->layout;
  Scene self = {graph_chart, painter, painter->palette,
                tn_graph_chart_find_shown(graph_chart, chart->highlight),
                chart->highlight >= chart->n_items ? chart->highlight - chart->n_items : -1};
  light_up(&self);
  draw_captions(&self);
  tn_paint_push_clip(painter, tn_rect_inset(chart->plot, -4, 0, -4, 0));
  cairo_set_tolerance(painter->cr, 0.25);
  for (guint i = 0; i < layout->segments->len; i++)
    draw_ribbon(&self, &g_array_index(layout->segments, TnSegment, i));
  for (guint i = 0; i < layout->sketch->edges->len; i++) {
    if (tn_sketch_get_edge(layout->sketch, i)->backward && is_edge_lit(&self, i))
      draw_backward_edge(&self, tn_sketch_get_edge(layout->sketch, i));
  }
  draw_nodes(&self);
  cairo_restore(painter->cr);
  g_free(self.lit);
}
