/* The CSV reports, in CLR Profiler's layouts: a title, then rows whose names are not quoted. */

#include <glib/gi18n.h>
#include <math.h>
#include <stdio.h>

#include "analysis/table-output.h"
#include "base/time-units.h"
#include "cli/clr-profiler/actions.h"
#include "cli/command.h"
#include "exports/clr-log/log-spelling.h"
#include "reports/clr-log/type-series.h"

#define START_MARKER "Start of Application"
#define SHUTDOWN_MARKER "Shutdown of Application"

typedef struct {
  const TnSwitches *switches;
  const TnOutline *outline;
  TnQuery query;
  TnSelection *selection;
  const char *begin, *end;
  TnTick begin_tick, end_tick;
} Report;

/* Ticks that share a time lie nanoseconds apart, and the first of them stands for it. */
static TnTick find_nearest_tick(const Report *self, double seconds) {
  TnRecording *recording = self->query.recording;
  const TnTickInfo *ticks = self->outline->ticks;
  gint64 time_ns = llround(CLAMP(seconds * TN_NS_PER_S, 0, (double)(G_MAXINT64 / 2)));
  TnTick after = tn_recording_find_tick(recording, time_ns);
  if (after == 0 || after == self->outline->n_ticks ||
      ticks[after].time_ns - time_ns <= time_ns - ticks[after - 1].time_ns)
    return after;
  TnTick before = after - 1;
  while (before > 0 && ticks[before].time_ns - ticks[before - 1].time_ns == 1)
    before--;
  return before;
}

static TnTick find_bound(const Report *self, const char *marker) {
  for (guint32 i = self->outline->n_marks; i-- > 0;)
    if (strcmp(self->outline->marks[i].text, marker) == 0)
      return self->outline->marks[i].tick;
  if (strcmp(marker, SHUTDOWN_MARKER) == 0)
    return self->outline->n_ticks;
  char *end;
  double seconds = g_ascii_strtod(marker, &end);
  if (end != marker && *end == '\0' && isfinite(seconds))
    return find_nearest_tick(self, seconds);
  if (strcmp(marker, START_MARKER) != 0)
    g_printerr(_("tenure: there is no mark “%s”; the start is used instead\n"), marker);
  return 0;
}

static gint64 get_time_ns(const Report *self, TnTick tick) {
  return tick < self->outline->n_ticks ? self->outline->ticks[tick].time_ns
                                       : self->outline->duration_ns + 1;
}

static void print_seconds(gint64 time_ns) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  fputs(g_ascii_formatd(text, sizeof text, "%.3f", (double)time_ns / TN_NS_PER_S), stdout);
}

static void print_title(const Report *self, const char *title) {
  const char *const *values = self->switches->values;
  printf("%s for %s", title, values[TN_SWITCH_LOG]);
  if (values[TN_SWITCH_BEGIN] != NULL || values[TN_SWITCH_END] != NULL) {
    printf(" between %s (", self->begin);
    print_seconds(get_time_ns(self, self->begin_tick));
    printf(" secs) and %s (", self->end);
    print_seconds(get_time_ns(self, self->end_tick));
    printf(" secs)");
  }
  putchar('\n');
}

static void select_range(Report *self) {
  if (self->begin_tick > 0)
    tn_selection_set(self->selection, TN_FACET_START_NS, get_time_ns(self, self->begin_tick));
  if (self->end_tick < self->outline->n_ticks)
    tn_selection_set(self->selection, TN_FACET_END_NS, get_time_ns(self, self->end_tick));
}

static char *dup_row_name(const TnTypeSeries *series, const TnTypeRow *row) {
  g_autofree char *name =
      tn_dup_one_line(row == series->total ? "Grand total" : series->names->types[row->type].name);
  return tn_log_spell_type(name);
}

static const TnTypeRow *get_row_after_total(const TnTypeSeries *series, guint line) {
  return line == 0 ? series->total : series->rows->pdata[line - 1];
}

/* Takes over `series`. There is a label for each of its points. */
static gboolean print_type_table(const Report *self, const char *title, TnTypeSeries *series,
                                 char *const *labels, guint n_labels) {
  if (series == NULL)
    return FALSE;
  print_title(self, title);
  fputs("Typename", stdout);
  for (guint point = 0; point < n_labels; point++)
    printf(",Size(%s),#Instances(%s)", labels[point], labels[point]);
  putchar('\n');
  for (guint line = 0; line <= series->rows->len; line++) {
    const TnTypeRow *row = get_row_after_total(series, line);
    g_autofree char *name = dup_row_name(series, row);
    fputs(name, stdout);
    for (guint point = 0; point < series->n_points; point++)
      printf(",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT, row->weights[point].amount,
             row->weights[point].count);
    putchar('\n');
  }
  tn_type_series_free(series);
  return TRUE;
}

static gboolean print_totals(Report *self, const char *title, TnMeasure measure, GError **error) {
  select_range(self);
  return print_type_table(self, title,
                          tn_type_series_new_total(&self->query, measure, TN_TYPES_BY_ID, error),
                          (char *[]){""}, 1);
}

