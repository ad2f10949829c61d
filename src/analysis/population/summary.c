#include "analysis/population/summary.h"

#include <glib/gi18n.h>

#include "analysis/population/population.h"
#include "analysis/population/tick-changes.h"

#define MAX_FIGURES 40
#define N_GENERATIONS 3

typedef struct {
  TnColumn columns[MAX_FIGURES];
  TnCell cells[MAX_FIGURES];
  guint n_figures;
  TnWeight totals[TN_N_MEASURES]; /* TN_UNKNOWN where not recorded */
  const TnOutline *outline;
  const TnSelection *selection;
} Summary;

/* People are spared the figures that are unknown, but for the main ones. */
static void add_cell(Summary *self, TnColumn column, TnCell cell) {
  if (tn_cell_is_unknown(cell, column.kind) && !(column.flags & TN_COLUMN_ESTIMATE))
    column.flags |= TN_COLUMN_DETAIL;
  self->columns[self->n_figures] = column;
  self->cells[self->n_figures++] = cell;
}

static void add(Summary *self, const char *key, const char *title, TnCellKind kind, gint64 value) {
  add_cell(self, (TnColumn){key, title, kind}, (TnCell){.integer = value});
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer total) {
  for (gsize i = 0; i < n_facts; i++)
    tn_weight_add(total, &facts[i].weight);
}

/* The stored totals cannot answer for a thread or an outcome, and the summary's chart has to read
 * the whole run for those, so one pass serves both. But ages depend on where the range ends. */
static void add_up_allocations(const TnQuery *query, TnWeight *total, GError **error) {
  g_autoptr(TnFilter) filter = tn_filter_new(query, TN_MEASURE_ALLOCATED, error);
  if (filter == NULL)
    return;
  if (!tn_filter_needs_rows(filter) ||
      (tn_filter_has_ages(filter) && tn_selection_has(query->selection, TN_FACET_END_NS))) {
    g_autoptr(TnWeights) weights = tn_weights_new(query, TN_MEASURE_ALLOCATED, error);
    *total = weights != NULL ? weights->total : *total;
    return;
  }
  g_autoptr(TnSelection) run = tn_population_dup_for_run(query->selection, FALSE);
  TnTickChange *changes =
      tn_tick_changes_open(&(TnQuery){query->recording, NULL, run, query->cancellable}, error);
  for (TnTick tick = filter->start_tick; changes != NULL && tick < filter->end_tick; tick++)
    tn_weight_add(total, &changes[tick].allocated);
  g_clear_pointer(&changes, g_atomic_rc_box_release);
}

static gboolean add_up(Summary *self, const TnQuery *query, TnMeasure measure, GError **error) {
  GError *failure = NULL;
  if (measure == TN_MEASURE_ALLOCATED) {
    add_up_allocations(query, &self->totals[measure], &failure);
  } else if (measure == TN_MEASURE_LIVE && !tn_population_is_heap_whole(query->recording)) {
    self->totals[measure] = (TnWeight){TN_UNKNOWN, TN_UNKNOWN};
  } else {
    tn_facts_scan_merged(query, measure, &(TnMerging){0}, add_facts, &self->totals[measure],
                         &failure);
  }
  if (g_error_matches(failure, TN_ERROR, TN_ERROR_ABSENT)) {
    self->totals[measure] = (TnWeight){TN_UNKNOWN, TN_UNKNOWN};
    g_clear_error(&failure);
  }
  if (failure != NULL)
    g_propagate_error(error, failure);
  return failure == NULL;
}

static void add_objects(Summary *self) {
  const TnWeight *totals = self->totals;
  TnWeight allocated = totals[TN_MEASURE_ALLOCATED];
  gboolean sizes_known = allocated.count > 0 || allocated.amount == 0;
  add_cell(self, (TnColumn){"allocated_bytes", N_("Allocated"), TN_CELL_BYTES, TN_COLUMN_ESTIMATE},
           (TnCell){.integer = allocated.amount});
  add_cell(
      self,
      (TnColumn){"allocated_objects", N_("Objects allocated"), TN_CELL_COUNT, TN_COLUMN_ESTIMATE},
      (TnCell){.integer = sizes_known ? (gint64)allocated.count : TN_UNKNOWN});
  add(self, "allocated_margin_bytes", N_("Margin of error (95%)"), TN_CELL_BYTES,
      allocated.samples > 0 ? (gint64)tn_weight_get_margin(&allocated) : TN_UNKNOWN);
  add(self, "final_heap_bytes", N_("Heap at the end"), TN_CELL_BYTES,
      totals[TN_MEASURE_LIVE].amount);
  add(self, "relocated_bytes", N_("Relocated"), TN_CELL_BYTES, totals[TN_MEASURE_RELOCATED].amount);
}

