#include "charts/base/histogram-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "charts/base/chart-ops.h"

#define MAX_BAR_WIDTH 96

/* A bar or a series. */
typedef struct {
  char *label, *title;
  TnInk ink;
  TnSelection *link;
  double value, count;
} Group;

typedef struct {
  double value, count;
} Part;

/* Each bar has an item for itself, then one for each series. */
typedef struct {
  TnChart chart;
  TnUnit unit;
  char *title, *count_title;
  gboolean estimated, labels_centered, labels_double;
  GArray *bars, *series;
  Part *parts;
  double total;
  TnSpan scale;
} Histogram;

static Group *get_bar(const Histogram *self, gint64 index) {
  return &g_array_index(self->bars, Group, index);
}

static Group *get_series(const Histogram *self, gint64 index) {
  return &g_array_index(self->series, Group, index);
}

static Part *get_part(const Histogram *self, gint64 bar, gint64 series) {
  return &self->parts[bar * self->series->len + series];
}

static gint64 get_items_per_bar(const Histogram *self) {
  return self->series->len + 1;
}

static gint64 find_bar(const Histogram *self, double x) {
  return (gint64)CLAMP(floor(tn_chart_from_x(&self->chart, x)), 0, self->bars->len - 1.0);
}

static double get_pitch(const Histogram *self) {
  return self->chart.plot.width / tn_span_get_length(&self->chart.x);
}

/* Where bars are narrower than a pixel, the tallest stands for its column. */
static gint64 find_tallest(const Histogram *self, double left, double right) {
  gint64 tallest = find_bar(self, left);
  for (gint64 bar = tallest + 1, last = find_bar(self, right - 1e-6); bar <= last; bar++) {
    if (get_bar(self, bar)->value > get_bar(self, tallest)->value)
      tallest = bar;
  }
  return tallest;
}

static double to_y(const Histogram *self, double value) {
  const TnRect *plot = &self->chart.plot;
  return round(plot->y + plot->height * (1 - value / self->scale.end));
}

static TnRect get_bar_rect(const Histogram *self, gint64 bar) {
  double pitch = get_pitch(self);
  double gap = pitch < 4 ? 0 : fmax(round(pitch * 0.14), fmax(pitch - MAX_BAR_WIDTH, 1));
  double left = round(tn_chart_to_x(&self->chart, bar) + gap / 2);
  double right = round(tn_chart_to_x(&self->chart, bar + 1) - gap / 2);
  if (pitch <= 1)
    left = right = floor(tn_chart_to_x(&self->chart, bar + 0.5));
  double bottom = to_y(self, 0);
  double top = fmin(to_y(self, get_bar(self, bar)->value), bottom - 1);
  return (TnRect){left, top, fmax(right - left, 1), bottom - top};
}

/* The top part takes up what rounding leaves, so that no bar vanishes. */
static TnRect get_part_rect(const Histogram *self, gint64 bar, gint64 series) {
  double below = 0;
  double above = 0;
  for (gint64 i = 0; i < self->series->len; i++) {
    below += i < series ? get_part(self, bar, i)->value : 0;
    above += i > series ? get_part(self, bar, i)->value : 0;
  }
  TnRect rect = get_bar_rect(self, bar);
  if (above > 0)
    rect.y = to_y(self, below + get_part(self, bar, series)->value);
  rect.height = get_part(self, bar, series)->value > 0 ? to_y(self, below) - rect.y : 0;
  return rect;
}

static void layout(TnChart *chart) {
  Histogram *self = (Histogram *)chart;
  chart->plot = tn_rect_inset(chart->area, 2.6 * chart->line_height, 8,
                              tn_axis_get_x_height(chart->font), tn_axis_get_y_width(chart->font));
  gint64 tallest = find_tallest(self, chart->plot.x, chart->plot.x + chart->plot.width);
  self->scale = tn_axis_span_to(self->unit, get_bar(self, tallest)->value, chart->plot.height);
}

static char *format_value(const Histogram *self, TnUnit unit, double value) {
  g_autofree char *text = tn_unit_format(unit, value);
  return g_strconcat(self->estimated ? "~" : "", text, NULL);
}

