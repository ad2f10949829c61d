/* A live recording: launches or attaches, and fills one store while the program runs. Any thread
 * may call. Calls that take a GCancellable block, so the window makes them on worker threads.
 *
 *   session = tn_session_start (options, ...)
 *   on one thread:  tn_session_wait (session)      returns when the file is complete
 *   on others:      tn_session_take_snapshot, _pause, _mark, _stop, ...
 *   to show data:   tn_session_open_recording, whenever tn_session_get_revision has grown
 *
 * The process list is a TnHost's (session/remote.h). A command line becomes options with
 * tn_session_parse_options. */
#pragma once

#include "collector/collector.h"
#include "store/recording.h"

typedef struct TnSession TnSession;

typedef enum {
  /* Without an output, use a file that is deleted once no recording uses it. */
  TN_SESSION_TEMPORARY = 1 << 0,
  /* Print a process's failure on standard error as it happens: the program may run on for long. */
  TN_SESSION_PRINT_FAILURES = 1 << 1,
  /* No window shows the recording while it grows. */
  TN_SESSION_UNWATCHED = 1 << 2,
} TnSessionFlags;

/* `arguments` starts with run, attach or snapshot, and must outlive `options`. */
gboolean tn_session_parse_options(TnRecordOptions *options, char *const *arguments, GError **error);

/* The command that runs the sample service. Fails, saying why, if it or .NET is missing. */
GStrv tn_session_dup_sample_command(GError **error);

/* Returns once the program is launched or attached to. With TN_VERB_SNAPSHOT the store can be read
 * only when it is complete: take a snapshot, stop and wait. To watch a process without recording
 * its allocations, use TN_VERB_ATTACH with allocations off. */
TnSession *tn_session_start(const TnRecordOptions *options, TnSessionFlags flags,
                            GCancellable *cancellable, GError **error);
TnSession *tn_session_ref(TnSession *self);
/* The last reference stops the recording and waits for the file, unless that is already done. A
 * launched program runs on. */
void tn_session_unref(TnSession *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSession, tn_session_unref)

/* Blocks until the recording is over and the file complete: the program has ended, the duration has
 * passed, or tn_session_stop was called. Fails if nothing was recorded, as for a program that is
 * not .NET. Later calls give the same answer. */
gboolean tn_session_wait(TnSession *self, GError **error);

/* Ends the recording and lets the program run on. Does not block. */
void tn_session_stop(TnSession *self);
/* Asks a launched program to end, or with `force` ends it; its recording is then incomplete. It
 * does nothing to a process that was attached to. Does not block. */
void tn_session_kill(TnSession *self, gboolean force);
/* FALSE while a launched program runs, and for a process that was attached to. */
gboolean tn_session_get_exit(TnSession *self, TnExit *exit);

/* Where the complete file will be; NULL for a temporary one. */
const char *tn_session_get_path(TnSession *self);
/* Sentences for the user: a lost link, a process that could not be recorded, the fallback to
 * EventPipe. */
GStrv tn_session_dup_warnings(TnSession *self);
/* Those of them that are known only at the end: a pattern matched nothing, a monitor died. */
GStrv tn_session_dup_call_warnings(TnSession *self);
TnCollector *tn_session_get_collector(TnSession *self);

/* Grows whenever there is more to show; 0 until there is anything. Cheap enough for a timer. */
guint tn_session_get_revision(TnSession *self);
/* What is there so far, or at the end. A `pid` of TN_UNKNOWN is the program itself, and not the
 * build tools that `dotnet run` starts. */
TnRecording *tn_session_open_recording(TnSession *self, gint64 pid, GError **error);

/* For the next two, `pid` is a process of the recording, or TN_UNKNOWN as above. */

/* Has the heap's size, and the pause to expect of a snapshot. */
gboolean tn_session_get_status(TnSession *self, gint64 pid, TnTargetStatus *status,
                               GCancellable *cancellable, GError **error);
/* Returns once the snapshot is in the store. `taken` may be NULL. The exception is a process that
 * is sampled through EventPipe, whose data shows only at the end, as the warnings say. */
gboolean tn_session_take_snapshot(TnSession *self, gint64 pid, TnSnapshotTaken *taken,
                                  GCancellable *cancellable, GError **error);

/* These go to every process. While paused, collections are recorded but allocations are not. */
gboolean tn_session_pause(TnSession *self, GCancellable *cancellable, GError **error);
gboolean tn_session_resume(TnSession *self, GCancellable *cancellable, GError **error);
/* `what` is TN_CONTROL_ALLOCATIONS or TN_CONTROL_CALLS. */
gboolean tn_session_switch(TnSession *self, const char *what, gboolean on,
                           GCancellable *cancellable, GError **error);
gboolean tn_session_mark(TnSession *self, const char *text, GCancellable *cancellable,
                         GError **error);

/* Sets `error` from a failure of the collector, and returns FALSE. */
gboolean tn_session_fail(GError **error, const TnFailure *failure);
