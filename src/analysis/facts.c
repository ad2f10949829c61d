#include "analysis/facts.h"

#include "store/core-tables.h"

#define BATCH_SIZE 256

typedef struct {
  const TnQuery *query;
  const TnFilter *filter;
  TnFactKind kind;
  gboolean only_unended; /* at the end of the time range */
  TnFactVisit visit_facts;
  TnObjectVisit visit_objects;
  gpointer data;
} Scan;

/* Rounds down or up, as `seed` decides, so that the errors of many rows cancel. */
static guint64 estimate_count(guint64 bytes, guint64 size_bytes, guint64 seed) {
  double dither =
      (double)((seed + size_bytes) * 0x9e3779b97f4a7c15U >> 11) / (double)((guint64)1 << 53);
  double count = size_bytes > 0 ? (double)bytes / (double)size_bytes + dither : 0;
  return (guint64)MIN(count, (double)G_MAXINT64);
}

G_ALWAYS_INLINE static inline gboolean select_fact(const Scan *scan, guint64 site, guint64 thread,
                                                   guint64 tick, guint64 end_tick,
                                                   guint64 generation, TnFact *out) {
  if (scan->only_unended && end_tick != 0 && end_tick < scan->filter->end_tick)
    return FALSE;
  end_tick = scan->only_unended ? 0 : end_tick;
  if (!tn_filter_matches(scan->filter, site, thread, tick, end_tick, generation))
    return FALSE;
  out->site = site;
  out->thread = thread;
  out->tick = tick;
  out->end_tick = end_tick;
  out->generation = generation;
  out->age_ns = tn_filter_get_age_ns(scan->filter, tick, end_tick);
  return TRUE;
}

/* Lists the rows from `first` whose time and site are selected, without a branch on either. */
static guint preselect(const TnFilter *filter, const TnBulkBlock *block, guint first, guint *rows) {
  const guint64 *sites = block->columns[TN_FACTS_SITE], *ticks = block->columns[TN_FACTS_TICK];
  const guint8 *site_matches = filter->site_matches;
  guint64 last_site = filter->names->n_sites - 1, start = filter->start_tick,
          end = filter->end_tick;
  guint n_rows = 0;
  for (guint row = first, stop = MIN(first + BATCH_SIZE, block->n_rows); row < stop; row++) {
    rows[n_rows] = row;
    n_rows += (ticks[row] >= start) & (ticks[row] < end) & site_matches[MIN(sites[row], last_site)];
  }
  return n_rows;
}

/* An async method or an iterator is called once, however often its state machine is entered. */
static gboolean is_resumption(const TnNames *names, TnSiteId site) {
  return names->functions[names->frames[names->sites[site].stack].function].continues;
}

static gboolean scan_fact_block(const TnBulkBlock *shared_block, gpointer data, GError **error) {
  /* Of local copies, the compiler knows that writing a fact leaves them alone. */
  const TnFilter filter = *((const Scan *)data)->filter;
  const TnBulkBlock block = *shared_block;
  Scan scan = *(const Scan *)data;
  scan.filter = &filter;
  const guint64 *const *columns = block.columns;
  for (guint first = 0; first < block.n_rows; first += BATCH_SIZE) {
    guint rows[BATCH_SIZE] = {0};
    TnFact batch[BATCH_SIZE], *fact = batch;
    for (guint i = 0, n_rows = preselect(&filter, &block, first, rows); i < n_rows; i++) {
      guint row = rows[i];
      if (!select_fact(&scan, columns[TN_FACTS_SITE][row], columns[TN_FACTS_THREAD][row],
                       columns[TN_FACTS_TICK][row], columns[TN_FACTS_END_TICK][row],
                       columns[TN_FACTS_GENERATION][row], fact))
        continue;
      guint64 size_bytes = filter.names->sites[fact->site].size_bytes;
      guint64 count = columns[TN_FACTS_COUNT][row], amount = columns[TN_FACTS_AMOUNT][row];
      if (scan.kind == TN_FACT_CALL && is_resumption(filter.names, fact->site))
        count = 0;
      fact++->weight =
          scan.kind == TN_FACT_SAMPLED_ALLOCATION
              ? (TnWeight){estimate_count(amount, size_bytes,
                                          filter.outline->ticks[fact->tick].time_ns / 1000000),
                           amount, count}
              : (TnWeight){count, amount != 0 ? amount : count * size_bytes};
    }
    if (fact > batch)
      scan.visit_facts(batch, fact - batch, scan.data);
  }
  return TRUE;
}

