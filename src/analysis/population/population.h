/* How the views of objects read a selection. */
#pragma once

#include "analysis/facts.h"

/* The selected measure if it is of objects, or else the most telling one that is. */
TnMeasure tn_population_get_measure(const TnQuery *query);
/* For views of a heap at one moment: TN_MEASURE_LIVE or TN_MEASURE_SNAPSHOT. */
TnMeasure tn_population_get_heap_measure(const TnQuery *query);

/* Whether no object of the heap went unseen, in a pause or before the recording began. */
gboolean tn_population_is_heap_whole(TnRecording *recording);

/* Whether it leaves objects out by anything but time. */
gboolean tn_population_is_narrowed(const TnSelection *selection);
/* For views of the whole run: without the time range, unless `range_only`. */
TnSelection *tn_population_dup_for_run(const TnSelection *selection, gboolean range_only);

/* Gives the ids with the highest `scores` above 0, highest first, and returns how many. */
guint tn_population_pick_top(const double *scores, guint n_types, TnTypeId *out_types,
                             guint max_picked);

/* Just after the last thing that happened. */
gint64 tn_population_get_end_ns(const TnOutline *outline);
/* 1, 2 or 5 times a power of ten, from a millisecond, of which fewer than `max_steps` fit. */
gint64 tn_population_choose_step_ns(gint64 range_ns, guint max_steps);
