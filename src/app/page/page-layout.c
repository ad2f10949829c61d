/* What the page shows: the chart, the table or figures, the notes, or else why there are none. */
#include "app/page/report-page-private.h"

#include <math.h>

#include "app/base/dialogs.h"
#include "app/base/state.h"
#include "app/page/figures.h"

enum { LONG_NOTES_BYTES = 250 }; /* which may not fit their lines */
enum { LEAST_CHART_HEIGHT = 120, SHORT_CHART_HEIGHT = 220 };

static TnShows get_shows(TnReportPage *self) {
  if (tn_chart_view_get_chart(self->chart_view) == NULL)
    return TN_SHOWS_TABLE;
  int chosen = tn_state_get_choice(self->shown->name);
  if (chosen > 0 && chosen <= (TN_SHOWS_CHART | TN_SHOWS_TABLE))
    return chosen;
  return self->shown->flags & TN_REPORT_CHART_FIRST ? TN_SHOWS_CHART
                                                    : TN_SHOWS_CHART | TN_SHOWS_TABLE;
}

/* A chart of a few bars leaves the rest to the table, until the user moves the divider. */
static void fit_divider(TnReportPage *self) {
  TnChart *chart = tn_chart_view_get_chart(self->chart_view);
  double height = chart != NULL ? ceil(tn_chart_measure_height(chart)) : INFINITY;
  gboolean is_short = height <= SHORT_CHART_HEIGHT;
  g_object_set(self->chart_view, "height-request", is_short ? (int)height : LEAST_CHART_HEIGHT,
               NULL);
  gtk_paned_set_resize_start_child(self->paned, !is_short);
}

static void arrange(TnReportPage *self) {
  fit_divider(self);
  TnShows shows = get_shows(self);
  gboolean has_chart = tn_chart_view_get_chart(self->chart_view) != NULL;
  gtk_widget_set_visible(gtk_paned_get_start_child(self->paned), (shows & TN_SHOWS_CHART) != 0);
  gtk_widget_set_visible(gtk_paned_get_end_child(self->paned), (shows & TN_SHOWS_TABLE) != 0);
  gtk_widget_set_visible(self->layout_box, has_chart);
  tn_action_set_state(self->actions, "show-chart", g_variant_new_boolean(shows & TN_SHOWS_CHART));
  tn_action_set_state(self->actions, "show-table", g_variant_new_boolean(shows & TN_SHOWS_TABLE));
  if (!(shows & TN_SHOWS_TABLE))
    tn_table_view_unselect(self->table_view);
  tn_report_page_update_choices(self);
  tn_report_page_update_tools(self);
}

/* Turning the last one off turns the other on. */
static void toggle(TnReportPage *self, TnShows which) {
  if (tn_chart_view_get_chart(self->chart_view) == NULL)
    return;
  TnShows shows = get_shows(self) ^ which;
  shows = shows != 0 ? shows : (TN_SHOWS_CHART | TN_SHOWS_TABLE) ^ which;
  tn_state_set_choice(self->shown->name, shows);
  arrange(self);
}

TN_DEFINE_ACTION(toggle_chart, TnReportPage) {
  toggle(self, TN_SHOWS_CHART);
}

TN_DEFINE_ACTION(toggle_table, TnReportPage) {
  toggle(self, TN_SHOWS_TABLE);
}

static gboolean is_incomplete(TnRecording *recording) {
  return recording != NULL && tn_recording_get_outline(recording)->losses[0] != NULL;
}

/* Keeps lines from breaking within an --option. */
static char *dup_markup(const char *sentences) {
  g_autofree char *escaped = g_markup_escape_text(sentences, -1);
  g_autoptr(GRegex) option = g_regex_new("--[a-z-]+", 0, 0, NULL);
  return g_regex_replace(option, escaped, -1, 0, "<span allow_breaks='false'>\\0</span>", 0, NULL);
}

static void show_notes(TnReportPage *self) {
  g_auto(GStrv) notes = self->table != NULL ? tn_table_dup_notes(self->table) : NULL;
  if (notes == NULL) {
    gtk_widget_set_visible(self->notes_box, FALSE);
    return;
  }
  g_autoptr(GString) text = g_string_new(NULL);
  for (char **note = notes; *note != NULL; note++) {
    g_autofree char *sentence = tn_dup_sentence(*note);
    g_string_append_printf(text, "%s%s", note == notes ? "" : " ", sentence);
  }
  gboolean warns = tn_table_is_estimated(self->table) || is_incomplete(self->request.recording) ||
                   (tn_report_compares(self->shown) && is_incomplete(self->request.baseline));
  /* With nothing to list, the notes say why, and belong where the eye is. */
  gboolean explains = !warns && text->len > 0 && tn_table_get_n_rows(self->table) == 0 &&
                      (get_shows(self) & TN_SHOWS_TABLE);
  g_autofree char *markup = dup_markup(text->str);
  gtk_label_set_markup(self->empty_notes, explains ? markup : "");
  gtk_widget_set_visible(GTK_WIDGET(self->empty_notes), explains);
  gtk_widget_set_visible(self->notes_box, text->len > 0 && !explains);
  gtk_label_set_markup(self->notes, markup);
  gtk_widget_set_tooltip_text(self->notes_box, text->len > LONG_NOTES_BYTES ? text->str : NULL);
  tn_widget_set_class(self->notes_box, "caution", warns);
  gtk_box_reorder_child_after(GTK_BOX(self), self->notes_box,
                              warns ? GTK_WIDGET(self->find_bar) : GTK_WIDGET(self->stack));
  gtk_image_set_from_icon_name(self->notes_icon,
                               warns ? "dialog-warning-symbolic" : "help-about-symbolic");
}

