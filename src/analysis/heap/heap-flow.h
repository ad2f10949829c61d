/* The heap as a graph to look at: from the roots, through their holders, to the selected objects.
 */
#pragma once

#include "analysis/stacks/graph.h"

typedef enum {
  TN_FLOW_TYPES,
  TN_FLOW_TYPES_BY_HOLDER, /* a type has a node for each type that holds it */
  TN_FLOW_INSTANCES,       /* a node for each of the largest selected objects, and their holders */
} TnFlowNodes;

/* A finished graph. Each selected object weighs on one shortest path; with `every_reference`, the
 * graph has instead all that leads to them, and an edge weighs what it points at. */
TnGraph *tn_heap_flow_new(const TnQuery *query, TnFlowNodes nodes, gboolean every_reference,
                          GError **error);
