/* For the benchmark: runs reports one after another on one open recording, as the window does, and
 * prints each one's seconds, CPU seconds and the peak resident bytes so far.
 * Usage: time-heap-reports FILE REPORT[:TYPE]... */
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "reports/report.h"

static gboolean time_report(TnRecording *recording, const char *request, GError **error) {
  g_auto(GStrv) words = g_strsplit(request, ":", 2);
  g_autoptr(TnSelection) selection = tn_selection_new();
  const TnReport *report = tn_report_find(words[0]);
  if (report == NULL)
    return tn_fail(error, TN_ERROR_USAGE, "No such report: %s", request);
  if (words[1] != NULL)
    tn_selection_add_pattern(selection, TN_FACET_TYPE, words[1]);
  gint64 start_us = g_get_monotonic_time();
  clock_t start = clock();
  g_autoptr(TnTable) table = tn_report_run(report, &(TnQuery){recording, NULL, selection}, error);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%s %f %f %ld\n", request, (double)(g_get_monotonic_time() - start_us) / 1e6,
         (double)(clock() - start) / CLOCKS_PER_SEC, usage.ru_maxrss * 1024);
  return table != NULL;
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnRecording) recording = tn_recording_open(argc > 1 ? argv[1] : "", TN_UNKNOWN, &error);
  for (int i = 2; i < argc && error == NULL; i++)
    time_report(recording, argv[i], &error);
  if (error != NULL)
    g_printerr("%s\n", error->message);
  return error != NULL;
}
