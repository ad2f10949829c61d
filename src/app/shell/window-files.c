/* Opening recordings: to show, to follow, to compare with, or for another of their processes. */
#include "app/shell/window-private.h"

typedef struct {
  char *path;
  TnImport *import; /* set by the worker, for a file that is not a store */
  TnRecording *recording;
  TnLive *live; /* these two are for another process of what is open */
  gint64 pid;
  char *baseline_path; /* to be opened next, or NULL */
} Opening;

static gboolean read_file(gpointer data, GCancellable *cancellable, GError **error) {
  Opening *opening = data;
  if (tn_input_is_store(opening->path)) {
    opening->recording = tn_input_open(opening->path, TN_UNKNOWN, cancellable, error);
    return opening->recording != NULL;
  }
  TnImport *import = tn_import_new(NULL, 0, error);
  g_atomic_pointer_set(&opening->import, import);
  if (import != NULL && tn_import_read_file(import, opening->path, FALSE, cancellable, error) &&
      tn_import_finish(import, error))
    opening->recording = tn_import_open_recording(import, TN_UNKNOWN, error);
  return opening->recording != NULL;
}

static double get_progress(gpointer data) {
  TnImport *import = g_atomic_pointer_get(&((Opening *)data)->import);
  return import != NULL ? tn_import_get_progress(import) : 0;
}

static void clear_opening(gpointer data) {
  Opening *opening = data;
  g_clear_pointer(&opening->recording, tn_recording_unref);
  g_clear_pointer(&opening->import, tn_import_free);
  g_clear_object(&opening->live);
  g_free(opening->path);
  g_free(opening->baseline_path);
}

static gboolean check_opened(TnWindow *self, const GError *error) {
  if (error != NULL)
    tn_show_error(self, _("Could Not Open the File"), error->message);
  return error == NULL;
}

static void compare_with(gpointer owner, const char *path);

static void on_opened(gpointer owner, gpointer data, const GError *error) {
  TnWindow *self = owner;
  Opening *opening = data;
  if (!check_opened(self, error))
    return;
  const TnOutline *outline = tn_recording_get_outline(opening->recording);
  tn_document_open(self->document, opening->path, opening->recording, NULL,
                   tn_outline_is_heap_only(outline)                ? "heap"
                   : outline->contents & TN_CONTENTS_SUMMARY_TABLE ? "summary-table"
                                                                   : "summary");
  tn_state_add_recent(opening->path);
  if (opening->baseline_path != NULL)
    compare_with(self, opening->baseline_path);
}

static char *dup_opening_title(const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  return g_strdup_printf(_("Opening “%s”"), name);
}

/* Two windows on one draft could discard it from under each other. */
static gboolean present_if_open(TnWindow *self, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  for (GList *each = gtk_application_get_windows(gtk_window_get_application(GTK_WINDOW(self)));
       each != NULL; each = each->next) {
    const TnDocument *document = TN_IS_WINDOW(each->data) ? TN_WINDOW(each->data)->document : NULL;
    if (document != NULL && document->is_draft && g_str_equal(document->path, absolute)) {
      gtk_window_present(each->data);
      return TRUE;
    }
  }
  return FALSE;
}

void tn_window_open_compared(TnWindow *self, const char *path, const char *baseline_path) {
  static const TnJobKind kind = {read_file, on_opened, clear_opening, get_progress};
  if (baseline_path == NULL && present_if_open(self, path))
    return;
  g_autofree char *title = dup_opening_title(path);
  Opening opening = {g_strdup(path), .baseline_path = g_strdup(baseline_path)};
  tn_window_start_opening(tn_window_get_vacant(self), title, &kind,
                          g_memdup2(&opening, sizeof opening));
}

static void open_path(TnWindow *self, const char *path) {
  tn_window_open_compared(self, path, NULL);
}

static void on_baseline_opened(gpointer owner, gpointer data, const GError *error) {
  TnWindow *self = owner;
  Opening *opening = data;
  if (!check_opened(self, error))
    return;
  g_autoptr(GError) failure = NULL;
  g_autoptr(TnRecording) baseline =
      tn_recording_open_counterpart(opening->recording, self->document->recording, &failure);
  if (!check_opened(self, failure))
    return;
  tn_document_set_baseline(self->document, baseline, opening->path);
  TnNavigator *navigator = self->document->navigator;
  if (tn_report_compares(tn_navigator_get_report(navigator)))
    return;
  const TnReport *compare = tn_report_find("compare");
  gboolean can_compare = compare != NULL && tn_document_can_show(self->document, compare);
  tn_navigator_go(navigator, can_compare ? compare : tn_report_find("diff"), NULL);
}