static void add_finalization_and_handles(Summary *self) {
  const TnWeight *totals = self->totals;
  add(self, "finalized_objects", N_("Objects finalized"), TN_CELL_COUNT,
      totals[TN_MEASURE_FINALIZED].count);
  add(self, "critical_finalized_objects", N_("Critically finalized"), TN_CELL_COUNT,
      totals[TN_MEASURE_CRITICAL_FINALIZED].count);
  add(self, "handles_created", N_("Handles created"), TN_CELL_COUNT,
      totals[TN_MEASURE_HANDLES].count);
  add(self, "handles_destroyed", N_("Handles destroyed"), TN_CELL_COUNT,
      totals[TN_MEASURE_DESTROYED_HANDLES].count);
  add(self, "handles_surviving", N_("Handles surviving"), TN_CELL_COUNT,
      totals[TN_MEASURE_SURVIVING_HANDLES].count);
}

/* Unknown if there were values and none of them was known. */
typedef struct {
  guint64 sum;
  guint64 n_known;
  gboolean has_unknown;
} Sum;

static void add_value(Sum *sum, gint64 value) {
  sum->sum += value != TN_UNKNOWN ? value : 0;
  sum->n_known += value != TN_UNKNOWN;
  sum->has_unknown |= value == TN_UNKNOWN;
}

static gint64 get_total(const Summary *self, const Sum *sum) {
  gboolean recorded = (self->outline->contents & TN_CONTENTS_COLLECTIONS) != 0;
  return recorded && (sum->n_known > 0 || !sum->has_unknown) ? (gint64)sum->sum : TN_UNKNOWN;
}

static TnTable *list_counts(const Summary *self, const gint64 counts[N_GENERATIONS]) {
  if (!(self->outline->contents & TN_CONTENTS_COLLECTIONS))
    return NULL;
  TnTable *table = tn_table_new(NULL, &(TnColumn){"count", NULL, TN_CELL_ID}, 1);
  for (int generation = 0; generation < N_GENERATIONS; generation++)
    tn_table_add_row(table, &(TnCell){.integer = counts[generation]});
  return table;
}

static void add_collections(Summary *self) {
  gint64 counts[N_GENERATIONS] = {0};
  Sum background = {0}, induced = {0}, own_pauses = {0}, snapshot_pauses = {0};
  for (guint i = 0; i < self->outline->n_collections; i++) {
    const TnCollection *collection = &self->outline->collections[i];
    if (!tn_selection_has_time(self->selection, collection->start_ns))
      continue;
    counts[collection->generation]++;
    add_value(&background, collection->background);
    add_value(&induced, collection->for_snapshot ? 0 : collection->induced);
    add_value(collection->for_snapshot ? &snapshot_pauses : &own_pauses, collection->pause_ns);
  }
  add_cell(self, (TnColumn){"collections", N_("Collections (gen 0, 1, 2)"), TN_CELL_TABLE},
           (TnCell){.table = list_counts(self, counts)});
  add(self, "total_pause_ms", N_("Paused by the GC"), TN_CELL_TIME, get_total(self, &own_pauses));
  add(self, "snapshot_pause_ms", N_("Paused for snapshots"), TN_CELL_TIME,
      snapshot_pauses.n_known > 0 ? get_total(self, &snapshot_pauses) : TN_UNKNOWN);
  add(self, "background_collections", N_("Background collections"), TN_CELL_COUNT,
      get_total(self, &background));
  add(self, "induced_collections", N_("Induced collections"), TN_CELL_COUNT,
      get_total(self, &induced));
}

/* A generation's mean size as its collections began; if it had none, its last size. */
static gint64 get_mean_size(const Summary *self, TnGeneration generation) {
  Sum sizes = {0};
  gint64 last = TN_UNKNOWN;
  for (guint i = 0; i < self->outline->n_collections; i++) {
    const TnCollection *collection = &self->outline->collections[i];
    if (!tn_selection_has_time(self->selection, collection->start_ns))
      continue;
    if (collection->generation >= (int)MIN(generation, TN_GENERATION_2))
      add_value(&sizes, collection->generation_before_bytes[generation]);
    last = collection->generation_after_bytes[generation];
  }
  return sizes.n_known > 0 ? (gint64)(sizes.sum / sizes.n_known) : last;
}

