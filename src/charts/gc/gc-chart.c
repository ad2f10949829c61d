#include "charts/gc/gc-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/gc/gc-list.h"
#include "analysis/units.h"
#include "charts/base/detail.h"
#include "charts/base/histogram-chart.h"
#include "charts/gc/time-chart.h"

#define REACH_PIXELS 6

/* What falls on one pixel of the width. */
typedef struct {
  gint64 item; /* that with the longest pause */
  gint64 first_before, last_after, most_before, least_after;
} Column;

typedef struct {
  TnChart chart;
  TnGcList *list;
  gboolean has_sizes, has_pauses, is_dense;
  TnRect sizes, pauses;
  TnSpan size_scale, pause_scale;
  Column *columns; /* with one more at each end, for what lies outside */
  int n_columns;
  double bar_width;
} GcChart;

static TnInk get_ink(int kind) {
  return kind == TN_GC_KIND_BACKGROUND ? TN_INK_GENERATION + TN_GENERATION_LARGE
                                       : TN_INK_GENERATION + kind;
}

static const TnCollection *get_collection(const GcChart *self, gint64 item) {
  return self->list->items[item].collection;
}

static double get_x(const GcChart *self, gint64 item) {
  return tn_chart_to_x(&self->chart, (double)MAX(get_collection(self, item)->start_ns, 0));
}

static double to_y(TnRect panel, const TnSpan *scale, gint64 value) {
  return panel.y + panel.height * (1 - (double)MAX(value, 0) / scale->end);
}

static void add_to_column(GcChart *self, Column *column, gint64 item, gboolean is_outside) {
  const TnCollection *collection = get_collection(self, item);
  gint64 after = collection->after_bytes;
  gint64 before = collection->before_bytes != TN_UNKNOWN ? collection->before_bytes : after;
  if (column->item == TN_NO_ITEM)
    *column = (Column){item, TN_UNKNOWN, TN_UNKNOWN, TN_UNKNOWN, G_MAXINT64};
  if (is_outside ? column == self->columns
                 : collection->pause_ns > get_collection(self, column->item)->pause_ns)
    column->item = item;
  if (tn_collection_is_overtaken(collection, tn_recording_get_outline(self->list->recording)))
    after = before;
  if (after == TN_UNKNOWN)
    return;
  if (column->first_before == TN_UNKNOWN)
    column->first_before = before;
  column->last_after = after;
  column->most_before = MAX(column->most_before, MAX(before, after));
  column->least_after = MIN(column->least_after, after);
}

static void layout(TnChart *chart) {
  GcChart *self = (GcChart *)chart;
  double title = 1.9 * chart->line_height;
  chart->plot = tn_rect_inset(chart->area, title, 8, tn_axis_get_x_height(chart->font),
                              tn_axis_get_y_width(chart->font));
  self->sizes = self->pauses = chart->plot;
  if (self->has_sizes && self->has_pauses) {
    self->sizes.height = floor(fmax(chart->plot.height - title - 8, 2) * 0.42);
    self->pauses = tn_rect_inset(chart->plot, self->sizes.height + title + 8, 0, 0, 0);
  }

  self->n_columns = (int)ceil(chart->plot.width) + 2;
  self->columns = g_renew(Column, self->columns, self->n_columns);
  for (int i = 0; i < self->n_columns; i++)
    self->columns[i] = (Column){TN_NO_ITEM, TN_UNKNOWN, TN_UNKNOWN};
  gint64 most_bytes = 1, longest_ns = 1, n_shown = 0;
  for (gint64 item = 0; item < chart->n_items; item++) {
    int index = (int)CLAMP(floor(get_x(self, item) - chart->plot.x) + 1, 0, self->n_columns - 1);
    gboolean is_outside = index == 0 || index == self->n_columns - 1;
    add_to_column(self, &self->columns[index], item, is_outside);
    most_bytes = MAX(most_bytes, self->columns[index].most_before);
    if (!is_outside)
      longest_ns = MAX(longest_ns, get_collection(self, item)->pause_ns);
    n_shown += !is_outside;
  }
  self->size_scale = tn_axis_span_to(TN_UNIT_BYTES, (double)most_bytes, self->sizes.height);
  self->pause_scale = tn_axis_span_to(TN_UNIT_TIME, (double)longest_ns, self->pauses.height);
  self->is_dense = (double)n_shown > chart->plot.width / 6;
  self->bar_width = CLAMP(floor(chart->plot.width / (double)MAX(n_shown, 1) / 2), 1, 5);
}

