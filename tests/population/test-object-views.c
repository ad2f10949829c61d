#include "population/shop-view.h"
#include "support/scratch-recording.h"

static void assert_class(const View *view, guint row, const char *from, gint64 min,
                         const char *below, gint64 max, gint64 objects) {
  g_assert_cmpint(view_get(view, row, from), ==, min);
  g_assert_cmpint(view_get(view, row, below), ==, max);
  g_assert_cmpint(view_get(view, row, "objects"), ==, objects);
}

static void test_sizes(void) {
  g_auto(View) view = view_new();
  view_show(&view, "sizes");
  g_assert_cmpuint(tn_table_get_n_rows(view.table), ==, 3);
  assert_class(&view, 0, "min_size", 65536, "max_size", 131072, 1);
  assert_class(&view, 1, "min_size", 1024, "max_size", 2048, 10);
  assert_class(&view, 2, "min_size", 64, "max_size", 128, 155);
  g_autofree char *edge =
      tn_table_format_cell(view.table, 0, tn_table_find_column(view.table, "min_size"));
  g_assert_cmpstr(edge, ==, "64 KiB");

  g_auto(TnPick) part = probe_step_to(view.chart, "Shop.Cart", "1 KiB to under 2 KiB");
  probe_assert_contains(part.detail, "Objects: 10");
  g_assert_cmpuint(view_weigh(&view, part.link).amount, ==, 10240);
  g_auto(TnPick) legend = probe_pick_legend(view.chart, 2);
  g_assert_cmpuint(view_weigh(&view, legend.link).count, ==, 155);

  /* The bars are the classes from 64 bytes to 64 KiB. */
  TnChart *chart = view.chart;
  double foot = chart->plot.y + chart->plot.height - 3;
  probe_assert_color(chart, tn_chart_to_x(chart, 10.5), foot,
                     probe_get_legend_entry(chart, 0)->ink);
  g_autoptr(TnSelection) range = tn_chart_drag(chart, tn_chart_to_x(chart, 4.5), foot, 0, foot);
  g_assert_cmpuint(view_weigh(&view, range).count, ==, 165);

  tn_selection_set_option(view.selection, "classes", "4");
  view_show(&view, "sizes");
  assert_class(&view, 0, "min_size", 92682, "max_size", 110218, 1);
}

static void test_sizes_of_each_measure(void) {
  static const gint64 expected[][2] = {
      {TN_MEASURE_LIVE, 108864}, {TN_MEASURE_SNAPSHOT, 108544}, {TN_MEASURE_RELOCATED, 16384}};
  g_auto(View) view = view_new();
  for (gsize i = 0; i < G_N_ELEMENTS(expected); i++) {
    tn_selection_set(view.selection, TN_FACET_MEASURE, expected[i][0]);
    view_show(&view, "sizes");
    g_assert_cmpint(view_sum(&view, "bytes"), ==, expected[i][1]);
  }
}

/* Of 15 types, the selection leaves one out, and 4 are too small to get a colour. */
static void test_other_types(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS);
  for (guint64 i = 1; i <= 15; i++) {
    g_autofree char *name = g_strdup_printf("Type%u[]", (guint)i);
    tn_model_allocate(
        model, 0, tn_model_intern_site(model, tn_model_add_type(model, name, NULL, 0), i * 8, 0),
        i * 1024);
  }
  g_auto(View) view = {scratch_model_finish(model), tn_selection_new()};
  tn_selection_add_pattern(view.selection, TN_FACET_TYPE, "!Type15[]");
  view_show(&view, "sizes");
  g_auto(TnPick) pick = probe_pick_legend(view.chart, TN_N_SERIES_COLORS);
  g_assert_cmpstr(pick.title, ==, "Other types");
  g_assert_cmpuint(view_weigh(&view, pick.link).amount, ==, 8 + 16 + 24 + 32);
}

static void test_ages(void) {
  g_auto(View) view = view_new();
  tn_selection_set_option(view.selection, "step", "50ms");
  view_show(&view, "ages");
  assert_class(&view, 0, "min_age_ms", 50 * MS, "max_age_ms", 100 * MS, 1);
  assert_class(&view, 1, "min_age_ms", 50 * MS, "max_age_ms", 100 * MS, 6);
  assert_class(&view, 2, "min_age_ms", 0, "max_age_ms", 50 * MS, 5);

  tn_selection_set(view.selection, TN_FACET_END_NS, 65 * MS);
  view_show(&view, "ages");
  assert_class(&view, 1, "min_age_ms", 0, "max_age_ms", 50 * MS, 10);
  g_auto(TnPick) pick = probe_step_to(view.chart, "Shop.Temp", "");
  g_assert_cmpuint(view_weigh(&view, pick.link).count, ==, 50);
}

