#include "analysis/heap/routes.h"

#define MAX_DEPTH 48
#define MAX_ROUTES 200000

static inline TnRoute *edit_route(TnRoutes *self, guint32 route) {
  return &g_array_index(self->routes, TnRoute, route);
}

static TnRoutes *new_routes(const TnHeap *heap, guint max_new_sightings) {
  TnRoutes *self = g_new0(TnRoutes, 1);
  self->heap = heap;
  self->routes = g_array_new(FALSE, TRUE, sizeof(TnRoute));
  g_array_set_size(self->routes, 1);
  self->allocators = tn_allocators_new(heap->graph->names);
  self->max_new_sightings = max_new_sightings;
  self->destinations = g_array_new(FALSE, FALSE, sizeof(guint32));
  self->last.from = TN_NO_NODE;
  return self;
}

void tn_routes_free(TnRoutes *self) {
  g_array_unref(self->routes);
  tn_allocators_free(self->allocators);
  tn_pair_map_clear(&self->fields);
  tn_pair_map_clear(&self->steps);
  tn_pair_map_clear(&self->moves);
  g_array_unref(self->destinations);
  g_free(self);
}

static guint32 add_route(TnRoutes *self, TnRouteKind kind, guint32 parent, guint32 node,
                         TnVia via) {
  const TnRoute *above = tn_routes_get(self, parent);
  guint32 number = self->routes->len;
  TnRoute route = {kind, parent, parent != 0 ? above->start : number, above->depth + 1, node,
                   0,    via};
  g_array_append_val(self->routes, route);
  return number;
}

static gboolean has_type(const TnRoutes *self, guint32 route, TnTypeId type) {
  const TnRoute *at = tn_routes_get(self, route);
  return at->kind == TN_ROUTE_TYPE && tn_heap_graph_get_type(self->heap->graph, at->sample) == type;
}

static inline gboolean same_way(const TnVia *via, const TnVia *other) {
  return via->kind == other->kind && via->field == other->field;
}

/* The route that this step comes back to, or 0. */
static guint32 find_repetition(TnRoutes *self, guint32 from, TnTypeId type, const TnVia *via) {
  if (tn_routes_get(self, from)->kind != TN_ROUTE_TYPE)
    return 0;
  /* An array in an array of its type is seldom recursion, and its index is worth keeping. */
  if (has_type(self, from, type) && !self->heap->graph->type_is_array[type]) {
    edit_route(self, from)->repeating_field = via->field;
    return from;
  }
  TnTypeId from_type = tn_heap_graph_get_type(self->heap->graph, tn_routes_get(self, from)->sample);
  for (guint32 at = from; at != 0; at = tn_routes_get(self, at)->parent) {
    const TnRoute *route = tn_routes_get(self, at);
    if (has_type(self, at, type) && same_way(&route->via, via) &&
        has_type(self, route->parent, from_type))
      return at;
  }
  return 0;
}

/* Where a step's destination is kept: 0 until it is known. */
static guint32 find_move(TnRoutes *self, guint32 from, guint32 type, const TnVia *via) {
  guint32 way = via->kind;
  if (via->kind == TN_VIA_FIELD) {
    guint64 name = (guintptr)via->field;
    way = tn_pair_map_intern(&self->fields, name >> 32, (guint32)name,
                             TN_VIA_DEPENDENT + 1 + self->fields.size);
  }
  guint32 step = tn_pair_map_intern(&self->steps, type, way, self->steps.size);
  guint32 move = tn_pair_map_intern(&self->moves, from, step, self->destinations->len);
  if (move == self->destinations->len)
    g_array_append_val(self->destinations, (guint32){0});
  return move;
}

static guint32 find_child(TnRoutes *self, TnRouteKind kind, guint32 parent, guint32 type,
                          guint32 node) {
  TnVia via = {TN_VIA_UNKNOWN};
  guint32 move = find_move(self, parent, type, &via);
  guint32 *child = &g_array_index(self->destinations, guint32, move);
  if (*child == 0)
    *child = add_route(self, kind, parent, node, via);
  return *child;
}

static guint32 choose_destination(TnRoutes *self, guint32 from, guint32 node, TnTypeId type,
                                  const TnVia *via) {
  guint32 repeated = find_repetition(self, from, type, via);
  if (repeated != 0) {
    edit_route(self, repeated)->repeats = TRUE;
    return repeated;
  }
  const TnRoute *above = tn_routes_get(self, from);
  if (above->depth <= 1 || (above->depth < MAX_DEPTH && self->routes->len < MAX_ROUTES &&
                            tn_routes_get(self, above->parent)->kind != TN_ROUTE_GAP))
    return add_route(self, TN_ROUTE_TYPE, from, node, *via);
  self->has_gaps = TRUE;
  guint32 gap = find_child(self, TN_ROUTE_GAP, above->start, TN_NO_NODE, node);
  return find_child(self, TN_ROUTE_TYPE, gap, type, node);
}

