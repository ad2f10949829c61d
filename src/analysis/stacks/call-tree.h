#pragma once

#include "analysis/table.h"

/* Lighter rows are gathered into one under each parent. */
#define TN_CALL_TREE_USUAL_ROWS 30000
#define TN_CALL_TREE_MAX_ROWS 5000000

typedef struct {
  gboolean bottom_up;
  gboolean by_thread;
  gboolean types;           /* as leaves, and so do assemblies */
  gboolean folds_recursion; /* a call of a function that is on the stack goes back to its row */
  gboolean companions;      /* columns for the other measures that were recorded */
  gboolean compares;        /* with the query's baseline */
  gboolean my_code;         /* without the framework's frames */
  guint max_rows;
} TnCallTreeSpec;

/* A tree with the heaviest rows first, or those that changed most. It fits the flame chart. */
TnTable *tn_call_tree_new_table(const TnQuery *query, const TnCallTreeSpec *spec, GError **error);
