/* What can be done with a row or a pick: open it, filter to it, see who allocated it. */
#include "app/page/report-page-private.h"

#include "analysis/facts.h"
#include "app/page/row-details.h"
#include "app/table/column-look.h"

/* The pick of a context menu, or else the selected row, or else the view as a whole. */
static const TnPick *get_pick(TnReportPage *self) {
  gboolean is_of_chart =
      self->menu_is_for_chart || tn_table_view_get_selected_row(self->table_view) == TN_NO_ROW;
  const TnPick *pick = tn_chart_view_get_pick(self->chart_view);
  return is_of_chart && (pick->title != NULL || self->menu_is_for_chart) ? pick : NULL;
}

static guint get_row(TnReportPage *self) {
  return get_pick(self) == NULL && self->table != NULL
             ? tn_table_view_get_selected_row(self->table_view)
             : TN_NO_ROW;
}

/* The rows in sight may still be those of the table before. */
static const TnTable *get_rows(TnReportPage *self) {
  return tn_table_view_get_order(self->table_view)->table;
}

static TnSelection *dup_link(TnReportPage *self) {
  if (get_row(self) != TN_NO_ROW)
    return tn_table_dup_link(get_rows(self), get_row(self));
  TnSelection *link = self->table != NULL ? tn_selection_copy(tn_table_get_common_link(self->table))
                                          : tn_selection_new();
  if (get_pick(self) != NULL && get_pick(self)->link != NULL)
    tn_selection_merge(link, get_pick(self)->link);
  return link;
}

/* NULL to stay. */
static const TnReport *get_opens(TnReportPage *self) {
  const char *name = self->shown != NULL ? self->shown->opens : NULL;
  int column = get_row(self) != TN_NO_ROW ? tn_table_find_column(get_rows(self), "opens") : -1;
  if (column >= 0 && tn_table_get_row(get_rows(self), get_row(self))[column].text != NULL)
    name = tn_table_get_row(get_rows(self), get_row(self))[column].text;
  const TnReport *report = name != NULL ? tn_report_find(name) : NULL;
  return report != NULL && tn_document_can_show(self->document, report) ? report : NULL;
}

static void narrow(TnReportPage *self, const TnReport *report) {
  g_autoptr(TnSelection) link = dup_link(self);
  tn_navigator_narrow(self->document->navigator, report, link);
}

static void open_choice(TnReportPage *self) {
  narrow(self, get_opens(self));
}

TN_DEFINE_ACTION(open_action, TnReportPage) {
  open_choice(self);
}

TN_DEFINE_ACTION(filter_action, TnReportPage) {
  narrow(self, NULL);
}

TN_DEFINE_ACTION(show_in_action, TnReportPage) {
  narrow(self, tn_report_find(g_variant_get_string(parameter, NULL)));
}

TN_DEFINE_ACTION(who_allocated_action, TnReportPage) {
  g_autoptr(TnSelection) link = dup_link(self);
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(self->document->navigator, link);
  TnQuery query = {self->document->recording, NULL, selection};
  if (!tn_measure_get_info(tn_query_get_measure(&query))->of_objects)
    tn_selection_set(selection, TN_FACET_MEASURE, TN_MEASURE_ALLOCATED);
  tn_navigator_go(self->document->navigator, tn_report_find(TN_WHO_ALLOCATED_VIEW), selection);
}

/* The facet whose names the link lists; TN_FACET_NONE if it has none. */
static TnFacet get_named_facet(const TnSelection *link) {
  if (tn_selection_has(link, TN_FACET_TYPE))
    return TN_FACET_TYPE;
  return tn_selection_has(link, TN_FACET_FUNCTION) ? TN_FACET_FUNCTION : TN_FACET_NONE;
}

