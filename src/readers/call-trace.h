/* Where traced calls go: a file, or the standard input of a monitor. Any thread may call. */
#pragma once

#include <glib.h>

typedef struct TnCallTrace TnCallTrace;

/* Give either a `path` or a shell `command`. A file is replaced only with `force`; a pipe or a
 * device is always written to. */
TnCallTrace *tn_call_trace_new(const char *path, const char *command, gboolean force,
                               GError **error);
/* Removes a file that was neither written to nor finished. */
void tn_call_trace_free(TnCallTrace *self);

/* Takes whole lines, and waits for a slow monitor. Returns FALSE once any write has failed. */
gboolean tn_call_trace_write(TnCallTrace *self, const char *lines, gsize length);
/* Closes the stream, and waits for the monitor to end. */
void tn_call_trace_finish(TnCallTrace *self);
/* After that: adds a sentence for each thing that went wrong. */
void tn_call_trace_explain(TnCallTrace *self, GStrvBuilder *sentences);
