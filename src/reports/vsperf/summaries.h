/* The tables of `VSPerfReport /summary:all`. Their keys are its headings, so they are for CSV. */
#pragma once

#include "analysis/table.h"

typedef struct {
  const char *name; /* ends its file's name, as in "app_FunctionSummary.csv" */
  /* Fails with TN_ERROR_ABSENT if the recording cannot feed it. */
  TnTable *(*new_table)(const TnQuery *query, GError **error);
} TnVsperfSummary;

/* Ends with a NULL name. */
extern const TnVsperfSummary tn_vsperf_summaries[];

TnTable *tn_vsperf_new_function_table(const TnQuery *query, GError **error);
TnTable *tn_vsperf_new_module_table(const TnQuery *query, GError **error);
TnTable *tn_vsperf_new_caller_table(const TnQuery *query, GError **error);
TnTable *tn_vsperf_new_tree_table(const TnQuery *query, GError **error);
TnTable *tn_vsperf_new_type_table(const TnQuery *query, GError **error);
TnTable *tn_vsperf_new_lifetime_table(const TnQuery *query, GError **error);

/* To two decimals. */
double tn_vsperf_get_percent(guint64 part, guint64 whole);
