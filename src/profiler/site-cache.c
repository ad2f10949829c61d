#include "profiler/site-cache.h"

#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/os.h"

/* The indexes double, and all of them together must fit. */
enum { ARENA_SIZE = 24 << 20, INDEXES_SIZE = 9 << 20, FIRST_CAPACITY = 4096 };
/* Zeros after the arena end the checks of an entry that was overwritten while being read. */
enum { ARENA_MARGIN = 4096 };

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

/* A full cache is emptied under its readers, who then find `generation` changed and drop what they
 * have read. They cannot go astray meanwhile: an index of one size always lies in one place, also
 * when outgrown, and holds only zeros and places in the arena. */
static struct {
  Index *_Atomic index;
  atomic_uint generation;
  uint8_t *arena, *indexes;
  _Alignas(64) size_t used_bytes;
  size_t indexes_bytes;
  size_t count;
  uint32_t recording;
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

bool tn_site_cache_find(TnWalk *walk, const TnFrameLink *link, uint32_t recording, TnClassId class,
                        TnCachedSite *out) {
  unsigned generation = atomic_load_explicit(&cache.generation, memory_order_acquire);
  const Index *index = atomic_load_explicit(&cache.index, memory_order_acquire);
  if (index == NULL || !tn_walk_has_link(walk, link))
    return false;
  uint64_t key = make_key(walk, link, recording, class);
  const Entry *entry = search(index, walk, link, &key);
  if (entry == NULL)
    return false;
  *out = entry->site;
  atomic_thread_fence(memory_order_acquire);
  return generation == atomic_load_explicit(&cache.generation, memory_order_relaxed);
}

static void start_afresh(uint32_t recording) {
  atomic_store(&cache.index, NULL);
  atomic_fetch_add(&cache.generation, 1);
  atomic_thread_fence(memory_order_seq_cst);
  if (cache.count > 0) {
    tn_os_discard(cache.indexes, INDEXES_SIZE);
    tn_os_discard(cache.arena, ARENA_SIZE);
  }
  cache.used_bytes = cache.indexes_bytes = cache.count = 0;
  cache.recording = recording;
}

static void insert_cell(Index *index, uint64_t cell) {
  uint64_t at = cell >> 32;
  while (atomic_load_explicit(&index->cells[at & index->mask], memory_order_relaxed) != 0)
    at++;
  atomic_store_explicit(&index->cells[at & index->mask], cell, memory_order_release);
}

/* NULL if the cache is full. */
static Index *get_index_with_room(size_t entry_size) {
  Index *old = atomic_load(&cache.index);
  if (entry_size > ARENA_SIZE - cache.used_bytes)
    return NULL;
  if (old != NULL && cache.count < old->mask / 4 * 3)
    return old;
  size_t capacity = old != NULL ? 2 * (old->mask + 1) : FIRST_CAPACITY;
  size_t size = sizeof *old + capacity * sizeof old->cells[0];
  if (size > INDEXES_SIZE - cache.indexes_bytes)
    return NULL;
  Index *index = (Index *)(cache.indexes + cache.indexes_bytes);
  cache.indexes_bytes += size;
  index->mask = capacity - 1;
  for (size_t i = 0; old != NULL && i <= old->mask; i++) {
    if (old->cells[i] != 0)
      insert_cell(index, old->cells[i]);
  }
  atomic_store(&cache.index, index);
  return index;
}

static Index *make_room(uint32_t recording, size_t entry_size) {
  if (cache.arena == NULL)
    cache.arena = tn_os_reserve(ARENA_SIZE + ARENA_MARGIN);
  if (cache.indexes == NULL)
    cache.indexes = tn_os_reserve(INDEXES_SIZE);
  if (cache.arena == NULL || cache.indexes == NULL || entry_size > ARENA_SIZE)
    return NULL;
  Index *index = recording == cache.recording ? get_index_with_room(entry_size) : NULL;
  if (index != NULL)
    return index;
  start_afresh(recording);
  return get_index_with_room(entry_size);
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
  size_t most_bytes = sizeof(Entry) + tn_walk_get_depth(walk) * sizeof(Check);
  Index *index = tn_walk_has_link(walk, link) ? make_room(recording, most_bytes) : NULL;
  if (index == NULL)
    return;
  /* The key is made again: a suspension may have redirected a return address, and the runtime's
   * walk has put it back. */
  uint64_t key = make_key(walk, link, recording, class);
  if (search(index, walk, link, &key) != NULL)
    return;
  Entry *entry = (Entry *)(cache.arena + cache.used_bytes);
  entry->key = key;
  entry->site = site;
  entry->unload_epoch = can_unload ? walk->unload_epoch : 0;
  entry->check_count = list_checks(walk, link, entry->checks);
  insert_cell(index, (key & ~(uint64_t)UINT32_MAX) | cache.used_bytes);
  cache.used_bytes += sizeof *entry + entry->check_count * sizeof(Check);
  cache.count++;
}
