/* What a row holds that does not fit in its line. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/table.h"

/* Fills `title` with the row's name, and `lists` with its weight, detail columns, stacks and paths.
 * Returns whether there was more than one of those. */
gboolean tn_row_details_fill(GtkLabel *title, GtkBox *lists, const TnTable *table, guint row);

/* The row, or for a record each figure, as lines of text. */
char *tn_table_dup_row_text(const TnTable *table, guint row);
