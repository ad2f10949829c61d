/* Steering a recording under way: Show Heap Now, pause, mark and stop. */
#include "app/shell/window-private.h"

#include "analysis/units.h"
#include "app/dialogs/process-picker.h"

/* A longer pause than this is not caused without a question. */
#define MAX_UNASKED_PAUSE_NS G_GINT64_CONSTANT(1000000000)

typedef struct {
  TnLive *live;
  gint64 pid;
  char *mark;       /* NULL to switch something on or off */
  const char *what; /* as for tn_live_note_switched */
  gboolean on;
  TnSnapshotTaken taken;
  TnRecording *recording;
} Command;

static gboolean can_steer(TnWindow *self) {
  TnLive *live = self->document->live;
  return live != NULL && live->session != NULL && live->state == TN_LIVE_RUNNING;
}

static Command *command_new(TnWindow *self) {
  TnLive *live = self->document->live;
  return g_memdup2(&(Command){g_object_ref(live), live->pid}, sizeof(Command));
}

static void clear_command(gpointer data) {
  Command *command = data;
  g_clear_pointer(&command->recording, tn_recording_unref);
  g_object_unref(command->live);
  g_free(command->mark);
}

void tn_window_announce_snapshot(TnWindow *self, const TnSnapshotTaken *taken) {
  const TnOutline *outline = tn_recording_get_outline(self->document->recording);
  if (taken->number == 0 || taken->number > outline->n_snapshots)
    return;
  const TnSnapshotInfo *info = &outline->snapshots[taken->number - 1];
  gint64 pause_ns = taken->pause_ns != 0 ? (gint64)taken->pause_ns : info->pause_ns;
  g_autofree char *size = tn_format_bytes(info->bytes);
  g_autofree char *pause = tn_format_time(pause_ns);
  g_autofree char *text =
      pause_ns != TN_UNKNOWN
          ? g_strdup_printf(_("Snapshot %u holds %s. The program paused for %s."), info->number,
                            size, pause)
          : g_strdup_printf(_("Snapshot %u holds %s."), info->number, size);
  tn_toast_long(self, text, info->number > 1 ? _("Show What Grew") : NULL, "diff");
}

static gboolean take_snapshot(gpointer data, GCancellable *cancellable, GError **error) {
  Command *command = data;
  if (tn_session_take_snapshot(command->live->session, command->pid, &command->taken, cancellable,
                               error))
    command->recording = tn_live_open_recording(command->live, command->pid, error);
  return command->recording != NULL;
}

static void on_snapshot(gpointer owner, gpointer data, const GError *error) {
  TnWindow *self = owner;
  Command *command = data;
  if (error != NULL) {
    tn_show_error(self, _("Could Not Take a Snapshot"), error->message);
    return;
  }
  if (self->document->live != command->live)
    return;
  g_autoptr(TnSelection) everything = tn_selection_new();
  if (tn_document_is_live(self->document) || self->document->recording == NULL)
    tn_document_set_recording(self->document, command->recording);
  tn_navigator_go(self->document->navigator, tn_report_find("heap"), everything);
  tn_window_announce_snapshot(self, &command->taken);
}

gboolean tn_window_show_heap_now(TnWindow *self) {
  static const TnJobKind kind = {take_snapshot, on_snapshot, clear_command};
  self->wants_snapshot = self->document->title == NULL && tn_window_is_busy(self);
  if (!can_steer(self))
    return self->wants_snapshot;
  g_autofree char *cost = tn_describe_snapshot_cost(&self->document->live->status);
  g_autofree char *title = g_strjoin("\n", _("Taking a snapshot"), cost, NULL);
  tn_activity_start(self->activities, title, &kind, self, command_new(self));
  return TRUE;
}

static void on_pause_accepted(gpointer owner, const char *id, GtkWidget *extra) {
  tn_window_show_heap_now(owner);
}

TN_DEFINE_ACTION(show_heap_action, TnWindow) {
  const TnTargetStatus *status = &self->document->live->status;
  if (status->expected_pause_ns > MAX_UNASKED_PAUSE_NS)
    tn_ask_about_snapshot(self, status, on_pause_accepted);
  else
    tn_window_show_heap_now(self);
}

static gboolean send_command(gpointer data, GCancellable *cancellable, GError **error) {
  Command *command = data;
  TnSession *session = command->live->session;
  if (command->mark != NULL)
    return tn_session_mark(session, command->mark, cancellable, error);
  if (command->what != NULL)
    return tn_session_switch(session, command->what, command->on, cancellable, error);
  return command->on ? tn_session_resume(session, cancellable, error)
                     : tn_session_pause(session, cancellable, error);
}

static void on_sent(gpointer owner, gpointer data, const GError *error) {
  Command *command = data;
  if (error != NULL)
    tn_show_error(owner, _("The Program Did Not Respond"), error->message);
  else if (command->mark != NULL)
    tn_toast(owner, _("Marked “%s”"), command->mark);
  else
    tn_live_note_switched(command->live, command->what, command->on);
}

static void start_command(TnWindow *self, const char *mark, const char *what, gboolean on) {
  static const TnJobKind kind = {send_command, on_sent, clear_command};
  Command *command = command_new(self);
  command->mark = g_strdup(mark);
  command->what = what;
  command->on = on;
  tn_activity_start(self->activities, _("Waiting for the program"), &kind, self, command);
}

