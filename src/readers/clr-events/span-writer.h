/* Writes the table of thread spans for one process. */
#pragma once

#include "model/model.h"
#include "store/event-tables.h"

typedef struct {
  TnBulkWriter *rows;
  gint64 flushed_us;
} TnSpanWriter;

void tn_span_writer_init(TnSpanWriter *self, TnModel *model);
void tn_span_writer_clear(TnSpanWriter *self);
void tn_span_writer_add(TnSpanWriter *self, TnSpanKind kind, TnThreadId thread, gint64 start_ns,
                        gint64 end_ns, guint32 subject, TnStackId stack);
