/* The streams of one recording, one for each process, each read on a thread of its own. */
#pragma once

#include "collector/target.h"

#include <pthread.h>

typedef struct TnStream TnStream;

/* Reads `stream->channel` to its end. If it returns sooner, that process stops recording. */
typedef void (*TnStreamReader)(const TnStream *stream, void *data);

typedef struct TnStreams TnStreams;

struct TnStream {
  TnTarget target; /* Only the pid, if the process was gone before it could be described. */
  TnChannel channel;
  bool is_nettrace; /* Otherwise a journal. */
  TnStreams *owner;
  TnStream *next;
};

struct TnStreams {
  TnStreamReader read;
  void *data;
  pthread_mutex_t lock;
  pthread_cond_t changed;
  TnStream *open; /* Oldest first. */
  size_t total;
  uint32_t refused_pid; /* The last that was turned away for want of a thread, or 0. */
};

void tn_streams_init(TnStreams *self, TnStreamReader read, void *data);
void tn_streams_clear(TnStreams *self);

/* Takes over the channel. */
void tn_streams_add(TnStreams *self, const TnTarget *target, TnChannel channel, bool is_nettrace);

/* The processes that are still sending, oldest first. Release with free(). */
TnTarget *tn_streams_list(TnStreams *self, size_t *count);

/* Ends the stream of one process from our side, keeping what it has sent. */
void tn_streams_cut(TnStreams *self, uint32_t pid);

/* With the lock held: waits for `changed`, but not for longer than this. */
void tn_streams_wait(TnStreams *self, uint64_t milliseconds);

/* Waits until every stream has been read. */
void tn_streams_join(TnStreams *self);
