/* A source that is still giving data: a program being recorded, or a log being followed. Emits
 * "changed" a few times a second, and "ended" once, when its store is complete. */
#pragma once

#include "readers/import.h"
#include "session/session.h"

#define TN_TYPE_LIVE (tn_live_get_type())
G_DECLARE_FINAL_TYPE(TnLive, tn_live, TN, LIVE, GObject)

typedef enum { TN_LIVE_RUNNING, TN_LIVE_STOPPING, TN_LIVE_ENDED } TnLiveState;

/* The fields are for reading, on the main thread; the first four never change. */
struct _TnLive {
  GObject parent_instance;
  TnSession *session; /* NULL for a log */
  TnImport *import;   /* NULL for a program */
  gboolean launched;
  gboolean awaits_exit;  /* a snapshot is to be taken as the program exits */
  gboolean ends_program; /* once the recording is complete */
  TnLiveState state;
  TnTargetStatus status; /* all zeros until the process has answered */
  GError *error;         /* once ended, why it failed */
  gint64 pid;            /* whose status is asked for */
  gint64 start_us;
  guint n_ticks;
  guint timer;
  gboolean is_asking;
  gboolean is_answer_stale; /* something was switched since the question */
};

TnLive *tn_live_new_for_session(TnSession *session, gboolean awaits_exit);
TnLive *tn_live_new_for_log(const char *path, GError **error);

/* Any thread may call these two. */
guint tn_live_get_revision(TnLive *self);
TnRecording *tn_live_open_recording(TnLive *self, gint64 pid, GError **error);

/* Whether it was launched from here, and has not exited. */
gboolean tn_live_has_program(TnLive *self);
/* With `end_program`, also asks a launched program to exit. */
void tn_live_stop(TnLive *self, gboolean end_program);
/* The process to show, and whose status to ask for. */
void tn_live_choose_process(TnLive *self, gint64 pid);
/* `what` is as for tn_session_switch, or NULL for both. */
void tn_live_note_switched(TnLive *self, const char *what, gboolean on);
gboolean tn_live_records_allocations(TnLive *self);
/* Whether neither allocations nor calls are being recorded, for now. */
gboolean tn_live_is_paused(TnLive *self);

/* In a few words: "Recording · 0:12", "Exited with status 3". */
char *tn_live_describe(TnLive *self);
/* "The heap is 34 MB. A snapshot pauses the program for up to 20 ms." NULL if nothing is known. */
char *tn_describe_snapshot_cost(const TnTargetStatus *status);
