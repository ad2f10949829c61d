/* A hash table from 64-bit keys to 64-bit values. All zeros is an empty one. Not thread-safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint64_t key;   /* 0: a free entry */
  uint64_t value; /* 0: absent, or removed */
} TnMapEntry;

typedef struct {
  TnMapEntry *entries;
  size_t capacity;
  size_t used;
} TnMap;

/* Folds `value` into a running hash. */
static inline uint64_t tn_hash_mix(uint64_t hash, uint64_t value) {
  __uint128_t product = (__uint128_t)(hash ^ value) * 0x9e3779b97f4a7c15U;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* 0 if absent. */
uint64_t tn_map_get(const TnMap *self, uint64_t key);
/* `key` is not 0. A value of 0 removes. Every map is a cache, so out of memory it just forgets. */
void tn_map_set(TnMap *self, uint64_t key, uint64_t value);
/* Removes the values that have any of these bits. */
void tn_map_remove_flagged(TnMap *self, uint64_t flags);
void tn_map_clear(TnMap *self);
