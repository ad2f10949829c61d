#include "app/page/figures.h"

#include "app/base/widgets.h"
#include "reports/report.h"

enum { MAX_FIGURE_CHARS = 18, MAX_LINE_BYTES = 400 };

typedef struct {
  const char *key;
  const char *view;
  int measure; /* -1 to leave it */
} Lead;

static const Lead leads[] = {
    {"allocated_bytes", "allocations", TN_MEASURE_ALLOCATED},
    {"allocated_objects", "sizes", TN_MEASURE_ALLOCATED},
    {"relocated_bytes", "sizes", TN_MEASURE_RELOCATED},
    {"final_heap_bytes", "allocations", TN_MEASURE_LIVE},
    {"finalized_objects", "allocations", TN_MEASURE_FINALIZED},
    {"critical_finalized_objects", "allocations", TN_MEASURE_CRITICAL_FINALIZED},
    {"handles_created", "stacks", TN_MEASURE_HANDLES},
    {"handles_destroyed", "stacks", TN_MEASURE_DESTROYED_HANDLES},
    {"handles_surviving", "stacks", TN_MEASURE_SURVIVING_HANDLES},
    {"collections", "gcs", -1},
    {"background_collections", "gcs", -1},
    {"induced_collections", "gcs", -1},
    {"total_pause_ms", "gcs", -1},
    {"snapshots", "snapshots", -1},
    {"marks", "marks", -1},
};

static const Lead *find_lead(const char *key) {
  for (gsize i = 0; i < G_N_ELEMENTS(leads); i++)
    if (g_str_equal(leads[i].key, key) && tn_report_find(leads[i].view) != NULL)
      return &leads[i];
  return NULL;
}

static GtkWidget *new_card(const TnTable *record, guint column, const char *value) {
  const TnColumn *info = tn_table_get_column(record, column);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *title = tn_label_new(_(info->title), "caption dim-label", PANGO_ELLIPSIZE_END);
  g_object_set(title, "width-chars", 20, "max-width-chars", 20, NULL);
  gtk_box_append(GTK_BOX(box), title);
  gtk_box_append(GTK_BOX(box), tn_label_new(value, "value numeric", PANGO_ELLIPSIZE_END));

  const Lead *lead = find_lead(info->key);
  GtkWidget *card = box;
  if (lead != NULL) {
    g_autofree char *spoken = g_strdup_printf("%s: %s", _(info->title), value);
    card = g_object_new(GTK_TYPE_BUTTON, "child", box, "action-target",
                        g_variant_new("(si)", lead->view, lead->measure), "action-name",
                        "win.show-measure", "tooltip-text",
                        _(tn_report_find(lead->view)->description), NULL);
    tn_widget_set_accessible_label(card, spoken);
  }
  gtk_widget_add_css_class(card, "figure");
  return g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", card, "focusable", FALSE, NULL);
}

static void add_line(GtkGrid *grid, int row, const char *title, const char *value) {
  GtkWidget *title_label = tn_label_new(title, "dim-label", PANGO_ELLIPSIZE_NONE);
  g_autofree char *cut = tn_dup_cut_text(value, MAX_LINE_BYTES);
  GtkWidget *value_label = tn_paragraph_new(cut, "");
  gtk_label_set_yalign(GTK_LABEL(title_label), 0);
  g_object_set(value_label, "selectable", TRUE, "hexpand", TRUE, NULL);
  gtk_grid_attach(grid, title_label, 0, row, 1, 1);
  gtk_grid_attach(grid, value_label, 1, row, 1, 1);
}

GtkWidget *tn_figures_new(const TnTable *record) {
  GtkFlowBox *cards = g_object_new(GTK_TYPE_FLOW_BOX, "homogeneous", TRUE, "selection-mode",
                                   GTK_SELECTION_NONE, "max-children-per-line", 6, NULL);
  GtkGrid *lines = g_object_new(GTK_TYPE_GRID, "column-spacing", 18, "row-spacing", 6, NULL);
  g_autoptr(GString) unknown = g_string_new(NULL);
  int n_lines = 0;
  for (guint column = 0; column < tn_table_get_n_columns(record); column++) {
    const TnColumn *info = tn_table_get_column(record, column);
    if (info->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL))
      continue;
    g_autofree char *value = tn_table_format_cell(record, 0, column);
    if (tn_cell_is_unknown(tn_table_get_row(record, 0)[column], info->kind))
      g_string_append_printf(unknown, "%s%s", unknown->len > 0 ? ", " : "", _(info->title));
    else if (g_utf8_strlen(value, -1) > MAX_FIGURE_CHARS || info->kind == TN_CELL_TEXT ||
             g_str_equal(info->key, "processes") || info->kind == TN_CELL_BOOLEAN)
      add_line(lines, n_lines++, _(info->title), value);
    else
      gtk_flow_box_append(cards, new_card(record, column, value));
  }
  if (unknown->len > 0)
    add_line(lines, n_lines, _("Not Recorded"), unknown->str);

  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 12);
  gtk_widget_add_css_class(box, "figures");
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(cards));
  gtk_box_append(GTK_BOX(box), GTK_WIDGET(lines));
  return box;
}
