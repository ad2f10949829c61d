/* A row order as a GListModel. Its items are bare objects, made on request: a cell finds its row by
 * its position. Emits "folded" when a row opens or closes, and "replaced" when the items that
 * remain stand for the rows of another order. */
#pragma once

#include "app/table/row-order.h"

#define TN_TYPE_ROW_LIST (tn_row_list_get_type())
G_DECLARE_FINAL_TYPE(TnRowList, tn_row_list, TN, ROW_LIST, GObject)

/* `order` may be NULL. */
void tn_row_list_set_order(TnRowList *self, TnRowOrder *order);
TnRowOrder *tn_row_list_get_order(TnRowList *self);
/* TN_NO_ROW if there is none. */
guint tn_row_list_get_row(TnRowList *self, guint position);
void tn_row_list_toggle(TnRowList *self, guint position);
