#include "app/table/table-view.h"

#include "app/base/job.h"
#include "app/base/widgets.h"
#include "app/table/cell-widget.h"
#include "app/table/table-columns.h"

struct _TnTableView {
  AdwBin parent_instance;
  GtkScrolledWindow *scroller;
  GtkColumnView *view;
  GtkMenuButton *more_button;
  GtkLabel *more_count;
  guint fit_idle;
  GtkSingleSelection *selection;
  TnRowList *rows;
  TnTableColumns columns;
  TnTable *table;
  TnRowSort sort;
  GCancellable *ordering;
  gboolean was_folded;
};

G_DEFINE_FINAL_TYPE(TnTableView, tn_table_view, ADW_TYPE_BIN)

static guint selected_signal, chosen_signal, menu_signal, ordered_signal, fitted_signal;

typedef struct {
  TnTable *table;
  TnRowSort sort;
  TnRowOrder *order;
} Ordering;

static gboolean order_rows(gpointer data, GCancellable *cancellable, GError **error) {
  Ordering *job = data;
  job->order = tn_row_order_new(job->table, &job->sort, cancellable);
  return TRUE;
}

static void forget_use(TnTableView *self) {
  self->was_folded = FALSE;
  tn_table_view_unselect(self);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
}

static void show_rows(gpointer owner, gpointer data, const GError *error) {
  TnTableView *self = owner;
  forget_use(self);
  tn_row_list_set_order(self->rows, ((Ordering *)data)->order);
  g_signal_emit(self, ordered_signal, 0);
}

static void clear_ordering(gpointer data) {
  Ordering *job = data;
  tn_table_unref(job->table);
  g_free(job->sort.find);
  tn_row_order_unref(job->order);
}

static void reorder(TnTableView *self) {
  static const TnJobKind kind = {order_rows, show_rows, clear_ordering};
  tn_job_cancel(&self->ordering);
  if (self->table == NULL)
    return;
  Ordering *job = g_new0(Ordering, 1);
  job->table = tn_table_ref(self->table);
  job->sort = (TnRowSort){self->sort.column, self->sort.descending, g_strdup(self->sort.find)};
  tn_job_start(&kind, self, job, tn_job_renew(&self->ordering));
}

static void fit(gpointer data) {
  TnTableView *self = data;
  g_clear_handle_id(&self->fit_idle, g_source_remove);
  int width = gtk_widget_get_width(GTK_WIDGET(self));
  guint n_dropped = tn_table_columns_fit(&self->columns, width > 0 ? width : G_MAXINT / 2);
  g_autofree char *count = g_strdup_printf("+%u", n_dropped);
  g_autofree char *tip =
      g_strdup_printf(ngettext("%u More Column", "%u More Columns", n_dropped), n_dropped);
  gtk_label_set_text(self->more_count, count);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->more_button), tip);
  tn_widget_set_accessible_label(self->more_button, tip);
  gtk_widget_set_visible(GTK_WIDGET(self->more_button), n_dropped > 0);
  tn_widget_set_class(self->view, "has-more", n_dropped > 0);
  g_signal_emit(self, fitted_signal, 0);
}

/* The new width is told while GTK lays out, when no column may come or go. */
static void queue_fit(gpointer data) {
  TnTableView *self = data;
  if (self->fit_idle == 0 && self->table != NULL)
    self->fit_idle = g_idle_add_once(fit, self);
}

static void on_sort_changed(TnTableView *self) {
  if (self->table == NULL)
    return;
  tn_table_columns_get_sort(&self->columns, &self->sort);
  queue_fit(self);
  reorder(self);
}

void tn_table_view_set_table(TnTableView *self, TnTable *table, const TnReport *report) {
  g_clear_pointer(&self->table, tn_table_unref);
  tn_table_view_unselect(self);
  if (tn_table_columns_update(&self->columns, self->rows, table,
                              report != NULL ? report->name : NULL))
    tn_table_columns_get_sort(&self->columns, &self->sort);
  self->table = table != NULL ? tn_table_ref(table) : NULL;
  tn_widget_set_accessible_label(self->view, report != NULL ? _(report->title) : "");
  fit(self);
  reorder(self);
}

void tn_table_view_set_aside(TnTableView *self) {
  g_clear_pointer(&self->table, tn_table_unref);
  forget_use(self);
  reorder(self);
}

gboolean tn_table_view_shows_column(TnTableView *self, guint column) {
  return tn_table_columns_is_shown(&self->columns, column);
}

void tn_table_view_find(TnTableView *self, const char *text) {
  g_autofree char *before = self->sort.find;
  self->sort.find = *text != '\0' ? g_strdup(text) : NULL;
  if (g_strcmp0(before, self->sort.find) != 0)
    reorder(self);
}

