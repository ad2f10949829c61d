#pragma once

#include "analysis/gc/gc-list.h"

typedef enum {
  TN_GC_COLUMNS_OVERVIEW,
  TN_GC_COLUMNS_CAUSES,
  TN_GC_COLUMNS_PHASES,
  TN_GC_COLUMNS_GENERATIONS,
  TN_GC_COLUMNS_HEAP,
  TN_GC_COLUMNS_ALL,
} TnGcColumns;

/* A row for each collection. Choosing one selects the time since the one before. */
TnTable *tn_gc_table_new(const TnQuery *query, TnGcColumns columns, GError **error);
