#include "app/table/table-columns.h"

#include "app/base/widgets.h"
#include "app/table/cell-widget.h"

/* For the keyboard, which cannot reach the headers. Chosen again, a column sorts the other way. */
TN_DEFINE_ACTION(sort_action, TnTableColumns) {
  g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(
      gtk_column_view_get_columns(self->view), g_variant_get_uint32(parameter));
  gboolean descends = column == self->sorting && !self->descending;
  gtk_column_view_sort_by_column(self->view, column,
                                 descends ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
}

void tn_table_columns_init(TnTableColumns *self, GtkColumnView *view) {
  self->view = view;
  self->menu = g_menu_new();
  self->sort_menu = g_menu_new();
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions),
                                  &(GActionEntry){"sort", sort_action, "u"}, 1, self);
  self->visibility = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void tn_table_columns_clear(TnTableColumns *self) {
  g_clear_object(&self->menu);
  g_clear_object(&self->sort_menu);
  g_clear_object(&self->actions);
  g_clear_pointer(&self->visibility, g_hash_table_unref);
  g_clear_pointer(&self->signature, g_free);
}

static TnColumnLook *get_look(GtkColumnViewColumn *column) {
  return tn_cell_factory_get_look(gtk_column_view_column_get_factory(column));
}

/* GTK 4.8 does not tell which column sorts, so each column's sorter notes when it is asked. */
static int note_column(gconstpointer a, gconstpointer b, gpointer column) {
  TnTableColumns *self = g_object_get_data(column, "columns");
  self->sorting = column;
  return -1;
}

void tn_table_columns_get_sort(TnTableColumns *self, TnRowSort *sort) {
  GtkColumnViewColumn *before = g_steal_pointer(&self->sorting);
  sort->descending =
      gtk_sorter_compare(gtk_column_view_get_sorter(self->view), self->menu, self->actions) > 0;
  sort->column = self->sorting != NULL ? (int)get_look(self->sorting)->column : -1;
  if (self->sorting != before && self->sorting != NULL && get_look(self->sorting)->is_figure) {
    sort->descending = TRUE;
    gtk_column_view_sort_by_column(self->view, self->sorting, GTK_SORT_DESCENDING);
  }
  self->descending = sort->descending;
}

static void on_visible(GtkColumnViewColumn *column, GParamSpec *property, TnTableColumns *self) {
  g_hash_table_insert(self->visibility, g_strdup(g_object_get_data(G_OBJECT(column), "id")),
                      GINT_TO_POINTER(gtk_column_view_column_get_visible(column)));
}

static void add_toggle(TnTableColumns *self, GtkColumnViewColumn *column, char *id,
                       gboolean by_default) {
  gpointer chosen;
  gboolean was_chosen = g_hash_table_lookup_extended(self->visibility, id, NULL, &chosen);
  gtk_column_view_column_set_visible(column, was_chosen ? GPOINTER_TO_INT(chosen) : by_default);
  g_object_set_data_full(G_OBJECT(column), "id", id, g_free);
  g_signal_connect(column, "notify::visible", G_CALLBACK(on_visible), self);

  g_autofree char *name = g_strdup_printf("columns.show-%u", get_look(column)->column);
  g_autoptr(GPropertyAction) action =
      g_property_action_new(strchr(name, '.') + 1, column, "visible");
  g_action_map_add_action(G_ACTION_MAP(self->actions), G_ACTION(action));
  tn_menu_append_target(self->menu, gtk_column_view_column_get_title(column), name, NULL);
  gtk_column_view_column_set_header_menu(column, G_MENU_MODEL(self->menu));
}

static void add_column(TnTableColumns *self, TnRowList *rows, const TnTable *table, guint index,
                       const char *name) {
  const TnColumn *info = tn_table_get_column(table, index);
  TnColumnLook look = tn_column_look_for(table, index);
  g_autoptr(GtkColumnViewColumn) column =
      gtk_column_view_column_new(_(info->title), tn_cell_factory_new(rows, &look));

  g_object_set_data(G_OBJECT(column), "columns", self);
  g_autoptr(GtkSorter) sorter = GTK_SORTER(gtk_custom_sorter_new(note_column, column, NULL));
  gtk_column_view_column_set_sorter(column, sorter);
  gtk_column_view_column_set_resizable(column, TRUE);
  gtk_column_view_column_set_expand(
      column, look.expands || (!look.is_heading && !look.is_figure && index == 0));
  add_toggle(self, column, g_strconcat(name, "/", info->key, NULL),
             !(info->flags & TN_COLUMN_DETAIL));
  tn_menu_append_target(
      self->sort_menu, _(info->title), "columns.sort",
      g_variant_new_uint32(g_menu_model_get_n_items(G_MENU_MODEL(self->sort_menu))));
  gtk_column_view_append_column(self->view, column);
  if (look.is_figure) { /* GTK has no way to align a title but through its widgets */
    GtkWidget *title =
        gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(self->view)));

    gtk_widget_set_direction(gtk_widget_get_first_child(title), GTK_TEXT_DIR_RTL);
    gtk_widget_set_halign(gtk_widget_get_first_child(title), GTK_ALIGN_START);
  }
}

static char *dup_signature(const TnTable *table, const char *name) {
  GString *text = g_string_new(name);
  g_string_append_printf(text, " %d %d", tn_table_is_tree(table), tn_table_get_n_rows(table) > 0);
  for (guint i = 0; i < tn_table_get_n_columns(table); i++) {
    const TnColumn *info = tn_table_get_column(table, i);
    g_string_append_printf(text, " %s %s %d %d", info->key, info->title, info->kind, info->flags);
  }
  return g_string_free(text, FALSE);
}

/* Never narrows, so that columns hold still while a recording grows. */
static void widen(TnTableColumns *self, const TnTable *table) {
  GListModel *columns = gtk_column_view_get_columns(self->view);
  for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    TnColumnLook wanted = tn_column_look_for(table, get_look(column)->column);
    if (wanted.text_chars > get_look(column)->text_chars)
      *get_look(column) = wanted;
  }
}

gboolean tn_table_columns_update(TnTableColumns *self, TnRowList *rows, const TnTable *table,
                                 const char *name) {
  g_autofree char *before = self->signature;
  self->signature = table != NULL ? dup_signature(table, name) : NULL;
  if (g_strcmp0(before, self->signature) == 0) {
    widen(self, table);
    return FALSE;
  }
  tn_row_list_set_order(rows, NULL);
  gtk_column_view_sort_by_column(self->view, NULL, GTK_SORT_ASCENDING);
  self->sorting = NULL;
  g_menu_remove_all(self->menu);
  g_menu_remove_all(self->sort_menu);
  GListModel *columns = gtk_column_view_get_columns(self->view);
  while (g_list_model_get_n_items(columns) > 0) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, 0);
    gtk_column_view_remove_column(self->view, column);
  }
  for (guint i = 0; table != NULL && i < tn_table_get_n_columns(table); i++)
    if (tn_column_is_listed(tn_table_get_column(table, i)))
      add_column(self, rows, table, i, name);
  return TRUE;
}