static void show_table(TnReportPage *self, gboolean is_same_view) {
  gboolean has_rows = self->table != NULL && tn_table_get_n_rows(self->table) > 0;
  gboolean is_record = has_rows && tn_table_is_record(self->table);
  if (!has_rows && is_same_view)
    tn_table_view_set_aside(self->table_view);
  else
    tn_table_view_set_table(self->table_view, has_rows && !is_record ? self->table : NULL,
                            self->shown);
  adw_bin_set_child(self->figures, is_record ? tn_figures_new(self->table) : NULL);
  if (self->table != NULL && !has_rows) {
    g_autoptr(GArray) chips = tn_document_list_chips(self->document);
    gtk_widget_set_visible(self->clear_button, chips->len > 0);
  }
  tn_stack_show(self->table_stack, !has_rows ? "empty" : is_record ? "figures" : "rows");
}

static void set_contents(TnReportPage *self, TnTable *table, TnChart *chart, gboolean is_update) {
  tn_table_view_unselect(self->table_view);
  g_clear_pointer(&self->table, tn_table_unref);
  self->table = table != NULL ? tn_table_ref(table) : NULL;
  gboolean is_same_view = self->shown == self->report && self->request.recording != NULL;
  self->shown = self->report;
  tn_chart_view_set_chart(self->chart_view, chart, is_update);
  show_table(self, is_same_view);
  show_notes(self);
  if (table != NULL && g_str_equal(self->shown->name, TN_WHO_ALLOCATED_VIEW))
    tn_allocators_view_load(self->allocators, self->document, NULL, TRUE);
  else
    tn_allocators_view_clear(self->allocators);
  arrange(self);
}

void tn_report_page_show_result(TnReportPage *self, TnTable *table, TnChart *chart,
                                gboolean is_update) {
  set_contents(self, table, chart, is_update);
  g_autofree char *name = g_strdup_printf(_("Chart: %s"), _(self->shown->title));
  tn_widget_set_accessible_label(self->chart_view, name);
  tn_stack_show(self->stack, "report");
  if (self->wants_focus && (get_shows(self) & TN_SHOWS_CHART))
    gtk_widget_grab_focus(GTK_WIDGET(self->chart_view));
}

/* Without a `title`, shows a spinner. */
void tn_report_page_show_status(TnReportPage *self, const char *icon, const char *title,
                                const char *message, const char *button, const char *action) {
  set_contents(self, NULL, NULL, FALSE);
  tn_stack_show(self->stack, title != NULL ? "status" : "busy");
  g_autofree char *markup = message != NULL ? dup_markup(message) : NULL;
  adw_status_page_set_icon_name(self->status, icon);
  adw_status_page_set_title(self->status, title != NULL ? title : "");
  adw_status_page_set_description(self->status, markup);
  gtk_widget_set_visible(GTK_WIDGET(self->status_button), button != NULL);
  gtk_button_set_label(self->status_button, button != NULL ? button : "");
  gtk_actionable_set_action_name(GTK_ACTIONABLE(self->status_button), action);
}

void tn_report_page_show_error(TnReportPage *self, const GError *error) {
  const TnOutline *outline = tn_recording_get_outline(self->request.recording);
  g_autofree char *message = tn_dup_sentence(error->message);
  gboolean can_snapshot = tn_document_is_live(self->document) && self->document->live->session;
  if ((self->report->flags & TN_REPORT_NEEDS_BASELINE) && self->request.baseline == NULL)
    tn_report_page_show_status(self, "view-dual-symbolic", _("Nothing to Compare With"),
                               _("Choose an earlier recording to see what has changed since."),
                               _("_Compare With…"), "win.compare");
  else if (!g_error_matches(error, TN_ERROR, TN_ERROR_ABSENT))
    tn_report_page_show_status(self, "dialog-warning-symbolic", _("Could Not Show This View"),
                               message, NULL, NULL);
  else if (can_snapshot && (self->report->needs & TN_CONTENTS_SNAPSHOTS) &&
           outline->n_snapshots < 2)
    tn_report_page_show_status(self, "camera-photo-symbolic",
                               outline->n_snapshots == 0 ? _("No Snapshot Yet")
                                                         : _("Only One Snapshot So Far"),
                               _("A snapshot holds every live object, and what keeps it alive."),
                               _("Show _Heap Now"), "win.show-heap-now");
  else
    tn_report_page_show_status(self, "tn-chart-symbolic", _("Not in This Recording"), message, NULL,
                               NULL);
}

static void on_rows_shown(TnReportPage *self) {
  if (self->wants_focus && (get_shows(self) & TN_SHOWS_TABLE))
    tn_table_view_focus(self->table_view);
  self->wants_focus = FALSE;
}

void tn_report_page_init_layout(TnReportPage *self) {
  static const GActionEntry entries[] = {
      {"show-chart", toggle_chart, NULL, "true"},
      {"show-table", toggle_table, NULL, "true"},
  };
  g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
  g_signal_connect_swapped(self->table_view, "ordered", G_CALLBACK(on_rows_shown), self);
  tn_table_view_add_menus(self->table_view, self->columns_section);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "columns",
                                 tn_table_view_get_column_actions(self->table_view));
}
