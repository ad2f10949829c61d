/* The model's life, its clock and its checkpoints. */
#include <glib/gi18n.h>

#include "model/model-private.h"
#include "util/input-limits.h"

#define MAX_LOSSES 20
#define FIRST_TICK_NS 1000000
#define TICKS_PER_DOUBLING 65536
#define MAX_TIME_NS (G_MAXINT64 / 8)

TnBulkWriter *tn_model_new_writer(TnModel *self, const TnBulkTable *table, guint part) {
  return tn_bulk_writer_new(self->store, self->process, table, part);
}

TnBulkWriter *tn_model_new_open_writer(TnModel *self, const TnBulkTable *table) {
  TnBulkWriter *writer = tn_model_new_writer(self, table, TN_PART_OPEN);
  tn_bulk_writer_set_provisional(writer);
  return writer;
}

static void write_tick(TnModel *self) {
  tn_bulk_writer_append(self->tick_rows, (guint64[]){self->tick, self->tick_start_ns,
                                                     self->allocated_bytes, self->heap_bytes});
}

TnModel *tn_model_new(TnStoreWriter *store, gint64 pid, const char *name) {
  TnModel *self = g_new0(TnModel, 1);
  g_autofree char *valid_name = tn_dup_valid_text(name != NULL ? name : "");
  self->store = store;
  self->process = tn_store_write(store, "INSERT INTO processes (pid, name) VALUES (?, ?)", "ls",
                                 pid, valid_name);
  self->next_tick_due_ns = FIRST_TICK_NS;
  self->handles = g_hash_table_new_full(tn_hash_number, g_int64_equal, g_free, NULL);
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    self->facts[kind] = tn_model_new_writer(self, &tn_fact_tables[kind], TN_PART_SETTLED);
  self->frame_rows = tn_model_new_writer(self, &tn_table_frames, 0);
  self->site_rows = tn_model_new_writer(self, &tn_table_sites, 0);
  self->tick_rows = tn_model_new_writer(self, &tn_table_ticks, 0);
  self->sample_rows = tn_model_new_writer(self, &tn_table_address_samples, TN_PART_SETTLED);
  self->range_rows = tn_model_new_writer(self, &tn_table_heap_ranges, 0);
  self->pause_rows = tn_model_new_writer(self, &tn_table_pauses, 0);
  self->hidden_frame_rows = tn_model_new_writer(self, &tn_table_hidden_frames, 0);
  tn_model_init_names(self);
  tn_model_init_objects(self);
  tn_model_init_collections(self);
  write_tick(self);
  return self;
}

static void for_each_writer(TnModel *self, void (*action)(TnBulkWriter *)) {
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    action(self->facts[kind]);
  TnBulkWriter *others[] = {self->frame_rows,       self->site_rows,  self->tick_rows,
                            self->sample_rows,      self->range_rows, self->pause_rows,
                            self->hidden_frame_rows};
  for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
    action(others[i]);
}

void tn_model_free(TnModel *self) {
  for_each_writer(self, tn_bulk_writer_free);
  g_clear_pointer(&self->census.objects, tn_bulk_writer_free);
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++) {
    tn_tally_clear(&self->tallies[kind]);
    g_free(self->added[kind]);
    g_clear_pointer(&self->totals[kind].by_site, g_array_unref);
  }
  g_hash_table_unref(self->handles);
  tn_model_clear_collections(self);
  tn_model_clear_objects(self);
  tn_model_clear_names(self);
  g_free(self);
}

TnStoreWriter *tn_model_get_store(TnModel *self) {
  return self->store;
}

guint tn_model_get_process(TnModel *self) {
  return self->process;
}

void tn_model_set_name(TnModel *self, const char *name) {
  g_autofree char *valid = tn_dup_valid_text(name);
  tn_store_write(self->store, "UPDATE processes SET name = ? WHERE id = ?", "si", valid,
                 self->process);
}

void tn_model_declare(TnModel *self, TnContents contents) {
  self->contents |= contents;
}

void tn_model_set_property(TnModel *self, const char *key, const char *value) {
  g_autofree char *valid = tn_dup_valid_text(value);
  tn_store_write(self->store, "INSERT OR REPLACE INTO properties VALUES (?, ?, ?)", "iss",
                 self->process, key, valid);
}