static gboolean print_survivors(Report *self, GError **error) {
  guint n_points = MAX(self->switches->n_times, 1);
  char *const *markers =
      self->switches->n_times > 0 ? self->switches->times : (char *[]){SHUTDOWN_MARKER};
  g_autofree TnTick *ticks = g_new(TnTick, n_points);
  for (guint point = 0; point < n_points; point++)
    ticks[point] = find_bound(self, markers[point]);
  select_range(self);
  return print_type_table(
      self, "Surviving objects",
      tn_type_series_new_live(&self->query, ticks, n_points, TN_TYPES_BY_ID, error), markers,
      n_points);
}

static gboolean print_survivor_difference(Report *self, GError **error) {
  g_autoptr(TnTypeSeries) series = tn_type_series_new_live(
      &self->query, (TnTick[]){self->begin_tick, self->end_tick}, 2, TN_TYPES_BY_ID, error);
  if (series == NULL)
    return FALSE;
  tn_type_series_sort_by_growth(series);
  print_title(self, "Difference in surviving objects");
  puts("Start size,Start #instances,End size,End #instances,Diff size,Diff#instances,Typename");
  for (guint line = 0; line <= series->rows->len; line++) {
    const TnTypeRow *row = get_row_after_total(series, line);
    const TnWeight *start = &row->weights[0], *end = &row->weights[1];
    gint64 figures[] = {start->amount,
                        start->count,
                        end->amount,
                        end->count,
                        end->amount - start->amount,
                        end->count - start->count};
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
      printf("%" G_GINT64_FORMAT ",", figures[i]);
    g_autofree char *name = dup_row_name(series, row);
    puts(name);
  }
  return TRUE;
}

static gboolean print_heap_dumps(Report *self, GError **error) {
  const char *const *values = self->switches->values;
  guint most = values[TN_SWITCH_BEGIN] != NULL && values[TN_SWITCH_END] == NULL ? 1 : G_MAXUINT;
  g_autofree guint *numbers = g_new(guint, self->outline->n_snapshots);
  g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
  for (guint32 i = 0; i < self->outline->n_snapshots && labels->len < most; i++) {
    TnTick tick = self->outline->snapshots[i].tick;
    if (tick >= self->begin_tick && tick < self->end_tick) {
      numbers[labels->len] = i + 1;
      g_ptr_array_add(labels, g_strdup_printf("Heap dump #%u", labels->len));
    }
  }
  if (labels->len == 0)
    return tn_recording_require(self->query.recording, TN_CONTENTS_SNAPSHOTS, error) &&
           tn_fail(error, TN_ERROR_ABSENT, _("no heap dump lies in that range"));
  return print_type_table(
      self, "Heap dumps",
      tn_type_series_new_snapshots(&self->query, numbers, labels->len, TN_TYPES_BY_ID, error),
      (char **)labels->pdata, labels->len);
}

static gboolean print_comments(const Report *self) {
  print_title(self, "Comments");
  puts("Time (seconds),Comment");
  for (guint32 i = 0; i < self->outline->n_marks; i++) {
    const TnMark *mark = &self->outline->marks[i];
    if (mark->tick < self->begin_tick || mark->tick > self->end_tick)
      continue;
    g_autofree char *text = tn_dup_one_line(mark->text);
    print_seconds(mark->time_ns);
    printf(",%s\n", text);
  }
  return TRUE;
}

static gboolean print_report(Report *self, GError **error) {
  switch (self->switches->action) {
  case TN_SWITCH_ALLOCATED:
    return print_totals(self, "Allocation summary", TN_MEASURE_ALLOCATED, error);
  case TN_SWITCH_RELOCATED:
    return print_totals(self, "Relocation summary", TN_MEASURE_RELOCATED, error);
  case TN_SWITCH_FINALIZED:
    return print_totals(self, "Finalized summary", TN_MEASURE_FINALIZED, error);
  case TN_SWITCH_CRITICAL_FINALIZED:
    return print_totals(self, "Critical finalized summary", TN_MEASURE_CRITICAL_FINALIZED, error);
  case TN_SWITCH_SURVIVORS:
    return print_survivors(self, error);
  case TN_SWITCH_SURVIVOR_DIFFERENCE:
    return print_survivor_difference(self, error);
  case TN_SWITCH_HEAP_DUMPS:
    return print_heap_dumps(self, error);
  default:
    return print_comments(self);
  }
}

int tn_action_print_table(const TnSwitches *switches, GError **error) {
  g_autoptr(TnRecording) recording = tn_switches_open_log(switches, TN_SWITCH_LOG, error);
  if (recording == NULL)
    return TN_EXIT_FAILED;
  g_autoptr(TnSelection) selection = tn_selection_new();
  const char *begin = switches->values[TN_SWITCH_BEGIN], *end = switches->values[TN_SWITCH_END];
  Report self = {switches,
                 tn_recording_get_outline(recording),
                 {recording, NULL, selection, tn_command_get_interrupt()},
                 selection,
                 begin != NULL ? begin : START_MARKER,
                 end != NULL ? end : SHUTDOWN_MARKER};
  self.begin_tick = find_bound(&self, self.begin);
  self.end_tick = find_bound(&self, self.end);
  return print_report(&self, error) ? TN_EXIT_DONE : TN_EXIT_FAILED;
}