TN_DEFINE_ACTION(pause_action, TnWindow) {
  start_command(self, NULL, NULL, tn_live_is_paused(self->document->live));
}

TN_DEFINE_ACTION(allocations_action, TnWindow) {
  start_command(self, NULL, TN_CONTROL_ALLOCATIONS, g_variant_get_boolean(parameter));
}

TN_DEFINE_ACTION(calls_action, TnWindow) {
  start_command(self, NULL, TN_CONTROL_CALLS, g_variant_get_boolean(parameter));
}

TN_DEFINE_ACTION(mark_action, TnWindow) {
  gtk_menu_button_popup(self->mark_button);
}

static void on_mark_entered(TnWindow *self) {
  self->n_marks++;
  g_autofree char *numbered = g_strdup_printf(_("Mark %u"), self->n_marks);
  const char *text = gtk_editable_get_text(self->mark_entry);
  if (can_steer(self))
    start_command(self, *text != '\0' ? text : numbered, NULL, FALSE);
  gtk_editable_set_text(self->mark_entry, "");
  gtk_menu_button_popdown(self->mark_button);
}

TN_DEFINE_ACTION(add_mark_action, TnWindow) {
  on_mark_entered(self);
}

static void on_stop_answered(gpointer owner, const char *id, GtkWidget *extra) {
  TnLive *live = TN_WINDOW(owner)->document->live;
  if (live != NULL)
    tn_live_stop(live, g_str_equal(id, "end"));
}

TN_DEFINE_ACTION(stop_action, TnWindow) {
  static const TnAnswer answers[] = {{"end", N_("_End the Program"), ADW_RESPONSE_DESTRUCTIVE},
                                     {"leave", N_("_Leave It Running"), ADW_RESPONSE_SUGGESTED},
                                     {NULL}};
  if (tn_live_has_program(self->document->live) && !self->is_sample)
    tn_ask(self, _("Stop Recording?"), _("The program can run on without being recorded."), NULL,
           answers, on_stop_answered);
  else
    tn_live_stop(self->document->live, TRUE);
}

TN_DEFINE_ACTION(kill_action, TnWindow) {
  tn_session_kill(self->document->live->session, TRUE);
}

/* Only a run that counts calls has two things to switch. */
static void update_switches(TnWindow *self) {
  TnLive *live = self->document->live;
  gboolean has_calls = can_steer(self) && live->status.calls != TN_CALLS_ABSENT;
  gtk_widget_set_visible(self->switches_button, has_calls);
  tn_widget_set_class(gtk_widget_get_parent(self->switches_button), "linked", has_calls);
  tn_action_set_enabled(self, "record-calls", has_calls);
  tn_action_set_enabled(self, "record-allocations",
                        has_calls && live->status.allocations != TN_RECORD_ALLOCATIONS_OFF);
  if (!has_calls)
    return;
  tn_action_set_state(self, "record-calls",
                      g_variant_new_boolean(live->status.calls == TN_CALLS_ON));
  tn_action_set_state(self, "record-allocations",
                      g_variant_new_boolean(tn_live_records_allocations(live)));
}

void tn_window_update_live(TnWindow *self) {
  static const char *const steering[] = {"show-heap-now", "pause", "mark", "add-mark"};
  TnLive *live = self->document->live;
  for (gsize i = 0; i < G_N_ELEMENTS(steering); i++)
    tn_action_set_enabled(self, steering[i], can_steer(self));
  tn_action_set_enabled(self, "stop", live != NULL && live->state == TN_LIVE_RUNNING);
  tn_action_set_enabled(self, "kill", live != NULL && tn_live_has_program(live));
  gtk_widget_set_visible(self->live_box, tn_document_is_live(self->document));
  update_switches(self);
  if (live == NULL)
    return;
  const char *pause = tn_live_is_paused(live) ? _("Resume Recording") : _("Pause Recording");
  g_autofree char *cost = tn_describe_snapshot_cost(&live->status);
  gtk_widget_set_visible(self->heap_button, live->session != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->pause_button), live->session != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->mark_button), live->session != NULL);
  /* Setting a tooltip again would keep it from ever appearing. */
  if (g_strcmp0(cost, gtk_widget_get_tooltip_text(self->heap_button)) != 0)
    gtk_widget_set_tooltip_text(self->heap_button, cost);
  if (g_strcmp0(pause, gtk_widget_get_tooltip_text(GTK_WIDGET(self->pause_button))) == 0)
    return;
  gtk_button_set_icon_name(self->pause_button, tn_live_is_paused(live)
                                                   ? "media-record-symbolic"
                                                   : "media-playback-pause-symbolic");
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->pause_button), pause);
  tn_widget_set_accessible_label(self->pause_button, pause);
}

void tn_window_init_live(TnWindow *self) {
  static const GActionEntry entries[] = {
      {"show-heap-now", show_heap_action},
      {"pause", pause_action},
      {"mark", mark_action},
      {"add-mark", add_mark_action},
      {"stop", stop_action},
      {"kill", kill_action},
      {"record-allocations", NULL, NULL, "true", allocations_action},
      {"record-calls", NULL, NULL, "true", calls_action},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  g_signal_connect_swapped(self->mark_entry, "activate", G_CALLBACK(on_mark_entered), self);
}
