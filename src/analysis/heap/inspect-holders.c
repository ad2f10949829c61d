/* Findings that blame a holder for what it alone keeps alive. The more telling kinds go first and
 * claim their objects, so that one leak is not reported again as the collection around it. */
#include <glib/gi18n.h>

#include "analysis/heap/holdings.h"
#include "analysis/heap/inspector.h"

#define CLOSURE ".<>c__DisplayClass"
#define MIN_HANDLERS 10
#define MIN_TIMERS 10
#define MIN_COLLECTION_ITEMS 20
#define MAX_REPETITIONS 16
#define MIN_FINALIZABLE_OBJECTS 100
#define LARGE_BYTES 1000000
#define LARGE_HEAP_PERCENT 10
#define MAX_LOAD_CONTEXTS 20

typedef struct {
  TnInspector *inspector;
  const TnHeapGraph *graph;
  const TnDominators *tree;
  TnHoldings *holdings;
  guint64 n_repeated;
} Check;

static guint64 get_retained(const Check *self, guint32 place) {
  return tn_dominators_get_retained(self->tree, place);
}

static gboolean is_worth_reporting(const Check *self) {
  const TnHoldings *holdings = self->holdings;
  return holdings->all.bytes >= self->inspector->min_bytes &&
         holdings->claimed_bytes < holdings->all.bytes / 2;
}

static gboolean is_large(const Check *self, guint64 bytes) {
  return bytes >=
         MAX(LARGE_BYTES, self->inspector->heap->snapshot->bytes * LARGE_HEAP_PERCENT / 100);
}

static const char *get_item_type(const Check *self) {
  return self->holdings->items.objects > 0
             ? self->graph->names->types[self->holdings->item_type].name
             : NULL;
}

/* "1,000 Shop.Order objects", or their size if that says more. */
static const char *describe_items(const Check *self) {
  const TnHoldings *holdings = self->holdings;
  if (holdings->items.objects < 2)
    return tn_inspector_bytes(self->inspector, holdings->all.bytes);
  const char *type = get_item_type(self), *closure = strstr(type, CLOSURE);
  g_autofree char *outer = closure != NULL ? g_strndup(type, closure - type) : NULL;
  return tn_inspector_printf(self->inspector,
                             closure != NULL ? _("%s closures of %s") : _("%s %s objects"),
                             tn_inspector_count(self->inspector, holdings->items.objects),
                             tn_inspector_shorten(self->inspector, closure != NULL ? outer : type));
}

/* Reports what has been added up. */
static void report(Check *self, const char *kind, const char *title, const TnHolder *holder,
                   const char *advice, guint32 object) {
  const char *type = self->holdings->items.objects > 1 ? get_item_type(self) : NULL;
  const char *detail = tn_inspector_printf(self->inspector, "%s %s", holder->sentence, advice);
  if (type != NULL && strstr(type, CLOSURE) != NULL)
    detail = tn_inspector_printf(
        self->inspector,
        _("%s A closure keeps alive every variable that a lambda of its scope captures."), detail);
  tn_inspector_report(
      self->inspector,
      &(TnFinding){kind, title, detail, self->holdings->all.bytes, holder->name,
                   tn_holdings_get_allocator(self->holdings), type != NULL ? "roots" : "object",
                   type, type != NULL ? 0 : tn_heap_graph_get_address(self->graph, object)});
}

