#include "app/shell/sidebar.h"

#include "app/base/state.h"
#include "app/base/widgets.h"

enum { VIEWS_PER_SECTION = 4 };

typedef struct {
  GtkListBoxRow *row; /* NULL for the overview, and for a section without views */
  GtkLabel *more;
  GtkImage *arrow;
} Heading;

struct _TnSidebar {
  AdwBin parent_instance;
  GtkListBox *list;
  Heading headings[TN_SECTION_UNLISTED];
  TnDocument *document;
  const TnReport *current;
};

G_DEFINE_FINAL_TYPE(TnSidebar, tn_sidebar, ADW_TYPE_BIN)

static const char *const section_titles[TN_SECTION_UNLISTED] = {
    [TN_SECTION_OBJECTS] = N_("Objects"),    [TN_SECTION_STACKS] = N_("Code"),
    [TN_SECTION_HEAP] = N_("Snapshots"),     [TN_SECTION_RUNTIME] = N_("Runtime"),
    [TN_SECTION_COMPARE] = N_("Comparison"),
};

/* NULL for a heading. */
static const TnReport *get_report(GtkListBoxRow *row) {
  return g_object_get_data(G_OBJECT(row), "report");
}

static guint get_open_sections(void) {
  return g_settings_get_uint(tn_state_get(), "open-sections");
}

static void on_activated(TnSidebar *self, GtkListBoxRow *row) {
  for (TnSection section = 0; section < TN_SECTION_UNLISTED; section++)
    if (self->headings[section].row == row)
      g_settings_set_uint(tn_state_get(), "open-sections", get_open_sections() ^ 1U << section);
  tn_navigator_go(self->document->navigator, get_report(row), NULL);
}

static void update_heading(const Heading *heading, gboolean is_open, guint n_hidden) {
  g_autofree char *more = n_hidden > 0 ? g_strdup_printf(_("%u more"), n_hidden) : NULL;
  tn_label_show_text(heading->more, more);
  gtk_image_set_from_icon_name(heading->arrow, is_open ? "pan-up-symbolic" : "pan-down-symbolic");
  gtk_accessible_update_state(GTK_ACCESSIBLE(heading->row), GTK_ACCESSIBLE_STATE_EXPANDED, is_open,
                              -1);
}

/* A row that has just appeared has no place until the frame after. */
static gboolean scroll_to_current(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  GtkListBox *list = TN_SIDEBAR(widget)->list;
  GtkListBoxRow *row = gtk_list_box_get_selected_row(list);
  if (row != NULL && gtk_widget_get_mapped(GTK_WIDGET(row)) &&
      gtk_widget_get_height(GTK_WIDGET(row)) == 0)
    return G_SOURCE_CONTINUE;
  tn_list_box_show_row(list, row);
  return G_SOURCE_REMOVE;
}

static void update(TnSidebar *self) {
  const TnReport *current = tn_navigator_get_report(self->document->navigator);
  guint open = get_open_sections();
  guint n_available[TN_SECTION_UNLISTED] = {0}, n_hidden[TN_SECTION_UNLISTED] = {0};
  GtkListBoxRow *row, *current_row = NULL;
  for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)) != NULL; i++) {
    const TnReport *report = get_report(row);
    if (report == NULL)
      continue;
    gboolean available = tn_document_suggests(self->document, report);
    gboolean is_first = available && (n_available[report->section]++ < VIEWS_PER_SECTION ||
                                      report->section == TN_SECTION_OVERVIEW);
    gboolean shows = is_first || report == current || (open & 1U << report->section) != 0;
    n_hidden[report->section] += available && !shows;
    gtk_widget_set_visible(GTK_WIDGET(row), shows);
    tn_widget_set_class(gtk_list_box_row_get_child(row), "dim-label", !available);
    current_row = report == current ? row : current_row;
  }
  for (TnSection section = 0; section < TN_SECTION_UNLISTED; section++)
    if (self->headings[section].row != NULL)
      update_heading(&self->headings[section], (open & 1U << section) != 0, n_hidden[section]);
  gtk_list_box_select_row(self->list, current_row);
  if (current != self->current)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_to_current, NULL, NULL);
  self->current = current;
}

void tn_sidebar_step(TnSidebar *self, int step) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  int index = row != NULL ? gtk_list_box_row_get_index(row) : -1;
  while ((row = gtk_list_box_get_row_at_index(self->list, index += step)) != NULL)
    if (get_report(row) != NULL && tn_document_suggests(self->document, get_report(row))) {
      on_activated(self, row);
      return;
    }
}

void tn_sidebar_bind(TnSidebar *self, TnDocument *document) {
  self->document = document;
  tn_document_watch(document, G_CALLBACK(update), self);
  g_signal_connect_object(tn_state_get(), "changed::open-sections", G_CALLBACK(update), self,
                          G_CONNECT_SWAPPED);
}

static GtkWidget *add_row(TnSidebar *self, GtkWidget *child, const char *name) {
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", child, NULL);
  tn_widget_set_accessible_label(row, name);
  gtk_list_box_append(self->list, row);
  return row;
}

static void add_heading(TnSidebar *self, TnSection section) {
  Heading *heading = &self->headings[section];
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *title = tn_label_new(_(section_titles[section]), "section", PANGO_ELLIPSIZE_END);
  heading->more = GTK_LABEL(tn_label_new("", "caption", PANGO_ELLIPSIZE_NONE));
  heading->arrow = GTK_IMAGE(gtk_image_new());
  gtk_widget_set_hexpand(title, TRUE);
  gtk_box_append(GTK_BOX(box), title);
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(heading->more));
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(heading->arrow));
  heading->row = GTK_LIST_BOX_ROW(add_row(self, box, _(section_titles[section])));
  gtk_list_box_row_set_selectable(heading->row, FALSE);
  gtk_widget_add_css_class(GTK_WIDGET(heading->row), "section");
}

static void tn_sidebar_class_init(TnSidebarClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("sidebar.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnSidebar, list);
  gtk_widget_class_bind_template_callback(widget_class, on_activated);
}

static void tn_sidebar_init(TnSidebar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  for (const TnReport *const *each = tn_reports_get_all(); *each != NULL; each++) {
    const TnReport *report = *each;
    if (report->section == TN_SECTION_UNLISTED)
      continue;
    if (section_titles[report->section] != NULL && self->headings[report->section].row == NULL)
      add_heading(self, report->section);
    GtkWidget *row =
        add_row(self, tn_label_new(_(report->title), "", PANGO_ELLIPSIZE_END), _(report->title));
    gtk_widget_set_tooltip_text(row, _(report->description));
    g_object_set_data(G_OBJECT(row), "report", (gpointer)report);
  }
}