/* The route that `node` takes, coming from an object or root on route `from`. */
static guint32 take_step(TnRoutes *self, guint32 from, guint32 node, TnVia via) {
  if (!tn_heap_graph_is_object(self->heap->graph, node))
    return add_route(self, TN_ROUTE_ROOT, 0, node, via);
  TnTypeId type = tn_heap_graph_get_type(self->heap->graph, node);
  if (from != self->last.from || type != self->last.type || !same_way(&via, &self->last.via)) {
    guint32 move = find_move(self, from, type, &via);
    guint32 to = g_array_index(self->destinations, guint32, move);
    if (to == 0) {
      to = choose_destination(self, from, node, type, &via);
      g_array_index(self->destinations, guint32, move) = to;
    }
    self->last.from = from;
    self->last.type = type;
    self->last.via = via;
    self->last.to = to;
  }
  TnRoute *route = edit_route(self, self->last.to);
  route->n_nodes++;
  if (via.kind == TN_VIA_ELEMENT && self->last.to != from) {
    route->via.first_index = MIN(route->via.first_index, via.first_index);
    route->via.last_index = MAX(route->via.last_index, via.last_index);
  }
  return self->last.to;
}

static void charge(TnRoutes *self, guint32 route, guint32 object, guint sightings) {
  TnRouteWeight *own = &edit_route(self, route)->own;
  const TnSite *site = tn_heap_graph_get_site(self->heap->graph, object);
  own->objects++;
  own->bytes += site->size_bytes;
  for (guint i = 0; i + 1 < MIN(sightings, TN_N_EARLIER_SNAPSHOTS + 1); i++)
    own->earlier_bytes[i] += site->size_bytes;
  if (sightings <= self->max_new_sightings) {
    own->new_objects++;
    own->new_bytes += site->size_bytes;
    tn_allocators_add(self->allocators, route, site->stack, site->size_bytes);
  }
}

static void add_weight(TnRouteWeight *self, const TnRouteWeight *more) {
  self->objects += more->objects;
  self->bytes += more->bytes;
  self->new_objects += more->new_objects;
  self->new_bytes += more->new_bytes;
  for (guint i = 0; i < TN_N_EARLIER_SNAPSHOTS; i++)
    self->earlier_bytes[i] += more->earlier_bytes[i];
}

static TnRoutes *add_up(TnRoutes *self) {
  for (guint32 number = self->routes->len - 1; number > 0; number--) {
    TnRoute *route = edit_route(self, number);
    add_weight(&route->total, &route->own);
    add_weight(&edit_route(self, route->parent)->total, &route->total);
  }
  return self;
}

static guint32 visit_path(guint32 state, guint32 holder, guint32 edge, guint32 node,
                          gpointer data) {
  TnRoutes *self = data;
  guint32 route =
      take_step(self, state, node, tn_heap_graph_get_via(self->heap->graph, holder, edge));
  if (tn_heap_is_selected(self->heap, node))
    charge(self, route, node, self->heap->selected[node]);
  return route;
}

TnRoutes *tn_routes_new_shortest(const TnHeap *heap, guint max_new_sightings, GError **error) {
  g_autoptr(TnRoutes) self = new_routes(heap, max_new_sightings);
  if (!tn_root_paths_walk(heap->paths, heap->graph, heap->selected, visit_path, self,
                          heap->query->cancellable, error))
    return NULL;
  return add_up(g_steal_pointer(&self));
}

typedef struct {
  guint32 node, end, route;
} Dominator;

/* A dominator need not refer to the object itself; where a field of it does, that is worth saying.
 */
static TnVia find_field(const TnHeapGraph *graph, guint32 dominator, guint32 node) {
  if (!tn_heap_graph_is_object(graph, dominator) ||
      graph->type_is_array[tn_heap_graph_get_type(graph, dominator)] ||
      tn_heap_graph_count_edges(graph, dominator) > 256)
    return (TnVia){TN_VIA_UNKNOWN};
  return tn_heap_graph_get_via(graph, dominator, tn_heap_graph_find_edge(graph, dominator, node));
}

TnRoutes *tn_routes_new_dominating(const TnHeap *heap, GError **error) {
  const TnDominators *tree = heap->dominators;
  g_autoptr(TnRoutes) self = new_routes(heap, G_MAXUINT);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Dominator));
  Dominator above = {tree->nodes[0], tree->ends[0], 0};
  guint32 next_selected = 0, charged_end = 0;
  for (guint32 place = 1; place < tree->n_places; place++) {
    if (tn_poll_cancelled(place, heap->query->cancellable, error))
      return NULL;
    guint32 node = tree->nodes[place], end = tree->ends[place];
    if (place >= charged_end) {
      for (next_selected = MAX(next_selected, place);
           next_selected < tree->n_places &&
           !tn_heap_is_selected(heap, tree->nodes[next_selected]);)
        next_selected++;
      if (next_selected >= end) {
        place = end - 1;
        continue;
      }
      if (next_selected == place)
        charged_end = end;
    }
    while (place >= above.end)
      above = g_array_index(stack, Dominator, --stack->len);
    guint32 route = take_step(self, above.route, node, find_field(heap->graph, above.node, node));
    if (place < charged_end)
      charge(self, route, node, 1);
    if (end > place + 1) {
      if (end < above.end)
        g_array_append_val(stack, above);
      above = (Dominator){node, end, route};
    }
  }
  return add_up(g_steal_pointer(&self));
}

guint32 *tn_routes_rank(const TnRoutes *self, gboolean by_total) {
  g_autofree guint64 *weights = g_new(guint64, self->routes->len);
  for (guint32 number = 0; number < self->routes->len; number++) {
    const TnRoute *route = tn_routes_get(self, number);
    weights[number] = by_total ? route->total.bytes : route->own.bytes;
  }
  return tn_rank_by_weight(weights, self->routes->len);
}
