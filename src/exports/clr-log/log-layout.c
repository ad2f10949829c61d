#include "exports/clr-log/log-layout.h"

#include "base/order.h"

#include <glib/gi18n.h>

#define FIRST_ADDRESS 0x10000000
#define MAX_BYTES ((guint64)1 << 44)
#define ALIGNMENT 8
#define AREA_ALIGNMENT 65536
#define MIN_FOLLOWED_BYTES 12

/* Beside each cohort. Moves take its objects in rotation, so `n_moves` says where each one is. */
typedef struct {
  guint64 address;
  guint64 n_moves;
  guint32 fate;     /* the collection that frees it; their number if none does */
  guint32 previous; /* the site's cohort before this one, plus one */
  guint32 n_identified;
  guint32 snapshot : 30; /* the one that `n_identified` counts for */
  guint32 movable : 1;
  guint32 overwritten : 1;
} Place;

/* Objects of snapshots whose allocation was not recorded, alike in site and tick. */
typedef struct {
  guint64 key;
  GArray *addresses;
  guint snapshot;
  guint n_identified;
} Strangers;

struct TnLogLayout {
  const TnOutline *outline;
  const TnNames *names;
  const TnTickFacts *cohorts;
  const TnLogSlot *slots;
  Place *places;
  guint32 *latest; /* by site: a cohort, plus one */
  guint64 (*starts)[TN_LOG_N_AREAS];
  guint64 next_stranger[TN_LOG_N_AREAS];
  guint64 ends[TN_LOG_N_AREAS];
  guint64 overwritten_address;
  GHashTable *strangers;
  guint32 n_collected;
};

static guint get_area(TnGeneration generation) {
  return generation == TN_GENERATION_PINNED ? TN_GENERATION_LARGE
                                            : MIN(generation, TN_LOG_AREA_UNMAPPED);
}

static guint64 round_up(guint64 bytes, guint64 multiple) {
  return (MIN(bytes, MAX_BYTES) + multiple - 1) / multiple * multiple;
}

guint64 tn_log_layout_get_stride(const TnLogLayout *self, TnSiteId site) {
  return round_up(MAX(self->names->sites[site].size_bytes, 1), ALIGNMENT);
}

guint64 tn_log_layout_get_area_bytes(const gint64 *generation_bytes, guint area) {
  guint64 bytes = 0;
  for (TnGeneration generation = 0; generation < TN_N_COLLECTED_GENERATIONS; generation++)
    if (get_area(generation) == area && generation_bytes[generation] > 0)
      bytes += MIN((guint64)generation_bytes[generation], MAX_BYTES);
  return bytes;
}

/* The first collection that is written at `tick` or later. */
static guint32 find_collection(const TnLogLayout *self, TnTick tick) {
  return TN_BISECT(i, 0, self->outline->n_collections, self->slots[i].tick < tick);
}

/* Old logs free objects between collections: the nearest one does it instead. */
static void decide_fate(const TnLogLayout *self, TnTick tick, const TnTickFact *cohort,
                        Place *place) {
  guint32 n_collections = self->outline->n_collections;
  place->fate = cohort->end_tick != 0 ? find_collection(self, MAX(cohort->end_tick, tick + 1))
                                      : n_collections;
  if (cohort->end_tick == 0 || place->fate < n_collections)
    return;
  if (n_collections > 0 && self->slots[n_collections - 1].tick > tick)
    place->fate--;
  else
    place->overwritten = TRUE;
}

/* By site, the last tick in which its objects move; 0 if none. */
static TnTick *find_last_moves(const TnLogLayout *self, const TnTickFacts *moves,
                               gboolean *out_unscheduled) {
  TnTick *last_moves = g_new0(TnTick, self->names->n_sites);
  for (TnTick tick = 0; tick < self->outline->n_ticks; tick++) {
    const TnTickFact *move = tn_tick_facts_begin(moves, tick),
                     *end = tn_tick_facts_end(moves, tick);
    if (move < end && self->slots[find_collection(self, tick)].tick != tick)
      *out_unscheduled = TRUE;
    for (; move < end; move++)
      last_moves[move->site] = tick;
  }
  return last_moves;
}

