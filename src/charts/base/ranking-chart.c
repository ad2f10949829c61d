#include "charts/base/ranking-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/units.h"
#include "charts/base/axis.h"
#include "charts/base/chart-ops.h"
#include "charts/base/detail.h"

/* Each bar has an item for itself, then one for each part. */
typedef struct {
  TnChart chart;
  TnTable *table;
  GArray *rows;
  int name_column, weight_column, margin_column;
  TnUnit unit;
  TnRankingPart *parts;
  guint n_parts;
  TnInk inks[TN_N_SERIES_COLORS];
  double pitch;
  TnSpan scale;
} Ranking;

static guint get_row(const Ranking *self, gint64 bar) {
  return g_array_index(self->rows, guint, bar);
}

static const TnColumn *get_column(const Ranking *self, guint column) {
  return tn_table_get_column(self->table, column);
}

/* What is unknown has no bar. */
static double get_value(const Ranking *self, gint64 bar, int column) {
  if (column < 0)
    return 0;
  TnCell cell = tn_table_get_row(self->table, get_row(self, bar))[column];
  TnCellKind kind = get_column(self, column)->kind;
  if (kind == TN_CELL_REAL || kind == TN_CELL_SHARE)
    return isfinite(cell.real) ? cell.real : 0;
  return cell.integer != TN_UNKNOWN ? (double)cell.integer : 0;
}

static const char *get_bar_name(const Ranking *self, gint64 bar) {
  const char *name = tn_table_get_row(self->table, get_row(self, bar))[self->name_column].text;
  return name != NULL ? name : _("unknown");
}

static double sum_parts(const Ranking *self, gint64 bar, guint n_parts) {
  double sum = 0;
  for (guint i = 0; i < n_parts; i++)
    sum += get_value(self, bar, self->parts[i].column);
  return sum;
}

static double get_length(const Ranking *self, gint64 bar) {
  return self->n_parts > 0 ? sum_parts(self, bar, self->n_parts)
                           : get_value(self, bar, self->weight_column);
}

static gint64 find_bar(const Ranking *self, double y) {
  return (gint64)floor(tn_chart_from_y(&self->chart, y) / self->pitch);
}

static gint64 get_last_shown(const Ranking *self) {
  return MIN(find_bar(self, self->chart.plot.y + self->chart.plot.height), self->rows->len - 1);
}

static double to_x(const Ranking *self, double value) {
  const TnRect *plot = &self->chart.plot;
  return round(plot->x +
               (value - self->scale.start) / tn_span_get_length(&self->scale) * plot->width);
}

static TnRect get_rect(const Ranking *self, gint64 bar, double from, double to) {
  double height = self->chart.line_height + 1;
  double top = round(tn_chart_to_y(&self->chart, (bar + 0.5) * self->pitch) - height / 2);
  return (TnRect){to_x(self, fmin(from, to)), top, fabs(to_x(self, to) - to_x(self, from)), height};
}

static TnRect get_part_rect(const Ranking *self, gint64 bar, guint part) {
  return get_rect(self, bar, sum_parts(self, bar, part), sum_parts(self, bar, part + 1));
}

/* The scale fits the bars that show, so scrolling down magnifies the small ones. */
static void layout(TnChart *chart) {
  Ranking *self = (Ranking *)chart;
  double line = chart->line_height;
  self->pitch = line + 9;
  double names_width = round(fmin(chart->area.width * 0.3, 24 * line));
  chart->plot =
      tn_rect_inset(chart->area, 0, 5 * line, tn_axis_get_x_height(chart->font), names_width);
  chart->plot.height =
      self->pitch * CLAMP(floor(chart->plot.height / self->pitch), 1, self->rows->len);
  tn_span_set_scrolling(&chart->y, self->rows->len * self->pitch, chart->plot.height);
  double low = 0;
  double high = 0;
  for (gint64 bar = find_bar(self, chart->plot.y); bar <= get_last_shown(self); bar++) {
    double margin = get_value(self, bar, self->margin_column);
    low = fmin(low, get_length(self, bar));
    high = fmax(high, get_length(self, bar) + margin);
  }
  self->scale = tn_span_new(low, high, self->unit == TN_UNIT_SHARE ? 1e-6 : 1);
}

