#include "app/base/activity.h"

#include "app/base/widgets.h"

/* Work that ends before the first tick never shows a card. */
enum { TICK_MS = 120 };

struct _TnActivity {
  AdwBin parent_instance;
  GtkLabel *title;
  GtkProgressBar *bar;
  const TnJobKind *kind;
  gpointer data;
  GCancellable *cancellable;
  guint timer;
};

G_DEFINE_FINAL_TYPE(TnActivity, tn_activity, ADW_TYPE_BIN)

static gboolean on_tick(gpointer data) {
  TnActivity *self = data;
  double progress = self->kind->get_progress != NULL ? self->kind->get_progress(self->data) : 0;
  if (progress > 0 && progress < 1)
    gtk_progress_bar_set_fraction(self->bar, progress);
  else
    gtk_progress_bar_pulse(self->bar);
  gtk_widget_set_visible(GTK_WIDGET(self), TRUE);
  return G_SOURCE_CONTINUE;
}

static void dismiss(TnActivity *self) {
  GtkWidget *shelf = gtk_widget_get_parent(GTK_WIDGET(self));
  if (shelf != NULL)
    gtk_box_remove(GTK_BOX(shelf), GTK_WIDGET(self));
}

static gboolean work(gpointer data, GCancellable *cancellable, GError **error) {
  TnActivity *self = *(TnActivity **)data;
  return self->kind->work(self->data, cancellable, error);
}

static void done(gpointer owner, gpointer data, const GError *error) {
  TnActivity *self = *(TnActivity **)data;
  dismiss(self);
  self->kind->done(owner, self->data, error);
}

static void clear(gpointer data) {
  g_autoptr(TnActivity) self = *(TnActivity **)data;
  self->kind->clear(self->data);
  g_free(self->data);
}

void tn_activity_start(GtkBox *shelf, const char *title, const TnJobKind *kind, gpointer owner,
                       gpointer data) {
  static const TnJobKind wrapper = {work, done, clear};
  TnActivity *self = g_object_ref_sink(g_object_new(TN_TYPE_ACTIVITY, NULL));
  self->kind = kind;
  self->data = data;
  self->timer = g_timeout_add(TICK_MS, on_tick, self);
  gtk_label_set_text(self->title, title);
  gtk_box_append(shelf, GTK_WIDGET(self));
  tn_job_start(&wrapper, owner, g_memdup2(&self, sizeof self), tn_job_renew(&self->cancellable));
}

static void unroot(GtkWidget *widget) {
  TnActivity *self = TN_ACTIVITY(widget);
  g_clear_handle_id(&self->timer, g_source_remove);
  tn_job_cancel(&self->cancellable);
  GTK_WIDGET_CLASS(tn_activity_parent_class)->unroot(widget);
}

static void tn_activity_class_init(TnActivityClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  widget_class->unroot = unroot;
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("activity.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnActivity, title);
  gtk_widget_class_bind_template_child(widget_class, TnActivity, bar);
  gtk_widget_class_bind_template_callback(widget_class, dismiss);
}

static void tn_activity_init(TnActivity *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
