#include "store/store-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "store-resources.h"
#include "store/format.h"
#include "store/statement.h"

#define SCHEMA_FOLDER "/io/github/tenure_profiler/Tenure/schema/"
#define BUSY_TIMEOUT_MS 10000

struct TnStoreWriter {
  GRecMutex lock;
  sqlite3 *database;
  GHashTable *statements; /* by the address of their SQL */
  char *final_path;
  char *path;
  TnStoreFlags flags;
  GError *failure;
  guint revision;
  gboolean finished;
};

static gboolean fail_to_write(GError **error, const char *path, const char *cause) {
  return tn_fail(error, TN_ERROR_FAILED, _("cannot write %s: %s"), path, cause);
}

static gboolean fail_as_existing(GError **error, const char *path) {
  return tn_fail(error, TN_ERROR_FAILED, _("%s exists; choose another name, or pass --force"),
                 path);
}

static void keep_failure(TnStoreWriter *self) {
  if (self->failure == NULL)
    fail_to_write(&self->failure, self->final_path, sqlite3_errmsg(self->database));
}

static void execute(TnStoreWriter *self, const char *sql) {
  if (self->failure == NULL && sqlite3_exec(self->database, sql, NULL, NULL, NULL) != SQLITE_OK)
    keep_failure(self);
}

/* SQLite would apply an earlier file's log to a new file of the same name. */
static void remove_log_files(const char *path) {
  g_autofree char *log = g_strconcat(path, "-wal", NULL);
  g_autofree char *index = g_strconcat(path, "-shm", NULL);
  g_unlink(log);
  g_unlink(index);
}

/* A live file takes its name at once if that is free. Any other takes it when finished. */
static gboolean create_file(TnStoreWriter *self, GError **error) {
  const char *final_path = self->final_path;
  gboolean exists = g_file_test(final_path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
  if (exists && !g_file_test(final_path, G_FILE_TEST_IS_REGULAR))
    return fail_to_write(error, final_path, _("it is not an ordinary file"));
  if (exists && !(self->flags & TN_STORE_REPLACE))
    return fail_as_existing(error, final_path);

  gboolean in_place = !exists && (self->flags & TN_STORE_LIVE);
  g_autofree char *path = g_strconcat(final_path, in_place ? "" : ".part-XXXXXX", NULL);
  int file = in_place ? g_open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                      : g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (file < 0)
    return fail_to_write(error, final_path, g_strerror(errno));
  close(file);
  remove_log_files(path);
  self->path = g_steal_pointer(&path);
  return TRUE;
}

static void create_tables(TnStoreWriter *self) {
  GResource *resource = tn_store_get_resource();
  g_auto(GStrv) names = g_resource_enumerate_children(resource, SCHEMA_FOLDER, 0, NULL);
  for (char **name = names; *name != NULL; name++) {
    g_autofree char *path = g_strconcat(SCHEMA_FOLDER, *name, NULL);
    g_autoptr(GBytes) sql = g_resource_lookup_data(resource, path, 0, NULL);
    execute(self, g_bytes_get_data(sql, NULL));
  }
}

static void finalize_statement(gpointer statement) {
  sqlite3_finalize(statement);
}

TnStoreWriter *tn_store_writer_new(const char *path, TnStoreFlags flags, GError **error) {
  g_autoptr(TnStoreWriter) self = g_new0(TnStoreWriter, 1);
  g_rec_mutex_init(&self->lock);
  self->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
  self->final_path = g_strdup(path);
  self->flags = flags;
  if (!create_file(self, error))
    return NULL;

  /* An absolute name is never taken for a URI or ":memory:". */
  g_autofree char *absolute = g_canonicalize_filename(self->path, NULL);
  if (sqlite3_open_v2(absolute, &self->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                      NULL) != SQLITE_OK)
    keep_failure(self);
  sqlite3_busy_timeout(self->database, BUSY_TIMEOUT_MS);
  execute(self,
          "PRAGMA synchronous = OFF; PRAGMA secure_delete = OFF; PRAGMA journal_mode = OFF;"
          "BEGIN; PRAGMA application_id = " G_STRINGIFY(TN_STORE_APPLICATION_ID) ";"
                                       "PRAGMA user_version = " G_STRINGIFY(TN_STORE_VERSION));
  create_tables(self);
  if (flags & TN_STORE_LIVE)
    execute(self, "COMMIT; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 1;"
                  "BEGIN IMMEDIATE");
  return tn_store_writer_check(self, error) ? g_steal_pointer(&self) : NULL;
}

const char *tn_store_writer_get_path(TnStoreWriter *self) {
  return self->path;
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
  execute(self, "COMMIT; BEGIN IMMEDIATE");
  if (self->failure == NULL)
    g_atomic_int_inc(&self->revision);
  tn_store_writer_unlock(self);
  return tn_store_writer_check(self, error);
}

/* A finished file stands alone, without a log. SQLite does not wait for readers here. */
static void leave_log_mode(TnStoreWriter *self) {
  for (int waited_ms = 0; self->failure == NULL; waited_ms += 5) {
    int result = sqlite3_exec(self->database, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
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
  g_clear_pointer(&self->database, sqlite3_close_v2);
}

static gboolean take_final_name(TnStoreWriter *self, GError **error) {
  if (g_str_equal(self->path, self->final_path))
    return TRUE;
  g_autoptr(GFile) from = g_file_new_for_path(self->path);
  g_autoptr(GFile) to = g_file_new_for_path(self->final_path);
  g_autoptr(GError) cause = NULL;
  GFileCopyFlags flags = self->flags & TN_STORE_REPLACE ? G_FILE_COPY_OVERWRITE : G_FILE_COPY_NONE;
  if (!g_file_move(from, to, flags, NULL, NULL, NULL, &cause))
    return cause->code == G_IO_ERROR_EXISTS
               ? fail_as_existing(error, self->final_path)
               : fail_to_write(error, self->final_path, cause->message);
  remove_log_files(self->final_path);
  g_free(self->path);
  self->path = g_strdup(self->final_path);
  return TRUE;
}

gboolean tn_store_writer_finish(TnStoreWriter *self, GError **error) {
  g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&self->lock);
  execute(self, "COMMIT");
  if (self->flags & TN_STORE_LIVE)
    leave_log_mode(self);
  close_database(self);
  self->finished = tn_store_writer_check(self, error) && take_final_name(self, error);
  g_atomic_int_add(&self->revision, self->finished);
  return self->finished;
}

void tn_store_writer_free(TnStoreWriter *self) {
  close_database(self);
  gboolean keep = self->finished || (tn_store_writer_is_live(self) && self->revision > 0);
  if (self->path != NULL && !keep) {
    g_unlink(self->path);
    remove_log_files(self->path);
  }
  g_hash_table_unref(self->statements);
  g_rec_mutex_clear(&self->lock);
  g_clear_error(&self->failure);
  g_free(self->final_path);
  g_free(self->path);
  g_free(self);
}
