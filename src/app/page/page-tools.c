/* Find, zoom, copy and save, for whatever the page shows. */
#include "app/page/report-page-private.h"

#include <errno.h>

#include "analysis/table-output.h"
#include "app/base/activity.h"
#include "app/base/dialogs.h"
#include "util/output-file.h"

enum { MAX_COPIED_ROWS = 1000 };

static gboolean shows_chart(TnReportPage *self) {
  return tn_chart_view_get_chart(self->chart_view) != NULL &&
         gtk_widget_is_visible(GTK_WIDGET(self->chart_view));
}

static gboolean shows_rows(TnReportPage *self) {
  return self->table != NULL && !tn_table_is_record(self->table) &&
         gtk_widget_is_visible(GTK_WIDGET(self->table_view));
}

static void show_count(TnReportPage *self, guint count) {
  g_autofree char *text = g_strdup_printf(ngettext("%u match", "%u matches", count), count);
  gboolean has_text = *gtk_editable_get_text(self->find_entry) != '\0';
  gtk_label_set_text(self->find_count, has_text ? text : "");
  tn_widget_set_class(self->find_entry, "error", has_text && count == 0);
}

static void on_ordered(TnReportPage *self) {
  if (shows_rows(self))
    show_count(self, tn_table_view_get_order(self->table_view)->n_matches);
}

static void find(TnReportPage *self) {
  const char *text = gtk_editable_get_text(self->find_entry);
  guint count = tn_chart_view_find(self->chart_view, text);
  tn_table_view_find(self->table_view, text);
  if (!shows_rows(self))
    show_count(self, count);
}

static void on_find_activate(TnReportPage *self) {
  if (shows_rows(self))
    tn_table_view_enter(self->table_view);
  else
    find(self);
}

TN_DEFINE_ACTION(find_action, TnReportPage) {
  gtk_search_bar_set_search_mode(self->find_bar, TRUE);
  gtk_widget_grab_focus(GTK_WIDGET(self->find_entry));
}

TN_DEFINE_ACTION(find_next_action, TnReportPage) {
  find(self);
}

TN_DEFINE_ACTION(focus_action, TnReportPage) {
  if (shows_chart(self) && !gtk_widget_has_focus(GTK_WIDGET(self->chart_view)))
    gtk_widget_grab_focus(GTK_WIDGET(self->chart_view));
  else if (shows_rows(self))
    tn_table_view_enter(self->table_view);
}

TN_DEFINE_ACTION(zoom_in_action, TnReportPage) {
  tn_chart_view_zoom(self->chart_view, 1.5);
}

TN_DEFINE_ACTION(zoom_out_action, TnReportPage) {
  tn_chart_view_zoom(self->chart_view, 1 / 1.5);
}

TN_DEFINE_ACTION(zoom_fit_action, TnReportPage) {
  tn_chart_view_zoom(self->chart_view, 0);
}

TN_DEFINE_ACTION(copy_image_action, TnReportPage) {
  g_autoptr(GdkTexture) texture = tn_chart_view_new_texture(self->chart_view);
  gdk_clipboard_set_texture(gtk_widget_get_clipboard(GTK_WIDGET(self)), texture);
  tn_toast(self, _("Copied"));
}

/* Writes the table as CSV, or as text for the clipboard. */
typedef struct {
  TnTable *table;
  char *path; /* NULL for the clipboard */
  char *text;
} Output;

static gboolean write_table(gpointer data, GCancellable *cancellable, GError **error) {
  Output *output = data;
  size_t length = 0;
  FILE *out = open_memstream(&output->text, &length);
  if (out != NULL)
    tn_table_write(output->table, output->path != NULL ? TN_FORMAT_CSV : TN_FORMAT_TABLE,
                   MAX_COPIED_ROWS, out);
  if (out == NULL || fclose(out) != 0)
    return tn_fail(error, TN_ERROR_FAILED, "%s", g_strerror(errno));
  return !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         (output->path == NULL || tn_write_private_file(output->path, output->text, length, error));
}

static void on_written(gpointer owner, gpointer data, const GError *error) {
  const Output *output = data;
  if (error != NULL || output->path != NULL)
    tn_announce_saved(owner, output->path, error);
  else
    tn_copy_text(owner, output->text);
}

static void clear_output(gpointer data) {
  Output *output = data;
  tn_table_unref(output->table);
  g_free(output->path);
  free(output->text);
}

