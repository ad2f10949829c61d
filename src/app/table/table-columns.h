/* The columns of a GtkColumnView that shows a TnTable: which there are, which of them fit or were
 * chosen, and which one sorts. */
#pragma once

#include <gtk/gtk.h>

#include "app/table/row-list.h"

enum { TN_MORE_COLUMNS_WIDTH = 36 }; /* of the button that offers those that do not fit */

typedef struct {
  GtkColumnView *view;
  GMenu *menu, *sort_menu;
  GSimpleActionGroup *actions;
  char *signature; /* tells tables with other columns apart */
  GtkColumnViewColumn *sorting;
  gboolean descending;
  gboolean is_fitting;
  void (*chosen)(gpointer owner); /* the user showed or hid one */
  gpointer owner;
} TnTableColumns;

void tn_table_columns_init(TnTableColumns *self, GtkColumnView *view,
                           void (*chosen)(gpointer owner), gpointer owner);
void tn_table_columns_clear(TnTableColumns *self);

/* Returns whether the columns had to change, which empties `rows`. A view's sorting column
 * stays so if it is among the new ones. */
gboolean tn_table_columns_update(TnTableColumns *self, TnRowList *rows, const TnTable *table,
                                 const char *name);

/* Shows the columns that the user chose, and as many of the usual ones as fit. Returns how many of
 * those had to go. */
guint tn_table_columns_fit(TnTableColumns *self, int width);
gboolean tn_table_columns_is_shown(TnTableColumns *self, guint table_column);

/* Fills in the column and direction that the headers show. */
void tn_table_columns_get_sort(TnTableColumns *self, TnRowSort *sort);
