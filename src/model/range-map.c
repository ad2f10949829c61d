#include "model/range-map.h"

#include "base/order.h"

/* An empty range comes before the one that shares its address, and so is cut to nothing. */
static int compare_ranges(const void *left, const void *right) {
  const TnHeapRange *a = left, *b = right;
  if (a->address != b->address)
    return TN_COMPARE(a->address, b->address);
  if (a->used_bytes != b->used_bytes)
    return TN_COMPARE(a->used_bytes, b->used_bytes);
  return TN_COMPARE(a->reserved_bytes, b->reserved_bytes);
}

TnRangeMap *tn_range_map_new(const TnHeapRange *ranges, gsize n_ranges) {
  TnRangeMap *self = g_rc_box_alloc0(sizeof *self + n_ranges * sizeof *ranges);
  self->n_ranges = n_ranges;
  for (gsize i = 0; i < n_ranges; i++)
    self->ranges[i] = ranges[i];
  qsort(self->ranges, n_ranges, sizeof *ranges, compare_ranges);
  for (gsize i = 0; i < n_ranges; i++) {
    TnHeapRange *range = &self->ranges[i];
    guint64 room = (i + 1 < n_ranges ? range[1].address : G_MAXUINT64) - range->address;
    range->used_bytes = MIN(range->used_bytes, room);
    range->reserved_bytes = CLAMP(range->reserved_bytes, range->used_bytes, room);
    range->generation = MIN(range->generation, TN_GENERATION_UNKNOWN);
  }
  return self;
}

void tn_range_map_seek(TnRangeMap *self, guint64 address) {
  gsize low = TN_BISECT(i, 0, self->n_ranges, self->ranges[i].address <= address);
  const TnHeapRange *before = low > 0 ? &self->ranges[low - 1] : NULL;
  if (before != NULL && address - before->address < before->reserved_bytes) {
    self->span_start = before->address;
    self->span_bytes = before->reserved_bytes;
    self->span_generation = before->generation;
    return;
  }
  self->span_start = before != NULL ? before->address + before->reserved_bytes : 0;
  self->span_bytes =
      (low < self->n_ranges ? self->ranges[low].address : G_MAXUINT64) - self->span_start;
  self->span_generation = TN_GENERATION_UNKNOWN;
}
