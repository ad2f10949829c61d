#include <glib/gi18n.h>
#include <math.h>

#include "analysis/population/timeline.h"
#include "analysis/units.h"
#include "charts/base/axis.h"
#include "charts/base/detail.h"
#include "charts/population/population-charts.h"
#include "charts/population/time-track.h"
#include "charts/population/type-colors.h"

#define MAX_LAYERS TN_MAX_TYPE_CURVES
G_STATIC_ASSERT(TN_MAX_TYPE_CURVES == TN_N_SERIES_COLORS);

/* A generation or a type, as a part of the heap. */
typedef struct {
  const TnCurve *curve;
  const char *title;
  TnInk ink;
} Layer;

/* The figures of one pixel's width of time. */
enum { LAYER_TOP, HEAP_MIN = LAYER_TOP + MAX_LAYERS, HEAP_MAX, RATE, N_FIGURES };

typedef struct {
  double figures[N_FIGURES];
} Column;

typedef struct {
  TnRect rect; /* of no height if it does not show */
  TnSpan scale;
} Lane;

typedef struct {
  TnTimeTrack track;
  const TnTimeline *timeline;
  Layer layers[MAX_LAYERS]; /* from the bottom up */
  guint n_layers;
  TnInk rest_ink;
  GArray *columns;
  Lane heap, rate;
  gboolean has_titles;
} Timeline;

static Column *get_column(const Timeline *self, guint index) {
  return &g_array_index(self->columns, Column, index);
}

/* Over a few pixels, and no less than a few ticks, so that single ticks make no noise. */
static double get_rate(const Timeline *self, double time_ns) {
  const TnChart *chart = &self->track.chart;
  double reach_ns = fmax(2 * tn_span_get_length(&chart->x) / chart->plot.width, 2e6);
  double start_ns = fmax(time_ns - reach_ns, 0);
  double end_ns = fmin(time_ns + reach_ns, chart->x.max);
  const TnCurve *allocated = self->timeline->allocated;
  double bytes = tn_curve_get_value(allocated, end_ns) - tn_curve_get_value(allocated, start_ns);
  return fmax(bytes, 0) / fmax(end_ns - start_ns, 1) * 1e9;
}

static void reduce(const Timeline *self, double start_ns, double end_ns, double *figures) {
  const TnTimeline *timeline = self->timeline;
  if (timeline->allocated != NULL)
    figures[RATE] = get_rate(self, (start_ns + end_ns) / 2);
  if (timeline->heap == NULL || end_ns < (double)tn_curve_get_start_ns(timeline->heap))
    return;
  tn_curve_get_extremes(timeline->heap, start_ns, end_ns, &figures[HEAP_MIN], &figures[HEAP_MAX]);
  double top = 0;
  for (guint i = 0; i < self->n_layers; i++) {
    double min = 0;
    double max = 0;
    tn_curve_get_extremes(self->layers[i].curve, start_ns, end_ns, &min, &max);
    top += min;
    figures[LAYER_TOP + i] = fmin(top, figures[HEAP_MAX]);
  }
}

static void fit_scale(const Timeline *self, Lane *lane, guint figure, TnUnit unit) {
  double max = 1000;
  for (guint i = 0; i < self->columns->len; i++)
    max = fmax(max, get_column(self, i)->figures[figure]);
  lane->scale = tn_axis_span_to(unit, max, lane->rect.height);
}

/* As room runs out, the allocation rate goes, then the pauses shrink to a strip. */
static void layout(TnChart *chart) {
  Timeline *self = (Timeline *)chart;
  const TnTimeline *timeline = self->timeline;
  double line = chart->line_height;
  double height = chart->area.height;
  self->has_titles = height >= 16 * line;
  double gap = self->has_titles ? 2.6 * line : 4;
  double small = round(CLAMP(height * 0.14, 2.2 * line, 6 * line));
  double pauses = self->has_titles && self->track.longest_pause_ns > 0 ? small : 12;
  if (timeline->outline->n_collections == 0)
    pauses = 0;
  if (self->has_titles)
    chart->area = tn_rect_inset(chart->area, 1.75 * line, 0, 0, 0);
  tn_time_track_layout(&self->track, tn_axis_get_y_width(chart->font), pauses);

  TnRect rest = tn_rect_inset(chart->plot, 0, 0, pauses > 0 ? pauses + gap : 0, 0);
  self->heap = self->rate = (Lane){{0}};
  if (timeline->heap == NULL) {
    self->rate.rect = timeline->allocated != NULL ? rest : (TnRect){0};
  } else if (timeline->allocated != NULL && height >= 22 * line) {
    self->rate.rect = tn_rect_inset(rest, rest.height - small, 0, 0, 0);
    self->heap.rect = tn_rect_inset(rest, 0, 0, small + gap, 0);
  } else {
    self->heap.rect = rest;
  }

  g_array_set_size(self->columns, 0);
  g_array_set_size(self->columns, (guint)chart->plot.width);
  for (guint i = 0; i < self->columns->len; i++)
    reduce(self, tn_chart_from_x(chart, chart->plot.x + i),
           tn_chart_from_x(chart, chart->plot.x + i + 1), get_column(self, i)->figures);
  fit_scale(self, &self->heap, HEAP_MAX, TN_UNIT_BYTES);
  fit_scale(self, &self->rate, RATE, TN_UNIT_BYTES_PER_SECOND);
}