static void save_table(gpointer owner, const char *path) {
  static const TnJobKind kind = {write_table, on_written, clear_output};
  TnReportPage *self = owner;
  if (self->table == NULL)
    return;
  Output output = {tn_table_ref(self->table), g_strdup(path)};
  tn_activity_start(self->activities, _("Writing the table"), &kind, self,
                    g_memdup2(&output, sizeof output));
}

typedef struct {
  cairo_surface_t *recorded;
  char *path;
} Image;

static gboolean write_image(gpointer data, GCancellable *cancellable, GError **error) {
  const Image *image = data;
  return tn_chart_save_recorded(image->recorded, image->path, error);
}

static void on_image_written(gpointer owner, gpointer data, const GError *error) {
  tn_announce_saved(owner, ((const Image *)data)->path, error);
}

static void clear_image(gpointer data) {
  Image *image = data;
  cairo_surface_destroy(image->recorded);
  g_free(image->path);
}

/* At the size on screen, so that the picture is what the user sees. */
static void save_image(gpointer owner, const char *path) {
  static const TnJobKind kind = {write_image, on_image_written, clear_image};
  TnReportPage *self = owner;
  GtkWidget *widget = GTK_WIDGET(self->chart_view);
  TnPalette palette = tn_palette_for_window();
  if (!shows_chart(self))
    return;
  Image image = {tn_chart_record(tn_chart_view_get_chart(self->chart_view),
                                 gtk_widget_get_width(widget), gtk_widget_get_height(widget),
                                 &palette),
                 g_strdup(path)};
  tn_activity_start(self->activities, _("Saving the chart"), &kind, self,
                    g_memdup2(&image, sizeof image));
}

static void choose_output(TnReportPage *self, const char *title, const char *suffix,
                          TnPathChosen chosen) {
  g_autofree char *name = g_strconcat(self->document->title, "-", self->shown->name, suffix, NULL);
  tn_choose_save_path(self, title, name, chosen);
}

TN_DEFINE_ACTION(copy_table_action, TnReportPage) {
  save_table(self, NULL);
}

TN_DEFINE_ACTION(save_table_action, TnReportPage) {
  choose_output(self, _("Save Table as CSV"), ".csv", save_table);
}

TN_DEFINE_ACTION(save_image_action, TnReportPage) {
  choose_output(self, _("Save Chart as PNG, SVG or PDF"), ".png", save_image);
}

void tn_report_page_update_tools(TnReportPage *self) {
  static const char *const of_charts[] = {"zoom-in", "zoom-out", "zoom-fit", "copy-image",
                                          "save-image"};
  TnChart *chart = tn_chart_view_get_chart(self->chart_view);
  for (gsize i = 0; i < G_N_ELEMENTS(of_charts); i++)
    tn_action_set_enabled(self->actions, of_charts[i], shows_chart(self));
  tn_action_set_enabled(self->actions, "copy-table", self->table != NULL);
  tn_action_set_enabled(self->actions, "save-table", self->table != NULL);
  tn_action_set_enabled(self->actions, "find",
                        shows_rows(self) ||
                            (shows_chart(self) && tn_chart_get_abilities(chart) & TN_CHART_FINDS));
  if (gtk_search_bar_get_search_mode(self->find_bar))
    find(self);
}

static void end_find(TnReportPage *self) {
  gtk_search_bar_set_search_mode(self->find_bar, FALSE);
  gtk_editable_set_text(self->find_entry, "");
  tn_table_view_find(self->table_view, "");
}

void tn_report_page_init_tools(TnReportPage *self) {
  static const GActionEntry entries[] = {
      {"find", find_action},
      {"find-next", find_next_action},
      {"focus-view", focus_action},
      {"zoom-in", zoom_in_action},
      {"zoom-out", zoom_out_action},
      {"zoom-fit", zoom_fit_action},
      {"copy-image", copy_image_action},
      {"save-image", save_image_action},
      {"copy-table", copy_table_action},
      {"save-table", save_table_action},
  };
  g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
  gtk_search_bar_connect_entry(self->find_bar, self->find_entry);
  g_object_connect(self->find_entry, "swapped-signal::search-changed", find, self,
                   "swapped-signal::activate", on_find_activate, self, NULL);
  g_signal_connect_swapped(self->table_view, "ordered", G_CALLBACK(on_ordered), self);
  g_signal_connect_object(self->document->navigator, "changed", G_CALLBACK(end_find), self,
                          G_CONNECT_SWAPPED);
}
