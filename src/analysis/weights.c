#include <math.h>

#include "analysis/facts.h"
#include "analysis/last-scan.h"

guint64 tn_weight_get_margin(const TnWeight *self) {
  return self->samples > 0 ? (guint64)(1.96 * (double)self->amount / sqrt((double)self->samples))
                           : 0;
}

static gboolean add_up_allocations(const TnQuery *query, gpointer by_site, GError **error) {
  return tn_facts_add_up(query, TN_MEASURE_ALLOCATED, by_site, error);
}

/* Allocations may take a pass over all facts, and the next view often wants the same. */
static gboolean add_up(TnWeights *self, const TnQuery *query, TnMeasure measure, GError **error) {
  if (measure != TN_MEASURE_ALLOCATED)
    return tn_facts_add_up(query, measure, self->by_site, error);
  gsize size_bytes = self->names->n_sites * sizeof(TnWeight);
  TnWeight *kept =
      tn_last_scan_open(query, "allocated weights", size_bytes, add_up_allocations, error);
  if (kept == NULL)
    return FALSE;
  memcpy(self->by_site, kept, size_bytes);
  g_atomic_rc_box_release(kept);
  return TRUE;
}

TnWeights *tn_weights_new(const TnQuery *query, TnMeasure measure, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return NULL;
  g_autoptr(TnWeights) self = g_new(TnWeights, 1);
  *self = (TnWeights){names, g_new0(TnWeight, names->n_sites)};
  if (!add_up(self, query, measure, error))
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
