/* Time runs across and addresses upwards, in TN_STAY_UNIT_BYTES of the history's map. */
#include <glib/gi18n.h>
#include <math.h>

#include "analysis/population/address-history.h"
#include "analysis/units.h"
#include "charts/base/axis.h"
#include "charts/base/detail.h"
#include "charts/population/population-charts.h"
#include "charts/population/time-track.h"
#include "charts/population/type-colors.h"

#define EMPTY G_MAXUINT8
#define GUTTER_WIDTH 8
#define MIN_SHOWN_UNITS 8

/* After the track's events, the items are the stays. */
typedef struct {
  TnTimeTrack track;
  const TnAddressHistory *history;
  TnTypeColors colors;
  TnRect field;      /* the plot, less the collections */
  int width, height; /* of the field */
  int *tick_columns; /* by tick, and for the end */
  guint8 *series;    /* by pixel, from the bottom row up */
  double pointer_ns;

  cairo_surface_t *image;
  guint32 image_colors[EMPTY + 1];
} HistoryChart;

/* The pixels of the field that show a stay; empty if it lies between their centres. */
typedef struct {
  int left, right, low, high;
} Box;

static const TnStay *get_stay(const HistoryChart *self, guint index) {
  return &g_array_index(self->history->stays, TnStay, index);
}

static double get_scale(const HistoryChart *self) {
  return self->height / tn_span_get_length(&self->track.chart.y);
}

static double to_y(const HistoryChart *self, guint64 address) {
  double unit = (double)tn_address_map_to_offset(self->history->map, address) / TN_STAY_UNIT_BYTES;
  return self->field.y + self->height - (unit - self->track.chart.y.start) * get_scale(self);
}

static inline gboolean get_box(const HistoryChart *self, const TnStay *stay, double scale,
                               Box *box) {
  double low = (stay->first_unit - self->track.chart.y.start) * scale + 0.5;
  double high = low + stay->n_units * scale;
  if (high < 0.5 || low >= self->height + 0.5)
    return FALSE;
  box->low = (int)MAX(low, 0);
  box->high = (int)MIN(high, self->height);
  if (box->low == box->high && !self->history->is_narrowed)
    return FALSE;
  box->left = self->tick_columns[stay->since_tick];
  box->right = self->tick_columns[stay->end_tick];
  if (box->right < 0 || box->left >= self->width)
    return FALSE;
  box->left = MAX(box->left, 0);
  box->right = MAX(box->right, box->left + 1);
  return TRUE;
}

/* Of a selection, even what is thinner than a pixel shows where nothing else does. */
static void paint_stays(HistoryChart *self) {
  double scale = get_scale(self);
  for (guint i = 0; i < self->history->stays->len; i++) {
    Box box;
    if (!get_box(self, get_stay(self, i), scale, &box))
      continue;
    if (box.low == box.high) {
      box.low = MIN(box.low, self->height - 1);
      box.high = box.low +
                 (self->series[(gsize)box.low * self->width + (box.left + box.right) / 2] == EMPTY);
    }
    guint8 series = self->colors.series_by_type[get_stay(self, i)->type];
    for (int row = box.low; row < box.high; row++)
      memset(self->series + (gsize)row * self->width + box.left, series, box.right - box.left);
  }
}

static void layout(TnChart *chart) {
  HistoryChart *self = (HistoryChart *)chart;
  const TnOutline *outline = self->history->outline;
  double labels = tn_font_measure(chart->font, "0x7f0000000000", 0) + 14;
  chart->area.width -= GUTTER_WIDTH;
  double lane = outline->n_collections > 0 ? chart->line_height + 4 : 0;
  tn_time_track_layout(&self->track, labels, lane);
  self->field = tn_rect_inset(chart->plot, 0, 0, lane + 6, 0);
  self->width = (int)self->field.width;
  self->height = (int)self->field.height;

  for (TnTick tick = 0; tick <= outline->n_ticks; tick++) {
    gint64 time_ns = tick < outline->n_ticks ? outline->ticks[tick].time_ns : self->history->end_ns;
    double x = floor(tn_chart_to_x(chart, (double)time_ns) - chart->plot.x + 0.5);
    self->tick_columns[tick] = (int)CLAMP(x, -1, self->width);
  }
  gsize n_pixels = (gsize)self->width * self->height;
  self->series = g_realloc(self->series, n_pixels);
  memset(self->series, EMPTY, n_pixels);
  paint_stays(self);
  g_clear_pointer(&self->image, cairo_surface_destroy);
}