const TnRowOrder *tn_table_view_get_order(TnTableView *self) {
  return tn_row_list_get_order(self->rows);
}

guint tn_table_view_get_selected_row(TnTableView *self) {
  return tn_row_list_get_row(self->rows, gtk_single_selection_get_selected(self->selection));
}

void tn_table_view_unselect(TnTableView *self) {
  gtk_single_selection_set_selected(self->selection, GTK_INVALID_LIST_POSITION);
}

gboolean tn_table_view_is_in_use(TnTableView *self) {
  return self->was_folded || tn_table_view_get_selected_row(self) != TN_NO_ROW ||
         gtk_adjustment_get_value(gtk_scrolled_window_get_vadjustment(self->scroller)) > 0;
}

static GtkWidget *get_list(TnTableView *self) {
  return gtk_widget_get_last_child(GTK_WIDGET(self->view));
}

/* The cell at `position`, among those that have widgets; any of its columns will do. */
static GtkWidget *find_cell(TnTableView *self, guint position) {
  for (GtkWidget *row = gtk_widget_get_first_child(get_list(self)); row != NULL;
       row = gtk_widget_get_next_sibling(row)) {
    GtkWidget *cell = gtk_widget_get_first_child(row);
    cell = cell != NULL ? gtk_widget_get_first_child(cell) : NULL;
    if (TN_IS_CELL_WIDGET(cell) && tn_cell_widget_get_position(TN_CELL_WIDGET(cell)) == position)
      return cell;
  }
  return NULL;
}

static void focus_row(TnTableView *self, guint position) {
  GtkWidget *cell = find_cell(self, position);
  if (cell != NULL)
    gtk_widget_grab_focus(gtk_widget_get_parent(gtk_widget_get_parent(cell)));
}

static void move_to(TnTableView *self, guint position) {
  gtk_single_selection_set_selected(self->selection, position);
  gtk_widget_activate_action(get_list(self), "list.scroll-to-item", "u", position);
  focus_row(self, position);
}

void tn_table_view_enter(TnTableView *self) {
  guint selected = gtk_single_selection_get_selected(self->selection);
  if (self->table != NULL && tn_row_list_get_row(self->rows, 0) != TN_NO_ROW)
    move_to(self, selected != GTK_INVALID_LIST_POSITION ? selected : 0);
}

void tn_table_view_focus(TnTableView *self) {
  focus_row(self, 0);
}

void tn_table_view_add_menus(TnTableView *self, GMenu *menu) {
  g_menu_append_submenu(menu, _("Co_lumns"), G_MENU_MODEL(self->columns.menu));
  g_menu_append_submenu(menu, _("Sort _By"), G_MENU_MODEL(self->columns.sort_menu));
}

GActionGroup *tn_table_view_get_column_actions(TnTableView *self) {
  return G_ACTION_GROUP(self->columns.actions);
}

static void toggle(TnTableView *self, guint position) {
  self->was_folded = TRUE;
  tn_row_list_toggle(self->rows, position);
}

static void on_pressed(TnTableView *self, int n_press, double x, double y, GtkGesture *gesture) {
  GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self), x, y, GTK_PICK_DEFAULT);
  if (!TN_IS_CELL_WIDGET(picked))
    return;
  guint position = tn_cell_widget_get_position(TN_CELL_WIDGET(picked));
  double cell_x, cell_y;
  gtk_widget_translate_coordinates(GTK_WIDGET(self), picked, x, y, &cell_x, &cell_y);
  if (gdk_event_triggers_context_menu(gtk_gesture_get_last_event(gesture, NULL))) {
    move_to(self, position);
    g_signal_emit(self, menu_signal, 0, x, y);
  } else if (tn_cell_widget_is_on_arrow(TN_CELL_WIDGET(picked), cell_x)) {
    toggle(self, position);
  } else {
    return;
  }
  gtk_gesture_set_state(gesture, GTK_EVENT_SEQUENCE_CLAIMED);
}

static gboolean fold_by_key(TnTableView *self, guint position, guint key) {
  const TnRowOrder *order = tn_row_list_get_order(self->rows);
  guint row = tn_row_list_get_row(self->rows, position);
  if (!tn_table_is_tree(order->table))
    return FALSE;
  gboolean has_children = tn_row_order_has_children(order, row);
  gboolean is_open = has_children && order->expanded[row];
  if (key == GDK_KEY_space || is_open == (key == GDK_KEY_Left)) {
    toggle(self, position);
  } else if (key == GDK_KEY_Right) {
    move_to(self, position + 1);
  } else if (order->depths[row] > 0) {
    while (order->depths[tn_row_list_get_row(self->rows, position)] >= order->depths[row])
      position--;
    move_to(self, position);
  }
  return TRUE;
}

