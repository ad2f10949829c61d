/* Shows the blocks of names to SQL, as the tables `types` and `functions`. */
#pragma once

#include "store/recording.h"

/* A table that `sql` does not mention stays empty. */
gboolean tn_name_tables_create(TnRecording *recording, sqlite3 *connection, const char *sql,
                               GError **error);
