#include "analysis/population/tick-changes.h"

typedef struct {
  GMutex lock;
  TnSelection *selection;
  TnTickChange *changes;
} LastScan;

static void count_changes(const TnFact *facts, gsize n_facts, gpointer data) {
  TnTickChange *changes = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    tn_weight_add(&changes[fact->tick].allocated, &fact->weight);
    changes[fact->end_tick].freed_bytes += fact->weight.amount;
  }
}

static gpointer new_last_scan(TnRecording *recording, gpointer data, GCancellable *cancellable,
                              GError **error) {
  LastScan *self = g_atomic_rc_box_new0(LastScan);
  g_mutex_init(&self->lock);
  return self;
}

static void forget_scan(LastScan *self) {
  g_clear_pointer(&self->selection, tn_selection_free);
  g_clear_pointer(&self->changes, g_atomic_rc_box_release);
}

static void clear_last_scan(gpointer data) {
  LastScan *self = data;
  forget_scan(self);
  g_mutex_clear(&self->lock);
}

static void scan(LastScan *self, const TnQuery *query, GError **error) {
  forget_scan(self);
  self->changes = g_atomic_rc_box_alloc0(tn_recording_get_outline(query->recording)->n_ticks *
                                         sizeof *self->changes);
  self->selection = tn_selection_copy(query->selection);
  if (!tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED, &(TnMerging){0}, count_changes,
                            self->changes, error))
    forget_scan(self);
}

TnTickChange *tn_tick_changes_open(const TnQuery *query, GError **error) {
  LastScan *last = tn_recording_derive(query->recording, "tick changes", new_last_scan,
                                       clear_last_scan, NULL, query->cancellable, error);
  if (last == NULL)
    return NULL;
  g_mutex_lock(&last->lock);
  if (last->selection == NULL || !tn_selection_equal(last->selection, query->selection))
    scan(last, query, error);
  TnTickChange *changes = last->changes != NULL ? g_atomic_rc_box_acquire(last->changes) : NULL;
  g_mutex_unlock(&last->lock);
  g_atomic_rc_box_release_full(last, clear_last_scan);
  return changes;
}
