/* Tokenizes a source on a second thread, while the caller's thread applies the records. */
#pragma once

#include "readers/clr-log/log-tokens.h"
#include "readers/reader.h"

/* `unterminated` is set for a last line that has no line break. */
typedef void (*TnLogApply)(const guint64 *words, const guint64 *end, gboolean unterminated,
                           gpointer data);

/* Everything read has been applied whenever the source waits for more. */
gboolean tn_log_pipeline_run(TnSource *source, TnLogApply apply, gpointer data, GError **error);
