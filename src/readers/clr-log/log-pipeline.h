/* Reads and tokenizes a source on a second thread, while the caller's applies the records. */
#pragma once

#include "readers/clr-log/log-tokens.h"
#include "readers/reader.h"

/* `unterminated` is set for a last line that has no line break. */
typedef void (*TnLogApply)(const guint64 *words, const guint64 *end, gboolean unterminated,
                           gpointer data);

/* Everything read has been applied whenever a live source waits for more. `apply` may not use
 * the source. */
gboolean tn_log_pipeline_run(TnSource *source, TnLogApply apply, gpointer data, GError **error);
