#include "app/table/table-columns.h"

#include "app/base/state.h"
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

void tn_table_columns_init(TnTableColumns *self, GtkColumnView *view,
                           void (*chosen)(gpointer owner), gpointer owner) {
  *self = (TnTableColumns){view, .chosen = chosen, .owner = owner};
  self->menu = g_menu_new();
  self->sort_menu = g_menu_new();
  self->actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(self->actions),
                                  &(GActionEntry){"sort", sort_action, "u"}, 1, self);
}

void tn_table_columns_clear(TnTableColumns *self) {
  g_clear_object(&self->menu);
  g_clear_object(&self->sort_menu);
  g_clear_object(&self->actions);
  g_clear_pointer(&self->signature, g_free);
}

static TnColumnLook *get_look(GtkColumnViewColumn *column) {
  return tn_cell_factory_get_look(gtk_column_view_column_get_factory(column));
}

static const char *get_id(GtkColumnViewColumn *column) {
  return column != NULL ? g_object_get_data(G_OBJECT(column), "id") : NULL;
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
  if (self->is_fitting)
    return;
  tn_state_set_choice(get_id(column), gtk_column_view_column_get_visible(column));
  self->chosen(self->owner);
}

static void add_toggle(TnTableColumns *self, GtkColumnViewColumn *column, char *id) {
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
  add_toggle(self, column, g_strconcat(name, "/", info->key, NULL));
  tn_menu_append_target(
      self->sort_menu, _(info->title), "columns.sort",
      g_variant_new_uint32(g_menu_model_get_n_items(G_MENU_MODEL(self->sort_menu))));
  gtk_column_view_append_column(self->view, column);
  /* GTK has no way to align or measure a title but through its widgets. */
  GtkWidget *title = gtk_widget_get_first_child(
      gtk_widget_get_last_child(gtk_widget_get_first_child(GTK_WIDGET(self->view))));
  g_object_set_data(G_OBJECT(column), "title", title);
  if (look.is_figure) {
    gtk_widget_set_direction(title, GTK_TEXT_DIR_RTL);
    gtk_widget_set_halign(title, GTK_ALIGN_START);
  }
}

/* A detail that repeats a title is clear only in a row's details, after the figure it belongs to.
 * And a hidden column costs GTK 4.8 a widget in every row. */
static gboolean is_offered(const TnTable *table, guint index) {
  const TnColumn *info = tn_table_get_column(table, index);
  for (guint i = 0; i < index && (info->flags & TN_COLUMN_DETAIL); i++) {
    const TnColumn *earlier = tn_table_get_column(table, i);
    if (tn_column_is_listed(earlier) && g_str_equal(earlier->title, info->title))
      return FALSE;
  }
  return tn_column_is_listed(info);
}

static char *dup_signature(const TnTable *table, const char *name) {
  GString *text = g_string_new(name);
  g_string_append_printf(text, " %d %d", tn_table_is_tree(table), tn_table_get_n_rows(table) > 0);
  for (guint i = 0; i < tn_table_get_n_columns(table); i++) {
    const TnColumn *info = tn_table_get_column(table, i);
    /* Which figures are worth showing may follow the selection. */
    TnColumnFlags flags = info->flags & ~(info->kind == TN_CELL_BYTES ? TN_COLUMN_DETAIL : 0);
    g_string_append_printf(text, " %s %s %d %d", info->key, info->title, info->kind, flags);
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
    get_look(column)->is_detail = wanted.is_detail;
  }
}

static void sort_again(TnTableColumns *self, const char *id) {
  GListModel *columns = gtk_column_view_get_columns(self->view);
  for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    if (g_strcmp0(get_id(column), id) != 0)
      continue;
    gtk_column_view_sort_by_column(self->view, column,
                                   self->descending ? GTK_SORT_DESCENDING : GTK_SORT_ASCENDING);
    self->sorting = column;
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
  g_autofree char *sorted_id = g_strdup(get_id(self->sorting));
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
    if (is_offered(table, i))
      add_column(self, rows, table, i, name);
  sort_again(self, sorted_id);
  return TRUE;
}

typedef struct {
  GtkColumnViewColumn *column;
  int width; /* 0 if it is not to show */
  TnColumnWorth worth;
  gboolean is_granted;
} Claim;

static Claim make_claim(TnTableColumns *self, guint index) {
  g_autoptr(GtkColumnViewColumn) column =
      g_list_model_get_item(gtk_column_view_get_columns(self->view), index);
  int choice = tn_state_get_choice(get_id(column));
  Claim claim = {column, 0,
                 choice > 0 || column == self->sorting ? TN_WORTH_ALL : get_look(column)->worth};
  if (choice == 0 || (choice < 0 && get_look(column)->is_detail))
    return claim;
  gtk_widget_measure(g_object_get_data(G_OBJECT(column), "title"), GTK_ORIENTATION_HORIZONTAL, -1,
                     NULL, &claim.width, NULL, NULL);
  claim.width = tn_cell_factory_get_fair_width(gtk_column_view_column_get_factory(column),
                                               gtk_widget_get_last_child(GTK_WIDGET(self->view)),
                                               claim.width);
  return claim;
}

/* The worthiest first, each if it still fits. Returns how many do not. */
static guint grant_claims(Claim *claims, guint n_claims, int room) {
  guint n_refused = 0;
  for (int worth = TN_WORTH_ALL; worth >= TN_WORTH_LITTLE; worth--)
    for (Claim *claim = claims; claim < claims + n_claims; claim++) {
      if ((int)claim->worth != worth || claim->width == 0)
        continue;
      claim->is_granted = worth == TN_WORTH_ALL || claim->width <= room;
      room -= claim->is_granted ? claim->width : 0;
      n_refused += !claim->is_granted;
    }
  return n_refused;
}

guint tn_table_columns_fit(TnTableColumns *self, int width) {
  guint n_columns = g_list_model_get_n_items(gtk_column_view_get_columns(self->view));
  g_autofree Claim *claims = g_new(Claim, n_columns);
  for (guint i = 0; i < n_columns; i++)
    claims[i] = make_claim(self, i);
  guint n_refused = grant_claims(claims, n_columns, width);
  if (n_refused > 0)
    n_refused = grant_claims(claims, n_columns, width - TN_MORE_COLUMNS_WIDTH);
  self->is_fitting = TRUE;
  for (guint i = 0; i < n_columns; i++)
    gtk_column_view_column_set_visible(claims[i].column, claims[i].is_granted);
  self->is_fitting = FALSE;
  return n_refused;
}

gboolean tn_table_columns_is_shown(TnTableColumns *self, guint table_column) {
  GListModel *columns = gtk_column_view_get_columns(self->view);
  for (guint i = 0; i < g_list_model_get_n_items(columns); i++) {
    g_autoptr(GtkColumnViewColumn) column = g_list_model_get_item(columns, i);
    if (get_look(column)->column == table_column)
      return gtk_column_view_column_get_visible(column);
  }
  return FALSE;
}
