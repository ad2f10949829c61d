#include "app/page/report-controls.h"

#include "analysis/counted-functions.h"
#include "analysis/facts.h"
#include "analysis/units.h"
#include "app/base/widgets.h"
#include "app/base/wrap-layout.h"

enum { MAX_CONTROLS = 3 };

struct _TnReportControls {
  GtkBox parent_instance;
  TnDocument *document;
  const TnReport *report;
  GtkDropDown *measure, *snapshot; /* the options' controls follow, up to `more` */
  GtkMenuButton *more;             /* the options that do not fit */
  GSimpleActionGroup *more_actions;
  TnMeasure measures[TN_N_MEASURES]; /* by position in the drop-down */
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE(TnReportControls, tn_report_controls, GTK_TYPE_BOX)

static void on_chosen(GtkDropDown *drop_down, GParamSpec *property, TnReportControls *self) {
  guint position = gtk_drop_down_get_selected(drop_down);
  if (self->is_updating || position == GTK_INVALID_LIST_POSITION)
    return;
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(self->document->navigator, NULL);
  const TnOption *option = g_object_get_data(G_OBJECT(drop_down), "option");
  if (option != NULL) {
    tn_selection_set_option(selection, option->key, option->choices[position].value);
  } else if (drop_down == self->measure) {
    tn_selection_set(selection, TN_FACET_MEASURE, self->measures[position]);
  } else {
    tn_selection_set(selection, TN_FACET_SNAPSHOT, position + 1);
    tn_selection_unset(selection, TN_FACET_OBJECT); /* objects move between snapshots */
  }
  tn_navigator_go(self->document->navigator, NULL, selection);
}

static void insert(TnReportControls *self, GtkWidget *control) {
  gtk_widget_insert_before(control, GTK_WIDGET(self), GTK_WIDGET(self->more));
}

static GtkWidget *get_first_option(TnReportControls *self) {
  return gtk_widget_get_next_sibling(GTK_WIDGET(self->snapshot));
}

static GtkDropDown *add_drop_down(TnReportControls *self, const char *title) {
  GtkWidget *drop_down = gtk_drop_down_new_from_strings((const char *[]){NULL});
  gtk_widget_set_tooltip_text(drop_down, title);
  tn_widget_set_accessible_label(drop_down, title);
  tn_widget_name_inner_controls(drop_down);
  g_signal_connect(drop_down, "notify::selected", G_CALLBACK(on_chosen), self);
  insert(self, drop_down);
  return GTK_DROP_DOWN(drop_down);
}

/* Leaves the list alone if it is the same, because it may be open. */
static void fill(GtkDropDown *drop_down, GStrvBuilder *builder, guint selected) {
  g_auto(GStrv) titles = g_strv_builder_end(builder);
  GtkStringList *list = GTK_STRING_LIST(gtk_drop_down_get_model(drop_down));
  guint n_old = g_list_model_get_n_items(G_LIST_MODEL(list));
  gboolean same = n_old == g_strv_length(titles);
  for (guint i = 0; same && i < n_old; i++)
    same = g_str_equal(titles[i], gtk_string_list_get_string(list, i));
  if (!same)
    gtk_string_list_splice(list, 0, n_old, (const char *const *)titles);
  gtk_drop_down_set_selected(drop_down, selected);
  gtk_widget_set_visible(GTK_WIDGET(drop_down), titles[0] != NULL);
}

static gboolean has_measure(const TnReport *report) {
  return (report->flags & (TN_REPORT_BY_MEASURE | TN_REPORT_BY_OBJECTS)) != 0;
}

static void update_measure(TnReportControls *self, const TnQuery *query) {
  g_autoptr(GStrvBuilder) titles = g_strv_builder_new();
  TnContents contents = tn_recording_get_outline(query->recording)->contents;
  guint count = 0, selected = 0;
  TnMeasure shown = self->report->flags & TN_REPORT_TIME_FIRST
                        ? tn_query_get_measure_time_first(query)
                        : tn_query_get_measure(query);
  for (TnMeasure measure = 0; has_measure(self->report) && measure < TN_N_MEASURES; measure++) {
    const TnMeasureInfo *info = tn_measure_get_info(measure);
    gboolean fits = info->of_objects || (self->report->flags & TN_REPORT_BY_MEASURE);
    if (measure == shown)
      selected = count;
    else if (!fits || !(contents & info->needs))
      continue;
    self->measures[count++] = measure;
    g_strv_builder_add(titles, _(info->title));
  }
  fill(self->measure, titles, selected);
}

static void update_snapshot(TnReportControls *self, const TnQuery *query) {
  g_autoptr(GStrvBuilder) titles = g_strv_builder_new();
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  gboolean applies =
      (self->report->flags & TN_REPORT_BY_SNAPSHOT) ||
      (has_measure(self->report) && tn_query_get_measure(query) == TN_MEASURE_SNAPSHOT);
  for (guint i = 0; applies && i < outline->n_snapshots; i++) {
    g_autofree char *size = tn_format_bytes(outline->snapshots[i].bytes);
    g_autofree char *title = g_strdup_printf(_("Snapshot %u · %s"), i + 1, size);
    g_strv_builder_add(titles, title);
  }
  fill(self->snapshot, titles,
       tn_selection_get(query->selection, TN_FACET_SNAPSHOT, outline->n_snapshots) - 1);
}

static void set_option(TnReportControls *self, gpointer control, const char *value) {
  const TnOption *option = g_object_get_data(control, "option");
  if (self->is_updating)
    return;
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(self->document->navigator, NULL);
  tn_selection_set_option(selection, option->key, value);
  tn_navigator_go(self->document->navigator, NULL, selection);
}

static void on_toggled(TnReportControls *self, GtkCheckButton *check) {
  set_option(self, check, gtk_check_button_get_active(check) ? "yes" : "no");
}

static void on_entered(TnReportControls *self, GtkEditable *entry) {
  const char *text = gtk_editable_get_text(entry);
  set_option(self, entry, *text != '\0' ? text : NULL);
}

/* An entry for free text, a check box for yes or no, and otherwise a drop-down. */
static gpointer add_control(TnReportControls *self, const TnOption *option) {
  GtkWidget *control;
  if (option->choices == NULL) {
    control = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", _(option->title), NULL);
    tn_widget_set_accessible_label(control, _(option->title));
    g_signal_connect_swapped(control, "activate", G_CALLBACK(on_entered), self);
  } else if (g_strv_contains((const char *[]){"no", "yes", NULL}, option->choices[0].value)) {
    control = gtk_check_button_new_with_label(_(option->title));
    g_signal_connect_swapped(control, "toggled", G_CALLBACK(on_toggled), self);
  } else {
    return add_drop_down(self, _(option->title));
  }
  insert(self, control);
  return control;
}

static void on_item_chosen(TnReportControls *self, GVariant *value, GAction *action) {
  set_option(self, action, g_variant_get_string(value, NULL));
}

static void add_menu_section(TnReportControls *self, GMenu *menu, const TnOption *option) {
  g_autoptr(GSimpleAction) action =
      g_simple_action_new_stateful(option->key, G_VARIANT_TYPE_STRING, g_variant_new_string(""));
  g_object_set_data(G_OBJECT(action), "option", (gpointer)option);
  g_signal_connect_swapped(action, "activate", G_CALLBACK(on_item_chosen), self);
  g_action_map_add_action(G_ACTION_MAP(self->more_actions), G_ACTION(action));
  g_autofree char *name = g_strconcat("option.", option->key, NULL);
  g_autoptr(GMenu) section = g_menu_new();
  for (const TnChoice *choice = option->choices; choice->value != NULL; choice++)
    tn_menu_append_target(section, _(choice->title), name, g_variant_new_string(choice->value));
  g_menu_append_section(menu, _(option->title), G_MENU_MODEL(section));
}

static void add_options(TnReportControls *self) {
  const TnOption *const *options = self->report->options;
  guint n_options = options != NULL ? g_strv_length((char **)options) : 0;
  guint room =
      MAX_CONTROLS - (has_measure(self->report) || (self->report->flags & TN_REPORT_BY_SNAPSHOT));
  g_autoptr(GMenu) menu = g_menu_new();
  while (get_first_option(self) != GTK_WIDGET(self->more))
    gtk_box_remove(GTK_BOX(self), get_first_option(self));
  for (guint i = 0; i < n_options; i++)
    if (n_options <= room || i + 1 < room || options[i]->choices == NULL)
      g_object_set_data(add_control(self, options[i]), "option", (gpointer)options[i]);
    else
      add_menu_section(self, menu, options[i]);
  gboolean has_more = g_menu_model_get_n_items(G_MENU_MODEL(menu)) > 0;
  gtk_menu_button_set_menu_model(self->more, has_more ? G_MENU_MODEL(menu) : NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->more), has_more);
}

