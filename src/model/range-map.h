/* The heap's ranges at one moment, by address. */
#pragma once

#include "store/vocabulary.h"

typedef struct {
  gsize n_ranges;
  /* The answer given last holds for the addresses from `span_start`, for `span_bytes`. */
  guint64 span_start;
  guint64 span_bytes;
  TnGeneration span_generation;
  TnHeapRange ranges[]; /* none overlaps the next, and none uses more than it reserves */
} TnRangeMap;

/* Shared through g_rc_box_acquire and g_rc_box_release. */
TnRangeMap *tn_range_map_new(const TnHeapRange *ranges, gsize n_ranges);

void tn_range_map_seek(TnRangeMap *self, guint64 address);

static inline TnGeneration tn_range_map_get_generation(TnRangeMap *self, guint64 address) {
  if (G_UNLIKELY(address - self->span_start >= self->span_bytes))
    tn_range_map_seek(self, address);
  return self->span_generation;
}
