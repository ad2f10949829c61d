#include "app/shell/status-card.h"

#include "analysis/units.h"
#include "app/base/widgets.h"

struct _TnStatusCard {
  GtkBox parent_instance;
  GtkLabel *name, *state, *cost;
  GtkWidget *light, *save_button;
  GtkMenuButton *process_button;
  GMenu *processes;
  TnDocument *document;
};

G_DEFINE_FINAL_TYPE(TnStatusCard, tn_status_card, GTK_TYPE_BOX)

static char *describe_recording(const TnOutline *outline) {
  g_autofree char *duration = tn_format_time(outline->duration_ns);
  if (outline->losses[0] != NULL)
    return g_strdup_printf(_("Incomplete · %s"), duration);
  g_autofree char *snapshots = g_strdup_printf(
      ngettext("%u snapshot", "%u snapshots", outline->n_snapshots), outline->n_snapshots);
  if (!tn_outline_has_clock(outline) || tn_outline_is_heap_only(outline))
    return outline->n_snapshots > 0 ? g_steal_pointer(&snapshots) : NULL;
  return g_strjoin(" · ", duration, outline->n_snapshots > 0 ? snapshots : NULL, NULL);
}

static char *describe_process(const TnProcess *process) {
  const char *name = process->name != NULL ? process->name : _("Process");
  return process->pid == TN_UNKNOWN
             ? g_strdup(name)
             : g_strdup_printf("%s (%" G_GINT64_FORMAT ")", name, process->pid);
}

static void update_processes(TnStatusCard *self, const TnOutline *outline) {
  guint count = outline != NULL && outline->n_processes > 1 ? outline->n_processes : 0;
  gtk_widget_set_visible(GTK_WIDGET(self->process_button), count > 0);
  if (count > 0) {
    g_autofree char *current = describe_process(&outline->process);
    gtk_label_set_text(GTK_LABEL(gtk_menu_button_get_child(self->process_button)), current);
  }
  if (count == (guint)g_menu_model_get_n_items(G_MENU_MODEL(self->processes)))
    return;
  g_menu_remove_all(self->processes);
  for (guint i = 0; i < count; i++) {
    g_autofree char *label = describe_process(&outline->processes[i]);
    tn_menu_append_target(self->processes, label, "win.process",
                          g_variant_new_int64(outline->processes[i].pid));
  }
}

static void update_cost(TnStatusCard *self) {
  TnLive *live = self->document->live;
  g_autofree char *text = NULL;
  if (live != NULL && live->state != TN_LIVE_ENDED && live->status.heap_bytes != 0) {
    g_autofree char *size = tn_format_bytes(live->status.heap_bytes);
    text = g_strdup_printf(_("Heap %s"), size);
  }
  tn_label_show_text(self->cost, text);
}

static void update(TnStatusCard *self) {
  TnDocument *document = self->document;
  const TnOutline *outline =
      document->recording != NULL ? tn_recording_get_outline(document->recording) : NULL;
  gboolean is_live = tn_document_is_live(document);
  g_autofree char *state = document->live != NULL ? tn_live_describe(document->live)
                           : outline != NULL      ? describe_recording(outline)
                                                  : NULL;
  gboolean has_name = document->is_draft && outline != NULL && outline->process.name != NULL;
  tn_label_show_text(self->name, has_name ? outline->process.name : document->title);
  tn_label_show_text(self->state, state);
  gtk_widget_set_visible(self->light, is_live);
  tn_widget_set_class(self->light, "paused",
                      document->live != NULL && tn_live_is_paused(document->live));
  gtk_widget_set_visible(self->save_button, document->is_draft && !is_live);
  update_cost(self);
  update_processes(self, outline);
}

void tn_status_card_bind(TnStatusCard *self, TnDocument *document) {
  self->document = document;
  tn_document_watch(document, G_CALLBACK(update), self);
}

static void tn_status_card_class_init(TnStatusCardClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("status-card.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, name);
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, state);
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, cost);
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, light);
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, save_button);
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, process_button);
  gtk_widget_class_bind_template_child(widget_class, TnStatusCard, processes);
}

static void tn_status_card_init(TnStatusCard *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
