#include "charts/stacks/graph-chart-private.h"
#include "population/chart-probe.h"
#include "stacks/shop.h"

static TnRecording *shop;

/* Finds `text`, then picks where that leads. */
static TnPick find(TnChart *chart, const char *text, guint n_expected, double *out_x) {
  TnPick pick = {0};
  double y = 0;
  g_assert_cmpuint(tn_chart_find(chart, text), ==, n_expected);
  g_assert_true(tn_chart_step(chart, 0, out_x, &y));
  g_assert_true(tn_chart_pick(chart, *out_x, y, &pick));
  probe_show(chart);
  return pick;
}

static void assert_flame_box(TnChart *chart, double share, guint depth, const char *name) {
  g_auto(TnPick) pick = {0};
  double y = tn_chart_to_y(chart, (depth + 0.5) * (chart->line_height + 5));
  tn_chart_pick(chart, chart->plot.x + share * chart->plot.width, y, &pick);
  g_assert_cmpstr(pick.title, ==, name);
}

static void test_flame_widths(void) {
  g_autoptr(TnChart) chart = draw_report("flame", shop, "type=Byte[]");
  probe_show(chart);
  assert_flame_box(chart, 0.71, 0, "App.P.Main"); /* 1,000 of 1,400 bytes */
  assert_flame_box(chart, 0.72, 0, "App.W.Run");
  assert_flame_box(chart, 0.71, 3, "Byte[]");
  assert_flame_box(chart, 0.72, 3, NULL);
  tn_chart_zoom(chart, 10, 1000, 100);
  probe_show(chart);
  assert_flame_box(chart, 0.01, 0, "App.W.Run");

  g_autoptr(TnChart) rising = draw_report("flame", shop, "type=Byte[] direction=bottom-up");
  probe_show(rising);
  g_assert_cmpfloat(tn_chart_to_y(rising, 0), >, 500);
  assert_flame_box(rising, 0.9, 0, "Byte[]");
  assert_flame_box(rising, 0.9, 2, "App.W.Run");
}

static void test_flame_find_and_focus(void) {
  g_autoptr(TnChart) chart = draw_report("flame", shop, "");
  double x = 0;
  g_auto(TnPick) pick = find(chart, "json.value", 1, &x);
  g_assert_true(
      g_str_has_suffix(pick.copy_text, "  App.Json.Value\n  App.Json.Parse\n  App.P.Main\n"));
  g_autoptr(TnTable) focused =
      tn_report_run(tn_report_find("stacks"), &(TnQuery){shop, NULL, pick.link}, NULL);
  assert_rows(focused, "type bytes", "Node 150\n");
}

static void test_graph_runs_from_callers_to_types(void) {
  g_autoptr(TnChart) chart = draw_report("allocation-graph", shop, "");
  const char *const chain[] = {"App.P.Main", "App.Cart.Add", "System.List.Grow", "Byte[]"};
  double previous_x = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(chain); i++) {
    double x = 0;
    g_auto(TnPick) pick = find(chart, chain[i], 1, &x);
    g_assert_cmpstr(pick.title, ==, chain[i]);
    g_assert_cmpstr(
        tn_selection_get_patterns(pick.link, i < 3 ? TN_FACET_FUNCTION : TN_FACET_TYPE)[0], ==,
        chain[i]);
    g_assert_cmpfloat(x, >, previous_x);
    previous_x = x;
  }
  g_auto(TnPick) pick = find(chart, "List.Grow", 1, &previous_x);
  g_assert_true(g_pattern_match_simple(
      "System.List.Grow\n*Callers (2)\n* App.Cart.Add\n*400 B  App.W.Run\n\nCallees (1)\n*",
      pick.copy_text));
}

static void test_graph_heights_and_ribbons(void) {
  g_autoptr(TnChart) chart = draw_report("allocation-graph", shop, "type=Byte[]");
  const TnGraphChart *graph = (const TnGraphChart *)chart;
  probe_show(chart);
  double scale = tn_graph_chart_get_bar(graph, 0).height / 1400;
  for (guint i = 0; i < graph->chosen->len; i++)
    g_assert_cmpfloat_with_epsilon(tn_graph_chart_get_bar(graph, i).height,
                                   scale * tn_graph_chart_get_node(graph, i)->weight, 0.01);
  TnRibbon ribbon =
      tn_graph_chart_get_ribbon(graph, &g_array_index(graph->layout->segments, TnSegment, 0));
  g_assert_cmpfloat_with_epsilon(ribbon.thickness, scale * 1400, 0.01);
  g_auto(TnPick) pick = {0};
  tn_chart_pick(chart, ribbon.x1 - 10, ribbon.y1, &pick);
  g_assert_cmpstr(pick.title, ==, "List.Grow → Byte[]");
}

static void test_callers_stand_on_both_sides(void) {
  g_autoptr(TnChart) chart = draw_report("callers", shop, "function=App.Json.Parse");
  const TnGraphChart *graph = (const TnGraphChart *)chart;
  guint64 weights[3] = {0};
  g_assert_cmpuint(graph->layout->columns->len, ==, 3);
  for (guint i = 0; i < graph->chosen->len; i++)
    weights[tn_graph_layout_get_slot(graph->layout, i)->column] +=
        tn_graph_chart_get_node(graph, i)->weight;
  g_assert_cmpuint(weights[0], ==, 250 + 150); /* Main and Value */
  g_assert_cmpuint(weights[1], ==, 250);
  g_assert_cmpuint(weights[2], ==, 250 + 150); /* Node and Value */
}

