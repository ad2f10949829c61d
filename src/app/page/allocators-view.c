#include "app/page/allocators-view.h"

#include "analysis/facts.h"
#include "analysis/units.h"
#include "app/base/job.h"
#include "app/base/widgets.h"
#include "base/order.h"

enum { N_SHOWN = 3, N_CALLERS = 8, NARROW_NAME_CHARS = 30, WIDE_NAME_CHARS = 50 };
#define MIN_SHARE 0.02

struct _TnAllocatorsView {
  GtkBox parent_instance;
  GCancellable *loading;
};

G_DEFINE_FINAL_TYPE(TnAllocatorsView, tn_allocators_view, GTK_TYPE_BOX)

typedef struct {
  TnWeight weight;
  TnStackId stack; /* of its heaviest site */
  guint64 site_bytes;
} Allocator;

typedef struct {
  TnRequest request;
  gboolean wide;
  const TnNames *names;
  guint64 total_bytes;
  Allocator top[N_SHOWN];
} Search;

gboolean tn_recording_has_allocators(TnRecording *recording) {
  return recording != NULL &&
         (tn_recording_get_outline(recording)->contents & (TN_CONTENTS_ANY_ALLOCATIONS));
}

static int compare_allocators(gconstpointer a, gconstpointer b) {
  guint64 first = ((const Allocator *)a)->weight.amount;
  guint64 second = ((const Allocator *)b)->weight.amount;
  return TN_COMPARE(second, first);
}

static gboolean find_allocators(gpointer data, GCancellable *cancellable, GError **error) {
  Search *search = data;
  TnQuery query = tn_request_get_query(&search->request, cancellable);
  TnMeasure measure = tn_query_get_measure(&query);
  if (!tn_measure_get_info(measure)->of_objects)
    return TRUE;
  g_autoptr(TnWeights) weights = tn_weights_new(&query, measure, error);
  if (weights == NULL)
    return FALSE;
  const TnNames *names = search->names = weights->names;
  g_autofree Allocator *all = g_new0(Allocator, names->n_functions + N_SHOWN);
  for (TnSiteId site = 0; site < names->n_sites; site++) {
    TnStackId stack = names->sites[site].stack;
    Allocator *allocator = &all[names->frames[stack].function];
    tn_weight_add(&allocator->weight, &weights->by_site[site]);
    if (weights->by_site[site].amount > allocator->site_bytes) {
      allocator->site_bytes = weights->by_site[site].amount;
      allocator->stack = stack;
    }
  }
  qsort(all, names->n_functions, sizeof *all, compare_allocators);
  memcpy(search->top, all, sizeof search->top);
  search->total_bytes = weights->total.amount;
  return TRUE;
}

static const char *get_function_name(const TnNames *names, TnStackId stack) {
  return tn_names_get_function(names, stack)->name;
}

static char *dup_callers(const TnNames *names, TnStackId stack, gboolean wide) {
  GString *text = g_string_new(NULL);
  for (int i = 0; i < N_CALLERS && (stack = names->frames[stack].parent) != 0; i++) {
    g_autofree char *name = tn_shorten_function_name(get_function_name(names, stack));
    g_string_append_printf(text, "%s← %s", i == 0 ? "" : wide ? "  " : "\n", name);
  }
  return g_string_free(text, FALSE);
}

static void add_allocator(GtkGrid *grid, int row, const Search *search) {
  const Allocator *allocator = &search->top[row];
  g_autofree char *share = tn_format_share((double)allocator->weight.amount / search->total_bytes);
  g_autofree char *bytes = tn_format_bytes(allocator->weight.amount);
  g_autofree char *figures =
      g_strdup_printf("%s%s · %s", allocator->weight.samples > 0 ? "~" : "", bytes, share);
  const char *name = allocator->stack != 0 ? get_function_name(search->names, allocator->stack)
                                           : _("No stack was recorded");
  g_autofree char *callers = dup_callers(search->names, allocator->stack, search->wide);

  g_autofree char *shown = strlen(name) > (search->wide ? WIDE_NAME_CHARS : NARROW_NAME_CHARS)
                               ? tn_shorten_function_name(name)
                               : g_strdup(name);

  GtkWidget *figures_label = tn_label_new(figures, "numeric callers", PANGO_ELLIPSIZE_NONE);
  GtkWidget *name_label = search->wide ? tn_label_new(shown, "heading", PANGO_ELLIPSIZE_START)
                                       : tn_paragraph_new(shown, "heading");
  gtk_widget_set_tooltip_text(name_label, name);
  GtkWidget *callers_label = tn_label_new(callers, "callers", PANGO_ELLIPSIZE_END);
  gtk_label_set_selectable(GTK_LABEL(name_label), TRUE);
  gtk_widget_set_hexpand(callers_label, TRUE);
  gtk_label_set_max_width_chars(GTK_LABEL(callers_label), 24);
  if (search->wide) {
    gtk_label_set_xalign(GTK_LABEL(figures_label), 1);
    gtk_grid_attach(grid, figures_label, 0, row, 1, 1);
    gtk_grid_attach(grid, name_label, 1, row, 1, 1);
    gtk_grid_attach(grid, callers_label, 2, row, 1, 1);
    return;
  }
  gtk_widget_set_margin_top(name_label, row > 0 ? 8 : 0);
  gtk_grid_attach(grid, name_label, 0, 3 * row, 1, 1);
  gtk_grid_attach(grid, figures_label, 0, 3 * row + 1, 1, 1);
  if (*callers != '\0')
    gtk_grid_attach(grid, callers_label, 0, 3 * row + 2, 1, 1);
  else
    g_object_unref(g_object_ref_sink(callers_label));
}

static void show_allocators(gpointer owner, gpointer data, const GError *error) {
  TnAllocatorsView *self = owner;
  const Search *search = data;
  tn_allocators_view_clear(self);
  if (search->total_bytes == 0)
    return;
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 2, NULL);
  for (int row = 0; row < N_SHOWN; row++)
    if (row == 0 || search->top[row].weight.amount >= MIN_SHARE * search->total_bytes)
      add_allocator(grid, row, search);
  gtk_box_append(GTK_BOX(self), tn_label_new(_("Allocated By"), "section", PANGO_ELLIPSIZE_NONE));
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(grid));
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
}

static void clear_search(gpointer data) {
  tn_request_clear(&((Search *)data)->request);
}

void tn_allocators_view_load(TnAllocatorsView *self, TnDocument *document, const TnSelection *link,
                             gboolean wide) {
  static const TnJobKind kind = {find_allocators, show_allocators, clear_search};
  if (!tn_recording_has_allocators(document->recording)) {
    tn_allocators_view_clear(self);
    return;
  }
  Search search = {tn_document_make_request(document, link), wide};
  tn_job_start(&kind, self, g_memdup2(&search, sizeof search), tn_job_renew(&self->loading));
}

void tn_allocators_view_clear(TnAllocatorsView *self) {
  tn_job_cancel(&self->loading);
  tn_box_clear(GTK_BOX(self));
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
}

static void dispose(GObject *object) {
  tn_job_cancel(&TN_ALLOCATORS_VIEW(object)->loading);
  G_OBJECT_CLASS(tn_allocators_view_parent_class)->dispose(object);
}

static void tn_allocators_view_class_init(TnAllocatorsViewClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
}

static void tn_allocators_view_init(TnAllocatorsView *self) {
  g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 4, "visible", FALSE,
               "hexpand", FALSE, NULL);
}
