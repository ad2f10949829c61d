#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <unistd.h>

#include "session/flatpak.h"
#include "session/remote-private.h"
#include "util/error.h"

typedef struct {
  GCancellable *answered; /* only as something to poll */
  TnMessage reply;
} Request;

static void clear_remote(gpointer data) {
  TnRemote *self = data;
  for (int end = 0; end < 2; end++) {
    close(self->wake[end]);
    close(self->signals[end]);
  }
  tn_remote_finish_output(self);
  tn_transport_clear(&self->transport);
  tn_streams_clear(&self->collector.streams);
  g_async_queue_unref(self->notices);
  g_hash_table_unref(self->requests);
  g_hash_table_unref(self->feeds);
  g_mutex_clear(&self->lock);
}

bool tn_remote_start_thread(TnRemote *self, void *(*run)(void *)) {
  bool started = tn_background_start(run, g_atomic_rc_box_acquire(self));
  if (!started)
    tn_remote_release(self);
  return started;
}

void tn_remote_release(TnRemote *self) {
  g_atomic_rc_box_release_full(self, clear_remote);
}

static void wake_sender(TnRemote *self) {
  /* If the pipe is full, it is awake. */
  while (write(self->wake[1], "", 1) < 0 && errno == EINTR)
    continue;
}

void tn_remote_notify(TnRemote *self, TnLinkKind kind, guint32 id) {
  g_async_queue_push(self->notices, g_memdup2(&(TnMessage){kind, id}, sizeof(TnMessage)));
  wake_sender(self);
}

static void send_waiting_notices(TnRemote *self) {
  char wakes[256];
  while (read(self->wake[0], wakes, sizeof wakes) > 0)
    continue;
  for (TnSignalNote note; read(self->signals[0], &note, sizeof note) == sizeof note;)
    tn_link_send(&self->writer, note.from_keyboard ? TN_LINK_SIGNAL_GROUP : TN_LINK_SIGNAL,
                 note.number, NULL, 0);
  for (TnMessage *notice; (notice = g_async_queue_try_pop(self->notices)) != NULL; g_free(notice))
    tn_link_send_message(&self->writer, notice);
}

static gpointer send_notices(gpointer data) {
  TnRemote *self = data;
  for (gboolean is_last = FALSE; !is_last;) {
    struct pollfd watched[] = {{self->wake[0], POLLIN}, {self->signals[0], POLLIN}};
    if (!g_atomic_int_get(&self->is_closing) && poll(watched, 2, TN_LINK_PULSE_MS) == 0)
      tn_link_send(&self->writer, TN_LINK_PULSE, 0, NULL, 0);
    is_last = g_atomic_int_get(&self->is_closing);
    send_waiting_notices(self);
  }
  pthread_mutex_lock(&self->writer.lock);
  close(self->writer.output);
  self->writer.output = -1;
  pthread_mutex_unlock(&self->writer.lock);
  tn_remote_release(self);
  return NULL;
}

static void close_link(TnRemote *self) {
  g_atomic_int_set(&self->is_closing, TRUE);
  wake_sender(self);
}

static void deliver_reply(TnRemote *self, TnMessage *reply) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  Request *request = g_hash_table_lookup(self->requests, GUINT_TO_POINTER(reply->id));
  if (request == NULL || request->reply.is_received)
    return;
  request->reply = *reply;
  *reply = (TnMessage){0};
  g_cancellable_cancel(request->answered);
}

static void wake_request(gpointer id, gpointer request, gpointer unused) {
  g_cancellable_cancel(((Request *)request)->answered);
}

static gpointer receive(gpointer data) {
  TnRemote *self = data;
  for (TnMessage message; tn_link_receive(tn_transport_read, &self->transport, &message);
       tn_message_clear(&message)) {
    if (message.kind == TN_LINK_REPLY)
      deliver_reply(self, &message);
    else
      tn_remote_follow_recording(self, &message);
  }
  int error_number = errno;
  close_link(self);
  tn_transport_explain_end(&self->transport, error_number, &self->end);
  g_mutex_lock(&self->lock);
  self->has_ended = TRUE;
  g_hash_table_foreach(self->requests, wake_request, NULL);
  g_mutex_unlock(&self->lock);
  tn_remote_end_recording(self);
  tn_remote_release(self);
  return NULL;
}

static void wait_for_reply(Request *request, TnChannel cancel) {
  struct pollfd watched[] = {{g_cancellable_get_fd(request->answered), POLLIN},
                             {(int)cancel, POLLIN}};
  while (poll(watched, 2, -1) < 0 && errno == EINTR)
    continue;
  g_cancellable_release_fd(request->answered);
}

bool tn_remote_ask(TnRemote *self, TnMessage *message, TnChannel cancel, TnFailure *failure) {
  g_autoptr(GCancellable) answered = g_cancellable_new();
  Request request = {answered};
  g_mutex_lock(&self->lock);
  guint32 id = message->id = ++self->last_id;
  g_hash_table_insert(self->requests, GUINT_TO_POINTER(id), &request);
  gboolean has_ended = self->has_ended;
  g_mutex_unlock(&self->lock);
  g_async_queue_push(self->notices, g_memdup2(message, sizeof *message));
  wake_sender(self);
  if (!has_ended)
    wait_for_reply(&request, cancel);
  g_mutex_lock(&self->lock);
  g_hash_table_remove(self->requests, GUINT_TO_POINTER(id));
  has_ended = self->has_ended;
  g_mutex_unlock(&self->lock);

  *message = request.reply;
  TnFailure why = {TN_FAILURE_CANCELLED, "Cancelled"};
  if (message->is_received && tn_message_code_outcome(message, false, &why))
    return true;
  if (failure != NULL)
    *failure = !message->is_received && has_ended ? self->end : why;
  return false;
}

