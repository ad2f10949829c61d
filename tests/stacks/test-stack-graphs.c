#include "analysis/stacks/graph.h"
#include "stacks/shop.h"

static TnRecording *shop;

static void assert_graph(const char *name, const char *words, const char *keys,
                         const char *expected) {
  g_autoptr(TnTable) table = run_report(name, shop, NULL, words);
  assert_rows(table, keys, expected);
}

static void test_allocation_graph(void) {
  assert_graph("allocation-graph", "type=!Order", "name bytes own_bytes objects sources targets",
               "System.List.Grow 1400 1400 3 2 1\n"
               "Byte[] 1400 1400 3 1 0\n"
               "App.P.Main 1250 0 6 0 2\n"
               "App.Cart.Add 1000 0 1 1 1\n"
               "App.W.Run 400 0 2 0 1\n"
               "App.Json.Parse 250 250 5 2 2\n"
               "Node 250 250 5 1 0\n"
               "App.Json.Value 150 0 3 1 1\n");
  assert_graph("allocation-graph", "type=Node list=edges", "from to bytes",
               "App.P.Main App.Json.Parse 250\n"
               "App.Json.Parse Node 250\n"
               "App.Json.Parse App.Json.Value 150\n"
               "App.Json.Value App.Json.Parse 150\n");
}

static void test_headline_names_the_allocator(void) {
  g_autoptr(TnTable) own = run_report("allocation-graph", shop, NULL, "type=Order");
  g_assert_true(g_pattern_match_simple("Cart.Add allocated 9*% of the 324 B of Order.",
                                       tn_graph_from_table(own)->headline));
  g_autoptr(TnTable) framework = run_report("allocation-graph", shop, NULL, "type=Byte[]");
  g_assert_true(
      g_pattern_match_simple("List.Grow allocated all of the *Byte[], mostly for Cart.Add.",
                             tn_graph_from_table(framework)->headline));
}

static void test_pruning(void) {
  assert_graph("allocation-graph", "function=App.Cart.Add prune=callers", "name",
               "App.P.Main\nApp.Cart.Add\n");
  assert_graph("allocation-graph", "function=App.Cart.Add prune=callees", "name",
               "App.Cart.Add\nSystem.List.Grow\nByte[]\nOrder\n");
  assert_graph("allocation-graph", "function=App.Cart.Add prune=neighbors", "name",
               "App.P.Main\nApp.Cart.Add\nSystem.List.Grow\nOrder\n");
  assert_graph("allocation-graph", "type=Byte[] prune=neighbors", "name",
               "System.List.Grow\nByte[]\n");
}

static void test_call_graph(void) {
  assert_graph("call-graph", "", "name calls own_calls",
               "App.P.Main 15 1\nApp.Json.Parse 9 5\nApp.Json.Value 7 4\nApp.Cart.Add 5 5\n");
  assert_graph("call-graph", "weigh-by=time", "name ms own_ms",
               "App.P.Main 31 1\nApp.Cart.Add 16 16\nApp.Json.Parse 14 10\nApp.Json.Value 12 4\n");
}

static void test_code_graphs(void) {
  assert_graph("function-graph", "", "name bytes own_bytes",
               "App.P.Main 100 10\nApp.Cart.Add 90 20\nSystem.List.Grow 70 70\n");
  assert_graph("class-graph", "list=edges", "from to bytes",
               "App.P.Main App.Cart.Add 70\nApp.Cart.Add System.List 70\nApp.P.Main App.Cart 20\n");
  assert_graph("module-graph", "", "name bytes",
               "System 70\nApp.P.Main 70\nApp.Cart.Add 70\nApp 30\n");
  assert_graph("assembly-graph", "list=edges", "from to assemblies",
               "App.P.Main App.Cart.Add 1\nApp.Cart.Add Collections 1\n");
}

static void test_handle_graph(void) {
  const char *surviving = "App.P.Main 2\nApp.Cart.Add 2\n";
  assert_graph("handle-graph", "", "name handles", "App.P.Main 2\nApp.Cart.Add 2\nApp.W.Run 1\n");
  assert_graph("handle-graph", "handles=surviving", "name handles", surviving);
  assert_graph("runtime-graph", "of=surviving-handles", "name handles", surviving);
}

static void test_graph_of_edges(void) {
  g_autoptr(TnGraph) graph = tn_graph_new(&(TnGraphStyle){TN_CELL_BYTES, "bytes", "Bytes"});
  for (const char *const *name = (const char *const[]){"a", "b", "c", NULL}; *name != NULL; name++)
    tn_graph_get_node(graph, tn_graph_add_node(graph, &(TnLabel){.name = *name}))->weight = 9;
  tn_graph_add_edge(graph, 0, 1, 4, 0);
  tn_graph_add_edge(graph, 0, 1, 5, 0);
  tn_graph_add_edge(graph, 1, 2, 7, 0);
  tn_graph_add_edge(graph, 2, 2, 1, 0);
  tn_graph_finish(graph);
  g_autoptr(TnTable) edges = tn_graph_new_edge_table(graph, NULL);
  assert_rows(edges, "from to bytes", "a b 9\nb c 7\n");
  g_assert_true(tn_graph_get_node(graph, 2)->recursive);
  g_autoptr(GArray) bridges = tn_graph_bridge(graph, NULL, (const guint8[]){TRUE, FALSE, TRUE});
  g_assert_cmpmem(bridges->data, bridges->len * sizeof(TnGraphEdge), (&(TnGraphEdge){0, 2, 7}),
                  sizeof(TnGraphEdge));
}

static void test_short_names(void) {
  const char *const cases[][3] = {
      {"A.Cart..ctor", "Cart..ctor", ".ctor"},
      {"A.Dictionary<K, V>.Find<T>", "Dictionary.Find", "Find"},
      {"A.Cart.Add λ2", "Cart.Add λ2", "Add λ2"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *name = tn_label_shorten(TN_LABEL_FUNCTION, cases[i][0]);
    g_assert_cmpstr(name, ==, cases[i][1]);
    g_assert_cmpstr(tn_label_find_method(name), ==, cases[i][2]);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(TnRecording) recording = shop = shop_new(FALSE);
  g_test_add_func("/graphs/allocation", test_allocation_graph);
  g_test_add_func("/graphs/headline-names-the-allocator", test_headline_names_the_allocator);
  g_test_add_func("/graphs/pruning", test_pruning);
  g_test_add_func("/graphs/calls", test_call_graph);
  g_test_add_func("/graphs/code", test_code_graphs);
  g_test_add_func("/graphs/handles", test_handle_graph);
  g_test_add_func("/graphs/of-edges", test_graph_of_edges);
  g_test_add_func("/graphs/short-names", test_short_names);
  return g_test_run();
}
