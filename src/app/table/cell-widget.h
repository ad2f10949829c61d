/* One cell of a table: its text, with a weight bar or a tree's indent and arrow. It lays its text
 * out only when drawn, so rows out of sight cost little. */
#pragma once

#include <gtk/gtk.h>

#include "app/table/column-look.h"
#include "app/table/row-list.h"

#define TN_TYPE_CELL_WIDGET (tn_cell_widget_get_type())
G_DECLARE_FINAL_TYPE(TnCellWidget, tn_cell_widget, TN, CELL_WIDGET, GtkWidget)

GtkListItemFactory *tn_cell_factory_new(TnRowList *rows, const TnColumnLook *look);

/* Cells made after a change to it follow the change. */
TnColumnLook *tn_cell_factory_get_look(GtkListItemFactory *factory);

guint tn_cell_widget_get_position(TnCellWidget *self);
/* Whether `x`, in the widget's coordinates, is on the arrow that folds its row. */
gboolean tn_cell_widget_is_on_arrow(TnCellWidget *self, double x);
/* What the column should have, in the font of `list`, to be worth showing. */
int tn_cell_factory_get_fair_width(GtkListItemFactory *factory, GtkWidget *list, int title_width);
