/* What facts.c and fact-rows.c share. */
#pragma once

#include "analysis/facts.h"
#include "store/core-tables.h"

#define TN_SCAN_BATCH_SIZE 256

typedef struct {
  const TnQuery *query;
  const TnFilter *filter;
  TnFactKind kind;
  gboolean only_unended;    /* at the end of the time range */
  TnTick min_end_tick;      /* blocks whose rows all ended earlier may be passed over */
  const TnMerging *merging; /* NULL if the visitor wants every row */
  TnFactVisit visit_facts;
  TnObjectVisit visit_objects;
  gpointer data;
  TnWeight *tally; /* of what has come to be visited */
} TnScan;

/* FALSE once the tally has reached TN_MAX_WEIGHT. Nothing more may be visited then. */
static inline gboolean tn_tally_add(TnWeight *tally, const TnWeight *more) {
  tally->count = MIN(tally->count + MIN(more->count, TN_MAX_WEIGHT), TN_MAX_WEIGHT);
  tally->amount = MIN(tally->amount + MIN(more->amount, TN_MAX_WEIGHT), TN_MAX_WEIGHT);
  tally->samples = MIN(tally->samples + MIN(more->samples, TN_MAX_WEIGHT), TN_MAX_WEIGHT);
  return (tally->count | tally->amount | tally->samples) < TN_MAX_WEIGHT;
}

/* The ticks that it may select. */
TnTickRange tn_scan_get_range(const TnScan *self);

/* Visits the selected rows of these parts of the table of its kind. */
gboolean tn_scan_fact_rows(const TnScan *scan, guint first_part, guint last_part, GError **error);

/* Rounds down or up, as `seed` decides, so that the errors of many rows cancel. */
guint64 tn_estimate_count(guint64 bytes, guint64 size_bytes, guint64 seed);

/* Tests all but the site, and fills in all but the site and the weight. */
G_ALWAYS_INLINE static inline gboolean tn_scan_select(const TnScan *self, guint64 thread,
                                                      guint64 tick, guint64 end_tick,
                                                      guint64 generation, TnFact *out) {
  if (self->only_unended && end_tick != 0 && end_tick < self->filter->end_tick)
    return FALSE;
  end_tick = self->only_unended ? 0 : end_tick;
  if (!tn_filter_matches_life(self->filter, thread, tick, end_tick, generation))
    return FALSE;
  out->thread = thread;
  out->tick = tick;
  out->end_tick = end_tick;
  out->generation = generation;
  out->age_ns = tn_filter_get_age_ns(self->filter, tick, end_tick);
  return TRUE;
}

/* Field by field: a TnWeight built on the stack and then copied stalls the processor at each row.
 * An async method or an iterator is called once, however often its state machine is entered. */
G_ALWAYS_INLINE static inline void tn_scan_weigh(const TnScan *self, TnSiteId site, guint64 count,
                                                 guint64 amount, TnWeight *out) {
  const TnNames *names = self->filter->names;
  gboolean resumes = self->kind == TN_FACT_CALL &&
                     tn_names_get_function(names, names->sites[site].stack)->continues;
  out->count = resumes ? 0 : count;
  out->amount = amount != 0 ? amount : out->count * names->sites[site].size_bytes;
  out->samples = 0;
}
