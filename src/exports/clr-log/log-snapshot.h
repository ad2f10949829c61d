/* Writes a snapshot as a heap dump of the made-up heap. */
#pragma once

#include "exports/clr-log/log-layout.h"
#include "exports/clr-log/log-writer.h"

gboolean tn_log_write_snapshot(TnLogWriter *writer, TnLogLayout *layout, const TnQuery *query,
                               const TnSnapshotInfo *snapshot, GError **error);
