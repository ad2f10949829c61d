/* The reports of CLR Profiler's command line that no other report gives with a filter. */

#include <glib/gi18n.h>

#include "reports/clr-log/leak-paths.h"
#include "reports/clr-log/type-series.h"
#include "reports/report.h"

/* A row for each type that has objects at `point`. `cells` holds the point's own two columns. */
static void add_point(TnTable *table, const TnTypeSeries *series, guint point, TnCell *cells) {
  for (guint i = 0; i < series->rows->len; i++) {
    const TnTypeRow *row = series->rows->pdata[i];
    cells[2].text = series->names->types[row->type].name;
    cells[3].integer = row->weights[point].count;
    cells[4].integer = row->weights[point].amount;
    if (row->weights[point].count > 0)
      tn_table_add_row(table, cells);
  }
}

static TnTable *new_series_table(const TnQuery *query, TnColumn point) {
  TnColumn columns[] = {
      point,
      {"time_ms", N_("Time"), TN_CELL_TIME},
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"objects", N_("Objects"), TN_CELL_COUNT},
      {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
  };
  return tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
}

static TnTable *new_live_at_marks(const TnQuery *query, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  gint64 start_ns = tn_selection_get(query->selection, TN_FACET_START_NS, 0);
  const TnMark *marks = outline->marks, *end = marks + outline->n_marks;
  while (marks < end && marks->time_ns <= start_ns)
    marks++;
  guint n_marks = end - marks;
  g_autofree TnTick *ticks = g_new(TnTick, n_marks + 1);
  for (guint i = 0; i <= n_marks; i++)
    ticks[i] = i < n_marks ? marks[i].tick : outline->n_ticks;
  g_autoptr(TnTypeSeries) series =
      tn_type_series_new_live(query, ticks, n_marks + 1, TN_TYPES_BY_NAME, error);
  if (series == NULL)
    return NULL;
  TnTable *table = new_series_table(query, (TnColumn){"mark", N_("Mark"), TN_CELL_TEXT});
  for (guint i = 0; i < n_marks; i++)
    add_point(table, series, i, (TnCell[5]){{.text = marks[i].text}, {marks[i].time_ns}});
  add_point(table, series, n_marks, (TnCell[5]){{.text = _("(end)")}, {outline->duration_ns}});
  return table;
}

static TnTable *new_live_diff(const TnQuery *query, GError **error) {
  static const TnColumn columns[] = {
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"start_objects", N_("Objects at Start"), TN_CELL_COUNT},
      {"start_bytes", N_("Bytes at Start"), TN_CELL_BYTES},
      {"end_objects", N_("Objects at End"), TN_CELL_COUNT},
      {"end_bytes", N_("Bytes at End"), TN_CELL_BYTES},
      {"objects_delta", N_("Objects Gained"), TN_CELL_COUNT, TN_COLUMN_SIGNED},
      {"bytes_delta", N_("Bytes Gained"), TN_CELL_BYTES, TN_COLUMN_SIGNED | TN_COLUMN_WEIGHT},
  };
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  TnTick ticks[] = {
      tn_recording_find_tick(query->recording, tn_selection_get(selection, TN_FACET_START_NS, 0)),
      tn_recording_find_tick(query->recording,
                             tn_selection_get(selection, TN_FACET_END_NS, G_MAXINT64)),
  };
  tn_selection_unset(selection, TN_FACET_START_NS);
  TnQuery from_start = {query->recording, NULL, selection, query->cancellable};
  g_autoptr(TnTypeSeries) series =
      tn_type_series_new_live(&from_start, ticks, 2, TN_TYPES_BY_NAME, error);
  if (series == NULL)
    return NULL;
  tn_type_series_sort_by_growth(series);
  TnTable *table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  for (guint i = 0; i < series->rows->len; i++) {
    const TnTypeRow *row = series->rows->pdata[i];
    const TnWeight *start = &row->weights[0], *end = &row->weights[1];
    tn_table_add_row(table, (TnCell[]){{.text = series->names->types[row->type].name},
                                       {start->count},
                                       {start->amount},
                                       {end->count},
                                       {end->amount},
                                       {end->count - start->count},
                                       {row->rank}});
  }
  return table;
}

static TnTable *new_heap_by_snapshot(const TnQuery *query, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  g_autofree guint *numbers = g_new(guint, outline->n_snapshots);
  guint n_points = 0;
  for (guint32 i = 0; i < outline->n_snapshots; i++)
    if (tn_selection_has_time(selection, outline->snapshots[i].time_ns))
      numbers[n_points++] = i + 1;
  tn_selection_unset(selection, TN_FACET_START_NS);
  tn_selection_unset(selection, TN_FACET_END_NS);
  TnQuery of_any_age = {query->recording, NULL, selection, query->cancellable};
  g_autoptr(TnTypeSeries) series =
      tn_type_series_new_snapshots(&of_any_age, numbers, n_points, TN_TYPES_BY_NAME, error);
  if (series == NULL)
    return NULL;
  TnTable *table = new_series_table(
      query, (TnColumn){"snapshot", N_("Snapshot"), TN_CELL_ID, 0, TN_FACET_SNAPSHOT});
  for (guint i = 0; i < n_points; i++)
    add_point(table, series, i,
              (TnCell[5]){{numbers[i]}, {outline->snapshots[numbers[i] - 1].time_ns}});
  return table;
}

const TnReport tn_report_live_at_marks = {
    .name = "live-at-marks",
    .title = N_("Alive at Marks"),
    .description = N_("How much of what the time range allocated is alive at each later mark?"),
    .section = TN_SECTION_UNLISTED,
    .position = 100,
    .needs = TN_CONTENTS_ALLOCATIONS,
    .new_table = new_live_at_marks,
};

const TnReport tn_report_live_diff = {
    .name = "live-diff",
    .title = N_("Growth of Live Objects"),
    .description = N_("How did the live objects change from the time range's start to its end?"),
    .section = TN_SECTION_UNLISTED,
    .position = 110,
    .needs = TN_CONTENTS_ALLOCATIONS,
    .new_table = new_live_diff,
};

const TnReport tn_report_heap_by_snapshot = {
    .name = "heap-by-snapshot",
    .title = N_("Types by Snapshot"),
    .description = N_("What does each snapshot of the time range hold?"),
    .section = TN_SECTION_UNLISTED,
    .position = 120,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .new_table = new_heap_by_snapshot,
};

const TnReport tn_report_leak_paths = {
    .name = "leak-paths",
    .title = N_("Leak Paths"),
    .description = N_("Which types gained objects between two snapshots, and what holds those?"),
    .section = TN_SECTION_UNLISTED,
    .position = 130,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .new_table = tn_leak_paths_new_table,
};
