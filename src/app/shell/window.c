#include "app/shell/window-private.h"

#include "app/shell/start-page.h"

G_DEFINE_FINAL_TYPE(TnWindow, tn_window, ADW_TYPE_APPLICATION_WINDOW)

TnWindow *tn_window_new(GtkApplication *application) {
  TnWindow *self = g_object_new(TN_TYPE_WINDOW, "application", application, NULL);
  gtk_window_present(GTK_WINDOW(self));
  return self;
}

gboolean tn_window_is_busy(TnWindow *self) {
  return gtk_widget_get_first_child(GTK_WIDGET(self->activities)) != NULL;
}

TnWindow *tn_window_get_vacant(TnWindow *self) {
  return self->document->title == NULL && !tn_window_is_busy(self)
             ? self
             : tn_window_new(gtk_window_get_application(GTK_WINDOW(self)));
}

static void update(TnWindow *self) {
  TnDocument *document = self->document;
  if (document == NULL)
    return;
  const TnReport *report = tn_navigator_get_report(document->navigator);
  gboolean is_open = document->title != NULL && report != NULL;
  tn_stack_show(self->stack, is_open ? "document" : tn_window_is_busy(self) ? "opening" : "start");
  gtk_widget_set_valign(GTK_WIDGET(self->activities), is_open ? GTK_ALIGN_END : GTK_ALIGN_CENTER);
  g_autofree char *title = is_open ? g_strdup_printf("%s – Tenure", document->title) : NULL;
  if (g_strcmp0(gtk_window_get_title(GTK_WINDOW(self)), is_open ? title : "Tenure") != 0)
    gtk_window_set_title(GTK_WINDOW(self), is_open ? title : "Tenure");
  if (is_open) {
    adw_window_title_set_title(self->view_title, _(report->title));
    adw_window_title_set_subtitle(self->view_title, _(report->description));
  }
  tn_window_update_files(self);
  tn_window_update_navigation(self);
  tn_window_update_live(self);
  tn_window_update_saving(self);
}

/* A card that is cancelled leaves at once, and takes the window back to its start page. */
void tn_window_start_opening(TnWindow *self, const char *title, const TnJobKind *kind,
                             gpointer data) {
  tn_activity_start(self->activities, title, kind, self, data);
  g_signal_connect_object(gtk_widget_get_last_child(GTK_WIDGET(self->activities)), "notify::parent",
                          G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
}

static void save_state(TnWindow *self) {
  int width, height;
  gtk_window_get_default_size(GTK_WINDOW(self), &width, &height);
  g_settings_set(tn_state_get(), "window-size", "(ii)", width, height);
  g_settings_set_boolean(tn_state_get(), "window-maximized",
                         gtk_window_is_maximized(GTK_WINDOW(self)));
}

static void restore_state(TnWindow *self) {
  int width, height;
  g_settings_get(tn_state_get(), "window-size", "(ii)", &width, &height);
  g_autoptr(GdkMonitor) monitor =
      g_list_model_get_item(gdk_display_get_monitors(gtk_widget_get_display(GTK_WIDGET(self))), 0);
  GdkRectangle screen = {0, 0, width, height};
  if (monitor != NULL)
    gdk_monitor_get_geometry(monitor, &screen);
  gtk_window_set_default_size(GTK_WINDOW(self), MIN(width, screen.width),
                              MIN(height, screen.height));
  if (g_settings_get_boolean(tn_state_get(), "window-maximized"))
    gtk_window_maximize(GTK_WINDOW(self));
  g_settings_bind(tn_state_get(), "show-sidebar", self->side, "visible", G_SETTINGS_BIND_GET);
  g_autoptr(GAction) action = g_settings_create_action(tn_state_get(), "show-sidebar");
  g_action_map_add_action(G_ACTION_MAP(self), action);
}

TN_DEFINE_ACTION(main_menu_action, TnWindow) {
  GtkMenuButton *button = self->document->title != NULL ? self->side_menu : self->start_menu;
  if (gtk_widget_get_mapped(GTK_WIDGET(button)))
    gtk_menu_button_popup(button);
  else
    g_settings_set_boolean(tn_state_get(), "show-sidebar", TRUE);
}

static gboolean close_request(GtkWindow *window) {
  return tn_window_ask_before_closing(TN_WINDOW(window));
}

static void unmap(GtkWidget *widget) {
  save_state(TN_WINDOW(widget));
  GTK_WIDGET_CLASS(tn_window_parent_class)->unmap(widget);
}

static void dispose(GObject *object) {
  TnWindow *self = TN_WINDOW(object);
  g_autoptr(TnDocument) document = g_steal_pointer(&self->document);
  if (document != NULL) {
    tn_document_close(document);
    tn_box_clear(self->activities);
  }
  G_OBJECT_CLASS(tn_window_parent_class)->dispose(object);
}

#define BIND(name) gtk_widget_class_bind_template_child(widget_class, TnWindow, name)

static void tn_window_class_init(TnWindowClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget_class->unmap = unmap;
  GTK_WINDOW_CLASS(class)->close_request = close_request;
  g_type_ensure(TN_TYPE_REPORT_PAGE);
  g_type_ensure(TN_TYPE_SIDEBAR);
  g_type_ensure(TN_TYPE_START_PAGE);
  g_type_ensure(TN_TYPE_STATUS_CARD);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("window.ui"));
  BIND(stack);
  BIND(activities);
  BIND(side);
  BIND(live_box);
  BIND(heap_button);
  BIND(start_menu);
  BIND(side_menu);
  BIND(mark_button);
  BIND(mark_entry);
  BIND(pause_button);
  BIND(switches_button);
  BIND(view_title);
  BIND(status_card);
  BIND(sidebar);
  BIND(page);
  BIND(export_menu);
}

static void tn_window_init(TnWindow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->document = g_object_new(TN_TYPE_DOCUMENT, NULL);
  restore_state(self);
  g_action_map_add_action_entries(G_ACTION_MAP(self),
                                  &(GActionEntry){"main-menu", main_menu_action}, 1, self);
  tn_window_init_files(self);
  tn_window_init_navigation(self);
  tn_window_init_recording(self);
  tn_window_init_live(self);
  tn_window_init_saving(self);
  tn_status_card_bind(self->status_card, self->document);
  tn_sidebar_bind(self->sidebar, self->document);
  tn_report_page_bind(self->page, self->document, G_ACTION_MAP(self), self->activities);
  tn_document_watch(self->document, G_CALLBACK(update), self);
  tn_document_close(self->document); /* so that every part shows that nothing is open */
}
