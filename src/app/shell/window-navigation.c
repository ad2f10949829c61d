/* Moving between views, and changing the selection. */
#include "app/shell/window-private.h"

#include "app/dialogs/filter-dialog.h"
#include "app/dialogs/search-dialog.h"

enum { BUTTON_BACK = 8, BUTTON_FORWARD = 9 };

static TnNavigator *get_navigator(TnWindow *self) {
  return self->document->navigator;
}

TN_DEFINE_ACTION(show_view_action, TnWindow) {
  tn_navigator_go(get_navigator(self), tn_report_find(g_variant_get_string(parameter, NULL)), NULL);
}

TN_DEFINE_ACTION(show_measure_action, TnWindow) {
  const char *view;
  int measure;
  g_variant_get(parameter, "(&si)", &view, &measure);
  g_autoptr(TnSelection) link = tn_selection_new();
  if (measure >= 0 && measure < TN_N_MEASURES)
    tn_selection_set(link, TN_FACET_MEASURE, measure);
  tn_navigator_narrow(get_navigator(self), tn_report_find(view), link);
}

TN_DEFINE_ACTION(back_action, TnWindow) {
  tn_navigator_step(get_navigator(self), -1);
}

TN_DEFINE_ACTION(forward_action, TnWindow) {
  tn_navigator_step(get_navigator(self), 1);
}

TN_DEFINE_ACTION(previous_view_action, TnWindow) {
  tn_sidebar_step(self->sidebar, -1);
}

TN_DEFINE_ACTION(next_view_action, TnWindow) {
  tn_sidebar_step(self->sidebar, 1);
}

TN_DEFINE_ACTION(search_action, TnWindow) {
  tn_search_dialog_show(GTK_WINDOW(self), self->document);
}

TN_DEFINE_ACTION(filter_action, TnWindow) {
  tn_filter_dialog_show(GTK_WINDOW(self), self->document);
}

/* A facet, and its value as on the command line. */
TN_DEFINE_ACTION(set_filter_action, TnWindow) {
  int facet;
  const char *text;
  g_variant_get(parameter, "(i&s)", &facet, &text);
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(get_navigator(self), NULL);
  if (facet > TN_FACET_NONE && facet < TN_N_FACETS && self->document->recording != NULL &&
      tn_selection_parse(selection, facet, text, self->document->recording, NULL))
    tn_navigator_go(get_navigator(self), NULL, selection);
}

TN_DEFINE_ACTION(remove_filter_action, TnWindow) {
  int facet = g_variant_get_int32(parameter);
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(get_navigator(self), NULL);
  if (facet > TN_FACET_NONE && facet < TN_N_FACETS)
    tn_selection_remove_chip(selection, facet);
  tn_navigator_go(get_navigator(self), NULL, selection);
}

/* The measure, the snapshot and the options stay: they are not shown as filters. */
TN_DEFINE_ACTION(clear_filters_action, TnWindow) {
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(get_navigator(self), NULL);
  for (TnFacet facet = TN_FACET_NONE + 1; facet < TN_N_FACETS; facet++)
    if (facet != TN_FACET_MEASURE && facet != TN_FACET_SNAPSHOT)
      tn_selection_unset(selection, facet);
  tn_navigator_go(get_navigator(self), NULL, selection);
}

static void on_side_button(TnWindow *self, int n_press, double x, double y, GtkGesture *gesture) {
  guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));
  gboolean steps = button == BUTTON_BACK || button == BUTTON_FORWARD;
  gtk_gesture_set_state(gesture, steps ? GTK_EVENT_SEQUENCE_CLAIMED : GTK_EVENT_SEQUENCE_DENIED);
  if (steps)
    tn_navigator_step(get_navigator(self), button == BUTTON_BACK ? -1 : 1);
}

static const GActionEntry entries[] = {
    {"show-view", show_view_action, "s"},
    {"show-measure", show_measure_action, "(si)"},
    {"previous-view", previous_view_action},
    {"next-view", next_view_action},
    {"search", search_action},
    {"filter", filter_action},
    {"set-filter", set_filter_action, "(is)"},
    {"remove-filter", remove_filter_action, "i"},
    {"clear-filters", clear_filters_action},
    {"back", back_action},
    {"forward", forward_action},
};

void tn_window_update_navigation(TnWindow *self) {
  for (gsize i = 0; i < G_N_ELEMENTS(entries) - 2; i++)
    tn_action_set_enabled(self, entries[i].name, self->document->recording != NULL);
  tn_action_set_enabled(self, "back", tn_navigator_can_step(get_navigator(self), -1));
  tn_action_set_enabled(self, "forward", tn_navigator_can_step(get_navigator(self), 1));
}

void tn_window_init_navigation(TnWindow *self) {
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  GtkEventController *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", 0, "propagation-phase",
                                           GTK_PHASE_CAPTURE, NULL);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_side_button), self);
  gtk_widget_add_controller(GTK_WIDGET(self), click);
}
