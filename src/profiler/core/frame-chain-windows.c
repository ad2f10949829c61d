#include "profiler/core/frame-chain-windows.h"

typedef struct {
  TnFrame frame;
  TnUnwindRule rule;
} Added;

/* Nothing at or below `innermost` is looked at: a stack can shrink, as after an overflow. */
static size_t count_unchanged(const TnFrameChain *self, const uintptr_t *innermost) {
  const TnChainStep *first = (const TnChainStep *)self->steps.data;
  const TnChainStep *end = (const TnChainStep *)(self->steps.data + self->steps.length);
  const TnChainStep *step = first;
  while (step < end && step->frame.slot >= innermost &&
         ((*step->frame.slot ^ step->return_address) | (*step->watched ^ step->watched_value)) == 0)
    step++;
  return (size_t)(step - first);
}

static bool is_same(const TnChainStep *step, TnFrame frame) {
  return step->frame.slot == frame.slot &&
         (!step->depends_on_frame_pointer || step->frame.frame_pointer == frame.frame_pointer);
}

/* A return address fixes its frame's size, so places need not be hashed, and threads agree. */
static void fill_step(TnChainStep *step, const Added *added, const TnChainStep *outer) {
  TnUnwindRule rule = added->rule;
  bool outer_depends = outer->depends_on_frame_pointer;
  step->frame = added->frame;
  step->return_address = *added->frame.slot;
  step->watched = outer_depends && rule.saves_frame_pointer
                      ? tn_unwind_get_base(rule, added->frame) + rule.saved_offset
                      : added->frame.slot;
  step->watched_value = *step->watched;
  step->hash = tn_hash_mix(outer->hash, step->return_address);
  step->depends_on_frame_pointer =
      rule.needs_frame_pointer || (outer_depends && !rule.saves_frame_pointer);
}

uint64_t tn_frame_chain_hash(TnFrameChain *self, const TnFrameLink *innermost,
                             uintptr_t stack_high) {
  static const TnChainStep outside = {0};
  unsigned epoch = atomic_load_explicit(&tn_catalog_unload_epoch, memory_order_relaxed);
  TnFrame frame = tn_frame_link_get_frame(innermost);
  size_t kept = epoch == self->unload_epoch ? count_unchanged(self, frame.slot) : 0;
  self->unload_epoch = epoch;
  TnChainStep *steps = (TnChainStep *)self->steps.data;
  size_t count = 0;
  for (self->added.length = 0; frame.slot != NULL; count++) {
    while (kept > 0 && steps[kept - 1].frame.slot < frame.slot)
      kept--;
    if ((kept > 0 && is_same(&steps[kept - 1], frame)) ||
        !tn_buffer_reserve(&self->added, sizeof(Added)))
      break;
    TnUnwindRule rule = tn_unwind_get_rule(*frame.slot, epoch);
    ((Added *)self->added.data)[count] = (Added){frame, rule};
    self->added.length += sizeof(Added);
    frame = tn_unwind_apply(rule, frame, stack_high);
  }
  kept = frame.slot != NULL ? kept : 0;

  self->steps.length = kept * sizeof *steps;
  if (!tn_buffer_reserve(&self->steps, count * sizeof *steps))
    return 0;
  self->steps.length += count * sizeof *steps;
  steps = (TnChainStep *)self->steps.data;
  const TnChainStep *outer = kept > 0 ? &steps[kept - 1] : &outside;
  for (; count > 0; outer = &steps[kept++])
    fill_step(&steps[kept], (const Added *)self->added.data + --count, outer);
  return outer->hash;
}

void tn_frame_chain_clear(TnFrameChain *self) {
  tn_buffer_free(&self->steps);
  tn_buffer_free(&self->added);
}
