/* Hashes the return addresses on a thread's stack, as unwind data lead from each to the next. That
 * takes a lookup for each, so the thread remembers its chain and follows only what has changed. */
#pragma once

#include "journal/buffer.h"
#include "profiler/core/unwind-windows.h"

typedef struct {
  TnFrame frame;
  uintptr_t return_address;
  /* Where the frame saved an rbp that the chain depends on further out; otherwise its slot. */
  const uintptr_t *watched;
  uintptr_t watched_value;
  uint64_t hash; /* of this step and all outside it */
  bool depends_on_frame_pointer;
} TnChainStep;

typedef struct {
  TnBuffer steps; /* outermost first */
  TnBuffer added; /* work space */
  unsigned unload_epoch;
} TnFrameChain;

static inline TnFrame tn_frame_get_caller(TnFrame frame, uintptr_t stack_high) {
  unsigned epoch = atomic_load_explicit(&tn_catalog_unload_epoch, memory_order_relaxed);
  return tn_unwind_apply(tn_unwind_get_rule(*frame.slot, epoch), frame, stack_high);
}

/* Depends on the chain from `innermost` alone, and not on what was remembered. */
uint64_t tn_frame_chain_hash(TnFrameChain *self, const TnFrameLink *innermost,
                             uintptr_t stack_high);
void tn_frame_chain_clear(TnFrameChain *self);
