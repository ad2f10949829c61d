/* In an ETL file a stack is an event of its own, which may come long after the one it belongs to,
 * in a user and a kernel part, or as a key that is defined later still. Skimming gathers the keys,
 * and the stacks whose events are older than their buffer. The rest go through the sorter. */
#pragma once

#include "readers/etl/records.h"
#include "readers/trace/clock.h"
#include "readers/trace/sorter.h"

typedef struct TnEtlStacks TnEtlStacks;

TnEtlStacks *tn_etl_stacks_new(void);
void tn_etl_stacks_free(TnEtlStacks *self);

/* In both passes, before a buffer's records. */
void tn_etl_stacks_begin_buffer(TnEtlStacks *self, const TnClock *clock);
/* Takes every record, in both passes. Returns whether it is only a stack. */
gboolean tn_etl_stacks_take(TnEtlStacks *self, const TnEtlRecord *record, TnProvider provider,
                            gint64 time_ns);
void tn_etl_stacks_end_skimming(TnEtlStacks *self);

/* Adds the buffer's stacks, as events of no kind that come just before their own. */
void tn_etl_stacks_end_buffer(TnEtlStacks *self, TnSorter *sorter);
/* Takes one of those back. */
void tn_etl_stacks_expect(TnEtlStacks *self, const TnTraceEvent *link);
/* Sets the event's stack, and returns its kernel part or NULL. Events come in the order of time. */
const TnRawStack *tn_etl_stacks_attach(TnEtlStacks *self, TnTraceEvent *event);
