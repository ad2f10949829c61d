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

/* The registers of a frame: a Windows-style CONTEXT, on every system. */
enum {
  TN_CONTEXT_SIZE = 4096, /* more than any runtime's */
  TN_CONTEXT_FLAGS_OFFSET = 0x30,
  TN_CONTEXT_STACK_POINTER_OFFSET = 0x98,
  TN_CONTEXT_FRAME_POINTER_OFFSET = 0xa0,
  TN_CONTEXT_IP_OFFSET = 0xf8,
};

/* Makes a zeroed context describe the frame that `link` returns to. */
static inline void tn_context_set_caller(uint8_t *context, const TnFrameLink *link) {
  const uint32_t has_control_and_integers = 0x100003;
  const TnFrameLink *stack_pointer = link + 1;
  memcpy(context + TN_CONTEXT_FLAGS_OFFSET, &has_control_and_integers, sizeof(uint32_t));
  memcpy(context + TN_CONTEXT_STACK_POINTER_OFFSET, &stack_pointer, sizeof(void *));
  memcpy(context + TN_CONTEXT_FRAME_POINTER_OFFSET, &link->caller, sizeof(void *));
  memcpy(context + TN_CONTEXT_IP_OFFSET, &link->return_address, sizeof(void *));
}

/* Where the return address lies of the call that a frame is making. */
static inline const uintptr_t *tn_context_get_return_slot(const uint8_t *context) {
  const uintptr_t *stack_pointer = NULL;
  memcpy((void *)&stack_pointer, context + TN_CONTEXT_STACK_POINTER_OFFSET, sizeof stack_pointer);
  return stack_pointer - 1;
}
