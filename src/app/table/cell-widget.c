#include "app/table/cell-widget.h"

#include <math.h>

#include "app/base/widgets.h"
#include "charts/base/palette.h"

enum { PADDING = 8, LINE_PADDING = 5, INDENT = 14, ARROW_WIDTH = 20, MIN_NAME_WIDTH = 200 };
enum { MAX_LINE_BYTES = 400, MAX_PROSE_BYTES = 1500, BAR_HEIGHT = 8, MIN_BAR_ROOM = 16 };

typedef struct {
  TnRowList *rows;
  TnColumnLook look;
  int char_width, line_height, baseline; /* 0 until a cell is measured */
} Column;

struct _TnCellWidget {
  GtkWidget parent_instance;
  Column *column;    /* of the factory, which outlives its cells */
  GtkListItem *item; /* owns this widget */
  guint row;
  char *text; /* NULL while unbound */
  gboolean is_cut;
  int measured_chars; /* the look's text_chars when its width was measured */
  int wrapped_width;  /* that its height was measured for */
};

G_DEFINE_FINAL_TYPE(TnCellWidget, tn_cell_widget, GTK_TYPE_WIDGET)

static TnRowOrder *get_order(TnCellWidget *self) {
  return tn_row_list_get_order(self->column->rows);
}

guint tn_cell_widget_get_position(TnCellWidget *self) {
  return gtk_list_item_get_position(self->item);
}

/* Deep rows are indented less and less, so that their names stay in sight. */
static double get_indent(TnCellWidget *self) {
  double room = MAX(gtk_widget_get_width(GTK_WIDGET(self)) - MIN_NAME_WIDTH, 4 * INDENT);
  return round(room * tanh(get_order(self)->depths[self->row] * (double)INDENT / room));
}

gboolean tn_cell_widget_is_on_arrow(TnCellWidget *self, double x) {
  return self->column->look.is_tree && self->text != NULL &&
         tn_row_order_has_children(get_order(self), self->row) &&
         x < get_indent(self) + ARROW_WIDTH + PADDING;
}

/* Lets a long name break after its dots and brackets, rather than within a word. */
static void add_breaks(PangoLayout *layout) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (const char *at = pango_layout_get_text(layout); *at != '\0'; at++) {
    g_string_append_c(text, *at);
    if ((*at == '.' || *at == '<') && (g_ascii_isalpha(at[1]) || at[1] == '_'))
      g_string_append(text, "\u200b");
  }
  pango_layout_set_text(layout, text->str, text->len);
}

static PangoLayout *new_layout(TnCellWidget *self, int width) {
  const TnColumnLook *look = &self->column->look;
  PangoLayout *layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), self->text);
  if (look->wraps)
    add_breaks(layout);
  pango_layout_set_width(layout, MAX(width, 1) * PANGO_SCALE);
  pango_layout_set_alignment(layout, look->is_figure ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_single_paragraph_mode(layout, !look->wraps);
  gboolean names_file =
      look->is_code && self->text != NULL &&
      tn_table_get_row(get_order(self)->table, self->row)[0].integer == TN_UNKNOWN;
  pango_layout_set_ellipsize(layout, look->wraps  ? PANGO_ELLIPSIZE_NONE
                                     : names_file ? PANGO_ELLIPSIZE_MIDDLE
                                                  : PANGO_ELLIPSIZE_END);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  if (look->is_heading || names_file ||
      (look->is_tree && tn_row_order_is_hot(get_order(self), self->row)))
    pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
  if (look->is_code && !names_file)
    pango_attr_list_insert(attributes, pango_attr_family_new("Monospace"));
  pango_layout_set_attributes(layout, attributes);
  return layout;
}

static GtkSizeRequestMode get_request_mode(GtkWidget *widget) {
  return TN_CELL_WIDGET(widget)->column->look.wraps ? GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH
                                                    : GTK_SIZE_REQUEST_CONSTANT_SIZE;
}