static guint32 pack(TnColor color) {
  return (guint32)lround(color.red * 255) << 16 | (guint32)lround(color.green * 255) << 8 |
         (guint32)lround(color.blue * 255);
}

static void update_image(HistoryChart *self, const TnPalette *palette) {
  guint32 colors[EMPTY + 1] = {[EMPTY] =
                                   pack(tn_color_mix(palette->grid, palette->background, 0.65))};
  int hot = self->track.chart.hot_legend_entry;
  for (guint i = 0; i <= self->colors.n_types; i++) {
    TnColor color = tn_palette_get_ink(palette, self->colors.inks[i]);
    colors[i] =
        pack(tn_color_mix(color, palette->background, hot >= 0 && hot != (int)i ? 0.85 : 0));
  }
  if (self->image != NULL && memcmp(colors, self->image_colors, sizeof colors) == 0)
    return;
  memcpy(self->image_colors, colors, sizeof colors);
  g_clear_pointer(&self->image, cairo_surface_destroy);
  self->image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, self->width, self->height);
  guint32 *pixels = (guint32 *)cairo_image_surface_get_data(self->image);
  gsize stride = cairo_image_surface_get_stride(self->image) / sizeof *pixels;
  for (int row = 0; pixels != NULL && row < self->height; row++) {
    const guint8 *series = self->series + (gsize)(self->height - 1 - row) * self->width;
    for (int x = 0; x < self->width; x++)
      pixels[row * stride + x] = colors[series[x]];
  }
  cairo_surface_mark_dirty(self->image);
}

/* A line marks each gap that was left out, where there is room to tell them apart. */
static void draw_addresses(const HistoryChart *self, const TnPainter *painter) {
  const TnChart *chart = &self->track.chart;
  const GArray *map = self->history->map;
  TnRect field = self->field;
  double step = tn_axis_choose_step(TN_UNIT_ADDRESS,
                                    3 * chart->line_height / get_scale(self) * TN_STAY_UNIT_BYTES);
  guint64 start = (guint64)(chart->y.start * TN_STAY_UNIT_BYTES);
  double free_below = field.y + field.height + 0.5;
  for (guint i = tn_address_map_find_offset(map, start); i < map->len; i++) {
    const TnStretch *stretch = &g_array_index(map, TnStretch, i);
    guint64 end = stretch->address + stretch->length_bytes;
    double bottom = to_y(self, stretch->address);
    if (bottom < field.y)
      break;
    if (i > 0 && bottom < field.y + field.height && bottom - to_y(self, end) > 4)
      tn_paint_line(painter, field.x, bottom, field.x + field.width, bottom,
                    painter->palette->background);
    guint64 address = stretch->address;
    if (start > stretch->offset)
      address = (address + start - stretch->offset) / (guint64)step * (guint64)step;
    for (; address < end && to_y(self, address) >= field.y;
         address += (guint64)step - address % (guint64)step) {
      double y = to_y(self, address);
      if (y > free_below)
        continue;
      g_autofree char *label = tn_unit_format(TN_UNIT_ADDRESS, (double)address);
      tn_paint_text(painter, label, field.x - 8, y, G_MAXDOUBLE, TN_TEXT_RIGHT,
                    painter->palette->dim_text);
      tn_paint_line(painter, field.x - 4, y, field.x, y, painter->palette->dim_text);
      free_below = y - 2 * chart->line_height;
    }
  }
}