static gboolean scan_table(Scan *scan, const TnBulkTable *table, guint part, TnBulkVisit visit,
                           GError **error) {
  const TnFilter *filter = scan->filter;
  gboolean is_ranged = visit == scan_fact_block &&
                       (filter->start_tick > 0 || filter->end_tick < filter->outline->n_ticks);
  return tn_bulk_scan_range(scan->query->recording, table, part, TN_FACTS_TICK, filter->start_tick,
                            is_ranged ? filter->end_tick : 0, visit, scan, scan->query->cancellable,
                            error);
}

static gboolean scan_both_parts(Scan *scan, const TnBulkTable *table, TnBulkVisit visit,
                                GError **error) {
  gboolean only_open =
      scan->only_unended && scan->filter->end_tick == scan->filter->outline->n_ticks;
  return (only_open || scan_table(scan, table, TN_PART_SETTLED, visit, error)) &&
         scan_table(scan, table, TN_PART_OPEN, visit, error);
}

static gboolean scan_kind(Scan *scan, TnFactKind kind, GError **error) {
  scan->kind = kind;
  return scan_both_parts(scan, &tn_fact_tables[kind], scan_fact_block, error);
}

static gboolean is_address_selected(const Scan *scan, guint64 address) {
  return address >= scan->filter->min_address && address < scan->filter->max_address;
}

static gboolean select_object(const Scan *scan, const TnBulkBlock *block, gsize row,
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

static gboolean select_sample(const Scan *scan, const TnBulkBlock *block, gsize row,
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
      (TnWeight){estimate_count(n_covered * stride, size_bytes, out->address / stride),
                 n_covered * stride, n_covered};
  return TRUE;
}

static inline void scan_placed_rows(const Scan *scan, const TnBulkBlock *block,
                                    typeof(select_object) select) {
  TnPlacedObject batch[BATCH_SIZE];
  gsize n_objects = 0;
  for (gsize row = 0; row < block->n_rows; row++) {
    n_objects += select(scan, block, row, &batch[n_objects]);
    if (n_objects == BATCH_SIZE || (n_objects > 0 && row + 1 == block->n_rows)) {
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
  Scan scan = {query, filter, .only_unended = TRUE, .visit_objects = visit, .data = data};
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
  return scan_both_parts(&scan, &tn_table_address_samples, scan_sample_block, error);
}

static void visit_as_facts(const TnPlacedObject *objects, gsize n_objects, gpointer data) {
  const Scan *scan = data;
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

gboolean tn_facts_scan(const TnQuery *query, TnMeasure measure, TnFactVisit visit, gpointer data,
                       GError **error) {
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
  Scan scan = {query, .kind = kinds[measure], .visit_facts = visit, .data = data};
  if (selects_by_address(query->selection, measure))
    return tn_objects_scan(query, measure, visit_as_facts, &scan, error);
  g_autoptr(TnFilter) filter = prepare(query, measure, error);
  if (filter == NULL)
    return FALSE;
  scan.filter = filter;
  if (measure == TN_MEASURE_SNAPSHOT)
    return scan_table(&scan, &tn_fact_tables[scan.kind], tn_query_get_snapshot(query, NULL)->number,
                      scan_fact_block, error);
  scan.only_unended = measure == TN_MEASURE_LIVE || measure == TN_MEASURE_SURVIVING_HANDLES;
  if (measure == TN_MEASURE_ALLOCATED && !(filter->outline->contents & TN_CONTENTS_ALLOCATIONS))
    return scan_kind(&scan, TN_FACT_SAMPLED_ALLOCATION, error);
  return scan_kind(&scan, kinds[measure], error) &&
         (measure != TN_MEASURE_FINALIZED || scan_kind(&scan, TN_FACT_FINALIZATION, error));
}
