/* Adds up facts that agree in all but their count and amount, on their way to a fact table. */
#pragma once

#include "store/core-tables.h"
#include "util/interner.h"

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

static inline void tn_fact_write(TnBulkWriter *writer, const TnFactKey *key, guint64 count,
                                 guint64 amount) {
  TnBulkRow row = tn_bulk_writer_add_row(writer);
  const guint64 values[] = {key->site,       key->thread, key->tick, key->end_tick,
                            key->generation, count,       amount};
#pragma GCC unroll 8
  for (gsize column = 0; column < G_N_ELEMENTS(values); column++)
    row.values[column * row.stride] = values[column];
}
