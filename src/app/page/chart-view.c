#include "app/page/chart-view.h"

#include <math.h>

#include "app/base/widgets.h"

enum { CARD_OFFSET = 16, CARD_MARGIN = 6, DRAG_THRESHOLD = 5, PAN_STEP = 48 };
#define ZOOM_STEP 1.25

typedef enum { DRAG_NONE, DRAG_PRESSED, DRAG_SELECTING, DRAG_PANNING } Drag;

struct _TnChartView {
  GtkWidget parent_instance;
  GtkWidget *card;
  GtkLabel *card_title, *card_detail;
  TnChart *chart;
  TnPick pick;
  double x, y; /* of the pick */
  gboolean has_pointer;
  gboolean is_held;
  Drag drag;
  double dragged_x, dragged_y;
  double pinch_scale;
};

G_DEFINE_FINAL_TYPE(TnChartView, tn_chart_view, GTK_TYPE_WIDGET)

static guint picked_signal, chosen_signal, dragged_signal, menu_signal;

static gboolean can(TnChartView *self, TnChartAbilities abilities) {
  return self->chart != NULL && (tn_chart_get_abilities(self->chart) & abilities) != 0;
}

static void show_pick(TnChartView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  gtk_widget_set_visible(self->card, self->pick.title != NULL && !self->is_held);
  tn_label_show_text(self->card_title, self->pick.title);
  tn_label_show_text(self->card_detail, self->pick.detail);
  const char *cursor = self->pick.link != NULL ? "pointer" : NULL;
  if (self->drag >= DRAG_SELECTING)
    cursor = self->drag == DRAG_PANNING ? "grabbing" : "col-resize";
  gtk_widget_set_cursor_from_name(widget, cursor);
  gtk_widget_queue_allocate(widget);
  gtk_widget_queue_draw(widget);
  g_signal_emit(self, picked_signal, 0);
}

static void forget_pick(TnChartView *self) {
  tn_pick_clear(&self->pick);
  self->pick = (TnPick){0};
}

static void pick_at(TnChartView *self, double x, double y) {
  self->x = x;
  self->y = y;
  forget_pick(self);
  if (self->chart != NULL)
    tn_chart_pick(self->chart, x, y, &self->pick);
  show_pick(self);
}

/* After the picture has moved under the pointer. */
static void pick_again(TnChartView *self) {
  if (self->has_pointer) {
    pick_at(self, self->x, self->y);
    return;
  }
  forget_pick(self);
  if (self->chart != NULL)
    tn_chart_clear_pointer(self->chart);
  show_pick(self);
}

static void fit_chart(TnChartView *self) {
  int width = gtk_widget_get_width(GTK_WIDGET(self));
  int height = gtk_widget_get_height(GTK_WIDGET(self));
  if (self->chart != NULL && width > 0 && height > 0)
    tn_chart_set_size(self->chart, width, height);
}

void tn_chart_view_set_chart(TnChartView *self, TnChart *chart, gboolean is_update) {
  g_autoptr(TnChart) older = self->chart;
  self->chart = chart;
  self->drag = DRAG_NONE;
  fit_chart(self);
  if (is_update && chart != NULL && older != NULL)
    tn_chart_copy_view(chart, older);
  self->has_pointer &= is_update;
  pick_again(self);
}

TnChart *tn_chart_view_get_chart(TnChartView *self) {
  return self->chart;
}

const TnPick *tn_chart_view_get_pick(TnChartView *self) {
  return &self->pick;
}

gboolean tn_chart_view_is_dragging(TnChartView *self) {
  return self->drag != DRAG_NONE;
}

void tn_chart_view_hold_pick(TnChartView *self, gboolean held) {
  self->is_held = held;
  if (held)
    show_pick(self);
  else
    pick_again(self);
}

static void zoom_at(TnChartView *self, double factor, double x, double y) {
  if (self->chart == NULL)
    return;
  if (factor > 0)
    tn_chart_zoom(self->chart, factor, x, y);
  else
    tn_chart_reset_view(self->chart);
  pick_again(self);
}

void tn_chart_view_zoom(TnChartView *self, double factor) {
  zoom_at(self, factor, gtk_widget_get_width(GTK_WIDGET(self)) / 2.0,
          gtk_widget_get_height(GTK_WIDGET(self)) / 2.0);
}

static void pan(TnChartView *self, double dx, double dy) {
  tn_chart_pan(self->chart, dx, dy);
  pick_again(self);
}

guint tn_chart_view_find(TnChartView *self, const char *text) {
  pick_again(self);
  return can(self, TN_CHART_FINDS) ? tn_chart_find(self->chart, text) : 0;
}

