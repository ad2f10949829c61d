/* The heap's size and the bytes allocated, over the whole run. */
#pragma once

#include "analysis/facts.h"
#include "analysis/population/type-curves.h"

typedef enum {
  TN_TIMELINE_RANGE_ONLY = 1 << 0, /* count only what was allocated in the selected time */
  TN_TIMELINE_BY_TYPE = 1 << 1,
} TnTimelineFlags;

/* A curve is NULL where the recording cannot tell. */
typedef struct {
  TnRecording *recording;
  const TnOutline *outline;
  gint64 end_ns; /* just after the last thing that happened */

  TnCurve *heap;
  gboolean heap_is_followed; /* it counts objects; otherwise it joins the runtime's figures */
  gboolean heap_is_narrowed; /* of the selected objects only */
  /* Generation 0 is NULL: it is what the others leave of the heap. */
  TnCurve *generations[TN_N_COLLECTED_GENERATIONS];

  TnTypeCurves *types; /* only if asked for, and then there are no generations */

  TnCurve *allocated; /* the total so far */
  gboolean allocated_is_estimated;
  gboolean allocated_is_narrowed;
} TnTimeline;

/* Of the ticks that start in the range, as every other view counts. Needs `allocated`. */
gint64 tn_timeline_get_allocated_bytes(const TnTimeline *self, gint64 start_ns, gint64 end_ns);
/* Just before `time_ns`; TN_UNKNOWN if it is not known. */
gint64 tn_timeline_get_heap_bytes(const TnTimeline *self, gint64 time_ns);

/* A row for each slice of the selected time. The table keeps the timeline, whose curves obey all
 * of the selection but its time. */
TnTable *tn_timeline_new_table(const TnQuery *query, TnTimelineFlags flags, GError **error);
/* NULL for any other table. */
const TnTimeline *tn_timeline_from_table(const TnTable *table);
