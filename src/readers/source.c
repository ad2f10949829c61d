/* Buffers one input for its reader, and checkpoints a live store while the input has a pause. */
#include <gio/gfiledescriptorbased.h>
#include <glib/gi18n.h>

#include "readers/registry.h"
#include "readers/source-private.h"
#include "util/input-limits.h"

#define WINDOW_BYTES ((gsize)1 << 20)
#define LIVE_HEAD_BYTES 8
#define MAX_ARCHIVE_DEPTH 3
#define POLL_MS 20
#define MIN_CHECKPOINT_GAP_US (400 * G_TIME_SPAN_MILLISECOND)
#define CHECKPOINT_GAP_PER_COST 20
#define UNWATCHED_SLOWDOWN 5
/* More than a socket holds: past this, all that was waiting at a sync request has been read. */
#define MAX_BYTES_IN_TRANSIT ((guint64)16 << 20)

struct TnSource {
  TnSourceGroup *group;
  TnSourceInput input;
  GPtrArray *models;

  guint8 *buffer;
  gsize capacity;
  gsize start, end;       /* of the unread bytes */
  guint64 offset;         /* of `start`, in the input */
  guint64 checked_offset; /* where it was last seen that there is memory to go on */
  gboolean exhausted;
  GInputStream *sequel; /* the one being read */

  guint64 checkpoint_offset;
  gint64 next_checkpoint_us;
  guint sync_seen, sync_done;
  guint64 sync_seen_offset;
};

TnModel *tn_source_add_process(TnSource *self, gint64 pid, const char *name) {
  TnModel *model = tn_model_new(self->group->store, pid, name);
  g_ptr_array_add(self->models, model);
  g_atomic_int_inc(&self->group->n_processes);
  return model;
}

static gboolean any_model_wants_checkpoint(TnSource *self) {
  for (guint i = 0; i < self->models->len; i++)
    if (tn_model_wants_checkpoint(self->models->pdata[i]))
      return TRUE;
  return FALSE;
}

static int get_slowdown(const TnSource *self) {
  return self->group->unwatched ? UNWATCHED_SLOWDOWN : 1;
}

static gboolean checkpoint(TnSource *self, GError **error) {
  gint64 start_us = g_get_monotonic_time();
  for (guint i = 0; i < self->models->len; i++)
    if (!tn_model_checkpoint(self->models->pdata[i], error))
      return FALSE;
  gint64 end_us = g_get_monotonic_time();
  self->checkpoint_offset = self->offset;
  self->next_checkpoint_us =
      end_us + get_slowdown(self) *
                   MAX(MIN_CHECKPOINT_GAP_US, CHECKPOINT_GAP_PER_COST * (end_us - start_us));
  return TRUE;
}

static void notice_sync_request(TnSource *self) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->group->lock);
  if (self->sync_seen == self->sync_done) {
    self->sync_seen = self->group->sync_request;
    self->sync_seen_offset = self->offset;
  }
}

/* `idle` tells that the input had nothing to give after the last notice_sync_request. */
static gboolean serve_watchers(TnSource *self, gboolean idle, GError **error) {
  gboolean sync_due = self->sync_seen != self->sync_done &&
                      (idle || self->offset - self->sync_seen_offset > MAX_BYTES_IN_TRANSIT);
  if (self->offset != self->checkpoint_offset && tn_store_writer_is_live(self->group->store) &&
      (sync_due || any_model_wants_checkpoint(self) ||
       g_get_monotonic_time() >= self->next_checkpoint_us) &&
      !checkpoint(self, error))
    return FALSE;
  if (sync_due) {
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->group->lock);
    self->sync_done = self->sync_seen;
    g_cond_broadcast(&self->group->changed);
  }
  return TRUE;
}

gboolean tn_source_has_synced(const TnSource *self, guint request) {
  return self->sync_done >= request;
}

static gboolean wait_for_input(TnSource *self, int timeout_ms) {
  if (!G_IS_FILE_DESCRIPTOR_BASED(self->input.stream))
    return TRUE;
  GPollFD input = {g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(self->input.stream)),
                   G_IO_IN};
  return g_poll(&input, 1, timeout_ms) > 0;
}

