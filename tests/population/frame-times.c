/* For each report that a .tenure file can feed, prints its name; the milliseconds by the clock to
 * build it again for some types and a time range, and then for another range; and the CPU
 * milliseconds to draw a frame while zooming and panning (the median, then the slowest). Each is
 * -1 where it does not apply. */
#include <stdio.h>
#include <time.h>

#include "base/order.h"
#include "reports/report.h"
#include "store/bulk.h"

#define WIDTH 1400
#define HEIGHT 800
#define N_FRAMES 40

static double get_cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Returns the time taken, or -1 if the report fails. */
static double build(const TnReport *report, const TnQuery *query, TnChart **out_chart) {
  gint64 start_us = g_get_monotonic_time();
  g_autoptr(TnTable) table = tn_report_run(report, query, NULL);
  if (table != NULL && report->new_chart != NULL)
    *out_chart = report->new_chart(query, table, NULL);
  return table != NULL ? (double)(g_get_monotonic_time() - start_us) / 1e3 : -1;
}

static int compare_times(const void *first, const void *second) {
  return TN_COMPARE(*(const double *)first, *(const double *)second);
}

static void time_frames(TnChart *chart, double *out_ms) {
  TnPalette palette = tn_palette_for_style(FALSE);
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create(surface);
  tn_chart_set_size(chart, WIDTH, HEIGHT);
  tn_chart_draw(chart, cr, &palette);
  for (int i = 0; i < N_FRAMES; i++) {
    double start_ms = get_cpu_ms();
    TnPick pick = {0};
    if (i % 2 == 0)
      tn_chart_zoom(chart, 1.25, WIDTH * 0.4, HEIGHT * 0.5);
    else
      tn_chart_pan(chart, -15, -15);
    tn_chart_pick(chart, WIDTH * 0.4, HEIGHT * 0.5, &pick);
    tn_pick_clear(&pick);
    tn_chart_draw(chart, cr, &palette);
    out_ms[i] = get_cpu_ms() - start_ms;
  }
  qsort(out_ms, N_FRAMES, sizeof *out_ms, compare_times);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
}

static void time_report(const TnReport *report, TnRecording *recording) {
  g_autoptr(TnSelection) selection = tn_selection_new();
  TnQuery query = {recording, NULL, selection};
  g_autoptr(TnChart) chart = NULL;
  g_autoptr(TnChart) narrowed = NULL;
  g_autoptr(TnChart) moved = NULL;
  if (!tn_report_is_available(report, &query) || build(report, &query, &chart) < 0)
    return;
  gint64 duration_ns = tn_recording_get_outline(recording)->duration_ns;
  tn_selection_set(selection, TN_FACET_START_NS, duration_ns / 4);
  tn_selection_set(selection, TN_FACET_END_NS, duration_ns / 2);
  tn_selection_add_pattern(selection, TN_FACET_TYPE, "System.*");
  /* A pattern of its own keeps the report from reusing what the one before it found. */
  tn_selection_add_pattern(selection, TN_FACET_TYPE, report->name);
  double select_ms = build(report, &query, &narrowed);
  tn_selection_set(selection, TN_FACET_START_NS, duration_ns / 2);
  tn_selection_set(selection, TN_FACET_END_NS, duration_ns / 4 * 3);
  double move_ms = build(report, &query, &moved);
  double frames_ms[N_FRAMES] = {[N_FRAMES / 2] = -1, [N_FRAMES - 1] = -1};
  if (chart != NULL)
    time_frames(chart, frames_ms);
  printf("%s %.1f %.1f %.1f %.1f\n", report->name, select_ms, move_ms, frames_ms[N_FRAMES / 2],
         frames_ms[N_FRAMES - 1]);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnRecording) recording =
      argc > 1 ? tn_recording_open(argv[1], TN_UNKNOWN, &error) : NULL;
  if (recording == NULL) {
    g_printerr("%s\n", error != NULL ? error->message : "Usage: frame-times FILE [REPORT...]");
    return 1;
  }
  tn_bulk_unpack_facts(recording, TN_BULK_MIN_ROWS_TO_UNPACK, NULL); /* as the window does */
  for (const TnReport *const *report = tn_reports_get_all(); *report != NULL; report++) {
    if (argc == 2 || g_strv_contains((const char *const *)argv + 2, (*report)->name))
      time_report(*report, recording);
  }
  return 0;
}
