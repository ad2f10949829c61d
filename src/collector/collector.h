/* One recording, from its start to the last byte: launches or attaches, and hands each process's
 * stream to a reader. Any thread may call. */
#pragma once

#include "collector/control-client.h"
#include "collector/launch.h"
#include "collector/options.h"
#include "collector/streams.h"

typedef struct TnCollector TnCollector;

/* For the verbs run, attach and snapshot; the last only attaches, with allocations off. It runs on
 * the options' host. `cancel`, here and below, ends the call once it is readable. */
TnCollector *tn_collector_start(const TnRecordOptions *options, TnStreamReader read, void *data,
                                TnChannel cancel, TnFailure *failure);

/* Call after tn_collector_wait. A launched program runs on. */
void tn_collector_free(TnCollector *self);

/* Blocks until the recording is over and its streams are read: the program has ended, the time is
 * up, or it was stopped or interrupted. Processes that linger, as build servers do, are told to
 * stop recording. Fails if there never was a stream. Call it once. */
bool tn_collector_wait(TnCollector *self, TnFailure *failure);

/* Whether some process was left out, and then why. */
bool tn_collector_has_refused(TnCollector *self, TnFailure *why);

/* Makes tn_collector_wait wind up. Does not block. */
void tn_collector_stop(TnCollector *self);

/* The launched or attached process. */
uint32_t tn_collector_get_pid(const TnCollector *self);

/* NULL for a launched program. */
const TnTarget *tn_collector_get_attached(const TnCollector *self);

/* After tn_collector_wait: whether the recording was ended from this side. */
bool tn_collector_was_stopped(const TnCollector *self);

/* After tn_collector_wait: whether the attached process ended the recording by exiting. */
bool tn_collector_saw_attached_exit(const TnCollector *self);

/* Whether the link to a remote collector broke too soon, and then why. `why` may be NULL. */
bool tn_collector_is_lost(TnCollector *self, TnFailure *why);

/* Whether a reader can make sense of the stream only at its end: sampling through EventPipe. */
bool tn_collector_is_delayed(const TnCollector *self);

enum { TN_SENTENCE_SIZE = 512 };

/* Whether EventPipe is standing in for the profiler library, unasked, and a sentence on why. */
bool tn_collector_explain_fallback(const TnCollector *self, char out[TN_SENTENCE_SIZE]);

/* These are for a launched program. tn_collector_get_exit is false while it runs, and if the
 * link was lost first. */
void tn_collector_terminate(TnCollector *self, bool force);
bool tn_collector_get_exit(TnCollector *self, bool wait, TnExit *exit);

/* Chooses among the processes being recorded. A `pid` of 0 is the program itself, and not the build
 * tools that `dotnet run` starts. Gives a program that was just launched time to connect. */
bool tn_collector_choose(TnCollector *self, uint32_t pid, TnTarget *target, TnFailure *failure);

bool tn_collector_get_status(TnCollector *self, const TnTarget *target, TnTargetStatus *status,
                             TnChannel cancel, TnFailure *failure);
bool tn_collector_take_snapshot(TnCollector *self, const TnTarget *target, TnSnapshotTaken *taken,
                                TnChannel cancel, TnFailure *failure);

/* Sends pause, resume or mark to every process. */
bool tn_collector_send(TnCollector *self, const char *command, const char *text, TnChannel cancel,
                       TnFailure *failure);