static double to_y(const Lane *lane, double value) {
  return lane->rect.y + lane->rect.height * (1 - fmax(value, 0) / lane->scale.end);
}

/* Upright and level edges only, which cairo fills many times faster than slopes. */
static void fill_under(const Timeline *self, const TnPainter *painter, const Lane *lane,
                       guint figure, TnColor color) {
  cairo_t *cr = painter->cr;
  double bottom = to_y(lane, 0);
  double y = bottom;
  cairo_move_to(cr, lane->rect.x, bottom);
  for (guint i = 0; i <= self->columns->len; i++) {
    double next =
        i < self->columns->len ? to_y(lane, get_column(self, i)->figures[figure]) : bottom;
    if (next == y)
      continue;
    cairo_line_to(cr, lane->rect.x + i, y);
    cairo_line_to(cr, lane->rect.x + i, next);
    y = next;
  }
  cairo_close_path(cr);
  tn_paint_set_color(painter, color);
  cairo_fill(cr);
}

static TnColor get_color(const Timeline *self, const TnPainter *painter, TnInk ink) {
  const TnChart *chart = &self->track.chart;
  TnColor color = tn_palette_get_ink(painter->palette, ink);
  if (chart->hot_legend_entry >= 0 &&
      g_array_index(chart->legend.entries, TnLegendEntry, chart->hot_legend_entry).ink != ink)
    return tn_color_mix(color, painter->palette->background, 0.78);
  return color;
}

static void draw_title(const Timeline *self, const TnPainter *painter, double y,
                       const char *title) {
  const TnChart *chart = &self->track.chart;
  if (self->has_titles)
    tn_paint_text(painter, title, chart->area.x, y - 1.25 * chart->line_height, chart->area.width,
                  TN_TEXT_BOLD, painter->palette->text);
}

static void draw_titles(const Timeline *self, const TnPainter *painter) {
  const TnTimeline *timeline = self->timeline;
  double top = self->track.flags.y + 4;
  if (self->heap.rect.height > 0)
    draw_title(self, painter, top,
               timeline->heap_is_narrowed   ? _("Selected objects in the heap")
               : timeline->heap_is_followed ? _("Heap")
                                            : _("Heap, estimated between collections"));
  if (self->rate.rect.height > 0)
    draw_title(self, painter, self->heap.rect.height > 0 ? self->rate.rect.y : top,
               timeline->allocated_is_estimated ? _("Allocation rate, estimated")
                                                : _("Allocation rate"));
  if (self->track.lane.height > 0)
    draw_title(self, painter, self->track.lane.y,
               self->track.longest_pause_ns > 0 ? _("Collections and their pauses")
                                                : _("Collections"));
}

/* So that nobody takes it for zero. */
static void draw_unknown(const Timeline *self, const TnPainter *painter, const Lane *lane,
                         double start_ns, double end_ns) {
  const TnChart *chart = &self->track.chart;
  TnRect rect = lane->rect;
  rect.x = fmax(tn_chart_to_x(chart, start_ns), lane->rect.x);
  rect.width = fmin(tn_chart_to_x(chart, end_ns), lane->rect.x + lane->rect.width) - rect.x;
  if (rect.width < 1)
    return;
  const char *text = _("Not known");
  tn_paint_rect(painter, rect,
                tn_color_mix(painter->palette->grid, painter->palette->background, 0.4));
  if (tn_font_measure(painter->font, text, 0) < rect.width)
    tn_paint_text(painter, text, rect.x + rect.width / 2, rect.y + rect.height / 2, rect.width,
                  TN_TEXT_CENTER, painter->palette->dim_text);
}

