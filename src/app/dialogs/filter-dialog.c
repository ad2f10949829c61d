#include "app/dialogs/filter-dialog.h"

#include "analysis/units.h"
#include "app/base/dialogs.h"
#include "app/base/widgets.h"

enum { MAX_MARK_BYTES = 40 };

typedef enum { FIELD_PATTERNS, FIELD_BYTES, FIELD_TIME, FIELD_CHOICE } FieldKind;

/* Marks come after times, and so override them. */
static const struct {
  const char *id; /* in the template */
  FieldKind kind;
  TnFacet facet;
} fields[] = {
    {"types", FIELD_PATTERNS, TN_FACET_TYPE},
    {"methods", FIELD_PATTERNS, TN_FACET_FUNCTION},
    {"start", FIELD_TIME, TN_FACET_START_NS},
    {"end", FIELD_TIME, TN_FACET_END_NS},
    {"start_mark", FIELD_CHOICE, TN_FACET_START_NS},
    {"end_mark", FIELD_CHOICE, TN_FACET_END_NS},
    {"min_size", FIELD_BYTES, TN_FACET_MIN_SIZE},
    {"max_size", FIELD_BYTES, TN_FACET_MAX_SIZE},
    {"min_age", FIELD_TIME, TN_FACET_MIN_AGE_NS},
    {"max_age", FIELD_TIME, TN_FACET_MAX_AGE_NS},
    {"generation", FIELD_CHOICE, TN_FACET_GENERATION},
    {"thread", FIELD_CHOICE, TN_FACET_THREAD},
    {"new_since", FIELD_CHOICE, TN_FACET_NEW_SINCE},
};

struct _TnFilterDialog {
  AdwWindow parent_instance;
  GtkCheckButton *finalizable;
  GtkLabel *problem;
  TnDocument *document;
  /* Only what the user has touched is applied: the text of a figure is rounded. */
  gboolean touched[G_N_ELEMENTS(fields)];
};

G_DEFINE_FINAL_TYPE(TnFilterDialog, tn_filter_dialog, ADW_TYPE_WINDOW)

static gpointer get_field(TnFilterDialog *self, gsize index) {
  return gtk_widget_get_template_child(GTK_WIDGET(self), TN_TYPE_FILTER_DIALOG, fields[index].id);
}

typedef struct {
  GtkStringList *titles;
  GArray *values;
} Choices;

static void add_choice(Choices *choices, gint64 value, char *title) {
  gtk_string_list_take(choices->titles, title);
  g_array_append_val(choices->values, value);
}

static void list_choices(Choices *choices, TnFacet facet, const TnOutline *outline) {
  switch (facet) {
  case TN_FACET_GENERATION:
    for (TnGeneration generation = 0; generation < TN_GENERATION_UNKNOWN; generation++)
      add_choice(choices, generation, g_strdup(tn_generation_get_title(generation)));
    break;
  case TN_FACET_THREAD:
    for (const TnThread *thread = outline->threads + 1;
         thread < outline->threads + outline->n_threads; thread++)
      add_choice(choices, thread->os_id,
                 g_strdup_printf("%" G_GINT64_FORMAT " %s", thread->os_id,
                                 thread->name != NULL ? thread->name : ""));
    break;
  case TN_FACET_NEW_SINCE:
    for (guint number = 1; number <= outline->n_snapshots; number++)
      add_choice(choices, number, g_strdup_printf(_("Snapshot %u"), number));
    break;
  default:
    for (guint i = 0; i < outline->n_marks; i++)
      add_choice(choices, outline->marks[i].time_ns,
                 tn_dup_cut_text(outline->marks[i].text, MAX_MARK_BYTES));
  }
}

static void fill_drop_down(GtkDropDown *drop_down, TnFacet facet, TnDocument *document) {
  const TnSelection *selection = tn_navigator_get_selection(document->navigator);
  Choices choices = {gtk_string_list_new(NULL), g_array_new(FALSE, FALSE, sizeof(gint64))};
  add_choice(&choices, TN_UNKNOWN,
             g_strdup(facet == TN_FACET_START_NS ? _("From the start")
                      : facet == TN_FACET_END_NS ? _("To the end")
                                                 : _("Any")));
  list_choices(&choices, facet, tn_recording_get_outline(document->recording));
  gtk_drop_down_set_model(drop_down, G_LIST_MODEL(choices.titles));
  g_object_unref(choices.titles);
  for (guint i = 0; i < choices.values->len; i++)
    if (g_array_index(choices.values, gint64, i) == tn_selection_get(selection, facet, TN_UNKNOWN))
      gtk_drop_down_set_selected(drop_down, i);
  gtk_widget_set_sensitive(GTK_WIDGET(drop_down), choices.values->len > 1);
  g_object_set_data_full(G_OBJECT(drop_down), "values", choices.values,
                         (GDestroyNotify)g_array_unref);
}

