/* Decides when a report is to be made, and makes it on a worker. */
#include "app/page/report-page-private.h"

#include "app/base/job.h"
#include "app/base/wrap-layout.h"

/* A quicker answer replaces the last one without a spinner between them. */
enum { SPINNER_DELAY_MS = 200, UPDATE_REST_FACTOR = 3 };

G_DEFINE_FINAL_TYPE(TnReportPage, tn_report_page, GTK_TYPE_BOX)

typedef struct {
  const TnReport *report;
  TnRequest request;
  gboolean is_update;
  gint64 start_us;
  TnTable *table;
  TnChart *chart;
} Load;

static gboolean make_report(gpointer data, GCancellable *cancellable, GError **error) {
  Load *load = data;
  TnQuery query = tn_request_get_query(&load->request, cancellable);
  load->table = tn_report_run(load->report, &query, error);
  g_autofree char *hint = load->table != NULL ? tn_query_explain_unmatched(&query) : NULL;
  if (hint != NULL)
    tn_table_add_note(load->table, "%s", hint);
  if (load->table != NULL && load->report->new_chart != NULL)
    load->chart = load->report->new_chart(&query, load->table, error);
  return *error == NULL;
}

static void stop_loading(TnReportPage *self) {
  tn_job_cancel(&self->loading);
  g_clear_handle_id(&self->spinner_timer, g_source_remove);
}

static void update(TnReportPage *self);

static void on_loaded(gpointer owner, gpointer data, const GError *error) {
  TnReportPage *self = owner;
  Load *load = data;
  gint64 now_us = g_get_monotonic_time();
  stop_loading(self);
  self->next_update_us = now_us + (now_us - load->start_us) * UPDATE_REST_FACTOR;
  if (load->is_update && tn_chart_view_is_dragging(self->chart_view))
    g_clear_pointer(&self->request.recording, tn_recording_unref); /* so that it is made again */
  else if (error != NULL)
    tn_report_page_show_error(self, error);
  else
    tn_report_page_show_result(self, load->table, g_steal_pointer(&load->chart), load->is_update);
  update(self);
}

static void clear_load(gpointer data) {
  Load *load = data;
  g_clear_pointer(&load->chart, tn_chart_free);
  g_clear_pointer(&load->table, tn_table_unref);
  tn_request_clear(&load->request);
}

static gboolean show_spinner(gpointer data) {
  TnReportPage *self = data;
  self->spinner_timer = 0;
  tn_report_page_show_status(self, NULL, NULL, NULL, NULL, NULL);
  return G_SOURCE_REMOVE;
}

static void start_loading(TnReportPage *self, gboolean is_update) {
  static const TnJobKind kind = {make_report, on_loaded, clear_load};
  stop_loading(self);
  tn_request_clear(&self->request);
  self->report = tn_navigator_get_report(self->document->navigator);
  self->request = tn_document_make_request(self->document, NULL);
  gtk_widget_set_visible(self->update_button, FALSE);
  self->wants_focus = !is_update && (gtk_widget_get_state_flags(GTK_WIDGET(self->stack)) &
                                     GTK_STATE_FLAG_FOCUS_WITHIN) != 0;
  if (self->report == NULL || self->request.recording == NULL) {
    show_spinner(self);
    return;
  }
  Load load = {self->report, tn_document_make_request(self->document, NULL), is_update,
               g_get_monotonic_time()};
  tn_job_start(&kind, self, g_memdup2(&load, sizeof load), tn_job_renew(&self->loading));
  if (!is_update)
    self->spinner_timer = g_timeout_add(SPINNER_DELAY_MS, show_spinner, self);
}

static void cancel_loading(TnReportPage *self) {
  stop_loading(self);
  tn_report_page_show_status(self, "process-stop-symbolic", _("Cancelled"), NULL, _("_Try Again"),
                             "win.update");
}

static guint get_process(TnRecording *recording) {
  return tn_recording_get_outline(recording)->process.id;
}