static void measure_font(Column *column, GtkWidget *widget) {
  g_autoptr(PangoLayout) digit = gtk_widget_create_pango_layout(widget, "0");
  pango_layout_get_pixel_size(digit, &column->char_width, &column->line_height);
  column->baseline = PANGO_PIXELS(pango_layout_get_baseline(digit));
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                    int *natural, int *minimum_baseline, int *natural_baseline) {
  TnCellWidget *self = TN_CELL_WIDGET(widget);
  Column *column = self->column;
  if (column->char_width == 0)
    measure_font(column, widget);
  if (orientation == GTK_ORIENTATION_HORIZONTAL) {
    self->measured_chars = column->look.text_chars;
    *minimum = column->look.min_chars * column->char_width + 2 * PADDING;
    *natural = column->look.natural_chars * column->char_width + 2 * PADDING;
    return;
  }
  int height = column->line_height;
  for_size = gtk_widget_get_width(widget) > 0 ? gtk_widget_get_width(widget) : for_size;
  if (column->look.wraps && for_size > 0) {
    self->wrapped_width = for_size;
    g_autoptr(PangoLayout) layout = new_layout(self, for_size - 2 * PADDING);
    pango_layout_get_pixel_size(layout, NULL, &height);
    height += 2 * LINE_PADDING;
  }
  *minimum = *natural = height + 2 * LINE_PADDING;
}

static gboolean measure_again(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  gtk_widget_queue_resize(widget);
  return G_SOURCE_REMOVE;
}

/* GTK asks a cell for its height without its width, or beside hidden columns with a wrong one. */
static void size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  TnCellWidget *self = TN_CELL_WIDGET(widget);
  if (self->column->look.wraps && width != self->wrapped_width) {
    self->wrapped_width = width;
    gtk_widget_add_tick_callback(widget, measure_again, NULL, NULL);
  }
}

/* In the room that the widest figure leaves at the left. */
static void snapshot_bar(TnCellWidget *self, GtkSnapshot *snapshot) {
  const Column *column = self->column;
  double weight = tn_row_order_get_weight(get_order(self), self->row);
  int room = gtk_widget_get_width(GTK_WIDGET(self)) - 3 * PADDING -
             column->look.text_chars * column->char_width;
  if (weight == 0 || room < MIN_BAR_ROOM)
    return;
  TnPalette palette = tn_palette_for_window();
  gboolean is_change = (tn_table_get_column(get_order(self)->table, column->look.column)->flags &
                        TN_COLUMN_SIGNED) != 0;
  TnColor color = tn_palette_get_ink(&palette, !is_change   ? TN_INK_ACCENT
                                               : weight > 0 ? TN_INK_GROWTH
                                                            : TN_INK_SHRINKAGE);
  double length = MAX(round(fabs(weight) * room), 1);
  int top = LINE_PADDING + (column->line_height - BAR_HEIGHT) / 2;
  gtk_snapshot_append_color(snapshot, &(GdkRGBA){color.red, color.green, color.blue, 0.75F},
                            &GRAPHENE_RECT_INIT(2 * PADDING, top, length, BAR_HEIGHT));
}

static void snapshot_arrow(TnCellWidget *self, GtkSnapshot *snapshot, double x,
                           const GdkRGBA *color) {
  int height = gtk_widget_get_height(GTK_WIDGET(self));
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(x, 0, ARROW_WIDTH, height));
  cairo_translate(cr, x + 7, height / 2.0);
  cairo_rotate(cr, get_order(self)->expanded[self->row] ? G_PI_2 : 0);
  cairo_move_to(cr, -2, -4);
  cairo_line_to(cr, 2, 0);
  cairo_line_to(cr, -2, 4);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_width(cr, 1.6);
  cairo_set_source_rgba(cr, color->red, color->green, color->blue, 0.7 * color->alpha);
  cairo_stroke(cr);
  cairo_destroy(cr);
}

static void snapshot_cell(GtkWidget *widget, GtkSnapshot *snapshot) {
  TnCellWidget *self = TN_CELL_WIDGET(widget);
  const TnColumnLook *look = &self->column->look;
  if (self->text == NULL)
    return;
  GdkRGBA color;
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &color);
  double x = PADDING;
  if (look->has_bar)
    snapshot_bar(self, snapshot);
  if (look->is_tree) {
    x += get_indent(self);
    if (tn_row_order_has_children(get_order(self), self->row))
      snapshot_arrow(self, snapshot, x, &color);
    x += ARROW_WIDTH;
  }
  g_autoptr(PangoLayout) layout = new_layout(self, gtk_widget_get_width(widget) - x - PADDING);
  self->is_cut = pango_layout_is_ellipsized(layout);
  g_autofree char *shorter =
      self->is_cut ? tn_table_dup_short_cell(get_order(self)->table, self->row, look->column)
                   : NULL;
  if (shorter != NULL)
    pango_layout_set_text(layout, shorter, -1);
  /* A fallback font, as for Chinese, has a taller line. */
  int top = LINE_PADDING + self->column->baseline - PANGO_PIXELS(pango_layout_get_baseline(layout));
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(x, top));
  gtk_snapshot_append_layout(snapshot, layout, &color);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                              GtkTooltip *tooltip) {
  TnCellWidget *self = TN_CELL_WIDGET(widget);
  gtk_tooltip_set_text(tooltip, self->text);
  return self->is_cut;
}

