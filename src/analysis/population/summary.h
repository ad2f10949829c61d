#pragma once

#include "analysis/table.h"

/* The figures of the whole selection, as a record. */
TnTable *tn_summary_new_table(const TnQuery *query, GError **error);
