/* A recording's collections, marks and snapshots in one list, and in words. */
#pragma once

#include "charts/chart.h"

typedef enum {
  TN_TIME_EVENT_COLLECTION,
  TN_TIME_EVENT_MARK,
  TN_TIME_EVENT_SNAPSHOT
} TnTimeEventKind;

typedef struct {
  gint64 time_ns;
  TnTimeEventKind kind;
  guint index; /* in the outline's list of its kind */
} TnTimeEvent;

/* A GArray of TnTimeEvent, by time. */
GArray *tn_time_events_list(const TnOutline *outline);
/* The first at or after the time; the array's length if there is none. */
guint tn_time_events_find(const GArray *events, double time_ns);

/* A collection selects the time since the one before, a mark the time until the next. */
void tn_time_event_describe(const TnTimeEvent *self, const TnOutline *outline, TnPick *out_pick);

TnSelection *tn_time_range_new_link(const TnOutline *outline, gint64 start_ns, gint64 end_ns);
