#pragma once

#include <sqlite3.h>

#include "store/vocabulary.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Binds parameters from number `first` on; `types` is as in tn_store_write. Text and blobs must
 * last until the statement is reset. */
gboolean tn_statement_bind(sqlite3_stmt *statement, int first, const char *types,
                           va_list arguments);
