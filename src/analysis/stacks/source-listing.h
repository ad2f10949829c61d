/* Source code, with each function's figures beside its first line. */
#pragma once

#include "analysis/table.h"

/* The selected functions, or else the heaviest; with `whole_file`, all of the first one's file.
 * `folder`, which may be NULL, holds the source if that has moved. */
TnTable *tn_source_listing_new_table(const TnQuery *query, gboolean whole_file, const char *folder,
                                     GError **error);
