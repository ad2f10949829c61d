#include "util/interner.h"

#define MIN_SLOTS 64

void tn_interner_grow(TnInterner *self, gsize key_bytes) {
  guint32 n_slots = MAX(self->n_slots * 2, MIN_SLOTS);
  TnInternSlot *slots = g_new0(TnInternSlot, n_slots);
  for (guint32 old = 0; old < self->n_slots; old++) {
    if (self->slots[old].number_plus_one == 0)
      continue;
    guint32 index = self->slots[old].hash;
    while (slots[index & (n_slots - 1)].number_plus_one != 0)
      index++;
    slots[index & (n_slots - 1)] = self->slots[old];
  }
  g_free(self->slots);
  self->slots = slots;
  self->n_slots = n_slots;
  self->keys = g_realloc_n(self->keys, n_slots / 2, key_bytes);
}

void tn_interner_reset(TnInterner *self) {
  while (self->n_slots > MIN_SLOTS && self->n_slots / 8 > self->n_keys)
    self->n_slots /= 2;
  if (self->n_slots > 0)
    memset(self->slots, 0, self->n_slots * sizeof *self->slots);
  self->n_keys = 0;
}

void tn_interner_clear(TnInterner *self) {
  g_free(self->slots);
  g_free(self->keys);
  *self = (TnInterner){0};
}
