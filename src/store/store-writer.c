#include "store/store-writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "store-resources.h"
#include "store/format.h"
#include "store/statement.h"
#include "store/store-file.h"
#include "util/output-file.h"

#define SCHEMA_FOLDER "/io/github/tenure_profiler/Tenure/schema/"
#define BUSY_TIMEOUT_MS 10000

struct TnStoreWriter {
  GRecMutex lock;
  sqlite3 *database;
  GHashTable *statements; /* by the address of their SQL */
  TnOutputFile *output;
  int log_guard; /* a descriptor of a live file, or -1 */
  TnStoreFlags flags;
  gboolean has_tables;
  GError *failure;
  guint revision;
};

static void keep_failure(TnStoreWriter *self) {
  if (self->failure == NULL)
    tn_output_file_fail(self->output, sqlite3_errmsg(self->database), &self->failure);
}

static void execute(TnStoreWriter *self, const char *sql) {
  if (self->failure == NULL && sqlite3_exec(self->database, sql, NULL, NULL, NULL) != SQLITE_OK)
    keep_failure(self);
}

/* Left until the first write, so that a program need not wait for it to be launched. */
static void create_tables(TnStoreWriter *self) {
  if (self->has_tables)
    return;
  self->has_tables = TRUE;
  GResource *resource = tn_store_get_resource();
  g_auto(GStrv) names = g_resource_enumerate_children(resource, SCHEMA_FOLDER, 0, NULL);
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *path = g_strconcat(SCHEMA_FOLDER, *name, NULL);
    g_autoptr(GBytes) sql = g_resource_lookup_data(resource, path, 0, NULL);
    execute(self, g_bytes_get_data(sql, NULL));
  }
}

/* SQLite's shared lock is lost when anything in this process, such as a file dialog, closes the
 * file. Another program's SQLite would then remove the log as it left. So we lock the same bytes in
 * the way that lasts. */
static void guard_log(const TnStoreWriter *self, short type) {
  struct flock shared = {.l_type = type, .l_whence = SEEK_SET, .l_start = 0x40000002, .l_len = 510};
  if (self->log_guard >= 0)
    fcntl(self->log_guard, F_OFD_SETLK, &shared);
}

static void finalize_statement(gpointer statement) {
  sqlite3_finalize(statement);
}

TnStoreWriter *tn_store_writer_new(const char *path, TnStoreFlags flags, GError **error) {
  g_autoptr(TnStoreWriter) self = g_new0(TnStoreWriter, 1);
  g_rec_mutex_init(&self->lock);
  self->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
  self->flags = flags;
  self->log_guard = -1;
  self->output = tn_output_file_new(path,
                                    (flags & TN_STORE_REPLACE ? TN_DRAFT_REPLACE : 0) |
                                        (flags & TN_STORE_LIVE ? TN_DRAFT_LIVE : 0),
                                    error);
  if (self->output == NULL)
    return NULL;
  tn_store_file_remove_log(self->output->path);

  /* An absolute name is never taken for a URI or ":memory:". */
  g_autofree char *absolute = g_canonicalize_filename(self->output->path, NULL);
  if (sqlite3_open_v2(absolute, &self->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                      NULL) != SQLITE_OK)
    keep_failure(self);
  sqlite3_busy_timeout(self->database, BUSY_TIMEOUT_MS);
  execute(self,
          "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA journal_mode = OFF;"
          "BEGIN; PRAGMA application_id = " G_STRINGIFY(TN_STORE_APPLICATION_ID) ";"
                                       "PRAGMA user_version = " G_STRINGIFY(TN_STORE_VERSION));
  /* Without the log, a kill could tear any write of more than a page. */
  if (flags & TN_STORE_LIVE) {
    execute(self, "COMMIT; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 1;"
                  "BEGIN IMMEDIATE");
    self->log_guard = open(absolute, O_RDONLY | O_CLOEXEC);
    guard_log(self, F_RDLCK);
  }
  return tn_store_writer_check(self, error) ? g_steal_pointer(&self) : NULL;
}