static void add_generation_sizes(Summary *self) {
  static const TnColumn columns[] = {
      {"gen0_heap_bytes", N_("Generation 0, mean size"), TN_CELL_BYTES},
      {"gen1_heap_bytes", N_("Generation 1, mean size"), TN_CELL_BYTES},
      {"gen2_heap_bytes", N_("Generation 2, mean size"), TN_CELL_BYTES},
      {"large_object_heap_bytes", N_("Large objects, mean size"), TN_CELL_BYTES},
  };
  for (TnGeneration generation = 0; generation < G_N_ELEMENTS(columns); generation++)
    add_cell(self, columns[generation], (TnCell){.integer = get_mean_size(self, generation)});
}

static void add_moments(Summary *self) {
  const TnOutline *outline = self->outline;
  gint64 n_snapshots = 0, n_marks = 0;
  for (guint i = 0; i < outline->n_snapshots; i++)
    n_snapshots += tn_selection_has_time(self->selection, outline->snapshots[i].time_ns);
  for (guint i = 0; i < outline->n_marks; i++)
    n_marks += tn_selection_has_time(self->selection, outline->marks[i].time_ns);
  add(self, "snapshots", N_("Snapshots"), TN_CELL_COUNT, n_snapshots);
  add(self, "marks", N_("Marks"), TN_CELL_COUNT, n_marks);
  gint64 duration_ns =
      MIN(tn_selection_get(self->selection, TN_FACET_END_NS, G_MAXINT64), outline->duration_ns) -
      MAX(tn_selection_get(self->selection, TN_FACET_START_NS, 0), 0);
  add(self, "duration_ms", N_("Duration"), TN_CELL_TIME,
      tn_outline_has_clock(outline) ? MAX(duration_ns, 0) : TN_UNKNOWN);
}

static TnTable *list_processes(const TnOutline *outline) {
  static const TnColumn columns[] = {{"pid", NULL, TN_CELL_ID}, {"name", NULL, TN_CELL_TEXT}};
  TnTable *table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  for (guint i = 0; i < outline->n_processes; i++)
    tn_table_add_row(table, (TnCell[]){{.integer = outline->processes[i].pid},
                                       {.text = outline->processes[i].name}});
  return table;
}

static void add_origin(Summary *self, TnRecording *recording) {
  static const TnColumn properties[] = {{"command", N_("Command"), TN_CELL_TEXT},
                                        {"runtime", N_("Runtime"), TN_CELL_TEXT},
                                        {"source", N_("Source"), TN_CELL_TEXT}};
  for (gsize i = 0; i < G_N_ELEMENTS(properties); i++)
    add_cell(self, properties[i],
             (TnCell){.text = tn_recording_get_property(recording, properties[i].key)});
  add_cell(self, (TnColumn){"processes", N_("Processes"), TN_CELL_TABLE},
           (TnCell){.table = list_processes(self->outline)});
  add_cell(self, (TnColumn){"estimated", N_("Estimated"), TN_CELL_BOOLEAN, TN_COLUMN_DETAIL},
           (TnCell){.integer = (self->outline->contents & (TN_CONTENTS_ANY_ALLOCATIONS)) ==
                               TN_CONTENTS_SAMPLED_ALLOCATIONS});
  add_cell(self, (TnColumn){"complete", N_("Complete"), TN_CELL_BOOLEAN, TN_COLUMN_DETAIL},
           (TnCell){.integer = self->outline->losses[0] == NULL && !self->outline->under_way});
}

TnTable *tn_summary_new_table(const TnQuery *query, GError **error) {
  Summary self = {.outline = tn_recording_get_outline(query->recording),
                  .selection = query->selection};
  for (TnMeasure measure = 0; measure <= TN_MEASURE_DESTROYED_HANDLES; measure++)
    if (measure != TN_MEASURE_SNAPSHOT && !add_up(&self, query, measure, error))
      return NULL;
  add_objects(&self);
  add_collections(&self);
  add_generation_sizes(&self);
  add_finalization_and_handles(&self);
  add_moments(&self);
  add_origin(&self, query->recording);

  TnTable *table = tn_table_new(query->recording, self.columns, self.n_figures);
  tn_table_add_row(table, self.cells);
  tn_table_set_record(table);
  if (self.totals[TN_MEASURE_ALLOCATED].samples > 0)
    tn_table_set_estimated(table);
  return table;
}
