#pragma once

#include "charts/chart.h"

/* A level bar for each row, in the table's order: named by its first text column, as long as its
 * TN_COLUMN_WEIGHT column, which may be signed, with error bars if it has "margin_bytes". Of a
 * tree, only the top rows. Fits TnReport's `new_chart`. */
TnChart *tn_ranking_chart_new(const TnQuery *query, TnTable *table, GError **error);
