/* A user's own queries. */
#pragma once

#include "store/recording.h"

/* A read-only connection that shows each bulk table under its name, and has the function
 * stack_text(STACK) for the recording's process. Close it before the recording goes. */
sqlite3 *tn_recording_connect_for_user(TnRecording *self, const char *sql, GError **error);
