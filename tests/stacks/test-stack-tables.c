#include "analysis/facts.h"
#include "analysis/stacks/call-tree.h"
#include "stacks/shop.h"

static TnRecording *shop, *newer_shop;

static void test_stacks_merge_equal_names(void) {
  g_autoptr(TnTable) table = run_report("stacks", shop, NULL, "");
  assert_rows(table, "type frames objects bytes",
              "Byte[] (System.List.Grow<App.Cart.Add<App.P.Main) 1 1000\n"
              "Byte[] (System.List.Grow<App.W.Run) 2 400\n"
              "Order (App.Cart.Add<App.P.Main) 6 300\n"
              "Node (App.Json.Parse<App.Json.Value<App.Json.Parse<App.P.Main) 3 150\n"
              "Node (App.Json.Parse<App.P.Main) 2 100\n"
              "Order () 1 24\n");
}

static void test_call_tree(void) {
  g_autoptr(TnTable) table = run_report("call-tree", shop, NULL, "");
  assert_rows(table,
              "name inclusive_bytes exclusive_bytes inclusive_objects calls inclusive_ms "
              "exclusive_ms new_functions inclusive_assemblies hot_path",
              "App.P.Main 1550 0 12 1 31 1 3 1 1\n"
              " App.Cart.Add 1300 300 7 5 16 16 2 1 1\n"
              "  System.List.Grow 1000 1000 1 0 0 0 1 0 1\n"
              "   Byte[] 1000 1000 1 0 0 0 0 0 0\n"
              "  Order 300 300 6 0 0 0 0 0 0\n"
              "  Collections 0 0 0 0 0 0 0 1 0\n"
              " App.Json.Parse 250 100 5 2 14 2 0 0 0\n"
              "  App.Json.Value 150 0 3 4 12 4 0 0 0\n"
              "   App.Json.Parse 150 150 3 3 8 8 0 0 0\n"
              "    Node 150 150 3 0 0 0 0 0 0\n"
              "  Node 100 100 2 0 0 0 0 0 0\n"
              "App.W.Run 400 0 2 0 0 0 0 0 0\n"
              " System.List.Grow 400 400 2 0 0 0 0 0 0\n"
              "  Byte[] 400 400 2 0 0 0 0 0 0\n"
              "[no stack] 24 24 1 0 0 0 0 0 0\n"
              " Order 24 24 1 0 0 0 0 0 0\n");
  /* Parse ran before Add, although it weighs less. */
  g_assert_cmpint(get_cell(table, 6, "order").integer, <, get_cell(table, 1, "order").integer);
}

static void test_call_tree_by_thread(void) {
  g_autoptr(TnTable) table =
      run_report("call-tree", shop, NULL, "threads=apart leaves=functions type=Byte[]");
  assert_rows(table, "name inclusive_bytes",
              "Thread 10 1000\n"
              " App.P.Main 1000\n"
              "  App.Cart.Add 1000\n"
              "   System.List.Grow 1000\n"
              "Thread 11 400\n"
              " App.W.Run 400\n"
              "  System.List.Grow 400\n");
  g_assert_cmpint(tn_table_find_column(table, "calls"), ==, -1);
}

static void test_my_code(void) {
  g_autoptr(TnTable) tree = run_report("flame", shop, NULL, "my-code=yes type=Byte[]");
  assert_rows(tree, "name inclusive_bytes",
              "App.P.Main 1000\n"
              " App.Cart.Add 1000\n"
              "  Byte[] 1000\n"
              "App.W.Run 400\n"
              " Byte[] 400\n");
  g_autoptr(TnTable) list = run_report("functions", shop, NULL, "my-code=yes type=Byte[]");
  assert_rows(list, "function exclusive_bytes", "App.Cart.Add 1000\nApp.W.Run 400\nApp.P.Main 0\n");
}

