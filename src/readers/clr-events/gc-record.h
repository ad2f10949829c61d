/* One collection's statistics, gathered from its events. */
#pragma once

#include "base/payload.h"
#include "readers/clr-events/decoder.h"
#include "store/event-tables.h"

typedef struct {
  TnCollection collection;
  gint64 details[TN_N_DETAILS];
  gint64 objects_before_bytes[TN_N_COLLECTED_GENERATIONS]; /* without free space, as is the next */
  gint64 objects_after_bytes[TN_N_COLLECTED_GENERATIONS];
  gint64 pinned_heap_survivor_bytes;
  GArray *heaps;
  guint n_histories;
  gboolean open;
  gboolean has_stats;
} TnGcRecord;

/* Takes the payload of the collection's start. `self` is zeroed, or was used before. */
void tn_gc_record_open(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload);
void tn_gc_record_clear(TnGcRecord *self);

/* Takes heap statistics, a mark or a history. */
void tn_gc_record_feed(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload);

/* `left_bytes` is what each generation held after the collection before, and is brought up to
 * date. */
void tn_gc_record_close(TnGcRecord *self, TnModel *model,
                        gint64 left_bytes[TN_N_COLLECTED_GENERATIONS]);
