#include "analysis/last-scan.h"

typedef struct {
  GMutex lock;
  TnSelection *selection;
  gpointer result;
} LastScan;

static gpointer new_last_scan(TnRecording *recording, gpointer data, GCancellable *cancellable,
                              GError **error) {
  LastScan *self = g_atomic_rc_box_new0(LastScan);
  g_mutex_init(&self->lock);
  return self;
}

static void forget_scan(LastScan *self) {
  g_clear_pointer(&self->selection, tn_selection_free);
  g_clear_pointer(&self->result, g_atomic_rc_box_release);
}

static void clear_last_scan(gpointer data) {
  LastScan *self = data;
  forget_scan(self);
  g_mutex_clear(&self->lock);
}

gpointer tn_last_scan_open(const TnQuery *query, const char *name, gsize size_bytes,
                           TnScanFill fill, GError **error) {
  LastScan *last = tn_recording_derive(query->recording, name, new_last_scan, clear_last_scan, NULL,
                                       query->cancellable, error);
  if (last == NULL)
    return NULL;
  g_mutex_lock(&last->lock);
  if (last->selection == NULL || !tn_selection_equal(last->selection, query->selection)) {
    forget_scan(last);
    last->result = g_atomic_rc_box_alloc0(MAX(size_bytes, 1));
    last->selection = tn_selection_copy(query->selection);
    if (!fill(query, last->result, error))
      forget_scan(last);
  }
  gpointer result = last->result != NULL ? g_atomic_rc_box_acquire(last->result) : NULL;
  g_mutex_unlock(&last->lock);
  g_atomic_rc_box_release_full(last, clear_last_scan);
  return result;
}
