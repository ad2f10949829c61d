/* Hashes a thread's chain of frame pointers. Following the chain is a series of loads that each
 * wait for the last, so the thread remembers it: checking the outer part that has not changed takes
 * a third of the time, and only the rest is followed. */
#pragma once

#include "journal/buffer.h"
#include "profiler/core/cpu.h"
#include "profiler/core/map.h"

typedef struct {
  const TnFrameLink *place;
  TnFrameLink link;
  uint64_t hash; /* of this link and all outside it */
} TnChainStep;

typedef struct {
  TnBuffer steps; /* outermost first */
} TnFrameChain;

/* The next link outwards, or NULL. Code that keeps no frame pointer may leave anything in the
 * register, so nothing is followed that does not lead up this thread's stack. */
static inline const TnFrameLink *tn_frame_link_get_caller(const TnFrameLink *link,
                                                          uintptr_t stack_high) {
  uintptr_t caller = (uintptr_t)link->caller;
  if (caller <= (uintptr_t)link || caller > stack_high - sizeof *link || caller % sizeof caller)
    return NULL;
  return link->caller;
}

static inline TnFrame tn_frame_get_caller(TnFrame frame, uintptr_t stack_high) {
  const TnFrameLink *link = (const TnFrameLink *)(frame.slot + 1) - 1;
  link = tn_frame_link_get_caller(link, stack_high);
  return link != NULL ? tn_frame_link_get_frame(link) : (TnFrame){0};
}

/* Places count from the end of the stack, so that threads agree. A sum needs well mixed terms. */
static inline uint64_t tn_frame_link_hash(const TnFrameLink *link, uintptr_t stack_high) {
  return tn_hash_mix(tn_hash_mix(0, link->return_address), stack_high - (uintptr_t)link);
}

static inline size_t tn_frame_chain_count_unchanged(const TnFrameChain *self) {
  const TnChainStep *first = (const TnChainStep *)self->steps.data;
  const TnChainStep *end = (const TnChainStep *)(self->steps.data + self->steps.length);
  const TnChainStep *step = first;
  while (step < end && (((uintptr_t)step->place->caller ^ (uintptr_t)step->link.caller) |
                        (step->place->return_address ^ step->link.return_address)) == 0)
    step++;
  return (size_t)(step - first);
}

/* Depends on the chain from `innermost` alone, and not on what was remembered. */
static inline uint64_t tn_frame_chain_hash(TnFrameChain *self, const TnFrameLink *innermost,
                                           uintptr_t stack_high) {
  const TnChainStep *known = (const TnChainStep *)self->steps.data;
  size_t kept = tn_frame_chain_count_unchanged(self);
  size_t added = 0;
  uint64_t hash = 0;
  const TnFrameLink *link = innermost;
  for (; link != NULL; link = tn_frame_link_get_caller(link, stack_high), added++) {
    while (kept > 0 && known[kept - 1].place < link)
      kept--;
    if (kept > 0 && known[kept - 1].place == link)
      break;
    hash += tn_frame_link_hash(link, stack_high);
  }
  kept = link != NULL ? kept : 0;
  hash += kept > 0 ? known[kept - 1].hash : 0;

  self->steps.length = kept * sizeof *known;
  if (!tn_buffer_reserve(&self->steps, added * sizeof *known))
    return hash;
  self->steps.length += added * sizeof *known;
  TnChainStep *step = (TnChainStep *)(self->steps.data + self->steps.length);
  uint64_t rest = hash;
  for (link = innermost; added > 0; added--, link = link->caller) {
    *--step = (TnChainStep){link, *link, rest};
    rest -= tn_frame_link_hash(link, stack_high);
  }
  return hash;
}

static inline void tn_frame_chain_clear(TnFrameChain *self) {
  tn_buffer_free(&self->steps);
}
