/* One process of a .tenure file, as it stood when opened. It never changes, and any thread may
 * use it. To see more of a recording that is under way, open it again. */
#pragma once

#include <sqlite3.h>

#include "store/vocabulary.h"
#include "util/error.h"

typedef struct TnRecording TnRecording;

typedef struct {
  guint id; /* the `process` column of every table */
  gint64 pid;
  const char *name;
  gint64 allocated_bytes;
} TnProcess;

typedef struct {
  const char *name;
  const char *module; /* NULL if unknown */
  TnTypeFlags flags;
  TnTypeId group; /* the first type of this name; views show a group as one type */
} TnType;

typedef struct {
  const char *name;      /* Namespace.Type.Method, as its source names it */
  guint class_length;    /* the bytes of `name` that are Namespace.Type */
  const char *signature; /* NULL if unknown, as is `module` */
  const char *module;
  gboolean continues; /* a state machine: entering it goes on with a call, and is not a new one */
} TnFunction;

typedef struct {
  gint64 os_id;
  const char *name; /* NULL if it has none */
} TnThread;

typedef struct {
  gint64 time_ns;
  guint64 allocated_bytes; /* in all earlier ticks, estimates included */
  guint64 heap_bytes;      /* of the followed objects not yet freed, when the tick began */
} TnTickInfo;

typedef struct {
  TnTick tick;
  gint64 time_ns;
  const char *text;
} TnMark;

typedef struct {
  guint number; /* from 1 */
  TnTick tick;  /* its objects were allocated in earlier ticks */
  gint64 time_ns;
  gint64 pause_ns; /* may be TN_UNKNOWN */
  guint64 objects;
  guint64 bytes;
  gboolean complete;
} TnSnapshotInfo;

typedef struct {
  TnTick start, end;
} TnPause;

/* The names, loaded on first use. Every id in here is within range. Arrays are indexed by id. */
typedef struct {
  const TnType *types;
  const TnFunction *functions;
  const TnFrame *frames;
  const TnSite *sites;
  guint32 n_types, n_functions, n_frames, n_sites;
} TnNames;

/* The innermost function of a stack. */
static inline const TnFunction *tn_names_get_function(const TnNames *self, TnStackId stack) {
  return &self->functions[self->frames[stack].function];
}

typedef struct {
  TnProcess process;
  TnContents contents;
  gboolean under_way;  /* its writer has not finished: it is running, or was killed */
  const char **losses; /* why it is incomplete, in words; NULL-terminated, and empty if it is not */
  const char *pause_loss; /* the last of those, if there are pauses; otherwise NULL */
  gint64 duration_ns;
  const TnProcess *processes; /* all that the file holds */
  const TnThread *threads;    /* by id */
  const TnTickInfo *ticks;    /* by tick; at least one */
  const TnMark *marks;
  const TnCollection *collections; /* by start */
  const TnSnapshotInfo *snapshots; /* by number, less one */
  const TnPause *pauses;           /* when allocations were not recorded; in order */
  guint32 n_processes, n_threads, n_ticks, n_marks, n_collections, n_snapshots, n_pauses;
} TnOutline;

/* Without times in the source, each tick lasts a nanosecond, only to keep the order. */
static inline gboolean tn_outline_has_clock(const TnOutline *self) {
  return self->duration_ns > self->n_ticks;
}

/* Of the ticks from `start` up to `end`. */
guint32 tn_outline_count_paused_ticks(const TnOutline *self, TnTick start, TnTick end);

/* A `pid` of TN_UNKNOWN chooses the process that did most, and a build tool only if there is
 * nothing else. */
TnRecording *tn_recording_open(const char *path, gint64 pid, GError **error);
/* The same file, for another of its processes. */
TnRecording *tn_recording_open_process(TnRecording *self, gint64 pid, GError **error);
/* The same file, for the process that did most among those named as `other`'s is. It is `self`
 * again if there is none. Pids differ from run to run, and so may which process did most. */
TnRecording *tn_recording_open_counterpart(TnRecording *self, TnRecording *other, GError **error);
/* The file is deleted once no recording uses it. */
void tn_recording_mark_temporary(TnRecording *self, gboolean with_folder);
/* Copies the whole file, with what is still in its log, over any other at `path`. Another thread
 * may read `permille` meanwhile. */
gboolean tn_recording_save_copy(TnRecording *self, const char *path, int *permille,
                                GCancellable *cancellable, GError **error);
/* Its writer is known to be at work, so being under way is no loss. Call before sharing it. */
void tn_recording_mark_live(TnRecording *self);
TnRecording *tn_recording_ref(TnRecording *self);
void tn_recording_unref(TnRecording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRecording, tn_recording_unref)

const char *tn_recording_get_path(TnRecording *self);
const TnOutline *tn_recording_get_outline(TnRecording *self);
const TnNames *tn_recording_get_names(TnRecording *self, GError **error);
/* NULL if it is not set. */
const char *tn_recording_get_property(TnRecording *self, const char *key);

/* The first tick that starts at or after `time_ns`; n_ticks if none does. */
TnTick tn_recording_find_tick(TnRecording *self, gint64 time_ns);

/* Fails with TN_ERROR_ABSENT, saying how to record it, unless one of `contents` is there. */
gboolean tn_recording_require(TnRecording *self, TnContents contents, GError **error);

/* Runs `sql` with ?1, if it has one, bound to this process and later parameters as in
 * tn_store_write. `visit` is called for each row. */
typedef gboolean (*TnRowVisit)(sqlite3_stmt *row, gpointer data, GError **error);
gboolean tn_recording_select(TnRecording *self, TnRowVisit visit, gpointer data,
                             GCancellable *cancellable, GError **error, const char *sql,
                             const char *types, ...);
/* TN_UNKNOWN for NULL. */
/* Also unknown if it is beyond any real figure, so that adding a few cannot overflow. */
gint64 tn_row_get_integer(sqlite3_stmt *row, int column);
/* As valid UTF-8; a copy of `fallback` for NULL. */
char *tn_row_dup_text(sqlite3_stmt *row, int column, const char *fallback);

/* Keeps something that is slow to derive, such as a heap graph. `build` runs once for a `key`,
 * even when several threads ask, and returns a block from g_atomic_rc_box_new that `clear` empties.
 * The caller gets a reference. Only the few keys used last are kept. */
typedef gpointer (*TnDerive)(TnRecording *recording, gpointer data, GCancellable *cancellable,
                             GError **error);
gpointer tn_recording_derive(TnRecording *self, const char *key, TnDerive build,
                             GDestroyNotify clear, gpointer data, GCancellable *cancellable,
                             GError **error);
