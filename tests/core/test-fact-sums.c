/* Whatever way the facts are added up, the result is that of a plain pass over the stored rows. The
 * recordings and selections are random, from a fixed seed unless it is run with -m thorough. */
#include "analysis/population/histogram.h"
#include "analysis/population/lifetimes.h"
#include "analysis/population/summary.h"
#include "analysis/population/tick-changes.h"
#include "store/core-tables.h"
#include "support/scratch-recording.h"

#define SEED 20260102
#define N_TYPES 7
#define N_SITES 700
#define N_THREADS 3
#define N_SELECTIONS 25
#define MS 1000000
#define HEAP(generation) ((guint64)((generation) + 1) << 44)

typedef struct {
  guint64 site, thread, tick, end_tick, generation, count, amount;
} Row;

typedef struct {
  GRand *dice;
  TnRecording *recording;
  const TnOutline *outline;
  const TnNames *names;
  GArray *allocations, *calls;
  TnSelection *selection;
  gint64 type; /* the selected one, or -1 */
} Trial;

static guint roll(Trial *self, guint limit) {
  return g_rand_int_range(self->dice, 0, (gint32)limit);
}

/* The last third of each collected generation moves up. */
static void collect(TnModel *model, guint64 *used, int oldest) {
  TnHeapRange ranges[3];
  for (TnGeneration i = 0; i < G_N_ELEMENTS(ranges); i++)
    ranges[i] = (TnHeapRange){HEAP(i), used[i], HEAP(0), i};
  tn_model_set_heap_ranges(model, ranges, G_N_ELEMENTS(ranges));
  tn_model_begin_collection(model, oldest);
  for (int i = MIN(oldest, 1); i >= 0; i--) {
    guint64 kept = used[i] / 3;
    tn_model_add_survivors(model, HEAP(i) + used[i] - kept, HEAP(i + 1) + used[i + 1], kept);
    used[i + 1] += kept;
    used[i] = 0;
  }
  tn_model_end_collection(model, TN_SWEEP_CONDEMNED);
}

static void record(Trial *self, guint n_bursts, guint max_burst, gint64 max_step_ns) {
  TnModel *model =
      scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL | TN_CONTENTS_CALLS);
  TnTypeId types[N_TYPES];
  for (guint i = 0; i < N_TYPES; i++)
    types[i] = tn_model_add_type(model, (char[]){(char)('A' + i), 0}, NULL, 0);
  TnSiteId sites[N_SITES];
  for (guint i = 0; i < N_SITES; i++)
    sites[i] = tn_model_intern_site(model, types[roll(self, N_TYPES)], 24 + 8 * i, 0);
  TnSiteId callees[] = {tn_model_intern_site(model, 0, 0, scratch_stack(model, "A.One")),
                        tn_model_intern_site(model, 0, 0, scratch_stack(model, "A.Two"))};
  guint64 used[3] = {0};
  gint64 time_ns = 0;
  for (guint burst = 0; burst < n_bursts; burst++) {
    tn_model_set_time(model, time_ns += max_step_ns / 100 * roll(self, 100));
    TnThreadId thread = tn_model_intern_thread(model, 100 + roll(self, N_THREADS));
    for (guint left = roll(self, max_burst), site = 0, same = roll(self, 20) == 0; left > 0;
         left--) {
      site = same ? site : roll(self, N_SITES);
      tn_model_allocate(model, thread, sites[site], HEAP(0) + used[0]);
      used[0] += 24 + 8 * site;
    }
    tn_model_add_fact(model, TN_FACT_CALL, thread, callees[roll(self, 2)], roll(self, 1000),
                      roll(self, 100000));
    if (roll(self, n_bursts / 40) == 0)
      collect(model, used, (int)(roll(self, 10) / 4));
  }
  self->recording = scratch_model_finish(model);
  self->outline = tn_recording_get_outline(self->recording);
  self->names = tn_recording_get_names(self->recording, NULL);
}

static gboolean keep_rows(const TnBulkBlock *block, gpointer rows, GError **error) {
  const guint64 *const *of = block->columns;
  for (guint i = 0; i < block->n_rows; i++)
    g_array_append_val(
        rows, ((Row){of[0][i], of[1][i], of[2][i], of[3][i], of[4][i], of[5][i], of[6][i]}));
  return TRUE;
}

