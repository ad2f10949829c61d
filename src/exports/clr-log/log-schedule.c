#include "exports/clr-log/log-schedule.h"

#include "base/order.h"

/* Ticks that share a time are stored a nanosecond apart. */
#define DRIFT_NS 10000

static gint64 get_end_ns(const TnCollection *collection) {
  return CLAMP(MAX(collection->start_ns, collection->end_ns), 0, G_MAXINT64 - DRIFT_NS);
}

static int compare_ends(const void *first, const void *second) {
  const TnCollection *a = ((const TnLogSlot *)first)->figures;
  const TnCollection *b = ((const TnLogSlot *)second)->figures;
  if (get_end_ns(a) != get_end_ns(b))
    return TN_COMPARE(get_end_ns(a), get_end_ns(b));
  return a->background != b->background ? a->background - b->background : TN_COMPARE(a, b);
}

/* By tick: whether anything was freed or moved just before it. */
static guint8 *find_effects(const TnTickFacts *facts, guint32 n_ticks) {
  guint8 *effects = g_new0(guint8, n_ticks);
  const TnTickFacts *cohorts = &facts[TN_FACT_ALLOCATION], *moves = &facts[TN_FACT_RELOCATION];
  for (gsize i = 0; i < cohorts->n_facts; i++)
    if (cohorts->facts[i].end_tick != 0 && cohorts->facts[i].generation != TN_GENERATION_UNKNOWN)
      effects[cohorts->facts[i].end_tick] = TRUE;
  for (TnTick tick = 0; tick < n_ticks; tick++)
    effects[tick] |= tn_tick_facts_begin(moves, tick) < tn_tick_facts_end(moves, tick);
  return effects;
}

TnLogSlot *tn_log_schedule_collections(TnRecording *recording, const TnTickFacts *facts) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  TnLogSlot *slots = g_new0(TnLogSlot, (gsize)outline->n_collections + 1);
  for (guint32 i = 0; i < outline->n_collections; i++)
    slots[i].figures = &outline->collections[i];
  qsort(slots, outline->n_collections, sizeof *slots, compare_ends);

  g_autofree guint8 *effects = find_effects(facts, outline->n_ticks);
  TnTick unclaimed = 0, previous = 0;
  for (TnLogSlot *slot = slots; slot < slots + outline->n_collections; slot++) {
    gint64 end_ns = get_end_ns(slot->figures);
    TnTick start = tn_recording_find_tick(recording, MAX(slot->figures->start_ns, 0));
    TnTick limit = tn_recording_find_tick(recording, end_ns + DRIFT_NS);
    unclaimed = MAX(unclaimed, start);
    while (unclaimed < limit && !effects[unclaimed])
      unclaimed++;
    slot->tick = unclaimed < limit ? unclaimed++ : MAX(limit, 1) - 1;
    previous = slot->tick = MAX(slot->tick, previous);
  }
  return slots;
}