GdkTexture *tn_chart_view_new_texture(TnChartView *self) {
  enum { SCALE = 2 };
  int width = SCALE * MAX(gtk_widget_get_width(GTK_WIDGET(self)), 1);
  int height = SCALE * MAX(gtk_widget_get_height(GTK_WIDGET(self)), 1);
  cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
  cairo_t *cr = cairo_create(image);
  TnPalette palette = tn_palette_for_window();
  cairo_scale(cr, SCALE, SCALE);
  tn_chart_draw(self->chart, cr, &palette);
  cairo_destroy(cr);
  cairo_surface_flush(image);
  gsize stride = cairo_image_surface_get_stride(image);
  g_autoptr(GBytes) pixels =
      g_bytes_new_with_free_func(cairo_image_surface_get_data(image), stride * height,
                                 (GDestroyNotify)cairo_surface_destroy, image);
  return gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, pixels, stride);
}

static void on_motion(TnChartView *self, double x, double y) {
  if (self->is_held || self->drag >= DRAG_SELECTING || (x == self->x && y == self->y))
    return;
  self->has_pointer = TRUE;
  pick_at(self, x, y);
}

static void on_leave(TnChartView *self) {
  self->has_pointer = FALSE;
  if (!self->is_held && self->drag == DRAG_NONE)
    pick_again(self);
}

static void on_drag_begin(TnChartView *self, double x, double y, GtkGesture *gesture) {
  if (self->chart == NULL)
    return;
  gtk_widget_grab_focus(GTK_WIDGET(self));
  pick_at(self, x, y);
  self->dragged_x = self->dragged_y = 0;
  guint button = gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(gesture));
  if (button == GDK_BUTTON_SECONDARY)
    g_signal_emit(self, menu_signal, 0, x, y);
  else if (button <= GDK_BUTTON_MIDDLE)
    self->drag = button == GDK_BUTTON_MIDDLE ? DRAG_PANNING : DRAG_PRESSED;
}

static void on_drag_update(TnChartView *self, double dx, double dy, GtkEventController *gesture) {
  if (self->drag == DRAG_PRESSED && hypot(dx, dy) > DRAG_THRESHOLD) {
    gboolean shifted =
        (gtk_event_controller_get_current_event_state(gesture) & GDK_SHIFT_MASK) != 0;
    self->drag = can(self, TN_CHART_SELECTS_RANGE) && !shifted ? DRAG_SELECTING : DRAG_PANNING;
  }
  if (self->drag < DRAG_SELECTING)
    return;
  forget_pick(self);
  if (self->drag == DRAG_SELECTING)
    self->pick.link = tn_chart_drag(self->chart, self->x, self->y, self->x + dx, self->y + dy);
  else
    tn_chart_pan(self->chart, dx - self->dragged_x, dy - self->dragged_y);
  self->dragged_x = dx;
  self->dragged_y = dy;
  show_pick(self);
}

static void on_drag_end(TnChartView *self) {
  Drag drag = self->drag;
  self->drag = DRAG_NONE;
  show_pick(self);
  if (self->pick.link != NULL && (drag == DRAG_PRESSED || drag == DRAG_SELECTING))
    g_signal_emit(self, drag == DRAG_PRESSED ? chosen_signal : dragged_signal, 0);
}

static void on_drag_cancel(TnChartView *self) {
  self->drag = DRAG_NONE;
  if (!self->is_held)
    pick_again(self);
}

/* The wheel zooms; with Shift, sideways or from a touchpad it pans. */
static gboolean on_scroll(TnChartView *self, double dx, double dy, GtkEventController *controller) {
  if (self->chart == NULL || self->drag != DRAG_NONE)
    return FALSE;
  GdkModifierType state = gtk_event_controller_get_current_event_state(controller);
  gboolean is_wheel = gtk_event_controller_scroll_get_unit(
                          GTK_EVENT_CONTROLLER_SCROLL(controller)) == GDK_SCROLL_UNIT_WHEEL;
  double pixels = is_wheel ? PAN_STEP : 1;
  gboolean zooms = can(self, TN_CHART_ZOOMS_X | TN_CHART_ZOOMS_Y) && dy != 0 &&
                   ((state & GDK_CONTROL_MASK) || (is_wheel && !(state & GDK_SHIFT_MASK)));
  if (zooms)
    zoom_at(self, pow(ZOOM_STEP, -dy * pixels / PAN_STEP), self->x, self->y);
  else
    pan(self, -dx * pixels, -dy * pixels);
  return TRUE;
}

static void on_pinch_begin(TnChartView *self) {
  self->pinch_scale = 1;
  on_drag_cancel(self);
}

