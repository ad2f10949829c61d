/* A .tenure file opened for reading, shared by the recordings of its processes. */
#pragma once

#include <sqlite3.h>

#include "util/output-file.h"

typedef struct {
  char *path;
  gboolean temporary;
  gboolean owns_folder; /* which goes with it */
  /* NULL while the file has a write-ahead log: its writer cannot finish while anyone holds it. */
  sqlite3 *connection;
} TnStoreFile;

/* By its first bytes. */
gboolean tn_store_file_recognize(const guint8 *head, gsize length);

/* SQLite would apply an earlier file's log to a new file of the same name. */
void tn_store_file_remove_log(const char *path);
/* Moves into the file what a killed writer left in its log, so that it stands alone. Not for a file
 * that this process is writing. */
void tn_store_file_settle(const char *path);
/* Commits a store that has been closed. */
gboolean tn_store_file_commit(TnOutputFile *output, GError **error);
/* With its log, and the scratch folder around it if that was made for it. */
void tn_store_file_remove(const char *path, gboolean owns_folder);

TnStoreFile *tn_store_file_open(const char *path, GError **error);
TnStoreFile *tn_store_file_ref(TnStoreFile *self);
void tn_store_file_unref(TnStoreFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnStoreFile, tn_store_file_unref)

/* A read-only connection of the caller's own. Its statements stop when the GCancellable that is
 * current on their thread is cancelled. */
sqlite3 *tn_store_file_connect(TnStoreFile *self, GError **error);
