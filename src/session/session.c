#include "session/session.h"

#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/socket.h>

#include "collector/console.h"
#include "collector/output-name.h"
#include "journal/control.h"
#include "readers/import.h"
#include "session/remote.h"

enum { SNAPSHOT_POLL_US = 20 * 1000 };

/* A process that has sent a stream. */
typedef struct {
  guint32 pid;
  guint32 inner_pid; /* what the store knows it by */
  gboolean ended;
  GError *error;
} Sender;

struct TnSession {
  TnCollector *collector;
  TnImport *import;
  char *path;
  gboolean live;
  TnSessionFlags flags;

  GMutex lock;
  GArray *senders;

  GMutex wait_lock;
  gboolean waited;
  GError *outcome;
};

/* Lets a GCancellable end a call into the collector. */
typedef struct {
  GCancellable *cancellable;
  TnChannel cancel;
  TnFailure failure;
} Call;

static Call begin_call(GCancellable *cancellable) {
  return (Call){cancellable, g_cancellable_get_fd(cancellable)};
}

static gboolean end_call(Call *call, gboolean succeeded, GError **error) {
  if (call->cancel != TN_CHANNEL_NONE)
    g_cancellable_release_fd(call->cancellable);
  return succeeded || tn_session_fail(error, &call->failure);
}

gboolean tn_session_fail(GError **error, const TnFailure *failure) {
  if (failure->cause != TN_FAILURE_CANCELLED)
    return tn_fail(error, failure->cause == TN_FAILURE_USAGE ? TN_ERROR_USAGE : TN_ERROR_FAILED,
                   "%s", failure->message);
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("Cancelled"));
  return FALSE;
}

gboolean tn_session_parse_options(TnRecordOptions *options, char *const *arguments,
                                  GError **error) {
  TnFailure failure;
  if (!tn_record_options_parse(options, arguments, &failure))
    return tn_session_fail(error, &failure);
  return options->settings.max_bytes == 0 || options->verb == TN_VERB_ENV ||
         tn_fail(error, TN_ERROR_USAGE,
                 _("--max-size is for journals; use it with tenure-collect or \"tenure env\""));
}

static Sender *get_sender(TnSession *self, guint index) {
  return &g_array_index(self->senders, Sender, index);
}

static void read_stream(const TnStream *stream, void *data) {
  TnSession *self = data;
  const TnTarget *target = &stream->target;
  Sender sender = {target->pid, target->inner_pid};
  g_mutex_lock(&self->lock);
  guint index = self->senders->len;
  g_array_append_val(self->senders, sender);
  g_mutex_unlock(&self->lock);

  g_autofree char *name = g_strdup_printf(_("Process %u"), target->pid);
  g_autoptr(GInputStream) input = g_unix_input_stream_new((int)stream->channel, FALSE);
  char first;
  if (recv((int)stream->channel, &first, 1, MSG_PEEK) == 0)
    tn_fail(&sender.error, TN_ERROR_FAILED, _("Process %u ended before it sent anything"),
            target->pid);
  else
    tn_import_read_stream(self->import, input, name, NULL, &sender.error);
  if (sender.error != NULL && (self->flags & TN_SESSION_PRINT_FAILURES) != 0)
    tn_console_say("tenure", "%s", sender.error->message);

  sender.ended = TRUE;
  g_mutex_lock(&self->lock);
  *get_sender(self, index) = sender;
  g_mutex_unlock(&self->lock);
}

static void clear_sender(gpointer sender) {
  g_clear_error(&((Sender *)sender)->error);
}

static void clear_session(gpointer data) {
  TnSession *self = data;
  if (self->collector != NULL && !self->waited) {
    tn_session_stop(self);
    if (self->live)
      tn_session_wait(self, NULL);
    else
      tn_collector_wait(self->collector, NULL);
  }
  tn_collector_free(self->collector);
  g_clear_pointer(&self->import, tn_import_free);
  g_array_unref(self->senders);
  g_clear_error(&self->outcome);
  g_mutex_clear(&self->lock);
  g_mutex_clear(&self->wait_lock);
  g_free(self->path);
}

TnSession *tn_session_ref(TnSession *self) {
  return g_atomic_rc_box_acquire(self);
}

void tn_session_unref(TnSession *self) {
  g_atomic_rc_box_release_full(self, clear_session);
}