/* A multicast delegate has an Object[] of delegates of its own type. Returns how many, or 0. */
static guint32 count_handlers(const Check *self, guint32 object) {
  const TnHeapGraph *graph = self->graph;
  if (!tn_heap_graph_is_object(graph, object) || tn_heap_graph_count_edges(graph, object) > 4 ||
      (tn_holdings_get_role(self->holdings, object) & TN_ROLE_COLLECTION) != 0)
    return 0;
  TnTypeId type = tn_heap_graph_get_type(graph, object);
  for (guint32 edge = graph->first_edge[object]; edge < graph->first_edge[object + 1]; edge++) {
    guint32 list = graph->targets[edge], count = tn_heap_graph_count_edges(graph, list);
    if ((tn_holdings_get_role(self->holdings, list) & TN_ROLE_OBJECT_ARRAY) == 0 ||
        self->inspector->heap->paths->holders[list] != object || count < MIN_HANDLERS)
      continue;
    const char *field = tn_heap_graph_get_via(graph, object, edge).field;
    gboolean matches = field == NULL || g_str_equal(field, "_invocationList");
    for (guint32 i = 0; i < count && matches; i++)
      matches = tn_heap_graph_get_type(graph, graph->targets[graph->first_edge[list] + i]) == type;
    if (matches)
      return count;
  }
  return 0;
}

/* The framework often wraps a handler, as IOptionsMonitor.OnChange does. The subscribers are then
 * the program's own objects behind the wrappers. */
static void add_subscribers(Check *self, guint32 place, guint32 n_handlers) {
  TnHoldings *holdings = self->holdings;
  tn_holdings_reset(holdings);
  tn_holdings_add(holdings, place, TN_ROLE_OBJECT_ARRAY | TN_ROLE_FRAMEWORK);
  if (holdings->items.objects >= n_handlers / 2 &&
      !(holdings->roles[holdings->item_type] & TN_ROLE_FRAMEWORK))
    return;
  tn_holdings_reset(holdings);
  tn_holdings_add(holdings, place, TN_ROLE_OBJECT_ARRAY);
}

static gboolean check_event(Check *self, guint32 place) {
  guint32 object = self->tree->nodes[place], n_handlers = count_handlers(self, object);
  if (n_handlers == 0)
    return FALSE;
  add_subscribers(self, place, n_handlers);
  if (is_worth_reporting(self)) {
    TnInspector *inspector = self->inspector;
    TnHolder holder = tn_inspector_find_holder(inspector, object);
    const char *event = tn_inspector_find_field(inspector, object);
    report(self, "event-handlers",
           tn_inspector_printf(inspector,
                               event != NULL ? _("The event %s keeps %s alive")
                                             : _("An event in %s keeps %s alive"),
                               event != NULL ? event : holder.short_name, describe_items(self)),
           &holder,
           tn_inspector_printf(inspector,
                               _("The event has %s handlers, and nothing else needs these objects. "
                                 "Unsubscribe with -= when a subscriber is done."),
                               tn_inspector_count(inspector, n_handlers)),
           object);
    tn_holdings_claim(self->holdings, place);
  }
  return TRUE;
}

/* Like a root, the runtime's array of statics gathers things that have nothing in common. */
static gboolean acts_as_root(const Check *self, guint32 node) {
  if (!tn_heap_graph_is_object(self->graph, node))
    return TRUE;
  guint32 holder = self->inspector->heap->paths->holders[node];
  return !tn_heap_graph_is_object(self->graph, holder) &&
         tn_heap_graph_get_root(self->graph, holder)->kind == TN_ROOT_STATIC &&
         tn_heap_graph_get_root(self->graph, holder)->name == NULL;
}

/* A collection of numbers or structs, or of arrays of them, has few objects however long it is. */
static gboolean is_plain_data(const Check *self, guint32 place) {
  for (guint32 at = place; at < self->tree->ends[place]; at++)
    if (at - place >= MIN_COLLECTION_ITEMS ||
        (tn_holdings_get_role(self->holdings, self->tree->nodes[at]) & TN_ROLE_COLLECTION) == 0)
      return FALSE;
  return get_retained(self, place) >= LARGE_BYTES &&
         !self->graph->type_is_array[tn_heap_graph_get_type(self->graph, self->tree->nodes[place])];
}

/* A collection with few items, or with one that outweighs the rest, is only on the way to the
 * holder. Looking below it goes over the same objects again, so that has a budget. */
