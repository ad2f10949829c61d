#include "population/chart-probe.h"

#include <math.h>

static cairo_surface_t *draw(TnChart *chart) {
  TnPalette palette = tn_palette_for_style(FALSE);
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, PROBE_WIDTH, PROBE_HEIGHT);
  cairo_t *cr = cairo_create(surface);
  tn_chart_set_size(chart, PROBE_WIDTH, PROBE_HEIGHT);
  tn_chart_draw(chart, cr, &palette);
  g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
  cairo_destroy(cr);
  cairo_surface_flush(surface);
  return surface;
}

void probe_show(TnChart *chart) {
  cairo_surface_destroy(draw(chart));
}

void probe_assert_color(TnChart *chart, double x, double y, TnInk ink) {
  tn_chart_clear_pointer(chart);
  cairo_surface_t *surface = draw(chart);
  const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(surface);
  TnPalette palette = tn_palette_for_style(FALSE);
  TnColor color = tn_palette_get_ink(&palette, ink);
  g_assert_cmphex(pixels[(int)y * PROBE_WIDTH + (int)x] & 0xffffff, ==,
                  lround(color.red * 255) << 16 | lround(color.green * 255) << 8 |
                      lround(color.blue * 255));
  cairo_surface_destroy(surface);
}

TnPick probe_pick(TnChart *chart, double x, double y) {
  TnPick pick = {0};
  g_assert_true(tn_chart_pick(chart, x, y, &pick));
  return pick;
}

TnPick probe_step_to(TnChart *chart, const char *title, const char *detail) {
  tn_chart_clear_pointer(chart);
  for (int i = 0; i < 1000; i++) {
    double x = 0;
    double y = 0;
    g_assert_true(tn_chart_step(chart, 1, &x, &y));
    TnPick pick = probe_pick(chart, x, y);
    if (g_str_equal(pick.title, title) && strstr(pick.detail, detail) != NULL)
      return pick;
    tn_pick_clear(&pick);
  }
  g_error("The keyboard never reached “%s” with “%s”", title, detail);
}

const TnLegendEntry *probe_get_legend_entry(TnChart *chart, guint index) {
  g_assert_cmpuint(index, <, chart->legend.entries->len);
  return &g_array_index(chart->legend.entries, TnLegendEntry, index);
}

TnPick probe_pick_legend(TnChart *chart, guint index) {
  TnRect rect = probe_get_legend_entry(chart, index)->rect;
  return probe_pick(chart, rect.x + 1, rect.y + 1);
}

void probe_assert_contains(const char *text, const char *part) {
  if (strstr(text, part) == NULL)
    g_error("“%s” is not in “%s”", part, text);
}