static gboolean is_same_question(TnReportPage *self, TnRecording *recording) {
  const TnRequest *asked = &self->request;
  TnNavigator *navigator = self->document->navigator;
  return self->report == tn_navigator_get_report(navigator) && asked->selection != NULL &&
         tn_selection_equal(asked->selection, tn_navigator_get_selection(navigator)) &&
         asked->baseline == self->document->baseline &&
         (asked->recording == NULL ||
          (recording != NULL && get_process(asked->recording) == get_process(recording)));
}

/* Newer data is shown unasked, unless that would take away rows that the user is working with. */
static void update(TnReportPage *self) {
  TnRecording *recording = tn_document_get_recording_for(self->document, self->report);
  if (!is_same_question(self, recording)) {
    start_loading(self, FALSE);
  } else if (recording != self->request.recording && self->loading == NULL) {
    gboolean is_live = tn_document_is_live(self->document);
    gboolean is_busy = gtk_widget_get_visible(GTK_WIDGET(self->context_menu)) ||
                       (is_live && tn_chart_view_is_dragging(self->chart_view));
    if (tn_table_view_is_in_use(self->table_view))
      gtk_widget_set_visible(self->update_button, TRUE);
    else if (!is_busy && (!is_live || g_get_monotonic_time() >= self->next_update_us))
      start_loading(self, self->table != NULL || self->request.recording != NULL);
  }
  tn_action_set_enabled(self->actions, "cancel-view", self->loading != NULL);
}

TN_DEFINE_ACTION(update_action, TnReportPage) {
  start_loading(self, self->table != NULL);
}

TN_DEFINE_ACTION(cancel_action, TnReportPage) {
  cancel_loading(self);
}

void tn_report_page_bind(TnReportPage *self, TnDocument *document, GActionMap *actions,
                         GtkBox *activities) {
  static const GActionEntry entries[] = {{"update", update_action}, {"cancel-view", cancel_action}};
  self->document = document;
  self->actions = actions;
  self->activities = activities;
  g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), self);
  tn_report_controls_bind(self->controls, document);
  tn_chip_bar_bind(self->chip_bar, document);
  tn_report_page_init_layout(self);
  tn_report_page_init_choices(self);
  tn_report_page_init_tools(self);
  tn_document_watch(document, G_CALLBACK(update), self);
}

static void dispose(GObject *object) {
  TnReportPage *self = TN_REPORT_PAGE(object);
  stop_loading(self);
  tn_request_clear(&self->request);
  g_clear_pointer(&self->table, tn_table_unref);
  G_OBJECT_CLASS(tn_report_page_parent_class)->dispose(object);
}

#define BIND(name) gtk_widget_class_bind_template_child(widget_class, TnReportPage, name)

static void tn_report_page_class_init(TnReportPageClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  g_type_ensure(TN_TYPE_ALLOCATORS_VIEW);
  g_type_ensure(TN_TYPE_CHART_VIEW);
  g_type_ensure(TN_TYPE_CHIP_BAR);
  g_type_ensure(TN_TYPE_REPORT_CONTROLS);
  g_type_ensure(TN_TYPE_TABLE_VIEW);
  g_type_ensure(TN_TYPE_WRAP_LAYOUT);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("report-page.ui"));
  BIND(controls);
  BIND(update_button);
  BIND(who_button);
  BIND(layout_box);
  BIND(chip_bar);
  BIND(find_bar);
  BIND(find_entry);
  BIND(find_count);
  BIND(notes_box);
  BIND(notes);
  BIND(empty_notes);
  BIND(notes_icon);
  BIND(allocators);
  BIND(row_allocators);
  BIND(stack);
  BIND(table_stack);
  BIND(status);
  BIND(status_button);
  BIND(paned);
  BIND(chart_view);
  BIND(table_view);
  BIND(figures);
  BIND(details);
  BIND(open_button);
  BIND(clear_button);
  BIND(details_title);
  BIND(details_lists);
  BIND(context_menu);
  BIND(columns_section);
  BIND(opens_section);
  BIND(show_in_menu);
}

static void tn_report_page_init(TnReportPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
