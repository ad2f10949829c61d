/* Puts events in the order of time. Traces hold them in runs, each of one thread or processor, so
 * the runs are merged as they come and only those that overlap are in memory. */
#pragma once

#include "readers/trace/trace.h"

typedef struct TnSorter TnSorter;
typedef void (*TnSorterEmit)(const TnTraceEvent *event, gpointer data);

TnSorter *tn_sorter_new(TnSorterEmit emit, gpointer data);
/* Drops what has not been emitted. */
void tn_sorter_free(TnSorter *self);

/* Starts a batch, and returns memory for its events to point into. */
guint8 *tn_sorter_begin_batch(TnSorter *self, gsize size);
void tn_sorter_add(TnSorter *self, const TnTraceEvent *event);

/* Ends the batch, and emits the events up to and including `time_ns`; equal times keep their
 * order. If what remains is too large to hold, it goes too. */
void tn_sorter_drain(TnSorter *self, gint64 time_ns);
