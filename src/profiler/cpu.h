/* How stacks look on x86-64 under the System V convention, where the runtime and nearly all the
 * code that it compiles link their frames through rbp. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if !defined(__x86_64__) || defined(_WIN32)
#error "The profiler library does not know this processor's stack frames"
#endif

/* What a frame pointer points at. */
typedef struct TnFrameLink {
  const struct TnFrameLink *caller;
  uintptr_t return_address;
} TnFrameLink;

/* The next link outwards, or NULL. Code that keeps no frame pointer may leave anything in the
 * register, so nothing is followed that does not lead up this thread's stack. */
static inline const TnFrameLink *tn_frame_link_get_caller(const TnFrameLink *link,
                                                          uintptr_t stack_high) {
  uintptr_t caller = (uintptr_t)link->caller;
  if (caller <= (uintptr_t)link || caller > stack_high - sizeof *link || caller % sizeof caller)
    return NULL;
  return link->caller;
}

/* Given the registers of a frame that is making a call (a Windows-style CONTEXT, on every system),
 * where on the stack that call's return address lies. */
static inline const uintptr_t *tn_context_get_return_slot(const uint8_t *context) {
  enum { STACK_POINTER_OFFSET = 0x98 };
  const uintptr_t *stack_pointer = NULL;
  memcpy((void *)&stack_pointer, context + STACK_POINTER_OFFSET, sizeof stack_pointer);
  return stack_pointer - 1;
}
