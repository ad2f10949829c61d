/* The one place where a selection is applied to what was counted. */
#pragma once

#include "analysis/selection.h"
#include "analysis/table.h"

typedef struct {
  const char *name;        /* on the command line */
  const char *title;       /* translatable, as is `count_title` */
  const char *count_key;   /* "objects", "calls", ... */
  const char *count_title; /* "Objects" */
  gboolean has_bytes;      /* views weigh by `amount` if so, and otherwise by `count` */
  gboolean of_objects;     /* sites have a type and a size */
  TnContents needs;        /* any of these */
} TnMeasureInfo;

const TnMeasureInfo *tn_measure_get_info(TnMeasure measure);

/* A selection, made ready for testing many rows. */
typedef struct {
  const TnNames *names;
  const TnOutline *outline;
  const guint8 *site_matches; /* by site: its type, size and stack are selected */
  TnTick start_tick;          /* the time range, and "new since" */
  TnTick end_tick;            /* at most n_ticks */
  gint64 now_ns;              /* what ages are measured at */
  gint64 first_sight_ns;      /* no age counts from before it */
  gint64 min_age_ns, max_age_ns;
  guint64 min_address, max_address;
  gint64 thread;     /* a TnThreadId, or -1 for all */
  gint64 generation; /* or -1 for all */
  gint64 fate;       /* or -1 for all */
} TnFilter;

TnFilter *tn_filter_new(const TnQuery *query, TnMeasure measure, GError **error);
void tn_filter_free(TnFilter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnFilter, tn_filter_free)

static inline gboolean tn_filter_has_ages(const TnFilter *self) {
  return self->min_age_ns != G_MININT64 || self->max_age_ns != G_MAXINT64;
}

/* Whether it selects by more than time and site, which is all that the stored totals know. */
static inline gboolean tn_filter_needs_rows(const TnFilter *self) {
  return self->thread >= 0 || self->generation >= 0 || self->fate >= 0 || tn_filter_has_ages(self);
}

/* `end_tick` is 0 for what has not ended. Ticks must be within range. */
static inline gint64 tn_filter_get_age_ns(const TnFilter *self, guint64 tick, guint64 end_tick) {
  const TnTickInfo *ticks = self->outline->ticks;
  return (end_tick != 0 ? ticks[end_tick].time_ns : self->now_ns) -
         MAX(ticks[tick].time_ns, self->first_sight_ns);
}

/* These take values straight from a file: those out of range fail. */
static inline gboolean tn_filter_matches_site(const TnFilter *self, guint64 site) {
  return site < self->names->n_sites && self->site_matches[site];
}

/* Tests all but the site and the address. */
G_ALWAYS_INLINE static inline gboolean tn_filter_matches_life(const TnFilter *self, guint64 thread,
                                                              guint64 tick, guint64 end_tick,
                                                              guint64 generation) {
  if (tick < self->start_tick || tick >= self->end_tick || end_tick >= self->outline->n_ticks ||
      thread >= self->outline->n_threads || generation > TN_GENERATION_UNKNOWN ||
      (self->thread >= 0 && thread != (guint64)self->thread) ||
      (self->generation >= 0 && generation != (guint64)self->generation))
    return FALSE;
  if (self->fate >= 0 && self->fate != (end_tick != 0     ? TN_FATE_FREED
                                        : generation != 0 ? TN_FATE_SURVIVING
                                                          : TN_FATE_UNCOLLECTED))
    return FALSE;
  gint64 age_ns = tn_filter_get_age_ns(self, tick, end_tick);
  return age_ns >= self->min_age_ns && age_ns < self->max_age_ns;
}

typedef struct {
  guint64 count;   /* objects, calls, handles, ... */
  guint64 amount;  /* bytes; for calls, their own nanoseconds */
  guint64 samples; /* how many an estimate rests on; 0 if it is exact */
} TnWeight;

/* A scan fails rather than visit so much, so that no sum of what it visits wraps around. It is an
 * exabyte, or 36 years of calls. */
#define TN_MAX_WEIGHT ((guint64)1 << 60)

