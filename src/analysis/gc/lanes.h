/* What each thread did in the selected time. */
#pragma once

#include "analysis/table.h"
#include "store/event-tables.h"

/* After the kinds of TnSpanKind come those that are known only to about a millisecond. */
enum { TN_SPAN_ALLOCATING = TN_N_SPAN_KINDS, TN_SPAN_RUNNING, TN_SPAN_WAITING, TN_N_LANE_KINDS };

/* Ids are within range. */
typedef struct {
  gint64 start_ns, end_ns;
  guint32 subject;
  TnStackId stack;
} TnThreadSpan;

typedef struct {
  TnThreadId thread;
  GArray *spans[TN_N_LANE_KINDS]; /* by their ends; NULL if there are none */
  guint64 counts[TN_N_LANE_KINDS];
  gint64 times_ns[TN_N_SPAN_KINDS];
  guint64 allocated_bytes;
} TnLane;

/* Counted by reference. */
typedef struct {
  TnRecording *recording;
  const TnNames *names;
  GArray *lanes; /* of the threads that did anything, busiest first */
  TnLane all;    /* the pauses */
  gboolean has_kind[TN_N_LANE_KINDS];
  gint64 start_ns, end_ns;
} TnLanes;

TnTable *tn_lanes_new_table(const TnQuery *query, GError **error);
/* A new reference. */
TnLanes *tn_lanes_from_table(const TnTable *table);
void tn_lanes_unref(TnLanes *self);
