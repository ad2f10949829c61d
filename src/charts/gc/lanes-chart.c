#include "charts/gc/lanes-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/gc/lanes.h"
#include "analysis/units.h"
#include "base/order.h"
#include "charts/gc/time-chart.h"

#define REACH_PIXELS 3
#define MAX_FRAMES_SHOWN 8

/* Items below the number of rows are whole lanes. Spans follow: see make_item. */
typedef struct {
  TnChart chart;
  TnLanes *lanes;
  const TnOutline *outline;
  double row_height;
} LanesChart;

/* In the order of drawing. `top` and `height` are parts of the lane's. */
static const struct {
  int kind;
  const char *title;
  TnInk ink;
  double top, height;
} styles[] = {
    {TN_SPAN_WAITING, N_("Native code or waiting"), TN_INK_OTHER, 0.26, 0.12},
    {TN_SPAN_RUNNING, N_("Running"), TN_INK_SERIES, 0, 0.66},
    {TN_SPAN_ALLOCATING, N_("Allocating"), TN_INK_SERIES + 2, 0.72, 0.28},
    {TN_SPAN_COMPILATION, N_("Compiling"), TN_INK_SERIES + 4, 0, 0.66},
    {TN_SPAN_CONTENTION, N_("Waiting for a lock"), TN_INK_SERIES + 1, 0, 0.66},
    {TN_SPAN_EXCEPTION, N_("Exception"), TN_INK_TEXT, 0, 1},
    {TN_SPAN_GC_PAUSE, N_("GC pause"), TN_INK_GROWTH, 0, 1},
};

enum { N_STYLES = G_N_ELEMENTS(styles) };

static gint64 make_item(const LanesChart *self, gint64 row, int style, guint index) {
  return row + self->chart.n_items * (1 + style + (gint64)index * N_STYLES);
}

static const TnLane *get_lane(const LanesChart *self, gint64 row) {
  return row == 0 ? &self->lanes->all : &g_array_index(self->lanes->lanes, TnLane, row - 1);
}

static TnRect get_row_rect(const LanesChart *self, gint64 row) {
  const TnChart *chart = &self->chart;
  return (TnRect){chart->plot.x, round(tn_chart_to_y(chart, (double)row * self->row_height)),
                  chart->plot.width, self->row_height};
}

static char *dup_label(const LanesChart *self, gint64 row) {
  TnThreadId id = get_lane(self, row)->thread;
  const TnThread *thread = &self->outline->threads[id];
  if (row == 0 || id == 0)
    return g_strdup(row == 0 ? _("GC pauses") : _("Unknown thread"));
  return thread->name != NULL ? g_strdup_printf("%s (%ld)", thread->name, (long)thread->os_id)
                              : g_strdup_printf(_("Thread %ld"), (long)thread->os_id);
}

static void layout(TnChart *chart) {
  LanesChart *self = (LanesChart *)chart;
  double width = 0;
  for (gint64 row = 0; row < MIN(chart->n_items, 100); row++) {
    g_autofree char *label = dup_label(self, row);
    width = fmax(width, tn_font_measure(chart->font, label, 0));
  }
  chart->plot = tn_rect_inset(chart->area, self->outline->n_marks > 0 ? chart->line_height + 4 : 4,
                              8, tn_axis_get_x_height(chart->font),
                              ceil(fmin(width + 14, chart->area.width / 4)));
  self->row_height = floor(CLAMP(chart->plot.height / (double)chart->n_items,
                                 1.5 * chart->line_height, 2.6 * chart->line_height));
  chart->plot.height = fmin(chart->plot.height, self->row_height * (double)chart->n_items);
  tn_span_set_scrolling(&chart->y, self->row_height * (double)chart->n_items, chart->plot.height);
}

/* The first from `low` on that ends at or after the time. */
static guint find_span(const GArray *spans, guint low, double time_ns) {
  return TN_BISECT(i, low, spans->len,
                   (double)g_array_index(spans, TnThreadSpan, i).end_ns < time_ns);
}