static void test_ages_between_marks(void) {
  g_auto(View) view = view_new();
  tn_selection_set_option(view.selection, "step", "marks");
  view_show(&view, "ages");
  g_auto(TnPick) after = probe_step_to(view.chart, "After “load”", "");
  g_assert_cmpuint(view_weigh(&view, after.link).amount, ==, 102400 + 320);
  g_auto(TnPick) before = probe_step_to(view.chart, "Before “load”", "");
  g_assert_cmpuint(view_weigh(&view, before.link).amount, ==, 6144);
}

/* The first Temps live 42 ms, the next 14, and the last are 20 ms old at the end. */
static void test_ages_when_freed(void) {
  g_auto(View) view = view_new();
  tn_selection_set_option(view.selection, "age-of", "all");
  tn_selection_add_pattern(view.selection, TN_FACET_TYPE, "Shop.Temp");
  view_show(&view, "ages");
  assert_class(&view, 0, "min_age_ms", 32 * MS, "max_age_ms", 64 * MS, 100);
  assert_class(&view, 1, "min_age_ms", 8 * MS, "max_age_ms", 16 * MS, 50);
  assert_class(&view, 2, "min_age_ms", 16 * MS, "max_age_ms", 32 * MS, 5);
}

static void test_lifetimes(void) {
  g_auto(View) view = view_new();
  view_show(&view, "lifetimes");
  g_assert_cmpint(view_get(&view, 0, "alive_bytes"), ==, 102400);
  g_assert_cmpint(view_get(&view, 0, "mean_lifetime_ms"), ==, TN_UNKNOWN);
  g_assert_cmpint(view_get(&view, 1, "gen1_objects"), ==, 4);
  g_assert_cmpint(view_get(&view, 1, "alive_objects"), ==, 6);
  g_assert_cmpint(view_get(&view, 1, "mean_lifetime_ms") / MS, ==, 54);
  g_assert_cmpint(view_get(&view, 2, "gen0_objects"), ==, 150);
  g_assert_cmpint(view_get(&view, 2, "uncollected_objects"), ==, 5);
  g_assert_cmpint(view_get(&view, 2, "survived_bytes"), ==, 0);

  g_auto(TnPick) alive = probe_step_to(view.chart, "Shop.Cart", "kB (60");
  g_assert_cmpuint(view_weigh(&view, alive.link).count, ==, 6);
  g_auto(TnPick) young = probe_step_to(view.chart, "Shop.Temp", "kB (96");
  g_assert_cmpuint(view_weigh(&view, young.link).count, ==, 150);
}

static void test_addresses(void) {
  g_auto(View) view = view_new();
  view_show(&view, "addresses");
  g_assert_false(tn_table_is_estimated(view.table));
  assert_class(&view, 0, "address", YOUNG, "end_address", YOUNG + 320, 5);
  assert_class(&view, 1, "address", OLD, "end_address", OLD + 6144, 6);
  assert_class(&view, 2, "address", LARGE, "end_address", LARGE + 102400, 1);
  g_auto(TnPick) cart = probe_step_to(view.chart, "Shop.Cart", "Address: 0x300800");
  probe_assert_contains(cart.detail, "Age: 80");
  probe_assert_contains(cart.detail, "Allocated by: Shop.Open");
  g_assert_cmpuint(view_weigh(&view, cart.link).amount, ==, 1024);

  /* A drag from the carts into the large objects takes the carts. */
  double x = 0;
  double y = 0;
  g_assert_true(tn_chart_step(view.chart, -2, &x, &y));
  probe_assert_color(view.chart, x + 2, y, probe_get_legend_entry(view.chart, 1)->ink);
  g_autoptr(TnSelection) range = tn_chart_drag(view.chart, x, y, PROBE_WIDTH, PROBE_HEIGHT);
  g_assert_cmpuint(view_weigh(&view, range).count, ==, 6);
}

static void test_addresses_at_an_instant(void) {
  g_auto(View) view = view_new();
  tn_selection_set(view.selection, TN_FACET_END_NS, 65 * MS);
  tn_selection_add_pattern(view.selection, TN_FACET_TYPE, "Shop.Cart");
  view_show(&view, "addresses");
  g_assert_true(tn_table_is_estimated(view.table));
  assert_class(&view, 0, "address", MIDDLE, "end_address", MIDDLE + 10240, 10);
}

