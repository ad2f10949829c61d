#include "app/dialogs/search-dialog.h"

#include "app/base/dialogs.h"
#include "app/base/job.h"
#include "app/base/widgets.h"
#include "app/document/search.h"

struct _TnSearchDialog {
  AdwWindow parent_instance;
  GtkEditable *entry;
  GtkListBox *list;
  TnDocument *document;
  GCancellable *searching; /* NULL once the list answers the text */
  GArray *found;
  gboolean wants_first; /* Enter came before the answer */
};

G_DEFINE_FINAL_TYPE(TnSearchDialog, tn_search_dialog, ADW_TYPE_WINDOW)

typedef struct {
  TnRequest request;
  char *text;
  GArray *found;
} Search;

/* A filter changes nothing to see in a view that has only totals, so it leads to one with rows. */
static const TnReport *choose_view(TnSearchDialog *self, const TnFound *item) {
  const TnReport *current = tn_navigator_get_report(self->document->navigator);
  if (item->view != NULL || current->section != TN_SECTION_OVERVIEW)
    return item->view;
  const char *const names[] = {
      tn_selection_has(item->link, TN_FACET_FUNCTION) ? "callers" : "allocations", "heap"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    const TnReport *view = tn_report_find(names[i]);
    if (view != NULL && tn_document_can_show(self->document, view))
      return view;
  }
  return NULL;
}

static void on_activated(TnSearchDialog *self, GtkListBoxRow *row) {
  const TnFound *item = &g_array_index(self->found, TnFound, gtk_list_box_row_get_index(row));
  tn_navigator_narrow(self->document->navigator, choose_view(self, item), item->link);
  gtk_window_destroy(GTK_WINDOW(self));
}

static void on_enter(TnSearchDialog *self) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  self->wants_first = self->searching != NULL;
  if (!self->wants_first && row != NULL)
    on_activated(self, row);
}

static gboolean search(gpointer data, GCancellable *cancellable, GError **error) {
  Search *job = data;
  TnQuery query = tn_request_get_query(&job->request, cancellable);
  job->found = tn_search_everywhere(&query, job->text);
  return TRUE;
}

static GtkWidget *new_row(const TnFound *item) {
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *kind = tn_label_new(item->kind, "dim-label caption", PANGO_ELLIPSIZE_NONE);
  gtk_label_set_width_chars(GTK_LABEL(kind), 7);
  gtk_box_append(GTK_BOX(box), kind);
  gtk_box_append(GTK_BOX(box),
                 tn_label_new(item->name, "",
                              item->view != NULL ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_MIDDLE));
  if (item->view != NULL)
    gtk_box_append(GTK_BOX(box),
                   tn_label_new(_(item->view->description), "dim-label", PANGO_ELLIPSIZE_END));
  GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, NULL);
  g_autofree char *spoken = g_strdup_printf("%s: %s", item->kind, item->name);
  tn_widget_set_accessible_label(row, spoken);
  return row;
}

static void show_found(gpointer owner, gpointer data, const GError *error) {
  TnSearchDialog *self = owner;
  g_clear_object(&self->searching);
  g_clear_pointer(&self->found, g_array_unref);
  self->found = g_array_ref(((Search *)data)->found);
  tn_list_box_clear(self->list);
  for (guint i = 0; i < self->found->len; i++)
    gtk_list_box_append(self->list, new_row(&g_array_index(self->found, TnFound, i)));
  gtk_list_box_select_row(self->list, gtk_list_box_get_row_at_index(self->list, 0));
  if (self->wants_first)
    on_enter(self);
}

static void clear_search(gpointer data) {
  Search *job = data;
  tn_request_clear(&job->request);
  g_array_unref(job->found);
  g_free(job->text);
}

static void on_changed(TnSearchDialog *self) {
  static const TnJobKind kind = {search, show_found, clear_search};
  if (self->document == NULL || self->document->recording == NULL)
    return;
  Search job = {tn_document_make_request(self->document, NULL),
                g_strstrip(g_strdup(gtk_editable_get_text(self->entry)))};
  tn_job_start(&kind, self, g_memdup2(&job, sizeof job), tn_job_renew(&self->searching));
}

/* The arrows move through the list while the typing stays in the entry. */
static gboolean on_key(TnSearchDialog *self, guint key) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
  if (row == NULL || (key != GDK_KEY_Up && key != GDK_KEY_Down))
    return FALSE;
  row = gtk_list_box_get_row_at_index(self->list, gtk_list_box_row_get_index(row) +
                                                      (key == GDK_KEY_Up ? -1 : 1));
  if (row != NULL)
    tn_list_box_show_row(self->list, row);
  return TRUE;
}

void tn_search_dialog_show(GtkWindow *parent, TnDocument *document) {
  TnSearchDialog *self = g_object_new(TN_TYPE_SEARCH_DIALOG, "transient-for", parent, NULL);
  self->document = document;
  on_changed(self);
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(GTK_WIDGET(self->entry));
}

static void dispose(GObject *object) {
  TnSearchDialog *self = TN_SEARCH_DIALOG(object);
  self->document = NULL;
  tn_job_cancel(&self->searching);
  g_clear_pointer(&self->found, g_array_unref);
  G_OBJECT_CLASS(tn_search_dialog_parent_class)->dispose(object);
}

static void tn_search_dialog_class_init(TnSearchDialogClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  tn_dialog_class_init(widget_class, TN_RESOURCE("search-dialog.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnSearchDialog, entry);
  gtk_widget_class_bind_template_child(widget_class, TnSearchDialog, list);
  gtk_widget_class_bind_template_callback(widget_class, on_activated);
  gtk_widget_class_bind_template_callback(widget_class, on_enter);
  gtk_widget_class_bind_template_callback(widget_class, on_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_key);
}

static void tn_search_dialog_init(TnSearchDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
