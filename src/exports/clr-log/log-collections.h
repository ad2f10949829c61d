/* Writes what collections do to the made-up heap. */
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
/* Returns how many it could not write, for want of such objects: a trace counts them by type. */
guint64 tn_log_write_finalizations(TnLogWriter *writer, TnLogLayout *layout,
                                   const TnTickFact *finalized, gboolean critical);