static void test_addresses_of_a_snapshot(void) {
  g_auto(View) view = view_new();
  tn_selection_set(view.selection, TN_FACET_SNAPSHOT, 1);
  tn_selection_set_option(view.selection, "rows", "objects");
  view_show(&view, "addresses");
  g_assert_cmpuint(tn_table_get_n_rows(view.table), ==, 7);
  for (guint row = 0; row < 6; row++) {
    g_assert_cmpint(view_get(&view, row, "address"), ==, OLD + row * 1024);
    g_assert_cmpint(view_get(&view, row, "age_ms") / MS, ==, 56);
  }
}

static void test_nothing_selected(void) {
  static const char *const reports[] = {"sizes", "ages", "lifetimes", "addresses",
                                        "address-timeline"};
  g_auto(View) view = view_new();
  tn_selection_add_pattern(view.selection, TN_FACET_TYPE, "Absent");
  for (gsize i = 0; i < G_N_ELEMENTS(reports); i++) {
    view_show(&view, reports[i]);
    g_assert_cmpuint(tn_table_get_n_rows(view.table), ==, 0);
    g_assert_nonnull(view.chart->empty_message);
  }
}

static double pick_coordinate(void) {
  return g_test_rand_double_range(-100, PROBE_WIDTH + 100);
}

static void act_at_random(TnChart *chart) {
  g_auto(TnPick) pick = {0};
  double x = pick_coordinate();
  double y = pick_coordinate();
  switch (g_test_rand_int_range(0, 6)) {
  case 0:
    tn_chart_zoom(chart, g_test_rand_bit() ? 30 : 0.1, x, y);
    break;
  case 1:
    tn_chart_pan(chart, x - 500, y - 500);
    break;
  case 2: {
    g_autoptr(TnSelection) range = tn_chart_drag(chart, x, y, pick_coordinate(), pick_coordinate());
    break;
  }
  case 3:
    tn_chart_find(chart, g_test_rand_bit() ? "a" : "");
    break;
  case 4:
    tn_chart_step(chart, g_test_rand_int_range(-10, 11), &x, &y);
    break;
  default:
    g_assert_true(!tn_chart_pick(chart, x, y, &pick) || pick.title != NULL);
  }
}

/* Whatever was done to a chart, at whatever size, a reset gives the first picture's items back. */
static void test_any_size_and_gesture(void) {
  static const char *const reports[] = {"timeline",  "sizes",     "ages",
                                        "lifetimes", "addresses", "address-timeline"};
  static const double sizes[] = {0, 1, 30, 90, 200, 700};
  g_auto(View) view = view_new();
  TnPalette palette = tn_palette_for_style(TRUE);
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 700, 700);
  cairo_t *cr = cairo_create(surface);
  for (gsize i = 0; i < G_N_ELEMENTS(reports); i++) {
    view_show(&view, reports[i]);
    double x = 0;
    double y = 0;
    g_assert_true(tn_chart_step(view.chart, 1, &x, &y));
    g_auto(TnPick) before = probe_pick(view.chart, x, y);
    for (int turn = 0; turn < 720; turn++) {
      tn_chart_set_size(view.chart, sizes[turn / 20 % 6], sizes[turn / 120]);
      act_at_random(view.chart);
      tn_chart_draw(view.chart, cr, &palette);
    }
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
    tn_chart_reset_view(view.chart);
    probe_show(view.chart);
    tn_chart_pan(view.chart, 0, 1e6);
    g_auto(TnPick) after = probe_pick(view.chart, x, y);
    g_assert_cmpstr(after.detail, ==, before.detail);
  }
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/sizes/classes", test_sizes);
  g_test_add_func("/sizes/measures", test_sizes_of_each_measure);
  g_test_add_func("/sizes/other-types", test_other_types);
  g_test_add_func("/ages/steps", test_ages);
  g_test_add_func("/ages/marks", test_ages_between_marks);
  g_test_add_func("/ages/freed", test_ages_when_freed);
  g_test_add_func("/lifetimes", test_lifetimes);
  g_test_add_func("/addresses/end", test_addresses);
  g_test_add_func("/addresses/instant", test_addresses_at_an_instant);
  g_test_add_func("/addresses/snapshot", test_addresses_of_a_snapshot);
  g_test_add_func("/empty", test_nothing_selected);
  g_test_add_func("/gestures", test_any_size_and_gesture);
  return g_test_run();
}
