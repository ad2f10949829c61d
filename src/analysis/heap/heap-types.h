#pragma once

#include "analysis/table.h"

/* The selected objects of a snapshot by type, largest first. A type retains what its objects do;
 * one that another of them retains counts once. */
TnTable *tn_heap_type_table_new(const TnQuery *query, GError **error);

/* Every snapshot, with the objects that are selected in it. */
TnTable *tn_snapshot_list_new(const TnQuery *query, GError **error);
