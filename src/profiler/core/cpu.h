/* How stacks look on x86-64 and arm64. On Linux, the runtime and nearly all the code that it
 * compiles link their frames through rbp or x29. On Windows only our own callbacks do. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if !defined(__x86_64__) && !defined(__aarch64__)
#error "The profiler library does not know this processor's stack frames"
#endif

/* What a frame pointer points at. */
typedef struct TnFrameLink {
  const struct TnFrameLink *caller;
  uintptr_t return_address;
} TnFrameLink;

/* A frame that is making a call. */
typedef struct {
  const uintptr_t *slot; /* of the address that returns to it; NULL past the outermost frame */
  uintptr_t frame_pointer;
} TnFrame;

/* The frame that `link` returns to. */
static inline TnFrame tn_frame_link_get_frame(const TnFrameLink *link) {
  return (TnFrame){&link->return_address, (uintptr_t)link->caller};
}

/* The registers of a frame: a Windows-style CONTEXT, on every system. */
enum {
  TN_CONTEXT_SIZE = 4096, /* more than any runtime's */
#ifdef __aarch64__
  TN_CONTEXT_CONTROL_AND_INTEGERS = 0x400003,
  TN_CONTEXT_FLAGS_OFFSET = 0,
  TN_CONTEXT_STACK_POINTER_OFFSET = 0x100,
  TN_CONTEXT_FRAME_POINTER_OFFSET = 0xf0,
  TN_CONTEXT_IP_OFFSET = 0x108,
#else
  TN_CONTEXT_CONTROL_AND_INTEGERS = 0x100003,
  TN_CONTEXT_FLAGS_OFFSET = 0x30,
  TN_CONTEXT_STACK_POINTER_OFFSET = 0x98,
  TN_CONTEXT_FRAME_POINTER_OFFSET = 0xa0,
  TN_CONTEXT_IP_OFFSET = 0xf8,
#endif
};

/* Makes a zeroed context describe this frame. On arm64 the stack pointer may be too low, but the
 * runtime unwinds from the frame pointer. */
static inline void tn_context_set_frame(uint8_t *context, TnFrame frame) {
  const uint32_t has_control_and_integers = TN_CONTEXT_CONTROL_AND_INTEGERS;
  const uintptr_t *stack_pointer = frame.slot + 1;
  memcpy(context + TN_CONTEXT_FLAGS_OFFSET, &has_control_and_integers, sizeof(uint32_t));
  memcpy(context + TN_CONTEXT_STACK_POINTER_OFFSET, &stack_pointer, sizeof(void *));
  memcpy(context + TN_CONTEXT_FRAME_POINTER_OFFSET, &frame.frame_pointer, sizeof(void *));
  memcpy(context + TN_CONTEXT_IP_OFFSET, frame.slot, sizeof(void *));
}

static inline const uintptr_t *tn_context_get_stack_pointer(const uint8_t *context) {
  const uintptr_t *stack_pointer = NULL;
  memcpy((void *)&stack_pointer, context + TN_CONTEXT_STACK_POINTER_OFFSET, sizeof stack_pointer);
  return stack_pointer;
}