/* Without allocations or samples, the rate is known only from one collection to the next. */
static void draw_rate(const Timeline *self, const TnPainter *painter) {
  const TnOutline *outline = self->timeline->outline;
  tn_axis_draw_y(painter, self->rate.rect, &self->rate.scale, TN_UNIT_BYTES_PER_SECOND);
  if (!(outline->contents & TN_CONTENTS_ANY_ALLOCATIONS)) {
    draw_unknown(self, painter, &self->rate, 0,
                 (double)tn_curve_get_start_ns(self->timeline->allocated));
    draw_unknown(self, painter, &self->rate,
                 (double)outline->collections[outline->n_collections - 1].start_ns,
                 (double)self->timeline->end_ns);
  }
  for (const TnPause *pause = outline->pauses; pause < outline->pauses + outline->n_pauses; pause++)
    draw_unknown(self, painter, &self->rate, (double)outline->ticks[pause->start].time_ns,
                 (double)(pause->end < outline->n_ticks ? outline->ticks[pause->end].time_ns
                                                        : self->timeline->end_ns));
  fill_under(self, painter, &self->rate, RATE,
             tn_color_mix(painter->palette->series[2], painter->palette->background, 0.25));
}

static void draw_plate(const Timeline *self, const TnPainter *painter, const char *text) {
  TnRect lane = self->heap.rect;
  double height = self->track.chart.line_height + 4;
  TnRect plate = {lane.x + 4, lane.y + lane.height - height - 4,
                  fmin(tn_font_measure(painter->font, text, 0) + 12, lane.width - 8), height};
  tn_paint_rounded_rect(painter, plate, 5, tn_color_with_alpha(painter->palette->background, 0.88));
  tn_paint_text(painter, text, plate.x + 6, plate.y + height / 2, plate.width - 10, 0,
                painter->palette->text);
}

static void draw_heap(const Timeline *self, const TnPainter *painter) {
  tn_axis_draw_y(painter, self->heap.rect, &self->heap.scale, TN_UNIT_BYTES);
  if (!self->timeline->heap_is_followed)
    draw_unknown(self, painter, &self->heap, 0,
                 (double)tn_curve_get_start_ns(self->timeline->heap));
  TnColor rest = get_color(self, painter, self->rest_ink);
  /* Where a pixel holds several collections, the paler part is how far the heap swings. */
  fill_under(self, painter, &self->heap, HEAP_MAX,
             tn_color_mix(rest, painter->palette->background, 0.3));
  fill_under(self, painter, &self->heap, HEAP_MIN, rest);
  for (guint i = self->n_layers; i-- > 0;)
    fill_under(self, painter, &self->heap, LAYER_TOP + i,
               get_color(self, painter, self->layers[i].ink));
  if (!self->has_titles && !self->timeline->heap_is_followed)
    draw_plate(self, painter, _("Heap, estimated between collections"));
}

static void draw(TnChart *chart, const TnPainter *painter) {
  Timeline *self = (Timeline *)chart;
  tn_time_track_draw_axis(&self->track, painter);
  if (self->heap.rect.height > 0)
    draw_heap(self, painter);
  if (self->rate.rect.height > 0)
    draw_rate(self, painter);
  tn_time_track_draw(&self->track, painter);
  draw_titles(self, painter);
}

static char *format_figure(gboolean estimated, TnUnit unit, double value) {
  g_autofree char *text = tn_unit_format(unit, value);
  return g_strconcat(estimated ? "~" : "", text, NULL);
}

static char *describe_instant(const Timeline *self, gint64 time_ns) {
  const TnTimeline *timeline = self->timeline;
  GString *detail = g_string_new(NULL);
  gint64 heap = tn_timeline_get_heap_bytes(timeline, time_ns);
  if (heap != TN_UNKNOWN)
    tn_detail_add(detail, timeline->heap_is_narrowed ? _("Selected objects") : _("Heap"),
                  format_figure(!timeline->heap_is_followed, TN_UNIT_BYTES, (double)heap));
  double rest = (double)heap;
  for (guint i = 0; heap != TN_UNKNOWN && i < self->n_layers; i++) {
    double bytes = tn_curve_get_value(self->layers[i].curve, (double)time_ns - 0.5);
    rest -= bytes;
    if (bytes >= 1)
      tn_detail_add(detail, self->layers[i].title,
                    format_figure(timeline->types == NULL, TN_UNIT_BYTES, bytes));
  }
  if (self->n_layers > 0 && rest >= 1)
    tn_detail_add(detail,
                  timeline->types != NULL ? _("Other types")
                                          : tn_generation_get_title(TN_GENERATION_0),
                  format_figure(timeline->types == NULL, TN_UNIT_BYTES, rest));
  if (timeline->allocated != NULL) {
    gboolean estimated = timeline->allocated_is_estimated;
    double bytes = (double)tn_timeline_get_allocated_bytes(timeline, 0, time_ns);
    tn_detail_add(
        detail, _("Allocation rate"),
        format_figure(estimated, TN_UNIT_BYTES_PER_SECOND, get_rate(self, (double)time_ns)));
    tn_detail_add(detail, _("Allocated so far"), format_figure(estimated, TN_UNIT_BYTES, bytes));
  }
  const char *mark = tn_time_track_find_mark(&self->track, time_ns);
  if (mark != NULL)
    tn_detail_add(detail, _("After mark"), g_strdup(mark));
  return g_string_free(detail, FALSE);
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  tn_time_track_describe(chart, item, out_pick);
  if (item >= TN_ITEM_INSTANT)
    out_pick->detail = describe_instant((Timeline *)chart, item - TN_ITEM_INSTANT);
}

