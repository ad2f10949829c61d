/* The reports that most people start with. */
#include <glib/gi18n.h>

#include "analysis/facts.h"
#include "analysis/population/summary.h"
#include "charts/base/ranking-chart.h"
#include "reports/report.h"

static TnChart *new_summary_chart(const TnQuery *query, TnTable *table, GError **error) {
  const TnReport *timeline = tn_report_find("timeline");
  return tn_report_is_available(timeline, query) ? timeline->new_chart(query, NULL, error) : NULL;
}

const TnReport tn_report_summary = {
    .name = "summary",
    .title = N_("Summary"),
    .description = N_("How much was allocated, collected and kept"),
    .section = TN_SECTION_OVERVIEW,
    .new_table = tn_summary_new_table,
    .new_chart = new_summary_chart,
};

static TnTable *new_allocations_table(const TnQuery *query, GError **error) {
  enum { TYPE, OBJECTS, BYTES, SHARE, MARGIN };
  static const TnColumn columns[] = {
      [TYPE] = {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      [OBJECTS] = {"objects", N_("Objects"), TN_CELL_COUNT, TN_COLUMN_ESTIMATE},
      [BYTES] = {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_ESTIMATE | TN_COLUMN_WEIGHT},
      [SHARE] = {"share", N_("Share"), TN_CELL_SHARE, TN_COLUMN_ESTIMATE | TN_COLUMN_DERIVED},
      [MARGIN] = {"margin_bytes", N_("Margin (95%)"), TN_CELL_BYTES},
  };
  TnMeasure measure = tn_query_get_measure(query);
  measure = tn_measure_get_info(measure)->of_objects ? measure : TN_MEASURE_ALLOCATED;
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, error);
  if (weights == NULL)
    return NULL;
  TnTable *table =
      tn_table_new(query->recording, columns, weights->total.samples > 0 ? MARGIN + 1 : MARGIN);
  g_autofree TnWeight *by_type = tn_weights_sum_by_type(weights);
  for (TnTypeId type = 0; type < weights->names->n_types; type++) {
    const TnWeight *weight = &by_type[type];
    if (weight->count == 0 && weight->amount == 0)
      continue;
    tn_table_add_row(table,
                     (TnCell[]){{.text = weights->names->types[type].name},
                                {.integer = weight->count > 0 ? (gint64)weight->count : TN_UNKNOWN},
                                {.integer = weight->amount},
                                {.real = (double)weight->amount / (double)weights->total.amount},
                                {.integer = tn_weight_get_margin(weight)}});
  }
  tn_table_sort(table, TYPE, FALSE);
  tn_table_sort(table, BYTES, TRUE);
  tn_table_set_measure(table, measure, &weights->total);
  return table;
}

const TnReport tn_report_allocations = {
    .name = "allocations",
    .title = N_("Types"),
    .description = N_("Which types take the most bytes"),
    .section = TN_SECTION_OBJECTS,
    .flags = TN_REPORT_BY_OBJECTS,
    .needs = TN_CONTENTS_ANY_ALLOCATIONS | TN_CONTENTS_SNAPSHOTS,
    .opens = "allocation-graph",
    .new_table = new_allocations_table,
    .new_chart = tn_ranking_chart_new,
};

static TnTable *new_marks_table(const TnQuery *query, GError **error) {
  static const TnColumn columns[] = {
      {"time_ms", N_("Time"), TN_CELL_TIME, 0, TN_FACET_START_NS},
      {"text", N_("Mark"), TN_CELL_TEXT},
      {"allocated_bytes", N_("Allocated Until the Next"), TN_CELL_BYTES, TN_COLUMN_ESTIMATE},
      {"end_ms", NULL, TN_CELL_TIME, TN_COLUMN_HIDDEN, TN_FACET_END_NS},
  };
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  gboolean exact = (outline->contents & TN_CONTENTS_ALLOCATIONS) != 0;
  gboolean sampled = !exact && (outline->contents & TN_CONTENTS_SAMPLED_ALLOCATIONS);
  TnTable *table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  const TnPause *pause = outline->pauses;
  for (guint i = 0; i < outline->n_marks; i++) {
    const TnMark *mark = &outline->marks[i];
    if (mark->time_ns < tn_selection_get(query->selection, TN_FACET_START_NS, 0) ||
        mark->time_ns > tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64))
      continue;
    gboolean last = i + 1 == outline->n_marks;
    const TnTickInfo *end = &outline->ticks[last ? outline->n_ticks - 1 : mark[1].tick];
    guint64 bytes = end->allocated_bytes - outline->ticks[mark->tick].allocated_bytes;
    while (pause < outline->pauses + outline->n_pauses && pause->end <= mark->tick)
      pause++;
    gboolean is_paused = pause < outline->pauses + outline->n_pauses && pause->start <= mark->tick;
    gboolean is_known = (exact || sampled) && (bytes > 0 || !is_paused);
    tn_table_add_row(table, (TnCell[]){{.integer = mark->time_ns},
                                       {.text = mark->text},
                                       {.integer = is_known ? (gint64)bytes : TN_UNKNOWN},
                                       {.integer = end->time_ns + last}});
  }
  if (sampled)
    tn_table_set_estimated(table);
  if (outline->n_marks == 0)
    tn_table_add_note(table, _("To set a mark while the program runs, choose Mark or use "
                               "“tenure control PID mark TEXT”."));
  return table;
}

const TnReport tn_report_marks = {
    .name = "marks",
    .title = N_("Marks"),
    .description = N_("The moments that you or the program marked"),
    .section = TN_SECTION_OVERVIEW,
    .position = 90,
    .opens = "allocations",
    .new_table = new_marks_table,
};
