#include "app/table/row-list.h"

#include "app/base/widgets.h"

/* GtkListView builds widgets for about 200 rows, seen or not, which would stall the main loop. So
 * the first rows are announced a few at a time, and a new order keeps the old one's items. */
enum { ROWS_PER_STEP = 24, ROWS_IN_STEPS = 216 };

struct _TnRowList {
  GObject parent_instance;
  TnRowOrder *order;
  guint n_announced;
  guint announce_source;
};

static GType get_item_type(GListModel *model) {
  return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *model) {
  return TN_ROW_LIST(model)->n_announced;
}

static gpointer get_item(GListModel *model, guint position) {
  return position < get_n_items(model) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void list_model_init(GListModelInterface *interface) {
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(TnRowList, tn_row_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, list_model_init))

static guint folded_signal, replaced_signal;

static void announce(TnRowList *self, guint position, guint removed, guint added) {
  self->n_announced += added - removed;
  if (removed > 0 || added > 0)
    g_list_model_items_changed(G_LIST_MODEL(self), position, removed, added);
}

static gboolean announce_more(gpointer data) {
  TnRowList *self = data;
  guint left = self->order->shown->len - self->n_announced;
  guint count = self->n_announced < ROWS_IN_STEPS ? MIN(left, ROWS_PER_STEP) : left;
  announce(self, self->n_announced, 0, count);
  self->announce_source =
      count < left ? g_timeout_add_full(G_PRIORITY_DEFAULT_IDLE, 20, announce_more, self, NULL) : 0;
  return G_SOURCE_REMOVE;
}

void tn_row_list_set_order(TnRowList *self, TnRowOrder *order) {
  g_clear_handle_id(&self->announce_source, g_source_remove);
  guint n_kept = order != NULL ? MIN(self->n_announced, order->shown->len) : 0;
  announce(self, n_kept, self->n_announced - n_kept, 0);
  g_clear_pointer(&self->order, tn_row_order_unref);
  if (order == NULL)
    return;
  self->order = tn_row_order_ref(order);
  g_signal_emit(self, replaced_signal, 0);
  announce_more(self);
}

TnRowOrder *tn_row_list_get_order(TnRowList *self) {
  return self->order;
}

guint tn_row_list_get_row(TnRowList *self, guint position) {
  return position < self->n_announced ? g_array_index(self->order->shown, guint, position)
                                      : TN_NO_ROW;
}

void tn_row_list_toggle(TnRowList *self, guint position) {
  guint row = tn_row_list_get_row(self, position);
  if (row == TN_NO_ROW || !tn_row_order_has_children(self->order, row))
    return;
  guint count = tn_row_order_toggle(self->order, position);
  if (self->order->expanded[row])
    announce(self, position + 1, 0, count);
  else
    announce(self, position + 1, MIN(count, self->n_announced - position - 1), 0);
  g_signal_emit(self, folded_signal, 0);
}

static void finalize(GObject *object) {
  TnRowList *self = TN_ROW_LIST(object);
  g_clear_handle_id(&self->announce_source, g_source_remove);
  g_clear_pointer(&self->order, tn_row_order_unref);
  G_OBJECT_CLASS(tn_row_list_parent_class)->finalize(object);
}

static void tn_row_list_class_init(TnRowListClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  folded_signal = tn_signal_new(class, "folded");
  replaced_signal = tn_signal_new(class, "replaced");
}

static void tn_row_list_init(TnRowList *self) {}