static void update_menu(TnReportControls *self, const TnSelection *selection) {
  for (const TnOption *const *each = self->report->options; each != NULL && *each != NULL; each++) {
    const TnOption *option = *each;
    if (option->choices != NULL &&
        g_action_group_has_action(G_ACTION_GROUP(self->more_actions), option->key))
      tn_action_set_state(
          self->more_actions, option->key,
          g_variant_new_string(option->choices[tn_option_get_choice(option, selection)].value));
  }
}

static void update_option(gpointer control, const TnSelection *selection) {
  const TnOption *option = g_object_get_data(control, "option");
  if (option->choices == NULL) {
    const char *text = tn_selection_get_option(selection, option->key);
    if (!(gtk_widget_get_state_flags(control) & GTK_STATE_FLAG_FOCUS_WITHIN))
      gtk_editable_set_text(control, text != NULL ? text : "");
    return;
  }
  guint chosen = tn_option_get_choice(option, selection);
  if (GTK_IS_CHECK_BUTTON(control)) {
    gtk_check_button_set_active(control, g_str_equal(option->choices[chosen].value, "yes"));
    return;
  }
  g_autoptr(GStrvBuilder) titles = g_strv_builder_new();
  for (const TnChoice *choice = option->choices; choice->value != NULL; choice++)
    g_strv_builder_add(titles, _(choice->title));
  fill(control, titles, chosen);
}

