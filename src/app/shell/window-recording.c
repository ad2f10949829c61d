/* Starting a recording: of a command, of the sample, or of a running process. */
#include "app/shell/window-private.h"

#include <errno.h>

#include "app/dialogs/process-picker.h"
#include "app/dialogs/record-dialog.h"
#include "collector/output-name.h"
#include "session/remote.h"

/* Owns the text and the host that `options` points to. */
typedef struct {
  TnRecordOptions options;
  gboolean is_sample;
  TnSession *session;
  TnSnapshotTaken taken; /* these two are of a lone snapshot */
  TnRecording *recording;
} Start;

static gboolean name_draft(TnRecordOptions *options, GError **error) {
  g_autofree char *folder = tn_dup_drafts_folder();
  if (g_mkdir_with_parents(folder, 0700) != 0)
    return tn_fail(error, TN_ERROR_FAILED, _("Could not make the folder %s: %s"), folder,
                   g_strerror(errno));
  char name[TN_PATH_SIZE];
  tn_output_name_choose(options, "", name);
  char *path = g_strdup_printf("%s/%s.tenure", folder, name);
  for (int copy = 2; g_file_test(path, G_FILE_TEST_EXISTS); copy++) {
    g_free(path);
    path = g_strdup_printf("%s/%s-%d.tenure", folder, name, copy);
  }
  options->output = path;
  return TRUE;
}

static gboolean take_lone_snapshot(Start *start, GCancellable *cancellable, GError **error) {
  if (!tn_session_take_snapshot(start->session, TN_UNKNOWN, &start->taken, cancellable, error))
    return FALSE;
  tn_session_stop(start->session);
  if (tn_session_wait(start->session, error))
    start->recording = tn_session_open_recording(start->session, TN_UNKNOWN, error);
  return start->recording != NULL;
}

static gboolean start_session(gpointer data, GCancellable *cancellable, GError **error) {
  Start *start = data;
  if (start->options.host == NULL)
    start->options.host = tn_host_connect(start->options.via, cancellable, error);
  if (start->options.host == NULL)
    return FALSE;
  if (start->options.output == NULL && !name_draft(&start->options, error))
    return FALSE;
  start->session = tn_session_start(&start->options, 0, cancellable, error);
  if (start->session == NULL)
    return FALSE;
  gboolean goes_on = start->options.verb != TN_VERB_SNAPSHOT
                         ? !g_cancellable_set_error_if_cancelled(cancellable, error)
                         : take_lone_snapshot(start, cancellable, error);
  if (!goes_on) {
    tn_session_kill(start->session, FALSE);
    g_clear_pointer(&start->session, tn_session_unref); /* here, because it waits */
  }
  return goes_on;
}

static void on_started(gpointer owner, gpointer data, const GError *error) {
  TnWindow *self = owner;
  Start *start = data;
  if (error != NULL) {
    tn_show_error(self, _("Could Not Record"), error->message);
    return;
  }
  const char *path = tn_session_get_path(start->session);
  self->is_sample = start->is_sample;
  tn_state_add_recent(path);
  if (start->recording != NULL) {
    tn_document_open(self->document, path, start->recording, NULL, "heap");
    tn_window_announce_snapshot(self, &start->taken);
    return;
  }
  g_autoptr(TnLive) live =
      tn_live_new_for_session(start->session, start->options.settings.snapshot_at_exit);
  tn_document_open(self->document, path, NULL, live, "timeline");
  if (start->is_sample)
    tn_toast_long(self, _("This service leaks. Press Show Heap Now twice, and see what grew."),
                  NULL, NULL);
  if (self->wants_snapshot)
    tn_window_show_heap_now(self);
}

static void clear_start(gpointer data) {
  Start *start = data;
  g_clear_pointer(&start->recording, tn_recording_unref);
  g_clear_pointer(&start->session, tn_session_unref);
  g_strfreev((char **)start->options.command);
  g_strfreev((char **)start->options.environment);
  g_free((char *)start->options.folder);
  g_free((char *)start->options.output);
  g_free((char *)start->options.via);
  g_clear_pointer(&start->options.host, tn_host_unref);
}

static void record(TnWindow *self, const TnRecordOptions *options, gboolean is_sample) {
  static const TnJobKind kind = {start_session, on_started, clear_start};
  Start *start = g_new0(Start, 1);
  start->is_sample = is_sample;
  start->options = *options;
  start->options.command = g_strdupv((char **)options->command);
  start->options.environment = g_strdupv((char **)options->environment);
  start->options.folder = g_strdup(options->folder);
  start->options.output = g_strdup(options->output);
  start->options.via = g_strdup(options->via);
  start->options.host = options->host != NULL ? tn_host_ref(options->host) : NULL;
  const char *title = options->verb == TN_VERB_RUN      ? _("Starting the program")
                      : options->verb == TN_VERB_ATTACH ? _("Attaching to the process")
                                                        : _("Taking a snapshot");
  tn_window_start_opening(tn_window_get_vacant(self), title, &kind, start);
}

void tn_window_record(TnWindow *self, const TnRecordOptions *options) {
  record(self, options, FALSE);
}

TN_DEFINE_ACTION(sample_action, TnWindow) {
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) command = tn_session_dup_sample_command(&error);
  if (command != NULL)
    record(self, &(TnRecordOptions){.command = command}, TRUE);
  else
    tn_show_error(self, _("Could Not Record"), error->message);
}

TN_DEFINE_ACTION(record_action, TnWindow) {
  tn_record_dialog_show(GTK_WINDOW(self), (TnRecordWanted)tn_window_record);
}

TN_DEFINE_ACTION(attach_action, TnWindow) {
  tn_process_picker_show(GTK_WINDOW(self), (TnRecordWanted)tn_window_record);
}

static void on_ended(TnWindow *self) {
  TnDocument *document = self->document;
  if (document->error != NULL && self->closing == TN_CLOSE_UNASKED) {
    g_printerr("tenure-gui: %s\n", document->error->message);
  } else if (document->error != NULL && self->closing != TN_CLOSE_DISCARDING) {
    self->closing = TN_CLOSE_NOT;
    tn_show_error(self,
                  document->live->session == NULL ? _("Could Not Follow the Log")
                  : document->recording == NULL   ? _("Nothing Was Recorded")
                                                  : _("The Recording Was Cut Short"),
                  document->error->message);
    if (document->recording == NULL)
      tn_document_close(document);
    return;
  }
  g_auto(GStrv) warnings =
      document->live->session != NULL ? tn_session_dup_warnings(document->live->session) : NULL;
  g_autofree char *text = warnings != NULL ? g_strjoinv("\n\n", warnings) : NULL;
  if (text != NULL && *text != '\0' && self->closing == TN_CLOSE_NOT)
    tn_show_error(self, _("About This Recording"), text);
  tn_window_go_on_closing(self);
}

void tn_window_init_recording(TnWindow *self) {
  static const GActionEntry entries[] = {
      {"record", record_action}, {"attach", attach_action}, {"try-sample", sample_action}};
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  g_signal_connect_object(self->document, "ended", G_CALLBACK(on_ended), self, G_CONNECT_SWAPPED);
}