static void test_bottom_up(void) {
  g_autoptr(TnTable) table = run_report("flame", shop, NULL, "direction=bottom-up type=!Order");
  assert_rows(table, "name inclusive_bytes",
              "Byte[] 1400\n"
              " System.List.Grow 1400\n"
              "  App.Cart.Add 1000\n"
              "   App.P.Main 1000\n"
              "  App.W.Run 400\n"
              "Node 250\n"
              " App.Json.Parse 250\n"
              "  App.Json.Value 150\n"
              "   App.Json.Parse 150\n"
              "    App.P.Main 150\n"
              "  App.P.Main 100\n");
}

static void test_folded_recursion(void) {
  g_autoptr(TnTable) table = run_report("flame", shop, NULL, "recursion=fold measure=calls");
  assert_rows(table, "name calls inclusive_ms exclusive_ms",
              "App.P.Main 1 31 1\n"
              " App.Cart.Add 5 16 16\n"
              " App.Json.Parse 5 14 10\n"
              "  App.Json.Value 4 4 4\n");
}

static void test_light_rows_are_gathered(void) {
  g_autoptr(TnSelection) selection = tn_selection_new();
  g_autoptr(TnTable) table = tn_call_tree_new_table(&(TnQuery){shop, NULL, selection},
                                                    &(TnCallTreeSpec){.max_rows = 3}, NULL);
  assert_rows(table, "name inclusive_bytes",
              "App.P.Main 1550\n"
              " App.Cart.Add 1300\n"
              "  System.List.Grow 1000\n"
              " [1 more] 250\n"
              "[2 more] 424\n");
}

static void test_links_select_what_rows_show(void) {
  g_autoptr(TnTable) table = run_report("flame", shop, NULL, "threads=apart leaves=functions");
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    if (get_cell(table, row, "name").text[0] == '[')
      continue;
    g_autoptr(TnSelection) link = tn_table_dup_link(table, row);
    g_autoptr(TnWeights) weights =
        tn_weights_new(&(TnQuery){shop, NULL, link}, TN_MEASURE_ALLOCATED, NULL);
    g_assert_cmpint(weights->total.amount, ==, get_cell(table, row, "inclusive_bytes").integer);
  }
}

static void test_functions_count_recursion_once(void) {
  g_autoptr(TnTable) table = run_report("functions", shop, NULL, "measure=calls function=App.P.*");
  assert_rows(table,
              "function calls calls_made inclusive_ms exclusive_ms inclusive_bytes exclusive_bytes",
              "App.Cart.Add 5 0 16 16 1300 300\n"
              "App.Json.Parse 5 4 14 10 250 250\n"
              "App.Json.Value 4 3 12 4 150 0\n"
              "App.P.Main 1 7 31 1 1550 0\n"
              "System.List.Grow 0 0 0 0 1000 1000\n");
}

static void test_untimed_calls_and_samples(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_CALLS | TN_CONTENTS_CPU_SAMPLES);
  TnSiteId site = tn_model_intern_site(model, 0, 0, scratch_stack(model, "A.Outer A.Inner"));
  tn_model_add_fact(model, TN_FACT_CALL, 0, site, 3, 0);
  tn_model_add_fact(model, TN_FACT_CPU_SAMPLE, 0, site, 7, 0);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_autoptr(TnTable) table = run_report("functions", recording, NULL, "");
  assert_rows(table, "function calls inclusive_ms inclusive_samples exclusive_samples",
              "A.Inner 3 ? 7 7\nA.Outer 0 ? 7 0\n");
}

static void test_loads_without_stacks_are_no_zeros(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_ASSEMBLIES);
  allocate(model, 0, "A.Main", "Order", 40, 1);
  TnTypeId assembly = tn_model_add_type(model, "A", NULL, TN_TYPE_LABEL);
  tn_model_add_fact(model, TN_FACT_ASSEMBLY_LOAD, 0, tn_model_intern_site(model, assembly, 0, 0), 1,
                    0);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_autoptr(TnTable) table = run_report("call-tree", recording, NULL, "");
  assert_rows(table, "name", "A.Main\n Order\n");
  g_assert_cmpint(tn_table_find_column(table, "inclusive_assemblies"), ==, -1);
}

