/* Writes what collections do to the made-up heap. What finds no such object there, as when a trace
 * counts finalizers only by type, goes in a line of Tenure's own. */
#pragma once

#include "exports/clr-log/log-layout.h"
#include "exports/clr-log/log-writer.h"

/* The next collection, which moves the objects from `moves` to `moves_end`. */
void tn_log_write_collection(TnLogWriter *writer, TnLogLayout *layout,
                             const TnCollection *collection, const TnTickFact *moves,
                             const TnTickFact *moves_end);
/* Moves of a collection whose end was never seen. */
void tn_log_write_moves(TnLogWriter *writer, TnLogLayout *layout, const TnTickFact *moves,
                        const TnTickFact *moves_end);
void tn_log_write_finalizations(TnLogWriter *writer, TnLogLayout *layout, TnFactKind kind,
                                const TnTickFact *finalized);
