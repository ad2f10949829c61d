/* The lines of hover details. */
#pragma once

#include "analysis/table.h"

/* Appends "Title: value" as a line, and frees `value`. */
void tn_detail_add(GString *detail, const char *title, char *value);
/* The same for a cell, under the title of its column. */
void tn_detail_add_cell(GString *detail, const TnTable *table, guint row, guint column);

/* Its address, size, generation, age and who allocated it. The age may be TN_UNKNOWN. */
void tn_detail_add_object(GString *detail, const TnNames *names, TnSiteId site, guint64 address,
                          TnGeneration generation, gint64 age_ns);
