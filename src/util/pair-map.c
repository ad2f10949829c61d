#include "util/pair-map.h"

typedef struct TnPairSlot {
  guint32 first, second;
  guint32 id_plus_one; /* 0 in a free slot */
} TnPairSlot;

void tn_pair_map_clear(TnPairMap *self) {
  g_free(self->slots);
  *self = (TnPairMap){0};
}

static TnPairSlot *find_slot(const TnPairMap *self, guint32 first, guint32 second) {
  guint64 hash = ((guint64)second << 32 | first) * 0x9e3779b97f4a7c15;
  for (gsize i = hash >> 32;; i++) {
    TnPairSlot *slot = &self->slots[i & (self->capacity - 1)];
    if (slot->id_plus_one == 0 || (slot->first == first && slot->second == second))
      return slot;
  }
}

static void grow(TnPairMap *self) {
  TnPairMap old = *self;
  self->capacity = MAX(old.capacity * 2, 64);
  self->slots = g_new0(TnPairSlot, self->capacity);
  for (gsize i = 0; i < old.capacity; i++) {
    if (old.slots[i].id_plus_one != 0)
      *find_slot(self, old.slots[i].first, old.slots[i].second) = old.slots[i];
  }
  g_free(old.slots);
}

guint32 tn_pair_map_intern(TnPairMap *self, guint32 first, guint32 second, guint32 new_id) {
  if (self->size * 3 >= self->capacity * 2)
    grow(self);
  TnPairSlot *slot = find_slot(self, first, second);
  if (slot->id_plus_one == 0) {
    *slot = (TnPairSlot){first, second, new_id + 1};
    self->size++;
  }
  return slot->id_plus_one - 1;
}
