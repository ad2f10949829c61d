#include "analysis/table-writers.h"

#include "base/order.h"

typedef struct {
  guint first_child;
  guint next_sibling;
} Links;

static int get_weight_column(const TnTable *table) {
  for (guint i = 0; i < tn_table_get_n_columns(table); i++) {
    const TnColumn *column = tn_table_get_column(table, i);
    if ((column->flags & TN_COLUMN_WEIGHT) && column->kind >= TN_CELL_COUNT &&
        column->kind <= TN_CELL_TIME)
      return (int)i;
  }
  return -1;
}

static int compare_descending(gconstpointer left, gconstpointer right) {
  gint64 a = *(const gint64 *)left, b = *(const gint64 *)right;
  return TN_COMPARE(b, a);
}

static gint64 get_weight(const TnTable *table, guint row, int column) {
  gint64 weight = column >= 0 ? tn_table_get_row(table, row)[column].integer : 0;
  return weight != TN_UNKNOWN ? ABS(weight) : 0;
}

/* Of a tree, the heaviest rows say more than the first. */
static gint64 find_least_weight_shown(const TnTable *table, int column, guint max_rows) {
  guint n_rows = tn_table_get_n_rows(table);
  if (column < 0 || max_rows == 0 || n_rows <= max_rows)
    return 0;
  g_autofree gint64 *weights = g_new(gint64, n_rows);
  for (guint row = 0; row < n_rows; row++)
    weights[row] = get_weight(table, row, column);
  qsort(weights, n_rows, sizeof *weights, compare_descending);
  return weights[max_rows - 1];
}

static void list_depth_first(const TnTable *table, guint max_rows, GArray *rows) {
  int column = get_weight_column(table);
  gint64 least_weight = find_least_weight_shown(table, column, max_rows);
  g_autofree Links *links = g_new(Links, tn_table_get_n_rows(table));
  memset(links, 0xff, tn_table_get_n_rows(table) * sizeof *links);
  guint row = TN_NO_ROW;
  for (guint child = tn_table_get_n_rows(table); child-- > 0;) {
    guint parent = tn_table_get_parent(table, child);
    guint *first = parent != TN_NO_ROW ? &links[parent].first_child : &row;
    if (get_weight(table, child, column) >= least_weight) {
      links[child].next_sibling = *first;
      *first = child;
    }
  }
  for (guint depth = 0; row != TN_NO_ROW && rows->len < max_rows;) {
    g_array_append_vals(rows, &(TnListedRow){row, depth}, 1);
    if (links[row].first_child != TN_NO_ROW) {
      row = links[row].first_child;
      depth++;
      continue;
    }
    for (; depth > 0 && links[row].next_sibling == TN_NO_ROW; depth--)
      row = tn_table_get_parent(table, row);
    row = links[row].next_sibling;
  }
}

GArray *tn_table_list_rows(const TnTable *table, guint max_rows) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(TnListedRow));
  if (tn_table_is_tree(table))
    list_depth_first(table, max_rows, rows);
  else
    for (guint row = 0; row < MIN(tn_table_get_n_rows(table), max_rows); row++)
      g_array_append_vals(rows, &(TnListedRow){row}, 1);
  return rows;
}

void tn_table_write(const TnTable *self, TnFormat format, guint max_rows, FILE *out) {
  gboolean is_data = format == TN_FORMAT_CSV || format == TN_FORMAT_JSON;
  g_autoptr(GArray) rows = tn_table_list_rows(self, is_data ? G_MAXUINT : max_rows);
  if (format == TN_FORMAT_JSON)
    tn_table_write_json(self, rows, out);
  else if (format == TN_FORMAT_CSV)
    tn_table_write_csv(self, rows, out);
  else if (format == TN_FORMAT_MARKDOWN)
    tn_table_write_markdown(self, rows, out);
  else
    tn_table_write_for_people(self, rows, out);
}