static void test_modules(void) {
  g_autoptr(TnTable) modules = run_report("modules", shop, NULL, "");
  assert_rows(modules, "module inclusive_bytes exclusive_bytes calls",
              "System 1400 1400 0\nApp 1950 550 15\n[no stack] 24 24 0\n");
  g_autoptr(TnTable) classes = run_report("modules", shop, NULL, "unit=class type=Node");
  assert_rows(classes, "class inclusive_bytes exclusive_bytes", "App.Json 250 250\nApp.P 250 0\n");
}

static void test_callers(void) {
  g_autoptr(TnTable) table = run_report("callers", shop, NULL, "function=App.Json.Parse");
  assert_rows(table, "role name inclusive_bytes exclusive_bytes calls",
              "function App.Json.Parse 250 250 5\n"
              "caller App.P.Main 250 100 2\n"
              "caller App.Json.Value 150 150 3\n"
              "type Node 250 250 0\n"
              "callee App.Json.Value 150 0 4\n");
  g_autoptr(TnTable) busiest = run_report("callers", shop, NULL, "");
  assert_rows(busiest, "role name inclusive_bytes",
              "function System.List.Grow 1400\n"
              "caller App.Cart.Add 1000\n"
              "caller App.W.Run 400\n"
              "type Byte[] 1400\n");
}

static void test_no_stack_is_named_and_selects_nothing(gconstpointer report) {
  g_autoptr(TnTable) table = run_report(report, shop, shop, "unchanged=show");
  g_autoptr(TnSelection) nothing = tn_selection_new();
  guint n_found = 0;
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    gboolean has_no_stack = g_strcmp0(tn_table_get_row(table, row)[0].text, "[no stack]") == 0;
    g_autoptr(TnSelection) link = tn_table_dup_link(table, row);
    g_assert_cmpint(tn_selection_equal(link, nothing), ==, has_no_stack);
    n_found += has_no_stack;
  }
  g_assert_cmpuint(n_found, ==, 1);
}

static void test_compare(void) {
  g_autoptr(TnTable) functions = run_report("compare", newer_shop, shop, "");
  assert_rows(functions,
              "name old_exclusive_bytes new_exclusive_bytes exclusive_bytes_delta "
              "inclusive_bytes_delta calls_delta calls_made_delta",
              "App.Json.Parse 250 0 -250 -250 -5 -4\n"
              "App.Cart.Add 300 460 160 160 4 0\n"
              "App.P.Main 0 0 0 -90 0 2\n"
              "App.Json.Value 0 0 0 -150 -4 -3\n");
  g_autoptr(TnTable) types = run_report("compare", newer_shop, shop, "names=types unchanged=show");
  assert_rows(types, "name old_inclusive_bytes new_inclusive_bytes inclusive_objects_delta",
              "Node 250 0 -5\nOrder 324 484 4\nByte[] 1400 1400 0\n");
  g_autoptr(TnTable) callers = run_report("compare-callers", newer_shop, shop, "");
  assert_rows(callers, "role name inclusive_bytes_delta calls_delta",
              "function App.Json.Parse -250 -5\n"
              "caller App.P.Main -250 -2\n"
              "caller App.Json.Value -150 -3\n"
              "type Node -250 0\n"
              "callee App.Json.Value -150 -4\n");
}

static void test_compare_tree(void) {
  g_autoptr(TnTable) table =
      run_report("compare-tree", newer_shop, shop, "leaves=functions function=App.P.Main");
  assert_rows(table,
              "name old_inclusive_bytes new_inclusive_bytes inclusive_bytes_delta calls_delta",
              "App.P.Main 1550 1460 -90 0\n"
              " App.Json.Parse 250 0 -250 -2\n"
              "  App.Json.Value 150 0 -150 -4\n"
              "   App.Json.Parse 150 0 -150 -3\n"
              " App.Cart.Add 1300 1460 160 4\n"
              "  System.List.Grow 1000 1000 0 0\n");
}

