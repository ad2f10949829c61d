/* Matches a snapshot's objects with their allocations. */
#include <glib/gi18n.h>

#include "model/model-private.h"

void tn_model_adopt_snapshot_objects(TnModel *self) {
  self->adopts = TRUE;
}

guint tn_model_begin_census(TnModel *self) {
  g_assert(self->census.objects == NULL);
  guint number = self->n_snapshots + 1;
  tn_model_open_tick(self);
  tn_model_write_ranges(self, TRUE);
  self->census = (TnCensus){tn_model_new_writer(self, &tn_table_objects, number), self->tick,
                            self->tick_start_ns};
  return number;
}

static TnFactKey identify(TnModel *self, guint64 address, TnTypeId type, guint64 size_bytes) {
  const TnLiveEntry *entry = tn_live_table_find(&self->live, address);
  const TnCohort *cohort = entry != NULL ? &self->cohorts[entry->cohort] : NULL;
  if (cohort != NULL && tn_model_get_site(self, cohort->site).type == type)
    return (TnFactKey){cohort->site, cohort->thread, cohort->tick, 0,
                       tn_model_get_generation(self, self->ranges, address, cohort)};

  /* What an earlier snapshot did not have is known to be younger than it. */
  TnTick first_seen = self->adopts && self->n_snapshots > 0 ? self->census.tick - 1 : 0;
  TnSiteId site = tn_model_intern_site(self, type, size_bytes, 0);
  if (self->adopts)
    tn_model_adopt_object(self, site, address, first_seen);
  return (TnFactKey){site, 0, first_seen, 0, tn_range_map_get_generation(self->ranges, address)};
}

void tn_model_count_object(TnModel *self, guint64 address, TnTypeId type, guint64 size_bytes) {
  TnFactKey key = identify(self, address, type, size_bytes);
  tn_bulk_writer_append(self->census.objects,
                        (guint64[]){address, key.site, key.thread, key.tick, key.generation});
  tn_tally_add(&self->tallies[TN_FACT_RESIDENT], &key, 1, 0);
  self->census.n_objects++;
  self->census.bytes += self->site_states[key.site].size_bytes;
}

void tn_model_end_census(TnModel *self, gint64 pause_ns, gboolean complete) {
  TnCensus *census = &self->census;
  g_clear_pointer(&census->objects, tn_bulk_writer_free);
  g_autoptr(TnBulkWriter) residents =
      tn_model_new_writer(self, &tn_fact_tables[TN_FACT_RESIDENT], ++self->n_snapshots);
  tn_tally_drain(&self->tallies[TN_FACT_RESIDENT], residents);
  tn_tally_clear(&self->tallies[TN_FACT_RESIDENT]);
  tn_store_write(self->store, "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iiilllli",
                 self->process, self->n_snapshots, census->tick, census->time_ns, pause_ns,
                 census->n_objects, MIN(census->bytes, G_MAXINT64), complete);
  if (!complete)
    tn_model_note_loss(self, _("Snapshot %u lacks some of its objects or references."),
                       self->n_snapshots);
  self->contents |= TN_CONTENTS_SNAPSHOTS;
  self->snapshot_uncommitted = TRUE;
}
