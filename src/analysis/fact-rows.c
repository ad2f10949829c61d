/* Reads a table of facts. Its rows come in runs that differ only in site and weight, so the filter
 * tests a run once, and what is left to do for each row is an addition or two. */
#include "analysis/fact-scan.h"
#include "base/time-units.h"
#include "store/block.h"

/* A class gets sums by site once it has had enough rows to pay for them, while memory lasts. */
#define SITES_A_ROW_PAYS_FOR 4
#define MAX_SUM_BYTES ((gsize)64 << 20)
#define MIN_WINDOW_ROWS 128

typedef struct {
  TnFact like; /* selected; without site or weight */
  const guint64 *sites, *counts;
  const guint64 *amounts; /* NULL if all are 0 */
  gsize n_rows;
} Run;

/* The arrays are by site, with one more item for the ids that are out of range. */
typedef struct {
  TnFact like;
  guint64 n_rows;
  guint64 *counts; /* if ages are kept, each is followed by the sum of the ages */
  guint64 *amounts;
} Class;

typedef struct {
  Class classes[TN_MAX_CLASSES];
  gsize sum_bytes;
  guint n_facts;
  TnFact batch[TN_SCAN_BATCH_SIZE];
} Worker;

/* What one of a site's objects adds, packed so that many stay in the cache: its bytes, its group,
 * and in the lowest bit whether it counts at all. */
typedef guint64 Unit;
enum { UNIT_GROUP_SHIFT = 1, UNIT_BYTES_SHIFT = 5 };

typedef struct {
  const TnScan *scan;
  TnMerging merging;
  TnSiteId n_sites;
  Unit *units; /* by site, and one more; NULL unless sites are merged */
  TnSiteId group_sites[TN_MAX_SITE_GROUPS];
  GMutex visiting;
  Worker *workers[TN_BULK_MAX_WORKERS];
} Reader;

static void deliver(Reader *self, Worker *worker) {
  g_mutex_lock(&self->visiting);
  gboolean is_admitted = FALSE;
  TnWeight tally = *self->scan->tally;
  for (guint i = 0; i < worker->n_facts; i++)
    is_admitted = tn_tally_add(&tally, &worker->batch[i].weight);
  *self->scan->tally = tally;
  if (is_admitted)
    self->scan->visit_facts(worker->batch, worker->n_facts, self->scan->data);
  g_mutex_unlock(&self->visiting);
  worker->n_facts = 0;
}

/* The caller fills in its weight. */
static inline TnFact *add_fact(Reader *self, Worker *worker, const TnFact *like, TnSiteId site) {
  if (worker->n_facts == TN_SCAN_BATCH_SIZE)
    deliver(self, worker);
  TnFact *fact = &worker->batch[worker->n_facts++];
  memcpy(fact, like, offsetof(TnFact, weight));
  fact->site = site;
  return fact;
}

static void list_rows(Reader *self, Worker *worker, const Run *run) {
  const TnScan *scan = self->scan;
  const TnFilter *filter = scan->filter;
  for (gsize row = 0; row < run->n_rows; row++) {
    guint64 site = run->sites[row], amount = run->amounts != NULL ? run->amounts[row] : 0;
    if (!tn_filter_matches_site(filter, site))
      continue;
    TnFact *fact = add_fact(self, worker, &run->like, site);
    if (scan->kind != TN_FACT_SAMPLED_ALLOCATION)
      tn_scan_weigh(scan, site, run->counts[row], amount, &fact->weight);
    else
      fact->weight =
          (TnWeight){tn_estimate_count(amount, filter->names->sites[site].size_bytes,
                                       filter->outline->ticks[fact->tick].time_ns / TN_NS_PER_MS),
                     amount, run->counts[row]};
  }
}

/* Merging sites */

/* FALSE if a size is too great for it. */
static gboolean make_units(Reader *self) {
  self->units = g_new0(Unit, (gsize)self->n_sites + 1);
  for (TnSiteId site = 0; site < self->n_sites; site++) {
    guint group = self->merging.site_groups != NULL ? self->merging.site_groups[site] : 0;
    if (!self->scan->filter->site_matches[site] || group >= TN_MAX_SITE_GROUPS)
      continue;
    TnWeight one;
    tn_scan_weigh(self->scan, site, 1, 0, &one);
    self->units[site] = one.amount << UNIT_BYTES_SHIFT | group << UNIT_GROUP_SHIFT | one.count;
    self->group_sites[group] = site;
    if (self->units[site] >> UNIT_BYTES_SHIFT != one.amount)
      return FALSE;
  }
  return TRUE;
}

static void add_group(Reader *self, Worker *worker, const Run *run, guint group, guint64 count,
                      guint64 amount) {
  if (count != 0)
    add_fact(self, worker, &run->like, self->group_sites[group])->weight =
        (TnWeight){count, amount};
}

