#include "profiler/core/clock.h"

#include <stdatomic.h>

enum { ATTEMPTS = 4, FIRST_SPAN_NS = 100000 };

typedef struct {
  int64_t ticks;
  uint64_t ns;
} Reading;

static Reading start;
static _Atomic double ticks_per_ns;

/* Of a few attempts, the quickest is the one that was not interrupted. */
static Reading read_both_clocks(void) {
  Reading best = {0};
  int64_t best_ticks = INT64_MAX;
  for (int i = 0; i < ATTEMPTS; i++) {
    Reading reading = {tn_clock_read_ticks()};
    reading.ns = tn_os_get_monotonic_ns();
    int64_t ticks = tn_clock_read_ticks() - reading.ticks;
    if (ticks < best_ticks) {
      best = reading;
      best_ticks = ticks;
    }
  }
  return best;
}

void tn_clock_init(void) {
  start = read_both_clocks();
  while (tn_os_get_monotonic_ns() - start.ns < FIRST_SPAN_NS)
    continue;
  tn_clock_refine();
}

void tn_clock_refine(void) {
  Reading now = read_both_clocks();
  if (now.ticks > start.ticks)
    ticks_per_ns = (double)(now.ticks - start.ticks) / (double)(now.ns - start.ns);
}

double tn_clock_get_ticks_per_ns(void) {
  return ticks_per_ns;
}
