#include "app/base/dialogs.h"

#include "analysis/units.h"
#include "app/base/widgets.h"
#include "config.h"

static GtkWindow *get_window(gpointer widget) {
  return GTK_WINDOW(gtk_widget_get_root(widget));
}

static void on_path_response(GtkNativeDialog *dialog, int response, gpointer owner) {
  TnPathChosen chosen = g_object_get_data(G_OBJECT(dialog), "chosen");
  g_autoptr(GFile) file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
  if (response == GTK_RESPONSE_ACCEPT && file != NULL) {
    if (g_file_peek_path(file) != NULL)
      chosen(owner, g_file_peek_path(file));
    else
      tn_show_error(owner, _("Not a Local File"), _("Choose a file on this computer."));
  }
  g_object_set_data(owner, "file-chooser", NULL);
}

/* The chooser lives until it is answered, or as long as `owner`. */
static GtkFileChooser *new_chooser(gpointer owner, const char *title, GtkFileChooserAction action,
                                   TnPathChosen chosen) {
  GtkFileChooserNative *dialog =
      gtk_file_chooser_native_new(title, get_window(owner), action, NULL, NULL);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(dialog), TRUE);
  g_object_set_data(G_OBJECT(dialog), "chosen", chosen);
  g_object_set_data_full(owner, "file-chooser", dialog, g_object_unref);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_path_response), owner, 0);
  return GTK_FILE_CHOOSER(dialog);
}

static void add_filter(GtkFileChooser *chooser, const char *name, const char *patterns) {
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
  g_auto(GStrv) each = g_strsplit(patterns, " ", -1);
  gtk_file_filter_set_name(filter, name);
  for (char **pattern = each; *pattern != NULL; pattern++)
    gtk_file_filter_add_pattern(filter, *pattern);
  gtk_file_chooser_add_filter(chooser, filter);
}

void tn_choose_path(gpointer owner, const char *title, TnChooseKind kind, TnPathChosen chosen) {
  GtkFileChooser *chooser =
      new_chooser(owner, title,
                  kind == TN_CHOOSE_FOLDER ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                           : GTK_FILE_CHOOSER_ACTION_OPEN,
                  chosen);
  if (kind == TN_CHOOSE_RECORDING) {
    add_filter(chooser, _("Recordings, Logs and Traces"),
               "*.tenure *.tjournal *.log *.gcdump *.nettrace *.netperf *.etl *.zip "
               "*.diagsession *.vspx *.cab *.gz *.csv *.xml");
    add_filter(chooser, _("All Files"), "*");
  }
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void tn_choose_save_path(gpointer owner, const char *title, const char *name, TnPathChosen chosen) {
  GtkFileChooser *chooser = new_chooser(owner, title, GTK_FILE_CHOOSER_ACTION_SAVE, chosen);
  g_autofree char *plain = g_strdelimit(g_strdup(name), "/", '-');
  gtk_file_chooser_set_current_name(chooser, plain);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

typedef struct {
  TnAnswered answered;
  GtkWidget *owner; /* weak */
  char *id;
  GtkWidget *extra;
} Reply;

static gboolean pass_on(gpointer data) {
  g_autofree Reply *reply = data;
  GtkWidget *owner = reply->owner;
  g_clear_weak_pointer(&reply->owner);
  if (owner != NULL)
    reply->answered(owner, reply->id, reply->extra);
  g_clear_object(&reply->extra);
  g_free(reply->id);
  return G_SOURCE_REMOVE;
}

/* An answer may close the parent window, which the dialog must not outlive: so it waits until the
 * dialog is gone. */
static void on_answer(AdwMessageDialog *dialog, const char *id, gpointer owner) {
  if (g_str_equal(id, "close"))
    return;
  Reply *reply = g_new0(Reply, 1);
  reply->answered = g_object_get_data(G_OBJECT(dialog), "answered");
  reply->id = g_strdup(id);
  g_set_weak_pointer(&reply->owner, owner);
  g_set_object(&reply->extra, adw_message_dialog_get_extra_child(dialog));
  g_idle_add(pass_on, reply);
}

static AdwMessageDialog *new_message(gpointer owner, const char *heading, const char *body,
                                     const char *close_label) {
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(get_window(owner), heading, body));
  gtk_window_set_title(GTK_WINDOW(dialog), heading);
  adw_message_dialog_add_response(dialog, "close", close_label);
  return dialog;
}

void tn_ask(gpointer owner, const char *heading, const char *body, GtkWidget *extra,
            const TnAnswer *answers, TnAnswered answered) {
  AdwMessageDialog *dialog = new_message(owner, heading, body, _("_Cancel"));
  for (const TnAnswer *answer = answers; answer->id != NULL; answer++) {
    adw_message_dialog_add_response(dialog, answer->id, _(answer->label));
    adw_message_dialog_set_response_appearance(dialog, answer->id, answer->appearance);
    adw_message_dialog_set_default_response(dialog, answer->id);
  }
  adw_message_dialog_set_extra_child(dialog, extra);
  g_object_set_data(G_OBJECT(dialog), "answered", answered);
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), owner, 0);
  gtk_window_present(GTK_WINDOW(dialog));
  if (extra != NULL)
    gtk_widget_grab_focus(extra);
}

void tn_show_error(gpointer owner, const char *heading, const char *message) {
  g_autofree char *sentence = tn_dup_sentence(message);
  gtk_window_present(GTK_WINDOW(new_message(owner, heading, sentence, _("_Close"))));
}

void tn_announce_saved(gpointer owner, const char *path, const GError *error) {
  if (error != NULL) {
    tn_show_error(owner, _("Could Not Save"), error->message);
    return;
  }
  g_autofree char *name = g_filename_display_basename(path);
  tn_toast(owner, _("Saved “%s”"), name);
}

void tn_show_about(GtkWindow *parent) {
  adw_show_about_window(parent, "application-name", "Tenure", "application-icon", TN_APP_ID,
                        "version", TN_VERSION, "license-type", GTK_LICENSE_MIT_X11, "comments",
                        _("A heap and garbage collection analyzer for .NET"), NULL);
}

void tn_dialog_class_init(GtkWidgetClass *class, const char *resource) {
  gtk_widget_class_set_template_from_resource(class, resource);
  gtk_widget_class_add_binding_action(class, GDK_KEY_Escape, 0, "window.close", NULL);
}

char *tn_dup_sentence(const char *message) {
  g_autofree char *valid = g_utf8_make_valid(message, -1);
  gboolean is_ended =
      tn_has_full_stop(valid) || g_str_has_suffix(valid, "?") || g_str_has_suffix(valid, "？");
  /* Translators: ends a message with a full stop. */
  char *sentence = g_strdup_printf(is_ended ? "%s" : _("%s."), valid);
  /* A first word with more than letters in it is a name, whose case matters. */
  if (sentence[strspn(sentence, "abcdefghijklmnopqrstuvwxyz")] == ' ')
    sentence[0] = g_ascii_toupper(sentence[0]);
  return sentence;
}
