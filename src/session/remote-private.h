/* Our end of a link, which remote.c, remote-collector.c and remote-console.c share. */
#pragma once

#include "collector/background.h"
#include "collector/collector-private.h"
#include "collector/link.h"
#include "session/remote.h"
#include "session/transport.h"

/* Its memory is counted apart from `users`, as its threads hold it too. */
typedef struct {
  TnHost host;
  gatomicrefcount users;
  TnTransport transport; /* the receiving thread's */
  TnLinkWriter writer;

  /* The thread that sends pulses also sends notices, so that those never block their callers. */
  int wake[2];    /* a byte for each notice */
  int signals[2]; /* TnSignalNote */
  GAsyncQueue *notices;
  gint is_closing;

  GMutex lock;
  GHashTable *requests; /* by id */
  guint32 last_id;
  gboolean takes_streams;
  gboolean has_ended;
  TnFailure end;

  /* The recording, if one was started. The lock of its streams also serves the next three. */
  TnCollector collector;
  bool is_over, succeeded;
  TnFailure failure;
  GHashTable *feeds;   /* the receiving thread's: a stream's id to our end of its channel */
  GAsyncQueue *output; /* the program's output and exit */
  TnBackground output_taker;
} TnRemote;

/* `run` is given `self`, which it must release. */
bool tn_remote_start_thread(TnRemote *self, void *(*run)(void *));
void tn_remote_release(TnRemote *self);

/* Sends `message` and puts the reply in its place, read as far as the outcome. Clear it in any
 * case. */
bool tn_remote_ask(TnRemote *self, TnMessage *message, TnChannel cancel, TnFailure *failure);
void tn_remote_notify(TnRemote *self, TnLinkKind kind, guint32 id);

/* remote-collector.c */
TnCollector *tn_remote_start(const TnRecordOptions *options, TnStreamReader read, void *data,
                             TnChannel cancel, TnFailure *failure);
void tn_remote_init_collector(TnRemote *self);
/* On the receiving thread. */
void tn_remote_follow_recording(TnRemote *self, TnMessage *message);
void tn_remote_end_recording(TnRemote *self);

/* remote-console.c */
/* These two fail if they can start no thread. */
bool tn_remote_forward_input(TnRemote *self);
bool tn_remote_start_output(TnRemote *self);
/* Takes over a TN_LINK_OUTPUT or TN_LINK_EXIT. */
void tn_remote_queue_output(TnRemote *self, TnMessage *message);
void tn_remote_finish_output(TnRemote *self);
