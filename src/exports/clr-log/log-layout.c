#include "exports/clr-log/log-layout.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "util/input-limits.h"

#define FIRST_ADDRESS 0x10000000
#define MAX_BYTES ((guint64)1 << 44)
#define ALIGNMENT 8
#define AREA_ALIGNMENT 65536
#define MIN_FOLLOWED_BYTES 12

/* A cohort in the heap. Moves take its objects in rotation, so `n_moves` says where each one is. */
typedef struct {
  guint64 address;
  guint64 count;
  guint64 n_moves;
  TnSiteId site;
  TnThreadId thread;
  TnTick tick, end_tick;
  guint32 fate;     /* the collection that frees it; their number if none does */
  guint32 previous; /* the site's place before this one, plus one */
  guint32 n_identified;
  gboolean movable;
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
  const TnLogSlot *slots;
  TnTick *last_moves; /* by site: the last tick in which its objects move; 0 if none */
  gboolean moves_unscheduled;
  GArray *places;                    /* by tick; the freed ones are cleared out as they mount up */
  guint n_places_kept;               /* by the last clearing */
  guint32 *latest;                   /* by site: a place, plus one */
  guint64 (*starts)[TN_LOG_N_AREAS]; /* by fate */
  guint64 (*next)[TN_LOG_N_AREAS];
  guint64 next_stranger[TN_LOG_N_AREAS];
  guint64 ends[TN_LOG_N_AREAS];
  guint64 overwritten_address;
  GHashTable *strangers;
  guint32 n_collected;
  TnTick last_end_tick; /* neighbours mostly end together, so its fate is remembered */
  guint32 last_fate;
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

/* It ends, but no collection follows its birth. */
gboolean tn_log_layout_is_overwritten(const TnLogLayout *self, TnTick tick,
                                      const TnTickFact *cohort) {
  guint32 n_collections = self->outline->n_collections;
  return cohort->end_tick != 0 &&
         (n_collections == 0 || self->slots[n_collections - 1].tick <= tick);
}

/* All but its address. Old logs free objects between collections: the nearest one does it instead.
 */
static Place plan_place(TnLogLayout *self, TnTick tick, const TnTickFact *cohort) {
  Place place = {0,
                 cohort->count,
                 0,
                 cohort->site,
                 cohort->thread,
                 tick,
                 cohort->end_tick,
                 self->outline->n_collections};
  if (cohort->end_tick != 0) {
    TnTick end_tick = MAX(cohort->end_tick, tick + 1);
    if (end_tick != self->last_end_tick)
      self->last_fate = MIN(find_collection(self, end_tick), place.fate - 1);
    self->last_end_tick = end_tick;
    place.fate = self->last_fate;
  }
  gboolean survives = place.fate > 0 && self->slots[place.fate - 1].tick > tick;
  place.movable = (survives || self->moves_unscheduled) && self->last_moves[cohort->site] > tick;
  return place;
}

static gboolean find_last_moves(TnLogLayout *self, TnTickFacts *moves, GError **error) {
  for (TnTick tick = 0; tick < self->outline->n_ticks; tick++) {
    if (!tn_tick_facts_has_any(moves, tick))
      continue;
    if (!tn_tick_facts_seek(moves, tick, error))
      return FALSE;
    self->moves_unscheduled |= self->slots[find_collection(self, tick)].tick != tick;
    for (const TnTickFact *move = tn_tick_facts_begin(moves, tick);
         move < tn_tick_facts_end(moves, tick); move++)
      self->last_moves[move->site] = tick;
  }
  return TRUE;
}

/* What a first pass over the cohorts finds, besides the groups' sizes, which it leaves in `starts`.
 */
typedef struct {
  guint64 total_bytes;
  guint64 padding;
  const guint64 *last_group; /* of the last cohort that is never freed, or NULL */
  guint64 last_offset;
  guint64 *n_by_fate;
  guint64 n_live, max_live;
} Survey;

static gboolean survey_cohort(TnLogLayout *self, TnTick tick, const TnTickFact *cohort,
                              Survey *survey) {
  guint64 stride = tn_log_layout_get_stride(self, cohort->site), bytes;
  if (tn_log_layout_is_overwritten(self, tick, cohort)) {
    survey->padding = MAX(survey->padding, stride);
    return TRUE;
  }
  Place place = plan_place(self, tick, cohort);
  if (!g_uint64_checked_mul(&bytes, stride << place.movable, cohort->count) ||
      bytes > MAX_BYTES - survey->total_bytes)
    return FALSE;
  survey->total_bytes += bytes;
  survey->n_by_fate[place.fate]++;
  survey->n_live++;
  survey->max_live = MAX(survey->max_live, survey->n_live);
  guint64 *group = &self->starts[place.fate][get_area(cohort->generation)];
  if (cohort->end_tick == 0 && self->names->sites[cohort->site].size_bytes >= MIN_FOLLOWED_BYTES) {
    survey->last_group = group;
    survey->last_offset = *group;
  }
  *group += bytes;
  return TRUE;
}

static gboolean fail_too_many(GError **error) {
  return tn_fail(error, TN_ERROR_LIMIT,
                 _("the recording has too many allocations to write as a log"));
}

static gboolean survey_cohorts(TnLogLayout *self, TnTickFacts *cohorts, Survey *survey,
                               GError **error) {
  guint32 n_collected = 0;
  for (TnTick tick = 0; tick < self->outline->n_ticks; tick++) {
    while (n_collected < self->outline->n_collections && self->slots[n_collected].tick <= tick)
      survey->n_live -= survey->n_by_fate[n_collected++];
    if (!tn_tick_facts_seek(cohorts, tick, error))
      return FALSE;
    for (const TnTickFact *cohort = tn_tick_facts_begin(cohorts, tick),
                          *end = tn_tick_facts_end(cohorts, tick);
         cohort < end; cohort++)
      if (!survey_cohort(self, tick, cohort, survey))
        return fail_too_many(error);
  }
  /* Freed places stay a while, and the array grows by doubling. */
  guint64 max_places = 3 * survey->max_live;
  return max_places < G_MAXINT32 ? tn_check_memory(max_places * sizeof(Place), error)
                                 : fail_too_many(error);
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

static void free_strangers(gpointer data) {
  g_array_unref(((Strangers *)data)->addresses);
  g_free(data);
}

static guint hash_strangers(gconstpointer data) {
  return (((const Strangers *)data)->key * 0x9e3779b97f4a7c15) >> 32;
}

TnLogLayout *tn_log_layout_new(const TnOutline *outline, const TnNames *names, TnTickFacts *facts,
                               const TnLogSlot *slots, GError **error) {
  g_autoptr(TnLogLayout) self = g_new(TnLogLayout, 1);
  *self = (TnLogLayout){outline, names, slots, g_new0(TnTick, names->n_sites)};
  self->places = g_array_new(FALSE, FALSE, sizeof(Place));
  self->latest = g_new0(guint32, names->n_sites);
  self->starts = g_malloc0_n((gsize)outline->n_collections + 1, sizeof *self->starts);
  self->strangers = g_hash_table_new_full(hash_strangers, g_int64_equal, free_strangers, NULL);
  g_autofree guint64 *n_by_fate = g_new0(guint64, (gsize)outline->n_collections + 1);
  Survey survey = {.n_by_fate = n_by_fate};
  if (!find_last_moves(self, &facts[TN_FACT_RELOCATION], error) ||
      !survey_cohorts(self, &facts[TN_FACT_ALLOCATION], &survey, error))
    return NULL;
  place_areas(self, survey.padding);
  self->next = g_memdup2(self->starts, ((gsize)outline->n_collections + 1) * sizeof *self->starts);
  self->overwritten_address = survey.last_group != NULL ? *survey.last_group + survey.last_offset
                                                        : self->next_stranger[TN_LOG_AREA_UNMAPPED];
  return g_steal_pointer(&self);
}

void tn_log_layout_free(TnLogLayout *self) {
  g_free(self->last_moves);
  g_array_unref(self->places);
  g_free(self->next);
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

static Place *get_place(const TnLogLayout *self, gsize index) {
  return &g_array_index(self->places, Place, index);
}

static void link_place(TnLogLayout *self, guint32 index) {
  Place *place = get_place(self, index);
  place->previous = self->latest[place->site];
  self->latest[place->site] = index + 1;
}

static int compare_places(gconstpointer first, gconstpointer second) {
  const Place *a = first, *b = second;
  if (a->tick != b->tick)
    return TN_COMPARE(a->tick, b->tick);
  return a->site != b->site ? TN_COMPARE(a->site, b->site) : TN_COMPARE(a->thread, b->thread);
}

static void clear_out_freed(TnLogLayout *self, gboolean sorts) {
  guint n_kept = 0;
  for (guint i = 0; i < self->places->len; i++) {
    Place *place = get_place(self, i);
    self->latest[place->site] = 0;
    place->n_identified = 0;
    if (place->fate >= self->n_collected)
      *get_place(self, n_kept++) = *place;
  }
  g_array_set_size(self->places, self->n_places_kept = n_kept);
  if (sorts)
    g_array_sort(self->places, compare_places);
  for (guint i = 0; i < n_kept; i++)
    link_place(self, i);
}

guint64 tn_log_layout_allocate(TnLogLayout *self, TnTick tick, const TnTickFact *cohort,
                               guint64 *out_stride) {
  *out_stride = 0;
  if (cohort->count == 0 || tn_log_layout_is_overwritten(self, tick, cohort))
    return self->overwritten_address;
  *out_stride = tn_log_layout_get_stride(self, cohort->site);
  Place place = plan_place(self, tick, cohort);
  guint64 *next = &self->next[place.fate][get_area(cohort->generation)];
  place.address = *next;
  *next += (*out_stride << place.movable) * cohort->count;
  g_array_append_val(self->places, place);
  link_place(self, self->places->len - 1);
  return place.address;
}

guint32 tn_log_layout_collect(TnLogLayout *self) {
  self->n_collected++;
  if (self->places->len > self->n_places_kept + self->n_places_kept / 2)
    clear_out_freed(self, FALSE);
  return self->n_collected - 1;
}

void tn_log_layout_begin_snapshot(TnLogLayout *self) {
  clear_out_freed(self, TRUE);
}

/* Where the cohort's object is now, and where it would move to. */
static TnLogMove locate(const TnLogLayout *self, const Place *place, guint64 object) {
  guint64 stride = tn_log_layout_get_stride(self, place->site);
  guint64 home = place->address + object * stride, away = home + place->count * stride;
  guint64 n_moves = place->n_moves / place->count + (object < place->n_moves % place->count);
  return n_moves % 2 == 0 ? (TnLogMove){home, away, stride} : (TnLogMove){away, home, stride};
}

/* The next `count` objects in rotation are at most two runs. */
static void add_runs(const TnLogLayout *self, const Place *place, guint64 count, GArray *runs) {
  guint64 n_objects = place->count;
  for (guint64 first = place->n_moves % n_objects; count > 0; first = 0) {
    guint64 n_in_run = MIN(count, n_objects - first);
    TnLogMove run = locate(self, place, first);
    run.length_bytes *= n_in_run;
    g_array_append_val(runs, run);
    count -= n_in_run;
  }
}

static guint64 choose(TnLogLayout *self, TnSiteId site, guint64 count, gboolean moving,
                      GArray *runs) {
  for (guint32 *link = &self->latest[site]; *link != 0 && count > 0;) {
    Place *place = get_place(self, *link - 1);
    if (place->fate < self->n_collected) {
      *link = place->previous;
      continue;
    }
    guint64 n_taken = !moving || place->movable ? MIN(count, place->count) : 0;
    add_runs(self, place, n_taken, runs);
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
  Place wanted = {.site = key->site, .thread = key->thread, .tick = tick};
  TnTick now = self->outline->snapshots[number - 1].tick;
  for (guint i =
           TN_BISECT(at, 0, self->places->len, compare_places(get_place(self, at), &wanted) < 0);
       i < self->places->len && compare_places(get_place(self, i), &wanted) == 0; i++) {
    Place *place = get_place(self, i);
    if ((place->end_tick == 0 || place->end_tick > now) && place->n_identified < place->count)
      return locate(self, place, place->n_identified++).old_address;
  }
  return identify_stranger(self, number, tick, key);
}