static void draw_bar(const Histogram *self, const TnPainter *painter, gint64 bar) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  for (gint64 series = 0; series < self->series->len; series++) {
    TnRect rect = get_part_rect(self, bar, series);
    if (rect.height <= 0)
      continue;
    gint64 item = bar * get_items_per_bar(self) + series + 1;
    TnColor color = tn_palette_get_ink(palette, get_series(self, series)->ink);
    if (chart->hot_legend_entry >= 0 ? chart->hot_legend_entry != series
                                     : chart->found != NULL && !tn_chart_is_found(chart, item))
      color = tn_color_mix(color, palette->background, 0.78);
    if (rect.height > 3 && rect.width > 6 && rect.y + rect.height < to_y(self, 0))
      rect.height--;
    tn_paint_rect(painter, rect, color);
  }
}

static void draw_bar_total(const Histogram *self, const TnPainter *painter, gint64 bar) {
  g_autofree char *text = format_value(self, self->unit, get_bar(self, bar)->value);
  TnRect rect = get_bar_rect(self, bar);
  if (get_pitch(self) >= tn_font_measure(painter->font, "000.0 MB", 0))
    tn_paint_text(painter, text, rect.x + rect.width / 2, rect.y - 2 - self->chart.line_height / 2,
                  G_MAXDOUBLE, TN_TEXT_CENTER, painter->palette->dim_text);
}

static void draw_labels(const Histogram *self, const TnPainter *painter) {
  const TnChart *chart = &self->chart;
  double bottom = chart->plot.y + chart->plot.height;
  double room = 3.4 * chart->line_height;
  gint64 every = (gint64)tn_axis_choose_step(self->labels_double ? TN_UNIT_ADDRESS : TN_UNIT_COUNT,
                                             room / get_pitch(self));
  for (gint64 bar = (gint64)ceil(floor(chart->x.start) / every) * every;
       bar < MIN(chart->x.end, self->bars->len); bar += every) {
    double x = tn_chart_to_x(chart, bar + (self->labels_centered ? 0.5 : 0));
    if (x < chart->plot.x - 1 || x > chart->plot.x + chart->plot.width)
      continue;
    if (!self->labels_centered)
      tn_paint_line(painter, x, bottom, x, bottom + 4, painter->palette->dim_text);
    tn_paint_text(painter, get_bar(self, bar)->label, x, bottom + 6 + chart->line_height / 2,
                  every * get_pitch(self) - 2, TN_TEXT_CENTER, painter->palette->dim_text);
  }
}

static void draw(TnChart *chart, const TnPainter *painter) {
  Histogram *self = (Histogram *)chart;
  const TnPalette *palette = painter->palette;
  TnRect plot = chart->plot;
  tn_paint_text(painter, self->title, chart->area.x, chart->area.y + chart->line_height / 2,
                chart->area.width, TN_TEXT_BOLD, palette->text);
  tn_axis_draw_y(painter, plot, &self->scale, self->unit);
  draw_labels(self, painter);

  tn_paint_push_clip(painter, tn_rect_inset(plot, -chart->line_height - 2, 0, -1, 0));
  gint64 hot_bar = chart->highlight / get_items_per_bar(self);
  if (chart->highlight != TN_NO_ITEM)
    tn_paint_rect(painter,
                  (TnRect){tn_chart_to_x(chart, hot_bar), plot.y, get_pitch(self), plot.height},
                  tn_color_with_alpha(palette->text, 0.06));
  double pitch = fmax(get_pitch(self), 1);
  double left = tn_chart_to_x(chart, floor(chart->x.start));
  for (int i = 0; left + i * pitch < plot.x + plot.width - 1e-3; i++) {
    double x = left + i * pitch;
    gint64 bar = pitch > 1 ? find_bar(self, x + pitch / 2) : find_tallest(self, x, x + 1);
    if (get_bar(self, bar)->value <= 0)
      continue;
    draw_bar(self, painter, bar);
    if (pitch > 2 * chart->line_height)
      draw_bar_total(self, painter, bar);
  }
  if (chart->highlight != TN_NO_ITEM && chart->highlight % get_items_per_bar(self) != 0)
    tn_paint_outline(painter,
                     get_part_rect(self, hot_bar, chart->highlight % get_items_per_bar(self) - 1),
                     0, 2, palette->text);
  cairo_restore(painter->cr);
}