static void update(TnReportControls *self) {
  TnDocument *document = self->document;
  const TnReport *report = tn_navigator_get_report(document->navigator);
  gboolean applies = report != NULL && tn_document_can_show(document, report);
  gtk_widget_set_visible(GTK_WIDGET(self), applies);
  if (!applies)
    return;
  TnQuery query = {document->recording, document->baseline,
                   tn_navigator_get_selection(document->navigator)};
  self->is_updating = TRUE;
  if (report != self->report) {
    self->report = report;
    add_options(self);
  }
  update_measure(self, &query);
  update_snapshot(self, &query);
  for (GtkWidget *control = get_first_option(self); control != GTK_WIDGET(self->more);
       control = gtk_widget_get_next_sibling(control))
    update_option(control, query.selection);
  update_menu(self, query.selection);
  self->is_updating = FALSE;
}

void tn_report_controls_bind(TnReportControls *self, TnDocument *document) {
  self->document = document;
  tn_document_watch(document, G_CALLBACK(update), self);
}

static void tn_report_controls_class_init(TnReportControlsClass *class) {
  gtk_widget_class_set_layout_manager_type(GTK_WIDGET_CLASS(class), TN_TYPE_WRAP_LAYOUT);
}

static void tn_report_controls_init(TnReportControls *self) {
  self->more = g_object_new(GTK_TYPE_MENU_BUTTON, "label", _("Options"), NULL);
  tn_widget_set_accessible_label(self->more, _("Options"));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->more));
  self->measure = add_drop_down(self, _("Measure"));
  self->snapshot = add_drop_down(self, _("Snapshot"));
  g_autoptr(GSimpleActionGroup) actions = self->more_actions = g_simple_action_group_new();
  gtk_widget_insert_action_group(GTK_WIDGET(self), "option", G_ACTION_GROUP(actions));
}
