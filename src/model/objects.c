/* The birth and death of followed objects. */
#include "model/model-private.h"

#define FIRST_SAMPLE_STRIDE 1024
#define SAMPLES_PER_DOUBLING 131072
#define ADOPTING_THREAD G_MAXUINT32
#define GENERATION_BITS 3

/* One word, which hashes much faster than a TnFactKey. */
typedef struct {
  TnSiteId site;
  guint32 thread_and_generation;
} Move;

static guint free_entries(guint64 base, TnLiveEntry *entries, guint n_entries, gpointer data) {
  TnModel *self = data;
  tn_model_note_deaths(self, self->ranges, base, entries, entries + n_entries);
  return 0;
}

static guint64 get_entry_size(const TnLiveEntry *entry, gpointer data) {
  return tn_model_get_object_size(data, entry);
}

void tn_model_init_objects(TnModel *self) {
  tn_live_table_init(&self->live, free_entries, get_entry_size, self);
  self->sample_stride = FIRST_SAMPLE_STRIDE;
  self->move_counts = g_array_new(FALSE, TRUE, sizeof(guint64));
}

void tn_model_clear_objects(TnModel *self) {
  tn_live_table_clear(&self->live);
  tn_interner_clear(&self->moves);
  g_array_unref(self->move_counts);
  g_free(self->cohorts);
  g_free(self->free_cohorts);
  g_free(self->counted_cohorts);
}

static void add_free_cohorts(TnModel *self) {
  guint32 n_words = self->cohort_capacity / 64;
  self->cohort_capacity = MAX(self->cohort_capacity * 2, 1024);
  self->cohorts = g_renew(TnCohort, self->cohorts, self->cohort_capacity);
  self->counted_cohorts = g_renew(guint32, self->counted_cohorts, self->cohort_capacity);
  self->free_cohorts = g_renew(guint64, self->free_cohorts, self->cohort_capacity / 64);
  memset(self->free_cohorts + n_words, 0xff,
         (self->cohort_capacity / 64 - n_words) * sizeof(guint64));
  self->free_cohorts[0] &= ~(guint64)1;
}

/* The lowest free one, so that objects that lie together have cohorts that do too. */
static guint32 take_free_cohort(TnModel *self) {
  for (;; self->first_free_word++) {
    if (G_UNLIKELY(self->first_free_word == self->cohort_capacity / 64))
      add_free_cohorts(self);
    guint64 *word = &self->free_cohorts[self->first_free_word];
    if (*word != 0) {
      guint32 id = self->first_free_word * 64 + __builtin_ctzll(*word);
      *word &= *word - 1;
      return id;
    }
  }
}

static void start_cohort(TnModel *self, TnSiteId site, TnThreadId thread) {
  guint32 id = take_free_cohort(self);
  self->totals[TN_FACT_ALLOCATION].n_rows++;
  self->cohorts[id] = (TnCohort){site, thread, self->tick};
  TnSiteState *state = &self->site_states[site];
  state->cohort = id;
  state->thread = thread;
  state->tick = self->tick;
}

/* A cohort is freed only as a tick ends, so one of this tick is still there. */
static inline TnSiteState *join_cohort(TnModel *self, TnSiteId site, TnThreadId thread) {
  TnSiteState *state = &self->site_states[site];
  if (state->tick != self->tick || state->thread != thread || state->cohort == 0)
    start_cohort(self, site, thread);
  self->cohorts[state->cohort].n_objects++;
  return state;
}

static void write_counted(TnCohort *cohort, TnBulkWriter *writer, TnTick end_tick) {
  TnFactKey key = {cohort->site, cohort->thread, cohort->tick, end_tick,
                   cohort->counted_generation};
  if (!cohort->adopted)
    tn_fact_write(writer, &key, cohort->n_counted, 0);
  if (end_tick != 0)
    cohort->n_objects -= cohort->n_counted;
  cohort->n_counted = 0;
}

/* Counts an object towards a row of `writer`: dead at `end_tick`, or alive if that is 0. */
static inline void count_object(TnModel *self, guint32 id, TnGeneration generation,
                                TnBulkWriter *writer, TnTick end_tick) {
  TnCohort *cohort = &self->cohorts[id];
  /* Whether it is listed cannot be predicted, so nothing branches on that alone. */
  guint listed = cohort->listed;
  self->counted_cohorts[self->n_counted_cohorts] = id;
  self->n_counted_cohorts += !listed;
  cohort->listed = TRUE;
  if (G_UNLIKELY(listed * (cohort->counted_generation ^ generation) != 0))
    write_counted(cohort, writer, end_tick);
  cohort->counted_generation = generation;
  cohort->n_counted++;
}