/* Parts have a legend, whose height depends on the width. */
static double measure_height(TnChart *chart) {
  Ranking *self = (Ranking *)chart;
  return self->n_parts > 0 ? INFINITY
                           : self->rows->len * self->pitch + tn_axis_get_x_height(chart->font);
}

static TnInk get_ink(const Ranking *self, gint64 bar) {
  if (get_column(self, self->weight_column)->flags & TN_COLUMN_SIGNED)
    return get_length(self, bar) < 0 ? TN_INK_SHRINKAGE : TN_INK_GROWTH;
  if (get_column(self, self->name_column)->facet != TN_FACET_TYPE)
    return TN_INK_SERIES;
  return bar < TN_N_SERIES_COLORS ? self->inks[bar] : TN_INK_OTHER;
}

static char *dup_label(const Ranking *self, gint64 bar) {
  const char *name = get_bar_name(self, bar);
  TnFacet facet = get_column(self, self->name_column)->facet;
  if (facet == TN_FACET_TYPE)
    return tn_shorten_type_name(name);
  return facet == TN_FACET_FUNCTION ? tn_shorten_function_name(name) : g_strdup(name);
}

/* A name stays whole if another near it would shorten to the same. */
static GPtrArray *list_labels(const Ranking *self, gint64 first, gint64 last) {
  GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
  for (gint64 bar = first; bar <= last; bar++)
    g_ptr_array_add(labels, dup_label(self, bar));
  g_autofree gboolean *clashes = g_new0(gboolean, labels->len + 1);
  for (guint i = 0; i < labels->len; i++) {
    guint same = 0;
    if (g_ptr_array_find_with_equal_func(labels, labels->pdata[i], g_str_equal, &same) && same != i)
      clashes[i] = clashes[same] = TRUE;
  }
  for (guint i = 0; i < labels->len; i++) {
    if (clashes[i]) {
      g_free(labels->pdata[i]);
      labels->pdata[i] = g_strdup(get_bar_name(self, first + i));
    }
  }
  return labels;
}

static void draw_parts(const Ranking *self, const TnPainter *painter, gint64 bar) {
  const TnChart *chart = &self->chart;
  for (guint part = 0; part < self->n_parts; part++) {
    TnRect rect = get_part_rect(self, bar, part);
    TnColor color = tn_palette_get_ink(painter->palette, self->parts[part].ink);
    if (chart->hot_legend_entry >= 0 && chart->hot_legend_entry != (int)part)
      color = tn_color_mix(color, painter->palette->background, 0.78);
    rect.width -= rect.width > 3;
    tn_paint_rect(painter, rect, color);
    if (chart->highlight == bar * (self->n_parts + 1) + part + 1)
      tn_paint_outline(painter, rect, 0, 2, painter->palette->text);
  }
}

static void draw_bar(const Ranking *self, const TnPainter *painter, gint64 bar, const char *label) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  double length = get_length(self, bar);
  TnRect rect = get_rect(self, bar, 0, length);
  double middle = rect.y + rect.height / 2;
  TnRect row = {chart->area.x, round(middle - self->pitch / 2), chart->area.width, self->pitch};
  if (tn_chart_is_found(chart, bar * (self->n_parts + 1)))
    tn_paint_rounded_rect(painter, row, 6, tn_color_with_alpha(palette->accent, 0.2));
  if (chart->highlight != TN_NO_ITEM && chart->highlight / (self->n_parts + 1) == bar)
    tn_paint_rounded_rect(painter, row, 6, tn_color_with_alpha(palette->text, 0.07));

  tn_paint_text(painter, label, chart->plot.x - 10, middle, chart->plot.x - chart->area.x - 14,
                TN_TEXT_RIGHT | TN_TEXT_CUT_MIDDLE, palette->text);
  rect.width = fmax(rect.width, length != 0);
  if (self->n_parts > 0)
    draw_parts(self, painter, bar);
  else
    tn_paint_rounded_rect(painter, rect, 2, tn_palette_get_ink(palette, get_ink(self, bar)));

  double margin = get_value(self, bar, self->margin_column);
  double right = to_x(self, fmax(length + margin, 0));
  if (margin > 0) {
    double left = fmax(to_x(self, length - margin), chart->plot.x);
    tn_paint_line(painter, left, middle, right, middle, palette->text);
    tn_paint_line(painter, left, middle - 3, left, middle + 4, palette->text);
    tn_paint_line(painter, right, middle - 3, right, middle + 4, palette->text);
  }
  g_autofree char *figure =
      self->n_parts > 0
          ? tn_unit_format(self->unit, length)
          : tn_table_format_cell(self->table, get_row(self, bar), self->weight_column);
  tn_paint_text(painter, figure, right + 6, middle, G_MAXDOUBLE, 0, palette->dim_text);
}