/* Unless told otherwise, traced calls go beside the recording. */
static gboolean start_trace(TnSession *self, const TnRecordOptions *options, GError **error) {
  g_autofree char *path = g_strdup(options->trace_path);
  if (options->settings.trace_calls && path == NULL && options->trace_command == NULL) {
    if (self->path == NULL)
      return tn_fail(error, TN_ERROR_USAGE, _("Give --trace-to FILE or --trace-command COMMAND"));
    int stem_length = (int)strlen(self->path) -
                      (g_str_has_suffix(self->path, ".tenure") ? (int)strlen(".tenure") : 0);
    path = g_strdup_printf("%.*s.jsonl", stem_length, self->path);
  }
  if (path != NULL && self->path != NULL && g_str_equal(path, self->path))
    return tn_fail(error, TN_ERROR_USAGE, _("The trace and the recording need a file each"));
  return tn_import_trace_calls(self->import, path, options->trace_command, options->force, error);
}

static TnSession *start_on_host(const TnRecordOptions *options, TnSessionFlags flags,
                                GCancellable *cancellable, GError **error) {
  g_autoptr(TnSession) self = g_atomic_rc_box_new0(TnSession);
  g_mutex_init(&self->lock);
  g_mutex_init(&self->wait_lock);
  self->senders = g_array_new(FALSE, FALSE, sizeof(Sender));
  g_array_set_clear_func(self->senders, clear_sender);
  self->flags = flags;
  self->live = options->verb != TN_VERB_SNAPSHOT;
  if (options->output != NULL || (flags & TN_SESSION_TEMPORARY) == 0) {
    self->path = g_malloc(TN_PATH_SIZE);
    tn_output_name_choose(options, ".tenure", self->path);
  }
  self->import = tn_import_new(
      self->path, (self->live ? TN_STORE_LIVE : 0) | (options->force ? TN_STORE_REPLACE : 0),
      error);
  if (self->import == NULL || !start_trace(self, options, error))
    return NULL;
  if (flags & TN_SESSION_UNWATCHED)
    tn_import_set_unwatched(self->import);
  Call call = begin_call(cancellable);
  self->collector = tn_collector_start(options, read_stream, self, call.cancel, &call.failure);
  return end_call(&call, self->collector != NULL, error) ? g_steal_pointer(&self) : NULL;
}

TnSession *tn_session_start(const TnRecordOptions *options, TnSessionFlags flags,
                            GCancellable *cancellable, GError **error) {
  if (options->host != NULL)
    return start_on_host(options, flags, cancellable, error);
  g_autoptr(TnHost) host = tn_host_connect(options->via, cancellable, error);
  g_autofree TnRecordOptions *connected = g_memdup2(options, sizeof *options);
  connected->host = host;
  return host != NULL ? start_on_host(connected, flags, cancellable, error) : NULL;
}

/* One process that cannot be recorded does not spoil the others. */
static gboolean finish(TnSession *self, GError **error) {
  TnFailure failure;
  if (!tn_collector_wait(self->collector, &failure))
    return tn_session_fail(error, &failure);
  for (guint index = 0; index < self->senders->len; index++)
    if (get_sender(self, index)->error == NULL)
      return tn_import_finish(self->import, error);
  g_propagate_error(error, g_error_copy(get_sender(self, 0)->error));
  return FALSE;
}

gboolean tn_session_wait(TnSession *self, GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->wait_lock);
  if (!self->waited)
    finish(self, &self->outcome);
  self->waited = TRUE;
  if (self->outcome != NULL)
    g_propagate_error(error, g_error_copy(self->outcome));
  return self->outcome == NULL;
}

void tn_session_stop(TnSession *self) {
  tn_collector_stop(self->collector);
}

void tn_session_kill(TnSession *self, gboolean force) {
  tn_collector_terminate(self->collector, force);
}

gboolean tn_session_get_exit(TnSession *self, TnExit *exit) {
  return tn_collector_get_exit(self->collector, false, exit);
}

const char *tn_session_get_path(TnSession *self) {
  return self->path;
}

GStrv tn_session_dup_call_warnings(TnSession *self) {
  g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
  tn_import_explain_calls(self->import, warnings);
  return g_strv_builder_end(warnings);
}

GStrv tn_session_dup_warnings(TnSession *self) {
  g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
  TnFailure loss;
  if (tn_collector_is_lost(self->collector, &loss))
    g_strv_builder_add(warnings, loss.message);
  char fallback[TN_SENTENCE_SIZE];
  if (tn_collector_explain_fallback(self->collector, fallback))
    g_strv_builder_add(warnings, fallback);
  gboolean has_refused = tn_collector_has_refused(self->collector, &loss);
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  if (has_refused && self->senders->len > 0) /* With none, it is the session's failure. */
    g_strv_builder_add(warnings, loss.message);
  for (guint index = 0; index < self->senders->len; index++)
    if (get_sender(self, index)->error != NULL)
      g_strv_builder_add(warnings, get_sender(self, index)->error->message);
  tn_import_explain_calls(self->import, warnings);
  return g_strv_builder_end(warnings);
}

