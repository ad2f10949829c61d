#include <math.h>

#include "analysis/population/timeline.h"
#include "charts/population/time-track.h"
#include "population/shop-view.h"
#include "reports/report.h"
#include "support/scratch-recording.h"

static double at(const View *view, double time_ms) {
  return tn_chart_to_x(view->chart, time_ms * MS);
}

static gint64 get_heap(const View *view, gint64 time_ms) {
  return tn_timeline_get_heap_bytes(tn_timeline_from_table(view->table), time_ms * MS);
}

static void test_curve_extremes(void) {
  gint64 values[1000];
  GArray *points = g_array_new(FALSE, FALSE, sizeof(TnCurvePoint));
  for (gint64 i = 0; i < 1000; i++) {
    values[i] = g_test_rand_int_range(0, 1000000);
    g_array_append_val(points, ((TnCurvePoint){i * 10, values[i]}));
  }
  TnCurve *curve = tn_curve_new(points, TN_CURVE_STEPS);
  for (int trial = 0; trial < 1000; trial++) {
    int start = g_test_rand_int_range(0, 9999);
    int end = g_test_rand_int_range(start + 1, 10000);
    gint64 min = G_MAXINT64;
    gint64 max = 0;
    for (int time = start; time < end; time++) {
      min = MIN(min, values[time / 10]);
      max = MAX(max, values[time / 10]);
    }
    double found_min = 0;
    double found_max = 0;
    tn_curve_get_extremes(curve, start, end, &found_min, &found_max);
    g_assert_cmpfloat(found_min, ==, min);
    g_assert_cmpfloat(found_max, ==, max);
  }
  tn_curve_free(curve);
}

/* Without a filter the ticks' totals give the heap, and with one the facts do. */
static void test_heap(void) {
  static const gint64 expected[][2] = {{5, 0},       {15, 6400},   {25, 16640},  {45, 119040},
                                       {55, 112640}, {65, 115840}, {78, 108544}, {90, 108864}};
  g_auto(View) view = view_new();
  for (int filtered = 0; filtered <= 1; filtered++) {
    view_show(&view, "timeline");
    for (gsize i = 0; i < G_N_ELEMENTS(expected); i++)
      g_assert_cmpint(get_heap(&view, expected[i][0]), ==, expected[i][1]);
    g_assert_cmpint(view_sum(&view, "allocated_bytes"), ==, 122560);
    g_assert_cmpint(view_sum(&view, "gen1_collections"), ==, 1);
    g_assert_cmpint(view_sum(&view, "pause_ms"), ==, 6 * MS);
    tn_selection_add_pattern(view.selection, TN_FACET_TYPE, "*");
  }
}

static void test_selected_objects(void) {
  g_auto(View) view = view_new();
  tn_selection_add_pattern(view.selection, TN_FACET_FUNCTION, "Shop.Open");
  tn_selection_set(view.selection, TN_FACET_START_NS, 55 * MS);
  view_show(&view, "timeline");
  g_assert_cmpint(get_heap(&view, 45), ==, 10240);
  g_assert_cmpint(get_heap(&view, 90), ==, 6144);
  g_assert_cmpint(view_get(&view, 0, "start_ms"), ==, 55 * MS);
  g_assert_cmpint(view_sum(&view, "allocated_bytes"), ==, 0);

  tn_selection_unset(view.selection, TN_FACET_FUNCTION);
  tn_selection_set_option(view.selection, "allocated-in", "range");
  view_show(&view, "timeline");
  g_assert_cmpint(get_heap(&view, 45), ==, 0);
  g_assert_cmpint(get_heap(&view, 65), ==, 3200);
}

static void test_layers_of_types(void) {
  g_auto(View) view = view_new();
  tn_selection_set_option(view.selection, "layers", "types");
  tn_selection_set(view.selection, TN_FACET_END_NS, 65 * MS);
  view_show(&view, "timeline");
  g_auto(TnPick) instant = probe_pick(view.chart, at(&view, 90), view.chart->plot.y + 5);
  probe_assert_contains(instant.detail, "Byte[]: 102 kB\nCart: 6.1");
  probe_assert_contains(instant.detail, "Temp: 320 B");
  g_auto(TnPick) carts = probe_pick_legend(view.chart, 1);
  probe_assert_contains(carts.detail, "Objects: 10");
  g_assert_cmpuint(view_weigh(&view, carts.link).count, ==, 10);
  probe_assert_color(view.chart, at(&view, 45), view.chart->plot.y + 150,
                     probe_get_legend_entry(view.chart, 0)->ink);
}

