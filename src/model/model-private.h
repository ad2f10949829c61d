#pragma once

#include "model/live-table.h"
#include "model/model.h"
#include "model/range-map.h"
#include "model/tick-tally.h"
#include "store/name-blocks.h"

/* Objects of one site that one thread allocated in one tick. They are counted together, and the
 * store gets one row for those that also share a fate. */
typedef struct {
  TnSiteId site;
  TnThreadId thread;
  TnTick tick;
  guint32 n_objects;
  guint32 n_counted; /* of `n_objects`, those that wait to be written */
  guint8 counted_generation;
  guint8 listed;  /* it is in `counted_cohorts` */
  guint8 adopted; /* first seen in a snapshot */
} TnCohort;

/* What an allocation needs of its site, in one cache line. */
typedef struct {
  guint64 size_bytes;
  guint64 n_allocated;
  guint32 cohort; /* holds for `thread` in `tick`, if it is not 0 */
  TnThreadId thread;
  TnTick tick;
} TnSiteState;

typedef struct {
  TnBulkWriter *objects;
  TnTick tick;
  gint64 time_ns;
  guint64 n_objects;
  guint64 bytes;
} TnCensus;

typedef struct {
  GArray *by_site; /* of TnTallySum; allocations keep theirs in TnSiteState */
  guint64 n_rows;  /* of facts, since the totals were last written */
} TnTotals;

struct TnModel {
  TnStoreWriter *store;
  guint process;
  TnContents contents;
  guint n_losses;

  TnNameWriter *type_names, *function_names;
  guint32 n_types;
  GHashTable *functions;
  TnInterner frames;
  TnInterner sites;
  TnInterner threads;
  TnSiteState *site_states;
  guint32 site_capacity;

  gint64 now_ns;
  gint64 next_tick_due_ns;
  gint64 tick_start_ns;
  guint64 n_timed_ticks;
  TnTick tick;
  guint64 allocated_bytes;
  guint64 heap_bytes;

  TnLiveTable live;
  TnCohort *cohorts;
  guint32 cohort_capacity;
  guint64 *free_cohorts; /* a bit for each */
  guint32 first_free_word;
  guint32 *counted_cohorts;
  guint32 n_counted_cohorts;
  TnInterner moves; /* of the collection that is ending */
  GArray *move_counts;
  guint64 sample_stride;
  guint64 n_samples;

  TnRangeMap *ranges;
  gboolean ranges_written;
  guint64 n_range_rows;
  GPtrArray *open_collections;
  /* Without a range, objects allocated before these ticks are in generation 1 and 2. */
  TnTick promoted_before[2];
  gboolean unmapped_is_frozen;

  GHashTable *handles;

  gboolean adopts;
  guint n_snapshots;
  gboolean snapshot_uncommitted;
  TnCensus census; /* under way if it has a writer */

  TnTally tallies[TN_N_FACT_KINDS];
  TnTickTally *added[TN_N_FACT_KINDS]; /* by tn_model_add_fact; NULL until then */
  TnTotals totals[TN_N_FACT_KINDS];
  TnBulkWriter *facts[TN_N_FACT_KINDS];
  TnBulkWriter *frame_rows, *site_rows, *tick_rows, *sample_rows, *range_rows;
  TnBulkWriter *pause_rows, *hidden_frame_rows;
};

/* model.c */
TnBulkWriter *tn_model_new_writer(TnModel *self, const TnBulkTable *table, guint part);
/* For rows that the next checkpoint replaces. */
TnBulkWriter *tn_model_new_open_writer(TnModel *self, const TnBulkTable *table);
/* What ended during a tick has the next as its `end_tick`. */
void tn_model_open_tick(TnModel *self);

/* names.c */
void tn_model_init_names(TnModel *self);
void tn_model_clear_names(TnModel *self);
char *tn_dup_valid_text(const char *text);

/* objects.c */
void tn_model_init_objects(TnModel *self);
void tn_model_clear_objects(TnModel *self);
void tn_model_adopt_object(TnModel *self, TnSiteId site, guint64 address, TnTick tick);
TnGeneration tn_model_get_generation_by_age(TnModel *self, const TnCohort *cohort);
/* These entries of the page at `base` leave their addresses. */
void tn_model_note_deaths(TnModel *self, TnRangeMap *ranges, guint64 base, const TnLiveEntry *first,
                          const TnLiveEntry *end);
void tn_model_note_moves(TnModel *self, TnRangeMap *ranges, guint64 base, const TnLiveEntry *first,
                         const TnLiveEntry *end);
void tn_model_write_moves(TnModel *self);
void tn_model_write_deaths(TnModel *self);
void tn_model_write_live_objects(TnModel *self, gboolean with_addresses);

static inline guint64 tn_model_get_object_size(const TnModel *self, const TnLiveEntry *entry) {
  return G_LIKELY(entry->small_size != TN_LIVE_SIZE_LARGE)
             ? entry->small_size
             : self->site_states[self->cohorts[entry->cohort].site].size_bytes;
}

static inline TnGeneration tn_model_get_generation(TnModel *self, TnRangeMap *ranges,
                                                   guint64 address, const TnCohort *cohort) {
  TnGeneration generation = tn_range_map_get_generation(ranges, address);
  return generation != TN_GENERATION_UNKNOWN ? generation
                                             : tn_model_get_generation_by_age(self, cohort);
}

/* collections.c */
void tn_model_init_collections(TnModel *self);
void tn_model_clear_collections(TnModel *self);
void tn_model_write_ranges(TnModel *self, gboolean always);

/* totals.c */
/* Writes what tn_model_add_fact has added up. */
void tn_model_drain_added(TnModel *self, TnFactKind kind);
/* Call as a tick begins. Before the run has `finished`, it writes only those that are due. */
void tn_model_write_totals(TnModel *self, gboolean finished);

/* handles.c */
void tn_model_write_live_handles(TnModel *self);
