#include "collector/streams.h"

#include "collector/background.h"

#include "base/time-units.h"

#include <stdlib.h>
#include <time.h>

void tn_streams_init(TnStreams *self, TnStreamReader read, void *data) {
  *self = (TnStreams){.read = read, .data = data};
  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->changed, NULL);
}

void tn_streams_clear(TnStreams *self) {
  pthread_cond_destroy(&self->changed);
  pthread_mutex_destroy(&self->lock);
}

/* The link that points at `stream`; for NULL, the one at the end. */
static TnStream **find_link(TnStreams *self, const TnStream *stream) {
  TnStream **link = &self->open;
  while (*link != stream)
    link = &(*link)->next;
  return link;
}

static void *read_stream(void *data) {
  TnStream *stream = data;
  TnStreams *self = stream->owner;
  self->read(stream, self->data);
  pthread_mutex_lock(&self->lock);
  *find_link(self, stream) = stream->next;
  tn_channel_close(&stream->channel);
  free(stream);
  pthread_cond_broadcast(&self->changed);
  pthread_mutex_unlock(&self->lock);
  return NULL;
}

void tn_streams_add(TnStreams *self, const TnTarget *target, TnChannel channel, bool is_nettrace) {
  TnStream *stream = malloc(sizeof *stream);
  if (stream != NULL)
    *stream = (TnStream){*target, channel, is_nettrace, self, NULL};
  pthread_mutex_lock(&self->lock);
  if (stream != NULL && tn_background_start(read_stream, stream)) {
    *find_link(self, NULL) = stream;
    self->total++;
  } else {
    self->refused_pid = target->pid;
    tn_channel_close(&channel);
    free(stream);
  }
  pthread_cond_broadcast(&self->changed);
  pthread_mutex_unlock(&self->lock);
}

TnTarget *tn_streams_list(TnStreams *self, size_t *count) {
  pthread_mutex_lock(&self->lock);
  size_t most = 1;
  for (const TnStream *stream = self->open; stream != NULL; stream = stream->next)
    most++;
  TnTarget *targets = calloc(most, sizeof *targets);
  *count = 0;
  for (const TnStream *stream = self->open; stream != NULL && targets != NULL;
       stream = stream->next)
    if (!tn_channel_has_ended(stream->channel))
      targets[(*count)++] = stream->target;
  pthread_mutex_unlock(&self->lock);
  return targets;
}

void tn_streams_cut(TnStreams *self, uint32_t pid) {
  pthread_mutex_lock(&self->lock);
  for (const TnStream *stream = self->open; stream != NULL; stream = stream->next)
    if (stream->target.pid == pid)
      tn_channel_cut(stream->channel);
  pthread_mutex_unlock(&self->lock);
}

void tn_streams_wait(TnStreams *self, uint64_t milliseconds) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  uint64_t nanoseconds = (uint64_t)until.tv_nsec + milliseconds * TN_NS_PER_MS;
  until.tv_sec += (time_t)(nanoseconds / TN_NS_PER_S);
  until.tv_nsec = (long)(nanoseconds % TN_NS_PER_S);
  pthread_cond_timedwait(&self->changed, &self->lock, &until);
}

void tn_streams_join(TnStreams *self) {
  pthread_mutex_lock(&self->lock);
  while (self->open != NULL)
    pthread_cond_wait(&self->changed, &self->lock);
  pthread_mutex_unlock(&self->lock);
}