static gboolean check_collection(Check *self, guint32 place) {
  guint32 object = self->tree->nodes[place];
  if ((tn_holdings_get_role(self->holdings, object) & TN_ROLE_COLLECTION) == 0 ||
      acts_as_root(self, object))
    return FALSE;
  tn_holdings_reset(self->holdings);
  tn_holdings_add(self->holdings, place, TN_ROLE_COLLECTION | TN_ROLE_DELEGATE);
  gboolean has_many = self->holdings->items.objects >= MIN_COLLECTION_ITEMS &&
                      self->holdings->largest_item_bytes <= get_retained(self, place) / 2;
  if (!has_many && !is_plain_data(self, place)) {
    self->n_repeated += self->tree->ends[place] - place;
    return self->n_repeated > (guint64)MAX_REPETITIONS * self->tree->n_places;
  }
  if (!is_worth_reporting(self))
    return TRUE;
  TnHolder holder = tn_inspector_find_holder(self->inspector, object);
  gboolean is_static = holder.root->kind == TN_ROOT_STATIC;
  if (!is_static && !is_large(self, self->holdings->all.bytes))
    return TRUE;
  report(self, is_static ? "static-collection" : "large-holder",
         tn_inspector_printf(self->inspector,
                             holder.is_direct ? _("The collection %s holds %s")
                                              : _("A collection in %s holds %s"),
                             holder.short_name, describe_items(self)),
         &holder,
         strstr(tn_heap_graph_get_name(self->graph, object), "Dictionary<") != NULL
             ? _("Entries live until they are removed. If this is a cache, bound it, and check "
                 "that equal keys compare equal (Equals and GetHashCode).")
             : _("Items live until they are removed. Remove them when done, or bound the "
                 "collection."),
         object);
  tn_holdings_claim(self->holdings, place);
  return TRUE;
}

/* Taking a snapshot sets up the runtime's event source, so that is not the program's doing. */
static gboolean excuse_tracing(Check *self, guint32 place) {
  if (!(tn_holdings_get_role(self->holdings, self->tree->nodes[place]) & TN_ROLE_RUNTIME_EVENTS))
    return FALSE;
  tn_holdings_claim(self->holdings, place);
  return TRUE;
}

/* Tries every place that retains enough, but none below one for which `check` returns TRUE. */
static void check_large_places(Check *self, gboolean (*check)(Check *, guint32)) {
  for (guint32 place = 1; place < self->tree->n_places;) {
    gboolean done = get_retained(self, place) < self->inspector->min_bytes ||
                    tn_bits_get(self->holdings->claimed, place) || check(self, place);
    place = done ? self->tree->ends[place] : place + 1;
  }
}

static void check_timers(Check *self) {
  g_autoptr(GArray) tops = g_array_new(FALSE, FALSE, sizeof(guint32));
  guint32 n_timers = 0, top_end = 0;
  for (guint32 place = 1; place < self->tree->n_places; place++) {
    if ((tn_holdings_get_role(self->holdings, self->tree->nodes[place]) & TN_ROLE_TIMER) == 0)
      continue;
    n_timers++;
    if (place >= top_end) {
      g_array_append_val(tops, place);
      top_end = self->tree->ends[place];
    }
  }
  tn_holdings_reset(self->holdings);
  for (guint i = 0; i < tops->len; i++)
    tn_holdings_add(self->holdings, g_array_index(tops, guint32, i),
                    TN_ROLE_TIMER_PART | TN_ROLE_DELEGATE);
  if (n_timers < MIN_TIMERS || !is_worth_reporting(self))
    return;
  TnInspector *inspector = self->inspector;
  TnHolder holder = {"System.Threading.TimerQueue",
                     _("System.Threading.TimerQueue holds each running timer, with its callback's "
                       "target and its state.")};
  report(self, "timers",
         tn_inspector_printf(inspector, _("%s timers keep %s alive"),
                             tn_inspector_count(inspector, n_timers), describe_items(self)),
         &holder, _("Dispose of a timer when its owner is done."),
         self->tree->nodes[g_array_index(tops, guint32, 0)]);
  for (guint i = 0; i < tops->len; i++)
    tn_holdings_claim(self->holdings, g_array_index(tops, guint32, i));
}

