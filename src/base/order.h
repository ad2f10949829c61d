/* Sorting and searching. They are macros so that each use is compiled in place, for any type. */
#pragma once

#include <stdint.h>

/* -1, 0 or 1. Swap the arguments to put the largest first. It evaluates each of them twice. */
#define TN_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Binary search: the first `index` from `start` for which `is_before` is false, or else `end`.
 * `is_before` is an expression in `index` that holds up to some point and never after it. */
#define TN_BISECT(index, start, end, is_before)                                                    \
  ({                                                                                               \
    __typeof__((end) + 0) bisect_low = (start), bisect_high = (end);                               \
    while (bisect_low < bisect_high) {                                                             \
      __typeof__(bisect_low)(index) = bisect_low + (bisect_high - bisect_low) / 2;                 \
      if (is_before)                                                                               \
        bisect_low = (index) + 1;                                                                  \
      else                                                                                         \
        bisect_high = (index);                                                                     \
    }                                                                                              \
    bisect_low;                                                                                    \
  })

/* For qsort. They also order structs by their first member. */
static inline int tn_compare_uint64(const void *a, const void *b) {
  return TN_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline int tn_compare_int64(const void *a, const void *b) {
  return TN_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}