static GArray *read_rows(Trial *self, TnFactKind kind) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
  for (guint part = TN_PART_SETTLED; part <= TN_PART_OPEN; part++)
    g_assert_true(tn_bulk_scan(self->recording, &tn_fact_tables[kind], part, TN_BULK_ALL_COLUMNS,
                               keep_rows, rows, NULL, NULL));
  return rows;
}

static void choose_selection(Trial *self) {
  gint64 percent_ns = self->outline->duration_ns / 100;
  const gint64 values[TN_N_FACETS] = {
      [TN_FACET_START_NS] = percent_ns * roll(self, 50),
      [TN_FACET_END_NS] =
          percent_ns * (roll(self, 2) == 0 ? 40 + roll(self, 70) : 95 + roll(self, 5)),
      [TN_FACET_MIN_AGE_NS] = percent_ns * roll(self, 4),
      [TN_FACET_MAX_AGE_NS] = percent_ns * (2 + roll(self, 30)),
      [TN_FACET_MIN_SIZE] = roll(self, 3000),
      [TN_FACET_THREAD] = 100 + roll(self, N_THREADS),
  };
  self->selection = tn_selection_new();
  for (TnFacet facet = 0; facet < TN_N_FACETS; facet++)
    if (values[facet] != 0 && roll(self, 3) == 0)
      tn_selection_set(self->selection, facet, values[facet]);
  if (roll(self, 4) == 0)
    tn_selection_set(self->selection, TN_FACET_GENERATION, roll(self, 3));
  if (roll(self, 4) == 0)
    tn_selection_set(self->selection, TN_FACET_FATE, roll(self, 3));
  self->type = roll(self, 3) == 0 ? (gint64)roll(self, N_TYPES) : -1;
  if (self->type >= 0)
    tn_selection_add_pattern(self->selection, TN_FACET_TYPE, (char[]){(char)('A' + self->type), 0});
}

static gboolean is(const Trial *self, TnFacet facet, gint64 value) {
  return tn_selection_get(self->selection, facet, value) == value;
}

static gboolean is_between(const Trial *self, TnFacet min, TnFacet max, gint64 value) {
  return value >= tn_selection_get(self->selection, min, 0) &&
         value < tn_selection_get(self->selection, max, G_MAXINT64);
}

/* Appends the row as a fact, if the selection has it. */
static void select_row(const Trial *self, TnMeasure measure, Row row, GArray *facts) {
  const TnTickInfo *ticks = self->outline->ticks;
  const TnSite *site = &self->names->sites[row.site];
  gint64 end_ns = tn_selection_get(self->selection, TN_FACET_END_NS, G_MAXINT64);
  if (measure == TN_MEASURE_LIVE && row.end_tick != 0 && ticks[row.end_tick].time_ns < end_ns)
    return;
  row.end_tick = measure == TN_MEASURE_LIVE ? 0 : row.end_tick;
  gint64 age_ns =
      (row.end_tick != 0 ? ticks[row.end_tick].time_ns : MIN(end_ns, self->outline->duration_ns)) -
      ticks[row.tick].time_ns;
  TnFate fate = row.end_tick != 0     ? TN_FATE_FREED
                : row.generation != 0 ? TN_FATE_SURVIVING
                                      : TN_FATE_UNCOLLECTED;
  if (!is_between(self, TN_FACET_START_NS, TN_FACET_END_NS, ticks[row.tick].time_ns) ||
      !is(self, TN_FACET_THREAD, self->outline->threads[row.thread].os_id))
    return;
  if (measure != TN_MEASURE_CALLS &&
      (!is_between(self, TN_FACET_MIN_AGE_NS, TN_FACET_MAX_AGE_NS, age_ns) ||
       !is_between(self, TN_FACET_MIN_SIZE, TN_FACET_MAX_SIZE, (gint64)site->size_bytes) ||
       !is(self, TN_FACET_GENERATION, (gint64)row.generation) || !is(self, TN_FACET_FATE, fate) ||
       (self->type >= 0 && self->names->types[site->type].name[0] != 'A' + self->type)))
    return;
  g_array_append_val(facts, ((TnFact){row.site,
                                      row.thread,
                                      row.tick,
                                      row.end_tick,
                                      row.generation,
                                      age_ns,
                                      {row.count, row.amount + row.count * site->size_bytes}}));
}

