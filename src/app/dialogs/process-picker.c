#include "app/dialogs/process-picker.h"

#include "analysis/units.h"
#include "app/base/job.h"
#include "app/base/state.h"
#include "app/base/widgets.h"
#include "app/document/live.h"
#include "session/remote.h"

enum { REFRESH_SECONDS = 2 };

struct _TnProcessPicker {
  AdwWindow parent_instance;
  GtkStack *stack;
  GtkListBox *list;
  GtkEditable *search, *via;
  AdwStatusPage *notice;
  TnHost *host; /* NULL until it has answered */
  GtkWidget *buttons;
  TnRecordWanted wanted;
  GCancellable *listing, *asking;
  guint timer;
  guint32 snapshot_pid;
};

G_DEFINE_FINAL_TYPE(TnProcessPicker, tn_process_picker, ADW_TYPE_WINDOW)

static const TnTarget *get_target(GtkListBoxRow *row) {
  return g_object_get_data(G_OBJECT(row), "target");
}

static const char *describe_obstacle(const TnTarget *target) {
  switch (target->access) {
  case TN_TARGET_READY:
    return NULL;
  case TN_TARGET_NO_PERMISSION:
    return _("No permission");
  case TN_TARGET_DIAGNOSTICS_OFF:
    return _("Diagnostics are off");
  default:
    return _("Out of reach");
  }
}

static GtkWidget *new_row(const TnTarget *target) {
  g_autofree char *runtime =
      target->runtime[0] != '\0' ? g_strdup_printf(".NET %s · ", target->runtime) : g_strdup("");
  g_autofree char *title = g_strdup_printf("%s (%u)", target->name, target->pid);
  g_autofree char *subtitle =
      g_strdup_printf("%s%s%s · %s", runtime, target->user,
                      target->in_container ? _(" in a container") : "", target->command);
  AdwActionRow *row = tn_plain_row_new(title, subtitle);
  GtkWidget *note = tn_label_new("", "dim-label numeric", PANGO_ELLIPSIZE_NONE);
  adw_action_row_add_suffix(row, note);
  gtk_widget_set_tooltip_text(GTK_WIDGET(row), target->command);
  g_object_set_data(G_OBJECT(row), "note", note);
  g_object_set_data_full(G_OBJECT(row), "target", g_memdup2(target, sizeof *target), g_free);
  return GTK_WIDGET(row);
}

static void update_note(GtkListBoxRow *row, const TnTarget *target) {
  g_autofree char *size = tn_format_bytes(target->resident_bytes);
  const char *obstacle = describe_obstacle(target);
  gtk_label_set_text(g_object_get_data(G_OBJECT(row), "note"), obstacle != NULL ? obstacle : size);
}

static void on_search(TnProcessPicker *self);

static gboolean refresh(gpointer data);

typedef struct {
  char *via;
  TnHost *host;
  TnTarget *targets;
  size_t count;
} Listing;

static gboolean list_targets(gpointer data, GCancellable *cancellable, GError **error) {
  Listing *listing = data;
  if (listing->host == NULL)
    listing->host =
        tn_host_connect(*listing->via != '\0' ? listing->via : NULL, cancellable, error);
  if (listing->host == NULL)
    return FALSE;
  TnFailure failure;
  gboolean listed = listing->host->list(listing->host, &listing->targets, &listing->count,
                                        g_cancellable_get_fd(cancellable), &failure);
  g_cancellable_release_fd(cancellable);
  return listed || tn_session_fail(error, &failure);
}

static void show_notice(TnProcessPicker *self, const char *title, const char *description) {
  g_autofree char *markup = g_markup_escape_text(description, -1);
  adw_status_page_set_title(self->notice, title);
  adw_status_page_set_description(self->notice, markup);
  tn_stack_show(self->stack, "empty");
}