static void write_counted_cohorts(TnModel *self, TnBulkWriter *writer, TnTick end_tick) {
  for (guint32 i = 0; i < self->n_counted_cohorts; i++) {
    guint32 id = self->counted_cohorts[i];
    TnCohort *cohort = &self->cohorts[id];
    write_counted(cohort, writer, end_tick);
    cohort->listed = FALSE;
    if (cohort->n_objects == 0) {
      self->free_cohorts[id / 64] |= (guint64)1 << id % 64;
      self->first_free_word = MIN(self->first_free_word, id / 64);
    }
  }
  self->n_counted_cohorts = 0;
}

static inline TnSiteState *count_allocation(TnModel *self, TnThreadId thread, TnSiteId site) {
  TnSiteState *state = join_cohort(self, site, thread);
  state->n_allocated++;
  self->allocated_bytes += state->size_bytes;
  return state;
}

void tn_model_allocate_unfollowed(TnModel *self, TnThreadId thread, TnSiteId site) {
  count_object(self, count_allocation(self, thread, site)->cohort, TN_GENERATION_UNKNOWN,
               self->facts[TN_FACT_ALLOCATION], self->tick + 1);
}

void tn_model_allocate(TnModel *self, TnThreadId thread, TnSiteId site, guint64 address) {
  guint64 size_bytes = self->site_states[site].size_bytes;
  if (G_UNLIKELY(address + size_bytes <= address)) {
    tn_model_allocate_unfollowed(self, thread, site);
    return;
  }
  guint32 cohort = count_allocation(self, thread, site)->cohort;
  self->heap_bytes += size_bytes;
  tn_live_table_place(&self->live, address, size_bytes, cohort, self->tick);
}

void tn_model_adopt_object(TnModel *self, TnSiteId site, guint64 address, TnTick tick) {
  guint64 size_bytes = self->site_states[site].size_bytes;
  if (address + size_bytes <= address)
    return;
  guint32 id = join_cohort(self, site, ADOPTING_THREAD)->cohort;
  self->cohorts[id].adopted = TRUE;
  self->cohorts[id].thread = 0;
  self->cohorts[id].tick = tick;
  tn_live_table_place(&self->live, address, size_bytes, id, self->tick);
}

TnGeneration tn_model_get_generation_by_age(TnModel *self, const TnCohort *cohort) {
  gboolean survived = cohort->tick < self->promoted_before[0];
  if (survived && self->unmapped_is_frozen)
    return TN_GENERATION_FROZEN;
  if (cohort->adopted)
    return TN_GENERATION_UNKNOWN;
  if (self->site_states[cohort->site].size_bytes >= TN_LARGE_OBJECT_BYTES)
    return TN_GENERATION_LARGE;
  return survived + (cohort->tick < self->promoted_before[1]);
}

static inline gboolean is_sampled(const TnModel *self, guint64 address, guint64 size_bytes) {
  return ((address - 1) ^ (address + size_bytes - 1)) >= self->sample_stride;
}

static void write_sample(TnModel *self, TnBulkWriter *writer, guint64 address,
                         const TnLiveEntry *entry, TnGeneration generation, TnTick end_tick) {
  const TnCohort *cohort = &self->cohorts[entry->cohort];
  tn_bulk_writer_append(writer,
                        (guint64[]){address, cohort->site, cohort->thread, cohort->tick,
                                    entry->since, end_tick, generation, self->sample_stride});
}

static void sample_departure(TnModel *self, guint64 address, const TnLiveEntry *entry,
                             TnGeneration generation) {
  write_sample(self, self->sample_rows, address, entry, generation, self->tick + 1);
  if (++self->n_samples % SAMPLES_PER_DOUBLING == 0 && self->sample_stride < G_MAXUINT32)
    self->sample_stride *= 2;
}

static inline void count_move(TnModel *self, const TnCohort *cohort, TnGeneration generation) {
  Move key = {cohort->site, cohort->thread << GENERATION_BITS | generation};
  guint32 n_known = self->moves.n_keys;
  guint32 number = tn_interner_add(&self->moves, &key, sizeof key);
  if (G_UNLIKELY(number == self->move_counts->len))
    g_array_set_size(self->move_counts, 2 * n_known + 64);
  g_array_index(self->move_counts, guint64, number)++;
}

void tn_model_write_moves(TnModel *self) {
  for (guint32 i = 0; i < self->moves.n_keys; i++) {
    const Move *move = (const Move *)self->moves.keys + i;
    guint64 *count = &g_array_index(self->move_counts, guint64, i);
    TnFactKey key = {move->site, move->thread_and_generation >> GENERATION_BITS, self->tick + 1, 0,
                     move->thread_and_generation % (1 << GENERATION_BITS)};
    tn_fact_write(self->facts[TN_FACT_RELOCATION], &key, *count, 0);
    *count = 0;
  }
  tn_interner_reset(&self->moves);
}