static void trace_sizes(const GcChart *self, cairo_t *cr) {
  const TnSpan *scale = &self->size_scale;
  cairo_new_path(cr);
  for (int i = 0; i < self->n_columns; i++) {
    const Column *column = &self->columns[i];
    if (column->last_after == TN_UNKNOWN)
      continue;
    double x = CLAMP(floor(get_x(self, column->item)) + 0.5, -1e5, 1e5);
    if (i > 0)
      cairo_line_to(cr, x, to_y(self->sizes, scale, column->first_before));
    if (i > 0 && i + 1 < self->n_columns) {
      cairo_line_to(cr, x, to_y(self->sizes, scale, column->most_before));
      cairo_line_to(cr, x, to_y(self->sizes, scale, column->least_after));
    }
    if (i + 1 < self->n_columns)
      cairo_line_to(cr, x, to_y(self->sizes, scale, column->last_after));
  }
}

/* Where the teeth are too close to tell apart, only their tops and bottoms show. */
static void trace_band(const GcChart *self, cairo_t *cr) {
  int n_inner = self->n_columns - 2;
  cairo_new_path(cr);
  for (int step = 0; step < 2 * n_inner; step++) {
    const Column *column = &self->columns[step < n_inner ? 1 + step : 2 * n_inner - step];
    if (column->last_after != TN_UNKNOWN)
      cairo_line_to(cr, floor(get_x(self, column->item)) + 0.5,
                    to_y(self->sizes, &self->size_scale,
                         step < n_inner ? column->most_before : column->least_after));
  }
  cairo_close_path(cr);
}

static void draw_title(const GcChart *self, const TnPainter *painter, TnRect panel,
                       const char *title) {
  tn_paint_text(painter, title, self->chart.area.x, panel.y - 1.4 * self->chart.line_height,
                self->chart.area.width, TN_TEXT_BOLD, painter->palette->text);
}

static void draw_sizes(const GcChart *self, const TnPainter *painter) {
  draw_title(self, painter, self->sizes, _("Heap, before and after each collection"));
  tn_axis_draw_y(painter, self->sizes, &self->size_scale, TN_UNIT_BYTES);
  tn_paint_push_clip(painter, tn_rect_inset(self->sizes, -1, 0, -1, 0));
  if (self->is_dense)
    trace_band(self, painter->cr);
  else
    trace_sizes(self, painter->cr);
  tn_paint_set_color(painter, tn_color_with_alpha(painter->palette->dim_text, 0.25));
  if (self->is_dense)
    cairo_fill_preserve(painter->cr);
  tn_paint_set_color(painter, painter->palette->dim_text);
  cairo_set_line_width(painter->cr, self->is_dense ? 1 : 1.5);
  cairo_set_line_join(painter->cr, CAIRO_LINE_JOIN_BEVEL);
  cairo_stroke(painter->cr);
  cairo_restore(painter->cr);
}

/* Zoomed in, a bar is as wide as its pause. */
static TnRect get_bar(const GcChart *self, gint64 item) {
  const TnCollection *collection = get_collection(self, item);
  double bottom = self->pauses.y + self->pauses.height;
  double top =
      fmin(round(to_y(self->pauses, &self->pause_scale, collection->pause_ns)), bottom - 2);
  double width = collection->background
                     ? 0
                     : (double)MAX(collection->pause_ns, 0) * self->pauses.width /
                           tn_span_get_length(&self->chart.x);
  return (TnRect){floor(get_x(self, item)), top,
                  CLAMP(floor(width), self->bar_width, self->pauses.width), bottom - top};
}

static void draw_pauses(const GcChart *self, const TnPainter *painter) {
  const TnChart *chart = &self->chart;
  draw_title(self, painter, self->pauses, _("Pauses"));
  tn_axis_draw_y(painter, self->pauses, &self->pause_scale, TN_UNIT_TIME);
  tn_paint_push_clip(painter, tn_rect_inset(self->pauses, -2, -6, 0, 0));
  for (int i = 0; i + 1 < self->n_columns; i++) {
    gint64 item = self->columns[i].item;
    if (item == TN_NO_ITEM)
      continue;
    TnInk ink = get_collection(self, item)->for_snapshot
                    ? TN_INK_OTHER
                    : get_ink(tn_gc_get_kind(&self->list->items[item]));
    tn_paint_rect(painter, get_bar(self, item), tn_palette_get_ink(painter->palette, ink));
  }
  if (chart->highlight != TN_NO_ITEM)
    tn_paint_outline(painter, tn_rect_inset(get_bar(self, chart->highlight), -2, -2, -2, -2), 1,
                     1.5, painter->palette->text);
  cairo_restore(painter->cr);
}

