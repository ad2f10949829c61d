/* From a trace's ticks to nanoseconds since it began. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 origin_ticks;
  double tick_ns;
  gint64 origin_ns;
} TnClock;

/* Times from before the start count as the start, and impossible ones as about 30 years. */
static inline gint64 tn_clock_to_ns(const TnClock *self, guint64 ticks) {
  double ns =
      (double)(gint64)(ticks - self->origin_ticks) * self->tick_ns + (double)self->origin_ns;
  return (gint64)CLAMP(ns + 0.5, 0, 1e18);
}