/* Both lists are in order of pid. Rows stay while their processes do, and so does the selection. */
static void show_targets(gpointer owner, gpointer data, const GError *error) {
  TnProcessPicker *self = owner;
  const Listing *listing = data;
  for (size_t i = 0; i <= listing->count; i++) {
    const TnTarget *target = i < listing->count ? &listing->targets[i] : NULL;
    GtkListBoxRow *row;
    while ((row = gtk_list_box_get_row_at_index(self->list, i)) != NULL &&
           (target == NULL || get_target(row)->pid < target->pid))
      gtk_list_box_remove(self->list, GTK_WIDGET(row));
    if (target == NULL)
      break;
    if (row == NULL || get_target(row)->pid != target->pid)
      gtk_list_box_insert(self->list, new_row(target), i);
    update_note(gtk_list_box_get_row_at_index(self->list, i), target);
  }
  if (gtk_list_box_get_selected_row(self->list) == NULL &&
      *gtk_editable_get_text(self->search) != '\0')
    on_search(self);
  if (error != NULL) {
    show_notice(self, _("Could Not List the Processes"), error->message);
    return;
  }
  if (listing->count > 0)
    tn_stack_show(self->stack, "list");
  else
    show_notice(self, _("No .NET Process Is Running"), _("One that starts will appear here."));
  if (self->host == NULL)
    self->host = tn_host_ref(listing->host);
  self->timer = g_timeout_add_seconds(REFRESH_SECONDS, refresh, self);
}

static void clear_listing(gpointer data) {
  Listing *listing = data;
  free(listing->targets);
  g_clear_pointer(&listing->host, tn_host_unref);
  g_free(listing->via);
}

static gboolean refresh(gpointer data) {
  static const TnJobKind kind = {list_targets, show_targets, clear_listing};
  TnProcessPicker *self = data;
  Listing listing = {tn_editable_dup_trimmed(self->via),
                     self->host != NULL ? tn_host_ref(self->host) : NULL};
  self->timer = 0;
  tn_job_start(&kind, self, g_memdup2(&listing, sizeof listing), tn_job_renew(&self->listing));
  return G_SOURCE_REMOVE;
}

static void leave_host(TnProcessPicker *self) {
  g_clear_handle_id(&self->timer, g_source_remove);
  tn_job_cancel(&self->listing);
  tn_job_cancel(&self->asking);
  g_clear_pointer(&self->host, tn_host_unref);
}

/* The rows go at once: their ids mean other processes on the next machine. */
static void on_via(TnProcessPicker *self) {
  g_autofree char *via = tn_editable_dup_trimmed(self->via);
  g_settings_set_string(tn_state_get(), "via", via);
  leave_host(self);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0)) != NULL;)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
  if (*via != '\0')
    show_notice(self, _("Connecting…"), via);
  refresh(self);
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static gboolean row_matches(GtkListBoxRow *row, gpointer data) {
  const char *text = gtk_editable_get_text(TN_PROCESS_PICKER(data)->search);
  return *text == '\0' || tn_text_find(get_target(row)->command, text) != NULL ||
         tn_text_find(adw_preferences_row_get_title(ADW_PREFERENCES_ROW(row)), text) != NULL;
}

/* Selects the process with the typed id, or else the only match, so that Enter takes no other. */
static void on_search(TnProcessPicker *self) {
  guint64 pid = 0;
  g_ascii_string_to_unsigned(gtk_editable_get_text(self->search), 10, 1, G_MAXUINT32, &pid, NULL);
  GtkListBoxRow *row, *match = NULL;
  guint n_matches = 0;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)) != NULL; i++)
    if (pid != 0 ? get_target(row)->pid == pid : row_matches(row, self)) {
      match = row;
      n_matches++;
    }
  gtk_list_box_invalidate_filter(self->list);
  gtk_list_box_select_row(self->list, n_matches == 1 ? match : NULL);
}

static void on_selected(TnProcessPicker *self, GtkListBoxRow *row) {
  gtk_widget_set_sensitive(self->buttons, row != NULL);
}

static void record(TnProcessPicker *self, TnVerb verb, guint32 pid) {
  g_autofree TnRecordOptions *options = g_new0(TnRecordOptions, 1);
  options->verb = verb;
  options->pid = pid;
  options->host = self->host;
  options->settings.allocations =
      verb == TN_VERB_ATTACH ? TN_RECORD_ALLOCATIONS_SAMPLED : TN_RECORD_ALLOCATIONS_OFF;
  self->wanted(gtk_window_get_transient_for(GTK_WINDOW(self)), options);
  gtk_window_destroy(GTK_WINDOW(self));
}

