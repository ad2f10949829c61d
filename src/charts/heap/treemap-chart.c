/* Squarified (Bruls, Huizing and van Wijk). Each box keeps its place as a fraction of its parent,
 * so zooming makes room for more headings without shuffling anything. */
#include "charts/heap/treemap-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/heap/heap.h"
#include "analysis/units.h"
#include "charts/base/chart-ops.h"
#include "charts/base/detail.h"

#define MIN_BOX_PIXELS 3
#define PADDING 3
#define MIN_ZOOM_SPAN 1e-4

typedef struct {
  guint parent;
  guint first_child, next_sibling; /* largest first */
  char *label;
  TnInk ink;
  double aspect; /* its width over its height, without padding */
  TnRect share;  /* of the parent's inside */
  TnRect rect, inside;
  gboolean shown, shows_children, has_heading;
} Box;

typedef struct {
  TnChart chart;
  TnTable *table;
  guint name_column, weight_column;
  guint n_rows;
  Box *boxes; /* by row, and then one that holds the top rows */
  guint64 *weights;
} Treemap;

static double find_worst_aspect(double largest, double smallest, double sum, double side) {
  return MAX(side * side * largest / (sum * sum), sum * sum / (side * side * smallest));
}

/* Puts the boxes from `first` up to `end` side by side along the shorter side of `room`. */
static void place_strip(Treemap *self, guint first, guint end, double area, double scale,
                        TnRect *room) {
  gboolean upright = room->width >= room->height;
  double thickness = area / (upright ? room->height : room->width), along = 0;
  for (guint row = first; row != end; row = self->boxes[row].next_sibling) {
    Box *box = &self->boxes[row];
    double length = (double)self->weights[row] * scale / thickness;
    double parent_width = self->boxes[box->parent].aspect;
    TnRect rect = upright ? (TnRect){room->x, room->y + along, thickness, length}
                          : (TnRect){room->x + along, room->y, length, thickness};
    box->aspect = rect.width / rect.height;
    box->share = (TnRect){rect.x / parent_width, rect.y, rect.width / parent_width, rect.height};
    along += length;
  }
  *room = upright ? (TnRect){room->x + thickness, room->y, room->width - thickness, room->height}
                  : (TnRect){room->x, room->y + thickness, room->width, room->height - thickness};
}

/* What is left over at the end is the parent's own size. */
static void squarify(Treemap *self, guint parent) {
  TnRect room = {0, 0, self->boxes[parent].aspect, 1};
  double scale = room.width / (double)MAX(self->weights[parent], 1);
  for (guint first = self->boxes[parent].first_child, end; first != TN_NO_ROW; first = end) {
    double side = MIN(room.width, room.height), largest = (double)self->weights[first] * scale;
    double area = 0, worst = INFINITY;
    if (!(side > 0))
      return;
    for (end = first; end != TN_NO_ROW; end = self->boxes[end].next_sibling) {
      double size = (double)self->weights[end] * scale;
      double aspect = find_worst_aspect(largest, size, area + size, side);
      if (aspect > worst)
        break;
      worst = aspect;
      area += size;
    }
    place_strip(self, first, end, area, scale, &room);
  }
}

static void place_box(Treemap *self, Box *box) {
  Box *parent = &self->boxes[box->parent];
  const TnRect *plot = &self->chart.plot, *room = &parent->inside;
  double left = round(room->x + box->share.x * room->width);
  double top = round(room->y + box->share.y * room->height);
  box->rect =
      (TnRect){left, top, round(room->x + (box->share.x + box->share.width) * room->width) - left,
               round(room->y + (box->share.y + box->share.height) * room->height) - top};
  double heading = ceil(self->chart.line_height) + 2;
  box->has_heading = box->rect.width > 56 && box->rect.height > 2.6 * heading;
  box->inside =
      tn_rect_inset(box->rect, box->has_heading ? heading + 1 : PADDING, PADDING, PADDING, PADDING);
  box->shown = parent->shown && parent->has_heading && box->rect.width >= MIN_BOX_PIXELS &&
               box->rect.height >= MIN_BOX_PIXELS && left < plot->x + plot->width &&
               top < plot->y + plot->height && left + box->rect.width > plot->x &&
               top + box->rect.height > plot->y;
  box->shows_children = FALSE;
  parent->shows_children |= box->shown;
}

static void layout(TnChart *chart) {
  Treemap *self = (Treemap *)chart;
  Box *top = &self->boxes[self->n_rows];
  double aspect = chart->plot.width / chart->plot.height;
  if (aspect != top->aspect) {
    top->aspect = aspect;
    squarify(self, self->n_rows);
    for (guint row = 0; row < self->n_rows; row++)
      squarify(self, row);
  }
  double left = tn_chart_to_x(chart, 0), upper = tn_chart_to_y(chart, 0);
  top->inside =
      (TnRect){left, upper, tn_chart_to_x(chart, 1) - left, tn_chart_to_y(chart, 1) - upper};
  top->shown = top->has_heading = TRUE;
  for (guint row = 0; row < self->n_rows; row++)
    place_box(self, &self->boxes[row]);
}

