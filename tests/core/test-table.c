#include "analysis/table-output.h"

static const TnColumn columns[] = {
    {"name", "Name", TN_CELL_TEXT, 0, TN_FACET_TYPE},
    {"bytes", "Bytes", TN_CELL_BYTES, TN_COLUMN_WEIGHT | TN_COLUMN_ESTIMATE},
    {"pause_ms", "Pause", TN_CELL_TIME, TN_COLUMN_DETAIL},
    {"thread", NULL, TN_CELL_ID, TN_COLUMN_HIDDEN, TN_FACET_THREAD},
};

static guint add(TnTable *table, guint parent, const char *name, gint64 bytes) {
  TnCell cells[] = {{.text = name}, {.integer = bytes}, {.integer = 1500}, {.integer = 9}};
  return tn_table_add_child(table, parent, cells);
}

static void assert_written(const TnTable *table, TnFormat format, guint max_rows,
                           const char *expected) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  tn_table_write(table, format, max_rows, out);
  fclose(out);
  g_assert_cmpstr(text, ==, expected);
  free(text);
}

static void test_names_stay_text(void) {
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  add(table, TN_NO_ROW, "=1+\"2\",\n\x1b[2J\\", TN_UNKNOWN);
  assert_written(table, TN_FORMAT_CSV, 0,
                 "depth,name,bytes,pause_ms\n0,\"'=1+\"\"2\"\",\n\x1b[2J\\\",,0.0015\n");
  assert_written(table, TN_FORMAT_JSON, 0,
                 "[\n  {\"depth\": 0, \"name\": \"=1+\\\"2\\\",\\u000a\\u001b[2J\\\\\", "
                 "\"bytes\": null, \"pause_ms\": 0.0015}\n]\n");
  assert_written(table, TN_FORMAT_TABLE, 9, "Name           Bytes\n=1+\"2\",␊␛[2J\\      –\n");
}

static void test_tree_keeps_heaviest_rows(void) {
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  guint first = add(table, TN_NO_ROW, "A", 600), second = add(table, TN_NO_ROW, "B", 400);
  add(table, first, "A1", 1);
  add(table, second, "B1", 400);
  tn_table_set_estimated(table);
  assert_written(table, TN_FORMAT_TABLE, 3,
                 "Name   Bytes\nA     ~600 B\nB     ~400 B\n  B1  ~400 B\n"
                 "Showing 3 of 4 rows; --top or --format gives more.\n"
                 "Figures marked ~ are estimates from samples.\n");
}

static void test_link(void) {
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  add(table, TN_NO_ROW, "A", 1);
  tn_selection_set(tn_table_get_common_link(table), TN_FACET_SNAPSHOT, 2);
  g_autoptr(TnSelection) expected = tn_selection_new();
  tn_selection_set(expected, TN_FACET_SNAPSHOT, 2);
  tn_selection_set(expected, TN_FACET_THREAD, 9);
  g_autoptr(TnSelection) link = tn_table_dup_link(table, 0);
  g_assert_false(tn_selection_equal(link, expected));
  tn_selection_add_pattern(expected, TN_FACET_TYPE, "A");
  g_assert_true(tn_selection_equal(link, expected));
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/table/names-stay-text", test_names_stay_text);
  g_test_add_func("/table/tree-keeps-heaviest-rows", test_tree_keeps_heaviest_rows);
  g_test_add_func("/table/link", test_link);
  return g_test_run();
}
