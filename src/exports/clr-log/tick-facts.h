/* All the facts of one kind, in memory and in order of time. */
#pragma once

#include "analysis/selection.h"

/* Ids and ticks are within range. */
typedef struct {
  TnSiteId site;
  TnThreadId thread;
  TnTick end_tick;
  TnGeneration generation;
  guint64 count;
  guint64 amount;
} TnTickFact;

typedef struct {
  TnTickFact *facts; /* by tick, then site, then thread */
  gsize *starts;     /* by tick, and one more */
  gsize n_facts;
} TnTickFacts;

gboolean tn_tick_facts_load(TnTickFacts *self, const TnQuery *query, TnFactKind kind,
                            GError **error);
void tn_tick_facts_clear(TnTickFacts *self);

static inline const TnTickFact *tn_tick_facts_begin(const TnTickFacts *self, TnTick tick) {
  return self->facts + self->starts[tick];
}

static inline const TnTickFact *tn_tick_facts_end(const TnTickFacts *self, TnTick tick) {
  return self->facts + self->starts[tick + 1];
}

/* The first fact of the tick that does not sort before this site and thread. */
const TnTickFact *tn_tick_facts_find(const TnTickFacts *self, TnTick tick, TnSiteId site,
                                     TnThreadId thread);
