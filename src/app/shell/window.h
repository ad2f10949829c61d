/* A main window, which shows one document. What is opened from a window that is in use gets a new
 * one. */
#pragma once

#include <adwaita.h>

#include "collector/options.h"

#define TN_TYPE_WINDOW (tn_window_get_type())
G_DECLARE_FINAL_TYPE(TnWindow, tn_window, TN, WINDOW, AdwApplicationWindow)

/* Presents it too. */
TnWindow *tn_window_new(GtkApplication *application);

/* Opens `path`, and compares it with the earlier recording. */
void tn_window_open_compared(TnWindow *self, const char *path, const char *baseline_path);
/* Runs, attaches or takes a snapshot, as the options' verb says. */
void tn_window_record(TnWindow *self, const TnRecordOptions *options);

/* Returns FALSE if no program is being recorded. Asks no questions. */
gboolean tn_window_show_heap_now(TnWindow *self);
/* Closes without a question: a recording under way is finished, and an unsaved one kept. */
void tn_window_close_unasked(TnWindow *self);
/* For when the main loop cannot run again: blocks until a recording under way is finished. */
void tn_window_finish_recording(TnWindow *self);