static void finalize(GObject *object) {
  g_free(TN_CELL_WIDGET(object)->text);
  G_OBJECT_CLASS(tn_cell_widget_parent_class)->finalize(object);
}

static void tn_cell_widget_class_init(TnCellWidgetClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->finalize = finalize;
  widget_class->get_request_mode = get_request_mode;
  widget_class->measure = measure;
  widget_class->size_allocate = size_allocate;
  widget_class->snapshot = snapshot_cell;
  widget_class->query_tooltip = query_tooltip;
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_LABEL);
}

static void tn_cell_widget_init(TnCellWidget *self) {}

/* GTK 4.8 would call the cell and the row around the widget by their classes' names. */
static void tell_text(TnCellWidget *self) {
  tn_widget_set_accessible_label(self, self->text);
  GtkWidget *cell = gtk_widget_get_parent(GTK_WIDGET(self));
  if (cell == NULL)
    return;
  tn_widget_set_accessible_label(cell, self->text);
  if (self->column->look.names_row && gtk_widget_get_parent(cell) != NULL)
    tn_widget_set_accessible_label(gtk_widget_get_parent(cell), self->text);
}

static void read_row(TnCellWidget *self) {
  const TnColumnLook *look = &self->column->look;
  self->row = tn_row_list_get_row(self->column->rows, tn_cell_widget_get_position(self));
  g_autofree char *before = self->text;
  g_autofree char *text = tn_table_format_cell(get_order(self)->table, self->row, look->column);
  self->text = tn_dup_cut_text(text, look->wraps ? MAX_PROSE_BYTES : MAX_LINE_BYTES);
  if (g_strcmp0(before, self->text) != 0)
    tell_text(self);
  if (look->wraps || self->measured_chars != look->text_chars)
    gtk_widget_queue_resize(GTK_WIDGET(self));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_replaced(TnCellWidget *self) {
  if (self->text != NULL)
    read_row(self);
}

static void on_setup(Column *column, GtkListItem *item) {
  TnCellWidget *self = g_object_new(TN_TYPE_CELL_WIDGET, NULL);
  self->column = column;
  self->item = item;
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), !column->look.is_figure);
  if (column->look.is_tree)
    g_signal_connect_object(column->rows, "folded", G_CALLBACK(gtk_widget_queue_draw), self,
                            G_CONNECT_SWAPPED);
  g_signal_connect_object(column->rows, "replaced", G_CALLBACK(on_replaced), self,
                          G_CONNECT_SWAPPED);
  gtk_list_item_set_child(item, GTK_WIDGET(self));
}

static void on_bind(Column *column, GtkListItem *item) {
  read_row(TN_CELL_WIDGET(gtk_list_item_get_child(item)));
}

static void on_unbind(Column *column, GtkListItem *item) {
  g_clear_pointer(&TN_CELL_WIDGET(gtk_list_item_get_child(item))->text, g_free);
}

static void free_column(gpointer column) {
  g_object_unref(((Column *)column)->rows);
  g_free(column);
}

GtkListItemFactory *tn_cell_factory_new(TnRowList *rows, const TnColumnLook *look) {
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
  Column *column = g_new0(Column, 1);
  column->rows = g_object_ref(rows);
  column->look = *look;
  g_object_set_data_full(G_OBJECT(factory), "column", column, free_column);
  g_signal_connect_swapped(factory, "setup", G_CALLBACK(on_setup), column);
  g_signal_connect_swapped(factory, "bind", G_CALLBACK(on_bind), column);
  g_signal_connect_swapped(factory, "unbind", G_CALLBACK(on_unbind), column);
  return factory;
}

TnColumnLook *tn_cell_factory_get_look(GtkListItemFactory *factory) {
  return &((Column *)g_object_get_data(G_OBJECT(factory), "column"))->look;
}

int tn_cell_factory_get_fair_width(GtkListItemFactory *factory, GtkWidget *list, int title_width) {
  Column column = *(Column *)g_object_get_data(G_OBJECT(factory), "column");
  measure_font(&column, list);
  return MAX(column.look.fair_chars * column.char_width, title_width) + 2 * PADDING;
}