static void check_finalizer_queue(Check *self, guint32 place) {
  guint32 root = self->tree->nodes[place], count = tn_heap_graph_count_edges(self->graph, root);
  if (count < MIN_FINALIZABLE_OBJECTS ||
      tn_heap_graph_get_root(self->graph, root)->kind != TN_ROOT_FINALIZER_QUEUE)
    return;
  tn_holdings_reset(self->holdings);
  tn_holdings_add(self->holdings, place, 0);
  if (self->holdings->all.objects < MIN_FINALIZABLE_OBJECTS)
    return;
  TnHolder holder = {
      tn_heap_graph_get_name(self->graph, root),
      tn_inspector_printf(self->inspector, _("Among them are %s."), describe_items(self))};
  report(self, "finalizer-backlog",
         tn_inspector_printf(self->inspector, _("%s objects wait for their finalizers"),
                             tn_inspector_count(self->inspector, count)),
         &holder,
         _("Dispose of them, so that they need none. If the number grows from snapshot to "
           "snapshot, a finalizer is slow or blocked."),
         self->graph->targets[self->graph->first_edge[root]]);
  tn_holdings_claim(self->holdings, place);
}

/* Follows the bulk of a subtree down to the object at which it spreads out or starts to repeat. */
static guint32 find_accumulation(const Check *self, guint32 place) {
  const TnDominators *tree = self->tree;
  for (guint depth = 0; depth < 32; depth++) {
    guint32 largest = place + 1;
    for (guint32 child = largest; child < tree->ends[place]; child = tree->ends[child])
      if (get_retained(self, child) > get_retained(self, largest))
        largest = child;
    if (largest == tree->ends[place] ||
        get_retained(self, largest) < get_retained(self, place) / 4 * 3 ||
        tn_heap_graph_get_name(self->graph, tree->nodes[largest]) ==
            tn_heap_graph_get_name(self->graph, tree->nodes[place]))
      break;
    place = largest;
  }
  return place;
}

static gboolean check_large_holder(Check *self, guint32 top) {
  if (!is_large(self, get_retained(self, top)))
    return TRUE;
  if (acts_as_root(self, self->tree->nodes[top]))
    return FALSE;
  guint32 place = find_accumulation(self, top), object = self->tree->nodes[place];
  tn_holdings_reset(self->holdings);
  tn_holdings_add(self->holdings, place, 0);
  if (!is_worth_reporting(self) || !is_large(self, self->holdings->all.bytes))
    return TRUE;
  TnInspector *inspector = self->inspector;
  TnHolder holder = tn_inspector_find_holder(inspector, object);
  self->holdings->items.objects = 0; /* the evidence is the one object */
  report(self, "large-holder",
         tn_inspector_printf(
             inspector, _("One %s in %s retains %s"),
             tn_inspector_shorten(inspector, tn_heap_graph_get_name(self->graph, object)),
             holder.short_name, tn_inspector_bytes(inspector, self->holdings->all.bytes)),
         &holder,
         tn_inspector_printf(inspector,
                             ngettext("Without it, %s object would be freed.",
                                      "Without it, %s objects would be freed.",
                                      self->holdings->all.objects),
                             tn_inspector_count(inspector, self->holdings->all.objects)),
         object);
  return TRUE;
}

static gboolean is_held_by_handle(const Check *self, guint32 object) {
  guint32 holder = self->inspector->heap->paths->holders[object];
  return !tn_heap_graph_is_object(self->graph, holder) &&
         tn_heap_graph_get_root(self->graph, holder)->kind == TN_ROOT_HANDLE;
}