/* Cairo's coordinates overflow on a deep zoom. */
static TnRect crop(TnRect rect, TnRect bounds) {
  double left = MAX(rect.x, bounds.x - 8), top = MAX(rect.y, bounds.y - 8);
  return (TnRect){left, top, MIN(rect.x + rect.width, bounds.x + bounds.width + 8) - left,
                  MIN(rect.y + rect.height, bounds.y + bounds.height + 8) - top};
}

static void draw_label(Treemap *self, const TnPainter *painter, guint row, TnRect rect,
                       TnColor color) {
  const Box *box = &self->boxes[row];
  double line = self->chart.line_height, room = rect.width - 10;
  if (room < 24 || rect.height < line + 2)
    return;
  g_autofree char *size = tn_table_format_cell(self->table, row, self->weight_column);
  TnColor dim = tn_color_with_alpha(color, 0.72);
  if (box->shows_children) {
    double y = box->rect.y + line / 2 + 2;
    double used = tn_paint_text(painter, box->label, rect.x + 5, y, room,
                                box->parent == self->n_rows ? TN_TEXT_BOLD : 0, color) +
                  8;
    if (used + tn_font_measure(painter->font, size, 0) <= room)
      tn_paint_text(painter, size, rect.x + 5 + used, y, room - used, 0, dim);
    return;
  }
  gboolean has_two_lines = rect.height >= 2 * line + 6;
  double x = rect.x + rect.width / 2, y = rect.y + (rect.height - has_two_lines * line) / 2;
  tn_paint_text(painter, box->label, x, y, room, TN_TEXT_CENTER, color);
  if (has_two_lines)
    tn_paint_text(painter, size, x, y + line, room, TN_TEXT_CENTER, dim);
}

static TnRect get_drawn_rect(const Treemap *self, guint row) {
  return crop(tn_rect_inset(self->boxes[row].rect, 0, 1, 1, 0), self->chart.plot);
}

static void draw(TnChart *chart, const TnPainter *painter) {
  Treemap *self = (Treemap *)chart;
  const TnPalette *palette = painter->palette;
  tn_paint_push_clip(painter, chart->plot);
  for (guint row = 0; row < self->n_rows; row++) {
    const Box *box = &self->boxes[row];
    /* Specks at the top level would otherwise leave a hole. */
    if (!box->shown && box->parent == self->n_rows &&
        MIN(box->rect.width, box->rect.height) < MIN_BOX_PIXELS)
      tn_paint_rect(painter, box->rect, tn_color_mix(palette->other, palette->background, 0.5));
    if (!box->shown)
      continue;
    TnRect rect = get_drawn_rect(self, row);
    TnColor ink = box->ink == TN_INK_OTHER ? tn_color_mix(palette->other, palette->text, 0.2)
                                           : tn_palette_get_ink(palette, box->ink);
    gboolean faded = chart->found != NULL && !tn_chart_is_found(chart, row);
    TnColor fill = tn_color_mix(ink, palette->background,
                                faded                 ? 0.9
                                : box->shows_children ? 0.8
                                                      : 0.38);
    tn_paint_rounded_rect(painter, rect, MIN(3, MIN(rect.width, rect.height) / 3), fill);
    if (box->shows_children)
      tn_paint_outline(painter, rect, 3, 1, tn_color_mix(ink, palette->background, 0.55));
    draw_label(self, painter, row, rect, tn_color_for_text_on(fill));
  }
  if (chart->highlight != TN_NO_ITEM && self->boxes[chart->highlight].shown)
    tn_paint_outline(painter, get_drawn_rect(self, chart->highlight), 3, 2, palette->text);
  cairo_restore(painter->cr);
}

static gint64 hit(TnChart *chart, double x, double y) {
  Treemap *self = (Treemap *)chart;
  for (guint row = self->n_rows; row-- > 0 && tn_rect_contains(chart->plot, x, y);)
    if (self->boxes[row].shown && tn_rect_contains(self->boxes[row].rect, x, y))
      return row;
  return TN_NO_ITEM;
}