static void test_collections_only(void) {
  g_auto(View) view = {shop_record(TN_CONTENTS_COLLECTIONS), tn_selection_new()};
  view_show(&view, "timeline");
  g_assert_cmpint(get_heap(&view, 20), ==, TN_UNKNOWN);
  g_assert_cmpint(view_get(&view, 0, "allocated_bytes"), ==, TN_UNKNOWN);
  g_assert_cmpint(get_heap(&view, 61), ==, (112640 + 115840) / 2);
  g_auto(TnPick) pick = probe_pick(view.chart, at(&view, 90), view.chart->plot.y + 5);
  probe_assert_contains(pick.detail, "Allocated so far: ~3.2");
}

/* Every 10 ms, a background collection frees 900 of 1,000 large bytes. */
static void test_large_garbage_in_the_background(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_COLLECTIONS);
  for (gint64 number = 1; number <= 3; number++) {
    TnCollection figures = tn_collection_unknown();
    figures.number = number;
    figures.generation = 2;
    figures.background = TRUE;
    figures.start_ns = 10 * number * MS;
    figures.end_ns = figures.start_ns + MS;
    figures.before_bytes = figures.generation_before_bytes[TN_GENERATION_LARGE] = 1000;
    figures.after_bytes = figures.generation_after_bytes[TN_GENERATION_LARGE] = 100;
    tn_model_set_time(model, figures.end_ns);
    tn_model_add_collection(model, &figures);
  }
  g_auto(View) view = {scratch_model_finish(model), tn_selection_new()};
  view_show(&view, "timeline");
  const TnTimeline *timeline = tn_timeline_from_table(view.table);
  g_assert_cmpfloat(tn_curve_get_value(timeline->generations[TN_GENERATION_LARGE], 20.0 * MS), ==,
                    1000);
  g_assert_cmpfloat(tn_curve_get_value(timeline->allocated, 30.0 * MS), ==, 2 * 900);
}

/* 100 kB come at 10 and at 30 ms, and with `collects` the runtime counts the first at 20 ms. */
static void test_large_objects_show_at_once(gconstpointer collects) {
  TnModel *model =
      scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL | TN_CONTENTS_COLLECTIONS);
  TnSiteId site = tn_model_intern_site(model, tn_model_add_type(model, "Big", NULL, 0), 100000, 0);
  TnThreadId thread = tn_model_intern_thread(model, 1);
  tn_model_set_time(model, 10 * MS);
  tn_model_allocate(model, thread, site, 0x100000);
  if (collects != NULL) {
    TnCollection figures = tn_collection_unknown();
    figures.number = 1;
    figures.generation = 0;
    figures.start_ns = figures.end_ns = 20 * MS;
    figures.generation_before_bytes[TN_GENERATION_LARGE] = 100000;
    figures.generation_after_bytes[TN_GENERATION_LARGE] = 100000;
    tn_model_set_time(model, figures.end_ns);
    tn_model_add_collection(model, &figures);
  }
  tn_model_set_time(model, 30 * MS);
  tn_model_allocate(model, thread, site, 0x200000);
  tn_model_set_time(model, 40 * MS);
  g_auto(View) view = {scratch_model_finish(model), tn_selection_new()};
  view_show(&view, "timeline");
  const TnCurve *large = tn_timeline_from_table(view.table)->generations[TN_GENERATION_LARGE];
  g_assert_nonnull(large);
  for (int time_ms = 5; time_ms < 40; time_ms += 10)
    g_assert_cmpfloat(tn_curve_get_value(large, (double)time_ms * MS), ==,
                      100000 * ((time_ms > 10) + (time_ms > 30)));
}

static void test_timeline_picture(void) {
  g_auto(View) view = view_new();
  view_show(&view, "timeline");
  TnRect lane = ((TnTimeTrack *)view.chart)->lane;
  double foot = lane.y + lane.height - 2;
  probe_assert_color(view.chart, at(&view, 51), foot, TN_INK_GENERATION + TN_GENERATION_0);
  probe_assert_color(view.chart, at(&view, 73), foot, TN_INK_GENERATION + TN_GENERATION_1);
  probe_assert_color(view.chart, at(&view, 90), view.chart->plot.y + 150,
                     TN_INK_GENERATION + TN_GENERATION_LARGE);
}

