/* Each takes the table that its analysis made, and fits TnReport's `new_chart`. */
#pragma once

#include "charts/chart.h"

/* Of analysis/population/histogram.h: by size or age, stacked by type. */
TnChart *tn_class_chart_new(const TnQuery *query, TnTable *table, GError **error);
TnChart *tn_lifetimes_chart_new(const TnQuery *query, TnTable *table, GError **error);
TnChart *tn_timeline_chart_new(const TnQuery *query, TnTable *table, GError **error);
TnChart *tn_heap_layout_chart_new(const TnQuery *query, TnTable *table, GError **error);
TnChart *tn_address_history_chart_new(const TnQuery *query, TnTable *table, GError **error);
