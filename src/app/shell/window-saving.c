/* Save As, exports, and what must be settled before the window closes. */
#include "app/shell/window-private.h"

#include "exports/export.h"

typedef struct {
  char *path;
  TnRequest request;
  const TnExport *format; /* NULL for the recording itself */
  gboolean is_draft;
  TnRecording *saved;
  int permille; /* atomic */
} Saving;

static double get_progress(gpointer data) {
  return g_atomic_int_get(&((Saving *)data)->permille) / 1000.0;
}

static gboolean copy_recording(Saving *saving, GCancellable *cancellable, GError **error) {
  TnRecording *recording = saving->request.recording;
  g_autoptr(GFile) source = g_file_new_for_path(tn_recording_get_path(recording));
  g_autoptr(GFile) target = g_file_new_for_path(saving->path);
  if (!tn_recording_save_copy(recording, saving->path, &saving->permille, cancellable, error))
    return FALSE;
  saving->saved =
      tn_recording_open(saving->path, tn_recording_get_outline(recording)->process.pid, error);
  if (saving->saved != NULL && saving->is_draft && !g_file_equal(source, target))
    tn_recording_mark_temporary(recording, FALSE);
  return saving->saved != NULL;
}

static gboolean save(gpointer data, GCancellable *cancellable, GError **error) {
  Saving *saving = data;
  TnQuery query = tn_request_get_query(&saving->request, cancellable);
  return saving->format != NULL ? tn_export_save(saving->format, &query, saving->path, TRUE, error)
                                : copy_recording(saving, cancellable, error);
}

static void on_saved(gpointer owner, gpointer data, const GError *error) {
  TnWindow *self = owner;
  Saving *saving = data;
  tn_announce_saved(self, saving->path, error);
  if (saving->saved == NULL)
    return;
  tn_document_set_recording(self->document, saving->saved);
  tn_document_set_path(self->document, saving->path);
  tn_state_add_recent(saving->path);
  if (self->closing == TN_CLOSE_SAVING)
    gtk_window_destroy(GTK_WINDOW(self));
}

static void clear_saving(gpointer data) {
  Saving *saving = data;
  g_clear_pointer(&saving->saved, tn_recording_unref);
  tn_request_clear(&saving->request);
  g_free(saving->path);
}

static void start_saving(TnWindow *self, const char *path, const TnExport *format) {
  static const TnJobKind kind = {save, on_saved, clear_saving, get_progress};
  Saving saving = {g_strdup(path), tn_document_make_request(self->document, NULL), format,
                   self->document->is_draft};
  tn_recording_unref(saving.request.recording);
  saving.request.recording = tn_recording_ref(self->document->recording);
  tn_activity_start(self->activities, format != NULL ? _("Exporting") : _("Saving"), &kind, self,
                    g_memdup2(&saving, sizeof saving));
}

static void save_as(gpointer owner, const char *path) {
  start_saving(owner, path, NULL);
}

static void export_to(gpointer owner, const char *path) {
  start_saving(owner, path, g_object_get_data(owner, "export"));
}

static void choose_name(TnWindow *self, const char *title, const char *suffix,
                        TnPathChosen chosen) {
  g_autofree char *name = g_strconcat(self->document->title, suffix, NULL);
  tn_choose_save_path(self, title, name, chosen);
}

TN_DEFINE_ACTION(save_action, TnWindow) {
  self->closing = TN_CLOSE_NOT;
  choose_name(self, _("Save Recording As"), ".tenure", save_as);
}

TN_DEFINE_ACTION(export_action, TnWindow) {
  const TnExport *format = tn_export_find(g_variant_get_string(parameter, NULL));
  g_object_set_data(G_OBJECT(self), "export", (gpointer)format);
  if (format == NULL)
    return;
  g_autofree char *title = g_strdup_printf(_("Export: %s"), _(format->title));
  choose_name(self, title, format->suffix, export_to);
}

