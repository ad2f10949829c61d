/* In an ETL file a stack is an event of its own, which may come long after the one it belongs to,
 * in a user and a kernel part, or as a key that is defined later still. So skimming gathers them.
 */
#pragma once

#include "readers/etl/records.h"
#include "readers/trace/clock.h"
#include "readers/trace/trace.h"

typedef struct TnEtlStacks TnEtlStacks;

TnEtlStacks *tn_etl_stacks_new(void);
void tn_etl_stacks_free(TnEtlStacks *self);

/* Whether the record is only a stack. `provider` is that of a manifest event. */
gboolean tn_etl_is_stack(const TnEtlRecord *record, TnProvider provider);
/* Takes every record. */
void tn_etl_stacks_skim(TnEtlStacks *self, const TnEtlRecord *record, TnProvider provider,
                        const TnClock *clock);
void tn_etl_stacks_end_skimming(TnEtlStacks *self);

/* Sets the event's stack, and returns its kernel part or NULL. Events come in the order of time. */
const TnRawStack *tn_etl_stacks_attach(TnEtlStacks *self, TnTraceEvent *event);
