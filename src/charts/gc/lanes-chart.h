#pragma once

#include "charts/chart.h"

/* A lane for each thread of a table from tn_lanes_new_table, under one for the GC's pauses. */
TnChart *tn_lanes_chart_new(const TnQuery *query, TnTable *table, GError **error);
