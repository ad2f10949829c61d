/* What changed between two snapshots. The newer is the selected one. The older is the baseline's
 * last, or else the one that the selection's "new since" names, or else the one before. */
#pragma once

#include "analysis/table.h"

typedef enum {
  TN_DIFF_BY_TYPE,
  TN_DIFF_BY_PATH,
  TN_DIFF_BY_OBJECT, /* which objects are new, kept and freed, by type and allocation stack */
} TnDiffKind;

/* `max_rows` caps paths and stacks, and the rest are added up in one row. */
TnTable *tn_heap_diff_table_new(const TnQuery *query, TnDiffKind kind, guint max_rows,
                                GError **error);
