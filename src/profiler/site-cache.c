#include "profiler/site-cache.h"

#include "profiler/catalog.h"
#include "profiler/map.h"
#include "profiler/os.h"

enum { ARENA_SIZE = 32 << 20, FIRST_CAPACITY = 4096 };

/* A return address that the key misses. Half of it is enough to tell code apart. */
typedef struct {
  uint32_t offset_words; /* from the callback's frame */
  uint32_t address;
} Check;

typedef struct {
  uint64_t key;
  TnCachedSite site;
  uint32_t unload_epoch; /* 0 if nothing in it can unload */
  uint32_t check_count;
  Check checks[];
} Entry;

/* A cell is the upper half of an entry's key, and the entry's offset in the arena. */
typedef struct {
  uint64_t mask;
  _Atomic uint64_t cells[];
} Index;

/* Entries and indexes share one arena, so an outgrown index stays readable. */
static struct {
  Index *_Atomic index;
  uint8_t *arena;
  _Alignas(64) size_t used_bytes;
  size_t count;
  bool is_full;
  uint32_t first_recording;
} cache;

static inline uint64_t make_key(TnWalk *walk, const TnFrameLink *link, uint32_t recording,
                                TnClassId class) {
  uint64_t chain = tn_frame_chain_hash(&walk->chain, link, walk->stack_high);
  return tn_hash_mix(tn_hash_mix((uint64_t)recording << 47, class), chain);
}

static inline const Entry *find_entry(const Index *index, uint64_t key) {
  for (uint64_t at = key >> 32;; at++) {
    uint64_t cell = atomic_load_explicit(&index->cells[at & index->mask], memory_order_acquire);
    if (cell == 0)
      return NULL;
    const Entry *entry = (const Entry *)(cache.arena + (uint32_t)cell);
    if (cell >> 32 == key >> 32 && entry->key == key)
      return entry;
  }
}

/* 0 if the entry is this stack's, and otherwise what first tells the two apart. */
static inline uint64_t find_difference(const Entry *entry, const TnWalk *walk,
                                       const TnFrameLink *link) {
  const uintptr_t *words = (const uintptr_t *)link;
  size_t word_count = (walk->stack_high - (uintptr_t)link) / sizeof *words;
  for (uint32_t i = 0; i < entry->check_count; i++) {
    Check check = entry->checks[i];
    uint32_t address = check.offset_words < word_count ? (uint32_t)words[check.offset_words] : 0;
    if (address != check.address)
      return (uint64_t)check.offset_words << 32 | address;
  }
  if (entry->unload_epoch == 0)
    return 0;
  unsigned epoch = atomic_load_explicit(&tn_catalog_unload_epoch, memory_order_relaxed);
  return entry->unload_epoch == epoch ? 0 : epoch;
}

/* Stacks that share a key form a tree: each difference leads to another key. Leaves in `key` the
 * one under which this stack's entry is or would be. */
static inline const Entry *search(const Index *index, const TnWalk *walk, const TnFrameLink *link,
                                  uint64_t *key) {
  for (;;) {
    const Entry *entry = find_entry(index, *key);
    uint64_t difference = entry != NULL ? find_difference(entry, walk, link) : 0;
    if (difference == 0)
      return entry;
    *key = tn_hash_mix(*key, difference);
  }
}

const TnCachedSite *tn_site_cache_find(TnWalk *walk, const TnFrameLink *link, uint32_t recording,
                                       TnClassId class) {
  const Index *index = atomic_load_explicit(&cache.index, memory_order_acquire);
  if (index == NULL || !tn_walk_has_link(walk, link))
    return NULL;
  uint64_t key = make_key(walk, link, recording, class);
  const Entry *entry = search(index, walk, link, &key);
  return entry != NULL ? &entry->site : NULL;
}

/* The next free bytes, not yet taken. */
static void *peek_arena(size_t size) {
  if (cache.arena == NULL)
    cache.arena = tn_os_reserve(ARENA_SIZE);
  cache.is_full |= cache.arena == NULL || size > ARENA_SIZE - cache.used_bytes;
  return cache.is_full ? NULL : cache.arena + cache.used_bytes;
}

static void insert_cell(Index *index, uint64_t cell) {
  uint64_t at = cell >> 32;
  while (atomic_load_explicit(&index->cells[at & index->mask], memory_order_relaxed) != 0)
    at++;
  atomic_store_explicit(&index->cells[at & index->mask], cell, memory_order_release);
}

static Index *get_index_with_room(void) {
  Index *old = atomic_load(&cache.index);
  if (old != NULL && cache.count < old->mask / 8 * 5)
    return old;
  size_t capacity = old != NULL ? 2 * (old->mask + 1) : FIRST_CAPACITY;
  size_t size = sizeof *old + capacity * sizeof old->cells[0];
  Index *index = peek_arena(size);
  if (index == NULL)
    return NULL;
  cache.used_bytes += size;
  index->mask = capacity - 1;
  for (size_t i = 0; old != NULL && i <= old->mask; i++) {
    if (old->cells[i] != 0)
      insert_cell(index, old->cells[i]);
  }
  atomic_store(&cache.index, index);
  return index;
}

static uint32_t list_checks(const TnWalk *walk, const TnFrameLink *base, Check *out) {
  uint32_t count = 0;
  TnFrame keyed = tn_frame_link_get_frame(base);
  for (size_t i = tn_walk_get_depth(walk); i-- > 0;) {
    const TnWalkFrame *frame = &tn_walk_get_frames(walk)[i];
    while (keyed.slot != NULL && keyed.slot < frame->slot)
      keyed = tn_frame_get_caller(keyed, walk->stack_high);
    if (keyed.slot != frame->slot)
      out[count++] =
          (Check){(uint32_t)(frame->slot - (const uintptr_t *)base), (uint32_t)frame->ip};
  }
  return count;
}

void tn_site_cache_add(TnWalk *walk, const TnFrameLink *link, uint32_t recording, TnClassId class,
                       TnCachedSite site, bool can_unload) {
  Index *index = tn_walk_has_link(walk, link) ? get_index_with_room() : NULL;
  if (index == NULL)
    return;
  /* The key is made again: a suspension may have redirected a return address, and the runtime's
   * walk has put it back. */
  uint64_t key = make_key(walk, link, recording, class);
  Entry *entry = peek_arena(sizeof *entry + tn_walk_get_depth(walk) * sizeof(Check));
  if (entry == NULL || search(index, walk, link, &key) != NULL)
    return;
  entry->key = key;
  entry->site = site;
  entry->unload_epoch = can_unload ? walk->unload_epoch : 0;
  entry->check_count = list_checks(walk, link, entry->checks);
  insert_cell(index, (key & ~(uint64_t)UINT32_MAX) | cache.used_bytes);
  cache.used_bytes += sizeof *entry + entry->check_count * sizeof(Check);
  if (cache.count++ == 0)
    cache.first_recording = recording;
}

void tn_site_cache_tidy(uint32_t recording) {
  if (cache.count == 0 || (!cache.is_full && cache.first_recording == recording))
    return;
  atomic_store(&cache.index, NULL);
  tn_os_discard(cache.arena, ARENA_SIZE);
  cache.used_bytes = cache.count = 0;
  cache.is_full = false;
}