static gint64 hit(TnChart *chart, double x, double y) {
  Histogram *self = (Histogram *)chart;
  if (!tn_rect_contains(tn_rect_inset(chart->plot, -chart->line_height, 0, -chart->line_height, 0),
                        x, y))
    return TN_NO_ITEM;
  gint64 bar = get_pitch(self) >= 1 ? find_bar(self, x) : find_tallest(self, x - 0.5, x + 0.5);
  if (get_bar(self, bar)->value <= 0)
    return TN_NO_ITEM;
  for (gint64 series = 0; series < self->series->len; series++) {
    TnRect rect = get_part_rect(self, bar, series);
    if (y >= rect.y && y < rect.y + rect.height)
      return bar * get_items_per_bar(self) + series + 1;
  }
  return bar * get_items_per_bar(self);
}

static char *describe_weight(const Histogram *self, const char *heading, double value,
                             double count) {
  g_autofree char *amount = format_value(self, self->unit, value);
  g_autofree char *share = tn_unit_format(TN_UNIT_SHARE, value / self->total);
  GString *text = g_string_new(heading);
  if (heading != NULL)
    g_string_append_c(text, '\n');
  g_string_append_printf(text, _("%s (%s of all)"), amount, share);
  if (self->count_title != NULL && count > 0) {
    g_autofree char *number = format_value(self, TN_UNIT_COUNT, count);
    g_autofree char *mean = tn_unit_format(self->unit, value / count);
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("%s: %s, averaging %s"), self->count_title, number, mean);
  }
  return g_string_free(text, FALSE);
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  Histogram *self = (Histogram *)chart;
  gint64 index = item / get_items_per_bar(self);
  const Group *bar = get_bar(self, index);
  out_pick->link = tn_selection_copy(bar->link);
  if (item % get_items_per_bar(self) == 0) {
    out_pick->title = g_strdup(bar->title);
    out_pick->detail = describe_weight(self, NULL, bar->value, bar->count);
  } else {
    const Group *series = get_series(self, item % get_items_per_bar(self) - 1);
    const Part *part = get_part(self, index, item % get_items_per_bar(self) - 1);
    out_pick->title = g_strdup(series->title);
    out_pick->detail = describe_weight(self, bar->title, part->value, part->count);
    tn_selection_merge(out_pick->link, series->link);
  }
  if (tn_selection_is_empty(out_pick->link))
    g_clear_pointer(&out_pick->link, tn_selection_free);
}

static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  Histogram *self = (Histogram *)chart;
  gint64 bar = item / get_items_per_bar(self);
  gint64 series = item % get_items_per_bar(self) - 1;
  if (get_bar(self, bar)->value <= 0)
    return FALSE;
  TnRect rect = series < 0 ? get_bar_rect(self, bar) : get_part_rect(self, bar, series);
  if (rect.height <= 0)
    return FALSE;
  if (get_pitch(self) < 1)
    tn_span_zoom(&chart->x, 2 / get_pitch(self), bar);
  tn_span_reveal(&chart->x, bar, bar + 1);
  *out_x = tn_chart_to_x(chart, bar + 0.5);
  *out_y = series < 0 ? rect.y - 4 : rect.y + rect.height / 2;
  return TRUE;
}

static const char *get_name(TnChart *chart, gint64 item) {
  Histogram *self = (Histogram *)chart;
  gint64 series = item % get_items_per_bar(self) - 1;
  if (series < 0 || get_part(self, item / get_items_per_bar(self), series)->value <= 0)
    return NULL;
  return get_series(self, series)->title;
}

static TnSelection *drag(TnChart *chart, double x0, double y0, double x1, double y1, TnRect *band) {
  static const TnFacet ends[] = {TN_FACET_END_NS, TN_FACET_MAX_SIZE, TN_FACET_MAX_AGE_NS};
  static const TnFacet starts[] = {TN_FACET_START_NS, TN_FACET_MIN_SIZE, TN_FACET_MIN_AGE_NS};
  Histogram *self = (Histogram *)chart;
  gint64 first = find_bar(self, fmin(x0, x1));
  gint64 last = find_bar(self, fmax(x0, x1));
  const TnSelection *far = get_bar(self, last)->link;
  if (tn_selection_is_empty(far))
    return NULL;
  TnSelection *link = tn_selection_copy(get_bar(self, first)->link);
  for (gsize i = 0; i < G_N_ELEMENTS(ends); i++) {
    if (!tn_selection_has(far, starts[i]))
      continue;
    tn_selection_set(link, ends[i], tn_selection_get(far, ends[i], G_MAXINT64));
  }
  band->x = fmax(tn_chart_to_x(chart, first), chart->plot.x);
  band->width = fmin(tn_chart_to_x(chart, last + 1), chart->plot.x + chart->plot.width) - band->x;
  return link;
}