static void merge_sites(Reader *self, Worker *worker, const Run *run) {
  guint64 count = 0, amount = 0, n_sites = self->n_sites;
#pragma GCC unroll 4
  for (gsize row = 0; row < run->n_rows; row++) {
    Unit unit = self->units[MIN(run->sites[row], n_sites)];
    count += run->counts[row] & (0 - (guint64)(unit & 1));
    amount += run->counts[row] * (unit >> UNIT_BYTES_SHIFT);
  }
  add_group(self, worker, run, 0, count, amount);
}

static void merge_groups(Reader *self, Worker *worker, const Run *run) {
  guint64 counts[TN_MAX_SITE_GROUPS] = {0}, amounts[TN_MAX_SITE_GROUPS] = {0};
  guint64 n_sites = self->n_sites;
  for (gsize row = 0; row < run->n_rows; row++) {
    Unit unit = self->units[MIN(run->sites[row], n_sites)];
    if (unit & 1) {
      guint group = (unit >> UNIT_GROUP_SHIFT) % TN_MAX_SITE_GROUPS;
      counts[group] += run->counts[row];
      amounts[group] += run->counts[row] * (unit >> UNIT_BYTES_SHIFT);
    }
  }
  for (guint group = 0; group < TN_MAX_SITE_GROUPS; group++)
    add_group(self, worker, run, group, counts[group], amounts[group]);
}

/* Merging by class */

static gboolean has_sums(const Reader *self, Worker *worker, Class *class, const Run *run) {
  if (class->counts != NULL)
    return TRUE;
  gsize n_items = (gsize)self->n_sites + 1;
  class->n_rows += run->n_rows;
  if (class->n_rows < n_items / SITES_A_ROW_PAYS_FOR || worker->sum_bytes >= MAX_SUM_BYTES)
    return FALSE;
  class->like = run->like;
  n_items <<= self->merging.keeps_ages;
  class->counts = g_new0(guint64, n_items);
  worker->sum_bytes += n_items * sizeof(guint64);
  return TRUE;
}

static void add_by_site(guint64 *restrict sums, const Run *run, const guint64 *values,
                        guint64 n_sites) {
  const guint64 *sites = run->sites;
#pragma GCC unroll 4
  for (gsize row = 0, n_rows = run->n_rows; row < n_rows; row++)
    sums[MIN(sites[row], n_sites)] += values[row];
}

/* The run has no amounts. A row that would overflow its site's ages goes apart. */
static void add_with_ages(Reader *self, Worker *worker, guint64 *restrict sums, const Run *run) {
  const guint64 *sites = run->sites, *counts = run->counts;
  guint64 n_sites = self->n_sites, age_ns = run->like.age_ns;
  for (gsize row = 0, n_rows = run->n_rows; row < n_rows; row++) {
    guint64 *sum = sums + 2 * MIN(sites[row], n_sites), ages;
    if (G_UNLIKELY(__builtin_mul_overflow(counts[row], age_ns, &ages) ||
                   __builtin_add_overflow(ages, sum[1], &ages))) {
      list_rows(self, worker, &(Run){run->like, sites + row, counts + row, NULL, 1});
      continue;
    }
    sum[0] += counts[row];
    sum[1] = ages;
  }
}

static void add_to_class(Reader *self, Worker *worker, Class *class, const Run *run) {
  if (!has_sums(self, worker, class, run) || (self->merging.keeps_ages && run->amounts != NULL)) {
    list_rows(self, worker, run);
  } else if (self->merging.keeps_ages) {
    add_with_ages(self, worker, class->counts, run);
  } else {
    add_by_site(class->counts, run, run->counts, self->n_sites);
    if (run->amounts != NULL && class->amounts == NULL)
      class->amounts = g_new0(guint64, (gsize)self->n_sites + 1);
    if (run->amounts != NULL)
      add_by_site(class->amounts, run, run->amounts, self->n_sites);
  }
}

static void add_sum(Reader *self, Worker *worker, const Class *class, TnSiteId site, guint64 count,
                    guint64 amount, guint64 age_ns) {
  if (count == 0 && amount == 0)
    return;
  TnFact *fact = add_fact(self, worker, &class->like, site);
  fact->age_ns = (gint64)age_ns;
  tn_scan_weigh(self->scan, site, count, amount, &fact->weight);
}

static void list_class(Reader *self, Worker *worker, const Class *class) {
  for (TnSiteId site = 0; site < self->n_sites; site++) {
    if (!self->scan->filter->site_matches[site])
      continue;
    const guint64 *sum = class->counts + ((gsize)site << self->merging.keeps_ages);
    guint64 count = sum[0], age_ns = class->like.age_ns, n_older = 0;
    /* Two ages a nanosecond apart can give any sum. */
    if (self->merging.keeps_ages && count > 0) {
      age_ns = sum[1] / count;
      n_older = sum[1] % count;
    }
    add_sum(self, worker, class, site, count - n_older,
            class->amounts != NULL ? class->amounts[site] : 0, age_ns);
    add_sum(self, worker, class, site, n_older, 0, age_ns + 1);
  }
}

/* Blocks */