static inline void tn_weight_add(TnWeight *self, const TnWeight *more) {
  self->count += more->count;
  self->amount += more->amount;
  self->samples += more->samples;
}

/* Half the width of the 95% interval around `amount`; 0 if it is exact. */
guint64 tn_weight_get_margin(const TnWeight *self);

/* Ids and ticks are within range. */
typedef struct {
  TnSiteId site;
  TnThreadId thread;
  TnTick tick;
  TnTick end_tick; /* 0 if not ended; always so for live objects */
  TnGeneration generation;
  gint64 age_ns;
  TnWeight weight;
} TnFact;

typedef void (*TnFactVisit)(const TnFact *facts, gsize n_facts, gpointer data);

/* Visits the selected facts, in no set order. Fails with TN_ERROR_ABSENT if none were recorded. */
gboolean tn_facts_scan(const TnQuery *query, TnMeasure measure, TnFactVisit visit, gpointer data,
                       GError **error);

#define TN_MAX_CLASSES 1024
#define TN_CLASS_APART TN_MAX_CLASSES /* any class from here on is not merged */
#define TN_CLASS_UNWANTED G_MAXUINT
#define TN_MAX_SITE_GROUPS 16

/* Of ages times counts. */
typedef unsigned __int128 TnAgeSum;

/* Which facts a visitor need not tell apart. Such may come as one, which has the sum of their
 * weights and the other fields of any of them. Those that it does not want may still come. */
typedef struct {
  /* If set, the facts of one site and class. It is given the visitor's data and a fact without
   * site or weight, on several threads at once. */
  guint (*classify)(const TnFact *fact, gpointer data);
  gboolean keeps_ages; /* the facts that come give the same TnAgeSum as those they stand for */
  /* If not, facts that differ only in their site, and whose sites are of one group if this is set.
   * It is indexed by site; from TN_MAX_SITE_GROUPS on, a group is not wanted. */
  const guint8 *site_groups;
} TnMerging;

/* Many times quicker than tn_facts_scan. The visitor runs on any thread, but on one at a time. */
gboolean tn_facts_scan_merged(const TnQuery *query, TnMeasure measure, const TnMerging *merging,
                              TnFactVisit visit, gpointer data, GError **error);

/* The same, for at least those selected exact allocations that are alive as one of the rising
 * `ticks` begins, and none twice. */
gboolean tn_facts_scan_survivors(const TnQuery *query, const TnTick *ticks, guint n_ticks,
                                 const TnMerging *merging, TnFactVisit visit, gpointer data,
                                 GError **error);

/* Adds the selected facts to `by_site`, from the stored totals as far as those can answer. */
gboolean tn_facts_add_up(const TnQuery *query, TnMeasure measure, TnWeight *by_site,
                         GError **error);

/* An object of a snapshot, or one alive at the end of the time range. Before the recording's end
 * those are a sample, and `weight` is an estimate of what each stands for. */
typedef struct {
  guint64 address;
  TnFact fact;
} TnPlacedObject;

typedef void (*TnObjectVisit)(const TnPlacedObject *objects, gsize n_objects, gpointer data);

/* `measure` is TN_MEASURE_SNAPSHOT or TN_MEASURE_LIVE. */
gboolean tn_objects_scan(const TnQuery *query, TnMeasure measure, TnObjectVisit visit,
                         gpointer data, GError **error);

/* The selected facts, added up by site. */
typedef struct {
  const TnNames *names;
  TnWeight *by_site;
  TnWeight total;
} TnWeights;

TnWeights *tn_weights_new(const TnQuery *query, TnMeasure measure, GError **error);
/* The selected objects of this snapshot, whichever one the selection has. */
TnWeights *tn_weights_new_of_snapshot(const TnQuery *query, guint number, GError **error);
void tn_weights_free(TnWeights *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnWeights, tn_weights_free)

/* Indexed by the id of a type's group. Free with g_free. */
TnWeight *tn_weights_sum_by_type(const TnWeights *self);

/* Gives `table` the measure as its link, and marks it if `total` is an estimate. */
void tn_table_set_measure(TnTable *table, TnMeasure measure, const TnWeight *total);
