/* Source names, and timed calls beside allocations, on a recording that can be added up by eye. */
#include "base/time-units.h"
#include "stacks/shop.h"
#include "store/source-name.h"

#define BUILDER "System.Runtime.CompilerServices.AsyncTaskMethodBuilder.Start"
#define MACHINE "A.<Load>d__1.MoveNext"
static void test_source_names(void) {
  /* The class and the method, then the class and the name that the source has. */
  static const char *const cases[][4] = {
      {"A.Cart", "Add", "A.Cart", "A.Cart.Add"},
      {"A.Cart.<Load>d__3", "MoveNext", "A.Cart", "A.Cart.Load"},
      {"A.Cart<K>.<Load>d__3<T>", "MoveNext", "A.Cart<K>", "A.Cart<K>.Load<T>"},
      {"A.Cart.<Items>d__3", "System.IDisposable.Dispose", "A.Cart", "A.Cart.Items"},
      {"A.Cart.<B-IList<T>-All>d__3", "MoveNext", "A.Cart", "A.Cart.B.IList<T>.All"},
      {"A.Cart.<>c", "<Add>b__4_0", "A.Cart", "A.Cart.Add λ"},
      {"A.Cart.<>c__DisplayClass2_0<T>", "<Add>b__11", "A.Cart", "A.Cart.Add λ12"},
      {"A.Cart", "<.ctor>b__0_1", "A.Cart", "A.Cart..ctor λ2"},
      {"A.Cart.<>c.<<-ctor>b__0_1>d", "MoveNext", "A.Cart", "A.Cart..ctor λ2"},
      {"A.Cart", "<Add>g__check|7_0", "A.Cart", "A.Cart.Add.check"},
      {"A.Cart.<<Add>g__check|7_0>d<T>", "MoveNext", "A.Cart", "A.Cart.Add.check"},
      {"A.Cart.<>c", ".cctor", "A.Cart", "A.Cart.{closure}"},
      {"Program.<<Main>$>d__0", "MoveNext", "Program", "Program.Main"},
      {"Program.<>c", "<<Main>$>b__0_0", "Program", "Program.Main λ"},
      {"Program", "<Main>", "Program", "Program.{entry}"},
      {"A.Cart", "<Clone>$", "A.Cart", "A.Cart.<Clone>$"},
      {"A.<File>F12__Local", "Run", "A.<File>F12__Local", "A.<File>F12__Local.Run"},
      {"List<A.<B>d__1>", "Add", "List<A.<B>d__1>", "List<A.<B>d__1>.Add"},
      {"A.<<", "<", "A.<<", "A.<<.<"},
  };
  g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = g_strconcat(cases[i][0], ".", cases[i][1], NULL);
    TnFunction function = {name, strlen(cases[i][0])};
    tn_function_take_source_name(&function, texts);
    g_assert_cmpstr(function.name, ==, cases[i][3]);
    g_assert_cmpuint(function.class_length, ==, strlen(cases[i][2]));
  }
}

static void call(TnModel *model, const char *path, guint count, guint own_ms, guint blocked_ms) {
  TnSiteId site = tn_model_intern_site(model, 0, 0, scratch_stack(model, path));
  tn_model_add_fact(model, TN_FACT_CALL, 0, site, count, own_ms * TN_NS_PER_MS);
  if (blocked_ms > 0)
    tn_model_add_fact(model, TN_FACT_BLOCKED, 0, site, 1, blocked_ms * TN_NS_PER_MS);
}

/* Only A's methods pass the filter. */
static TnRecording *record(guint wait_ms) {
  TnModel *model =
      scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_CALLS | TN_CONTENTS_FILTERED_CALLS |
                        TN_CONTENTS_CALL_TIMES | TN_CONTENTS_BLOCKED_TIMES);
  allocate(model, 0, "A.Main Linq.Select A.Pick List.Grow", "Item[]", 100, 2);
  allocate(model, 0, "A.Main A.Load " BUILDER " " MACHINE, "Page", 40, 1);
  allocate(model, 0, "Pool.Start", "Thread", 24, 1);
  call(model, "A.Main", 1, 10, 0);
  call(model, "A.Main A.Pick", 5, 200, 0);
  call(model, "A.Main A.Load", 2, 5, 0);
  call(model, "A.Main A.Load " MACHINE, 2, 25 + wait_ms, wait_ms);
  call(model, MACHINE, 6, 60, 0);
  return scratch_model_finish(model);
}

