/* Stands in for the collector at the far end of a link. Each of its streams comes out of a local
 * channel, so readers cannot tell the difference. */
#include <glib/gi18n.h>
#include <sys/socket.h>

#include "session/remote-private.h"

enum { LOOK_INTERVAL_MS = 50 };

typedef struct {
  TnChannel channel;
  guint32 pid;
} Feed;

static TnRemote *get_remote(TnCollector *collector) {
  return (TnRemote *)((char *)collector - offsetof(TnRemote, collector));
}

static void free_feed(gpointer feed) {
  tn_channel_close(&((Feed *)feed)->channel);
  g_free(feed);
}

static void begin_stream(TnRemote *self, TnMessage *message) {
  TnTarget target;
  tn_message_code_target(message, &target);
  bool is_nettrace = tn_message_code_number(message, 0, true);
  int ends[2];
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  if (!self->takes_streams || self->is_over ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    tn_remote_notify(self, TN_LINK_CUT, target.pid);
    return;
  }
  g_hash_table_insert(self->feeds, GUINT_TO_POINTER(message->id),
                      g_memdup2(&(Feed){ends[1], target.pid}, sizeof(Feed)));
  tn_streams_add(&self->collector.streams, &target, ends[0], is_nettrace);
}

static void feed_stream(TnRemote *self, const TnMessage *message) {
  const Feed *feed = g_hash_table_lookup(self->feeds, GUINT_TO_POINTER(message->id));
  if (feed == NULL || tn_channel_write(feed->channel, message->bytes.data, message->bytes.length))
    return;
  tn_remote_notify(self, TN_LINK_CUT, feed->pid);
  g_hash_table_remove(self->feeds, GUINT_TO_POINTER(message->id));
}

static void note_over(TnRemote *self, TnMessage *message) {
  TnStreams *streams = &self->collector.streams;
  g_hash_table_remove_all(self->feeds);
  pthread_mutex_lock(&streams->lock);
  self->succeeded = tn_message_code_outcome(message, false, &self->failure);
  tn_message_code_end(message, &self->collector);
  self->is_over = true;
  pthread_cond_broadcast(&streams->changed);
  pthread_mutex_unlock(&streams->lock);
}

void tn_remote_follow_recording(TnRemote *self, TnMessage *message) {
  if (message->kind == TN_LINK_STREAM_BEGIN)
    begin_stream(self, message);
  else if (message->kind == TN_LINK_STREAM_DATA)
    feed_stream(self, message);
  else if (message->kind == TN_LINK_STREAM_END)
    g_hash_table_remove(self->feeds, GUINT_TO_POINTER(message->id));
  else if (message->kind == TN_LINK_OVER && !self->is_over)
    note_over(self, message);
  else if (message->kind == TN_LINK_OUTPUT || message->kind == TN_LINK_EXIT)
    tn_remote_queue_output(self, message);
}

/* The streams just end, so their readers mark them incomplete. */
void tn_remote_end_recording(TnRemote *self) {
  TnCollector *collector = &self->collector;
  g_hash_table_remove_all(self->feeds);
  tn_remote_finish_output(self);
  pthread_mutex_lock(&collector->streams.lock);
  collector->lost = !self->is_over || (collector->launched && !collector->exited);
  collector->loss = self->end;
  pthread_cond_broadcast(&collector->streams.changed);
  pthread_mutex_unlock(&collector->streams.lock);
}

static void release(TnCollector *collector) {
  if (collector->launched)
    tn_launch_divert_signals(TN_CHANNEL_NONE);
  tn_host_unref(&get_remote(collector)->host);
}

static void stop(TnCollector *collector) {
  tn_remote_notify(get_remote(collector), TN_LINK_STOP, 0);
}

