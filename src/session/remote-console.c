/* Lends our standard streams to a program at the far end of a link. */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "session/remote-private.h"
#include "system/descriptor.h"

enum { INPUT_SIZE = 64 << 10, LOOK_INTERVAL_MS = 200 };

/* Returns -1 if there is nothing for now. In the background, a terminal gives EIO. */
static gssize read_input(guint8 *buffer) {
  if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, LOOK_INTERVAL_MS) <= 0)
    return -1;
  gssize got = read(STDIN_FILENO, buffer, INPUT_SIZE);
  if (got >= 0 || (errno != EIO && errno != EINTR && errno != EAGAIN))
    return MAX(got, 0);
  g_usleep((gulong)LOOK_INTERVAL_MS * 1000);
  return -1;
}

static gpointer forward_input(gpointer data) {
  TnRemote *self = data;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTTIN);
  pthread_sigmask(SIG_BLOCK, &signals, NULL);
  guint8 buffer[INPUT_SIZE];
  for (gboolean goes_on = TRUE; goes_on && !g_atomic_int_get(&self->is_closing) &&
                                !tn_collector_get_exit(&self->collector, false, &(TnExit){0});) {
    gssize got = read_input(buffer);
    if (got < 0)
      continue;
    TnMessage message = {TN_LINK_INPUT, .bytes = {g_memdup2(buffer, got), got}};
    goes_on = tn_remote_ask(self, &message, TN_CHANNEL_NONE, NULL) && got > 0;
    tn_message_clear(&message);
  }
  tn_remote_release(self);
  return NULL;
}

bool tn_remote_forward_input(TnRemote *self) {
  return tn_remote_start_thread(self, forward_input);
}

static void take_output(TnRemote *self, TnMessage *message) {
  TnCollector *collector = &self->collector;
  if (message->kind == TN_LINK_OUTPUT) {
    tn_write_all(message->id == 1 ? STDOUT_FILENO : STDERR_FILENO, message->bytes.data,
                 message->bytes.length);
    tn_remote_notify(self, TN_LINK_OUTPUT_TAKEN, 0);
  } else {
    pthread_mutex_lock(&collector->streams.lock);
    tn_message_code_exit(message, &collector->exit);
    collector->exited = true;
    pthread_cond_broadcast(&collector->streams.changed);
    pthread_mutex_unlock(&collector->streams.lock);
  }
  tn_message_clear(message);
}

/* The remote itself marks the end of the queue. */
static gpointer take_all_output(gpointer data) {
  TnRemote *self = data;
  for (gpointer item; (item = g_async_queue_pop(self->output)) != self; g_free(item))
    take_output(self, item);
  return NULL;
}

bool tn_remote_start_output(TnRemote *self) {
  self->output = g_async_queue_new();
  if (!tn_background_start_joinable(&self->output_taker, take_all_output, self))
    g_clear_pointer(&self->output, g_async_queue_unref);
  return self->output != NULL;
}

void tn_remote_queue_output(TnRemote *self, TnMessage *message) {
  g_async_queue_push(self->output, g_memdup2(message, sizeof *message));
  *message = (TnMessage){0};
}

void tn_remote_finish_output(TnRemote *self) {
  if (self->output == NULL)
    return;
  g_async_queue_push(self->output, self);
  tn_background_join(self->output_taker);
  g_clear_pointer(&self->output, g_async_queue_unref);
}
