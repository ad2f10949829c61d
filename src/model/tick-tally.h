/* Adds up one tick's facts by site and thread, with no probing and no unpredictable branch. A
 * collision only gives one of them a second row. */
#pragma once

#include "model/tally.h"

#define TN_TICK_TALLY_BITS 12
#define TN_TICK_TALLY_ROWS (1 << TN_TICK_TALLY_BITS)

typedef struct {
  TnTallySum sum; /* first, so that it is cleared and loaded by accesses of one width */
  guint64 key;
} TnTickTallyRow;

/* Starts zeroed. */
typedef struct {
  guint n_rows;
  guint16 recent[4 * TN_TICK_TALLY_ROWS];
  TnTickTallyRow rows[TN_TICK_TALLY_ROWS];
} TnTickTally;

/* Drain it once it is full. */
static inline void tn_tick_tally_add(TnTickTally *self, TnSiteId site, TnThreadId thread,
                                     guint64 count, guint64 amount) {
  guint64 key = (guint64)thread << 32 | site;
  guint16 *recent = &self->recent[(key * 0x9e3779b97f4a7c15U) >> (62 - TN_TICK_TALLY_BITS)];
  guint n_rows = self->n_rows, row = *recent;
  self->rows[n_rows] = (TnTickTallyRow){.key = key};
  guint is_new = (row >= n_rows) | (self->rows[row].key != key);
  row ^= (row ^ n_rows) & -is_new;
  self->n_rows = n_rows + is_new;
  *recent = row;
  self->rows[row].sum.count += count;
  self->rows[row].sum.amount += amount;
}

static inline void tn_tick_tally_drain(TnTickTally *self, TnTick tick, TnBulkWriter *writer) {
  for (const TnTickTallyRow *row = self->rows; row < self->rows + self->n_rows; row++)
    tn_fact_write(writer,
                  &(TnFactKey){(TnSiteId)row->key, row->key >> 32, tick, 0, TN_GENERATION_UNKNOWN},
                  row->sum.count, row->sum.amount);
  self->n_rows = 0;
}
