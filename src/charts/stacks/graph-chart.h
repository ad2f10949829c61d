/* A graph in columns, flowing from left to right, with the heights of nodes and ribbons by weight.
 * It shows the nodes that matter most, bridges those that it hides, and says how many they are. */
#pragma once

#include "analysis/stacks/graph.h"
#include "charts/chart.h"

typedef enum {
  TN_GRAPH_OVERVIEW, /* what a window holds without scrolling */
  TN_GRAPH_DETAILED,
  TN_GRAPH_EXHAUSTIVE,
} TnGraphDetail;

/* `table` is one of a graph's tables. A pick selects its common link and the node's label. */
TnChart *tn_graph_chart_new(TnTable *table, TnGraphDetail detail);
