/* Fills one store from any number of inputs, each recognised by its content. Inputs may be read
 * on several threads at once. */
#pragma once

#include "store/recording.h"
#include "store/store-writer.h"

typedef struct TnImport TnImport;

/* A NULL `path` is a temporary file. */
TnImport *tn_import_new(const char *path, TnStoreFlags flags, GError **error);
void tn_import_free(TnImport *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnImport, tn_import_free)

/* Before any input: sends traced calls to the file `path`, or to the shell `command`. With neither
 * it does nothing. */
gboolean tn_import_trace_calls(TnImport *self, const char *path, const char *command,
                               gboolean force, GError **error);
/* Once finished: adds sentences on patterns that matched nothing, and on a trace that broke. */
void tn_import_explain_calls(TnImport *self, GStrvBuilder *sentences);

/* Call before reading if no window will show the live store: it is brought up to date less often,
 * which leaves more of the processor to the program. */
void tn_import_set_unwatched(TnImport *self);

/* With `follow`, waits at the end of the file for more, until tn_import_stop. */
gboolean tn_import_read_file(TnImport *self, const char *path, gboolean follow,
                             GCancellable *cancellable, GError **error);
/* One after the other. Segments of a journal that come in their order are read as one process. */
gboolean tn_import_read_files(TnImport *self, char *const *paths, GCancellable *cancellable,
                              GError **error);
/* Reads until the stream ends. */
gboolean tn_import_read_stream(TnImport *self, GInputStream *stream, const char *name,
                               GCancellable *cancellable, GError **error);
/* Makes every input end once it has nothing more to give at once. */
void tn_import_stop(TnImport *self);

/* Of the file being read, from 0 to 1. */
double tn_import_get_progress(TnImport *self);
/* Grows whenever a live store has more to show. */
guint tn_import_get_revision(TnImport *self);
/* Waits until the store holds everything that the inputs have delivered by now. */
gboolean tn_import_sync(TnImport *self, GCancellable *cancellable, GError **error);

/* Call when no input is being read. */
gboolean tn_import_finish(TnImport *self, GError **error);
/* What a live store holds so far, or a finished one. A finished temporary file lasts as long as
 * the recording. */
TnRecording *tn_import_open_recording(TnImport *self, gint64 pid, GError **error);

/* Whether `path` is a .tenure file, which needs no import. */
gboolean tn_input_is_store(const char *path);
/* Opens any input: a .tenure file as it is, and others through a temporary one. */
TnRecording *tn_input_open(const char *path, gint64 pid, GCancellable *cancellable, GError **error);