static void on_attach(TnProcessPicker *self) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  if (row != NULL)
    record(self, TN_VERB_ATTACH, get_target(row)->pid);
}

void tn_ask_about_snapshot(gpointer owner, const TnTargetStatus *status, TnAnswered answered) {
  static const TnAnswer answers[] = {{"take", N_("_Take Snapshot"), ADW_RESPONSE_SUGGESTED},
                                     {NULL}};
  g_autofree char *cost = tn_describe_snapshot_cost(status);
  tn_ask(owner, _("Take a Snapshot?"),
         cost != NULL ? cost : _("The program stands still while it is taken."), NULL, answers,
         answered);
}

typedef struct {
  TnHost *host;
  guint32 pid;
  TnTargetStatus status;
} Question;

static gboolean get_status(gpointer data, GCancellable *cancellable, GError **error) {
  Question *question = data;
  TnTarget target;
  TnFailure failure;
  TnHost *host = question->host;
  TnChannel cancel = g_cancellable_get_fd(cancellable);
  gboolean answered = host->find(host, question->pid, &target, cancel, &failure) &&
                      host->get_status(host, &target, &question->status, cancel, &failure);
  g_cancellable_release_fd(cancellable);
  return answered || tn_session_fail(error, &failure);
}

static void clear_question(gpointer data) {
  tn_host_unref(((Question *)data)->host);
}

static void on_snapshot_accepted(gpointer owner, const char *id, GtkWidget *extra) {
  record(owner, TN_VERB_SNAPSHOT, TN_PROCESS_PICKER(owner)->snapshot_pid);
}

static void on_status(gpointer owner, gpointer data, const GError *error) {
  const Question *question = data;
  TN_PROCESS_PICKER(owner)->snapshot_pid = question->pid;
  if (error != NULL)
    tn_show_error(owner, _("Could Not Take a Snapshot"), error->message);
  else
    tn_ask_about_snapshot(owner, &question->status, on_snapshot_accepted);
}

static void on_snapshot(TnProcessPicker *self) {
  static const TnJobKind kind = {get_status, on_status, clear_question};
  Question question = {tn_host_ref(self->host),
                       get_target(gtk_list_box_get_selected_row(self->list))->pid};
  tn_job_start(&kind, self, g_memdup2(&question, sizeof question), tn_job_renew(&self->asking));
}

void tn_process_picker_show(GtkWindow *parent, TnRecordWanted wanted) {
  TnProcessPicker *self = g_object_new(TN_TYPE_PROCESS_PICKER, "transient-for", parent, NULL);
  self->wanted = wanted;
  g_autofree char *via = g_settings_get_string(tn_state_get(), "via");
  gtk_editable_set_text(self->via, via);
  on_via(self);
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->search));
}

static void dispose(GObject *object) {
  TnProcessPicker *self = TN_PROCESS_PICKER(object);
  if (self->listing != NULL)
    g_signal_handlers_disconnect_by_data(self->list, self);
  leave_host(self);
  G_OBJECT_CLASS(tn_process_picker_parent_class)->dispose(object);
}

static void tn_process_picker_class_init(TnProcessPickerClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  tn_dialog_class_init(widget_class, TN_RESOURCE("process-picker.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnProcessPicker, stack);
  gtk_widget_class_bind_template_child(widget_class, TnProcessPicker, list);
  gtk_widget_class_bind_template_child(widget_class, TnProcessPicker, search);
  gtk_widget_class_bind_template_child(widget_class, TnProcessPicker, buttons);
  gtk_widget_class_bind_template_child(widget_class, TnProcessPicker, via);
  gtk_widget_class_bind_template_child(widget_class, TnProcessPicker, notice);
  gtk_widget_class_bind_template_callback(widget_class, on_via);
  gtk_widget_class_bind_template_callback(widget_class, on_search);
  gtk_widget_class_bind_template_callback(widget_class, on_selected);
  gtk_widget_class_bind_template_callback(widget_class, on_attach);
  gtk_widget_class_bind_template_callback(widget_class, on_snapshot);
}

static void tn_process_picker_init(TnProcessPicker *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_list_box_set_filter_func(self->list, row_matches, self, NULL);
}
