#include <glib/gi18n.h>

#include "analysis/fact-scan.h"

#define MAX_SURVIVOR_PASSES 8

guint64 tn_estimate_count(guint64 bytes, guint64 size_bytes, guint64 seed) {
  double dither =
      (double)((seed + size_bytes) * 0x9e3779b97f4a7c15U >> 11) / (double)((guint64)1 << 53);
  double count = size_bytes > 0 ? (double)bytes / (double)size_bytes + dither : 0;
  return (guint64)MIN(count, (double)G_MAXINT64);
}

G_ALWAYS_INLINE static inline gboolean select_fact(const TnScan *scan, guint64 site, guint64 thread,
                                                   guint64 tick, guint64 end_tick,
                                                   guint64 generation, TnFact *out) {
  out->site = site;
  return tn_filter_matches_site(scan->filter, site) &&
         tn_scan_select(scan, thread, tick, end_tick, generation, out);
}

TnTickRange tn_scan_get_range(const TnScan *self) {
  const TnFilter *filter = self->filter;
  return (TnTickRange){filter->start_tick, filter->end_tick,
                       self->only_unended ? filter->end_tick : self->min_end_tick};
}

static gboolean check_tally(TnWeight *tally, GError **error) {
  return tn_tally_add(tally, &(TnWeight){0}) ||
         tn_fail(error, TN_ERROR_DAMAGED,
                 _("the recording is damaged: its figures add up to more than any program's"));
}

static gboolean scan_table(TnScan *scan, const TnBulkTable *table, guint part, TnBulkVisit visit,
                           GError **error) {
  TnTickRange range = tn_scan_get_range(scan);
  return range.start >= range.end ||
         (tn_bulk_scan_range(scan->query->recording, table, part, &range, visit, scan,
                             scan->query->cancellable, error) &&
          check_tally(scan->tally, error));
}

static guint get_first_part(const TnScan *scan) {
  gboolean only_open =
      scan->only_unended && scan->filter->end_tick == scan->filter->outline->n_ticks;
  return only_open ? TN_PART_OPEN : TN_PART_SETTLED;
}

static gboolean scan_parts(const TnScan *scan, guint first, guint last, GError **error) {
  return tn_scan_fact_rows(scan, first, last, error) && check_tally(scan->tally, error);
}

static gboolean scan_kind(TnScan *scan, TnFactKind kind, GError **error) {
  scan->kind = kind;
  return scan_parts(scan, get_first_part(scan), TN_PART_OPEN, error);
}

static gboolean is_address_selected(const TnScan *scan, guint64 address) {
  return address >= scan->filter->min_address && address < scan->filter->max_address;
}

static gboolean select_object(const TnScan *scan, const TnBulkBlock *block, gsize row,
                              TnPlacedObject *out) {
  const guint64 *const *columns = block->columns;
  out->address = columns[TN_OBJECTS_ADDRESS][row];
  if (!is_address_selected(scan, out->address) ||
      !select_fact(scan, columns[TN_OBJECTS_SITE][row], columns[TN_OBJECTS_THREAD][row],
                   columns[TN_OBJECTS_TICK][row], 0, columns[TN_OBJECTS_GENERATION][row],
                   &out->fact))
    return FALSE;
  out->fact.weight = (TnWeight){1, scan->filter->names->sites[out->fact.site].size_bytes};
  return TRUE;
}

static gboolean select_sample(const TnScan *scan, const TnBulkBlock *block, gsize row,
                              TnPlacedObject *out) {
  const guint64 *const *columns = block->columns;
  guint64 stride = columns[TN_SAMPLES_STRIDE][row];
  out->address = columns[TN_SAMPLES_ADDRESS][row];
  if (columns[TN_SAMPLES_SINCE_TICK][row] >= scan->filter->end_tick || stride == 0 ||
      !is_address_selected(scan, out->address) ||
      !select_fact(scan, columns[TN_SAMPLES_SITE][row], columns[TN_SAMPLES_THREAD][row],
                   columns[TN_SAMPLES_TICK][row], columns[TN_SAMPLES_END_TICK][row],
                   columns[TN_SAMPLES_GENERATION][row], &out->fact))
    return FALSE;
  guint64 size_bytes = scan->filter->names->sites[out->fact.site].size_bytes;
  guint64 n_covered = (out->address + size_bytes - 1) / stride - (out->address - 1) / stride;
  out->fact.weight =
      (TnWeight){tn_estimate_count(n_covered * stride, size_bytes, out->address / stride),
                 n_covered * stride, n_covered};
  return TRUE;
}