void tn_model_note_loss(TnModel *self, const char *format, ...) {
  if (self->n_losses > MAX_LOSSES)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *valid =
      tn_dup_valid_text(self->n_losses++ < MAX_LOSSES ? text : _("More was lost besides."));
  tn_store_write(self->store, "INSERT OR IGNORE INTO losses VALUES (?, ?)", "is", self->process,
                 valid);
}

void tn_model_open_tick(TnModel *self) {
  tn_live_table_flush(&self->live);
  tn_model_write_deaths(self);
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++) {
    if (kind != TN_FACT_RESIDENT && self->tallies[kind].keys.n_keys > 0)
      tn_tally_drain(&self->tallies[kind], self->facts[kind]);
    if (self->added[kind] != NULL)
      tn_model_drain_added(self, kind);
  }
  self->tick++;
  self->tick_start_ns = MAX(self->now_ns, self->tick_start_ns + 1);
  write_tick(self);
  tn_model_write_ranges(self, FALSE);
  tn_model_write_totals(self, FALSE);
}

/* Ticks lengthen as the run does, so that their number grows only with its logarithm. */
void tn_model_set_time(TnModel *self, gint64 time_ns) {
  self->now_ns = CLAMP(time_ns, self->now_ns, MAX_TIME_NS);
  if (self->now_ns < self->next_tick_due_ns)
    return;
  self->n_timed_ticks++;
  guint doublings = MIN(self->n_timed_ticks / TICKS_PER_DOUBLING, 32);
  self->next_tick_due_ns = self->now_ns + ((gint64)FIRST_TICK_NS << doublings);
  tn_model_open_tick(self);
}

void tn_model_add_mark(TnModel *self, const char *text) {
  g_autofree char *valid = tn_dup_valid_text(text);
  tn_model_open_tick(self);
  tn_store_write(self->store, "INSERT INTO marks VALUES (?, ?, ?, ?)", "iils", self->process,
                 self->tick, self->tick_start_ns, valid);
}

void tn_model_add_fact(TnModel *self, TnFactKind kind, TnThreadId thread, TnSiteId site,
                       guint64 count, guint64 amount) {
  if (G_UNLIKELY(self->added[kind] == NULL))
    self->added[kind] = g_new0(TnTickTally, 1);
  TnTickTally *tally = self->added[kind];
  tn_tick_tally_add(tally, site, thread, count, amount);
  if (G_UNLIKELY(tally->n_rows == TN_TICK_TALLY_ROWS))
    tn_model_drain_added(self, kind);
  if (kind == TN_FACT_SAMPLED_ALLOCATION)
    self->allocated_bytes += amount;
}

static gboolean write_checkpoint(TnModel *self, gboolean finished, GError **error) {
  tn_model_open_tick(self);
  for_each_writer(self, tn_bulk_writer_begin_flush);
  tn_store_writer_lock(self->store);
  tn_store_write(self->store, "DELETE FROM bulk_blocks WHERE process = ? AND provisional = 1", "i",
                 self->process);
  tn_model_write_live_objects(self, finished);
  tn_model_write_live_handles(self);
  if (finished) {
    tn_model_write_ranges(self, TRUE);
    tn_model_write_totals(self, TRUE);
  }
  tn_name_writer_flush(self->type_names);
  tn_name_writer_flush(self->function_names);
  for_each_writer(self, tn_bulk_writer_flush);
  tn_store_write(self->store,
                 "UPDATE processes SET contents = ?, duration_ns = ?, allocated_bytes = ?,"
                 " finished = ?, last_snapshot = ?, last_block = (SELECT max(id) FROM bulk_blocks)"
                 " WHERE id = ?",
                 "illiii", self->contents, self->tick_start_ns,
                 MIN(self->allocated_bytes, G_MAXINT64), finished, self->n_snapshots,
                 self->process);
  gboolean written = tn_store_writer_is_live(self->store)
                         ? tn_store_writer_commit(self->store, error)
                         : tn_store_writer_check(self->store, error);
  tn_store_writer_unlock(self->store);
  self->snapshot_uncommitted = FALSE;
  return written;
}

gboolean tn_model_checkpoint(TnModel *self, GError **error) {
  /* During a snapshot the program stands still until we have read it all. */
  return self->census.objects != NULL || write_checkpoint(self, FALSE, error);
}

gboolean tn_model_wants_checkpoint(TnModel *self) {
  return self->snapshot_uncommitted || self->tick == 0;
}

gboolean tn_model_finish(TnModel *self, GError **error) {
  return write_checkpoint(self, TRUE, error);
}
