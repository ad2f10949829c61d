#include "analysis/heap/heap-graph.h"

#include <glib/gi18n.h>

#include "analysis/heap/heap-loader.h"
#include "base/order.h"

#define MAX_HEAP_BYTES ((guint64)1 << 56)

static void clear_graph(gpointer data) {
  TnHeapGraph *self = data;
  g_free(self->sites);
  g_free(self->site_types);
  g_free(self->type_is_array);
  tn_address_index_clear(&self->addresses);
  g_free(self->first_edge);
  g_free(self->targets);
  g_free(self->roots);
  g_free(self->position_lows);
  tn_steps_clear(&self->position_highs);
  g_free(self->fields);
  g_free(self->first_field);
  g_string_chunk_free(self->texts);
}

/* Every analysis adds sizes up, and relies on a whole being no smaller than its part. */
static gboolean check_sizes(const TnHeapGraph *self, GError **error) {
  guint64 total_bytes = 0;
  for (guint32 object = 0; object < self->n_objects && total_bytes <= MAX_HEAP_BYTES; object++)
    total_bytes += MIN(tn_heap_graph_get_size(self, object), MAX_HEAP_BYTES + 1);
  return total_bytes <= MAX_HEAP_BYTES ||
         tn_fail(error, TN_ERROR_DAMAGED,
                 _("snapshot %u is damaged: its objects are larger than any memory"),
                 self->snapshot);
}

static gpointer build_graph(TnRecording *recording, gpointer data, GCancellable *cancellable,
                            GError **error) {
  g_autoptr(TnHeapGraph) self = g_atomic_rc_box_new0(TnHeapGraph);
  GError *failure = NULL;
  self->snapshot = GPOINTER_TO_UINT(data);
  self->texts = g_string_chunk_new(4096);
  if (tn_heap_loader_fill(self, recording, cancellable, &failure) && check_sizes(self, &failure))
    return g_steal_pointer(&self);
  g_propagate_error(error, failure);
  return NULL;
}

TnHeapGraph *tn_heap_graph_open(TnRecording *recording, guint snapshot, GCancellable *cancellable,
                                GError **error) {
  g_autofree char *key = g_strdup_printf("heap graph %u", snapshot);
  return tn_recording_derive(recording, key, build_graph, clear_graph, GUINT_TO_POINTER(snapshot),
                             cancellable, error);
}

void tn_heap_graph_unref(TnHeapGraph *self) {
  g_atomic_rc_box_release_full(self, clear_graph);
}

guint32 tn_heap_graph_find_object(const TnHeapGraph *self, guint64 address) {
  guint32 object = tn_address_index_find_below(&self->addresses, address);
  if (object == TN_NO_NODE)
    return TN_NO_NODE;
  guint64 offset = address - tn_heap_graph_get_address(self, object);
  return offset == 0 || offset < tn_heap_graph_get_size(self, object) ? object : TN_NO_NODE;
}

const char *tn_heap_graph_get_name(const TnHeapGraph *self, guint32 node) {
  return tn_heap_graph_is_object(self, node)
             ? self->names->types[tn_heap_graph_get_type(self, node)].name
             : tn_heap_graph_get_root(self, node)->title;
}

static const TnField *find_field(const TnHeapGraph *self, guint32 object, guint32 slot) {
  TnTypeId type = tn_heap_graph_get_site(self, object)->type;
  guint32 end = self->first_field[type + 1];
  guint32 found = TN_BISECT(i, self->first_field[type], end, self->fields[i].offset_bytes < slot);
  return found < end && self->fields[found].offset_bytes == slot ? &self->fields[found] : NULL;
}

gboolean tn_heap_graph_has_field(const TnHeapGraph *self, guint32 object, const char *name) {
  TnTypeId type = tn_heap_graph_get_site(self, object)->type;
  for (guint32 i = self->first_field[type]; i < self->first_field[type + 1]; i++)
    if (g_str_equal(self->fields[i].name, name))
      return TRUE;
  return FALSE;
}

guint32 tn_heap_graph_find_edge(const TnHeapGraph *self, guint32 source, guint32 target) {
  for (guint32 edge = self->first_edge[source]; edge < self->first_edge[source + 1]; edge++)
    if (self->targets[edge] == target)
      return edge;
  return TN_NO_NODE;
}

TnVia tn_heap_graph_get_via(const TnHeapGraph *self, guint32 source, guint32 edge) {
  guint32 slot = edge != TN_NO_NODE ? tn_heap_graph_get_slot(self, edge) : TN_SLOT_UNKNOWN;
  if (slot == TN_SLOT_UNKNOWN || !tn_heap_graph_is_object(self, source))
    return (TnVia){TN_VIA_UNKNOWN};
  if (slot == TN_SLOT_DEPENDENT)
    return (TnVia){TN_VIA_DEPENDENT};
  if (self->type_is_array[tn_heap_graph_get_type(self, source)])
    return (TnVia){TN_VIA_ELEMENT, slot, slot};
  const TnField *field = find_field(self, source, slot);
  return field != NULL ? (TnVia){TN_VIA_FIELD, .field = field->name} : (TnVia){TN_VIA_UNKNOWN};
}

char *tn_via_format(const TnVia *self) {
  switch (self->kind) {
  case TN_VIA_FIELD:
    return g_strdup(self->field);
  case TN_VIA_ELEMENT:
    return self->first_index == self->last_index
               ? g_strdup_printf("[%u]", self->first_index)
               : g_strdup_printf("[%u…%u]", self->first_index, self->last_index);
  case TN_VIA_DEPENDENT:
    return g_strdup(_("(dependent handle)"));
  default:
    return NULL;
  }
}
