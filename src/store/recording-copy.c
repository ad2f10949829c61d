/* A recording whose writer was killed lies partly in its log, so SQLite does the copying. */
#include "store/recording-private.h"
#include "util/output-file.h"

#define PAGES_PER_STEP 1024

static int copy_pages(sqlite3 *source, sqlite3 *copy, int *permille, GCancellable *cancellable) {
  sqlite3_exec(copy, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
  sqlite3_backup *backup = sqlite3_backup_init(copy, "main", source, "main");
  if (backup == NULL)
    return sqlite3_errcode(copy);
  int result = SQLITE_OK;
  while (result == SQLITE_OK && !g_cancellable_is_cancelled(cancellable)) {
    result = sqlite3_backup_step(backup, PAGES_PER_STEP);
    gint64 n_pages = MAX(sqlite3_backup_pagecount(backup), 1);
    g_atomic_int_set(permille, 1000 * (n_pages - sqlite3_backup_remaining(backup)) / n_pages);
  }
  sqlite3_backup_finish(backup);
  return result;
}

gboolean tn_recording_save_copy(TnRecording *self, const char *path, int *permille,
                                GCancellable *cancellable, GError **error) {
  g_autoptr(TnOutputFile) output = tn_output_file_new(path, TN_DRAFT_REPLACE, error);
  sqlite3 *source = output != NULL ? tn_store_file_connect(self->file, error) : NULL;
  if (source == NULL)
    return FALSE;
  g_autofree char *absolute = g_canonicalize_filename(output->path, NULL);
  sqlite3 *copy = NULL;
  int result = sqlite3_open_v2(absolute, &copy, SQLITE_OPEN_READWRITE, NULL);
  if (result == SQLITE_OK)
    result = copy_pages(source, copy, permille, cancellable);
  sqlite3_close(copy);
  sqlite3_close(source);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (result != SQLITE_DONE)
    return tn_output_file_fail(output, sqlite3_errstr(result), error);
  return tn_store_file_commit(output, error);
}