static gssize read_stream(TnSource *self, GError **error) {
  TnSourceInput *input = &self->input;
  for (;; input->sequels++, input->n_sequels--) {
    gssize length = g_input_stream_read(input->stream, self->buffer + self->end,
                                        self->capacity - self->end, input->cancellable, error);
    if (length != 0 || input->n_sequels == 0)
      return length;
    g_autoptr(GFile) file = g_file_new_for_path(*input->sequels);
    g_clear_object(&self->sequel);
    input->stream = self->sequel = (GInputStream *)g_file_read(file, input->cancellable, error);
    if (input->stream == NULL)
      return -1;
  }
}

static gssize read_live(TnSource *self, GError **error) {
  while (!g_cancellable_set_error_if_cancelled(self->input.cancellable, error)) {
    notice_sync_request(self);
    gboolean stopping = g_atomic_int_get(&self->group->stopping);
    gboolean ready = wait_for_input(self, 0);
    gssize length = ready ? read_stream(self, error) : 0;
    if (length < 0 || (length == 0 && (stopping || (ready && !self->input.follow))))
      return length;
    if (!serve_watchers(self, length == 0, error))
      return -1;
    if (length > 0)
      return length;
    if (ready)
      g_usleep((gulong)POLL_MS * 1000);
    else
      wait_for_input(self, get_slowdown(self) * POLL_MS);
  }
  return -1;
}

/* Cancelling does not end a read that is waiting on a pipe. */
static gssize read_whole(TnSource *self, GError **error) {
  while (!wait_for_input(self, POLL_MS))
    if (g_cancellable_set_error_if_cancelled(self->input.cancellable, error))
      return -1;
  return read_stream(self, error);
}

static gboolean check_memory(TnSource *self, GError **error) {
  enum { STEP_BYTES = 512 << 10, NEEDED_BYTES = 32 << 20 };
  if (self->offset - self->checked_offset < STEP_BYTES)
    return TRUE;
  self->checked_offset = self->offset;
  return tn_check_memory(NEEDED_BYTES, error);
}

static gboolean fill(TnSource *self, gsize wanted, GError **error) {
  memmove(self->buffer, self->buffer + self->start, self->end - self->start);
  self->end -= self->start;
  self->start = 0;
  if (self->input.size_bytes > 0)
    tn_source_set_progress(self, (double)self->offset / (double)self->input.size_bytes);
  while (self->end < wanted && !self->exhausted) {
    if (self->end == self->capacity) {
      if (!tn_check_memory(self->capacity, error))
        return FALSE;
      self->capacity *= 2;
      self->buffer = g_realloc(self->buffer, self->capacity);
    }
    gssize length = self->input.live ? read_live(self, error) : read_whole(self, error);
    if (length < 0)
      return FALSE;
    self->end += length;
    self->exhausted = length == 0;
  }
  return !g_cancellable_set_error_if_cancelled(self->input.cancellable, error) &&
         check_memory(self, error) && tn_store_writer_check(self->group->store, error);
}

gboolean tn_source_peek(TnSource *self, gsize wanted, const guint8 **out_bytes, gsize *out_length,
                        GError **error) {
  if (self->end - self->start < wanted && !self->exhausted && !fill(self, wanted, error))
    return FALSE;
  *out_bytes = self->buffer + self->start;
  *out_length = self->end - self->start;
  return TRUE;
}

void tn_source_consume(TnSource *self, gsize length) {
  g_assert(length <= self->end - self->start);
  self->start += length;
  self->offset += length;
}

guint64 tn_source_get_offset(TnSource *self) {
  return self->offset;
}

gboolean tn_source_is_live(TnSource *self) {
  return self->input.live;
}

gboolean tn_source_can_seek(TnSource *self) {
  return !self->input.live && G_IS_SEEKABLE(self->input.stream) &&
         g_seekable_can_seek(G_SEEKABLE(self->input.stream));
}

