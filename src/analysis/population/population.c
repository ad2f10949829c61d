#include "analysis/population/population.h"

static TnContents get_contents(const TnQuery *query) {
  return tn_recording_get_outline(query->recording)->contents;
}

TnMeasure tn_population_get_measure(const TnQuery *query) {
  TnMeasure measure = tn_query_get_measure(query);
  if (tn_measure_get_info(measure)->of_objects)
    return measure;
  gboolean has_allocations = get_contents(query) & tn_measure_get_info(TN_MEASURE_ALLOCATED)->needs;
  return has_allocations ? TN_MEASURE_ALLOCATED : TN_MEASURE_SNAPSHOT;
}

TnMeasure tn_population_get_heap_measure(const TnQuery *query) {
  const TnSelection *selection = query->selection;
  gint64 measure = tn_selection_get(selection, TN_FACET_MEASURE, -1);
  if (measure == TN_MEASURE_LIVE || measure == TN_MEASURE_SNAPSHOT)
    return measure;
  TnContents followed = TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL;
  if ((get_contents(query) & followed) != followed ||
      tn_selection_has(selection, TN_FACET_SNAPSHOT))
    return TN_MEASURE_SNAPSHOT;
  return TN_MEASURE_LIVE;
}

gboolean tn_population_is_heap_whole(TnRecording *recording) {
  return tn_recording_get_outline(recording)->n_pauses == 0 &&
         tn_recording_get_property(recording, TN_PROPERTY_JOINED_LATE) == NULL;
}

gboolean tn_population_is_narrowed(const TnSelection *selection) {
  static const TnFacet facets[] = {
      TN_FACET_MIN_SIZE,    TN_FACET_MAX_SIZE, TN_FACET_MIN_AGE_NS, TN_FACET_MAX_AGE_NS,
      TN_FACET_GENERATION,  TN_FACET_THREAD,   TN_FACET_STACK,      TN_FACET_NEW_SINCE,
      TN_FACET_FINALIZABLE, TN_FACET_TYPE,     TN_FACET_FUNCTION,   TN_FACET_FATE,
  };
  for (gsize i = 0; i < G_N_ELEMENTS(facets); i++) {
    if (tn_selection_has(selection, facets[i]))
      return TRUE;
  }
  return FALSE;
}

TnSelection *tn_population_dup_for_run(const TnSelection *selection, gboolean range_only) {
  TnSelection *copy = tn_selection_copy(selection);
  if (!range_only) {
    tn_selection_unset(copy, TN_FACET_START_NS);
    tn_selection_unset(copy, TN_FACET_END_NS);
  }
  return copy;
}

guint tn_population_pick_top(const double *scores, guint n_types, TnTypeId *out_types,
                             guint max_picked) {
  guint n_picked = 0;
  for (TnTypeId type = 0; type < n_types; type++) {
    if (!(scores[type] > (n_picked == max_picked ? scores[out_types[n_picked - 1]] : 0)))
      continue;
    n_picked = MIN(n_picked + 1, max_picked);
    guint place = n_picked - 1;
    for (; place > 0 && scores[out_types[place - 1]] < scores[type]; place--)
      out_types[place] = out_types[place - 1];
    out_types[place] = type;
  }
  return n_picked;
}

gint64 tn_population_get_end_ns(const TnOutline *outline) {
  gint64 end_ns = MAX(outline->duration_ns, outline->ticks[outline->n_ticks - 1].time_ns);
  for (guint i = 0; i < outline->n_collections; i++)
    end_ns = MAX(end_ns, MAX(outline->collections[i].start_ns, outline->collections[i].end_ns));
  return CLAMP(end_ns, 0, G_MAXINT64 / 8) + 1;
}

gint64 tn_population_choose_step_ns(gint64 range_ns, guint max_steps) {
  gint64 step_ns = 1000000;
  for (int i = 0; range_ns / step_ns >= max_steps; i++)
    step_ns = i % 3 == 1 ? step_ns / 2 * 5 : step_ns * 2;
  return step_ns;
}
