#include "app/base/wrap-layout.h"

enum { SPACING = 6 };

struct _TnWrapLayout {
  GtkLayoutManager parent_instance;
};

G_DEFINE_FINAL_TYPE(TnWrapLayout, tn_wrap_layout, GTK_TYPE_LAYOUT_MANAGER)

static GtkWidget *skip_hidden(GtkWidget *child) {
  while (child != NULL && !gtk_widget_should_layout(child))
    child = gtk_widget_get_next_sibling(child);
  return child;
}

static GtkWidget *get_next(GtkWidget *child) {
  return skip_hidden(gtk_widget_get_next_sibling(child));
}

static int get_width(GtkWidget *child, int room) {
  int minimum, natural;
  gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &minimum, &natural, NULL, NULL);
  return CLAMP(room, minimum, natural);
}

/* Returns the first child of the next line. */
static GtkWidget *measure_line(GtkWidget *child, int room, int *out_height) {
  *out_height = 0;
  for (int x = 0; child != NULL; child = get_next(child)) {
    int height, width = get_width(child, room);
    if (x > 0 && x + width > room)
      break;
    gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, width, &height, NULL, NULL, NULL);
    *out_height = MAX(*out_height, height);
    x += width + SPACING;
  }
  return child;
}

static void measure(GtkLayoutManager *self, GtkWidget *widget, GtkOrientation orientation,
                    int for_size, int *minimum, int *natural, int *minimum_baseline,
                    int *natural_baseline) {
  gboolean is_width = orientation == GTK_ORIENTATION_HORIZONTAL;
  int widest = 0, sum = 0;
  for (GtkWidget *child = skip_hidden(gtk_widget_get_first_child(widget)); child != NULL;) {
    int size;
    if (is_width) {
      widest = MAX(widest, get_width(child, 0));
      size = get_width(child, G_MAXINT);
      child = get_next(child);
    } else {
      child = measure_line(child, for_size >= 0 ? for_size : G_MAXINT, &size);
    }
    sum += size + (child != NULL ? SPACING : 0);
  }
  *minimum = is_width ? widest : sum;
  *natural = sum;
}

static void allocate(GtkLayoutManager *self, GtkWidget *widget, int width, int height,
                     int baseline) {
  GtkAllocation place = {0};
  for (GtkWidget *child = skip_hidden(gtk_widget_get_first_child(widget)); child != NULL;) {
    GtkWidget *end = measure_line(child, width, &place.height);
    for (place.x = 0; child != end; child = get_next(child)) {
      place.width = get_width(child, width);
      if (gtk_widget_get_halign(child) == GTK_ALIGN_END)
        place.width = MAX(place.width, width - place.x);
      gtk_widget_size_allocate(child, &place, -1);
      place.x += place.width + SPACING;
    }
    place.y += place.height + SPACING;
  }
}

static GtkSizeRequestMode get_request_mode(GtkLayoutManager *self, GtkWidget *widget) {
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void tn_wrap_layout_class_init(TnWrapLayoutClass *class) {
  GTK_LAYOUT_MANAGER_CLASS(class)->get_request_mode = get_request_mode;
  GTK_LAYOUT_MANAGER_CLASS(class)->measure = measure;
  GTK_LAYOUT_MANAGER_CLASS(class)->allocate = allocate;
}

static void tn_wrap_layout_init(TnWrapLayout *self) {}