static inline void scan_placed_rows(const TnScan *scan, const TnBulkBlock *block,
                                    typeof(select_object) select) {
  TnPlacedObject batch[TN_SCAN_BATCH_SIZE];
  gsize n_objects = 0;
  for (gsize row = 0; row < block->n_rows; row++) {
    n_objects += select(scan, block, row, &batch[n_objects]) &&
                 tn_tally_add(scan->tally, &batch[n_objects].fact.weight);
    if (n_objects == TN_SCAN_BATCH_SIZE || (n_objects > 0 && row + 1 == block->n_rows)) {
      scan->visit_objects(batch, n_objects, scan->data);
      n_objects = 0;
    }
  }
}

static gboolean scan_object_block(const TnBulkBlock *block, gpointer scan, GError **error) {
  scan_placed_rows(scan, block, select_object);
  return TRUE;
}

static gboolean scan_sample_block(const TnBulkBlock *block, gpointer scan, GError **error) {
  scan_placed_rows(scan, block, select_sample);
  return TRUE;
}

static TnFilter *prepare(const TnQuery *query, TnMeasure measure, GError **error) {
  gboolean needs_survival = measure == TN_MEASURE_LIVE || measure == TN_MEASURE_RELOCATED;
  if (!tn_recording_require(query->recording, tn_measure_get_info(measure)->needs, error) ||
      !tn_recording_require(query->recording, needs_survival ? TN_CONTENTS_SURVIVAL : 0, error))
    return NULL;
  return tn_filter_new(query, measure, error);
}

gboolean tn_objects_scan(const TnQuery *query, TnMeasure measure, TnObjectVisit visit,
                         gpointer data, GError **error) {
  g_autoptr(TnFilter) filter = prepare(query, measure, error);
  if (filter == NULL)
    return FALSE;
  TnScan scan = {query,
                 filter,
                 .only_unended = TRUE,
                 .visit_objects = visit,
                 .data = data,
                 .tally = &(TnWeight){0}};
  if (measure == TN_MEASURE_SNAPSHOT) {
    if (tn_selection_has(query->selection, TN_FACET_OBJECT)) {
      filter->min_address = tn_selection_get(query->selection, TN_FACET_OBJECT, 0);
      filter->max_address = filter->min_address + 1;
    }
    return scan_table(&scan, &tn_table_objects, tn_query_get_snapshot(query, NULL)->number,
                      scan_object_block, error);
  }
  if (filter->end_tick == filter->outline->n_ticks && !filter->outline->under_way)
    return scan_table(&scan, &tn_table_objects, 0, scan_object_block, error);
  for (guint part = get_first_part(&scan); part <= TN_PART_OPEN; part++)
    if (!scan_table(&scan, &tn_table_address_samples, part, scan_sample_block, error))
      return FALSE;
  return TRUE;
}

static void visit_as_facts(const TnPlacedObject *objects, gsize n_objects, gpointer data) {
  const TnScan *scan = data;
  for (gsize i = 0; i < n_objects; i++)
    scan->visit_facts(&objects[i].fact, 1, scan->data);
}

static gboolean selects_by_address(const TnSelection *selection, TnMeasure measure) {
  if (measure == TN_MEASURE_SNAPSHOT && tn_selection_has(selection, TN_FACET_OBJECT))
    return TRUE;
  return (measure == TN_MEASURE_SNAPSHOT || measure == TN_MEASURE_LIVE) &&
         (tn_selection_has(selection, TN_FACET_MIN_ADDRESS) ||
          tn_selection_has(selection, TN_FACET_MAX_ADDRESS));
}