static char *dup_field_text(gsize index, const TnSelection *selection) {
  TnFacet facet = fields[index].facet;
  if (!tn_selection_has(selection, facet))
    return g_strdup("");
  if (fields[index].kind == FIELD_PATTERNS)
    return g_strjoinv("; ", (char **)tn_selection_get_patterns(selection, facet));
  gint64 value = tn_selection_get(selection, facet, 0);
  return fields[index].kind == FIELD_BYTES ? tn_format_bytes(value) : tn_format_time(value);
}

static void note_touch(gboolean *touched) {
  *touched = TRUE;
}

static void fill_field(TnFilterDialog *self, gsize index) {
  gpointer field = get_field(self, index);
  gboolean is_entry = GTK_IS_EDITABLE(field);
  if (is_entry) {
    g_autofree char *text =
        dup_field_text(index, tn_navigator_get_selection(self->document->navigator));
    gtk_editable_set_text(field, text);
  } else {
    fill_drop_down(field, fields[index].facet, self->document);
  }
  g_signal_connect_swapped(field, is_entry ? "changed" : "notify::selected", G_CALLBACK(note_touch),
                           &self->touched[index]);
}

/* A bare word stands for any name that contains it. */
static void add_patterns(TnSelection *selection, TnFacet facet, const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, ";", -1);
  for (char **part = parts; *part != NULL; part++) {
    const char *name = g_strstrip(*part);
    gboolean excludes = *name == '!' || *name == '~';
    name += excludes;
    const char *around = strpbrk(name, ".*?:") == NULL ? "*" : "";
    g_autofree char *pattern = g_strconcat(excludes ? "!" : "", around, name, around, NULL);
    if (*name != '\0')
      tn_selection_add_pattern(selection, facet, pattern);
  }
}

static gboolean read_field(TnFilterDialog *self, gsize index, TnSelection *selection,
                           GError **error) {
  gpointer field = get_field(self, index);
  TnFacet facet = fields[index].facet;
  tn_selection_unset(selection, facet);
  if (fields[index].kind == FIELD_CHOICE) {
    const GArray *values = g_object_get_data(field, "values");
    if (gtk_drop_down_get_selected(field) > 0)
      tn_selection_set(selection, facet,
                       g_array_index(values, gint64, gtk_drop_down_get_selected(field)));
    return TRUE;
  }
  g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(field)));
  if (fields[index].kind == FIELD_PATTERNS) {
    add_patterns(selection, facet, text);
    return TRUE;
  }
  return *text == '\0' ||
         tn_selection_parse(selection, facet, text, self->document->recording, error);
}

static void on_apply(TnFilterDialog *self) {
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(self->document->navigator, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
    g_autoptr(GError) error = NULL;
    gboolean is_valid = !self->touched[i] || read_field(self, i, selection, &error);
    tn_widget_set_class(get_field(self, i), "error", !is_valid);
    if (is_valid)
      continue;
    tn_label_show_text(self->problem, error->message);
    gtk_widget_grab_focus(get_field(self, i));
    return;
  }
  if (gtk_check_button_get_active(self->finalizable))
    tn_selection_set(selection, TN_FACET_FINALIZABLE, TRUE);
  else
    tn_selection_unset(selection, TN_FACET_FINALIZABLE);
  tn_navigator_go(self->document->navigator, NULL, selection);
  gtk_window_destroy(GTK_WINDOW(self));
}

void tn_filter_dialog_show(GtkWindow *parent, TnDocument *document) {
  TnFilterDialog *self = g_object_new(TN_TYPE_FILTER_DIALOG, "transient-for", parent, NULL);
  self->document = document;
  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
    fill_field(self, i);
  gtk_check_button_set_active(
      self->finalizable,
      tn_selection_get(tn_navigator_get_selection(document->navigator), TN_FACET_FINALIZABLE, 0));
  gtk_window_present(GTK_WINDOW(self));
  gtk_widget_grab_focus(get_field(self, 0));
}

static void tn_filter_dialog_class_init(TnFilterDialogClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  tn_dialog_class_init(widget_class, TN_RESOURCE("filter-dialog.ui"));
  for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
    gtk_widget_class_bind_template_child_full(widget_class, fields[i].id, FALSE, 0);
  gtk_widget_class_bind_template_child(widget_class, TnFilterDialog, finalizable);
  gtk_widget_class_bind_template_child(widget_class, TnFilterDialog, problem);
  gtk_widget_class_bind_template_callback(widget_class, on_apply);
}

static void tn_filter_dialog_init(TnFilterDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  tn_widget_name_inner_controls(self);
}