TN_DEFINE_ACTION(exclude_action, TnReportPage) {
  g_autoptr(TnSelection) link = dup_link(self);
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(self->document->navigator, NULL);
  TnFacet facet = get_named_facet(link);
  if (facet == TN_FACET_NONE)
    return;
  for (const char *const *name = tn_selection_get_patterns(link, facet); *name != NULL; name++) {
    g_autofree char *excluded = g_strconcat("!", *name, NULL);
    if (**name != '!')
      tn_selection_add_pattern(selection, facet, excluded);
  }
  tn_navigator_go(self->document->navigator, NULL, selection);
}

TN_DEFINE_ACTION(copy_action, TnReportPage) {
  const TnPick *pick = get_pick(self);
  g_autofree char *text = NULL;
  if (get_row(self) != TN_NO_ROW)
    text = tn_table_dup_row_text(get_rows(self), get_row(self));
  else if (pick != NULL && pick->title != NULL)
    text = pick->copy_text != NULL ? g_strdup(pick->copy_text)
                                   : g_strjoin("\n", pick->title, pick->detail, NULL);
  if (text != NULL)
    tn_copy_text(self, text);
  else
    g_action_group_activate_action(G_ACTION_GROUP(self->actions), "copy-table", NULL);
}

TN_DEFINE_ACTION(unselect_action, TnReportPage) {
  tn_table_view_unselect(self->table_view);
}

static gboolean narrows(TnReportPage *self, const TnSelection *link) {
  g_autoptr(TnSelection) before = tn_navigator_dup_selection(
      self->document->navigator,
      self->table != NULL ? tn_table_get_common_link(self->table) : NULL);
  g_autoptr(TnSelection) after = tn_selection_copy(before);
  tn_selection_merge(after, link);
  return !tn_selection_equal(before, after);
}

void tn_report_page_update_choices(TnReportPage *self) {
  g_autoptr(TnSelection) link = dup_link(self);
  gboolean has_allocators = self->table != NULL &&
                            tn_recording_has_allocators(self->document->recording) &&
                            tn_report_find(TN_WHO_ALLOCATED_VIEW) != NULL;
  gboolean is_there = self->table != NULL && g_str_equal(self->shown->name, TN_WHO_ALLOCATED_VIEW);
  tn_action_set_enabled(self->actions, "who-allocated", has_allocators);
  gtk_widget_set_visible(self->who_button, has_allocators && !is_there);
  tn_widget_set_class(self->who_button, "suggested-action",
                      get_row(self) != TN_NO_ROW && narrows(self, link));
  tn_action_set_enabled(self->actions, "filter-to", narrows(self, link));
  tn_action_set_enabled(self->actions, "exclude", get_named_facet(link) != TN_FACET_NONE);
}

static char *dup_opens_label(TnReportPage *self) {
  const TnReport *opens = get_opens(self);
  return opens != NULL && opens != self->shown ? g_strdup_printf(_("Open in %s"), _(opens->title))
                                               : NULL;
}

static gboolean fill_details(TnReportPage *self) {
  return self->table != NULL &&
         tn_row_details_fill(self->details_title, self->details_lists, self->table_view);
}

static void on_selected(TnReportPage *self) {
  guint row = self->table != NULL ? tn_table_view_get_selected_row(self->table_view) : TN_NO_ROW;
  tn_allocators_view_clear(self->row_allocators);
  tn_report_page_update_choices(self);
  if (row == TN_NO_ROW || tn_table_has_prose(get_rows(self))) {
    gtk_widget_set_visible(self->details, FALSE);
    return;
  }
  g_autoptr(TnSelection) link = tn_table_dup_link(get_rows(self), row);
  g_autofree char *opens = dup_opens_label(self);
  gboolean has_lists = fill_details(self);
  gboolean has_allocators = narrows(self, link) && !tn_selection_has(link, TN_FACET_STACK) &&
                            tn_recording_has_allocators(self->document->recording);
  if (has_allocators)
    tn_allocators_view_load(self->row_allocators, self->document, link, FALSE);
  gtk_button_set_label(GTK_BUTTON(self->open_button), opens != NULL ? opens : "");
  gtk_widget_set_visible(self->open_button, opens != NULL);
  gtk_widget_set_visible(self->details, has_lists || has_allocators || opens != NULL);
}