static TnRect get_band(const LanesChart *self, gint64 row, int style) {
  TnRect lane = tn_rect_inset(get_row_rect(self, row), 4, 0, 4, 0);
  const gboolean *has_kind = self->lanes->has_kind;
  if (styles[style].kind == TN_SPAN_ALLOCATING && !has_kind[TN_SPAN_RUNNING] &&
      !has_kind[TN_SPAN_COMPILATION])
    return lane;
  return (TnRect){lane.x, round(lane.y + styles[style].top * lane.height), lane.width,
                  fmax(round(styles[style].height * lane.height), 1)};
}

static TnRect place(const LanesChart *self, TnRect band, const TnThreadSpan *span) {
  double left = floor(fmax(tn_chart_to_x(&self->chart, (double)span->start_ns), band.x));
  double right = ceil(fmin(tn_chart_to_x(&self->chart, (double)span->end_ns), band.x + band.width));
  return (TnRect){left, band.y, fmax(right - left, 1), band.height};
}

/* Draws at most one span for each pixel. */
static void draw_spans(const LanesChart *self, const TnPainter *painter, const GArray *spans,
                       TnRect band, TnColor color) {
  const TnChart *chart = &self->chart;
  double from_ns = chart->x.start;
  for (guint i = 0; spans != NULL && (i = find_span(spans, i, from_ns)) < spans->len; i++) {
    TnRect rect = place(self, band, &g_array_index(spans, TnThreadSpan, i));
    if (rect.x >= band.x + band.width)
      break;
    cairo_rectangle(painter->cr, rect.x, rect.y, rect.width, rect.height);
    from_ns = tn_chart_from_x(chart, rect.x + rect.width);
  }
  tn_paint_set_color(painter, color);
  cairo_fill(painter->cr);
}

/* Many short pauses would fill every pixel, so each is as strong as the part of it paused. */
static void draw_pauses(const LanesChart *self, const TnPainter *painter, TnRect band,
                        double least_alpha, double most_alpha) {
  const GArray *spans = self->lanes->all.spans[TN_SPAN_GC_PAUSE];
  TnColor color = tn_palette_get_ink(painter->palette, TN_INK_GROWTH);
  guint first = 0;
  for (int column = 0; spans != NULL && column < band.width; column++) {
    double x = floor(band.x) + column, paused_ns = 0;
    double from_ns = tn_chart_from_x(&self->chart, x), to_ns = tn_chart_from_x(&self->chart, x + 1);
    for (guint i = first = find_span(spans, first, from_ns); i < spans->len; i++) {
      const TnThreadSpan *span = &g_array_index(spans, TnThreadSpan, i);
      if ((double)span->start_ns >= to_ns)
        break;
      paused_ns += fmin((double)span->end_ns, to_ns) - fmax((double)span->start_ns, from_ns);
    }
    double share = fmin(paused_ns / (to_ns - from_ns), 1);
    if (share > 0)
      tn_paint_rect(painter, (TnRect){x, band.y, 1, band.height},
                    tn_color_with_alpha(color, least_alpha + (most_alpha - least_alpha) * share));
  }
}

static const TnThreadSpan *get_span(const LanesChart *self, gint64 item, int *out_style) {
  gint64 rest = item / self->chart.n_items - 1;
  if (item < self->chart.n_items)
    return NULL;
  *out_style = (int)(rest % N_STYLES);
  return &g_array_index(get_lane(self, item % self->chart.n_items)->spans[styles[*out_style].kind],
                        TnThreadSpan, rest / N_STYLES);
}

