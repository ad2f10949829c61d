/* Writes a .tenure file. Any thread may call. The first failure is kept, turns later writes into
 * no-ops, and is returned by commit and finish. The tables are in the files of schema/. */
#pragma once

#include "util/error.h"

typedef struct TnStoreWriter TnStoreWriter;

typedef enum {
  TN_STORE_REPLACE = 1 << 0, /* an existing file is replaced, but only by finish */
  TN_STORE_LIVE = 1 << 1,    /* readable after every commit, and kept even if never finished */
} TnStoreFlags;

TnStoreWriter *tn_store_writer_new(const char *path, TnStoreFlags flags, GError **error);

/* Where the file is now: `path` once finished. */
const char *tn_store_writer_get_path(TnStoreWriter *self);
gboolean tn_store_writer_is_live(TnStoreWriter *self);
/* Grows with each commit. */
guint tn_store_writer_get_revision(TnStoreWriter *self);

/* Runs `sql`, a string constant, with one argument for each letter of `types`:
 *   i  int, guint32 or gboolean    l  gint64 or guint64; TN_UNKNOWN is NULL
 *   s  text or NULL                d  double             b  a pointer and then a gsize
 * Returns the rowid of the last insertion. */
gint64 tn_store_write(TnStoreWriter *self, const char *sql, const char *types, ...);

/* Between these, no other thread writes or commits. They nest. */
void tn_store_writer_lock(TnStoreWriter *self);
void tn_store_writer_unlock(TnStoreWriter *self);

gboolean tn_store_writer_check(TnStoreWriter *self, GError **error);
gboolean tn_store_writer_commit(TnStoreWriter *self, GError **error);
gboolean tn_store_writer_finish(TnStoreWriter *self, GError **error);

/* Removes the file, unless it was finished, or is live and has had a commit. */
void tn_store_writer_free(TnStoreWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStoreWriter, tn_store_writer_free)
