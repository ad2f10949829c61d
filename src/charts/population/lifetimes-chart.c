#include "analysis/population/lifetimes.h"
#include "charts/base/ranking-chart.h"
#include "charts/population/population-charts.h"

static TnInk get_ink(const TnOutcome *outcome) {
  if (outcome->fate == TN_FATE_FREED)
    return TN_INK_GENERATION + outcome->generation;
  return outcome->fate == TN_FATE_SURVIVING ? TN_INK_GENERATION + TN_GENERATION_FROZEN
                                            : TN_INK_OTHER;
}

/* The longest lives come first, so that the bars' starts rank as the table does. */
TnChart *tn_lifetimes_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(TnRankingPart));
  g_autoptr(GPtrArray) links = g_ptr_array_new_with_free_func((GDestroyNotify)tn_selection_free);
  for (const TnOutcome *outcome = tn_outcomes; outcome->bytes_key != NULL; outcome++) {
    guint column = tn_table_find_column(table, outcome->bytes_key);
    if (tn_table_get_column(table, column)->flags & TN_COLUMN_DETAIL)
      continue;
    TnSelection *link = tn_selection_new();
    g_ptr_array_add(links, link);
    tn_selection_set(link, TN_FACET_MEASURE, TN_MEASURE_ALLOCATED);
    tn_selection_set(link, TN_FACET_FATE, outcome->fate);
    if (outcome->generation >= 0)
      tn_selection_set(link, TN_FACET_GENERATION, outcome->generation);
    g_array_prepend_val(parts, ((TnRankingPart){column, get_ink(outcome), link}));
  }
  return tn_ranking_chart_new_stacked(table, (TnRankingPart *)parts->data, parts->len, error);
}
