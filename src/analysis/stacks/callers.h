#pragma once

#include "analysis/table.h"

/* A group of rows for each function that the selection names: the function, its callers, then its
 * callees and the types that it allocates. A caller's figures are the function's when called from
 * there. If the selection names none, it is the function with most of its own, or `all` of them.
 * Unless it compares, the table keeps a TnGraph of the first group. */
TnTable *tn_callers_new_table(const TnQuery *query, gboolean all, gboolean compares,
                              GError **error);
