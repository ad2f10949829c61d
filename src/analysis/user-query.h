#pragma once

#include "analysis/table.h"

/* Runs one read-only SQL statement that a user wrote. */
TnTable *tn_user_query_run(TnRecording *recording, const char *sql, GCancellable *cancellable,
                           GError **error);