static gboolean on_key(TnTableView *self, guint key, guint code, GdkModifierType state) {
  guint position = gtk_single_selection_get_selected(self->selection);
  if (position == GTK_INVALID_LIST_POSITION || (state & (GDK_ALT_MASK | GDK_CONTROL_MASK)))
    return FALSE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right || key == GDK_KEY_space)
    return fold_by_key(self, position, key);
  if (key == GDK_KEY_Escape) {
    tn_table_view_unselect(self);
    return TRUE;
  }
  if (key != GDK_KEY_Menu && !(key == GDK_KEY_F10 && (state & GDK_SHIFT_MASK)))
    return FALSE;
  GtkWidget *cell = find_cell(self, position);
  double x = 0, y = 0;
  if (cell != NULL)
    gtk_widget_translate_coordinates(cell, GTK_WIDGET(self), 40, gtk_widget_get_height(cell), &x,
                                     &y);
  g_signal_emit(self, menu_signal, 0, x, y);
  return TRUE;
}

static void on_selected(TnTableView *self) {
  g_signal_emit(self, selected_signal, 0);
}

static void on_activate(TnTableView *self, guint position) {
  gtk_single_selection_set_selected(self->selection, position);
  g_signal_emit(self, chosen_signal, 0);
}

/* Tab leaves the table; GTK would have it visit every row first. */
static gboolean move_focus(GtkWidget *widget, GtkDirectionType direction) {
  gboolean is_tab = direction == GTK_DIR_TAB_FORWARD || direction == GTK_DIR_TAB_BACKWARD;
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
  if (is_tab && focus != NULL && gtk_widget_is_ancestor(focus, get_list(TN_TABLE_VIEW(widget))))
    return FALSE;
  return GTK_WIDGET_CLASS(tn_table_view_parent_class)->focus(widget, direction);
}

static void dispose(GObject *object) {
  TnTableView *self = TN_TABLE_VIEW(object);
  tn_job_cancel(&self->ordering);
  g_clear_handle_id(&self->fit_idle, g_source_remove);
  g_clear_pointer(&self->table, tn_table_unref);
  if (self->view != NULL) {
    g_signal_handlers_disconnect_by_data(self->selection, self);
    tn_table_columns_update(&self->columns, self->rows, NULL, NULL);
    self->view = NULL;
  }
  tn_table_columns_clear(&self->columns);
  g_clear_pointer(&self->sort.find, g_free);
  G_OBJECT_CLASS(tn_table_view_parent_class)->dispose(object);
}

static void tn_table_view_class_init(TnTableViewClass *class) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
  G_OBJECT_CLASS(class)->dispose = dispose;
  widget_class->focus = move_focus;
  selected_signal = tn_signal_new(class, "selected");
  chosen_signal = tn_signal_new(class, "chosen");
  ordered_signal = tn_signal_new(class, "ordered");
  fitted_signal = tn_signal_new(class, "fitted");
  menu_signal = tn_point_signal_new(class, "menu");
  g_type_ensure(TN_TYPE_ROW_LIST);
  gtk_widget_class_set_template_from_resource(widget_class, TN_RESOURCE("table-view.ui"));
  gtk_widget_class_bind_template_child(widget_class, TnTableView, scroller);
  gtk_widget_class_bind_template_child(widget_class, TnTableView, view);
  gtk_widget_class_bind_template_child(widget_class, TnTableView, more_button);
  gtk_widget_class_bind_template_child(widget_class, TnTableView, more_count);
  gtk_widget_class_bind_template_child(widget_class, TnTableView, selection);
  gtk_widget_class_bind_template_child(widget_class, TnTableView, rows);
  gtk_widget_class_bind_template_callback(widget_class, on_pressed);
  gtk_widget_class_bind_template_callback(widget_class, on_key);
  gtk_widget_class_bind_template_callback(widget_class, on_selected);
  gtk_widget_class_bind_template_callback(widget_class, on_activate);
}

static void tn_table_view_init(TnTableView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  self->sort.column = -1;
  tn_table_columns_init(&self->columns, self->view, queue_fit, self);
  gtk_menu_button_set_menu_model(self->more_button, G_MENU_MODEL(self->columns.menu));
  g_signal_connect_object(gtk_scrolled_window_get_hadjustment(self->scroller), "notify::page-size",
                          G_CALLBACK(queue_fit), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_column_view_get_sorter(self->view), "changed",
                          G_CALLBACK(on_sort_changed), self, G_CONNECT_SWAPPED);
}