static void fill_menu(TnReportPage *self) {
  g_autofree char *opens = dup_opens_label(self);
  g_menu_remove_all(self->opens_section);
  if (opens != NULL)
    tn_menu_append_target(self->opens_section, opens, "win.open-choice", NULL);
  g_menu_remove_all(self->show_in_menu);
  for (TnSection section = 0; section < TN_SECTION_UNLISTED; section++) {
    g_autoptr(GMenu) views = g_menu_new();
    for (const TnReport *const *report = tn_reports_get_all(); *report != NULL; report++)
      if ((*report)->section == section && *report != self->shown &&
          tn_document_suggests(self->document, *report))
        tn_menu_append_target(views, _((*report)->title), "win.show-in",
                              g_variant_new_string((*report)->name));
    if (g_menu_model_get_n_items(G_MENU_MODEL(views)) > 0)
      g_menu_append_section(self->show_in_menu, NULL, G_MENU_MODEL(views));
  }
}

static void on_menu(TnReportPage *self, double x, double y, GtkWidget *source) {
  self->menu_is_for_chart = source == GTK_WIDGET(self->chart_view);
  tn_chart_view_hold_pick(self->chart_view, self->menu_is_for_chart);
  tn_report_page_update_choices(self);
  fill_menu(self);
  gtk_widget_translate_coordinates(source, GTK_WIDGET(self), x, y, &x, &y);
  gtk_popover_set_pointing_to(self->context_menu, &(GdkRectangle){x, y, 1, 1});
  gtk_popover_popup(self->context_menu);
}

static gboolean release_pick(gpointer data) {
  TnReportPage *self = data;
  if (gtk_widget_get_root(data) == NULL || gtk_widget_get_visible(GTK_WIDGET(self->context_menu)))
    return G_SOURCE_REMOVE; /* closed, or open again */
  self->menu_is_for_chart = FALSE;
  tn_chart_view_hold_pick(self->chart_view, FALSE);
  tn_report_page_update_choices(self);
  return G_SOURCE_REMOVE;
}

static void on_menu_closed(TnReportPage *self) {
  /* GTK would give the keyboard to the window's first button. */
  if (self->menu_is_for_chart)
    gtk_widget_grab_focus(GTK_WIDGET(self->chart_view));
  else if (get_row(self) != TN_NO_ROW)
    tn_table_view_enter(self->table_view);
  /* A menu closes before its item acts, and the item needs the pick. */
  g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, release_pick, g_object_ref(self), g_object_unref);
}

static void on_pick_chosen(TnReportPage *self) {
  tn_table_view_unselect(self->table_view);
  open_choice(self);
}

static void on_dragged(TnReportPage *self) {
  tn_navigator_narrow(self->document->navigator, NULL,
                      tn_chart_view_get_pick(self->chart_view)->link);
}

void tn_report_page_init_choices(TnReportPage *self) {
  static const GActionEntry entries[] = {
      {"open-choice", open_action},     {"filter-to", filter_action},
      {"show-in", show_in_action, "s"}, {"who-allocated", who_allocated_action},
      {"exclude", exclude_action},      {"copy", copy_action},
      {"unselect", unselect_action},
  };
  g_action_map_add_action_entries(self->actions, entries, G_N_ELEMENTS(entries), self);
  g_object_connect(self->table_view, "swapped-signal::selected", on_selected, self,
                   "swapped-signal::chosen", open_choice, self, "swapped-signal::menu", on_menu,
                   self, "swapped-signal::fitted", fill_details, self, NULL);
  g_object_connect(self->chart_view, "swapped-signal::chosen", on_pick_chosen, self,
                   "swapped-signal::dragged", on_dragged, self, "swapped-signal::menu", on_menu,
                   self, NULL);
  g_signal_connect_swapped(self->chart_view, "picked", G_CALLBACK(tn_report_page_update_choices),
                           self);
  g_signal_connect_swapped(self->context_menu, "closed", G_CALLBACK(on_menu_closed), self);
}