static void draw(TnChart *chart, const TnPainter *painter) {
  Ranking *self = (Ranking *)chart;
  tn_axis_draw_x(painter, chart->plot, &self->scale, self->unit, TRUE);
  tn_paint_push_clip(painter, (TnRect){0, chart->plot.y, chart->width, chart->plot.height});
  gint64 first = find_bar(self, chart->plot.y);
  g_autoptr(GPtrArray) labels = list_labels(self, first, get_last_shown(self));
  for (guint i = 0; i < labels->len; i++)
    draw_bar(self, painter, first + i, labels->pdata[i]);
  cairo_restore(painter->cr);
}

static gint64 hit(TnChart *chart, double x, double y) {
  Ranking *self = (Ranking *)chart;
  TnRect rows = {chart->area.x, chart->plot.y, chart->area.width, chart->plot.height};
  gint64 bar = find_bar(self, y);
  if (!tn_rect_contains(rows, x, y) || bar >= self->rows->len)
    return TN_NO_ITEM;
  for (guint part = 0; part < self->n_parts; part++) {
    if (tn_rect_contains(get_part_rect(self, bar, part), x, y))
      return bar * (self->n_parts + 1) + part + 1;
  }
  return bar * (self->n_parts + 1);
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  Ranking *self = (Ranking *)chart;
  gint64 bar = item / (self->n_parts + 1);
  gint64 part = item % (self->n_parts + 1) - 1;
  guint row = get_row(self, bar);
  GString *detail = g_string_new(NULL);
  out_pick->link = tn_table_dup_link(self->table, row);
  for (guint i = 0; part < 0 && i < tn_table_get_n_columns(self->table); i++) {
    if ((int)i != self->name_column &&
        !(get_column(self, i)->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL)))
      tn_detail_add_cell(detail, self->table, row, i);
  }
  if (part >= 0) {
    guint column = self->parts[part].column;
    g_autofree char *share = tn_format_share(get_value(self, bar, column) / get_length(self, bar));
    tn_detail_add_cell(detail, self->table, row, column);
    g_string_append_printf(detail, " (%s)", share);
    if (self->parts[part].link != NULL)
      tn_selection_merge(out_pick->link, self->parts[part].link);
  }
  if (tn_selection_is_empty(out_pick->link))
    g_clear_pointer(&out_pick->link, tn_selection_free);
  out_pick->title = g_strdup(get_bar_name(self, bar));
  out_pick->detail = g_string_free(detail, FALSE);
}

static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  Ranking *self = (Ranking *)chart;
  gint64 bar = item / (self->n_parts + 1);
  gint64 part = item % (self->n_parts + 1) - 1;
  TnRect rect = part < 0 ? (TnRect){chart->plot.x - 6, 0, 2, 0} : get_part_rect(self, bar, part);
  if (rect.width <= 0)
    return FALSE;
  tn_span_reveal(&chart->y, bar * self->pitch, (bar + 1) * self->pitch);
  *out_x = rect.x + rect.width / 2;
  *out_y = tn_chart_to_y(chart, (bar + 0.5) * self->pitch);
  return TRUE;
}

static const char *get_name(TnChart *chart, gint64 item) {
  Ranking *self = (Ranking *)chart;
  return item % (self->n_parts + 1) == 0 ? get_bar_name(self, item / (self->n_parts + 1)) : NULL;
}

