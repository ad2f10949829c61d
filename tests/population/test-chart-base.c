#include <glib/gstdio.h>
#include <math.h>

#include "charts/base/histogram-chart.h"
#include "charts/base/ranking-chart.h"
#include "population/chart-probe.h"

typedef double Matrix[3][3];

static void transform(const Matrix matrix, double *vector) {
  double result[3];
  for (int i = 0; i < 3; i++)
    result[i] = matrix[i][0] * vector[0] + matrix[i][1] * vector[1] + matrix[i][2] * vector[2];
  memcpy(vector, result, sizeof result);
}

/* In Oklab, after `vision` has acted on linear RGB. */
static void perceive(TnColor color, const Matrix vision, double *out) {
  static const Matrix to_cones = {
      {0.4122, 0.5363, 0.0514}, {0.2119, 0.6807, 0.1074}, {0.0883, 0.2817, 0.6300}};
  static const Matrix to_lab = {
      {0.2105, 0.7936, -0.0041}, {1.9780, -2.4286, 0.4506}, {0.0259, 0.7828, -0.8087}};
  double channels[] = {color.red, color.green, color.blue};
  for (int i = 0; i < 3; i++)
    out[i] = pow((channels[i] + 0.055) / 1.055, 2.4);
  transform(vision, out);
  for (int i = 0; i < 3; i++)
    out[i] = CLAMP(out[i], 0, 1);
  transform(to_cones, out);
  for (int i = 0; i < 3; i++)
    out[i] = cbrt(out[i]);
  transform(to_lab, out);
}

static void assert_distinct(TnColor first, TnColor second) {
  /* Full vision, then Machado's matrices for protanopia, deuteranopia and tritanopia. */
  static const Matrix visions[] = {
      {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
      {{0.1523, 1.0526, -0.2049}, {0.1145, 0.7863, 0.0992}, {-0.0039, -0.0481, 1.0520}},
      {{0.3673, 0.8606, -0.2280}, {0.2801, 0.6725, 0.0474}, {-0.0118, 0.0429, 0.9689}},
      {{1.2555, -0.0767, -0.1788}, {-0.0784, 0.9308, 0.1476}, {0.0047, 0.6914, 0.3039}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(visions); i++) {
    double a[3];
    double b[3];
    perceive(first, visions[i], a);
    perceive(second, visions[i], b);
    g_assert_cmpfloat(hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]), >, 0.09);
  }
}

static void test_series_stay_apart_without_a_cone(void) {
  for (int dark = 0; dark <= 1; dark++) {
    TnPalette palette = tn_palette_for_style(dark);
    for (int i = 0; i < TN_N_SERIES_COLORS; i++) {
      assert_distinct(palette.series[i], palette.other);
      assert_distinct(palette.series[i], palette.background);
      for (int j = 0; j < i; j++)
        assert_distinct(palette.series[i], palette.series[j]);
    }
  }
}

static void test_generations_and_changes_stay_apart(void) {
  for (int dark = 0; dark <= 1; dark++) {
    TnPalette palette = tn_palette_for_style(dark);
    for (gsize i = 0; i < G_N_ELEMENTS(palette.generations); i++) {
      assert_distinct(palette.generations[i], palette.background);
      for (gsize j = 0; j < i; j++)
        assert_distinct(palette.generations[i], palette.generations[j]);
    }
    assert_distinct(tn_palette_get_ink(&palette, TN_INK_GROWTH),
                    tn_palette_get_ink(&palette, TN_INK_SHRINKAGE));
  }
}

static double get_luminance(TnColor color) {
  return 0.2126 * pow((color.red + 0.055) / 1.055, 2.4) +
         0.7152 * pow((color.green + 0.055) / 1.055, 2.4) +
         0.0722 * pow((color.blue + 0.055) / 1.055, 2.4);
}

/* As WCAG 2 asks of small text. */
static void assert_legible(TnColor text, TnColor fill) {
  double ratio = (get_luminance(text) + 0.05) / (get_luminance(fill) + 0.05);
  g_assert_cmpfloat(fmax(ratio, 1 / ratio), >=, 4.5);
}

static void test_text_is_legible(void) {
  for (int dark = 0; dark <= 1; dark++) {
    TnPalette palette = tn_palette_for_style(dark);
    assert_legible(palette.dim_text, palette.background);
    for (TnInk ink = 0; ink <= TN_INK_SHRINKAGE; ink++)
      for (int tenths = 0; tenths < 10; tenths++) {
        TnColor fill =
            tn_color_mix(tn_palette_get_ink(&palette, ink), palette.background, tenths / 10.0);
        assert_legible(tn_color_for_text_on(fill), fill);
      }
  }
}