static const TnFactKind kinds[TN_N_MEASURES] = {
    [TN_MEASURE_ALLOCATED] = TN_FACT_ALLOCATION,
    [TN_MEASURE_LIVE] = TN_FACT_ALLOCATION,
    [TN_MEASURE_SNAPSHOT] = TN_FACT_RESIDENT,
    [TN_MEASURE_RELOCATED] = TN_FACT_RELOCATION,
    [TN_MEASURE_FINALIZED] = TN_FACT_CRITICAL_FINALIZATION,
    [TN_MEASURE_CRITICAL_FINALIZED] = TN_FACT_CRITICAL_FINALIZATION,
    [TN_MEASURE_HANDLES] = TN_FACT_HANDLE,
    [TN_MEASURE_SURVIVING_HANDLES] = TN_FACT_HANDLE,
    [TN_MEASURE_DESTROYED_HANDLES] = TN_FACT_HANDLE_FREE,
    [TN_MEASURE_COMPILED] = TN_FACT_COMPILATION,
    [TN_MEASURE_ASSEMBLIES] = TN_FACT_ASSEMBLY_LOAD,
    [TN_MEASURE_CALLS] = TN_FACT_CALL,
    [TN_MEASURE_CPU_SAMPLES] = TN_FACT_CPU_SAMPLE,
    [TN_MEASURE_BLOCKED] = TN_FACT_BLOCKED,
};

static gboolean scan_measure(TnScan *scan, TnMeasure measure, GError **error) {
  const TnQuery *query = scan->query;
  if (measure == TN_MEASURE_SNAPSHOT) {
    guint number = tn_query_get_snapshot(query, NULL)->number;
    return scan_parts(scan, number, number, error);
  }
  return scan_kind(scan, scan->kind, error) &&
         (measure != TN_MEASURE_FINALIZED || scan_kind(scan, TN_FACT_FINALIZATION, error));
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  TnWeight *by_site = data;
  for (gsize i = 0; i < n_facts; i++)
    tn_weight_add(&by_site[facts[i].site], &facts[i].weight);
}

typedef struct {
  const TnScan *scan;
  gint64 sign;
} Totals;

static gboolean add_total_block(const TnBulkBlock *block, gpointer data, GError **error) {
  const Totals *totals = data;
  const TnFilter *filter = totals->scan->filter;
  TnWeight *by_site = totals->scan->data;
  for (guint row = 0; row < block->n_rows; row++) {
    guint64 site = block->columns[TN_TOTALS_SITE][row];
    if (!tn_filter_matches_site(filter, site))
      continue;
    TnWeight weight;
    tn_scan_weigh(totals->scan, site, block->columns[TN_TOTALS_COUNT][row],
                  block->columns[TN_TOTALS_AMOUNT][row], &weight);
    by_site[site].count += weight.count * totals->sign;
    by_site[site].amount += weight.amount * totals->sign;
  }
  return TRUE;
}

static gboolean add_totals(const TnScan *scan, TnTick before, gint64 sign, GError **error) {
  return before == 0 || tn_bulk_scan(scan->query->recording, &tn_total_tables[scan->kind], before,
                                     TN_BULK_ALL_COLUMNS, add_total_block, &(Totals){scan, sign},
                                     scan->query->cancellable, error);
}

static gboolean scan_ticks(const TnScan *whole, TnTick start, TnTick end, GError **error) {
  TnFilter filter = *whole->filter;
  TnScan scan = *whole;
  scan.filter = &filter;
  filter.start_tick = start;
  filter.end_tick = end;
  return scan_kind(&scan, scan.kind, error);
}

static gboolean check_totals(const TnScan *scan, GError **error) {
  const TnWeight *by_site = scan->data;
  TnWeight tally = {0};
  for (TnSiteId site = 0; site < scan->filter->names->n_sites; site++)
    tn_tally_add(&tally, &by_site[site]);
  return check_tally(&tally, error);
}