static void draw_generation(const HistoryChart *self, const TnPainter *painter,
                            TnGeneration generation, double top, double bottom) {
  double line = self->track.chart.line_height;
  top = round(fmax(top, self->field.y));
  bottom = round(fmin(bottom, self->field.y + self->field.height));
  if (bottom <= top)
    return;
  tn_paint_rect(painter,
                (TnRect){self->field.x + self->field.width + 3, top, GUTTER_WIDTH, bottom - top},
                painter->palette->generations[generation]);
  if (bottom - top < line + 8)
    return;
  const char *title = tn_generation_get_title(generation);
  TnRect plate = {0, top + 4, tn_font_measure(painter->font, title, 0) + 12, line + 2};
  /* The ranges are those at the end of the selected time, so that is where their names go. */
  double x = tn_chart_to_x(&self->track.chart, (double)self->track.selected_end_ns);
  plate.x =
      round(fmin(fmax(x, self->field.x) + 6, self->field.x + self->field.width - plate.width - 4));
  tn_paint_rounded_rect(painter, plate, 5, tn_color_with_alpha(painter->palette->background, 0.88));
  tn_paint_text(painter, title, plate.x + 6, plate.y + plate.height / 2, G_MAXDOUBLE, 0,
                painter->palette->text);
}

static void draw_generations(const HistoryChart *self, const TnPainter *painter) {
  const TnHeapRange *ranges = (const TnHeapRange *)self->history->ranges->data;
  for (guint i = 0; i < self->history->ranges->len; i++) {
    double bottom = to_y(self, ranges[i].address);
    double top = to_y(self, ranges[i].address + ranges[i].reserved_bytes);
    while (i + 1 < self->history->ranges->len && ranges[i + 1].generation == ranges[i].generation &&
           to_y(self, ranges[i + 1].address) > top - 1) {
      i++;
      top = to_y(self, ranges[i].address + ranges[i].reserved_bytes);
    }
    draw_generation(self, painter, ranges[i].generation, top, bottom);
  }
}

static gint64 find_stay_index(const HistoryChart *self, gint64 item) {
  return item < TN_ITEM_INSTANT ? item - self->track.chart.n_items : -1;
}

static void draw(TnChart *chart, const TnPainter *painter) {
  HistoryChart *self = (HistoryChart *)chart;
  TnRect field = self->field;
  tn_time_track_draw_axis(&self->track, painter);
  update_image(self, painter->palette);
  cairo_set_source_surface(painter->cr, self->image, field.x, field.y);
  cairo_pattern_set_filter(cairo_get_source(painter->cr), CAIRO_FILTER_NEAREST);
  cairo_rectangle(painter->cr, field.x, field.y, self->width, self->height);
  cairo_fill(painter->cr);
  draw_addresses(self, painter);
  tn_time_track_draw(&self->track, painter);
  draw_generations(self, painter);

  gint64 index = find_stay_index(self, chart->highlight);
  Box box;
  if (index >= 0 && get_box(self, get_stay(self, index), get_scale(self), &box)) {
    double x = tn_chart_to_x(chart, self->pointer_ns);
    tn_paint_line(painter, x, field.y, x, chart->plot.y + chart->plot.height,
                  tn_color_with_alpha(painter->palette->text, 0.6));
    tn_paint_outline(painter,
                     (TnRect){field.x + box.left - 1, field.y + self->height - box.high - 1,
                              box.right - box.left + 2, box.high - box.low + 2},
                     1, 2, painter->palette->text);
  }
}

static gint64 hit(TnChart *chart, double x, double y) {
  HistoryChart *self = (HistoryChart *)chart;
  gint64 item = tn_time_track_hit(chart, x, y);
  int column = (int)floor(x - self->field.x);
  int row = self->height - 1 - (int)floor(y - self->field.y);
  if (item < TN_ITEM_INSTANT || row < 0 || column >= self->width)
    return item;
  self->pointer_ns = (double)(item - TN_ITEM_INSTANT);
  guint8 shown = self->series[(gsize)row * self->width + column];
  double scale = get_scale(self);
  for (guint i = self->history->stays->len; shown != EMPTY && i-- > 0;) {
    Box box;
    if (get_box(self, get_stay(self, i), scale, &box) && column >= box.left && column < box.right &&
        row >= MIN(box.low, self->height - 1) && row < MAX(box.high, box.low + 1) &&
        self->colors.series_by_type[get_stay(self, i)->type] == shown)
      return chart->n_items + i;
  }
  return item;
}

