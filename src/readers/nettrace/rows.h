/* The rows of an event block, in each of their three encodings. */
#pragma once

#include <glib.h>

#include "base/payload.h"

typedef struct {
  guint32 metadata_id, sequence, stack_id, size;
  guint64 thread, capture_thread, ticks;
  gboolean is_sorted;
  const guint8 *payload;
  TnPayload stack; /* in version 3 only */
} TnEventRow;

typedef struct {
  TnPayload rest; /* overrun if the block ends within a row */
  guint version;
  gboolean is_compressed;
  TnEventRow row;
} TnEventRows;

void tn_event_rows_init(TnEventRows *self, TnPayload block, guint version);
gboolean tn_event_rows_next(TnEventRows *self);
