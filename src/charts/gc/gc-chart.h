#pragma once

#include "charts/chart.h"

/* Both take a table from tn_gc_list_new_table. */

/* The heap's size before and after each collection, above a bar for each pause. */
TnChart *tn_gc_chart_new(const TnQuery *query, TnTable *table, GError **error);
/* How many pauses had each length. */
TnChart *tn_pause_histogram_new(const TnTable *table);