gboolean tn_source_seek(TnSource *self, guint64 offset, GError **error) {
  guint64 buffer_offset = self->offset - self->start;
  if (offset >= buffer_offset && offset - buffer_offset <= self->end) {
    self->start = offset - buffer_offset;
  } else {
    if (!g_seekable_seek(G_SEEKABLE(self->input.stream), (goffset)offset, G_SEEK_SET,
                         self->input.cancellable, error))
      return FALSE;
    self->start = self->end = 0;
    self->exhausted = FALSE;
  }
  self->offset = offset;
  return TRUE;
}

const char *tn_source_get_name(TnSource *self) {
  return self->input.name;
}

const char *tn_source_get_path(TnSource *self) {
  return self->input.path;
}

GCancellable *tn_source_get_cancellable(TnSource *self) {
  return self->input.cancellable;
}

TnCallFilters *tn_source_get_call_filters(TnSource *self) {
  return self->group->call_filters;
}

TnCallTrace *tn_source_get_call_trace(TnSource *self) {
  return self->group->call_trace;
}

void tn_source_set_progress(TnSource *self, double fraction) {
  g_atomic_int_set(&self->group->progress_permille, (int)(1000 * CLAMP(fraction, 0, 1)));
}

gboolean tn_source_read_member(TnSource *self, GInputStream *member, const char *name,
                               GError **error) {
  TnSourceInput input = {.stream = member,
                         .name = name,
                         .archive_depth = self->input.archive_depth + 1,
                         .cancellable = self->input.cancellable};
  if (input.archive_depth > MAX_ARCHIVE_DEPTH)
    return tn_fail(error, TN_ERROR_LIMIT, _("archives nest more than %d deep"), MAX_ARCHIVE_DEPTH);
  return tn_source_read(self->group, &input, error);
}

static const TnReader *choose_reader(TnSource *self, GError **error) {
  const guint8 *head;
  gsize length;
  if (!tn_source_peek(self, self->input.live ? LIVE_HEAD_BYTES : TN_READER_HEAD_BYTES, &head,
                      &length, error))
    return NULL;
  const char *advice = tn_explain_unreadable(self->input.name);
  const TnReader *reader =
      tn_reader_recognize(head, MIN(length, TN_READER_HEAD_BYTES), advice == NULL ? error : NULL);
  if (reader == NULL && advice != NULL)
    tn_fail(error, TN_ERROR_FORMAT, "%s", advice);
  return reader;
}

static void set_listed(TnSource *self, gboolean listed) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->group->lock);
  if (listed)
    g_ptr_array_add(self->group->live_sources, self);
  else
    g_ptr_array_remove(self->group->live_sources, self);
  g_cond_broadcast(&self->group->changed);
}

/* A live store keeps what came before a failure. Any other is thrown away. */
static void finish_models(TnSource *self, const TnReader *reader, GError **failure) {
  gboolean read_whole = *failure == NULL;
  if (!read_whole && !tn_store_writer_is_live(self->group->store))
    return;
  for (guint i = 0; i < self->models->len; i++) {
    TnModel *model = self->models->pdata[i];
    if (!read_whole)
      tn_model_note_loss(model, _("Reading stopped early: %s"), (*failure)->message);
    tn_model_set_property(model, "source", reader->title);
    tn_model_finish(model, *failure == NULL ? failure : NULL);
  }
}

gboolean tn_source_read(TnSourceGroup *group, const TnSourceInput *input, GError **error) {
  g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func((GDestroyNotify)tn_model_free);
  TnSource self = {group, *input, models, g_malloc(WINDOW_BYTES), WINDOW_BYTES};
  GError *failure = NULL;
  set_listed(&self, input->live);
  const TnReader *reader = choose_reader(&self, &failure);
  if (reader != NULL) {
    reader->read(&self, &failure);
    finish_models(&self, reader, &failure);
  }
  set_listed(&self, FALSE);
  g_free(self.buffer);
  g_clear_object(&self.sequel);
  if (failure != NULL)
    g_propagate_prefixed_error(error, failure, "%s: ", input->name);
  return failure == NULL;
}