static void draw_row(const LanesChart *self, const TnPainter *painter, gint64 row) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  TnRect rect = get_row_rect(self, row);
  gboolean is_hot = chart->highlight != TN_NO_ITEM && chart->highlight % chart->n_items == row;
  g_autofree char *label = dup_label(self, row);
  if (is_hot)
    tn_paint_rect(painter, rect, tn_color_with_alpha(palette->text, 0.05));
  tn_paint_line(painter, chart->area.x, rect.y + rect.height - 1, rect.x + rect.width,
                rect.y + rect.height - 1, palette->grid);
  tn_paint_text(painter, label, chart->area.x, rect.y + rect.height / 2, rect.x - chart->area.x - 8,
                TN_TEXT_CUT_MIDDLE, palette->text);
  if (row == 0)
    draw_pauses(self, painter, get_band(self, row, N_STYLES - 1), 0.3, 1);
  for (int style = 0; row > 0 && style < N_STYLES; style++)
    draw_spans(self, painter, get_lane(self, row)->spans[styles[style].kind],
               get_band(self, row, style), tn_palette_get_ink(palette, styles[style].ink));
  int style;
  const TnThreadSpan *span = is_hot ? get_span(self, chart->highlight, &style) : NULL;
  if (span != NULL)
    tn_paint_outline(painter,
                     tn_rect_inset(place(self, get_band(self, row, style), span), -2, -2, -2, -2),
                     1, 1.5, palette->text);
}

static void draw(TnChart *chart, const TnPainter *painter) {
  LanesChart *self = (LanesChart *)chart;
  tn_axis_draw_x(painter, chart->plot, &chart->x, TN_UNIT_TIME, FALSE);
  draw_pauses(self, painter, chart->plot, 0, 0.14);
  tn_paint_push_clip(painter,
                     (TnRect){chart->area.x, chart->plot.y, chart->area.width, chart->plot.height});
  for (gint64 row = (gint64)(chart->y.start / self->row_height);
       row < chart->n_items && (double)row * self->row_height < chart->y.end; row++)
    draw_row(self, painter, row);
  cairo_restore(painter->cr);
  tn_time_chart_draw_marks(chart, painter, self->outline);
}

static gint64 find_row(const LanesChart *self, double y) {
  return (gint64)floor(tn_chart_from_y(&self->chart, y) / self->row_height);
}

static gint64 hit(TnChart *chart, double x, double y) {
  LanesChart *self = (LanesChart *)chart;
  gint64 row = find_row(self, y);
  if (y < chart->plot.y || y >= chart->plot.y + chart->plot.height || row >= chart->n_items)
    return TN_NO_ITEM;
  for (int style = N_STYLES; x >= chart->plot.x && style-- > 0;) {
    const GArray *spans = get_lane(self, row)->spans[styles[style].kind];
    TnRect band = get_band(self, row, style);
    for (int reach = 0; spans != NULL && reach <= REACH_PIXELS; reach += REACH_PIXELS) {
      guint index = find_span(spans, 0, tn_chart_from_x(chart, x - reach));
      if (index < spans->len && y >= band.y - 2 && y <= band.y + band.height + 2 &&
          place(self, band, &g_array_index(spans, TnThreadSpan, index)).x <= x + reach)
        return make_item(self, row, style, index);
    }
  }
  return row;
}

static char *dup_span_title(const LanesChart *self, const TnThreadSpan *span, int style) {
  const TnNames *names = self->lanes->names;
  int kind = styles[style].kind;
  if (kind == TN_SPAN_GC_PAUSE)
    return g_strdup_printf(_("Pause for collection %u"), span->subject);
  if (kind == TN_SPAN_COMPILATION)
    return g_strdup_printf(_("Compiling %s"), names->functions[span->subject].name);
  return g_strdup(kind == TN_SPAN_EXCEPTION && span->subject != 0 ? names->types[span->subject].name
                                                                  : _(styles[style].title));
}