static void compare_with(gpointer owner, const char *path) {
  static const TnJobKind kind = {read_file, on_baseline_opened, clear_opening, get_progress};
  TnWindow *self = owner;
  g_autofree char *title = dup_opening_title(path);
  tn_activity_start(self->activities, title, &kind, self,
                    g_memdup2(&(Opening){g_strdup(path)}, sizeof(Opening)));
}

static void follow(gpointer owner, const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnLive) live = tn_live_new_for_log(path, &error);
  if (check_opened(owner, error))
    tn_document_open(tn_window_get_vacant(owner)->document, path, NULL, live, "timeline");
}

static gboolean open_process(gpointer data, GCancellable *cancellable, GError **error) {
  Opening *opening = data;
  g_autoptr(TnRecording) other = opening->recording;
  opening->recording = opening->live != NULL
                           ? tn_live_open_recording(opening->live, opening->pid, error)
                           : tn_recording_open_process(other, opening->pid, error);
  return opening->recording != NULL;
}

static void on_process_opened(gpointer owner, gpointer data, const GError *error) {
  if (check_opened(owner, error))
    tn_document_set_recording(TN_WINDOW(owner)->document, ((Opening *)data)->recording);
}

TN_DEFINE_ACTION(process_action, TnWindow) {
  static const TnJobKind kind = {open_process, on_process_opened, clear_opening};
  TnDocument *document = self->document;
  Opening opening = {.recording = tn_recording_ref(document->recording),
                     .pid = g_variant_get_int64(parameter)};
  if (tn_document_is_live(document)) {
    opening.live = g_object_ref(document->live);
    tn_live_choose_process(document->live, opening.pid);
  }
  tn_activity_start(self->activities, _("Opening the process"), &kind, self,
                    g_memdup2(&opening, sizeof opening));
}

TN_DEFINE_ACTION(open_action, TnWindow) {
  tn_choose_path(self, _("Open"), TN_CHOOSE_RECORDING, (TnPathChosen)open_path);
}

TN_DEFINE_ACTION(open_path_action, TnWindow) {
  open_path(self, g_variant_get_bytestring(parameter));
}

TN_DEFINE_ACTION(follow_action, TnWindow) {
  tn_choose_path(self, _("Follow a Growing Log"), TN_CHOOSE_RECORDING, follow);
}

TN_DEFINE_ACTION(compare_action, TnWindow) {
  tn_choose_path(self, _("Compare With an Earlier Recording"), TN_CHOOSE_RECORDING, compare_with);
}

TN_DEFINE_ACTION(stop_comparing_action, TnWindow) {
  tn_document_set_baseline(self->document, NULL, NULL);
}

static gboolean on_drop(TnWindow *self, const GValue *value) {
  gboolean opened = FALSE;
  for (const GSList *file = g_value_get_boxed(value); file != NULL; file = file->next)
    if (g_file_peek_path(file->data) != NULL) {
      open_path(self, g_file_peek_path(file->data));
      opened = TRUE;
    }
  return opened;
}

void tn_window_update_files(TnWindow *self) {
  TnRecording *recording = self->document->recording;
  tn_action_set_enabled(self, "compare", recording != NULL);
  tn_action_set_enabled(self, "stop-comparing", self->document->baseline != NULL);
  tn_action_set_enabled(self, "process", recording != NULL);
  if (recording != NULL)
    tn_action_set_state(self, "process",
                        g_variant_new_int64(tn_recording_get_outline(recording)->process.pid));
}

void tn_window_init_files(TnWindow *self) {
  static const GActionEntry entries[] = {
      {"open", open_action},
      {"open-path", open_path_action, "ay"},
      {"follow", follow_action},
      {"compare", compare_action},
      {"stop-comparing", stop_comparing_action},
      {"process", process_action, "x", "int64 0"},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  GtkDropTarget *target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
  g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self->stack), GTK_EVENT_CONTROLLER(target));
}