static void test_compare_refuses_a_thread(void) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnSelection) selection = tn_selection_new();
  tn_selection_set(selection, TN_FACET_THREAD, 10);
  g_assert_null(
      tn_report_run(tn_report_find("compare"), &(TnQuery){newer_shop, shop, selection}, &error));
  g_assert_error(error, TN_ERROR, TN_ERROR_USAGE);
}

/* Every view of 50,000 frames, each of which allocates: work by stacks times depth would show. */
static void test_deep_recursion(void) {
  enum { DEPTH = 50000 };
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS);
  TnTypeId type = tn_model_add_type(model, "Node", NULL, 0);
  TnStackId stack = 0;
  for (guint i = 0; i < DEPTH; i++) {
    TnFunctionId function =
        tn_model_intern_function(model, "A", i % 2 ? "Odd" : "Even", NULL, NULL);
    stack = tn_model_intern_stack(model, stack, function);
    tn_model_allocate_unfollowed(model, 0, tn_model_intern_site(model, type, 10, stack));
  }
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_autoptr(TnTable) functions = run_report("functions", recording, NULL, "");
  assert_rows(functions, "function inclusive_bytes exclusive_bytes",
              "A.Even 500000 250000\nA.Odd 499990 250000\n");
  g_autoptr(TnTable) folded = run_report("call-tree", recording, NULL, "recursion=fold");
  g_assert_cmpuint(tn_table_get_n_rows(folded), ==, 4);
  g_autoptr(TnTable) stacks = run_report("stacks", recording, NULL, "");
  g_assert_cmpuint(tn_table_get_n_rows(stacks), ==, DEPTH);
  g_autoptr(TnTable) all = run_report("call-tree", recording, NULL, "rows=all");
  g_assert_cmpuint(tn_table_get_n_rows(all), ==, (gsize)2 * DEPTH);
  g_autoptr(TnTable) inverted = run_report("call-tree", recording, NULL, "direction=bottom-up");
  g_assert_cmpint(get_cell(inverted, 0, "inclusive_bytes").integer, ==, 500000);
  g_autoptr(TnTable) edges = run_report("allocation-graph", recording, NULL, "list=edges");
  assert_rows(edges, "from to bytes",
              "A.Even A.Odd 499990\nA.Odd A.Even 499980\nA.Even Node 250000\nA.Odd Node 250000\n");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(TnRecording) older = shop = shop_new(FALSE);
  g_autoptr(TnRecording) newer = newer_shop = shop_new(TRUE);
  g_test_add_func("/stacks/merge-equal-names", test_stacks_merge_equal_names);
  g_test_add_func("/call-tree/top-down", test_call_tree);
  g_test_add_func("/call-tree/by-thread", test_call_tree_by_thread);
  g_test_add_func("/call-tree/bottom-up", test_bottom_up);
  g_test_add_func("/call-tree/folded-recursion", test_folded_recursion);
  g_test_add_func("/call-tree/light-rows-are-gathered", test_light_rows_are_gathered);
  g_test_add_func("/call-tree/links-select-what-rows-show", test_links_select_what_rows_show);
  g_test_add_func("/functions/count-recursion-once", test_functions_count_recursion_once);
  g_test_add_func("/functions/untimed-calls-and-samples", test_untimed_calls_and_samples);
  g_test_add_func("/call-tree/loads-without-stacks", test_loads_without_stacks_are_no_zeros);
  g_test_add_func("/functions/modules", test_modules);
  g_test_add_func("/functions/callers", test_callers);
  g_test_add_data_func("/functions/no-stack", "functions",
                       test_no_stack_is_named_and_selects_nothing);
  g_test_add_data_func("/compare/no-stack", "compare", test_no_stack_is_named_and_selects_nothing);
  g_test_add_func("/compare/functions-and-types", test_compare);
  g_test_add_func("/stacks/my-code", test_my_code);
  g_test_add_func("/compare/tree", test_compare_tree);
  g_test_add_func("/compare/refuses-a-thread", test_compare_refuses_a_thread);
  g_test_add_func("/stacks/deep-recursion", test_deep_recursion);
  return g_test_run();
}
