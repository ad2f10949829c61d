#include "analysis/heap/holdings.h"

#include "analysis/stacks/label.h"

static TnRole find_roles(const char *name, gboolean is_array) {
  static const struct {
    const char *prefix;
    TnRole role;
  } prefixes[] = {
      {"System.Collections.", TN_ROLE_COLLECTION},
      {"System.Runtime.CompilerServices.ConditionalWeakTable", TN_ROLE_COLLECTION},
      {"Microsoft.Extensions.Caching.Memory.", TN_ROLE_COLLECTION},
      {"System.Action", TN_ROLE_DELEGATE},
      {"System.Func<", TN_ROLE_DELEGATE},
      {"System.Predicate<", TN_ROLE_DELEGATE},
      {"System.EventHandler", TN_ROLE_DELEGATE},
      {"System.Threading.", TN_ROLE_TIMER_PART},
      {"System.Timers.", TN_ROLE_TIMER_PART},
      {"System.Diagnostics.Tracing.NativeRuntimeEventSource", TN_ROLE_RUNTIME_EVENTS},
  };
  if (is_array)
    return TN_ROLE_COLLECTION | (g_str_equal(name, "System.Object[]") ? TN_ROLE_OBJECT_ARRAY : 0);
  if (g_str_has_suffix(name, "EventHandler")) /* some are in System.Collections */
    return TN_ROLE_DELEGATE;
  if (g_str_equal(name, "System.Threading.TimerQueueTimer"))
    return TN_ROLE_TIMER | TN_ROLE_TIMER_PART;
  if (g_str_equal(name, "System.Reflection.LoaderAllocator"))
    return TN_ROLE_LOADER_ALLOCATOR;
  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(name, prefixes[i].prefix))
      return prefixes[i].role;
  return 0;
}

void tn_holdings_init(TnHoldings *self, const TnHeap *heap) {
  const TnNames *names = heap->graph->names;
  *self = (TnHoldings){
      .heap = heap,
      .roles = g_new(guint8, names->n_types),
      .claimed = tn_bits_new(heap->dominators->n_places),
      .by_type = g_new0(TnAmount, names->n_types),
      .used_types = g_array_new(FALSE, FALSE, sizeof(TnTypeId)),
      .allocators = tn_allocators_new(names),
  };
  for (TnTypeId type = 0; type < names->n_types; type++)
    self->roles[type] =
        find_roles(names->types[type].name, heap->graph->type_is_array[type]) |
        (tn_is_framework(names->types[type].name, names->types[type].module) ? TN_ROLE_FRAMEWORK
                                                                             : 0);
}

void tn_holdings_clear(TnHoldings *self) {
  g_free(self->roles);
  g_free(self->claimed);
  g_free(self->by_type);
  g_array_unref(self->used_types);
  tn_allocators_free(self->allocators);
}

void tn_holdings_reset(TnHoldings *self) {
  for (guint i = 0; i < self->used_types->len; i++)
    self->by_type[g_array_index(self->used_types, TnTypeId, i)] = (TnAmount){0};
  g_array_set_size(self->used_types, 0);
  self->all = self->items = (TnAmount){0};
  self->claimed_bytes = self->largest_item_bytes = 0;
  self->item_type = 0;
  self->group++;
}

static void add_item(TnHoldings *self, TnTypeId type, guint64 objects, guint64 bytes) {
  TnAmount *amount = &self->by_type[type];
  if (amount->objects == 0)
    g_array_append_val(self->used_types, type);
  amount->objects += objects;
  amount->bytes += bytes;
  if (type == self->item_type || amount->bytes > self->items.bytes) {
    self->item_type = type;
    self->items = *amount;
  }
}

void tn_holdings_add(TnHoldings *self, guint32 top, TnRole containers) {
  const TnHeapGraph *graph = self->heap->graph;
  const TnDominators *tree = self->heap->dominators;
  gboolean has_top_type = tn_heap_graph_is_object(graph, tree->nodes[top]);
  TnTypeId top_type = has_top_type ? tn_heap_graph_get_type(graph, tree->nodes[top]) : 0;
  TnTypeId item_type = 0;
  guint32 item_end = 0;
  for (guint32 place = top + !has_top_type; place < tree->ends[top]; place++) {
    guint32 object = tree->nodes[place];
    TnTypeId type = tn_heap_graph_get_type(graph, object);
    gboolean is_leaf_array = graph->type_is_array[type] && tree->ends[place] == place + 1;
    gboolean is_container = (self->roles[type] & containers) != 0 ||
                            (containers != 0 && has_top_type && type == top_type);
    if (place >= item_end && place != top && (!is_container || is_leaf_array)) {
      item_type = type;
      item_end = tree->ends[place];
      if (!is_container)
        self->largest_item_bytes =
            MAX(self->largest_item_bytes, tn_dominators_get_retained(tree, place));
    }
    const TnSite *site = tn_heap_graph_get_site(graph, object);
    guint64 bytes = self->heap->selected[object] != 0 ? site->size_bytes : 0;
    if (place < item_end)
      add_item(self, item_type, type == item_type, bytes);
    if (self->heap->selected[object] == 0)
      continue;
    self->all.objects++;
    self->all.bytes += bytes;
    self->claimed_bytes += tn_bits_get(self->claimed, place) ? bytes : 0;
    tn_allocators_add(self->allocators, self->group, site->stack, bytes);
  }
}

void tn_holdings_claim(TnHoldings *self, guint32 place) {
  for (guint32 end = self->heap->dominators->ends[place]; place < end; place++)
    tn_bits_set(self->claimed, place);
}

const char *tn_holdings_get_allocator(const TnHoldings *self) {
  return tn_allocators_get_leader(self->allocators, self->group);
}