static void draw(TnChart *chart, const TnPainter *painter) {
  GcChart *self = (GcChart *)chart;
  tn_axis_draw_x(painter, chart->plot, &chart->x, TN_UNIT_TIME, FALSE);
  if (self->has_sizes)
    draw_sizes(self, painter);
  if (self->has_pauses)
    draw_pauses(self, painter);
  tn_time_chart_draw_marks(chart, painter, tn_recording_get_outline(self->list->recording));
}

static gint64 hit(TnChart *chart, double x, double y) {
  GcChart *self = (GcChart *)chart;
  gint64 nearest = TN_NO_ITEM;
  double least = REACH_PIXELS;
  for (int i = 0; i + 1 < self->n_columns && tn_rect_contains(chart->plot, x, y); i++) {
    if (self->columns[i].item == TN_NO_ITEM)
      continue;
    TnRect bar = get_bar(self, self->columns[i].item);
    double distance = fmax(fmax(bar.x - x, x - bar.x - bar.width), 0);
    if (distance <= least) {
      least = distance;
      nearest = self->columns[i].item;
    }
  }
  return nearest;
}

static void append_figure(GString *text, const char *label, char *(*format)(gint64), gint64 value) {
  if (value != TN_UNKNOWN)
    tn_detail_add(text, label, format(value));
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  const TnGc *gc = &((GcChart *)chart)->list->items[item];
  const TnCollection *collection = gc->collection;
  GString *text = g_string_new(collection->for_snapshot ? _("Forced for a snapshot") : NULL);
  g_autofree char *because = tn_gc_dup_condemned_because(gc);
  if (collection->reason != NULL && !collection->for_snapshot)
    g_string_append_printf(text, _("Reason: %s"), _(collection->reason));
  if (because != NULL && collection->induced != 1 && collection->generation > 0)
    g_string_append_printf(text, _("\nThis generation, because %s"), because);
  append_figure(text, _("Pause"), tn_format_time, collection->pause_ns);
  for (TnPhase phase = 0; phase < TN_N_PHASES; phase++) {
    g_autofree char *label = g_strconcat("    ", tn_phase_get_title(phase), NULL);
    if (tn_gc_get_phase_ns(gc, phase) > MAX(collection->pause_ns, 0) / 20)
      append_figure(text, label, tn_format_time, tn_gc_get_phase_ns(gc, phase));
  }
  append_figure(text, _("Heap before"), tn_format_bytes, collection->before_bytes);
  append_figure(text, _("Heap after"), tn_format_bytes, collection->after_bytes);
  append_figure(text, _("Promoted"), tn_format_bytes, collection->promoted_bytes);
  out_pick->title = g_strdup_printf(_("Collection %u: %s"), collection->number,
                                    tn_gc_kind_get_title(tn_gc_get_kind(gc)));
  out_pick->detail = g_string_free(text, FALSE);
  out_pick->link = tn_selection_new();
  tn_selection_set(out_pick->link, TN_FACET_START_NS, gc->since_ns);
  tn_selection_set(out_pick->link, TN_FACET_END_NS, gc->until_ns);
}

static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  GcChart *self = (GcChart *)chart;
  double time_ns = (double)MAX(get_collection(self, item)->start_ns, 0);
  if (time_ns < chart->x.start || time_ns >= chart->x.end) {
    tn_span_reveal(&chart->x, time_ns, time_ns + tn_span_get_length(&chart->x) / 50);
    layout(chart);
  }
  *out_x = floor(get_x(self, item)) + 0.5;
  *out_y = chart->plot.y + chart->plot.height - 1;
  return hit(chart, *out_x, *out_y) == item;
}

static TnSelection *drag(TnChart *chart, double x0, double y0, double x1, double y1, TnRect *band) {
  return tn_time_chart_select(chart, x0, x1);
}

