#pragma once

#include "analysis/stacks/label.h"

/* A row for each function, class or module, with the most of its own first. With `my_code`,
 * what the framework does is its caller's own. */
TnTable *tn_function_list_new_table(const TnQuery *query, TnLabelKind kind, gboolean my_code,
                                    GError **error);
