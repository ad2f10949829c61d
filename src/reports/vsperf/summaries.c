#include "reports/vsperf/summaries.h"

#include <math.h>

double tn_vsperf_get_percent(guint64 part, guint64 whole) {
  return whole > 0 ? round(1e4 * (double)part / (double)whole) / 100 : 0;
}

static const TnColumn lifespan_columns[] = {
    {"Unique ID", "", TN_CELL_ID},    {"ID", "", TN_CELL_ID},         {"Name", "", TN_CELL_TEXT},
    {"Begin Time", "", TN_CELL_TIME}, {"End Time", "", TN_CELL_TIME},
};

static TnTable *new_process_table(const TnQuery *query, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  TnTable *table = tn_table_new(query->recording, lifespan_columns, G_N_ELEMENTS(lifespan_columns));
  tn_table_add_row(table, (TnCell[]){{.integer = outline->process.id},
                                     {.integer = outline->process.pid},
                                     {.text = outline->process.name},
                                     {.integer = 0},
                                     {.integer = outline->duration_ns}});
  return table;
}

/* When threads began and ended is not recorded. */
static TnTable *new_thread_table(const TnQuery *query, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  TnTable *table = tn_table_new(query->recording, lifespan_columns, G_N_ELEMENTS(lifespan_columns));
  for (TnThreadId id = 1; id < outline->n_threads; id++)
    tn_table_add_row(table, (TnCell[]){{.integer = id},
                                       {.integer = outline->threads[id].os_id},
                                       {.text = outline->threads[id].name},
                                       {.integer = TN_UNKNOWN},
                                       {.integer = TN_UNKNOWN}});
  return table;
}

static TnTable *new_mark_table(const TnQuery *query, GError **error) {
  static const TnColumn columns[] = {{"Mark ID", "", TN_CELL_ID},
                                     {"Mark Name", "", TN_CELL_TEXT},
                                     {"Timestamp", "", TN_CELL_TIME}};
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  TnTable *table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  for (guint i = 0; i < outline->n_marks; i++) {
    const TnMark *mark = &outline->marks[i];
    if (tn_selection_has_time(query->selection, mark->time_ns))
      tn_table_add_row(
          table, (TnCell[]){{.integer = i + 1}, {.text = mark->text}, {.integer = mark->time_ns}});
  }
  return table;
}

const TnVsperfSummary tn_vsperf_summaries[] = {
    {"FunctionSummary", tn_vsperf_new_function_table},
    {"CallerCalleeSummary", tn_vsperf_new_caller_table},
    {"CallTreeSummary", tn_vsperf_new_tree_table},
    {"ModuleSummary", tn_vsperf_new_module_table},
    {"ProcessSummary", new_process_table},
    {"ThreadSummary", new_thread_table},
    {"MarksSummary", new_mark_table},
    {"TypeSummary", tn_vsperf_new_type_table},
    {"LifetimeSummary", tn_vsperf_new_lifetime_table},
    {NULL},
};
