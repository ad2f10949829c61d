#include "readers/trace/event-recorder.h"

#include "readers/trace/event-kinds.h"

#define FLUSH_INTERVAL_NS G_GINT64_CONSTANT(2000000000)

struct TnEventRecorder {
  TnModel *model;
  TnEventKinds *kinds;
  TnEventLog *log;
  GHashTable *providers; /* by name, each a table of kinds by id and version */
  gint64 flushed_ns;
};

TnEventRecorder *tn_event_recorder_new(TnModel *model) {
  TnEventRecorder *self = g_new0(TnEventRecorder, 1);
  self->model = model;
  self->kinds = tn_event_kinds_new();
  self->log = tn_event_log_new(tn_model_get_store(model), tn_model_get_process(model));
  self->providers =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
  return self;
}

void tn_event_recorder_free(TnEventRecorder *self) {
  tn_event_log_free(self->log);
  g_hash_table_unref(self->providers);
  tn_event_kinds_free(self->kinds);
  g_free(self);
}

void tn_event_recorder_add(TnEventRecorder *self, const char *provider, const guint8 *metadata,
                           gsize metadata_size, const TnClrEvent *event) {
  GHashTable *known = g_hash_table_lookup(self->providers, provider);
  if (known == NULL) {
    known = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(self->providers, g_strdup(provider), known);
    tn_model_declare(self->model, TN_CONTENTS_EVENTS);
  }
  gpointer key = GUINT_TO_POINTER((guint)event->id << 8 | event->version);
  const TnTraceKind *kind = g_hash_table_lookup(known, key);
  if (kind == NULL) {
    TnEventKind bare = {0, provider, NULL, NULL, event->id, event->version, event->pointer_size};
    kind = metadata != NULL && metadata_size > 0
               ? tn_event_kinds_intern_event_pipe(self->kinds, provider,
                                                  tn_payload_over(metadata, metadata_size),
                                                  event->pointer_size)
               : tn_event_kinds_intern(self->kinds, &bare);
    g_hash_table_insert(known, key, (gpointer)kind);
  }
  tn_event_log_append(self->log, &kind->stored, event->time_ns, event->thread, event->stack,
                      event->payload, MIN(event->size, kind->kept_bytes));
  if (event->time_ns - FLUSH_INTERVAL_NS > self->flushed_ns) {
    tn_event_log_flush(self->log);
    self->flushed_ns = event->time_ns;
  }
}