/* The runtime holds a context by a strong handle from its Unload until it is gone. */
static const char *name_unloading_contexts(const Check *self) {
  const TnHeapGraph *graph = self->graph;
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint32 root = graph->n_objects; root < tn_heap_graph_get_top(graph); root++) {
    if (tn_heap_graph_get_root(graph, root)->kind != TN_ROOT_HANDLE)
      continue;
    for (guint32 edge = graph->first_edge[root]; edge < graph->first_edge[root + 1]; edge++) {
      const char *name = tn_heap_graph_get_name(graph, graph->targets[edge]);
      if ((g_str_has_suffix(name, "LoadContext") ||
           tn_heap_graph_has_field(graph, graph->targets[edge], "_unloadLock")) &&
          !g_str_has_suffix(name, ".DefaultAssemblyLoadContext") && !strstr(names->str, name))
        g_string_append_printf(names, names->len > 0 ? _(" or %s") : "%s", name);
    }
  }
  return names->len > 0 ? tn_inspector_keep(self->inspector, g_strdup(names->str)) : NULL;
}

static void report_load_context(Check *self, guint32 allocator, const char *contexts) {
  TnInspector *inspector = self->inspector;
  guint32 culprit = inspector->heap->paths->holders[allocator];
  if (!tn_heap_graph_is_object(self->graph, culprit))
    culprit = allocator;
  TnHolder holder = tn_inspector_find_holder(inspector, culprit);
  if (holder.root->kind == TN_ROOT_FINALIZER_QUEUE)
    return;
  tn_holdings_reset(self->holdings);
  tn_holdings_add(self->holdings, tn_dominators_find_place(self->tree, culprit), 0);
  self->holdings->items.objects = 0;
  if (self->holdings->all.objects > 0)
    report(self, "load-context",
           tn_inspector_printf(inspector, _("%s keeps the load context %s from unloading"),
                               holder.name, contexts),
           &holder,
           tn_inspector_printf(inspector,
                               _("It leads to a %s, which needs the context. The context's code "
                                 "and metadata stay loaded too, outside the GC."),
                               tn_heap_graph_get_name(self->graph, culprit)),
           culprit);
}

/* A context's LoaderAllocator has a strong handle until Unload; after that it lives only as long as
 * something uses the context's types. */
static void check_load_contexts(Check *self) {
  const char *contexts = NULL;
  guint n_seen = 0;
  for (guint32 object = 0; object < self->graph->n_objects && n_seen < MAX_LOAD_CONTEXTS;
       object++) {
    if ((tn_holdings_get_role(self->holdings, object) & TN_ROLE_LOADER_ALLOCATOR) == 0 ||
        is_held_by_handle(self, object))
      continue;
    if (n_seen++ == 0)
      contexts = name_unloading_contexts(self);
    if (contexts != NULL)
      report_load_context(self, object, contexts);
  }
}

void tn_inspect_holders(TnInspector *inspector) {
  g_auto(TnHoldings) holdings;
  tn_holdings_init(&holdings, inspector->heap);
  Check self = {inspector, inspector->heap->graph, inspector->heap->dominators, &holdings};
  check_load_contexts(&self);
  for (guint32 place = 1; place < self.tree->n_places; place = self.tree->ends[place])
    if (!tn_heap_graph_is_object(self.graph, self.tree->nodes[place]))
      check_finalizer_queue(&self, place);
  check_large_places(&self, excuse_tracing);
  check_large_places(&self, check_event);
  check_timers(&self);
  for (guint32 place = 1; place < self.tree->n_places; place++)
    if (tn_bits_get(holdings.claimed, place) &&
        tn_heap_graph_is_object(self.graph, self.tree->nodes[place]))
      tn_bits_set(inspector->leaked, self.tree->nodes[place]);
  check_large_places(&self, check_collection);
  check_large_places(&self, check_large_holder);
}