TnCollector *tn_session_get_collector(TnSession *self) {
  return self->collector;
}

guint tn_session_get_revision(TnSession *self) {
  return tn_import_get_revision(self->import);
}

/* The sender that the store knows as `inner_pid`; all zeros if there is none. */
static Sender find_sender(TnSession *self, gint64 inner_pid) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  for (guint index = self->senders->len; index > 0; index--)
    if (get_sender(self, index - 1)->inner_pid == inner_pid)
      return *get_sender(self, index - 1);
  return (Sender){0};
}

TnRecording *tn_session_open_recording(TnSession *self, gint64 pid, GError **error) {
  return tn_import_open_recording(self->import, pid, error);
}

static gboolean choose(TnSession *self, gint64 pid, TnTarget *target, Call *call) {
  guint32 outer_pid = pid == TN_UNKNOWN ? 0 : find_sender(self, pid).pid;
  if (pid != TN_UNKNOWN && outer_pid == 0)
    outer_pid = (guint32)pid;
  return tn_collector_choose(self->collector, outer_pid, target, &call->failure);
}

gboolean tn_session_get_status(TnSession *self, gint64 pid, TnTargetStatus *status,
                               GCancellable *cancellable, GError **error) {
  TnTarget target;
  Call call = begin_call(cancellable);
  gboolean done =
      choose(self, pid, &target, &call) &&
      tn_collector_get_status(self->collector, &target, status, call.cancel, &call.failure);
  return end_call(&call, done, error);
}

/* The process answers when it has queued the snapshot, which may be before all of it is sent. */
static gboolean wait_for_snapshot(TnSession *self, const TnTarget *target, guint number,
                                  GCancellable *cancellable, GError **error) {
  for (;; g_usleep(SNAPSHOT_POLL_US)) {
    gboolean ended = find_sender(self, target->inner_pid).ended;
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !tn_import_sync(self->import, cancellable, error))
      return FALSE;
    g_autoptr(TnRecording) recording =
        tn_import_open_recording(self->import, target->inner_pid, NULL);
    if (recording != NULL && tn_recording_get_outline(recording)->n_snapshots >= number)
      return TRUE;
    if (ended)
      return tn_fail(error, TN_ERROR_FAILED,
                     _("The recording of process %u ended before its snapshot had arrived"),
                     target->pid);
  }
}

gboolean tn_session_take_snapshot(TnSession *self, gint64 pid, TnSnapshotTaken *taken,
                                  GCancellable *cancellable, GError **error) {
  TnTarget target;
  TnSnapshotTaken answer = {0};
  Call call = begin_call(cancellable);
  gboolean done =
      choose(self, pid, &target, &call) &&
      tn_collector_take_snapshot(self->collector, &target, &answer, call.cancel, &call.failure);
  if (taken != NULL)
    *taken = answer;
  return end_call(&call, done, error) &&
         (!self->live || tn_collector_is_delayed(self->collector) ||
          wait_for_snapshot(self, &target, answer.number, cancellable, error));
}

static gboolean send_to_all(TnSession *self, const char *command, const char *text,
                            GCancellable *cancellable, GError **error) {
  Call call = begin_call(cancellable);
  gboolean sent = tn_collector_send(self->collector, command, text, call.cancel, &call.failure);
  return end_call(&call, sent, error);
}

gboolean tn_session_pause(TnSession *self, GCancellable *cancellable, GError **error) {
  return send_to_all(self, TN_CONTROL_PAUSE, NULL, cancellable, error);
}

gboolean tn_session_resume(TnSession *self, GCancellable *cancellable, GError **error) {
  return send_to_all(self, TN_CONTROL_RESUME, NULL, cancellable, error);
}

gboolean tn_session_switch(TnSession *self, const char *what, gboolean on,
                           GCancellable *cancellable, GError **error) {
  return send_to_all(self, what, on ? "on" : "off", cancellable, error);
}

gboolean tn_session_mark(TnSession *self, const char *text, GCancellable *cancellable,
                         GError **error) {
  return send_to_all(self, TN_CONTROL_MARK, text, cancellable, error);
}