static void clear_group(gpointer data) {
  Group *group = data;
  g_free(group->label);
  g_free(group->title);
  tn_selection_free(group->link);
}

static void clear(TnChart *chart) {
  Histogram *self = (Histogram *)chart;
  g_array_unref(self->bars);
  g_array_unref(self->series);
  g_free(self->parts);
  g_free(self->title);
  g_free(self->count_title);
}

static const TnChartOps histogram_ops = {
    .abilities = TN_CHART_ZOOMS_X | TN_CHART_SELECTS_RANGE | TN_CHART_FINDS,
    .layout = layout,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = locate,
    .get_name = get_name,
    .drag = drag,
    .clear = clear,
};

static GArray *new_groups(void) {
  GArray *groups = g_array_new(FALSE, FALSE, sizeof(Group));
  g_array_set_clear_func(groups, clear_group);
  return groups;
}

TnChart *tn_histogram_chart_new(const TnHistogramStyle *style) {
  Histogram *self = tn_chart_new(&histogram_ops, sizeof *self);
  self->unit = style->unit;
  self->title = g_strdup(style->title != NULL ? style->title : "");
  self->count_title = g_strdup(style->count_title);
  self->estimated = style->estimated;
  self->labels_centered = style->labels_centered;
  self->labels_double = style->labels_double;
  self->bars = new_groups();
  self->series = new_groups();
  self->chart.legend.heading = g_strdup(style->legend);
  return &self->chart;
}

static guint add_group(GArray *groups, const char *label, const char *title, TnInk ink,
                       TnSelection *link) {
  Group group = {g_strdup(label), g_strdup(title != NULL ? title : label), ink,
                 link != NULL ? link : tn_selection_new()};
  g_array_append_val(groups, group);
  return groups->len - 1;
}

guint tn_histogram_chart_add_series(TnChart *chart, const char *label, const char *title, TnInk ink,
                                    TnSelection *link) {
  return add_group(((Histogram *)chart)->series, label, title, ink, link);
}

guint tn_histogram_chart_add_bar(TnChart *chart, const char *label, const char *title,
                                 TnSelection *link) {
  return add_group(((Histogram *)chart)->bars, label, title, TN_INK_OTHER, link);
}

void tn_histogram_chart_add(TnChart *chart, guint bar, guint series, double value, double count) {
  Histogram *self = (Histogram *)chart;
  if (self->parts == NULL)
    self->parts = g_new0(Part, (gsize)self->bars->len * self->series->len);
  get_part(self, bar, series)->value += value;
  get_part(self, bar, series)->count += count;
  get_bar(self, bar)->value += value;
  get_bar(self, bar)->count += count;
  get_series(self, series)->value += value;
  get_series(self, series)->count += count;
  self->total += value;
}

void tn_histogram_chart_finish(TnChart *chart) {
  Histogram *self = (Histogram *)chart;
  if (self->total <= 0) {
    chart->empty_message = g_strdup(_("Nothing matches the selection"));
    return;
  }
  chart->x = tn_span_new(0, self->bars->len, MIN(self->bars->len, 3));
  chart->n_items = self->bars->len * get_items_per_bar(self);
  for (guint i = 0; i < self->series->len; i++) {
    const Group *series = get_series(self, i);
    g_autofree char *value = format_value(self, self->unit, series->value);
    TnLegendEntry *entry = tn_legend_add(&chart->legend, series->ink, series->label, value);
    entry->share = series->value / self->total;
    entry->pick.title = g_strdup(series->title);
    entry->pick.detail = describe_weight(self, NULL, series->value, series->count);
    if (!tn_selection_is_empty(series->link))
      entry->pick.link = tn_selection_copy(series->link);
  }
}