static GArray *select_plainly(const Trial *self, TnMeasure measure) {
  const GArray *rows = measure == TN_MEASURE_CALLS ? self->calls : self->allocations;
  GArray *facts = g_array_new(FALSE, FALSE, sizeof(TnFact));
  for (guint i = 0; i < rows->len; i++)
    select_row(self, measure, g_array_index(rows, Row, i), facts);
  return facts;
}

static const TnFact *get_end(const GArray *facts) {
  return (const TnFact *)facts->data + facts->len;
}

static void check_weights(const Trial *self, const TnQuery *query, TnMeasure measure) {
  g_autoptr(GArray) facts = select_plainly(self, measure);
  g_autofree TnWeight *by_site = g_new0(TnWeight, self->names->n_sites);
  for (const TnFact *fact = (TnFact *)facts->data; fact < get_end(facts); fact++)
    tn_weight_add(&by_site[fact->site], &fact->weight);
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, NULL);
  gsize size = self->names->n_sites * sizeof *by_site;
  g_assert_cmpmem(weights->by_site, size, by_site, size);
}

static gint64 get_cell(const TnTable *table, guint row, const char *key) {
  return tn_table_get_row(table, row)[tn_table_find_column(table, key)].integer;
}

static void check_times(const Trial *self, const TnQuery *query, const GArray *facts) {
  g_autofree TnTickChange *expected = g_new0(TnTickChange, self->outline->n_ticks);
  TnWeight total = {0};
  for (const TnFact *fact = (TnFact *)facts->data; fact < get_end(facts); fact++) {
    tn_weight_add(&total, &fact->weight);
    tn_weight_add(&expected[fact->tick].allocated, &fact->weight);
    expected[fact->end_tick].freed_bytes += fact->weight.amount;
  }
  TnTickChange *changes = tn_tick_changes_open(query, NULL);
  gsize size = self->outline->n_ticks * sizeof *changes;
  g_assert_cmpmem(changes, size, expected, size);
  g_atomic_rc_box_release(changes);
  g_autoptr(TnTable) summary = tn_summary_new_table(query, NULL);
  g_assert_cmpint(get_cell(summary, 0, "allocated_bytes"), ==, total.amount);
  g_assert_cmpint(get_cell(summary, 0, "allocated_objects"), ==, total.count);
}

static void check_lifetimes(const Trial *self, const TnQuery *query, const GArray *facts) {
  struct {
    TnAgeSum ages;
    guint64 n_freed, bytes, gen1_bytes;
  } types[N_TYPES] = {0};
  for (const TnFact *fact = (TnFact *)facts->data; fact < get_end(facts); fact++) {
    int type = self->names->types[self->names->sites[fact->site].type].name[0] - 'A';
    types[type].bytes += fact->weight.amount;
    if (fact->end_tick == 0)
      continue;
    types[type].ages += (TnAgeSum)fact->age_ns * fact->weight.count;
    types[type].n_freed += fact->weight.count;
    types[type].gen1_bytes += fact->generation == TN_GENERATION_1 ? fact->weight.amount : 0;
  }
  g_autoptr(TnTable) table = tn_lifetimes_new_table(query, NULL);
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    int type = tn_table_get_row(table, row)[0].text[0] - 'A';
    g_assert_cmpint(get_cell(table, row, "gen1_bytes"), ==, types[type].gen1_bytes);
    g_assert_cmpint(get_cell(table, row, "mean_lifetime_ms"), ==,
                    types[type].n_freed > 0 ? (gint64)(types[type].ages / types[type].n_freed)
                                            : TN_UNKNOWN);
    types[type].bytes -= get_cell(table, row, "bytes");
  }
  for (guint type = 0; type < N_TYPES; type++)
    g_assert_cmpuint(types[type].bytes, ==, 0);
}

