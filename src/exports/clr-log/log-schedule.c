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

/* Whether anything was freed or moved just before the tick. */
static gboolean has_effects(const TnTickFacts *facts, TnTick tick) {
  return facts[TN_FACT_ALLOCATION].endings[tick] ||
         tn_tick_facts_has_any(&facts[TN_FACT_RELOCATION], tick);
}

TnLogSlot *tn_log_schedule_collections(TnRecording *recording, const TnTickFacts *facts) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  TnLogSlot *slots = g_new0(TnLogSlot, (gsize)outline->n_collections + 1);
  for (guint32 i = 0; i < outline->n_collections; i++)
    slots[i].figures = &outline->collections[i];
  qsort(slots, outline->n_collections, sizeof *slots, compare_ends);

  TnTick unclaimed = 0, previous = 0;
  for (TnLogSlot *slot = slots; slot < slots + outline->n_collections; slot++) {
    gint64 end_ns = get_end_ns(slot->figures);
    TnTick start = tn_recording_find_tick(recording, MAX(slot->figures->start_ns, 0));
    TnTick limit = tn_recording_find_tick(recording, end_ns + DRIFT_NS);
    unclaimed = MAX(unclaimed, start);
    while (unclaimed < limit && !has_effects(facts, unclaimed))
      unclaimed++;
    slot->tick = unclaimed < limit ? unclaimed++ : MAX(limit, 1) - 1;
    previous = slot->tick = MAX(slot->tick, previous);
  }
  return slots;
}
