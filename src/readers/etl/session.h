/* Reads .etl files that were recorded together as one trace. */
#pragma once

#include "readers/reader.h"

/* `descriptors` is an array of int, which stay the caller's. If `pid` is not TN_UNKNOWN, other
 * processes are left out. */
gboolean tn_etl_read_session(TnSource *source, const GArray *descriptors, gint64 pid,
                             GError **error);
