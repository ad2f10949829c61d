/* Makes up values for the handles of a recording, so that each ends when it did. */
#pragma once

#include "exports/clr-log/log-writer.h"
#include "exports/clr-log/tick-facts.h"

typedef struct TnLogHandles TnLogHandles;

/* `facts` is by kind. */
TnLogHandles *tn_log_handles_new(const TnTickFacts *facts, const TnNames *names, guint32 n_ticks);
void tn_log_handles_free(TnLogHandles *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLogHandles, tn_log_handles_free)

/* Call for each tick in turn. */
void tn_log_handles_write(TnLogHandles *self, TnLogWriter *writer, TnTick tick);