/* Whatever lies under the pointer, a click selects the instant. */
static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  HistoryChart *self = (HistoryChart *)chart;
  const TnAddressHistory *history = self->history;
  if (item < chart->n_items) {
    tn_time_track_describe(chart, item, out_pick);
    return;
  }
  gint64 index = find_stay_index(self, item);
  gint64 time_ns = index >= 0 ? (gint64)self->pointer_ns : item - TN_ITEM_INSTANT;
  tn_time_track_describe(chart, TN_ITEM_INSTANT + time_ns, out_pick);
  GString *detail = g_string_new(NULL);
  if (index >= 0) {
    const TnStayDetail *stay = &g_array_index(history->details, TnStayDetail, index);
    tn_detail_add_object(detail, history->names, stay->site, stay->address, TN_GENERATION_UNKNOWN,
                         MAX(time_ns - history->outline->ticks[stay->tick].time_ns, 0));
    tn_detail_add(detail, _("Time"), out_pick->title);
    out_pick->title = g_strdup(history->names->types[get_stay(self, index)->type].name);
  }
  TnTick tick = tn_recording_find_tick(tn_table_get_recording(self->track.table), time_ns);
  tn_detail_add(
      detail, _("Heap"),
      tn_format_bytes(
          (gint64)history->outline->ticks[MIN(tick, history->outline->n_ticks - 1)].heap_bytes));
  const char *mark = tn_time_track_find_mark(&self->track, time_ns);
  if (mark != NULL)
    tn_detail_add(detail, _("After mark"), g_strdup(mark));
  out_pick->detail = g_string_free(detail, FALSE);
}

static gint64 step(TnChart *chart, gint64 item, int step) {
  HistoryChart *self = (HistoryChart *)chart;
  gboolean on_stay = find_stay_index(self, item) >= 0;
  return tn_time_track_step(chart, on_stay ? TN_ITEM_INSTANT + (gint64)self->pointer_ns : item,
                            step);
}

static void clear(TnChart *chart) {
  HistoryChart *self = (HistoryChart *)chart;
  g_clear_pointer(&self->image, cairo_surface_destroy);
  g_free(self->series);
  g_free(self->tick_columns);
  tn_type_colors_clear(&self->colors);
  tn_time_track_clear(&self->track);
}

static const TnChartOps history_ops = {
    .abilities = TN_CHART_ZOOMS_X | TN_CHART_ZOOMS_Y | TN_CHART_SELECTS_RANGE | TN_CHART_FINDS,
    .layout = layout,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = tn_time_track_locate,
    .step = step,
    .get_name = tn_time_track_get_name,
    .drag = tn_time_track_drag,
    .clear = clear,
};

/* A type gets a colour for filling much of the picture, or much of the selection. */
static void choose_colors(HistoryChart *self) {
  const TnAddressHistory *history = self->history;
  guint n_types = history->names->n_types;
  double mean_bytes = 1;
  for (TnTypeId type = 0; type < n_types; type++)
    mean_bytes += history->mean_bytes_by_type[type];
  g_autofree double *scores = g_new(double, n_types);
  for (TnTypeId type = 0; type < n_types; type++)
    scores[type] = history->mean_bytes_by_type[type] / mean_bytes +
                   (double)history->by_type[type].amount / (double)(history->total.amount + 1);
  tn_type_colors_init(&self->colors, history->names, history->by_type, scores);
}

TnChart *tn_address_history_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  HistoryChart *self = tn_chart_new(&history_ops, sizeof *self);
  const TnAddressHistory *history = tn_address_history_from_table(table);
  TnChart *chart = &self->track.chart;
  self->history = history;
  self->tick_columns = g_new(int, history->outline->n_ticks + 1);
  tn_time_track_init(&self->track, query, table, history->end_ns);
  chart->y = tn_span_new(0, (double)tn_address_map_get_length(history->map) / TN_STAY_UNIT_BYTES,
                         MIN_SHOWN_UNITS);
  chart->y_upwards = TRUE;
  if (history->stays->len == 0)
    chart->empty_message = g_strdup(_("No sampled address matches the selection"));
  choose_colors(self);
  chart->legend.heading =
      g_strdup(history->measure == TN_MEASURE_LIVE ? _("Live, by type") : _("Allocated, by type"));
  tn_type_colors_fill_legend(&self->colors, history->by_type, query->selection, history->measure,
                             &chart->legend);
  return chart;
}