static void check_ages(const Trial *self, const TnQuery *query, const GArray *facts,
                       guint n_steps) {
  gint64 step_ns = self->outline->duration_ns / n_steps;
  g_autofree guint64 *bytes = g_new0(guint64, n_steps + 2);
  for (const TnFact *fact = (TnFact *)facts->data; fact < get_end(facts); fact++)
    bytes[fact->age_ns / step_ns] += fact->weight.amount;
  g_autoptr(TnHistogram) ages = tn_histogram_new_by_age(query, TN_MEASURE_ALLOCATED, step_ns, NULL);
  for (guint i = 0; i < ages->cells->len; i++) {
    const TnHistogramCell *cell = &g_array_index(ages->cells, TnHistogramCell, i);
    bytes[tn_histogram_get_edge(ages, cell->class) / step_ns] -= cell->weight.amount;
  }
  for (guint step = 0; step < n_steps + 2; step++)
    g_assert_cmpuint(bytes[step], ==, 0);
}

typedef struct {
  guint8 by_site[N_SITES + 3];
  guint64 digest;
} Groups;

/* Linear in the weights, so merging leaves it alone only if each goes to the right key. */
static void digest_groups(const TnFact *facts, gsize n_facts, gpointer data) {
  Groups *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    guint64 key = self->by_site[fact->site];
    if (key >= TN_MAX_SITE_GROUPS)
      continue;
    const guint64 fields[] = {fact->thread, fact->tick, fact->end_tick, fact->generation,
                              fact->age_ns};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
      key = (key ^ key >> 29 ^ fields[i] << 8) * 0x9e3779b97f4a7c15U + 1;
    self->digest += key * (fact->weight.amount + (fact->weight.count << 32));
  }
}

static void check_groups(Trial *self, const TnQuery *query, const GArray *facts) {
  Groups expected = {0};
  for (TnSiteId site = 0; site < self->names->n_sites; site++)
    expected.by_site[site] = roll(self, 2 * TN_MAX_SITE_GROUPS);
  Groups merged = expected, listed = expected;
  digest_groups((const TnFact *)facts->data, facts->len, &expected);
  g_assert_true(tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED,
                                     &(TnMerging){.site_groups = merged.by_site}, digest_groups,
                                     &merged, NULL));
  g_assert_true(tn_facts_scan(query, TN_MEASURE_ALLOCATED, digest_groups, &listed, NULL));
  g_assert_cmpuint(merged.digest, ==, expected.digest);
  g_assert_cmpuint(listed.digest, ==, expected.digest);
}

static void check_recording(guint n_bursts, guint max_burst, gint64 max_step_ns) {
  Trial self = {g_rand_new_with_seed(g_test_thorough() ? g_test_rand_int() : SEED)};
  record(&self, n_bursts, max_burst, max_step_ns);
  self.allocations = read_rows(&self, TN_FACT_ALLOCATION);
  self.calls = read_rows(&self, TN_FACT_CALL);
  g_assert_cmpuint(self.allocations->len, >, (guint64)3 * TN_BULK_BLOCK_ROWS);
  for (guint i = 0; i < N_SELECTIONS; i++) {
    if (i == N_SELECTIONS / 2)
      tn_bulk_unpack_facts(self.recording, 1, NULL);
    choose_selection(&self);
    TnQuery query = {self.recording, NULL, self.selection};
    check_weights(&self, &query, TN_MEASURE_ALLOCATED);
    check_weights(&self, &query, TN_MEASURE_LIVE);
    check_weights(&self, &query, TN_MEASURE_CALLS);
    g_autoptr(GArray) facts = select_plainly(&self, TN_MEASURE_ALLOCATED);
    check_times(&self, &query, facts);
    check_lifetimes(&self, &query, facts);
    check_ages(&self, &query, facts, i % 2 == 0 ? 20 : 20 * TN_MAX_CLASSES);
    check_groups(&self, &query, facts);
    tn_selection_free(self.selection);
  }
  g_array_unref(self.allocations);
  g_array_unref(self.calls);
  tn_recording_unref(self.recording);
  g_rand_free(self.dice);
}

/* Long enough to have stored totals along the way. */
static void test_long_runs(void) {
  check_recording(2000, 900, (gint64)4 * MS);
}

static void test_short_runs(void) {
  check_recording(60000, 6, MS / 2);
}

static void test_ages_that_overflow(void) {
  check_recording(1000, 600, G_MAXINT64 / 8 / 1000);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/fact-sums/long-runs", test_long_runs);
  g_test_add_func("/fact-sums/short-runs", test_short_runs);
  g_test_add_func("/fact-sums/ages-that-overflow", test_ages_that_overflow);
  return g_test_run();
}
