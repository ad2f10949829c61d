/* Adds up facts that agree in all but their count and amount, on their way to a fact table. */
#pragma once

#include "model/interner.h"
#include "store/core-tables.h"

typedef struct {
  TnSiteId site;
  TnThreadId thread;
  TnTick tick;
  TnTick end_tick;
  guint64 generation;
} TnFactKey;

typedef struct {
  guint64 count;
  guint64 amount;
} TnTallySum;

/* Starts zeroed. */
typedef struct {
  TnInterner keys;
  TnTallySum *sums;
  guint32 capacity;
  guint32 last; /* the key added last, which is most often the next too */
} TnTally;

void tn_tally_add(TnTally *self, const TnFactKey *key, guint64 count, guint64 amount);
/* Writes the sums and forgets them. */
void tn_tally_drain(TnTally *self, TnBulkWriter *writer);
void tn_tally_clear(TnTally *self);

void tn_fact_write(TnBulkWriter *writer, const TnFactKey *key, guint64 count, guint64 amount);
