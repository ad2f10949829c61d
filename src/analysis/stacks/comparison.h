/* What changed from a query's baseline to its recording. Functions and types are matched by name.
 */
#pragma once

#include "analysis/table.h"

typedef enum {
  TN_COMPARE_FUNCTIONS = 1 << 0,
  TN_COMPARE_TYPES = 1 << 1,
  TN_COMPARE_UNCHANGED = 1 << 2, /* also list those whose figures are all the same */
  TN_COMPARE_MY_CODE = 1 << 3,   /* what the framework does is its caller's own */
} TnCompareFlags;

/* Columns "name" and "kind", then old_X, new_X and X_delta for each figure X that both recordings
 * have: inclusive_bytes, exclusive_bytes, inclusive_objects, exclusive_objects, calls, calls_made,
 * and so on. The largest change of the exclusive weight comes first. */
TnTable *tn_comparison_new_table(const TnQuery *query, TnCompareFlags flags, GError **error);
