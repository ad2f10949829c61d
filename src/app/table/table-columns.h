/* The columns of a GtkColumnView that shows a TnTable: which there are, which the user has hidden,
 * and which one sorts. */
#pragma once

#include <gtk/gtk.h>

#include "app/table/row-list.h"

typedef struct {
  GtkColumnView *view;
  GMenu *menu, *sort_menu;
  GSimpleActionGroup *actions;
  GHashTable *visibility; /* "table/key" of each column that the user toggled, to a boolean */
  char *signature;        /* tells tables with other columns apart */
  GtkColumnViewColumn *sorting;
  gboolean descending;
} TnTableColumns;

void tn_table_columns_init(TnTableColumns *self, GtkColumnView *view);
void tn_table_columns_clear(TnTableColumns *self);

/* Returns whether the columns had to change, which empties `rows`. */
gboolean tn_table_columns_update(TnTableColumns *self, TnRowList *rows, const TnTable *table,
                                 const char *name);

/* Fills in the column and direction that the headers show. */
void tn_table_columns_get_sort(TnTableColumns *self, TnRowSort *sort);
