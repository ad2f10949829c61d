/* Tenure's own calls are recorded only for the functions that pass a filter, while every other
 * stack has all its frames. The two meet once the frames that were not counted are passed over. */
#pragma once

#include "analysis/selection.h"

/* Whether the measure's stacks hold only counted functions. */
gboolean tn_measure_is_filtered(TnMeasure measure, TnRecording *recording);

/* By function id, whether one of that name is in a call path. Free with g_free. */
guint8 *tn_counted_functions_new(const TnQuery *query, GError **error);

/* As tn_query_get_measure, but a recording of such calls opens on their time, unless the
 * selection is of objects. */
TnMeasure tn_query_get_measure_time_first(const TnQuery *query);

/* Whether it selects by type, size, age or the like, which calls do not have. */
gboolean tn_selection_is_of_objects(const TnSelection *selection);
