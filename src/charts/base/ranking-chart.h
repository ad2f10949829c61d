#pragma once

#include "charts/base/palette.h"

/* A level bar for each row, in the table's order: named by its first text column, as long as its
 * TN_COLUMN_WEIGHT column, which may be signed, with error bars if it has "margin_bytes". Of a
 * tree, only the top rows. Fits TnReport's `new_chart`. */
TnChart *tn_ranking_chart_new(const TnQuery *query, TnTable *table, GError **error);

typedef struct {
  guint column;
  TnInk ink;
  const TnSelection *link; /* what it selects besides its row, or NULL */
} TnRankingPart;

/* The same, with each bar a stack of columns, which the legend names by their titles. */
TnChart *tn_ranking_chart_new_stacked(TnTable *table, const TnRankingPart *parts, guint n_parts,
                                      GError **error);
