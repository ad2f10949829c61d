#include "app/table/row-list.h"

enum { NAME, BYTES };

static const TnColumn columns[] = {
    {"name", "Name", TN_CELL_TEXT},
    {"bytes", "Bytes", TN_CELL_BYTES, TN_COLUMN_WEIGHT},
};

static guint add(TnTable *table, guint parent, const char *name, gint64 bytes) {
  return tn_table_add_child(table, parent, (TnCell[]){{.text = name}, {bytes}});
}

static TnTable *new_tree(void) {
  TnTable *table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  guint main = add(table, TN_NO_ROW, "main", 80);
  add(table, TN_NO_ROW, "worker", 100);
  guint parse = add(table, main, "parse", 30);
  add(table, main, "write", 50);
  add(table, parse, "Token", TN_UNKNOWN);
  return table;
}

static void assert_shown(const TnRowOrder *order, const char *expected) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < order->shown->len; i++) {
    guint row = g_array_index(order->shown, guint, i);
    g_string_append_printf(names, "%s%.*s%s", i > 0 ? " " : "", order->depths[row], "..",
                           tn_table_get_row(order->table, row)[NAME].text);
  }
  g_assert_cmpstr(names->str, ==, expected);
}

static void test_sorts_siblings(void) {
  g_autoptr(TnTable) table = new_tree();
  g_autoptr(TnRowOrder) own = tn_row_order_new(table, &(TnRowSort){-1}, NULL);
  assert_shown(own, "main .parse ..Token .write worker");
  g_autoptr(TnRowOrder) sorted = tn_row_order_new(table, &(TnRowSort){BYTES, TRUE}, NULL);
  assert_shown(sorted, "worker main .write .parse ..Token");
  g_assert_cmpfloat(tn_row_order_get_weight(sorted, 0), ==, 0.8);
  g_assert_cmpfloat(tn_row_order_get_weight(sorted, 4), ==, 0);
}

static void test_find_keeps_the_rows_above(void) {
  g_autoptr(TnTable) table = new_tree();
  g_autoptr(TnRowOrder) order = tn_row_order_new(table, &(TnRowSort){-1, .find = "tOK"}, NULL);
  assert_shown(order, "main .parse ..Token");
  g_assert_cmpuint(order->n_matches, ==, 1);
}

static void test_folding_remembers_inner_rows(void) {
  g_autoptr(TnTable) table = new_tree();
  g_autoptr(TnRowOrder) order = tn_row_order_new(table, &(TnRowSort){-1}, NULL);
  g_assert_cmpuint(tn_row_order_toggle(order, 1), ==, 1);
  g_assert_cmpuint(tn_row_order_toggle(order, 0), ==, 2);
  assert_shown(order, "main worker");
  tn_row_order_toggle(order, 0);
  assert_shown(order, "main .parse .write worker");
}

static void test_deep_chain(void) {
  enum { DEPTH = 500000 };
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  for (guint row = TN_NO_ROW, depth = 1; depth <= DEPTH; depth++)
    row = add(table, row, depth == DEPTH ? "end" : "link", 1);
  g_autoptr(TnRowOrder) order = tn_row_order_new(table, &(TnRowSort){BYTES, .find = "end"}, NULL);
  g_assert_cmpuint(order->shown->len, ==, DEPTH);
}

/* The list announces its rows in steps, and a row may be folded between two of them. */
static void test_list_ends_with_every_row(void) {
  enum { CHILDREN = 1000 };
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  add(table, TN_NO_ROW, "first", 1);
  for (int i = 0; i < 2 * CHILDREN; i++)
    add(table, i < CHILDREN ? 0 : TN_NO_ROW, "other", 1);
  g_autoptr(TnRowOrder) order = tn_row_order_new(table, &(TnRowSort){-1}, NULL);
  g_autoptr(TnRowList) list = g_object_new(TN_TYPE_ROW_LIST, NULL);
  tn_row_list_set_order(list, order);
  tn_row_list_toggle(list, 0);
  g_assert_cmpuint(g_list_model_get_n_items(G_LIST_MODEL(list)), ==, 1);
  while (g_list_model_get_n_items(G_LIST_MODEL(list)) < CHILDREN + 1)
    g_main_context_iteration(NULL, TRUE);
  g_assert_cmpuint(tn_row_list_get_row(list, CHILDREN), ==, CHILDREN + CHILDREN);
  g_assert_cmpuint(tn_row_list_get_row(list, CHILDREN + 1), ==, TN_NO_ROW);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/row-order/sorts-siblings", test_sorts_siblings);
  g_test_add_func("/row-order/find-keeps-the-rows-above", test_find_keeps_the_rows_above);
  g_test_add_func("/row-order/folding-remembers-inner-rows", test_folding_remembers_inner_rows);
  g_test_add_func("/row-order/deep-chain", test_deep_chain);
  g_test_add_func("/row-list/ends-with-every-row", test_list_ends_with_every_row);
  return g_test_run();
}
