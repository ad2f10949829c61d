/* What every report that shows a TnGraph shares. */
#pragma once

#include "analysis/stacks/graph.h"
#include "reports/report.h"

/* List these among the report's options: how many nodes show, and whether the table is of nodes or
 * of edges. */
extern const TnOption tn_graph_detail_option;
extern const TnOption tn_graph_list_option;

TnTable *tn_graph_view_new_table(const TnQuery *query, TnGraph *graph);
/* Fits TnReport's `new_chart`. */
TnChart *tn_graph_view_new_chart(const TnQuery *query, TnTable *table, GError **error);
