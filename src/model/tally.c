#include "model/tally.h"

void tn_tally_add(TnTally *self, const TnFactKey *key, guint64 count, guint64 amount) {
  guint32 n_keys = self->keys.n_keys;
  if (n_keys == 0 || memcmp((TnFactKey *)self->keys.keys + self->last, key, sizeof *key) != 0)
    self->last = tn_interner_add(&self->keys, key, sizeof *key);
  if (self->last == n_keys) {
    if (n_keys == self->capacity) {
      self->capacity = MAX(n_keys * 2, 32);
      self->sums = g_renew(TnTallySum, self->sums, self->capacity);
    }
    self->sums[n_keys] = (TnTallySum){0};
  }
  self->sums[self->last].count += count;
  self->sums[self->last].amount += amount;
}

void tn_tally_drain(TnTally *self, TnBulkWriter *writer) {
  for (guint32 i = 0; i < self->keys.n_keys; i++)
    tn_fact_write(writer, (TnFactKey *)self->keys.keys + i, self->sums[i].count,
                  self->sums[i].amount);
  tn_interner_reset(&self->keys);
}

void tn_tally_clear(TnTally *self) {
  tn_interner_clear(&self->keys);
  g_free(self->sums);
  *self = (TnTally){0};
}
