#include "profiler/allocations.h"

#include "profiler/calls/probes.h"
#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/output.h"
#include "profiler/core/thread.h"
#include "profiler/site-cache.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_ENTRY_SIZE = 4 * TN_MAX_VARINT_SIZE };

static atomic_uint active_recording;
static atomic_bool is_checking;
static _Alignas(64) struct { _Atomic uint64_t walked, checked, disagreed; } counts;

void tn_allocations_switch(uint32_t recording, bool check_stacks) {
  atomic_store(&is_checking, check_stacks);
  atomic_store(&active_recording, recording);
}

static void write_count(const char *key, _Atomic uint64_t *count) {
  char text[24];
  (void)snprintf(text, sizeof text, "%" PRIu64, atomic_exchange(count, 0));
  tn_output_write_property(key, text);
}

void tn_allocations_write_counts(void) {
  write_count("stacks_walked", &counts.walked);
  if (counts.checked > 0) {
    write_count("stacks_checked", &counts.checked);
    write_count("stacks_disagreed", &counts.disagreed);
  }
}

/* A sample has no `object` yet. All zeros if the recording is over. */
__attribute__((noinline)) static TnCachedSite
find_new_site(TnThread *thread, const TnFrameLink *link, TnObject object, TnClassId class) {
  atomic_fetch_add_explicit(&counts.walked, 1, memory_order_relaxed);
  tn_walk_take(&thread->walk, link);
  if (!tn_catalog_lock(thread->recording))
    return (TnCachedSite){0};
  TnWalkFrame top = tn_walk_name(&thread->walk);
  TnDefinition type = tn_catalog_get_type(class);
  TnCachedSite site = {.fingerprint = (uint32_t)top.fingerprint};
  if (object == NULL) {
    site.sample = (TnSampleOrigin){type.id, top.stack};
  } else {
    if (!(type.flags & (TN_JOURNAL_ARRAY | TN_JOURNAL_STRING)))
      site.size_words = (uint32_t)tn_object_measure_words(object);
    site.id = tn_catalog_get_site(type.id, top.stack, site.size_words);
  }
  if (!top.is_unverifiable)
    tn_site_cache_add(&thread->walk, link, thread->recording, class, site,
                      top.can_unload || (type.flags & TN_JOURNAL_COLLECTIBLE));
  tn_catalog_unlock();
  return site;
}

__attribute__((noinline)) static void check_site(TnCachedSite site) {
  atomic_fetch_add(&counts.checked, 1);
  if (site.fingerprint != (uint32_t)tn_walk_take_fingerprint())
    atomic_fetch_add(&counts.disagreed, 1);
}

/* A thread's objects follow one another for some 8 KB, so this is rare, and can afford a clock. */
__attribute__((noinline)) static uint8_t *put_jump(TnThread *thread, uint8_t *out,
                                                   TnObject object) {
  int32_t frozen = 0;
  TN_CALL(tn_clr, is_frozen_object, object, &frozen);
  uint64_t distance = tn_journal_fold_address((uintptr_t)object, thread->next_address);
  out = tn_put_varint(out, distance << 1 | (frozen != 0));
  uint64_t time_us = tn_output_get_time_ns() / 1000;
  out = tn_put_varint(out, time_us - thread->last_time_us);
  thread->last_time_us = time_us;
  return out;
}

static inline void add_entry(TnThread *thread, TnCachedSite site, TnObject object) {
  uint8_t *out = thread->buffer + atomic_load_explicit(&thread->length, memory_order_relaxed);
  bool jumps = (uintptr_t)object != thread->next_address;
  uint64_t step = tn_journal_fold_sign((int64_t)site.id - thread->last_site);
  out = tn_put_varint(out, step << 1 | jumps);
  if (jumps)
    out = put_jump(thread, out, object);
  uint64_t size_words = site.size_words;
  if (size_words == 0) {
    size_words = tn_object_measure_words(object);
    out = tn_put_varint(out, size_words);
  }
  thread->last_site = site.id;
  thread->next_address = (uintptr_t)object + size_words * TN_JOURNAL_WORD_SIZE;
  size_t length = (size_t)(out - thread->buffer);
  atomic_store_explicit(&thread->length, length, memory_order_release);
  if (length > TN_THREAD_BUFFER_SIZE - MAX_ENTRY_SIZE)
    tn_thread_flush(thread);
}

static inline TnThread *get_recorded_thread(void) {
  uint32_t recording = atomic_load_explicit(&active_recording, memory_order_acquire);
  return recording != 0 ? tn_thread_get(recording) : NULL;
}

/* `cached` is NULL if the cache lacks the site. */
static inline TnCachedSite settle_site(TnThread *thread, const TnFrameLink *link, TnObject object,
                                       TnClassId class, const TnCachedSite *cached) {
  TnCachedSite site;
  if (cached != NULL) {
    site = *cached;
  } else {
    TnCallPause pause = tn_probes_pause(); /* A walk takes microseconds. */
    site = find_new_site(thread, link, object, class);
    if (pause != NULL)
      tn_probes_resume(pause);
  }
  if (atomic_load_explicit(&is_checking, memory_order_relaxed) && site.id != 0)
    check_site(site);
  return site;
}

unsigned tn_allocations_describe_sample(TnClassId class, bool may_thin, TnSampleOrigin *out) {
  TnThread *thread = get_recorded_thread();
  if (thread == NULL)
    return 0;
  const TnFrameLink *link = __builtin_frame_address(0);
  TnCachedSite site;
  bool is_cached = tn_site_cache_find(&thread->walk, link, thread->recording, class, &site);
  bool thins = may_thin && !is_cached;
  if (thins && tn_hash_mix(0, tn_output_get_time_ns()) >> 63)
    return 0;
  *out = settle_site(thread, link, NULL, class, is_cached ? &site : NULL).sample;
  return thins ? 2 : 1;
}

/* The runtime cannot be suspended while this runs, so at a suspension every entry is complete. */
TnResult tn_allocations_on_object(void *self, TnObject object, TnClassId class) {
  TnThread *thread = get_recorded_thread();
  if (thread == NULL)
    return TN_S_OK;
  const TnFrameLink *link = __builtin_frame_address(0);
  TnCachedSite site;
  bool is_cached = tn_site_cache_find(&thread->walk, link, thread->recording, class, &site);
  site = settle_site(thread, link, object, class, is_cached ? &site : NULL);
  if (site.id != 0)
    add_entry(thread, site, object);
  return TN_S_OK;
}