static void clear(TnChart *chart) {
  Ranking *self = (Ranking *)chart;
  for (guint i = 0; i < self->n_parts; i++)
    g_clear_pointer((TnSelection **)&self->parts[i].link, tn_selection_free);
  g_free(self->parts);
  g_array_unref(self->rows);
  tn_table_unref(self->table);
}

static const TnChartOps ranking_ops = {
    .abilities = TN_CHART_FINDS,
    .layout = layout,
    .measure_height = measure_height,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = locate,
    .get_name = get_name,
    .clear = clear,
};

static gboolean find_columns(Ranking *self) {
  self->name_column = tn_table_find_text_column(self->table);
  self->weight_column = tn_table_find_weight_column(self->table);
  if (self->name_column < 0 || self->weight_column < 0)
    return FALSE;
  TnCellKind kind = get_column(self, self->weight_column)->kind;
  self->unit = kind == TN_CELL_BYTES   ? TN_UNIT_BYTES
               : kind == TN_CELL_TIME  ? TN_UNIT_TIME
               : kind == TN_CELL_SHARE ? TN_UNIT_SHARE
                                       : TN_UNIT_COUNT;
  self->margin_column =
      kind == TN_CELL_BYTES ? tn_table_find_column(self->table, "margin_bytes") : -1;
  return TRUE;
}

static void add_parts(Ranking *self, const TnRankingPart *parts, guint n_parts) {
  self->parts = g_memdup2(parts, n_parts * sizeof *parts);
  self->n_parts = n_parts;
  for (guint i = 0; i < n_parts; i++) {
    double sum = 0;
    for (guint bar = 0; bar < self->rows->len; bar++)
      sum += get_value(self, bar, parts[i].column);
    g_autofree char *value = tn_unit_format(self->unit, sum);
    const char *title = _(get_column(self, parts[i].column)->title);
    TnLegendEntry *entry = tn_legend_add(&self->chart.legend, parts[i].ink, title, value);
    entry->pick = (TnPick){g_strdup(title), g_strdup(value)};
    if (parts[i].link != NULL) {
      self->parts[i].link = tn_selection_copy(parts[i].link);
      entry->pick.link = tn_selection_copy(parts[i].link);
    }
  }
}

/* The table has these rows for their other figures. */
static void drop_empty_tail(Ranking *self) {
  guint count = self->rows->len;
  while (count > 0 && get_length(self, count - 1) == 0)
    count--;
  if (count > 0)
    g_array_set_size(self->rows, count);
}

TnChart *tn_ranking_chart_new_stacked(TnTable *table, const TnRankingPart *parts, guint n_parts,
                                      GError **error) {
  Ranking *self = tn_chart_new(&ranking_ops, sizeof *self);
  g_autoptr(TnChart) chart = &self->chart;
  self->table = tn_table_ref(table);
  self->rows = g_array_new(FALSE, FALSE, sizeof(guint));
  if (!find_columns(self)) {
    tn_fail(error, TN_ERROR_FAILED, _("This table has no names and figures to draw as bars"));
    return NULL;
  }
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    if (!tn_table_is_tree(table) || tn_table_get_parent(table, row) == TN_NO_ROW)
      g_array_append_val(self->rows, row);
  }
  add_parts(self, parts, n_parts);
  drop_empty_tail(self);
  if (n_parts == 0 && get_column(self, self->name_column)->facet == TN_FACET_TYPE) {
    const char *names[TN_N_SERIES_COLORS];
    guint n_names = MIN(self->rows->len, TN_N_SERIES_COLORS);
    for (guint bar = 0; bar < n_names; bar++)
      names[bar] = get_bar_name(self, bar);
    tn_inks_for_names(names, n_names, self->inks);
  }
  chart->n_items = (gint64)self->rows->len * (n_parts + 1);
  if (self->rows->len == 0)
    chart->empty_message = g_strdup(_("Nothing matches the selection"));
  return g_steal_pointer(&chart);
}

TnChart *tn_ranking_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  return tn_ranking_chart_new_stacked(table, NULL, 0, error);
}