static void free_message(gpointer message) {
  tn_message_clear(message);
  g_free(message);
}

static TnMessage new_request(TnLinkKind kind, uint32_t pid) {
  TnMessage message = {kind};
  tn_message_code_number(&message, pid, UINT32_MAX);
  return message;
}

static bool list(TnHost *host, TnTarget **targets, size_t *count, TnChannel cancel,
                 TnFailure *failure) {
  enum { MOST_TARGETS = 65536 };
  TnMessage message = {TN_LINK_LIST};
  bool done = tn_remote_ask((TnRemote *)host, &message, cancel, failure);
  *count = done ? tn_message_code_number(&message, 0, MOST_TARGETS) : 0;
  *targets = g_new(TnTarget, *count);
  for (size_t index = 0; index < *count; index++)
    tn_message_code_target(&message, &(*targets)[index]);
  tn_message_clear(&message);
  return done;
}

static bool find(TnHost *host, uint32_t pid, TnTarget *target, TnChannel cancel,
                 TnFailure *failure) {
  TnMessage message = new_request(TN_LINK_FIND, pid);
  bool done = tn_remote_ask((TnRemote *)host, &message, cancel, failure);
  if (message.is_received)
    tn_message_code_target(&message, target);
  tn_message_clear(&message);
  return done;
}

static bool get_status(TnHost *host, const TnTarget *target, TnTargetStatus *status,
                       TnChannel cancel, TnFailure *failure) {
  TnMessage message = new_request(TN_LINK_STATUS, target->pid);
  bool done = tn_remote_ask((TnRemote *)host, &message, cancel, failure);
  *status = (TnTargetStatus){0};
  if (done)
    tn_message_code_status(&message, status);
  tn_message_clear(&message);
  return done;
}

static bool take_snapshot(TnHost *host, const TnTarget *target, TnSnapshotTaken *taken,
                          TnChannel cancel, TnFailure *failure) {
  TnMessage message = new_request(TN_LINK_SNAPSHOT, target->pid);
  bool done = tn_remote_ask((TnRemote *)host, &message, cancel, failure);
  *taken = (TnSnapshotTaken){0};
  if (done)
    tn_message_code_snapshot(&message, taken);
  tn_message_clear(&message);
  return done;
}

static bool send_command(TnHost *host, const TnTarget *target, const char *command,
                         const char *text, TnChannel cancel, TnFailure *failure) {
  TnMessage message = new_request(TN_LINK_SEND, target->pid);
  tn_message_code_text(&message, command);
  tn_message_code_text(&message, text);
  bool done = tn_remote_ask((TnRemote *)host, &message, cancel, failure);
  tn_message_clear(&message);
  return done;
}

static gboolean open_quick_pipe(int ends[2], GError **error) {
  return g_unix_open_pipe(ends, FD_CLOEXEC, error) &&
         g_unix_set_fd_nonblocking(ends[0], TRUE, error) &&
         g_unix_set_fd_nonblocking(ends[1], TRUE, error);
}

static gboolean start_threads(TnRemote *self, GError **error) {
  self->writer.output = self->transport.to;
  if (tn_remote_start_output(self) && tn_remote_start_thread(self, send_notices)) {
    self->transport.to = -1;
    if (tn_remote_start_thread(self, receive))
      return TRUE;
    close_link(self);
  }
  return tn_fail(error, TN_ERROR_FAILED, _("Cannot start a thread"));
}

TnHost *tn_host_connect(const char *via, GCancellable *cancellable, GError **error) {
  if (via == NULL && !tn_flatpak_is_around())
    return &tn_host_local;
  TnRemote *self = g_atomic_rc_box_new0(TnRemote);
  *self = (TnRemote){.host = {list, find, get_status, take_snapshot, send_command, tn_remote_start},
                     .writer.lock = PTHREAD_MUTEX_INITIALIZER,
                     .wake = {-1, -1},
                     .signals = {-1, -1},
                     .notices = g_async_queue_new_full(free_message),
                     .requests = g_hash_table_new(NULL, NULL)};
  g_atomic_ref_count_init(&self->users);
  g_mutex_init(&self->lock);
  tn_remote_init_collector(self);
  if (!tn_transport_open(&self->transport, via, cancellable, error) ||
      !open_quick_pipe(self->wake, error) || !open_quick_pipe(self->signals, error) ||
      !start_threads(self, error)) {
    tn_remote_release(self);
    return NULL;
  }
  return &self->host;
}

TnHost *tn_host_ref(TnHost *self) {
  if (self != &tn_host_local)
    g_atomic_ref_count_inc(&((TnRemote *)self)->users);
  return self;
}

void tn_host_unref(TnHost *self) {
  TnRemote *remote = (TnRemote *)self;
  if (self == &tn_host_local || !g_atomic_ref_count_dec(&remote->users))
    return;
  close_link(remote);
  tn_remote_release(remote);
}
