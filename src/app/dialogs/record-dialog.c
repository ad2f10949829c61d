#include "app/dialogs/record-dialog.h"

#include "app/base/dialogs.h"
#include "app/base/state.h"
#include "app/base/widgets.h"

struct _TnRecordDialog {
  AdwWindow parent_instance;
  GtkEditable *program, *arguments, *folder, *via, *environment, *include, *exclude;
  AdwExpanderRow *calls;
  AdwComboRow *allocations;
  GtkSwitch *snapshot_at_exit, *paused, *string_values;
  GtkLabel *problem;
  GtkWidget *record_button;
  TnRecordWanted wanted;
};

G_DEFINE_FINAL_TYPE(TnRecordDialog, tn_record_dialog, ADW_TYPE_WINDOW)

static gboolean is_remote(TnRecordDialog *self) {
  g_autofree char *via = tn_editable_dup_trimmed(self->via);
  return *via != '\0';
}

/* A remote command starts in the home folder, if it has one. */
static char *dup_path(TnRecordDialog *self, GtkEditable *entry) {
  g_autofree char *text = tn_editable_dup_trimmed(entry);
  return g_str_has_prefix(text, "~/")
             ? g_build_filename(is_remote(self) ? "." : g_get_home_dir(), text + 2, NULL)
             : g_steal_pointer(&text);
}

static gboolean add_words(GStrvBuilder *words, const char *text, GError **error) {
  g_auto(GStrv) parsed = NULL;
  if (text[strspn(text, " \t")] == '\0')
    return TRUE;
  if (!g_shell_parse_argv(text, NULL, &parsed, error))
    return FALSE;
  g_strv_builder_addv(words, (const char **)parsed);
  return TRUE;
}

/* An assembly or a project is given to `dotnet`. A whole command line is taken too. */
static GStrv dup_command(TnRecordDialog *self, GError **error) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *program = dup_path(self, self->program);
  gboolean is_one_word = strchr(program, ' ') == NULL || g_file_test(program, G_FILE_TEST_EXISTS);
  if (!is_one_word && !add_words(words, program, error))
    return NULL;
  if (is_one_word && g_str_has_suffix(program, ".dll"))
    g_strv_builder_add_many(words, "dotnet", program, NULL);
  else if (is_one_word && g_pattern_match_simple("*.??proj", program))
    g_strv_builder_add_many(words, "dotnet", "run", "--project", program, "--", NULL);
  else if (is_one_word)
    g_strv_builder_add(words, program);
  return add_words(words, gtk_editable_get_text(self->arguments), error) ? g_strv_builder_end(words)
                                                                         : NULL;
}

static GStrv dup_environment(TnRecordDialog *self, GError **error) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  if (!add_words(words, gtk_editable_get_text(self->environment), error))
    return NULL;
  g_auto(GStrv) variables = g_strv_builder_end(words);
  for (char **variable = variables; *variable != NULL; variable++)
    if (**variable == '=' || strchr(*variable, '=') == NULL) {
      g_set_error(error, G_SHELL_ERROR, G_SHELL_ERROR_FAILED,
                  _("“%s” is not of the form NAME=VALUE"), *variable);
      return NULL;
    }
  return g_steal_pointer(&variables);
}

/* The profiler takes them with nothing but a semicolon between. */
static void copy_patterns(GtkEditable *entry, char out[TN_SETTINGS_PATH_SIZE]) {
  g_auto(GStrv) patterns = g_strsplit(gtk_editable_get_text(entry), ";", -1);
  for (char **pattern = patterns; *pattern != NULL; pattern++)
    if (*g_strstrip(*pattern) != '\0') {
      g_strlcat(out, *out != '\0' ? ";" : "", TN_SETTINGS_PATH_SIZE);
      g_strlcat(out, *pattern, TN_SETTINGS_PATH_SIZE);
    }
}

static void on_record(TnRecordDialog *self) {
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) command = dup_command(self, &error);
  g_auto(GStrv) environment = command != NULL ? dup_environment(self, &error) : NULL;
  g_autofree char *folder = dup_path(self, self->folder);
  tn_label_show_text(self->problem, error != NULL ? error->message : NULL);
  if (error != NULL || !gtk_widget_get_sensitive(self->record_button))
    return;
  g_autofree TnRecordOptions *options = g_new0(TnRecordOptions, 1);
  g_autofree char *via = tn_editable_dup_trimmed(self->via);
  options->via = *via != '\0' ? via : NULL;
  options->command = command;
  options->environment = environment;
  options->folder = *folder != '\0' ? folder : NULL;
  options->settings.allocations = adw_combo_row_get_selected(self->allocations);
  options->settings.snapshot_at_exit = gtk_switch_get_active(self->snapshot_at_exit);
  options->settings.paused = gtk_switch_get_active(self->paused);
  options->settings.string_values = gtk_switch_get_active(self->string_values);
  options->settings.calls = adw_expander_row_get_enable_expansion(self->calls);
  if (options->settings.calls) {
    copy_patterns(self->include, options->settings.include);
    copy_patterns(self->exclude, options->settings.exclude);
  }
  self->wanted(gtk_window_get_transient_for(GTK_WINDOW(self)), options);
  gtk_window_destroy(GTK_WINDOW(self));
}

static void on_program_changed(TnRecordDialog *self) {
  g_autofree char *program = dup_path(self, self->program);
  gtk_widget_set_sensitive(self->record_button, *program != '\0');
}

static void set_program(gpointer owner, const char *path) {
  gtk_editable_set_text(TN_RECORD_DIALOG(owner)->program, path);
}

static void set_folder(gpointer owner, const char *path) {
  gtk_editable_set_text(TN_RECORD_DIALOG(owner)->folder, path);
}

static void choose_program(TnRecordDialog *self) {
  tn_choose_path(self, _("Choose a Program, Assembly or Project"), TN_CHOOSE_FILE, set_program);
}

static void choose_folder(TnRecordDialog *self) {
  tn_choose_path(self, _("Choose the Working Folder"), TN_CHOOSE_FOLDER, set_folder);
}

/* The environment and the consent to keep strings are not remembered: they may concern secrets. */
void tn_record_dialog_show(GtkWindow *parent, TnRecordWanted wanted) {
  TnRecordDialog *self = g_object_new(TN_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
  self->wanted = wanted;
  GSettings *state = tn_state_get();
  g_settings_bind(state, "program", self->program, "text", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(state, "arguments", self->arguments, "text", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(state, "folder", self->folder, "text", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(state, "via", self->via, "text", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(state, "allocations", self->allocations, "selected", G_SETTINGS_BIND_DEFAULT);
  g_settings_bind(state, "snapshot-at-exit", self->snapshot_at_exit, "active",
                  G_SETTINGS_BIND_DEFAULT);
  on_program_changed(self);
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->program));
}

static void tn_record_dialog_class_init(TnRecordDialogClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  tn_dialog_class_init(widget_class, TN_RESOURCE("record-dialog.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, program);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, arguments);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, folder);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, via);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, environment);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, allocations);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, calls);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, include);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, exclude);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, snapshot_at_exit);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, paused);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, string_values);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, problem);
  gtk_widget_class_bind_template_child(widget_class, TnRecordDialog, record_button);
  gtk_widget_class_bind_template_callback(widget_class, on_record);
  gtk_widget_class_bind_template_callback(widget_class, on_program_changed);
  gtk_widget_class_bind_template_callback(widget_class, choose_program);
  gtk_widget_class_bind_template_callback(widget_class, choose_folder);
}

static void tn_record_dialog_init(TnRecordDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  tn_widget_name_inner_controls(self);
}
