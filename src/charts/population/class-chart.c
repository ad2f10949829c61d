#include <glib/gi18n.h>

#include "analysis/population/histogram.h"
#include "analysis/units.h"
#include "charts/base/histogram-chart.h"
#include "charts/population/population-charts.h"
#include "charts/population/type-colors.h"

static const TnHistogramCell *get_cell(const TnHistogram *histogram, guint index) {
  return &g_array_index(histogram->cells, TnHistogramCell, index);
}

static char *format_edge(const TnHistogram *histogram, guint index) {
  gint64 edge = tn_histogram_get_edge(histogram, index);
  if (!histogram->by_age)
    return tn_format_binary_bytes(edge);
  /* The lowest set digit says how many to show. */
  gint64 step = 1;
  while (edge > 0 && edge % (step * 10) == 0 && step < 1000000000)
    step *= 10;
  return tn_axis_format_tick(TN_UNIT_TIME, (double)edge, (double)step, (double)edge);
}

static void add_bar(TnChart *chart, const TnHistogram *histogram, guint class,
                    const TnSelection *selection) {
  TnFacet min = histogram->by_age ? TN_FACET_MIN_AGE_NS : TN_FACET_MIN_SIZE;
  TnFacet max = histogram->by_age ? TN_FACET_MAX_AGE_NS : TN_FACET_MAX_SIZE;
  TnSelection *link = tn_selection_new();
  tn_selection_set(link, TN_FACET_MEASURE, histogram->measure);
  tn_selection_set(
      link, min, MAX(tn_histogram_get_edge(histogram, class), tn_selection_get(selection, min, 0)));
  tn_selection_set(link, max,
                   MIN(tn_histogram_get_edge(histogram, class + 1),
                       tn_selection_get(selection, max, G_MAXINT64)));
  if (histogram->titles != NULL) {
    tn_histogram_chart_add_bar(chart, histogram->titles->pdata[class], NULL, link);
    return;
  }
  if (!histogram->by_age && class == 0) {
    tn_histogram_chart_add_bar(chart, "?", _("Size unknown, or under 8 B"), link);
    return;
  }
  g_autofree char *from = format_edge(histogram, class);
  g_autofree char *to = format_edge(histogram, class + 1);
  g_autofree char *title = g_strdup_printf(
      histogram->by_age ? _("Age from %s to under %s") : _("Size from %s to under %s"), from, to);
  tn_histogram_chart_add_bar(chart, from, title, link);
}

static void fill(TnChart *chart, const TnHistogram *histogram, const TnSelection *selection) {
  const GArray *cells = histogram->cells;
  g_autofree TnWeight *by_type = g_new0(TnWeight, histogram->names->n_types);
  for (guint i = 0; i < cells->len; i++)
    tn_weight_add(&by_type[get_cell(histogram, i)->type], &get_cell(histogram, i)->weight);
  TnTypeColors colors;
  tn_type_colors_init(&colors, histogram->names, by_type, NULL);
  for (guint series = 0; series < colors.n_series; series++) {
    g_autofree char *label = tn_type_colors_dup_label(&colors, series);
    tn_histogram_chart_add_series(
        chart, label, tn_type_colors_get_title(&colors, series), colors.inks[series],
        tn_type_colors_dup_link(&colors, series, selection, histogram->measure));
  }

  /* Ages are seen against the whole run, sizes only against each other. */
  gboolean whole = histogram->by_age && !tn_selection_has(selection, TN_FACET_MIN_AGE_NS);
  guint first = whole ? 0 : get_cell(histogram, 0)->class;
  while (!histogram->by_age && __builtin_popcountll(tn_histogram_get_edge(histogram, first)) > 1)
    first--;
  guint last = whole ? histogram->edges->len - 2 : get_cell(histogram, cells->len - 1)->class;
  for (guint class = first; class <= last; class ++)
    add_bar(chart, histogram, class, selection);
  for (guint i = 0; i < cells->len; i++) {
    const TnHistogramCell *cell = get_cell(histogram, i);
    if (cell->weight.amount > 0)
      tn_histogram_chart_add(chart, cell->class - first, colors.series_by_type[cell->type],
                             (double)cell->weight.amount, (double)cell->weight.count);
  }
  tn_type_colors_clear(&colors);
}

TnChart *tn_class_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  const TnHistogram *histogram = tn_histogram_from_table(table);
  const char *format = !histogram->by_age ? _("%s: bytes by object size")
                       : histogram->measure == TN_MEASURE_ALLOCATED
                           ? _("%s: bytes by age when freed")
                           : _("%s: bytes by age");
  g_autofree char *title =
      g_strdup_printf(format, _(tn_measure_get_info(histogram->measure)->title));
  TnChart *chart = tn_histogram_chart_new(&(TnHistogramStyle){
      .unit = TN_UNIT_BYTES,
      .title = title,
      .legend = _("Types"),
      .count_title = _("Objects"),
      .estimated = histogram->total.samples > 0,
      .labels_centered = histogram->titles != NULL,
      .labels_double = !histogram->by_age,
  });
  if (histogram->cells->len > 0)
    fill(chart, histogram, query->selection);
  tn_histogram_chart_finish(chart);
  return chart;
}
