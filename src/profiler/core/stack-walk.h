/* Finds the current thread's managed stack with the runtime's own walk, and where each return
 * address lies. A thread remembers its last walk, and the next one stops where the two join. */
#pragma once

#include "profiler/core/clr.h"
#ifdef _WIN32
#include "profiler/core/frame-chain-windows.h"
#else
#include "profiler/core/frame-chain.h"
#endif

typedef struct {
  const uintptr_t *slot; /* holds `ip` for as long as the frame makes this call */
  uintptr_t ip;
  TnFunctionId function;
  bool is_unreported; /* the runtime's walk leaves out dynamic methods */

  /* Of this frame together with all outside it. */
  bool can_unload;
  bool is_unverifiable; /* an address is not in its slot, as after a hardware exception */
  uint32_t stack;
  uint64_t fingerprint; /* of the functions that the runtime reports */
} TnWalkFrame;

typedef struct {
  uintptr_t stack_low, stack_high;
  TnFrameChain chain;
  TnBuffer frames; /* TnWalkFrames, outermost first */
  size_t named_count;
  TnBuffer found; /* work space */
  unsigned unload_epoch;
} TnWalk;

/* `link` is a frame of the caller's. Call with the catalog unlocked. */
void tn_walk_take(TnWalk *self, const TnFrameLink *link);
/* For calls into the runtime that leave no marker for its walk to start from. */
void tn_walk_take_unmarked(TnWalk *self, const TnFrameLink *link);
/* Gives the frames their stack ids, with the catalog locked, and returns the innermost. */
TnWalkFrame tn_walk_name(TnWalk *self);

static inline size_t tn_walk_get_depth(const TnWalk *self) {
  return self->frames.length / sizeof(TnWalkFrame);
}

static inline TnWalkFrame *tn_walk_get_frames(const TnWalk *self) {
  return (TnWalkFrame *)self->frames.data;
}

/* Whether the thread is running on its own stack, and not on one for signals, say. */
static inline bool tn_walk_has_link(const TnWalk *self, const TnFrameLink *link) {
  return (uintptr_t)link >= self->stack_low && (uintptr_t)link < self->stack_high;
}

/* The fingerprint of a whole walk by the runtime, with no short cut. */
uint64_t tn_walk_take_fingerprint(void);

void tn_walk_clear(TnWalk *self);