G_ALWAYS_INLINE static inline void vacate(TnModel *self, TnRangeMap *ranges, guint64 base,
                                          const TnLiveEntry *entry, const TnLiveEntry *end,
                                          gboolean moving) {
  guint64 freed_bytes = 0;
  for (; entry < end; entry++) {
    const TnCohort *cohort = &self->cohorts[entry->cohort];
    guint64 address = base + entry->offset, size_bytes = tn_model_get_object_size(self, entry);
    TnGeneration generation = tn_model_get_generation(self, ranges, address, cohort);
    if (!moving)
      count_object(self, entry->cohort, generation, self->facts[TN_FACT_ALLOCATION],
                   self->tick + 1);
    if (cohort->adopted)
      continue;
    if (moving)
      count_move(self, cohort, generation);
    else
      freed_bytes += size_bytes;
    if (G_UNLIKELY(is_sampled(self, address, size_bytes)))
      sample_departure(self, address, entry, generation);
  }
  self->heap_bytes -= freed_bytes;
}

void tn_model_note_deaths(TnModel *self, TnRangeMap *ranges, guint64 base, const TnLiveEntry *first,
                          const TnLiveEntry *end) {
  vacate(self, ranges, base, first, end, FALSE);
}

void tn_model_note_moves(TnModel *self, TnRangeMap *ranges, guint64 base, const TnLiveEntry *first,
                         const TnLiveEntry *end) {
  vacate(self, ranges, base, first, end, TRUE);
}

void tn_model_free_range(TnModel *self, guint64 start, guint64 end) {
  tn_live_table_visit(&self->live, start, end, free_entries, self);
}

void tn_model_finalize(TnModel *self, guint64 address, gboolean critical) {
  tn_live_table_flush(&self->live);
  const TnLiveEntry *entry = tn_live_table_find(&self->live, address);
  if (entry == NULL || self->cohorts[entry->cohort].adopted)
    return;
  const TnCohort *cohort = &self->cohorts[entry->cohort];
  TnFactKey key = {cohort->site, cohort->thread, self->tick, 0,
                   tn_model_get_generation(self, self->ranges, address, cohort)};
  tn_tally_add(&self->tallies[critical ? TN_FACT_CRITICAL_FINALIZATION : TN_FACT_FINALIZATION],
               &key, 1, 0);
}

void tn_model_write_deaths(TnModel *self) {
  write_counted_cohorts(self, self->facts[TN_FACT_ALLOCATION], self->tick + 1);
}

typedef struct {
  TnModel *model;
  TnBulkWriter *facts;
  TnBulkWriter *samples;
  TnBulkWriter *objects; /* may be NULL */
} Survey;

static guint survey_entries(guint64 base, TnLiveEntry *entries, guint n_entries, gpointer data) {
  const Survey *survey = data;
  TnModel *self = survey->model;
  for (const TnLiveEntry *entry = entries; entry < entries + n_entries; entry++) {
    const TnCohort *cohort = &self->cohorts[entry->cohort];
    if (cohort->adopted)
      continue;
    guint64 address = base + entry->offset;
    TnGeneration generation = tn_model_get_generation(self, self->ranges, address, cohort);
    count_object(self, entry->cohort, generation, survey->facts, 0);
    if (is_sampled(self, address, tn_model_get_object_size(self, entry)))
      write_sample(self, survey->samples, address, entry, generation, 0);
    if (survey->objects != NULL)
      tn_bulk_writer_append(survey->objects, (guint64[]){address, cohort->site, cohort->thread,
                                                         cohort->tick, generation});
  }
  return n_entries;
}

/* Call as a tick begins, when no death waits to be written. */
void tn_model_write_live_objects(TnModel *self, gboolean with_addresses) {
  g_autoptr(TnBulkWriter) facts =
      tn_model_new_open_writer(self, &tn_fact_tables[TN_FACT_ALLOCATION]);
  g_autoptr(TnBulkWriter) samples = tn_model_new_open_writer(self, &tn_table_address_samples);
  g_autoptr(TnBulkWriter) objects =
      with_addresses ? tn_model_new_writer(self, &tn_table_objects, 0) : NULL;
  if (self->heap_bytes > 0)
    tn_live_table_visit(&self->live, 0, G_MAXUINT64, survey_entries,
                        &(Survey){self, facts, samples, objects});
  write_counted_cohorts(self, facts, 0);
}
