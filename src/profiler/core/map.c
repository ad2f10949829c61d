#include "profiler/core/map.h"

#include <stdbool.h>
#include <stdlib.h>

enum { MIN_CAPACITY = 256 };

static TnMapEntry *find(const TnMap *self, uint64_t key) {
  size_t mask = self->capacity - 1;
  size_t index = tn_hash_mix(0, key) & mask;
  while (self->entries[index].key != key && self->entries[index].key != 0)
    index = (index + 1) & mask;
  return &self->entries[index];
}

static bool make_room(TnMap *self) {
  size_t live = 0;
  for (size_t i = 0; i < self->capacity; i++)
    live += self->entries[i].value != 0;
  TnMap grown = {.capacity = MIN_CAPACITY, .used = live};
  while (grown.capacity < 2 * live)
    grown.capacity *= 2;
  grown.entries = calloc(grown.capacity, sizeof *grown.entries);
  if (grown.entries == NULL)
    return false;
  for (size_t i = 0; i < self->capacity; i++) {
    if (self->entries[i].value != 0)
      *find(&grown, self->entries[i].key) = self->entries[i];
  }
  free(self->entries);
  *self = grown;
  return true;
}

uint64_t tn_map_get(const TnMap *self, uint64_t key) {
  return self->capacity != 0 ? find(self, key)->value : 0;
}

void tn_map_set(TnMap *self, uint64_t key, uint64_t value) {
  if (self->used >= self->capacity / 4 * 3 && !make_room(self)) {
    tn_map_clear(self);
    return;
  }
  TnMapEntry *entry = find(self, key);
  self->used += entry->key == 0;
  *entry = (TnMapEntry){key, value};
}

void tn_map_remove_flagged(TnMap *self, uint64_t flags) {
  for (size_t i = 0; i < self->capacity; i++) {
    if (self->entries[i].value & flags)
      self->entries[i].value = 0;
  }
}

void tn_map_clear(TnMap *self) {
  free(self->entries);
  *self = (TnMap){0};
}
