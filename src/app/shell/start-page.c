#include "app/shell/start-page.h"

#include "app/base/dialogs.h"
#include "app/base/job.h"
#include "app/base/state.h"
#include "app/base/widgets.h"
#include "app/document/document.h"

enum { N_RECENT_SHOWN = 5 };

struct _TnStartPage {
  AdwBin parent_instance;
  AdwActionRow *sample_row;
  GtkWidget *dotnet_notice, *recent_group;
  GtkListBox *recent_list;
  GCancellable *looking;
};

G_DEFINE_FINAL_TYPE(TnStartPage, tn_start_page, ADW_TYPE_BIN)

/* Files may lie on a slow disk, so a worker looks at them. */
typedef struct {
  GStrv uris;
  GPtrArray *found; /* of GFileInfo, with the file as their data */
  GError *sample_error;
} Survey;

static gboolean look_around(gpointer data, GCancellable *cancellable, GError **error) {
  Survey *survey = data;
  g_strfreev(tn_session_dup_sample_command(&survey->sample_error));
  for (char **uri = survey->uris; *uri != NULL && survey->found->len < N_RECENT_SHOWN; uri++) {
    g_autoptr(GFile) file = g_file_new_for_uri(*uri);
    GFileInfo *info = g_file_is_native(file)
                          ? g_file_query_info(file, "standard::display-name,standard::size",
                                              G_FILE_QUERY_INFO_NONE, cancellable, NULL)
                          : NULL;
    if (info == NULL)
      continue;
    g_object_set_data_full(G_OBJECT(info), "file", g_steal_pointer(&file), g_object_unref);
    g_ptr_array_add(survey->found, info);
  }
  return TRUE;
}

static char *describe_folder(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *drafts = tn_dup_drafts_folder();
  if (g_str_equal(folder, drafts))
    return g_strdup(_("Not saved yet"));
  g_autofree char *home = g_strconcat(g_get_home_dir(), "/", NULL);
  g_autofree char *shorter =
      g_str_has_prefix(path, home) ? g_strconcat("~", folder + strlen(home) - 1, NULL) : NULL;
  return g_filename_display_name(shorter != NULL ? shorter : folder);
}

static GtkWidget *new_recent_row(GFileInfo *info) {
  const char *path = g_file_peek_path(g_object_get_data(G_OBJECT(info), "file"));
  g_autofree char *folder = describe_folder(path);
  g_autofree char *size = g_format_size(g_file_info_get_size(info));
  AdwActionRow *row = tn_plain_row_new(g_file_info_get_display_name(info), folder);
  g_object_set(row, "activatable", TRUE, "action-target", g_variant_new_bytestring(path),
               "action-name", "win.open-path", NULL);
  adw_action_row_add_suffix(row, tn_label_new(size, "dim-label numeric", PANGO_ELLIPSIZE_NONE));
  return GTK_WIDGET(row);
}

static void show_survey(gpointer owner, gpointer data, const GError *error) {
  TnStartPage *self = owner;
  Survey *survey = data;
  tn_list_box_clear(self->recent_list);
  for (guint i = 0; i < survey->found->len; i++)
    gtk_list_box_append(self->recent_list, new_recent_row(survey->found->pdata[i]));
  gtk_widget_set_visible(self->recent_group, survey->found->len > 0);
  gtk_widget_set_sensitive(GTK_WIDGET(self->sample_row), survey->sample_error == NULL);
  gtk_widget_set_visible(self->dotnet_notice, survey->sample_error != NULL);
  if (survey->sample_error != NULL) {
    g_autofree char *sentence = tn_dup_sentence(survey->sample_error->message);
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(self->dotnet_notice)), sentence);
  }
}

static void clear_survey(gpointer data) {
  Survey *survey = data;
  g_strfreev(survey->uris);
  g_ptr_array_unref(survey->found);
  g_clear_error(&survey->sample_error);
}

static void refresh(TnStartPage *self) {
  static const TnJobKind kind = {look_around, show_survey, clear_survey};
  if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;
  Survey survey = {g_settings_get_strv(tn_state_get(), "recent-files"),
                   g_ptr_array_new_with_free_func(g_object_unref)};
  tn_job_start(&kind, self, g_memdup2(&survey, sizeof survey), tn_job_renew(&self->looking));
}

static void dispose(GObject *object) {
  tn_job_cancel(&TN_START_PAGE(object)->looking);
  G_OBJECT_CLASS(tn_start_page_parent_class)->dispose(object);
}

static void tn_start_page_class_init(TnStartPageClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("start-page.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnStartPage, sample_row);
  gtk_widget_class_bind_template_child(widget_class, TnStartPage, dotnet_notice);
  gtk_widget_class_bind_template_child(widget_class, TnStartPage, recent_group);
  gtk_widget_class_bind_template_child(widget_class, TnStartPage, recent_list);
}

static void tn_start_page_init(TnStartPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_after(self, "map", G_CALLBACK(refresh), NULL);
  g_signal_connect_object(tn_state_get(), "changed::recent-files", G_CALLBACK(refresh), self,
                          G_CONNECT_SWAPPED);
}
