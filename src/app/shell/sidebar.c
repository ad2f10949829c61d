#include "app/shell/sidebar.h"

#include "app/base/widgets.h"

struct _TnSidebar {
  GtkBox parent_instance;
  GtkListBox *list;
  GtkToggleButton *all_button;
  TnDocument *document;
  const TnReport *current;
};

G_DEFINE_FINAL_TYPE(TnSidebar, tn_sidebar, GTK_TYPE_BOX)

static const char *get_section_title(TnSection section) {
  static const char *const titles[] = {
      [TN_SECTION_OVERVIEW] = N_("Overview"), [TN_SECTION_OBJECTS] = N_("Objects"),
      [TN_SECTION_STACKS] = N_("Code"),       [TN_SECTION_HEAP] = N_("Heap Snapshots"),
      [TN_SECTION_RUNTIME] = N_("Runtime"),   [TN_SECTION_COMPARE] = N_("Compare"),
  };
  return _(titles[section]);
}

static const TnReport *get_report(GtkListBoxRow *row) {
  return g_object_get_data(G_OBJECT(row), "report");
}

static void update_header(GtkListBoxRow *row, GtkListBoxRow *before, gpointer data) {
  TnSection section = get_report(row)->section;
  if (section == TN_SECTION_OVERVIEW || (before != NULL && get_report(before)->section == section))
    gtk_list_box_row_set_header(row, NULL);
  else if (gtk_list_box_row_get_header(row) == NULL)
    gtk_list_box_row_set_header(
        row, tn_label_new(get_section_title(section), "section", PANGO_ELLIPSIZE_END));
}

static void on_activated(TnSidebar *self, GtkListBoxRow *row) {
  if (row != NULL && self->document != NULL && self->document->title != NULL)
    tn_navigator_go(self->document->navigator, get_report(row), NULL);
}

static void update(TnSidebar *self) {
  const TnReport *current = tn_navigator_get_report(self->document->navigator);
  gboolean shows_all = gtk_toggle_button_get_active(self->all_button);
  gboolean lacks_any = FALSE;
  GtkListBoxRow *row, *current_row = NULL;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)) != NULL; i++) {
    const TnReport *report = get_report(row);
    gboolean available = tn_document_can_show(self->document, report);
    gtk_widget_set_visible(GTK_WIDGET(row), available || shows_all || report == current);
    tn_widget_set_class(gtk_list_box_row_get_child(row), "dim-label", !available);
    lacks_any |= !available;
    current_row = report == current ? row : current_row;
  }
  gtk_widget_set_visible(GTK_WIDGET(self->all_button), lacks_any);
  gtk_button_set_label(GTK_BUTTON(self->all_button),
                       shows_all ? _("Hide Views Without Data") : _("Show All Views"));
  if (current != self->current)
    tn_list_box_show_row(self->list, current_row);
  self->current = current;
}

void tn_sidebar_step(TnSidebar *self, int step) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  int index = row != NULL ? gtk_list_box_row_get_index(row) : -1;
  do
    row = gtk_list_box_get_row_at_index(self->list, index += step);
  while (row != NULL && !gtk_widget_get_visible(GTK_WIDGET(row)));
  on_activated(self, row);
}

void tn_sidebar_bind(TnSidebar *self, TnDocument *document) {
  self->document = document;
  tn_document_watch(document, G_CALLBACK(update), self);
}

static void tn_sidebar_class_init(TnSidebarClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("sidebar.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnSidebar, list);
  gtk_widget_class_bind_template_child(widget_class, TnSidebar, all_button);
  gtk_widget_class_bind_template_callback(widget_class, on_activated);
  gtk_widget_class_bind_template_callback(widget_class, update);
}

static void tn_sidebar_init(TnSidebar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_list_box_set_header_func(self->list, update_header, NULL, NULL);
  for (const TnReport *const *each = tn_reports_get_all(); *each != NULL; each++) {
    const TnReport *report = *each;
    if (report->section == TN_SECTION_UNLISTED)
      continue;
    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child",
                                  tn_label_new(_(report->title), "", PANGO_ELLIPSIZE_END),
                                  "tooltip-text", _(report->description), NULL);
    tn_widget_set_accessible_label(row, _(report->title));
    g_object_set_data(G_OBJECT(row), "report", (gpointer)report);
    gtk_list_box_append(self->list, row);
  }
}
