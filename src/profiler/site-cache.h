/* Remembers the runtime's answer for each stack that has allocated.
 *
 * The key is the class and the chain of frame pointers, which is quick to follow but misses some
 * return addresses. An entry lists the slots of those, and is a hit only if each still holds its
 * address. Lookups take no lock. A cache that is full, or from another recording, starts afresh. */
#pragma once

#include "profiler/allocations.h"
#include "profiler/core/stack-walk.h"

typedef struct {
  union {
    struct {
      uint32_t id;
      uint32_t size_words; /* 0 for arrays and strings */
    };
    TnSampleOrigin sample; /* in a recording of samples */
  };
  uint32_t fingerprint;
} TnCachedSite;

/* `link` is the callback's own frame. False if the stack is new. */
bool tn_site_cache_find(TnWalk *walk, const TnFrameLink *link, uint32_t recording, TnClassId class,
                        TnCachedSite *out);
/* With the catalog locked, once `walk` has been taken from `link` and named. */
void tn_site_cache_add(TnWalk *walk, const TnFrameLink *link, uint32_t recording, TnClassId class,
                       TnCachedSite site, bool can_unload);
