/* What keeps the selected objects alive. Past `max_rows`, the rest are added up in further rows. */
#pragma once

#include "analysis/table.h"

/* A row for each merged shortest path. The table's data "tree" is the same paths as a tree. */
TnTable *tn_root_table_new(const TnQuery *query, guint max_rows, GError **error);

/* The dominator tree, in which a dominator's objects of one type and field share a row. */
TnTable *tn_dominator_table_new(const TnQuery *query, guint max_rows, GError **error);
