#include "app/page/chip-bar.h"

#include "app/base/widgets.h"

struct _TnChipBar {
  AdwBin parent_instance;
  GtkBox *chips;
  GtkWidget *clear_button;
  TnDocument *document;
  TnSelection *shown;
  char *shown_baseline;
};

G_DEFINE_FINAL_TYPE(TnChipBar, tn_chip_bar, ADW_TYPE_BIN)

GArray *tn_document_list_chips(TnDocument *document) {
  g_autoptr(TnSelection) selection = tn_navigator_dup_selection(document->navigator, NULL);
  tn_selection_unset(selection, TN_FACET_MEASURE);
  tn_selection_unset(selection, TN_FACET_SNAPSHOT);
  return tn_selection_list_chips(selection, document->recording);
}

static void add_chip(TnChipBar *self, const char *text, const char *action, GVariant *target) {
  GtkWidget *label = tn_label_new(text, "", PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_width_chars(GTK_LABEL(label), MIN(g_utf8_strlen(text, -1) * 2 / 3, 22));
  GtkWidget *content = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  gtk_box_append(GTK_BOX(content), label);
  gtk_box_append(GTK_BOX(content), gtk_image_new_from_icon_name("window-close-symbolic"));
  g_autofree char *tip = g_strdup_printf(_("Remove %s"), text);
  GtkWidget *chip = g_object_new(GTK_TYPE_BUTTON, "child", content, "tooltip-text", tip,
                                 "action-target", target, "action-name", action, NULL);
  gtk_widget_add_css_class(chip, "chip");
  tn_widget_set_accessible_label(chip, tip);
  gtk_box_append(self->chips, chip);
}

static void update(TnChipBar *self) {
  TnDocument *document = self->document;
  const TnSelection *selection = tn_navigator_get_selection(document->navigator);
  const TnReport *report = tn_navigator_get_report(document->navigator);
  const char *baseline =
      report != NULL && tn_report_compares(report) ? document->baseline_title : NULL;
  if (document->recording == NULL || (tn_selection_equal(selection, self->shown) &&
                                      g_strcmp0(baseline, self->shown_baseline) == 0))
    return;
  tn_selection_free(self->shown);
  self->shown = tn_selection_copy(selection);
  g_free(self->shown_baseline);
  self->shown_baseline = g_strdup(baseline);

  tn_box_clear(self->chips);
  if (baseline != NULL) {
    g_autofree char *text = g_strdup_printf(_("Compared with %s"), baseline);
    add_chip(self, text, "win.stop-comparing", NULL);
  }
  g_autoptr(GArray) chips = tn_document_list_chips(document);
  for (guint i = 0; i < chips->len; i++) {
    const TnChip *chip = &g_array_index(chips, TnChip, i);
    add_chip(self, chip->label, "win.remove-filter", g_variant_new_int32(chip->facet));
  }
  gtk_widget_set_visible(self->clear_button, chips->len > 1);
  gtk_widget_set_visible(GTK_WIDGET(self), chips->len > 0 || baseline != NULL);
}

void tn_chip_bar_bind(TnChipBar *self, TnDocument *document) {
  self->document = document;
  tn_document_watch(document, G_CALLBACK(update), self);
}

static void finalize(GObject *object) {
  tn_selection_free(TN_CHIP_BAR(object)->shown);
  g_free(TN_CHIP_BAR(object)->shown_baseline);
  G_OBJECT_CLASS(tn_chip_bar_parent_class)->finalize(object);
}

static void tn_chip_bar_class_init(TnChipBarClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("chip-bar.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnChipBar, chips);
  gtk_widget_class_bind_template_child(widget_class, TnChipBar, clear_button);
}

static void tn_chip_bar_init(TnChipBar *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->shown = tn_selection_new();
}
