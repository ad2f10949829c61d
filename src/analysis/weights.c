#include <math.h>

#include "analysis/facts.h"
#include "store/core-tables.h"

guint64 tn_weight_get_margin(const TnWeight *self) {
  return self->samples > 0 ? (guint64)(1.96 * (double)self->amount / sqrt((double)self->samples))
                           : 0;
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  TnWeight *by_site = data;
  for (gsize i = 0; i < n_facts; i++)
    tn_weight_add(&by_site[facts[i].site], &facts[i].weight);
}

/* Whether the totals stored by site answer the query, with no need for the facts. */
static gboolean can_use_totals(const TnQuery *query, TnMeasure measure) {
  static const TnFacet finer[] = {TN_FACET_START_NS,   TN_FACET_END_NS,     TN_FACET_MIN_AGE_NS,
                                  TN_FACET_MAX_AGE_NS, TN_FACET_GENERATION, TN_FACET_THREAD,
                                  TN_FACET_NEW_SINCE,  TN_FACET_FATE};
  for (gsize i = 0; i < G_N_ELEMENTS(finer); i++)
    if (tn_selection_has(query->selection, finer[i]))
      return FALSE;
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  return measure == TN_MEASURE_ALLOCATED && !outline->under_way &&
         (outline->contents & TN_CONTENTS_ALLOCATIONS);
}

typedef struct {
  const TnFilter *filter;
  TnWeight *by_site;
} Totals;

static gboolean add_totals(const TnBulkBlock *block, gpointer data, GError **error) {
  const Totals *totals = data;
  const TnNames *names = totals->filter->names;
  for (guint64 row = 0, site = block->first_row; row < block->n_rows && site < names->n_sites;
       row++, site++) {
    guint64 count = totals->filter->site_matches[site] ? block->columns[TN_TOTALS_COUNT][row] : 0;
    totals->by_site[site] = (TnWeight){count, count * names->sites[site].size_bytes};
  }
  return TRUE;
}

static gboolean add_up(TnWeights *self, const TnQuery *query, GError **error) {
  if (!can_use_totals(query, self->measure))
    return tn_facts_scan(query, self->measure, add_facts, self->by_site, error);
  g_autoptr(TnFilter) filter = tn_filter_new(query, self->measure, error);
  return filter != NULL &&
         tn_bulk_scan(query->recording, &tn_table_site_totals, 0, 1U << TN_TOTALS_COUNT, add_totals,
                      &(Totals){filter, self->by_site}, query->cancellable, error);
}

TnWeights *tn_weights_new(const TnQuery *query, TnMeasure measure, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return NULL;
  g_autoptr(TnWeights) self = g_new(TnWeights, 1);
  *self = (TnWeights){measure, names, g_new0(TnWeight, names->n_sites)};
  if (!add_up(self, query, error))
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
