#include "readers/import.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "journal/format.h"
#include "journal/segments.h"
#include "readers/source-private.h"
#include "store/store-file.h"
#include "system/scratch-linux.h"

#define CANCEL_CHECK_US (50 * G_TIME_SPAN_MILLISECOND)

struct TnImport {
  TnSourceGroup group;
  char *temporary_path;  /* until `finished` takes the file over */
  TnRecording *finished; /* of a temporary file */
  gboolean is_finished;
};

TnImport *tn_import_new(const char *path, TnStoreFlags flags, GError **error) {
  g_autoptr(TnImport) self = g_new0(TnImport, 1);
  g_mutex_init(&self->group.lock);
  g_cond_init(&self->group.changed);
  self->group.live_sources = g_ptr_array_new();
  self->group.call_filters = tn_call_filters_new();
  if (path == NULL) {
    /* In a shared folder, another user could make the log files that SQLite puts beside it. */
    tn_scratch_sweep_path(g_get_tmp_dir());
    const char *folder = tn_scratch_make_folder(g_get_tmp_dir());
    if (folder == NULL) {
      tn_fail(error, TN_ERROR_FAILED,
              _("Cannot write a temporary file in %s: %s; set TMPDIR to another folder"),
              g_get_tmp_dir(), g_strerror(errno));
      return NULL;
    }
    path = self->temporary_path = g_build_filename(folder, "temporary.tenure", NULL);
  }
  self->group.store = tn_store_writer_new(path, flags, error);
  return self->group.store != NULL ? g_steal_pointer(&self) : NULL;
}

void tn_import_free(TnImport *self) {
  g_clear_pointer(&self->group.store, tn_store_writer_free);
  if (self->finished != NULL)
    tn_recording_unref(self->finished);
  else if (self->temporary_path != NULL)
    tn_store_file_remove(self->temporary_path, TRUE);
  g_clear_pointer(&self->group.call_trace, tn_call_trace_free);
  tn_call_filters_free(self->group.call_filters);
  g_free(self->temporary_path);
  g_ptr_array_unref(self->group.live_sources);
  g_cond_clear(&self->group.changed);
  g_mutex_clear(&self->group.lock);
  g_free(self);
}

gboolean tn_import_trace_calls(TnImport *self, const char *path, const char *command,
                               gboolean force, GError **error) {
  if (path != NULL && command != NULL)
    return tn_fail(error, TN_ERROR_USAGE, _("Give either --trace-to or --trace-command"));
  return (path == NULL && command == NULL) ||
         (self->group.call_trace = tn_call_trace_new(path, command, force, error)) != NULL;
}

void tn_import_explain_calls(TnImport *self, GStrvBuilder *sentences) {
  if (!self->is_finished)
    return;
  tn_call_filters_explain(self->group.call_filters, sentences);
  if (self->group.call_trace != NULL)
    tn_call_trace_explain(self->group.call_trace, sentences);
}

void tn_import_set_unwatched(TnImport *self) {
  self->group.unwatched = TRUE;
}

static gboolean read_file(TnImport *self, const char *path, gboolean follow, char *const *sequels,
                          guint n_sequels, GCancellable *cancellable, GError **error) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GFileInputStream) stream = g_file_read(file, cancellable, error);
  if (stream == NULL)
    return FALSE;
  GStatBuf status;
  gboolean ordinary = g_stat(path, &status) == 0 && S_ISREG(status.st_mode);
  TnSourceInput input = {.stream = G_INPUT_STREAM(stream),
                         .name = path,
                         .path = ordinary ? path : NULL,
                         .size_bytes = ordinary ? status.st_size : 0,
                         .live = follow,
                         .follow = follow && ordinary,
                         .sequels = sequels,
                         .n_sequels = n_sequels,
                         .cancellable = cancellable};
  return tn_source_read(&self->group, &input, error);
}

gboolean tn_import_read_file(TnImport *self, const char *path, gboolean follow,
                             GCancellable *cancellable, GError **error) {
  return read_file(self, path, follow, NULL, 0, cancellable, error);
}

/* Looking into a pipe would take its first bytes away. */
static gssize read_head(const char *path, void *head, gsize size) {
  int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_open(path, O_RDONLY | O_CLOEXEC, 0) : -1;
  if (file < 0)
    return -1;
  gssize length = read(file, head, size);
  close(file);
  return length;
}