static void test_names_keep_their_colors(void) {
  const char *names[] = {"A", "K", "U", "B", "L", "V", "C", "M", "W", "D", "N"};
  TnInk inks[G_N_ELEMENTS(names)];
  tn_inks_for_names(names, G_N_ELEMENTS(names), inks);
  guint used = 0;
  for (int i = 0; i < TN_N_SERIES_COLORS; i++)
    used |= 1U << inks[i];
  g_assert_cmphex(used, ==, (1U << TN_N_SERIES_COLORS) - 1);
  g_assert_cmpint(inks[TN_N_SERIES_COLORS], ==, TN_INK_OTHER);

  TnInk again[3];
  tn_inks_for_names((const char *[]){"New", "U", "K"}, 3, again);
  g_assert_cmpint(again[1], ==, inks[2]);
  g_assert_cmpint(again[2], ==, inks[1]);
  g_assert_cmpint(tn_ink_for_name("V"), ==, inks[5]);
}

static void test_span(void) {
  TnSpan span = tn_span_new(0, 100, 10);
  tn_span_zoom(&span, 4, 20);
  g_assert_cmpfloat(span.start, ==, 15);
  g_assert_cmpfloat(span.end, ==, 40);
  tn_span_shift(&span, 1000);
  g_assert_cmpfloat(span.start, ==, 75);
  tn_span_zoom(&span, 1000, 100);
  g_assert_cmpfloat(span.start, ==, 90);
  tn_span_reveal(&span, 30, 32);
  g_assert_cmpfloat(span.end, ==, 40);
  tn_span_set_extent(&span, 0, 200);
  g_assert_cmpfloat(span.start, ==, 30);
  tn_span_zoom(&span, 0.001, 35);
  g_assert_false(tn_span_is_zoomed(&span));
}