static void clear(TnChart *chart) {
  tn_gc_list_unref(((GcChart *)chart)->list);
  g_free(((GcChart *)chart)->columns);
}

TnChart *tn_gc_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  static const TnChartOps ops = {TN_CHART_ZOOMS_X | TN_CHART_SELECTS_RANGE,
                                 layout,
                                 draw,
                                 hit,
                                 describe,
                                 locate,
                                 .drag = drag,
                                 .clear = clear};
  GcChart *self = tn_chart_new(&ops, sizeof *self);
  TnChart *chart = &self->chart;
  self->list = tn_gc_list_from_table(table);
  chart->n_items = self->list->n_items;
  chart->x = tn_span_new((double)self->list->start_ns, (double)self->list->end_ns + 1, 1e4);
  gint64 counts[TN_N_GC_KINDS + 1] = {0};
  for (const TnGc *gc = self->list->items; gc < self->list->items + chart->n_items; gc++) {
    counts[gc->collection->for_snapshot ? TN_N_GC_KINDS : tn_gc_get_kind(gc)]++;
    self->has_sizes |= gc->collection->after_bytes != TN_UNKNOWN;
    self->has_pauses |= gc->collection->pause_ns != TN_UNKNOWN;
  }
  for (int kind = 0; kind <= TN_N_GC_KINDS && self->has_pauses; kind++) {
    g_autofree char *count = tn_format_count(counts[kind]);
    if (counts[kind] > 0)
      tn_legend_add(&chart->legend, kind < TN_N_GC_KINDS ? get_ink(kind) : TN_INK_OTHER,
                    kind < TN_N_GC_KINDS ? tn_gc_kind_get_title(kind) : _("For a snapshot"), count);
  }
  if (!self->has_sizes && !self->has_pauses)
    chart->empty_message =
        g_strdup(chart->n_items == 0 ? _("No collection happened in this time")
                                     : _("This recording has no pauses or heap sizes"));
  return chart;
}

/* Classes start at six round numbers to each power of ten, from a microsecond. */
static gint64 get_class_start(int index) {
  gint64 start_ns = (gint64[]){1000, 1500, 2000, 3000, 5000, 7000}[index % 6];
  for (; index >= 6; index -= 6)
    start_ns *= 10;
  return start_ns;
}

TnChart *tn_pause_histogram_new(const TnTable *table) {
  enum { N_CLASSES = 54 };
  g_autoptr(TnGcList) list = tn_gc_list_from_table(table);
  guint counts[N_CLASSES][TN_N_GC_KINDS] = {{0}};
  int first = N_CLASSES, last = -1;
  for (const TnGc *gc = list->items; gc < list->items + list->n_items; gc++) {
    if (gc->collection->for_snapshot || gc->collection->pause_ns == TN_UNKNOWN)
      continue;
    int index = 0;
    while (index + 1 < N_CLASSES && gc->collection->pause_ns >= get_class_start(index + 1))
      index++;
    counts[index][tn_gc_get_kind(gc)]++;
    first = MIN(first, index);
    last = MAX(last, index);
  }
  TnChart *chart = tn_histogram_chart_new(
      &(TnHistogramStyle){TN_UNIT_COUNT, _("Collections by length of pause"), _("Collections")});
  for (int kind = 0; kind < TN_N_GC_KINDS; kind++)
    tn_histogram_chart_add_series(chart, tn_gc_kind_get_title(kind), tn_gc_kind_get_title(kind),
                                  get_ink(kind), NULL);
  for (int index = first; index <= last; index++) {
    double start_ns = (double)get_class_start(index), end_ns = (double)get_class_start(index + 1);
    g_autofree char *start =
        tn_axis_format_tick(TN_UNIT_TIME, start_ns, end_ns - start_ns, start_ns);
    g_autofree char *end =
        tn_axis_format_tick(TN_UNIT_TIME, end_ns, (end_ns - start_ns) / 2, end_ns);
    g_autofree char *title = g_strdup_printf(_("Pauses from %s to %s"), start, end);
    tn_histogram_chart_add_bar(chart, start, title, NULL);
  }
  for (int index = first; index <= last; index++)
    for (int kind = 0; kind < TN_N_GC_KINDS; kind++)
      tn_histogram_chart_add(chart, index - first, kind, counts[index][kind], counts[index][kind]);
  tn_histogram_chart_finish(chart);
  return chart;
}
