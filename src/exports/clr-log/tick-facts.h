/* The facts of one kind in order of time, a stretch of ticks in memory at once. */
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
  const TnQuery *query;
  TnFactKind kind;
  gsize *starts;     /* by tick, and one more: how many facts are earlier */
  guint8 *endings;   /* by tick: whether anything of a known generation ended just before it */
  TnTickFact *facts; /* by tick; relocations then by site */
  gsize capacity;
  TnTick first_tick, end_tick; /* the stretch */
} TnTickFacts;

gboolean tn_tick_facts_open(TnTickFacts *self, const TnQuery *query, TnFactKind kind,
                            GError **error);
void tn_tick_facts_clear(TnTickFacts *self);

static inline gboolean tn_tick_facts_has_any(const TnTickFacts *self, TnTick tick) {
  return self->starts != NULL && self->starts[tick] < self->starts[tick + 1];
}

/* Brings a tick's facts into memory, for the two calls below. It is quick for rising ticks. */
gboolean tn_tick_facts_seek(TnTickFacts *self, TnTick tick, GError **error);

static inline const TnTickFact *tn_tick_facts_begin(const TnTickFacts *self, TnTick tick) {
  return self->facts + (self->starts[tick] - self->starts[self->first_tick]);
}

static inline const TnTickFact *tn_tick_facts_end(const TnTickFacts *self, TnTick tick) {
  return tn_tick_facts_begin(self, tick + 1);
}