static const char *get_name(TnChart *chart, gint64 item) {
  Treemap *self = (Treemap *)chart;
  return tn_table_get_row(self->table, item)[self->name_column].text;
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  Treemap *self = (Treemap *)chart;
  out_pick->title = g_strdup(get_name(chart, item));
  GString *detail = g_string_new(NULL);
  for (guint column = self->name_column + 1; column < tn_table_get_n_columns(self->table);
       column++) {
    g_autofree char *value = tn_table_format_cell(self->table, item, column);
    if (*value != '\0' &&
        (tn_table_get_column(self->table, column)->flags & ~TN_COLUMN_WEIGHT) == 0)
      tn_detail_add_cell(detail, self->table, item, column);
  }
  out_pick->detail = g_string_free(detail, FALSE);
  out_pick->link = tn_table_dup_link(self->table, item);
}

/* Zooms in on the nearest box that shows, until this one does. */
static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  Treemap *self = (Treemap *)chart;
  const Box *box = &self->boxes[item];
  for (guint attempt = 0; !box->shown && attempt < 12 && self->weights[item] > 0; attempt++) {
    const Box *outer = box;
    while (outer->parent != self->n_rows && !self->boxes[outer->parent].has_heading)
      outer = &self->boxes[outer->parent];
    double x = tn_chart_from_x(chart, outer->rect.x + outer->rect.width / 2);
    double y = tn_chart_from_y(chart, outer->rect.y + outer->rect.height / 2);
    double half = tn_span_get_length(&chart->x) / (attempt > 0 ? 4 : 2);
    tn_span_show(&chart->x, x - half, x + half);
    tn_span_show(&chart->y, y - half, y + half);
    layout(chart);
  }
  *out_x = MAX(box->rect.x, chart->plot.x) + 1;
  *out_y = MAX(box->rect.y, chart->plot.y) + 1;
  return box->shown;
}

static void clear(TnChart *chart) {
  Treemap *self = (Treemap *)chart;
  for (guint row = 0; row < self->n_rows; row++)
    g_free(self->boxes[row].label);
  g_free(self->boxes);
  g_free(self->weights);
  tn_table_unref(self->table);
}

static const TnChartOps ops = {
    .abilities = TN_CHART_ZOOMS_X | TN_CHART_ZOOMS_Y | TN_CHART_FINDS,
    .layout = layout,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = locate,
    .get_name = get_name,
    .clear = clear,
};

static void name_box(Treemap *self, guint row) {
  const TnCell *cells = tn_table_get_row(self->table, row);
  int kind = tn_table_find_column(self->table, "kind");
  int objects = tn_table_find_column(self->table, "objects");
  const char *name = cells[self->name_column].text;
  Box *box = &self->boxes[row];
  if (kind < 0 || objects < 0 || g_strcmp0(cells[kind].text, "type") != 0) {
    gboolean is_member = kind >= 0 && g_strcmp0(cells[kind].text, "function") == 0;
    box->label = is_member ? tn_shorten_function_name(name) : g_strdup(name);
    box->ink = TN_INK_OTHER;
    return;
  }
  g_autofree char *type = tn_shorten_type_name(name);
  g_autofree char *count = tn_format_count(cells[objects].integer);
  box->label =
      cells[objects].integer > 1 ? g_strdup_printf("%s × %s", type, count) : g_strdup(type);
  box->ink = tn_ink_for_name(name);
}

static void build_boxes(Treemap *self) {
  self->boxes = g_new0(Box, self->n_rows + 1);
  self->weights = g_new0(guint64, self->n_rows + 1);
  self->boxes[self->n_rows].first_child = TN_NO_ROW;
  for (guint row = 0; row < self->n_rows; row++) {
    guint parent = tn_table_get_parent(self->table, row);
    self->boxes[row] = (Box){parent != TN_NO_ROW ? parent : self->n_rows, TN_NO_ROW, TN_NO_ROW};
    self->weights[row] = MAX(tn_table_get_row(self->table, row)[self->weight_column].integer, 0);
    self->weights[self->n_rows] += parent == TN_NO_ROW ? self->weights[row] : 0;
    name_box(self, row);
  }
  g_autofree guint32 *order = tn_rank_by_weight(self->weights, self->n_rows);
  for (guint i = self->n_rows; i-- > 0;) {
    Box *box = &self->boxes[order[i]];
    if (self->weights[order[i]] == 0)
      continue;
    box->next_sibling = self->boxes[box->parent].first_child;
    self->boxes[box->parent].first_child = order[i];
  }
}

TnChart *tn_treemap_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  Treemap *self = tn_chart_new(&ops, sizeof *self);
  self->table = tn_table_ref(table);
  self->chart.n_items = self->n_rows = tn_table_get_n_rows(table);
  self->name_column = tn_table_find_text_column(table);
  self->weight_column = tn_table_find_weight_column(table);
  self->chart.x = self->chart.y = tn_span_new(0, 1, MIN_ZOOM_SPAN);
  self->chart.zooms_both = TRUE;
  build_boxes(self);
  if (self->weights[self->n_rows] == 0)
    self->chart.empty_message = g_strdup(_("No objects are selected"));
  return &self->chart;
}
