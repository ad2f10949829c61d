/* The addresses of a snapshot's objects, both ways, in about five bytes an object. */
#pragma once

#include "analysis/heap/flat-array.h"

typedef struct {
  guint32 *lows;
  TnSteps highs;
  guint32 length;

  /* Private. */
  guint32 *order; /* objects by address; NULL if they came in ascending runs, as heap walks do */
  GArray *runs;
  guint32 *buckets;
} TnAddressIndex;

/* `lows` must have room. */
static inline void tn_address_index_append(TnAddressIndex *self, guint64 address) {
  tn_steps_set(&self->highs, self->length, address >> 32);
  self->lows[self->length++] = (guint32)address;
}

static inline guint64 tn_address_index_get(const TnAddressIndex *self, guint32 object) {
  return (guint64)tn_steps_get(&self->highs, object) << 32 | self->lows[object];
}

/* Call it after the last append, and before any search. */
void tn_address_index_seal(TnAddressIndex *self);
void tn_address_index_clear(TnAddressIndex *self);

/* The object at `address`, or TN_NO_NODE. `hint` starts at 0, and speeds up nearby searches. */
guint32 tn_address_index_find(const TnAddressIndex *self, guint64 address, guint *hint);
/* The last object at or below `address`, or TN_NO_NODE. */
guint32 tn_address_index_find_below(const TnAddressIndex *self, guint64 address);
