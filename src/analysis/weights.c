#include <math.h>

#include "analysis/facts.h"

guint64 tn_weight_get_margin(const TnWeight *self) {
  return self->samples > 0 ? (guint64)(1.96 * (double)self->amount / sqrt((double)self->samples))
                           : 0;
}

TnWeights *tn_weights_new(const TnQuery *query, TnMeasure measure, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return NULL;
  g_autoptr(TnWeights) self = g_new(TnWeights, 1);
  *self = (TnWeights){names, g_new0(TnWeight, names->n_sites)};
  if (!tn_facts_add_up(query, measure, self->by_site, error))
    return NULL;
  for (TnSiteId site = 0; site < names->n_sites; site++)
    tn_weight_add(&self->total, &self->by_site[site]);
  return g_steal_pointer(&self);
}

TnWeights *tn_weights_new_of_snapshot(const TnQuery *query, guint number, GError **error) {
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  tn_selection_set(selection, TN_FACET_SNAPSHOT, number);
  tn_selection_unset(selection, TN_FACET_OBJECT);
  return tn_weights_new(&(TnQuery){query->recording, NULL, selection, query->cancellable},
                        TN_MEASURE_SNAPSHOT, error);
}

void tn_weights_free(TnWeights *self) {
  g_free(self->by_site);
  g_free(self);
}

TnWeight *tn_weights_sum_by_type(const TnWeights *self) {
  const TnNames *names = self->names;
  TnWeight *by_type = g_new0(TnWeight, names->n_types);
  for (TnSiteId site = 0; site < names->n_sites; site++)
    tn_weight_add(&by_type[names->types[names->sites[site].type].group], &self->by_site[site]);
  return by_type;
}

void tn_table_set_measure(TnTable *table, TnMeasure measure, const TnWeight *total) {
  /* Allocations need no saying: they are what is shown when nothing else is selected. */
  if (measure != TN_MEASURE_ALLOCATED)
    tn_selection_set(tn_table_get_common_link(table), TN_FACET_MEASURE, measure);
  if (total != NULL && total->samples > 0)
    tn_table_set_estimated(table);
}