const char *tn_store_writer_get_path(TnStoreWriter *self) {
  return self->output->path;
}

gboolean tn_store_writer_is_live(TnStoreWriter *self) {
  return (self->flags & TN_STORE_LIVE) != 0;
}

guint tn_store_writer_get_revision(TnStoreWriter *self) {
  return g_atomic_int_get(&self->revision);
}

static sqlite3_stmt *get_statement(TnStoreWriter *self, const char *sql) {
  sqlite3_stmt *statement = g_hash_table_lookup(self->statements, sql);
  if (statement == NULL &&
      sqlite3_prepare_v2(self->database, sql, -1, &statement, NULL) == SQLITE_OK)
    g_hash_table_insert(self->statements, (gpointer)sql, statement);
  return statement;
}

gint64 tn_store_write(TnStoreWriter *self, const char *sql, const char *types, ...) {
  g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&self->lock);
  create_tables(self);
  if (self->failure != NULL)
    return 0;
  sqlite3_stmt *statement = get_statement(self, sql);
  va_list arguments;
  va_start(arguments, types);
  if (statement == NULL || !tn_statement_bind(statement, 1, types, arguments) ||
      sqlite3_step(statement) != SQLITE_DONE)
    keep_failure(self);
  va_end(arguments);
  sqlite3_reset(statement);
  return sqlite3_last_insert_rowid(self->database);
}

void tn_store_writer_lock(TnStoreWriter *self) {
  g_rec_mutex_lock(&self->lock);
}

void tn_store_writer_unlock(TnStoreWriter *self) {
  g_rec_mutex_unlock(&self->lock);
}

gboolean tn_store_writer_check(TnStoreWriter *self, GError **error) {
  GError *failure = g_atomic_pointer_get(&self->failure);
  if (failure != NULL)
    g_propagate_error(error, g_error_copy(failure));
  return failure == NULL;
}

gboolean tn_store_writer_commit(TnStoreWriter *self, GError **error) {
  tn_store_writer_lock(self);
  create_tables(self);
  execute(self, "COMMIT; BEGIN IMMEDIATE");
  if (self->failure == NULL)
    g_atomic_int_inc(&self->revision);
  tn_store_writer_unlock(self);
  return tn_store_writer_check(self, error);
}

/* A finished file stands alone, without a log. SQLite does not wait for readers here. */
static void leave_log_mode(TnStoreWriter *self) {
  guard_log(self, F_UNLCK);
  for (int waited_ms = 0; self->failure == NULL; waited_ms += 5) {
    int result = sqlite3_exec(self->database, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
    if (result == SQLITE_OK)
      return;
    if (result != SQLITE_BUSY || waited_ms >= BUSY_TIMEOUT_MS) {
      execute(self, "PRAGMA wal_checkpoint(TRUNCATE)");
      return;
    }
    sqlite3_sleep(5);
  }
}

static void close_database(TnStoreWriter *self) {
  g_hash_table_remove_all(self->statements);
  guard_log(self, F_UNLCK);
  g_clear_pointer(&self->database, sqlite3_close_v2);
  if (self->log_guard >= 0)
    close(g_steal_fd(&self->log_guard));
}

gboolean tn_store_writer_finish(TnStoreWriter *self, GError **error) {
  g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&self->lock);
  create_tables(self);
  execute(self, "COMMIT");
  if (self->flags & TN_STORE_LIVE)
    leave_log_mode(self);
  close_database(self);
  if (!tn_store_writer_check(self, error) || !tn_store_file_commit(self->output, error))
    return FALSE;
  g_atomic_int_inc(&self->revision);
  return TRUE;
}

void tn_store_writer_free(TnStoreWriter *self) {
  close_database(self);
  if (self->output != NULL) {
    self->output->keep |= tn_store_writer_is_live(self) && self->revision > 0;
    if (!self->output->keep)
      tn_store_file_remove_log(self->output->path);
    tn_output_file_free(self->output);
  }
  g_hash_table_unref(self->statements);
  g_rec_mutex_clear(&self->lock);
  g_clear_error(&self->failure);
  g_free(self);
}