/* Sorted by weight, the callers' and the types' orders would be opposite. */
static void test_graph_avoids_crossings(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS);
  allocate(model, 0, "A.Main A.One", "T1", 300, 1);
  allocate(model, 0, "A.Main A.One", "T2", 250, 1);
  allocate(model, 0, "A.Main A.Two", "T2", 20, 1);
  allocate(model, 0, "A.Main A.Two", "T3", 400, 1);
  allocate(model, 0, "A.Main A.Three A.Four", "T3", 90, 1);
  allocate(model, 0, "A.Main A.Three A.Four", "T4", 900, 1);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_autoptr(TnChart) chart = draw_report("allocation-graph", recording, "");
  const TnGraphLayout *layout = ((TnGraphChart *)chart)->layout;
  g_assert_cmpuint(layout->sketch->nodes->len, ==, 9);
  g_assert_cmpfloat(tn_graph_layout_measure_crossings(layout), ==, 0);
}

static TnRecording *make_tangle(guint n_functions) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS);
  TnStackId newest = 0;
  for (guint i = 0; i < 4 * n_functions; i++) {
    guint number = i < n_functions ? i : (guint)g_rand_int_range(random, 0, n_functions);
    g_autofree char *method = g_strdup_printf("Method%05u", number);
    g_autofree char *type = g_strdup_printf("Type%u", number % 40);
    TnStackId caller = newest > 0 ? g_rand_int_range(random, newest * 0.7, newest + 1) : 0;
    TnStackId stack = tn_model_intern_stack(
        model, caller, tn_model_intern_function(model, "A", method, NULL, NULL));
    newest = MAX(newest, stack);
    tn_model_allocate_unfollowed(
        model, 0, tn_model_intern_site(model, tn_model_add_type(model, type, NULL, 0), 24, stack));
  }
  return scratch_model_finish(model);
}

static void assert_labels_are_apart(const TnGraphChart *graph) {
  for (guint i = 0; i < graph->chosen->len; i++) {
    TnRect one = tn_graph_chart_get_label_room(graph, i);
    for (guint j = 0; j < i; j++) {
      TnRect other = tn_graph_chart_get_label_room(graph, j);
      g_assert_true(one.x != other.x || one.y >= other.y + other.height - 0.01 ||
                    other.y >= one.y + one.height - 0.01);
    }
  }
}

static void test_large_graph_is_readable(void) {
  g_autoptr(TnRecording) recording = make_tangle(10000);
  g_autoptr(TnChart) chart = draw_report("allocation-graph", recording, "");
  const TnGraphChart *graph = (const TnGraphChart *)chart;
  probe_show(chart);
  g_assert_cmpint(chart->n_items, ==, 10040);
  g_assert_cmpuint(graph->chosen->len, >=, 10);
  g_assert_false(tn_span_is_zoomed(&chart->x) || tn_span_is_zoomed(&chart->y));
  assert_labels_are_apart(graph);
  for (guint i = 0; i < graph->chosen->len; i++) {
    TnRect label = tn_graph_chart_get_label_room(graph, i);
    g_assert_cmpfloat(label.width, >, 130);
    g_assert_cmpfloat(label.height, >, 1.85 * chart->line_height);
  }
  double x = 0;
  guint n_before = graph->chosen->len;
  g_auto(TnPick) pick = find(chart, "Method09999", 1, &x);
  g_assert_cmpstr(pick.title, ==, "A.Method09999");
  g_assert_cmpuint(graph->chosen->len, ==, n_before + 1);

  g_autoptr(TnChart) most = draw_report("allocation-graph", recording, "detail=most");
  tn_chart_zoom(most, 1e6, 500, 300);
  probe_show(most);
  tn_chart_reset_view(most);
  probe_show(most);
  g_assert_cmpuint(((TnGraphChart *)most)->chosen->len, ==, 200);
  assert_labels_are_apart((TnGraphChart *)most);
}

static void test_empty_selection(void) {
  const char *const names[] = {"allocation-graph", "flame", "callers", "functions"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(TnChart) chart = draw_report(names[i], shop, "type=Order function=App.W.Run");
    probe_show(chart);
    g_assert_nonnull(chart->empty_message);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(TnRecording) recording = shop = shop_new(FALSE);
  g_test_add_func("/flame/widths", test_flame_widths);
  g_test_add_func("/flame/find-and-focus", test_flame_find_and_focus);
  g_test_add_func("/graph/runs-from-callers-to-types", test_graph_runs_from_callers_to_types);
  g_test_add_func("/graph/heights-and-ribbons", test_graph_heights_and_ribbons);
  g_test_add_func("/graph/callers-stand-on-both-sides", test_callers_stand_on_both_sides);
  g_test_add_func("/graph/avoids-crossings", test_graph_avoids_crossings);
  g_test_add_func("/graph/large-is-readable", test_large_graph_is_readable);
  g_test_add_func("/charts/empty-selection", test_empty_selection);
  return g_test_run();
}
