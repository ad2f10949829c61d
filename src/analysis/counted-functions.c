#include "analysis/counted-functions.h"

#include "analysis/facts.h"

gboolean tn_measure_is_filtered(TnMeasure measure, TnRecording *recording) {
  return (measure == TN_MEASURE_CALLS || measure == TN_MEASURE_BLOCKED) &&
         (tn_recording_get_outline(recording)->contents & TN_CONTENTS_FILTERED_CALLS) != 0;
}

guint8 *tn_counted_functions_new(const TnQuery *query, GError **error) {
  g_autoptr(TnSelection) all = tn_selection_new();
  g_autoptr(TnWeights) calls = tn_weights_new(
      &(TnQuery){query->recording, NULL, all, query->cancellable}, TN_MEASURE_CALLS, error);
  if (calls == NULL)
    return NULL;
  const TnNames *names = calls->names;
  g_autofree guint8 *is_path = g_malloc0(names->n_frames);
  for (TnSiteId site = 0; site < names->n_sites; site++)
    is_path[names->sites[site].stack] |=
        calls->by_site[site].count != 0 || calls->by_site[site].amount != 0;
  guint8 *counted = g_malloc0(names->n_functions);
  g_autoptr(GHashTable) counted_names = g_hash_table_new(g_str_hash, g_str_equal);
  for (TnStackId stack = names->n_frames - 1; stack > 0; stack--) {
    TnFrame frame = names->frames[stack];
    is_path[frame.parent] |= is_path[stack];
    if (is_path[stack] && !counted[frame.function]) {
      counted[frame.function] = TRUE;
      g_hash_table_add(counted_names, (char *)names->functions[frame.function].name);
    }
  }
  for (TnFunctionId id = 0; id < names->n_functions; id++)
    counted[id] = g_hash_table_contains(counted_names, names->functions[id].name);
  return counted;
}

gboolean tn_selection_is_of_objects(const TnSelection *selection) {
  static const TnFacet general[] = {TN_FACET_NONE,     TN_FACET_MEASURE, TN_FACET_START_NS,
                                    TN_FACET_END_NS,   TN_FACET_THREAD,  TN_FACET_STACK,
                                    TN_FACET_SNAPSHOT, TN_FACET_FUNCTION};
  for (TnFacet facet = 0; facet < TN_N_FACETS; facet++) {
    gboolean is_general = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(general); i++)
      is_general |= general[i] == facet;
    if (!is_general && tn_selection_has(selection, facet))
      return TRUE;
  }
  return FALSE;
}

/* A stack that was chosen among calls comes with their measure. */
TnMeasure tn_query_get_measure_time_first(const TnQuery *query) {
  const TnSelection *selection = query->selection;
  if (tn_selection_has(selection, TN_FACET_MEASURE) ||
      tn_selection_has(selection, TN_FACET_STACK) || tn_selection_is_of_objects(selection) ||
      !tn_measure_is_filtered(TN_MEASURE_CALLS, query->recording) ||
      (query->baseline != NULL && !tn_measure_is_filtered(TN_MEASURE_CALLS, query->baseline)))
    return tn_query_get_measure(query);
  return TN_MEASURE_CALLS;
}
