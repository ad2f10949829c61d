/* Gives equal keys the same number, counting from 0. Keys are a few 64-bit words, with no padding.
 * GHashTable would take an allocation and two indirect calls for each. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 hash;
  guint32 number_plus_one; /* 0 in an empty slot */
} TnInternSlot;

/* Starts zeroed. */
typedef struct {
  TnInternSlot *slots;
  guint8 *keys; /* by number */
  guint32 n_keys;
  guint32 n_slots;
} TnInterner;

void tn_interner_grow(TnInterner *self, gsize key_bytes);
/* Forgets the keys, and keeps as much room as they took. */
void tn_interner_reset(TnInterner *self);
void tn_interner_clear(TnInterner *self);

static inline guint32 tn_interner_hash(const void *key, gsize key_bytes) {
  guint64 mixed = 0;
  for (gsize offset = 0; offset < key_bytes; offset += sizeof mixed) {
    guint64 word;
    memcpy(&word, (const guint8 *)key + offset, sizeof word);
    mixed = (mixed ^ word) * 0x9e3779b97f4a7c15U;
    mixed ^= mixed >> 32;
  }
  return (mixed * 0x9e3779b97f4a7c15U) >> 32;
}

/* The key's slot, or the empty one where it belongs. */
static inline TnInternSlot *tn_interner_probe(const TnInterner *self, const void *key,
                                              gsize key_bytes, guint32 hash) {
  for (guint32 index = hash;; index++) {
    TnInternSlot *slot = &self->slots[index & (self->n_slots - 1)];
    if (slot->number_plus_one == 0 ||
        (slot->hash == hash &&
         memcmp(self->keys + (slot->number_plus_one - 1) * key_bytes, key, key_bytes) == 0))
      return slot;
  }
}

#define TN_INTERNER_ABSENT G_MAXUINT32

static inline guint32 tn_interner_find(const TnInterner *self, const void *key, gsize key_bytes) {
  if (self->n_keys == 0)
    return TN_INTERNER_ABSENT;
  return tn_interner_probe(self, key, key_bytes, tn_interner_hash(key, key_bytes))
             ->number_plus_one -
         1;
}

/* A new key's number is the earlier `n_keys`. */
static inline guint32 tn_interner_add(TnInterner *self, const void *key, gsize key_bytes) {
  if (G_UNLIKELY(self->n_keys == self->n_slots / 2))
    tn_interner_grow(self, key_bytes);
  guint32 hash = tn_interner_hash(key, key_bytes);
  TnInternSlot *slot = tn_interner_probe(self, key, key_bytes, hash);
  if (slot->number_plus_one == 0) {
    memcpy(self->keys + self->n_keys * key_bytes, key, key_bytes);
    *slot = (TnInternSlot){hash, ++self->n_keys};
  }
  return slot->number_plus_one - 1;
}
