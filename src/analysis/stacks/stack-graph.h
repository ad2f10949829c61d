/* The graph of who calls whom, with one node for each function however it recurses. */
#pragma once

#include "analysis/stacks/graph.h"
#include "analysis/stacks/profile.h"

/* Of the functions that the selection names or, if it names none, of its types. */
typedef enum {
  TN_PRUNE_NOTHING,
  TN_PRUNE_TO_CALLERS,
  TN_PRUNE_TO_CALLEES,
  TN_PRUNE_TO_NEIGHBORS,
} TnPruning;

typedef struct {
  TnMeasure measure;
  TnLeaves leaves;
  gboolean by_count; /* weighs by the count even if there is an amount */
  TnPruning pruning;

} TnStackGraphSpec;

TnGraphStyle tn_stack_graph_choose_style(TnMeasure measure, gboolean by_amount);

TnGraph *tn_stack_graph_new(const TnQuery *query, const TnStackGraphSpec *spec, GError **error);
