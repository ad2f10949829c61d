/* A flame graph of any tree table. A row is a box, named by the first text column and as wide as
 * the TN_COLUMN_WEIGHT column, which includes the row's children. Hovering lists the row's other
 * figures, and choosing selects its link. These columns, which may be hidden, are used if present:
 *   "kind"    "function", "type" or "class": the name is shown without namespaces
 *   "module"  gives the colour, and the legend; otherwise the name does
 *   "width"   an integer that replaces the weight as the width
 *   "change"  a real from -1 to 1, which colours the box as shrunk or grown */
#pragma once

#include "charts/chart.h"

/* The top rows of the tree are at the top. Fits TnReport's `new_chart`. */
TnChart *tn_flame_chart_new(const TnQuery *query, TnTable *table, GError **error);
/* They are at the bottom. */
TnChart *tn_flame_chart_new_rising(const TnQuery *query, TnTable *table, GError **error);