/* Gives each cohort its offset in its group, and leaves the groups' sizes in `starts`. */
static gboolean group_cohorts(TnLogLayout *self, const TnTickFacts *moves, guint64 *padding) {
  gboolean unscheduled = FALSE;
  g_autofree TnTick *last_moves = find_last_moves(self, moves, &unscheduled);
  guint64 total_bytes = 0;
  for (TnTick tick = 0; tick < self->outline->n_ticks; tick++) {
    for (gsize i = self->cohorts->starts[tick]; i < self->cohorts->starts[tick + 1]; i++) {
      const TnTickFact *cohort = &self->cohorts->facts[i];
      Place *place = &self->places[i];
      guint64 stride = tn_log_layout_get_stride(self, cohort->site), bytes;
      decide_fate(self, tick, cohort, place);
      if (place->overwritten) {
        *padding = MAX(*padding, stride);
        continue;
      }
      gboolean survives = place->fate > 0 && self->slots[place->fate - 1].tick > tick;
      place->movable = last_moves[cohort->site] > tick && (survives || unscheduled);
      if (!g_uint64_checked_mul(&bytes, stride << place->movable, cohort->count) ||
          bytes > MAX_BYTES - total_bytes)
        return FALSE;
      total_bytes += bytes;
      guint64 *group_bytes = &self->starts[place->fate][get_area(cohort->generation)];
      place->address = *group_bytes;
      *group_bytes += bytes;
    }
  }
  return TRUE;
}

/* A range gives its generation's real size, and must not reach into the next area. */
static guint64 find_largest_range(const TnLogLayout *self, guint area) {
  guint64 largest = 0;
  for (guint32 i = 0; i < self->outline->n_collections; i++) {
    const TnCollection *collection = &self->outline->collections[i];
    guint64 before = tn_log_layout_get_area_bytes(collection->generation_before_bytes, area);
    guint64 after = tn_log_layout_get_area_bytes(collection->generation_after_bytes, area);
    largest = MAX(largest, MAX(before, after));
  }
  return largest;
}

static void place_areas(TnLogLayout *self, guint64 padding) {
  for (guint32 i = 0; i < self->outline->n_snapshots; i++) {
    const TnSnapshotInfo *snapshot = &self->outline->snapshots[i];
    padding = MIN(padding + snapshot->bytes + ALIGNMENT * snapshot->objects, MAX_BYTES);
  }
  guint64 address = FIRST_ADDRESS;
  for (guint area = 0; area < TN_LOG_N_AREAS; area++) {
    for (gsize fate = 0; fate <= self->outline->n_collections; fate++) {
      guint64 group_bytes = self->starts[fate][area];
      self->starts[fate][area] = address;
      address += group_bytes;
    }
    self->next_stranger[area] = address;
    self->ends[area] = address +=
        round_up(padding + find_largest_range(self, area) + 1, AREA_ALIGNMENT);
  }
}

static void place_cohorts(TnLogLayout *self) {
  self->overwritten_address = self->next_stranger[TN_LOG_AREA_UNMAPPED];
  for (gsize i = 0; i < self->cohorts->n_facts; i++) {
    const TnTickFact *cohort = &self->cohorts->facts[i];
    self->places[i].address += self->starts[self->places[i].fate][get_area(cohort->generation)];
    if (cohort->end_tick == 0 && self->names->sites[cohort->site].size_bytes >= MIN_FOLLOWED_BYTES)
      self->overwritten_address = self->places[i].address;
  }
}

static void free_strangers(gpointer data) {
  g_array_unref(((Strangers *)data)->addresses);
  g_free(data);
}

static guint hash_strangers(gconstpointer data) {
  return (((const Strangers *)data)->key * 0x9e3779b97f4a7c15) >> 32;
}

TnLogLayout *tn_log_layout_new(const TnOutline *outline, const TnNames *names,
                               const TnTickFacts *facts, const TnLogSlot *slots, GError **error) {
  g_autoptr(TnLogLayout) self = g_new(TnLogLayout, 1);
  *self = (TnLogLayout){outline, names, &facts[TN_FACT_ALLOCATION], slots};
  self->places = g_try_new0(Place, self->cohorts->n_facts + 1);
  self->latest = g_new0(guint32, names->n_sites);
  self->starts = g_malloc0_n((gsize)outline->n_collections + 1, sizeof *self->starts);
  self->strangers = g_hash_table_new_full(hash_strangers, g_int64_equal, free_strangers, NULL);
  guint64 padding = 0;
  if (self->places == NULL || self->cohorts->n_facts >= G_MAXUINT32 ||
      !group_cohorts(self, &facts[TN_FACT_RELOCATION], &padding)) {
    tn_fail(error, TN_ERROR_LIMIT, _("the recording has too many allocations to write as a log"));
    return NULL;
  }
  place_areas(self, padding);
  place_cohorts(self);
  return g_steal_pointer(&self);
}

void tn_log_layout_free(TnLogLayout *self) {
  g_free(self->places);
  g_free(self->latest);
  g_free(self->starts);
  g_hash_table_unref(self->strangers);
  g_free(self);
}

guint64 tn_log_layout_get_start(const TnLogLayout *self, guint area, guint32 index) {
  return self->starts[index][area];
}

guint64 tn_log_layout_get_end(const TnLogLayout *self, guint area) {
  return self->ends[area];
}