static gboolean is_journal(const char *path) {
  char head[TN_JOURNAL_MAGIC_SIZE];
  return read_head(path, head, sizeof head) == sizeof head &&
         memcmp(head, TN_JOURNAL_MAGIC, sizeof head) == 0;
}

gboolean tn_import_read_files(TnImport *self, char *const *paths, GCancellable *cancellable,
                              GError **error) {
  for (guint count; *paths != NULL; paths += count) {
    for (count = 1; paths[count] != NULL &&
                    tn_segments_are_neighbours(paths[count - 1], paths[count]) &&
                    is_journal(paths[count]);)
      count++;
    if (!read_file(self, *paths, FALSE, paths + 1, count - 1, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

gboolean tn_import_read_stream(TnImport *self, GInputStream *stream, const char *name,
                               GCancellable *cancellable, GError **error) {
  TnSourceInput input = {.stream = stream, .name = name, .live = TRUE, .cancellable = cancellable};
  return tn_source_read(&self->group, &input, error);
}

void tn_import_stop(TnImport *self) {
  g_atomic_int_set(&self->group.stopping, TRUE);
}

double tn_import_get_progress(TnImport *self) {
  return g_atomic_int_get(&self->group.progress_permille) / 1000.0;
}

guint tn_import_get_revision(TnImport *self) {
  return tn_store_writer_get_revision(self->group.store);
}

static gboolean have_all_synced(const TnSourceGroup *group, guint request) {
  for (guint i = 0; i < group->live_sources->len; i++)
    if (!tn_source_has_synced(group->live_sources->pdata[i], request))
      return FALSE;
  return TRUE;
}

gboolean tn_import_sync(TnImport *self, GCancellable *cancellable, GError **error) {
  TnSourceGroup *group = &self->group;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&group->lock);
  for (guint request = ++group->sync_request; !have_all_synced(group, request);) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    g_cond_wait_until(&group->changed, &group->lock, g_get_monotonic_time() + CANCEL_CHECK_US);
  }
  return tn_store_writer_check(group->store, error);
}

static gboolean finish_store(TnImport *self, GError **error) {
  if (g_atomic_int_get(&self->group.n_processes) == 0)
    return tn_fail(error, TN_ERROR_FORMAT, _("the input has nothing about a .NET process"));
  self->is_finished = tn_store_writer_finish(self->group.store, error);
  if (!self->is_finished || self->temporary_path == NULL)
    return self->is_finished;
  self->finished = tn_recording_open(self->temporary_path, TN_UNKNOWN, error);
  if (self->finished != NULL)
    tn_recording_mark_temporary(self->finished, TRUE);
  return self->finished != NULL;
}

gboolean tn_import_finish(TnImport *self, GError **error) {
  if (self->group.call_trace != NULL)
    tn_call_trace_finish(self->group.call_trace);
  tn_store_writer_lock(self->group.store);
  gboolean done = finish_store(self, error);
  tn_store_writer_unlock(self->group.store);
  return done;
}

static TnRecording *open_store(TnImport *self, gint64 pid, GError **error) {
  if (self->finished != NULL)
    return pid == TN_UNKNOWN ? tn_recording_ref(self->finished)
                             : tn_recording_open_process(self->finished, pid, error);
  TnRecording *recording =
      tn_recording_open(tn_store_writer_get_path(self->group.store), pid, error);
  if (recording != NULL && !self->is_finished)
    tn_recording_mark_live(recording);
  return recording;
}

/* The lock keeps the file from being finished and renamed meanwhile. */
TnRecording *tn_import_open_recording(TnImport *self, gint64 pid, GError **error) {
  tn_store_writer_lock(self->group.store);
  TnRecording *recording = open_store(self, pid, error);
  tn_store_writer_unlock(self->group.store);
  return recording;
}

gboolean tn_input_is_store(const char *path) {
  guint8 head[128];
  gssize length = read_head(path, head, sizeof head);
  return length > 0 && tn_store_file_recognize(head, length);
}

TnRecording *tn_input_open(const char *path, gint64 pid, GCancellable *cancellable,
                           GError **error) {
  if (tn_input_is_store(path)) {
    tn_store_file_settle(path);
    return tn_recording_open(path, pid, error);
  }
  g_autoptr(TnImport) import = tn_import_new(NULL, 0, error);
  if (import == NULL || !tn_import_read_file(import, path, FALSE, cancellable, error) ||
      !tn_import_finish(import, error))
    return NULL;
  return tn_import_open_recording(import, pid, error);
}
