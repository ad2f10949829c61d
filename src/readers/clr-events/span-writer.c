#include "readers/clr-events/span-writer.h"

void tn_span_writer_init(TnSpanWriter *self, TnModel *model) {
  self->rows = tn_bulk_writer_new(tn_model_get_store(model), tn_model_get_process(model),
                                  &tn_table_thread_spans, 0);
  self->flushed_us = g_get_monotonic_time();
}

void tn_span_writer_clear(TnSpanWriter *self) {
  g_clear_pointer(&self->rows, tn_bulk_writer_free);
}

void tn_span_writer_add(TnSpanWriter *self, TnSpanKind kind, TnThreadId thread, gint64 start_ns,
                        gint64 end_ns, guint32 subject, TnStackId stack) {
  const guint64 row[] = {kind, thread, end_ns, MAX(end_ns - start_ns, 0), subject, stack};
  tn_bulk_writer_append(self->rows, row);

  /* So that a recording under way shows them. */
  gint64 now_us = g_get_monotonic_time();
  if (now_us - self->flushed_us > G_USEC_PER_SEC) {
    tn_bulk_writer_flush(self->rows);
    self->flushed_us = now_us;
  }
}
