/* How to get from a frame to its caller's on Windows x64. No register links the frames there, but
 * the unwind data of the code at a return address fix the layout of the frame that it returns to.
 * The runtime gives the system such data for all that it compiles. */
#pragma once

#include "profiler/core/catalog.h"
#include "profiler/core/cpu.h"
#include "profiler/core/map.h"

/* Offsets count in words from the frame's stack pointer, or from rbp if its size varies. */
typedef union {
  struct {
    int32_t return_offset;
    int32_t saved_offset : 29; /* of the caller's rbp */
    uint32_t saves_frame_pointer : 1, needs_frame_pointer : 1, has_caller : 1;
  };
  uint64_t bits;
} TnUnwindRule;

/* Any thread may overwrite a cell. A torn one does not pass as either entry. */
typedef struct {
  _Atomic uint64_t key_xor_rule, rule;
} TnUnwindCell;

enum { TN_UNWIND_CELL_COUNT = 1 << 16 };
extern TnUnwindCell tn_unwind_cells[TN_UNWIND_CELL_COUNT];

TnUnwindRule tn_unwind_read_rule(uintptr_t return_address);

/* `epoch` is the catalog's: code that unloads leaves its addresses to other code. */
static inline TnUnwindRule tn_unwind_get_rule(uintptr_t return_address, unsigned epoch) {
  uint64_t key = return_address ^ epoch * 0x9e3779b97f4a7c15U;
  TnUnwindCell *cell = &tn_unwind_cells[tn_hash_mix(0, return_address) % TN_UNWIND_CELL_COUNT];
  TnUnwindRule rule = {.bits = atomic_load_explicit(&cell->rule, memory_order_relaxed)};
  if ((atomic_load_explicit(&cell->key_xor_rule, memory_order_relaxed) ^ rule.bits) == key)
    return rule;
  rule = tn_unwind_read_rule(return_address);
  atomic_store_explicit(&cell->rule, rule.bits, memory_order_relaxed);
  atomic_store_explicit(&cell->key_xor_rule, key ^ rule.bits, memory_order_relaxed);
  return rule;
}

static inline const uintptr_t *tn_unwind_get_base(TnUnwindRule rule, TnFrame frame) {
  return rule.needs_frame_pointer ? (const uintptr_t *)frame.frame_pointer : frame.slot + 1;
}

/* A rule may be wrong, as after a native library has gone, so nothing is read that is not further
 * up this thread's stack. */
static inline TnFrame tn_unwind_apply(TnUnwindRule rule, TnFrame frame, uintptr_t stack_high) {
  const uintptr_t *base = tn_unwind_get_base(rule, frame);
  const uintptr_t *slot = base + rule.return_offset;
  if (!rule.has_caller || slot <= frame.slot || (uintptr_t)slot > stack_high - sizeof *slot)
    return (TnFrame){0};
  if (!rule.saves_frame_pointer)
    return (TnFrame){slot, frame.frame_pointer};
  const uintptr_t *saved = base + rule.saved_offset;
  if (saved <= frame.slot || (uintptr_t)saved > stack_high - sizeof *saved)
    return (TnFrame){0};
  return (TnFrame){slot, *saved};
}