void tn_window_go_on_closing(TnWindow *self) {
  TnDocument *document = self->document;
  if (self->closing == TN_CLOSE_NOT || tn_document_is_live(document))
    return;
  if (self->closing == TN_CLOSE_SAVING && document->recording != NULL) {
    choose_name(self, _("Save Recording As"), ".tenure", save_as);
    return;
  }
  if (self->closing == TN_CLOSE_DISCARDING && document->is_draft && document->recording != NULL)
    tn_recording_mark_temporary(document->recording, FALSE);
  gtk_window_destroy(GTK_WINDOW(self));
}

static void begin_closing(TnWindow *self, TnClose how, gboolean end_program) {
  self->closing = how;
  if (self->document->live != NULL)
    tn_live_stop(self->document->live, end_program || self->is_sample);
  tn_window_go_on_closing(self);
}

void tn_window_close_unasked(TnWindow *self) {
  begin_closing(self, TN_CLOSE_UNASKED, FALSE);
}

void tn_window_finish_recording(TnWindow *self) {
  TnSession *session = self->document->live != NULL ? self->document->live->session : NULL;
  if (session == NULL)
    return;
  tn_session_stop(session);
  g_autoptr(GError) error = NULL;
  if (!tn_session_wait(session, &error))
    g_printerr("tenure-gui: %s\n", error->message);
  if (self->is_sample)
    tn_session_kill(session, FALSE);
}

static void on_close_answered(gpointer owner, const char *id, GtkWidget *end_check) {
  begin_closing(owner,
                g_str_equal(id, "save")      ? TN_CLOSE_SAVING
                : g_str_equal(id, "discard") ? TN_CLOSE_DISCARDING
                                             : TN_CLOSE_KEEPING,
                end_check != NULL && gtk_check_button_get_active(GTK_CHECK_BUTTON(end_check)));
}

gboolean tn_window_ask_before_closing(TnWindow *self) {
  static const TnAnswer for_draft[] = {{"discard", N_("_Discard"), ADW_RESPONSE_DESTRUCTIVE},
                                       {"save", N_("_Save As…"), ADW_RESPONSE_SUGGESTED},
                                       {NULL}};
  static const TnAnswer for_file[] = {{"stop", N_("_Stop and Close"), ADW_RESPONSE_SUGGESTED},
                                      {NULL}};
  TnDocument *document = self->document;
  gboolean is_recording = tn_document_is_live(document) && document->live->session != NULL;
  if (!document->is_draft && !is_recording)
    return FALSE;
  GtkWidget *end_check = NULL;
  if (document->live != NULL && tn_live_has_program(document->live) && !self->is_sample)
    end_check = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", _("_End the program too"),
                             "use-underline", TRUE, "halign", GTK_ALIGN_CENTER, NULL);
  tn_ask(self, document->is_draft ? _("Save the Recording?") : _("Stop Recording?"),
         !is_recording        ? _("It has not been saved, and is lost if you discard it.")
         : document->is_draft ? _("The program is still being recorded. Closing stops that.")
                              : _("What has been recorded so far stays in its file."),
         end_check, document->is_draft ? for_draft : for_file, on_close_answered);
  return TRUE;
}

static void update_exports(TnWindow *self, TnContents contents) {
  if (contents == self->export_contents)
    return;
  self->export_contents = contents;
  g_menu_remove_all(self->export_menu);
  for (const TnExport *const *format = tn_exports_get_all(); *format != NULL; format++)
    if ((*format)->needs == 0 || ((*format)->needs & contents))
      tn_menu_append_target(self->export_menu, _((*format)->title), "win.export",
                            g_variant_new_string((*format)->name));
}

void tn_window_update_saving(TnWindow *self) {
  TnRecording *recording = self->document->recording;
  tn_action_set_enabled(self, "save-as", recording != NULL && !tn_document_is_live(self->document));
  tn_action_set_enabled(self, "export", recording != NULL);
  if (recording != NULL)
    update_exports(self, tn_recording_get_outline(recording)->contents);
}

void tn_window_init_saving(TnWindow *self) {
  static const GActionEntry entries[] = {{"save-as", save_action}, {"export", export_action, "s"}};
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
}