static void add_run(Reader *self, Worker *worker, const Run *run, guint class) {
  if (self->units != NULL && run->amounts == NULL)
    (self->merging.site_groups != NULL ? merge_groups : merge_sites)(self, worker, run);
  else if (class < TN_MAX_CLASSES)
    add_to_class(self, worker, &worker->classes[class], run);
  else
    list_rows(self, worker, run);
}

/* Some of a block's rows, from `first` up to `stop`. */
typedef struct {
  TnBlockDecoder *block;
  guint first, stop;
  const guint64 *sites, *counts, *amounts;
} Window;

/* The first time, it decompresses: a block that has nothing selected is spared that. */
static gboolean move_window(Window *self, guint first, guint min_stop) {
  TnBlockDecoder *block = self->block;
  if (self->stop == 0 && (!tn_block_read_column(block, TN_FACTS_SITE) ||
                          !tn_block_read_column(block, TN_FACTS_COUNT) ||
                          !tn_block_read_column(block, TN_FACTS_AMOUNT)))
    return FALSE;
  self->first = first;
  self->stop = MIN(MAX(min_stop, first + MIN_WINDOW_ROWS), tn_block_get_n_rows(block));
  self->sites = tn_block_get_rows(block, TN_FACTS_SITE, first, self->stop - first);
  self->counts = tn_block_get_rows(block, TN_FACTS_COUNT, first, self->stop - first);
  if (!tn_block_is_zero(block, TN_FACTS_AMOUNT))
    self->amounts = tn_block_get_rows(block, TN_FACTS_AMOUNT, first, self->stop - first);
  return TRUE;
}

static guint classify(const Reader *self, const TnFact *fact) {
  return self->merging.classify != NULL ? self->merging.classify(fact, self->scan->data)
                                        : TN_CLASS_APART;
}

static gboolean read_block(TnBlockDecoder *block, guint number, gpointer data) {
  Reader *self = data;
  if (self->workers[number] == NULL)
    self->workers[number] = g_new0(Worker, 1);
  TnColumnRuns threads, ticks, ends, generations;
  if (!tn_block_read_runs(block, TN_FACTS_THREAD, &threads) ||
      !tn_block_read_runs(block, TN_FACTS_TICK, &ticks) ||
      !tn_block_read_runs(block, TN_FACTS_END_TICK, &ends) ||
      !tn_block_read_runs(block, TN_FACTS_GENERATION, &generations))
    return FALSE;
  Window window = {block};
  Run run = {0};
  for (guint first = 0, stop, n_rows = tn_block_get_n_rows(block); first < n_rows; first = stop) {
    stop = MIN(MIN(*threads.ends, *ticks.ends), MIN(*ends.ends, *generations.ends));
    guint64 thread = tn_column_runs_take(&threads, stop), tick = tn_column_runs_take(&ticks, stop);
    guint64 end_tick = tn_column_runs_take(&ends, stop);
    guint64 generation = tn_column_runs_take(&generations, stop);
    guint class = tn_scan_select(self->scan, thread, tick, end_tick, generation, &run.like)
                      ? classify(self, &run.like)
                      : TN_CLASS_UNWANTED;
    if (class == TN_CLASS_UNWANTED)
      continue;
    if (stop > window.stop && !move_window(&window, first, stop))
      return FALSE;
    run.sites = window.sites + (first - window.first);
    run.counts = window.counts + (first - window.first);
    run.amounts = window.amounts != NULL ? window.amounts + (first - window.first) : NULL;
    run.n_rows = stop - first;
    add_run(self, self->workers[number], &run, class);
  }
  return TRUE;
}

static void finish_worker(Reader *self, Worker *worker) {
  for (Class *class = worker->classes; class < worker->classes + TN_MAX_CLASSES; class ++) {
    if (class->counts == NULL)
      continue;
    list_class(self, worker, class);
    g_free(class->counts);
    g_free(class->amounts);
  }
  deliver(self, worker);
  g_free(worker);
}

gboolean tn_scan_fact_rows(const TnScan *scan, guint first_part, guint last_part, GError **error) {
  TnTickRange range = tn_scan_get_range(scan);
  if (range.start >= range.end)
    return TRUE;
  /* Samples are rounded row by row, and are few. */
  gboolean merges = scan->merging != NULL && scan->kind != TN_FACT_SAMPLED_ALLOCATION;
  Reader self = {scan, merges ? *scan->merging : (TnMerging){0}, scan->filter->names->n_sites};
  if (merges && self.merging.classify == NULL && !make_units(&self))
    g_clear_pointer(&self.units, g_free);
  g_mutex_init(&self.visiting);
  gboolean done = TRUE;
  for (guint64 part = first_part; done && part <= last_part; part++)
    done = tn_bulk_share(scan->query->recording, &tn_fact_tables[scan->kind], part, &range,
                         merges ? TN_BULK_MAX_WORKERS : 1, read_block, &self,
                         scan->query->cancellable, error);
  for (guint i = 0; i < TN_BULK_MAX_WORKERS; i++)
    if (self.workers[i] != NULL)
      finish_worker(&self, self.workers[i]);
  g_mutex_clear(&self.visiting);
  g_free(self.units);
  return done;
}
