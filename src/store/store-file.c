#include "store/store-file.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "store/format.h"
#include "store/statement.h"
#include "system/scratch-linux.h"

#define APPLICATION_ID_OFFSET 68
#define STEPS_BETWEEN_CANCEL_CHECKS 10000

gboolean tn_store_file_recognize(const guint8 *head, gsize length) {
  static const char magic[] = "SQLite format 3";
  guint32 id = GUINT32_TO_BE(TN_STORE_APPLICATION_ID);
  return length >= APPLICATION_ID_OFFSET + sizeof id && memcmp(head, magic, sizeof magic) == 0 &&
         memcmp(head + APPLICATION_ID_OFFSET, &id, sizeof id) == 0;
}

static gboolean has_log(const char *path) {
  g_autofree char *log = g_strconcat(path, "-wal", NULL);
  return g_file_test(log, G_FILE_TEST_EXISTS);
}

void tn_store_file_remove_log(const char *path) {
  g_autofree char *log = g_strconcat(path, "-wal", NULL);
  g_autofree char *index = g_strconcat(path, "-shm", NULL);
  g_unlink(log);
  g_unlink(index);
}

static void distrust(sqlite3 *connection) {
  sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL); /* Ours are temporary. */
}

void tn_store_file_settle(const char *path) {
  GStatBuf status;
  if (!has_log(path) || g_stat(path, &status) != 0 || status.st_uid != geteuid() ||
      tn_draft_is_being_written(path))
    return;
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  sqlite3 *connection = NULL;
  if (sqlite3_open_v2(absolute, &connection, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK) {
    distrust(connection);
    sqlite3_exec(connection, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
  }
  sqlite3_close(connection);
}

/* If we are killed just after the renaming, an earlier log must not be there. */
gboolean tn_store_file_commit(TnOutputFile *output, GError **error) {
  gboolean is_renamed = !g_str_equal(output->path, output->final_path);
  if (is_renamed && (output->flags & TN_DRAFT_REPLACE) != 0)
    tn_store_file_settle(output->final_path);
  if (!tn_output_file_commit(output, error))
    return FALSE;
  if (is_renamed)
    tn_store_file_remove_log(output->path);
  return TRUE;
}

void tn_store_file_remove(const char *path, gboolean owns_folder) {
  g_unlink(path);
  tn_store_file_remove_log(path);
  g_autofree char *folder = g_path_get_dirname(path);
  if (owns_folder)
    tn_scratch_remove_folder(folder);
}

static int is_cancelled(void *data) {
  return g_cancellable_is_cancelled(g_cancellable_get_current());
}

sqlite3 *tn_store_file_connect(TnStoreFile *self, GError **error) {
  /* As immutable, a file is read without creating anything beside it. */
  g_autofree char *absolute = g_canonicalize_filename(self->path, NULL);
  g_autofree char *escaped = g_uri_escape_string(absolute, "/", FALSE);
  g_autofree char *uri =
      g_strconcat("file://", escaped, has_log(self->path) ? "" : "?immutable=1", NULL);
  sqlite3 *connection = NULL;
  if (sqlite3_open_v2(uri, &connection,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_FULLMUTEX,
                      NULL) != SQLITE_OK) {
    tn_fail(error, TN_ERROR_FAILED, _("cannot open %s: %s"), self->path,
            g_strerror(sqlite3_system_errno(connection)));
    sqlite3_close(connection);
    return NULL;
  }
  distrust(connection);
  sqlite3_limit(connection, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_busy_timeout(connection, 10000);
  sqlite3_progress_handler(connection, STEPS_BETWEEN_CANCEL_CHECKS, is_cancelled, NULL);
  return connection;
}

static gboolean check_stamp(TnStoreFile *self, GError **error) {
  g_autoptr(sqlite3_stmt) stamp = NULL;
  sqlite3_prepare_v2(
      self->connection,
      "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version", -1, &stamp,
      NULL);
  if (stamp == NULL || sqlite3_step(stamp) != SQLITE_ROW)
    return tn_fail(error, TN_ERROR_DAMAGED, _("%s is damaged or cut short: %s"), self->path,
                   sqlite3_errmsg(self->connection));
  if (sqlite3_column_int(stamp, 0) != TN_STORE_APPLICATION_ID)
    return tn_fail(error, TN_ERROR_FORMAT, _("%s is not a Tenure recording"), self->path);
  if (sqlite3_column_int(stamp, 1) > TN_STORE_VERSION)
    return tn_fail(error, TN_ERROR_FORMAT,
                   _("%s was written by a newer Tenure (format %d); update Tenure to open it"),
                   self->path, sqlite3_column_int(stamp, 1));
  /* The tables come with the first checkpoint. */
  return sqlite3_column_int(stamp, 2) != 0 ||
         tn_fail(error, TN_ERROR_ABSENT, _("Nothing has been recorded."));
}

/* Like a view, a virtual table or a generated column could compute without end. */
static gboolean check_tables(TnStoreFile *self, GError **error) {
  g_autoptr(sqlite3_stmt) computed = NULL;
  sqlite3_prepare_v2(self->connection,
                     "SELECT 1 FROM sqlite_schema AS entry WHERE type = 'table' AND"
                     " (rootpage = 0 OR name LIKE 'pragma%'"
                     "  OR EXISTS (SELECT 1 FROM pragma_table_xinfo(entry.name) WHERE hidden))",
                     -1, &computed, NULL);
  return sqlite3_step(computed) == SQLITE_DONE ||
         tn_fail(error, TN_ERROR_DAMAGED, _("%s is damaged: it has a table that is not plain data"),
                 self->path);
}

TnStoreFile *tn_store_file_open(const char *path, GError **error) {
  g_autoptr(TnStoreFile) self = g_atomic_rc_box_new0(TnStoreFile);
  self->path = g_strdup(path);
  gboolean being_written = has_log(self->path);
  self->connection = tn_store_file_connect(self, error);
  if (self->connection == NULL || !check_stamp(self, error) || !check_tables(self, error))
    return NULL;
  if (being_written)
    g_clear_pointer(&self->connection, sqlite3_close);
  return g_steal_pointer(&self);
}

TnStoreFile *tn_store_file_ref(TnStoreFile *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_file(gpointer data) {
  TnStoreFile *self = data;
  sqlite3_close(self->connection);
  if (self->temporary)
    tn_store_file_remove(self->path, self->owns_folder);
  g_free(self->path);
}

void tn_store_file_unref(TnStoreFile *self) {
  g_atomic_rc_box_release_full(self, clear_file);
}
