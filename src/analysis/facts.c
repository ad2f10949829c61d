#include "analysis/facts.h"

#include "store/core-tables.h"

#define BATCH_SIZE 256
#define MAX_SURVIVOR_PASSES 8

typedef struct {
  const TnQuery *query;
  const TnFilter *filter;
  TnFactKind kind;
  gboolean only_unended; /* at the end of the time range */
  TnTick min_end_tick;   /* blocks whose rows all ended earlier may be passed over */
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

/* An async method or an iterator is called once, however often its state machine is entered. */
static gboolean is_resumption(const TnNames *names, TnSiteId site) {
  return names->functions[names->frames[names->sites[site].stack].function].continues;
}

/* Field by field: a TnWeight built on the stack and then copied stalls the processor at each row.
 */
G_ALWAYS_INLINE static inline void weigh(const Scan *scan, guint64 site, guint64 count,
                                         guint64 amount, TnWeight *out) {
  const TnNames *names = scan->filter->names;
  out->count = scan->kind == TN_FACT_CALL && is_resumption(names, site) ? 0 : count;
  out->amount = amount != 0 ? amount : out->count * names->sites[site].size_bytes;
  out->samples = 0;
}

/* Lists the rows from `first` that pass the tests that are hard to predict, without a branch. */
G_ALWAYS_INLINE static inline guint preselect(const Scan *scan, const TnBulkBlock *block,
                                              guint first, guint *rows) {
  const TnFilter *filter = scan->filter;
  const guint64 *const *columns = block->columns;
  guint64 last_site = filter->names->n_sites - 1, start = filter->start_tick;
  guint64 n_ticks = MAX(filter->end_tick, start) - start;
  guint n_rows = 0;
  for (guint row = first, stop = MIN(first + BATCH_SIZE, block->n_rows); row < stop; row++) {
    guint passes = (columns[TN_FACTS_TICK][row] - start < n_ticks) &
                   filter->site_matches[MIN(columns[TN_FACTS_SITE][row], last_site)];
    if (filter->thread >= 0)
      passes &= columns[TN_FACTS_THREAD][row] == (guint64)filter->thread;
    if (filter->generation >= 0)
      passes &= columns[TN_FACTS_GENERATION][row] == (guint64)filter->generation;
    if (scan->only_unended)
      passes &= columns[TN_FACTS_END_TICK][row] - 1 >= (guint64)filter->end_tick - 1;
    rows[n_rows] = row;
    n_rows += passes;
  }
  /* The stream of rows keeps pushing the sites out of the cache. */
  for (guint i = 0; i < n_rows; i++)
    __builtin_prefetch(&filter->names->sites[MIN(columns[TN_FACTS_SITE][rows[i]], last_site)]);
  return n_rows;
}

/* Whether only the time and the site decide. */
static gboolean is_plain(const Scan *scan) {
  const TnFilter *filter = scan->filter;
  return !scan->only_unended && scan->kind != TN_FACT_SAMPLED_ALLOCATION && filter->thread < 0 &&
         filter->generation < 0 && filter->fate < 0 && filter->min_age_ns == G_MININT64 &&
         filter->max_age_ns == G_MAXINT64;
}

G_ALWAYS_INLINE static inline void scan_fact_rows(const TnBulkBlock *shared_block,
                                                  const Scan *shared_scan, gboolean plain) {
  /* Of local copies, the compiler knows that writing a fact leaves them alone; and it drops the
   * tests of those that are set to constants. */
  TnFilter filter = *shared_scan->filter;
  const TnNames names = *filter.names;
  const TnOutline outline = *filter.outline;
  const TnBulkBlock block = *shared_block;
  Scan scan = *shared_scan;
  scan.filter = &filter;
  filter.names = &names;
  filter.outline = &outline;
  if (plain) {
    scan.only_unended = FALSE;
    filter.thread = filter.generation = filter.fate = -1;
    filter.min_age_ns = G_MININT64;
    filter.max_age_ns = G_MAXINT64;
  }
  const guint64 *const *columns = block.columns;
  guint rows[BATCH_SIZE] = {0};
  for (guint first = 0; first < block.n_rows; first += BATCH_SIZE) {
    TnFact batch[BATCH_SIZE], *fact = batch;
    for (guint i = 0, n_rows = preselect(&scan, &block, first, rows); i < n_rows; i++) {
      guint row = rows[i];
      guint64 site = columns[TN_FACTS_SITE][row];
      if (!select_fact(&scan, site, columns[TN_FACTS_THREAD][row], columns[TN_FACTS_TICK][row],
                       columns[TN_FACTS_END_TICK][row], columns[TN_FACTS_GENERATION][row], fact))
        continue;
      guint64 count = columns[TN_FACTS_COUNT][row], amount = columns[TN_FACTS_AMOUNT][row];
      weigh(&scan, site, count, amount, &fact->weight);
      if (!plain && scan.kind == TN_FACT_SAMPLED_ALLOCATION)
        fact->weight = (TnWeight){estimate_count(amount, names.sites[site].size_bytes,
                                                 outline.ticks[fact->tick].time_ns / 1000000),
                                  amount, count};
      fact++;
    }
    if (fact > batch)
      scan.visit_facts(batch, fact - batch, scan.data);
  }
}

static gboolean scan_fact_block(const TnBulkBlock *block, gpointer scan, GError **error) {
  if (is_plain(scan))
    scan_fact_rows(block, scan, TRUE);
  else
    scan_fact_rows(block, scan, FALSE);
  return TRUE;
}

static gboolean scan_table(Scan *scan, const TnBulkTable *table, guint part, TnBulkVisit visit,
                           GError **error) {
  const TnFilter *filter = scan->filter;
  TnTickRange range = {filter->start_tick, filter->end_tick,
                       scan->only_unended ? filter->end_tick : scan->min_end_tick};
  return range.start >= range.end ||
         tn_bulk_scan_range(scan->query->recording, table, part, &range, visit, scan,
                            scan->query->cancellable, error);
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

static gboolean scan_measure(Scan *scan, TnMeasure measure, GError **error) {
  const TnQuery *query = scan->query;
  if (measure == TN_MEASURE_SNAPSHOT)
    return scan_table(scan, &tn_fact_tables[scan->kind], tn_query_get_snapshot(query, NULL)->number,
                      scan_fact_block, error);
  return scan_kind(scan, scan->kind, error) &&
         (measure != TN_MEASURE_FINALIZED || scan_kind(scan, TN_FACT_FINALIZATION, error));
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  TnWeight *by_site = data;
  for (gsize i = 0; i < n_facts; i++)
    tn_weight_add(&by_site[facts[i].site], &facts[i].weight);
}

typedef struct {
  const Scan *scan;
  gint64 sign;
} Totals;

static gboolean add_total_block(const TnBulkBlock *block, gpointer data, GError **error) {
  const Totals *totals = data;
  const TnFilter *filter = totals->scan->filter;
  TnWeight *by_site = totals->scan->data;
  for (guint row = 0; row < block->n_rows; row++) {
    guint64 site = block->columns[TN_TOTALS_SITE][row];
    if (site >= filter->names->n_sites || !filter->site_matches[site])
      continue;
    TnWeight weight;
    weigh(totals->scan, site, block->columns[TN_TOTALS_COUNT][row],
          block->columns[TN_TOTALS_AMOUNT][row], &weight);
    by_site[site].count += weight.count * totals->sign;
    by_site[site].amount += weight.amount * totals->sign;
  }
  return TRUE;
}

static gboolean add_totals(const Scan *scan, TnTick before, gint64 sign, GError **error) {
  return before == 0 || tn_bulk_scan(scan->query->recording, &tn_total_tables[scan->kind], before,
                                     TN_BULK_ALL_COLUMNS, add_total_block, &(Totals){scan, sign},
                                     scan->query->cancellable, error);
}

static gboolean scan_ticks(const Scan *whole, TnTick start, TnTick end, GError **error) {
  TnFilter filter = *whole->filter;
  Scan scan = *whole;
  scan.filter = &filter;
  filter.start_tick = start;
  filter.end_tick = end;
  return scan_kind(&scan, scan.kind, error);
}

/* The difference of the outermost totals within the time range, and the facts beyond them. */
static gboolean add_up_with_totals(Scan *scan, GError **error) {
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
         scan_ticks(scan, start, first, error) && scan_ticks(scan, last, end, error);
}

gboolean tn_facts_scan(const TnQuery *query, TnMeasure measure, TnFactVisit visit, gpointer data,
                       GError **error) {
  Scan scan = {query, .kind = kinds[measure], .visit_facts = visit, .data = data};
  if (selects_by_address(query->selection, measure))
    return tn_objects_scan(query, measure, visit_as_facts, &scan, error);
  g_autoptr(TnFilter) filter = prepare(query, measure, error);
  if (filter == NULL)
    return FALSE;
  scan.filter = filter;
  scan.only_unended = measure == TN_MEASURE_LIVE || measure == TN_MEASURE_SURVIVING_HANDLES;
  if (measure == TN_MEASURE_ALLOCATED && !(filter->outline->contents & TN_CONTENTS_ALLOCATIONS))
    scan.kind = TN_FACT_SAMPLED_ALLOCATION;
  if (visit == add_facts && tn_total_tables[scan.kind].name != NULL && is_plain(&scan))
    return add_up_with_totals(&scan, error);
  return scan_measure(&scan, measure, error);
}

gboolean tn_facts_scan_survivors(const TnQuery *query, const TnTick *ticks, guint n_ticks,
                                 TnFactVisit visit, gpointer data, GError **error) {
  g_autoptr(TnFilter) filter = prepare(query, TN_MEASURE_ALLOCATED, error);
  if (filter == NULL)
    return FALSE;
  /* Each pass reads the blocks of long-lived objects again, so there are only a few. */
  guint step = n_ticks / MAX_SURVIVOR_PASSES + 1;
  for (guint i = 0; i < n_ticks; i += step) {
    Scan scan = {query, filter, TN_FACT_ALLOCATION, FALSE, ticks[i], visit, .data = data};
    if (!scan_ticks(&scan, MAX(filter->start_tick, i > 0 ? ticks[i - 1] : 0),
                    MIN(filter->end_tick, ticks[MIN(i + step, n_ticks) - 1]), error))
      return FALSE;
  }
  return TRUE;
}

gboolean tn_facts_add_up(const TnQuery *query, TnMeasure measure, TnWeight *by_site,
                         GError **error) {
  return tn_facts_scan(query, measure, add_facts, by_site, error);
}
