#pragma once

#include "analysis/stacks/label.h"

/* A row for each function, class or module, with the most of its own first. */
TnTable *tn_function_list_new_table(const TnQuery *query, TnLabelKind kind, GError **error);