gboolean tn_log_layout_is_overwritten(const TnLogLayout *self, const TnTickFact *cohort) {
  return self->places[cohort - self->cohorts->facts].overwritten;
}

guint64 tn_log_layout_allocate(TnLogLayout *self, const TnTickFact *cohort, guint64 *out_stride) {
  guint32 index = cohort - self->cohorts->facts;
  Place *place = &self->places[index];
  *out_stride = place->overwritten ? 0 : tn_log_layout_get_stride(self, cohort->site);
  if (place->overwritten || cohort->count == 0)
    return self->overwritten_address;
  place->previous = self->latest[cohort->site];
  self->latest[cohort->site] = index + 1;
  return place->address;
}

guint32 tn_log_layout_collect(TnLogLayout *self) {
  return self->n_collected++;
}

/* Where the cohort's object is now, and where it would move to. */
static TnLogMove locate(const TnLogLayout *self, gsize index, guint64 object) {
  const TnTickFact *cohort = &self->cohorts->facts[index];
  const Place *place = &self->places[index];
  guint64 stride = tn_log_layout_get_stride(self, cohort->site);
  guint64 home = place->address + object * stride, away = home + cohort->count * stride;
  guint64 n_moves = place->n_moves / cohort->count + (object < place->n_moves % cohort->count);
  return n_moves % 2 == 0 ? (TnLogMove){home, away, stride} : (TnLogMove){away, home, stride};
}

/* The next `count` objects in rotation are at most two runs. */
static void add_runs(const TnLogLayout *self, gsize index, guint64 count, GArray *runs) {
  guint64 n_objects = self->cohorts->facts[index].count;
  for (guint64 first = self->places[index].n_moves % n_objects; count > 0; first = 0) {
    guint64 n_in_run = MIN(count, n_objects - first);
    TnLogMove run = locate(self, index, first);
    run.length_bytes *= n_in_run;
    g_array_append_val(runs, run);
    count -= n_in_run;
  }
}

static guint64 choose(TnLogLayout *self, TnSiteId site, guint64 count, gboolean moving,
                      GArray *runs) {
  for (guint32 *link = &self->latest[site]; *link != 0 && count > 0;) {
    gsize index = *link - 1;
    Place *place = &self->places[index];
    if (place->fate < self->n_collected) {
      *link = place->previous;
      continue;
    }
    guint64 n_taken = !moving || place->movable ? MIN(count, self->cohorts->facts[index].count) : 0;
    add_runs(self, index, n_taken, runs);
    place->n_moves += moving ? n_taken : 0;
    count -= n_taken;
    link = &place->previous;
  }
  return count;
}

guint64 tn_log_layout_move(TnLogLayout *self, TnSiteId site, guint64 count, GArray *moves) {
  return choose(self, site, count, TRUE, moves);
}

void tn_log_layout_choose(TnLogLayout *self, TnSiteId site, guint64 count, GArray *runs) {
  choose(self, site, count, FALSE, runs);
}

static guint64 identify_stranger(TnLogLayout *self, guint number, TnTick tick,
                                 const TnTickFact *object) {
  guint64 key = (guint64)object->site << 32 | tick;
  Strangers *alike = g_hash_table_lookup(self->strangers, &(Strangers){key});
  if (alike == NULL) {
    alike = g_new(Strangers, 1);
    *alike = (Strangers){key, g_array_new(FALSE, FALSE, sizeof(guint64))};
    g_hash_table_add(self->strangers, alike);
  }
  if (alike->snapshot != number)
    alike->n_identified = 0;
  alike->snapshot = number;
  if (alike->n_identified == alike->addresses->len) {
    guint64 *next = &self->next_stranger[get_area(object->generation)];
    g_array_append_vals(alike->addresses, next, 1);
    *next += tn_log_layout_get_stride(self, object->site);
  }
  return g_array_index(alike->addresses, guint64, alike->n_identified++);
}

guint64 tn_log_layout_identify(TnLogLayout *self, guint number, TnTick tick,
                               const TnTickFact *key) {
  const TnTickFact *cohort = tn_tick_facts_find(self->cohorts, tick, key->site, key->thread);
  const TnTickFact *end = tn_tick_facts_end(self->cohorts, tick);
  TnTick now = self->outline->snapshots[number - 1].tick;
  for (; cohort < end && cohort->site == key->site && cohort->thread == key->thread; cohort++) {
    gsize index = cohort - self->cohorts->facts;
    Place *place = &self->places[index];
    if (place->overwritten || place->fate < self->n_collected ||
        (cohort->end_tick != 0 && cohort->end_tick <= now))
      continue;
    if (place->snapshot != number)
      place->n_identified = 0;
    place->snapshot = number;
    if (place->n_identified < cohort->count)
      return locate(self, index, place->n_identified++).old_address;
  }
  return identify_stranger(self, number, tick, key);
}
