/* What a row holds that does not fit in its line. */
#pragma once

#include <gtk/gtk.h>

#include "app/table/table-view.h"

/* Fills `title` with the selected row's name, and `lists` with its weight, stacks and paths, and
 * the columns that are not shown. Returns whether there was more than one of those. */
gboolean tn_row_details_fill(GtkLabel *title, GtkBox *lists, TnTableView *view);

/* The row, or for a record each figure, as lines of text. */
char *tn_table_dup_row_text(const TnTable *table, guint row);