static char *dup_span_detail(const LanesChart *self, const TnThreadSpan *span) {
  const TnNames *names = self->lanes->names;
  g_autofree char *start = tn_format_time(span->start_ns);
  g_autofree char *length = tn_format_time(span->end_ns - span->start_ns);
  GString *text = g_string_new(NULL);
  if (span->end_ns > span->start_ns)
    g_string_printf(text, _("At %s, for %s"), start, length);
  else
    g_string_printf(text, _("At %s"), start);
  TnStackId stack = span->stack;
  for (int i = 0; i < MAX_FRAMES_SHOWN && stack != 0; i++, stack = names->frames[stack].parent) {
    g_autofree char *name = tn_shorten_function_name(tn_names_get_function(names, stack)->name);
    g_string_append_printf(text, "\n%s", name);
  }
  return g_string_free(text, FALSE);
}

static void select_thread(const LanesChart *self, gint64 row, TnSelection *selection) {
  TnThreadId thread = row > 0 && row < self->chart.n_items ? get_lane(self, row)->thread : 0;
  if (thread != 0)
    tn_selection_set(selection, TN_FACET_THREAD, self->outline->threads[thread].os_id);
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  LanesChart *self = (LanesChart *)chart;
  int style;
  const TnThreadSpan *span = get_span(self, item, &style);
  out_pick->title = span != NULL ? dup_span_title(self, span, style) : dup_label(self, item);
  out_pick->detail = span != NULL ? dup_span_detail(self, span) : NULL;
  if (item == 0)
    return;
  out_pick->link = tn_selection_new();
  select_thread(self, item % chart->n_items, out_pick->link);
  if (span != NULL && span->end_ns > span->start_ns) {
    tn_selection_set(out_pick->link, TN_FACET_START_NS, span->start_ns);
    tn_selection_set(out_pick->link, TN_FACET_END_NS, span->end_ns);
  }
}

static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  LanesChart *self = (LanesChart *)chart;
  double top = (double)item * self->row_height;
  tn_span_reveal(&chart->y, top, top + self->row_height);
  *out_x = chart->plot.x - 4;
  *out_y = tn_chart_to_y(chart, top + self->row_height / 2);
  return TRUE;
}

static gint64 step(TnChart *chart, gint64 item, int by) {
  return item == TN_NO_ITEM ? 0 : CLAMP(item % chart->n_items + by, 0, chart->n_items - 1);
}

/* A drag that stays in one lane selects its thread too. */
static TnSelection *drag(TnChart *chart, double x0, double y0, double x1, double y1, TnRect *band) {
  LanesChart *self = (LanesChart *)chart;
  TnSelection *selection = tn_time_chart_select(chart, x0, x1);
  gint64 row = find_row(self, y0);
  if (selection != NULL && row > 0 && row < chart->n_items && row == find_row(self, y1)) {
    select_thread(self, row, selection);
    band->y = get_row_rect(self, row).y;
    band->height = self->row_height;
  }
  return selection;
}

static void clear(TnChart *chart) {
  tn_lanes_unref(((LanesChart *)chart)->lanes);
}

TnChart *tn_lanes_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  static const TnChartOps ops = {TN_CHART_ZOOMS_X | TN_CHART_SELECTS_RANGE,
                                 layout,
                                 draw,
                                 hit,
                                 describe,
                                 locate,
                                 step,
                                 .drag = drag,
                                 .clear = clear};
  LanesChart *self = tn_chart_new(&ops, sizeof *self);
  TnChart *chart = &self->chart;
  self->lanes = tn_lanes_from_table(table);
  self->outline = tn_recording_get_outline(self->lanes->recording);
  chart->n_items = self->lanes->lanes->len + 1;
  chart->x = tn_span_new((double)self->lanes->start_ns, (double)self->lanes->end_ns + 1, 1e4);
  for (int style = 0; style < N_STYLES; style++)
    if (self->lanes->has_kind[styles[style].kind])
      tn_legend_add(&chart->legend, styles[style].ink, _(styles[style].title), NULL);
  if (chart->n_items == 1 && self->lanes->all.spans[TN_SPAN_GC_PAUSE] == NULL)
    chart->empty_message = g_strdup(_("No thread is known to have done anything in this time"));
  return chart;
}
