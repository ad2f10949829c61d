/* The cheapest clock that the processor has. */
#pragma once

#include "profiler/core/os.h"

static inline int64_t tn_clock_read_ticks(void) {
#ifdef __x86_64__
  return (int64_t)__builtin_ia32_rdtsc();
#else
  return (int64_t)tn_os_get_monotonic_ns();
#endif
}

/* Waits for earlier instructions to finish. */
static inline int64_t tn_clock_read_ticks_in_order(void) {
#ifdef __x86_64__
  __builtin_ia32_lfence();
#endif
  return tn_clock_read_ticks();
}

/* Takes a tenth of a millisecond. */
void tn_clock_init(void);
/* Measures the rate again, over all the time since. One thread at a time may call. */
void tn_clock_refine(void);
double tn_clock_get_ticks_per_ns(void);
