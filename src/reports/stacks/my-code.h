/* The switch that folds the framework's frames into their callers. */
#pragma once

#include "reports/report.h"

extern const TnOption tn_my_code_option;

gboolean tn_query_wants_my_code(const TnQuery *query);