static void clear(TnChart *chart) {
  Timeline *self = (Timeline *)chart;
  g_array_unref(self->columns);
  tn_time_track_clear(&self->track);
}

static const TnChartOps timeline_ops = {
    .abilities = TN_CHART_ZOOMS_X | TN_CHART_SELECTS_RANGE | TN_CHART_FINDS,
    .layout = layout,
    .draw = draw,
    .hit = tn_time_track_hit,
    .describe = describe,
    .locate = tn_time_track_locate,
    .step = tn_time_track_step,
    .get_name = tn_time_track_get_name,
    .drag = tn_time_track_drag,
    .clear = clear,
};

static void add_type_layers(Timeline *self, const TnSelection *selection) {
  const TnTypeCurves *types = self->timeline->types;
  TnLegend *legend = &self->track.chart.legend;
  TnTypeColors colors;
  tn_type_colors_init(&colors, types->names, types->live, types->scores);
  legend->heading = g_strdup(
      tn_selection_has(selection, TN_FACET_END_NS) ? _("At the selection's end") : _("At the end"));
  tn_type_colors_fill_legend(&colors, types->live, selection, TN_MEASURE_LIVE, legend);
  for (guint i = 0; i < colors.n_types; i++)
    self->layers[self->n_layers++] = (Layer){
        types->curves[i], g_array_index(legend->entries, TnLegendEntry, i).label, colors.inks[i]};
  self->rest_ink = TN_INK_OTHER;
  tn_type_colors_clear(&colors);
}

/* What changes least lies lowest. */
static void add_generation_layers(Timeline *self) {
  static const TnGeneration order[] = {TN_GENERATION_2, TN_GENERATION_PINNED, TN_GENERATION_LARGE,
                                       TN_GENERATION_1};
  for (gsize i = 0; i < G_N_ELEMENTS(order); i++) {
    if (self->timeline->generations[order[i]] != NULL)
      self->layers[self->n_layers++] =
          (Layer){self->timeline->generations[order[i]], tn_generation_get_title(order[i]),
                  TN_INK_GENERATION + order[i]};
  }
  gboolean is_young = self->n_layers > 0 || (self->timeline->outline->n_collections == 0 &&
                                             !self->timeline->heap_is_narrowed);
  self->rest_ink = is_young ? TN_INK_GENERATION : TN_INK_SERIES + 2;
}

static void add_generation_legend(Timeline *self) {
  const TnOutline *outline = self->timeline->outline;
  guint counts[TN_N_COLLECTED_GENERATIONS] = {0};
  for (guint i = 0; i < outline->n_collections; i++)
    counts[CLAMP(outline->collections[i].generation, 0, 2)]++;

  for (TnGeneration i = 0; i < TN_N_COLLECTED_GENERATIONS; i++) {
    if (counts[i] == 0 && self->timeline->generations[i] == NULL && !(i == 0 && self->n_layers > 0))
      continue;
    g_autofree char *count = tn_format_count(counts[i]);
    g_autofree char *value =
        g_strdup_printf(ngettext("%s collection", "%s collections", counts[i]), count);
    const char *title = tn_generation_get_title(i);
    TnLegendEntry *entry = tn_legend_add(&self->track.chart.legend, TN_INK_GENERATION + i, title,
                                         counts[i] > 0 ? value : NULL);
    entry->pick = (TnPick){g_strdup(title), g_strdup(counts[i] > 0 ? value : "")};
  }
}

TnChart *tn_timeline_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  Timeline *self = tn_chart_new(&timeline_ops, sizeof *self);
  const TnTimeline *timeline = tn_timeline_from_table(table);
  self->timeline = timeline;
  self->columns = g_array_new(FALSE, TRUE, sizeof(Column));
  tn_time_track_init(&self->track, query, table, timeline->end_ns);
  if (timeline->types != NULL) {
    add_type_layers(self, query->selection);
  } else {
    add_generation_layers(self);
    add_generation_legend(self);
  }
  if (timeline->heap == NULL && timeline->allocated == NULL && self->track.events->len == 0)
    self->track.chart.empty_message =
        g_strdup(timeline->outline->under_way ? _("Waiting for the first collection")
                                              : _("No collection ran"));
  return &self->track.chart;
}
