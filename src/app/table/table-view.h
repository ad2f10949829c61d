/* Any TnTable as a sortable list or tree. Signals:
 *   selected      the selected row changed
 *   chosen        it was double-clicked, or Enter pressed
 *   menu (x, y)   its context menu is wanted
 *   ordered       the rows were sorted or searched anew
 *   fitted        other columns may be showing */
#pragma once

#include <adwaita.h>

#include "app/table/row-order.h"
#include "reports/report.h"

#define TN_TYPE_TABLE_VIEW (tn_table_view_get_type())
G_DECLARE_FINAL_TYPE(TnTableView, tn_table_view, TN, TABLE_VIEW, AdwBin)

/* Both may be NULL. The user's choice of columns is remembered for each report, and while the
 * columns stay the same, so is the sort order. */
void tn_table_view_set_table(TnTableView *self, TnTable *table, const TnReport *report);
/* For while it is hidden: has no table, but keeps its widgets and sorting for the next one. */
void tn_table_view_set_aside(TnTableView *self);
gboolean tn_table_view_shows_column(TnTableView *self, guint column);
/* Shows only the rows that hold `text`, unless it is empty. */
void tn_table_view_find(TnTableView *self, const char *text);

/* NULL while there is none. */
const TnRowOrder *tn_table_view_get_order(TnTableView *self);
/* TN_NO_ROW if none is selected. */
guint tn_table_view_get_selected_row(TnTableView *self);
void tn_table_view_unselect(TnTableView *self);
/* Whether replacing the rows would take away what the user is looking at. */
gboolean tn_table_view_is_in_use(TnTableView *self);
/* Selects the first row if none is selected, and gives the list the keyboard. */
void tn_table_view_enter(TnTableView *self);

/* Only gives the first row the keyboard. */
void tn_table_view_focus(TnTableView *self);

/* Submenus to show columns and to sort. Their actions are to be inserted as "columns". */
void tn_table_view_add_menus(TnTableView *self, GMenu *menu);
GActionGroup *tn_table_view_get_column_actions(TnTableView *self);