static void test_one_tree(void) {
  g_autoptr(TnRecording) recording = record(300);
  g_autoptr(TnTable) tree = run_report("call-tree", recording, NULL, "leaves=functions");
  assert_rows(tree,
              "name calls inclusive_ms inclusive_running_ms inclusive_blocked_ms inclusive_bytes "
              "exclusive_bytes hot_path",
              "A.Main 1 540 240 300 240 0 1\n"
              " A.Load 2 330 30 300 40 40 1\n"
              " A.Pick 5 200 200 0 200 200 0\n"
              "A.Load 0 60 60 0 0 0 0\n"
              "[other code] 0 0 0 0 24 24 0\n");
}

static void test_functions(void) {
  g_autoptr(TnRecording) recording = record(300);
  g_autoptr(TnTable) by_time = run_report("functions", recording, NULL, "function=A.Load");
  assert_rows(by_time, "function calls exclusive_ms exclusive_running_ms exclusive_blocked_ms",
              "A.Load 2 390 90 300\nA.Main 0 0 0 0\n");
  g_autoptr(TnTable) waits = run_report("flame", recording, NULL, "measure=blocked");
  assert_rows(waits, "name inclusive_blocked_ms", "A.Main 300\n A.Load 300\n");
}

static void test_allocations_keep_every_frame(void) {
  g_autoptr(TnRecording) recording = record(300);
  g_autoptr(TnTable) tree =
      run_report("call-tree", recording, NULL, "measure=allocated leaves=functions");
  assert_rows(tree, "name inclusive_bytes",
              "A.Main 240\n Linq.Select 200\n  A.Pick 200\n   List.Grow 200\n A.Load 40\n"
              "Pool.Start 24\n");
  g_assert_cmpint(tn_table_find_column(tree, "inclusive_ms"), ==, -1);
  g_autoptr(TnTable) stacks = run_report("stacks", recording, NULL, "");
  assert_rows(stacks, "type bytes", "Item[] 200\nPage 40\nThread 24\n");
}

static void test_row_selects_time_and_bytes(void) {
  g_autoptr(TnRecording) recording = record(300);
  g_autoptr(TnTable) tree = run_report("call-tree", recording, NULL, "leaves=functions");
  g_autoptr(TnSelection) link = tn_table_dup_link(tree, 2);
  TnQuery query = {recording, NULL, link};
  g_autoptr(TnTable) narrowed = tn_report_run(tn_report_find("call-tree"), &query, NULL);
  assert_rows(narrowed, "name inclusive_ms inclusive_bytes", "A.Main 200 200\n A.Pick 200 200\n");
  g_autoptr(TnTable) types = tn_report_run(tn_report_find("allocations"), &query, NULL);
  assert_rows(types, "type bytes", "Item[] 200\n");
}

static void test_comparison(void) {
  g_autoptr(TnRecording) older = record(300);
  g_autoptr(TnRecording) newer = record(450);
  g_autoptr(TnTable) table = run_report("compare", newer, older, "");
  assert_rows(table,
              "name exclusive_ms_delta inclusive_blocked_ms_delta inclusive_running_ms_delta",
              "A.Load 150 150 0\nA.Main 0 150 0\n");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/calls/source-names", test_source_names);
  g_test_add_func("/calls/one-tree", test_one_tree);
  g_test_add_func("/calls/functions", test_functions);
  g_test_add_func("/calls/every-frame", test_allocations_keep_every_frame);
  g_test_add_func("/calls/row-link", test_row_selects_time_and_bytes);
  g_test_add_func("/calls/comparison", test_comparison);
  return g_test_run();
}
