#pragma once

#include "analysis/table.h"

/* A row for each type and stack, heaviest first. */
TnTable *tn_stack_list_new_table(const TnQuery *query, GError **error);
