#pragma once

#include "analysis/table.h"

/* Findings in plain words about the selected snapshot and the run up to it, largest first. Each row
 * links to its evidence, in the report that its "opens" column names. */
TnTable *tn_inspection_table_new(const TnQuery *query, GError **error);