static bool wait_for_end(TnCollector *collector, TnFailure *failure) {
  TnRemote *self = get_remote(collector);
  pthread_mutex_lock(&collector->streams.lock);
  for (bool stopped = false; !self->is_over && !collector->lost;) {
    if (!stopped && tn_launch_was_interrupted()) {
      stop(collector);
      stopped = true;
    }
    tn_streams_wait(&collector->streams, LOOK_INTERVAL_MS);
  }
  pthread_mutex_unlock(&collector->streams.lock);
  tn_streams_join(&collector->streams);
  if (self->is_over && !self->succeeded)
    return tn_failure_set(failure, self->failure.cause, "%s", self->failure.message);
  return collector->streams.total > 0 ||
         tn_failure_set(failure, TN_FAILURE_OTHER, _("Nothing arrived before the link ended"));
}

static void terminate(TnCollector *collector, bool force) {
  tn_remote_notify(get_remote(collector), TN_LINK_TERMINATE, force);
}

static bool choose(TnCollector *collector, uint32_t pid, TnTarget *target, TnFailure *failure) {
  TnHost *host = &get_remote(collector)->host;
  return host->find(host, pid, target, TN_CHANNEL_NONE, failure);
}

static bool get_status(TnCollector *collector, const TnTarget *target, TnTargetStatus *status,
                       TnChannel cancel, TnFailure *failure) {
  TnHost *host = &get_remote(collector)->host;
  return host->get_status(host, target, status, cancel, failure);
}

static bool take_snapshot(TnCollector *collector, const TnTarget *target, TnSnapshotTaken *taken,
                          TnChannel cancel, TnFailure *failure) {
  TnHost *host = &get_remote(collector)->host;
  return host->take_snapshot(host, target, taken, cancel, failure);
}

static bool send_to_all(TnCollector *collector, const char *command, const char *text,
                        TnChannel cancel, TnFailure *failure) {
  TnHost *host = &get_remote(collector)->host;
  return host->send(host, &(TnTarget){0}, command, text, cancel, failure);
}

void tn_remote_init_collector(TnRemote *self) {
  static const TnCollectorOps ops = {release, wait_for_end, stop,          terminate,
                                     choose,  get_status,   take_snapshot, send_to_all};
  self->collector.ops = &ops;
  self->feeds = g_hash_table_new_full(NULL, NULL, NULL, free_feed);
  tn_streams_init(&self->collector.streams, NULL, NULL);
}

/* Streams may have begun before the start failed or was cancelled. */
static void abandon(TnRemote *self) {
  TnStreams *streams = &self->collector.streams;
  stop(&self->collector);
  g_mutex_lock(&self->lock);
  self->takes_streams = FALSE;
  g_mutex_unlock(&self->lock);
  size_t count;
  g_autofree TnTarget *targets = tn_streams_list(streams, &count);
  for (size_t index = 0; index < count; index++)
    tn_streams_cut(streams, targets[index].pid);
  tn_streams_join(streams);
}

TnCollector *tn_remote_start(const TnRecordOptions *options, TnStreamReader read, void *data,
                             TnChannel cancel, TnFailure *failure) {
  TnRemote *self = (TnRemote *)options->host;
  TnCollector *collector = &self->collector;
  g_mutex_lock(&self->lock);
  self->takes_streams = TRUE;
  collector->streams.read = read;
  collector->streams.data = data;
  collector->launched = options->verb == TN_VERB_RUN;
  g_mutex_unlock(&self->lock);
  TnMessage message = {TN_LINK_START};
  g_autofree TnRecordOptions *sent = g_memdup2(options, sizeof *options);
  tn_message_code_options(&message, sent);
  bool started = tn_remote_ask(self, &message, cancel, failure);
  if (started)
    tn_message_code_start(&message, collector);
  tn_message_clear(&message);
  if (started && collector->launched && !tn_remote_forward_input(self)) {
    terminate(collector, true);
    tn_collector_get_exit(collector, true, &(TnExit){0}); /* Or we could leave before it is sent. */
    started = tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot start a thread"));
  }
  if (!started) {
    abandon(self);
    return NULL;
  }
  if (collector->launched)
    tn_launch_divert_signals(self->signals[1]);
  tn_host_ref(&self->host);
  return collector;
}
