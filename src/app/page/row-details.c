#include "app/page/row-details.h"

#include "analysis/units.h"
#include "app/base/widgets.h"
#include "app/table/column-look.h"

enum { MAX_ITEMS = 120, MAX_ITEM_BYTES = 300 };

static gboolean is_list(TnCellKind kind) {
  return kind == TN_CELL_STACK || kind == TN_CELL_TEXTS || kind == TN_CELL_TABLE;
}

/* The steps of a path from a root, which no column has room for. */
static gboolean is_route(const TnColumn *column) {
  return g_str_equal(column->key, "route");
}

/* The allocators follow the details, and a route has the types and fields of its steps. */
static gboolean is_told_otherwise(const TnTable *table, const TnColumn *column) {
  int route = tn_table_find_column(table, "route");
  if (column->kind == TN_CELL_TEXTS && route >= 0)
    return tn_column_is_listed(tn_table_get_column(table, route));
  return g_str_equal(column->key, "allocated_by");
}

static char **dup_items(const TnTable *table, guint row, guint column) {
  if (!is_route(tn_table_get_column(table, column)))
    return tn_table_dup_cell_items(table, row, column);
  g_autofree char *route = tn_table_format_cell(table, row, column);
  return g_regex_split_simple(" (?=→ )", route, 0, 0);
}

static GtkWidget *new_list(char **items, gboolean is_stack) {
  g_autoptr(GString) text = g_string_new(NULL);
  guint count = g_strv_length(items);
  for (guint i = 0; i < MIN(count, MAX_ITEMS); i++) {
    g_autofree char *line = is_stack ? tn_shorten_function_name(items[i]) : g_strdup(items[i]);
    g_autofree char *cut = tn_dup_cut_text(line, MAX_ITEM_BYTES);
    g_string_append_printf(text, "%s%s", i > 0 ? "\n" : "", cut);
  }
  if (count > MAX_ITEMS) {
    g_string_append_c(text, '\n');
    g_string_append_printf(text, _("and %u more"), count - MAX_ITEMS);
  }
  GtkWidget *label = tn_paragraph_new(text->str, "lines");
  pango_attr_list_insert(gtk_label_get_attributes(GTK_LABEL(label)),
                         pango_attr_line_height_new(1.1));
  gtk_label_set_selectable(GTK_LABEL(label), TRUE);
  return label;
}

static void add_list(GtkBox *box, const TnTable *table, guint row, guint column) {
  const TnColumn *info = tn_table_get_column(table, column);
  g_auto(GStrv) items = dup_items(table, row, column);
  g_autofree char *all = items != NULL ? g_strjoinv("", items) : NULL;
  if (all == NULL || *all == '\0')
    return;
  gtk_box_append(box, tn_label_new(_(info->title), "section", PANGO_ELLIPSIZE_END));
  gtk_box_append(box, new_list(items, info->kind == TN_CELL_STACK));
}

static void add_figure(GtkBox *box, const TnTable *table, guint row, guint column) {
  g_autofree char *text = tn_table_format_cell(table, row, column);
  if (*text == '\0')
    return;
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *title =
      tn_label_new(_(tn_table_get_column(table, column)->title), "dim-label", PANGO_ELLIPSIZE_NONE);
  g_autofree char *cut = tn_dup_cut_text(text, MAX_ITEM_BYTES);
  GtkWidget *value = tn_paragraph_new(cut, "numeric");
  gtk_label_set_yalign(GTK_LABEL(title), 0);
  g_object_set(value, "hexpand", TRUE, "xalign", 1.0, "selectable", TRUE, NULL);
  gtk_box_append(GTK_BOX(line), title);
  gtk_box_append(GTK_BOX(line), value);
  gtk_box_append(box, line);
}

static char *dup_title(const TnTable *table, guint row) {
  int column = tn_table_find_name_column(table);
  if (column >= 0 && !is_list(tn_table_get_column(table, column)->kind) &&
      tn_table_get_column(table, 0)->kind != TN_CELL_ID)
    return tn_table_format_cell(table, row, column);
  if (is_list(tn_table_get_column(table, 0)->kind))
    return g_strdup(_("Details"));
  g_autofree char *first = tn_table_format_cell(table, row, 0);
  return g_strdup_printf("%s %s", _(tn_table_get_column(table, 0)->title), first);
}

gboolean tn_row_details_fill(GtkLabel *title, GtkBox *lists, TnTableView *view) {
  guint row = tn_table_view_get_selected_row(view);
  if (row == TN_NO_ROW)
    return FALSE;
  const TnTable *table = tn_table_view_get_order(view)->table;
  g_autofree char *name = dup_title(table, row);
  tn_label_show_text(title, name);
  tn_label_wrap_at_dots(title);
  tn_box_clear(lists);
  for (gboolean wants_lists = FALSE; wants_lists <= TRUE; wants_lists++)
    for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
      const TnColumn *info = tn_table_get_column(table, column);
      if (!tn_column_is_listed(info) || (is_list(info->kind) || is_route(info)) != wants_lists ||
          is_told_otherwise(table, info))
        continue;
      if (wants_lists)
        add_list(lists, table, row, column);
      else if (((info->flags & TN_COLUMN_WEIGHT) || !tn_table_view_shows_column(view, column)) &&
               !tn_cell_is_unknown(tn_table_get_row(table, row)[column], info->kind))
        add_figure(lists, table, row, column);
    }
  return gtk_widget_get_first_child(GTK_WIDGET(lists)) !=
         gtk_widget_get_last_child(GTK_WIDGET(lists));
}

char *tn_table_dup_row_text(const TnTable *table, guint row) {
  GString *text = g_string_new(NULL);
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    const TnColumn *info = tn_table_get_column(table, column);
    if (!tn_column_is_listed(info))
      continue;
    g_auto(GStrv) items = is_list(info->kind) ? tn_table_dup_cell_items(table, row, column) : NULL;
    g_autofree char *value =
        items != NULL ? g_strjoinv("\n  ", items) : tn_table_format_cell(table, row, column);
    g_string_append_printf(text, "%s:%s%s\n", _(info->title), items != NULL ? "\n  " : " ", value);
  }
  return g_string_free(text, FALSE);
}
