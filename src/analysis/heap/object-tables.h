/* The instance browser. A row's link selects its object. */
#pragma once

#include "analysis/table.h"

/* The selected objects that retain most. */
TnTable *tn_instance_table_new(const TnQuery *query, guint max_rows, GError **error);

/* One object, or else the selected one that retains most: its root path, its dominator, up to
 * `max_rows` references each way, and its allocation stack. */
TnTable *tn_object_table_new(const TnQuery *query, guint max_rows, GError **error);