static void test_ticks(void) {
  static const struct {
    TnUnit unit;
    double min_step, value;
    const char *label;
  } cases[] = {
      {TN_UNIT_BYTES, 3e5, 1.5e6, "1.5 MB"},
      {TN_UNIT_BYTES, 2e7, 4e7, "40 MB"},
      {TN_UNIT_TIME, 7e4, 12.3456e9, "12.3456 s"},
      {TN_UNIT_TIME, 100e9, 360e9, "6 min"},
      {TN_UNIT_COUNT, 0.2, 3, "3"},
      {TN_UNIT_BYTES_PER_SECOND, 5e8, 1e9, "1.0 GB/s"},
      {TN_UNIT_ADDRESS, 3000, 8192, "0x2000"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    double step = tn_axis_choose_step(cases[i].unit, cases[i].min_step);
    g_autofree char *label =
        tn_axis_format_tick(cases[i].unit, cases[i].value, step, cases[i].value);
    g_assert_cmpstr(label, ==, cases[i].label);
  }
}

/* Every bar holds 1, but for a spike of 1,000. */
static TnChart *new_spiked_histogram(guint n_bars, guint spike) {
  TnChart *chart = tn_histogram_chart_new(&(TnHistogramStyle){TN_UNIT_COUNT, "<b>Title & more"});
  tn_histogram_chart_add_series(chart, "All", NULL, TN_INK_SERIES, NULL);
  for (guint bar = 0; bar < n_bars; bar++)
    tn_histogram_chart_add_bar(chart, bar == spike ? "spike" : "flat", NULL, NULL);
  for (guint bar = 0; bar < n_bars; bar++)
    tn_histogram_chart_add(chart, bar, 0, bar == spike ? 1000 : 1, 0);
  tn_histogram_chart_finish(chart);
  probe_show(chart);
  return chart;
}

static void test_a_spike_survives_reduction(void) {
  g_autoptr(TnChart) chart = new_spiked_histogram(50000, 31234);
  double x = tn_chart_to_x(chart, 31234.5);
  probe_assert_color(chart, x, chart->plot.y + 20, TN_INK_SERIES);
  g_auto(TnPick) pick = probe_pick(chart, x, chart->plot.y + 20);
  probe_assert_contains(pick.detail, "spike");
}

static void test_zoom_pan_and_newer_data(void) {
  g_autoptr(TnChart) chart = new_spiked_histogram(100, 70);
  double x = tn_chart_to_x(chart, 70.5);
  tn_chart_zoom(chart, 10, x, 100);
  g_assert_cmpfloat_with_epsilon(tn_chart_to_x(chart, 70.5), x, 1e-6);
  tn_chart_pan(chart, -200, 0);
  probe_assert_color(chart, x - 200, chart->plot.y + 20, TN_INK_SERIES);

  g_autoptr(TnChart) newer = new_spiked_histogram(200, 70);
  tn_chart_copy_view(newer, chart);
  probe_assert_color(newer, x - 200, chart->plot.y + 20, TN_INK_SERIES);
  tn_chart_reset_view(newer);
  g_assert_cmpfloat(newer->x.end, ==, 200);
}

static void test_save(void) {
  static const char *const starts[][2] = {
      {"a.svg", "<?xml"}, {"a.PNG", "\x89PNG"}, {"a.pdf", "%PDF"}};
  g_autoptr(TnChart) chart = new_spiked_histogram(5, 2);
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  TnPalette palette = tn_palette_for_style(TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS(starts); i++) {
    g_autofree char *path = g_build_filename(folder, starts[i][0], NULL);
    g_autofree char *contents = NULL;
    g_assert_true(tn_chart_save(chart, path, 400, 300, &palette, NULL));
    g_assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    g_assert_true(g_str_has_prefix(contents, starts[i][1]));
    g_remove(path);
  }
  g_autofree char *path = g_build_filename(folder, "a.gif", NULL);
  g_autoptr(GError) error = NULL;
  g_assert_false(tn_chart_save(chart, path, 400, 300, &palette, &error));
  probe_assert_contains(error->message, ".svg, .png or .pdf");
  g_assert_cmpint(g_rmdir(folder), ==, 0);
}

static void test_ranking(void) {
  static const TnColumn columns[] = {
      {"type", "Type", TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"bytes_delta", "Change", TN_CELL_BYTES, TN_COLUMN_WEIGHT | TN_COLUMN_SIGNED},
  };
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  tn_table_add_row(table, (TnCell[]){{.text = "Shop.Grown"}, {300}});
  tn_table_add_row(table, (TnCell[]){{.text = "Shop.Shrunk"}, {-100}});
  for (int i = 0; i < 500; i++)
    tn_table_add_row(table, (TnCell[]){{.text = i == 400 ? "Shop.Needle" : "Shop.Hay"}, {1}});
  g_autoptr(TnChart) chart = tn_ranking_chart_new(NULL, table, NULL);
  probe_show(chart);

  /* Zero lies a quarter of the way across. */
  TnRect plot = chart->plot;
  double pitch = chart->y.max / 502;
  probe_assert_color(chart, plot.x + 0.27 * plot.width, plot.y + 0.5 * pitch, TN_INK_GROWTH);
  probe_assert_color(chart, plot.x + 0.23 * plot.width, plot.y + 1.5 * pitch, TN_INK_SHRINKAGE);
  g_auto(TnPick) pick = probe_pick(chart, plot.x, plot.y + 1.5 * pitch);
  g_assert_cmpstr(tn_selection_get_patterns(pick.link, TN_FACET_TYPE)[0], ==, "Shop.Shrunk");

  g_assert_cmpuint(tn_chart_find(chart, "needle"), ==, 1);
  g_auto(TnPick) found = probe_pick(chart, plot.x, plot.y + plot.height - pitch / 2);
  g_assert_cmpstr(found.title, ==, "Shop.Needle");
}

static void test_short_ranking(void) {
  static const TnColumn columns[] = {{"name", "Name", TN_CELL_TEXT},
                                     {"bytes", "Bytes", TN_CELL_BYTES, TN_COLUMN_WEIGHT}};
  g_autoptr(TnTable) table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  for (int i = 0; i < 50; i++)
    tn_table_add_row(table, (TnCell[]){{.text = "Shop.Run"}, {i < 3 ? 100 : 0}});
  g_autoptr(TnChart) chart = tn_ranking_chart_new(NULL, table, NULL);
  g_assert_cmpint(chart->n_items, ==, 3);

  double height = tn_chart_measure_height(chart);
  for (int lacking = 0; lacking <= 1; lacking++) {
    tn_chart_set_size(chart, 600, height + 0.5 - lacking);
    g_auto(TnPick) pick = {0};
    tn_chart_pick(chart, 0, 0, &pick); /* lays it out */
    g_assert_cmpint(tn_span_is_zoomed(&chart->y), ==, lacking);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/palette/colour-blind", test_series_stay_apart_without_a_cone);
  g_test_add_func("/palette/generations-apart", test_generations_and_changes_stay_apart);
  g_test_add_func("/palette/legible-text", test_text_is_legible);
  g_test_add_func("/palette/names", test_names_keep_their_colors);
  g_test_add_func("/span", test_span);
  g_test_add_func("/axis/ticks", test_ticks);
  g_test_add_func("/histogram/spike", test_a_spike_survives_reduction);
  g_test_add_func("/chart/zoom", test_zoom_pan_and_newer_data);
  g_test_add_func("/chart/save", test_save);
  g_test_add_func("/ranking", test_ranking);
  g_test_add_func("/ranking-short", test_short_ranking);
  return g_test_run();
}
