/* Running totals by site, with which a time range needs only the facts near its two ends. */
#include "model/model-private.h"

#define MIN_ROWS_BETWEEN 262144
#define MIN_ROWS_A_SITE 16

void tn_model_drain_added(TnModel *self, TnFactKind kind) {
  TnTickTally *tally = self->added[kind];
  TnTotals *totals = &self->totals[kind];
  if (tn_total_tables[kind].name != NULL && tally->n_rows > 0) {
    if (totals->by_site == NULL)
      totals->by_site = g_array_new(FALSE, TRUE, sizeof(TnTallySum));
    TnTallySum *sums =
        &g_array_index(g_array_set_size(totals->by_site, self->sites.n_keys), TnTallySum, 0);
    for (const TnTickTallyRow *row = tally->rows; row < tally->rows + tally->n_rows; row++) {
      sums[(TnSiteId)row->key].count += row->sum.count;
      sums[(TnSiteId)row->key].amount += row->sum.amount;
    }
    totals->n_rows += tally->n_rows;
  }
  tn_tick_tally_drain(tally, self->tick, self->facts[kind]);
}

static void write_kind(TnModel *self, TnFactKind kind, TnTick before) {
  g_autoptr(TnBulkWriter) writer = tn_model_new_writer(self, &tn_total_tables[kind], before);
  const GArray *sums = self->totals[kind].by_site;
  for (TnSiteId site = 0; site < (sums != NULL ? sums->len : self->sites.n_keys); site++) {
    TnTallySum sum = sums != NULL ? g_array_index(sums, TnTallySum, site)
                                  : (TnTallySum){self->site_states[site].n_allocated};
    if (sum.count != 0 || sum.amount != 0)
      tn_bulk_writer_append(writer, (guint64[]){site, sum.count, sum.amount});
  }
  self->totals[kind].n_rows = 0;
}

void tn_model_write_totals(TnModel *self, gboolean finished) {
  guint64 due_rows = MAX(MIN_ROWS_BETWEEN, (guint64)MIN_ROWS_A_SITE * self->sites.n_keys);
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++) {
    const TnTotals *totals = &self->totals[kind];
    if (finished ? totals->by_site != NULL || kind == TN_FACT_ALLOCATION
                 : totals->n_rows >= due_rows)
      write_kind(self, kind, self->tick + finished);
  }
}