static void on_pinch(TnChartView *self, double scale, GtkGesture *gesture) {
  double x = self->x, y = self->y;
  gtk_gesture_get_bounding_box_center(gesture, &x, &y);
  zoom_at(self, scale / self->pinch_scale, x, y);
  self->pinch_scale = scale;
}

static void step(TnChartView *self, int count) {
  double x, y;
  self->has_pointer = FALSE;
  if (!tn_chart_step(self->chart, count, &x, &y))
    return;
  pick_at(self, x, y);
  g_autofree char *spoken = g_strjoin("\n", self->pick.title, self->pick.detail, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, spoken,
                                 -1);
}

static gboolean on_arrow(TnChartView *self, int dx, int dy, GdkModifierType state) {
  if (state & GDK_SHIFT_MASK)
    pan(self, -dx * PAN_STEP, -dy * PAN_STEP);
  else
    step(self, dx + dy);
  return TRUE;
}

static gboolean on_key(TnChartView *self, guint key, guint code, GdkModifierType state) {
  if (self->chart == NULL || (state & (GDK_ALT_MASK | GDK_CONTROL_MASK)))
    return FALSE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    return on_arrow(self, key == GDK_KEY_Left ? -1 : 1, 0, state);
  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    return on_arrow(self, 0, key == GDK_KEY_Up ? -1 : 1, state);
  if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    step(self, key == GDK_KEY_Page_Up ? -10 : 10);
  else if ((key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) && self->pick.link != NULL)
    g_signal_emit(self, chosen_signal, 0);
  else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK)))
    g_signal_emit(self, menu_signal, 0, self->x, self->y);
  else if (key == GDK_KEY_Escape)
    on_drag_cancel(self);
  else
    return FALSE;
  return TRUE;
}

/* The card follows the pick, and turns to its other side at an edge. */
static int place_card(double at, int size, int room) {
  int start =
      at + CARD_OFFSET + size + CARD_MARGIN <= room ? at + CARD_OFFSET : at - CARD_OFFSET - size;
  return MAX(start, MIN(CARD_MARGIN, room - size));
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  TnChartView *self = TN_CHART_VIEW(widget);
  fit_chart(self);
  if (!gtk_widget_get_visible(self->card))
    return;
  GtkAllocation card;
  gtk_widget_measure(self->card, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &card.width, NULL, NULL);
  gtk_widget_measure(self->card, GTK_ORIENTATION_VERTICAL, card.width, NULL, &card.height, NULL,
                     NULL);
  card.x = place_card(self->x, card.width, width);
  card.y = place_card(self->y, card.height, height);
  gtk_widget_size_allocate(self->card, &card, -1);
}

static void snapshot_chart(GtkWidget *widget, GtkSnapshot *snapshot) {
  TnChartView *self = TN_CHART_VIEW(widget);
  if (self->chart == NULL)
    return;
  TnPalette palette = tn_palette_for_window();
  cairo_t *cr =
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, gtk_widget_get_width(widget),
                                                              gtk_widget_get_height(widget)));
  tn_chart_draw(self->chart, cr, &palette);
  cairo_destroy(cr);
  gtk_widget_snapshot_child(widget, self->card, snapshot);
}

static void dispose(GObject *object) {
  TnChartView *self = TN_CHART_VIEW(object);
  gtk_widget_dispose_template(GTK_WIDGET(self), TN_TYPE_CHART_VIEW);
  g_clear_pointer(&self->chart, tn_chart_free);
  forget_pick(self);
  G_OBJECT_CLASS(tn_chart_view_parent_class)->dispose(object);
}

static void tn_chart_view_class_init(TnChartViewClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget_class->size_allocate = size_allocate;
  widget_class->snapshot = snapshot_chart;
  picked_signal = tn_signal_new(class, "picked");
  chosen_signal = tn_signal_new(class, "chosen");
  dragged_signal = tn_signal_new(class, "dragged");
  menu_signal = tn_point_signal_new(class, "menu");
  gtk_widget_class_set_css_name(widget_class, "chart");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("chart-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnChartView, card);
  gtk_widget_class_bind_template_child(widget_class, TnChartView, card_title);
  gtk_widget_class_bind_template_child(widget_class, TnChartView, card_detail);
  gtk_widget_class_bind_template_callback(widget_class, on_motion);
  gtk_widget_class_bind_template_callback(widget_class, on_leave);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_begin);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_update);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_end);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_cancel);
  gtk_widget_class_bind_template_callback(widget_class, on_scroll);
  gtk_widget_class_bind_template_callback(widget_class, on_pinch_begin);
  gtk_widget_class_bind_template_callback(widget_class, on_pinch);
  gtk_widget_class_bind_template_callback(widget_class, on_key);
}

static void tn_chart_view_init(TnChartView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}
