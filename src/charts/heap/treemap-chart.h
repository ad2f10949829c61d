/* Nested boxes for a tree table. A row is named by its first text column, and its area is its
 * TN_COLUMN_WEIGHT column, which includes its children. Hovering lists its other figures. */
#pragma once

#include "charts/chart.h"

/* Fits TnReport's `new_chart`. */
TnChart *tn_treemap_chart_new(const TnQuery *query, TnTable *table, GError **error);