static void test_choosing_time(gconstpointer report) {
  g_auto(View) view = view_new();
  view_show(&view, report);
  double y = view.chart->plot.y + 5;
  g_auto(TnPick) instant = probe_pick(view.chart, at(&view, 65), y);
  probe_assert_contains(instant.detail, "After mark: load");
  probe_assert_contains(instant.detail, "Heap: 116 kB");
  g_assert_cmpuint(view_weigh(&view, instant.link).amount, ==, 115840);

  g_autoptr(TnSelection) range = tn_chart_drag(view.chart, at(&view, 65), y, at(&view, 30) + 2, y);
  g_assert_cmpint(tn_selection_get(range, TN_FACET_START_NS, 0), ==,
                  tn_recording_get_outline(view.recording)->marks[0].time_ns);
  g_assert_cmpuint(view_weigh(&view, range).amount, ==, 102400 + 3200);

  g_auto(TnPick) mark = probe_step_to(view.chart, "Mark “load”", "");
  g_assert_cmpuint(view_weigh(&view, mark.link).count, ==, 56);
  g_auto(TnPick) collection = probe_step_to(view.chart, "Collection 2: generation 1", "Pause: 4");
  g_assert_cmpuint(view_weigh(&view, collection.link).count, ==, 50);
  g_auto(TnPick) snapshot = probe_step_to(view.chart, "Snapshot 1", "Objects: 7");
  g_assert_cmpuint(view_weigh(&view, snapshot.link).amount, ==, 108544);
}

static void test_borrowed_chart(void) {
  g_auto(View) view = view_new();
  view_show(&view, "sizes");
  TnQuery query = {view.recording, NULL, view.selection};
  g_autoptr(TnChart) chart = tn_report_find("timeline")->new_chart(&query, view.table, NULL);
  g_auto(TnPick) pick = probe_step_to(chart, "Collection 1: generation 0", "Pause: 2");
  g_assert_nonnull(pick.link);
}

/* The carts lie in three places in turn. The picture holds 10 KiB for each of the first two, and
 * 6 for the last, with the gaps between left out. */
static void test_address_history(void) {
  g_auto(View) view = view_new();
  tn_selection_add_pattern(view.selection, TN_FACET_TYPE, "Shop.Cart");
  view_show(&view, "address-timeline");
  g_assert_cmpfloat(view.chart->y.max, ==, 26);
  g_assert_cmpint(view_get(&view, 0, "bytes"), ==, 10240);
  static const struct {
    double time_ms, unit;
    const char *address;
  } stays[] = {{35, 0.5, "0x101900"}, {60, 15.5, "0x201400"}, {90, 21.5, "0x300400"}};
  for (gsize i = 0; i < G_N_ELEMENTS(stays); i++) {
    double x = at(&view, stays[i].time_ms);
    TnRect plot = view.chart->plot;
    double height = ((TnTimeTrack *)view.chart)->lane.y - plot.y - 6;
    double y = plot.y + height * (1 - stays[i].unit / 26);
    probe_assert_color(view.chart, x, y, probe_get_legend_entry(view.chart, 0)->ink);
    g_auto(TnPick) pick = probe_pick(view.chart, x, y);
    g_assert_cmpstr(pick.title, ==, "Shop.Cart");
    probe_assert_contains(pick.detail, stays[i].address);
    probe_assert_contains(pick.detail, "Shop.Open");
    g_auto(TnPick) before = probe_pick(view.chart, at(&view, stays[i].time_ms - 20), y);
    g_assert_cmpstr(before.title, !=, "Shop.Cart");
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/curve/extremes", test_curve_extremes);
  g_test_add_func("/timeline/heap", test_heap);
  g_test_add_func("/timeline/selected-objects", test_selected_objects);
  g_test_add_func("/timeline/collections-only", test_collections_only);
  g_test_add_func("/timeline/background", test_large_garbage_in_the_background);
  g_test_add_data_func("/timeline/large/uncollected", NULL, test_large_objects_show_at_once);
  g_test_add_data_func("/timeline/large/collected", "", test_large_objects_show_at_once);
  g_test_add_func("/timeline/types", test_layers_of_types);
  g_test_add_func("/timeline/picture", test_timeline_picture);
  g_test_add_func("/timeline/borrowed", test_borrowed_chart);
  g_test_add_data_func("/timeline/choosing", "timeline", test_choosing_time);
  g_test_add_data_func("/address-timeline/choosing", "address-timeline", test_choosing_time);
  g_test_add_func("/address-timeline/stays", test_address_history);
  return g_test_run();
}