/* The difference of the outermost totals within the time range, and the facts beyond them. */
static gboolean add_up_with_totals(TnScan *scan, GError **error) {
  g_autoptr(GArray) ticks =
      tn_bulk_list_parts(scan->query->recording, &tn_total_tables[scan->kind], error);
  if (ticks == NULL)
    return FALSE;
  TnTick start = scan->filter->start_tick, end = scan->filter->end_tick;
  TnTick first = start == 0 ? 0 : end, last = 0;
  for (guint i = 0; i < ticks->len && g_array_index(ticks, guint, i) <= end; i++) {
    last = g_array_index(ticks, guint, i);
    first = last >= start ? MIN(first, last) : first;
  }
  if (first >= last)
    return scan_kind(scan, scan->kind, error);
  return add_totals(scan, last, 1, error) && add_totals(scan, first, -1, error) &&
         scan_ticks(scan, start, first, error) && scan_ticks(scan, last, end, error) &&
         check_totals(scan, error);
}

gboolean tn_facts_scan_merged(const TnQuery *query, TnMeasure measure, const TnMerging *merging,
                              TnFactVisit visit, gpointer data, GError **error) {
  TnScan scan = {query,        .kind = kinds[measure], .merging = merging, .visit_facts = visit,
                 .data = data, .tally = &(TnWeight){0}};
  if (selects_by_address(query->selection, measure))
    return tn_objects_scan(query, measure, visit_as_facts, &scan, error);
  g_autoptr(TnFilter) filter = prepare(query, measure, error);
  if (filter == NULL)
    return FALSE;
  scan.filter = filter;
  scan.only_unended = measure == TN_MEASURE_LIVE || measure == TN_MEASURE_SURVIVING_HANDLES;
  if (measure == TN_MEASURE_ALLOCATED && !(filter->outline->contents & TN_CONTENTS_ALLOCATIONS))
    scan.kind = TN_FACT_SAMPLED_ALLOCATION;
  if (visit == add_facts && tn_total_tables[scan.kind].name != NULL && !scan.only_unended &&
      !tn_filter_needs_rows(filter))
    return add_up_with_totals(&scan, error);
  return scan_measure(&scan, measure, error);
}

gboolean tn_facts_scan(const TnQuery *query, TnMeasure measure, TnFactVisit visit, gpointer data,
                       GError **error) {
  return tn_facts_scan_merged(query, measure, NULL, visit, data, error);
}

gboolean tn_facts_scan_survivors(const TnQuery *query, const TnTick *ticks, guint n_ticks,
                                 const TnMerging *merging, TnFactVisit visit, gpointer data,
                                 GError **error) {
  g_autoptr(TnFilter) filter = prepare(query, TN_MEASURE_ALLOCATED, error);
  if (filter == NULL)
    return FALSE;
  /* Each pass reads the blocks of long-lived objects again, so there are only a few. */
  guint step = n_ticks / MAX_SURVIVOR_PASSES + 1;
  TnWeight tally = {0};
  for (guint i = 0; i < n_ticks; i += step) {
    TnScan scan = {query,   filter, TN_FACT_ALLOCATION, FALSE,          ticks[i],
                   merging, visit,  .data = data,       .tally = &tally};
    if (!scan_ticks(&scan, MAX(filter->start_tick, i > 0 ? ticks[i - 1] : 0),
                    MIN(filter->end_tick, ticks[MIN(i + step, n_ticks) - 1]), error))
      return FALSE;
  }
  return TRUE;
}

static guint put_in_one_class(const TnFact *fact, gpointer data) {
  return 0;
}

gboolean tn_facts_add_up(const TnQuery *query, TnMeasure measure, TnWeight *by_site,
                         GError **error) {
  return tn_facts_scan_merged(query, measure, &(TnMerging){put_in_one_class}, add_facts, by_site,
                              error);
}
