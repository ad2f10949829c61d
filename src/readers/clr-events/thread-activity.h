/* What the runtime's events say that threads did: waited for locks, threw, compiled and loaded. */
#pragma once

#include "readers/clr-events/span-writer.h"
#include "readers/clr-events/type-table.h"

typedef struct {
  TnTypeTable *types;
  TnSpanWriter *spans;
  GArray *threads; /* what each has begun, by id */
} TnThreadActivity;

void tn_thread_activity_init(TnThreadActivity *self, TnTypeTable *types, TnSpanWriter *spans);
void tn_thread_activity_clear(TnThreadActivity *self);
void tn_thread_activity_feed(TnThreadActivity *self, const TnClrEvent *event, TnPayload *payload);
