#include "analysis/heap/heap-flow.h"

#include <glib/gi18n.h>

#include "analysis/heap/routes.h"
#include "analysis/units.h"

#define MAIN_ROOT_PERCENT 15 /* a root that holds this much always shows */
#define MAX_INSTANCES 50
#define MAX_INSTANCE_NODES 2000

static const TnGraphStyle style = {TN_CELL_BYTES, "bytes",       N_("Bytes"), "objects",
                                   N_("Objects"), N_("Held By"), N_("Holds")};

typedef struct {
  TnHeap *heap;
  TnFlowNodes kind;
  TnGraph *flow;
  TnPairMap vertices;
  gboolean focuses; /* on the selected objects, because they are few kinds among many */
} Flow;

static guint add_vertex(Flow *self, guint32 node, gboolean is_instance, const char *detail) {
  const TnHeapGraph *graph = self->heap->graph;
  TnLabel label = {TN_LABEL_OTHER, tn_heap_graph_get_name(graph, node), .detail = detail};
  g_autofree char *address = NULL;
  if (!tn_heap_graph_is_object(graph, node)) {
    const TnHeapRoot *root = tn_heap_graph_get_root(graph, node);
    label.kind = root->name != NULL ? TN_LABEL_FUNCTION : TN_LABEL_OTHER;
    label.detail = _(root->key);
    return tn_graph_add_node(self->flow, &label);
  }
  label.kind = TN_LABEL_TYPE;
  label.module = graph->names->types[tn_heap_graph_get_type(graph, node)].module;
  label.facet = is_instance ? TN_FACET_OBJECT : TN_FACET_TYPE;
  label.pattern = is_instance ? NULL : label.name;
  if (is_instance) {
    label.value = (gint64)tn_heap_graph_get_address(graph, node);
    address = tn_format_address(label.value);
    label.detail = address;
  }
  return tn_graph_add_node(self->flow, &label);
}

/* Past the limit, objects share the nodes of their types. */
static guint find_vertex(Flow *self, guint32 node, gboolean is_instance) {
  enum { BY_NODE = G_MAXUINT32, BY_TYPE = G_MAXUINT32 - 1 };
  const TnHeapGraph *graph = self->heap->graph;
  guint next = self->flow->nodes->len;
  guint32 holder = tn_heap_graph_is_object(graph, node) && self->kind == TN_FLOW_TYPES_BY_HOLDER
                       ? self->heap->paths->holders[node]
                       : TN_NO_NODE;
  gboolean by_holder = tn_heap_graph_is_object(graph, holder) &&
                       tn_heap_graph_get_type(graph, holder) != tn_heap_graph_get_type(graph, node);
  guint vertex =
      is_instance || !tn_heap_graph_is_object(graph, node)
          ? tn_pair_map_intern(&self->vertices, node, BY_NODE, next)
          : tn_pair_map_intern(&self->vertices, tn_heap_graph_get_type(graph, node),
                               by_holder ? tn_heap_graph_get_type(graph, holder) : BY_TYPE, next);
  if (vertex == next) {
    g_autofree char *detail =
        by_holder ? g_strdup_printf(_("held by %s"), tn_heap_graph_get_name(graph, holder)) : NULL;
    add_vertex(self, node, is_instance, detail);
  }
  return vertex;
}

static void focus(Flow *self, guint vertex) {
  tn_graph_get_node(self->flow, vertex)->focused |= self->focuses;
}

static void title_earlier_snapshots(Flow *self) {
  guint number = self->heap->snapshot->number;
  if (tn_recording_follows_objects(self->heap->query->recording))
    self->flow->n_earlier = MIN(number - 1, TN_N_EARLIER_SNAPSHOTS);
  for (guint i = 0; i < self->flow->n_earlier; i++)
    self->flow->earlier_titles[i] = g_strdup_printf(_("At snapshot %u"), number - 1 - i);
}

/* A route that passes a vertex twice counts there once. */
static void add_earlier_weights(Flow *self, const TnRoutes *routes, const guint32 *vertices,
                                guint32 number) {
  const TnRoute *route = tn_routes_get(routes, number);
  for (guint32 above = route->parent; above != 0; above = tn_routes_get(routes, above)->parent)
    if (vertices[above] == vertices[number])
      return;
  for (guint i = 0; i < TN_N_EARLIER_SNAPSHOTS; i++)
    tn_graph_get_node(self->flow, vertices[number])->earlier_weights[i] +=
        route->total.earlier_bytes[i];
}

static gboolean add_routes(Flow *self, GError **error) {
  g_autoptr(TnRoutes) routes = tn_routes_new_shortest(self->heap, 0, error);
  if (routes == NULL)
    return FALSE;
  guint64 total_bytes = tn_routes_get(routes, 0)->total.bytes;
  g_autofree guint32 *paths = g_new0(guint32, routes->routes->len);
  g_autofree guint32 *vertices = g_new0(guint32, routes->routes->len);
  guint gap =
      routes->has_gaps ? tn_graph_add_node(self->flow, &(TnLabel){.name = _("(long paths)")}) : 0;
  for (guint32 number = 1; number < routes->routes->len; number++) {
    const TnRoute *route = tn_routes_get(routes, number);
    vertices[number] = route->kind == TN_ROUTE_GAP ? gap : find_vertex(self, route->sample, FALSE);
    paths[number] = tn_graph_extend_path(self->flow, paths[route->parent], vertices[number]);
    tn_graph_charge_path(self->flow, paths[number], route->own.bytes, route->own.objects);
    add_earlier_weights(self, routes, vertices, number);
    if (route->own.objects > 0)
      focus(self, vertices[number]);
    if (route->kind == TN_ROUTE_ROOT && route->total.bytes > total_bytes * MAIN_ROOT_PERCENT / 100)
      tn_graph_get_node(self->flow, vertices[number])->focused = TRUE;
  }
  title_earlier_snapshots(self);
  g_autofree char *size = tn_format_bytes((gint64)total_bytes);
  self->flow->headline = g_strdup_printf(
      self->flow->n_earlier > 0
          ? _("%s along shortest paths from the roots; paler parts were there at earlier snapshots")
          : _("%s along shortest paths from the roots"),
      size);
  return TRUE;
}

/* A run of holders of one type is shown as its first. */
static guint32 visit_instance(guint32 path, guint32 holder, guint32 edge, guint32 node,
                              gpointer data) {
  Flow *self = data;
  const TnHeapGraph *graph = self->heap->graph;
  gboolean selected = tn_heap_is_selected(self->heap, node);
  if (!selected && tn_heap_graph_is_object(graph, holder) &&
      (self->flow->nodes->len >= MAX_INSTANCE_NODES ||
       tn_heap_graph_get_type(graph, holder) == tn_heap_graph_get_type(graph, node)))
    return path;
  guint vertex = find_vertex(self, node, TRUE);
  path = tn_graph_extend_path(self->flow, path, vertex);
  if (selected) {
    tn_graph_charge_path(self->flow, path, tn_heap_graph_get_size(graph, node), 1);
    focus(self, vertex);
  }
  return path;
}

static void keep_largest_instances(Flow *self) {
  const TnHeapGraph *graph = self->heap->graph;
  guint32 largest[MAX_INSTANCES + 1], n_kept = 0, n_selected = 0;
  for (guint32 object = 0; object < graph->n_objects; object++) {
    if (self->heap->selected[object] == 0)
      continue;
    guint at = n_kept;
    for (; at > 0 &&
           tn_heap_graph_get_size(graph, largest[at - 1]) < tn_heap_graph_get_size(graph, object);
         at--)
      largest[at] = largest[at - 1];
    largest[at] = object;
    n_kept = MIN(n_kept + 1, MAX_INSTANCES);
    n_selected++;
    self->heap->selected[object] = 0;
  }
  for (guint i = 0; i < n_kept; i++)
    self->heap->selected[largest[i]] = 1;
  g_autofree char *count = tn_format_count(n_selected);
  if (n_selected > n_kept)
    self->flow->headline = g_strdup_printf(_("The %u largest of %s objects"), n_kept, count);
}

/* The graph's edges, reversed. */
typedef struct {
  guint32 *first_source; /* by node, and one more */
  guint32 *sources;
} Referrers;

static void clear_referrers(Referrers *self) {
  g_free(self->first_source);
  g_free(self->sources);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Referrers, clear_referrers)

static gboolean list_referrers(Referrers *self, const TnHeapGraph *graph, GError **error) {
  guint32 top = tn_heap_graph_get_top(graph), n_edges = graph->first_edge[top];
  GError *failure = NULL;
  self->first_source = tn_flat_array_new((gsize)graph->n_nodes + 1, sizeof(guint32), &failure);
  self->sources = tn_flat_array_new(n_edges, sizeof(guint32), &failure);
  if (failure != NULL) {
    g_propagate_error(error, failure);
    return FALSE;
  }
  for (guint32 edge = 0; edge < n_edges; edge++)
    self->first_source[graph->targets[edge]]++;
  for (guint32 node = 0; node < graph->n_nodes; node++)
    self->first_source[node + 1] += self->first_source[node];
  for (guint32 node = 0; node < top; node++)
    for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
      self->sources[--self->first_source[graph->targets[edge]]] = node;
  return TRUE;
}

/* Breadth first and backwards, so that the nearest holders get the nodes for instances. */
typedef struct {
  Flow *flow;
  GArray *queue;
  guint32 *vertices; /* by node, plus one */
  TnPairMap edges;
  GArray *edge_weights; /* of TnGraphEdge */
} Closure;

static guint reach(Closure *self, guint32 node) {
  if (self->vertices[node] == 0) {
    Flow *flow = self->flow;
    guint vertex = find_vertex(
        flow, node, flow->kind == TN_FLOW_INSTANCES && flow->flow->nodes->len < MAX_INSTANCE_NODES);
    TnGraphNode *shown = tn_graph_get_node(flow->flow, vertex);
    shown->own_weight += tn_heap_graph_get_size(flow->heap->graph, node);
    shown->count += tn_heap_graph_is_object(flow->heap->graph, node);
    self->vertices[node] = vertex + 1;
    g_array_append_val(self->queue, node);
  }
  return self->vertices[node] - 1;
}

static void add_reference(Closure *self, guint32 source, guint32 target) {
  TnGraphEdge edge = {reach(self, source), reach(self, target)};
  guint32 number = tn_pair_map_intern(&self->edges, edge.from, edge.to, self->edge_weights->len);
  if (number == self->edge_weights->len)
    g_array_append_val(self->edge_weights, edge);
  g_array_index(self->edge_weights, TnGraphEdge, number).weight +=
      tn_heap_graph_get_size(self->flow->heap->graph, target);
  g_array_index(self->edge_weights, TnGraphEdge, number).count++;
}

/* A node is as high as its objects, or as what they point at. */
static void add_closure_edges(Closure *self) {
  TnGraph *flow = self->flow->flow;
  g_autofree guint64 *incoming = g_new0(guint64, flow->nodes->len);
  for (guint i = 0; i < self->edge_weights->len; i++) {
    const TnGraphEdge *edge = &g_array_index(self->edge_weights, TnGraphEdge, i);
    tn_graph_add_edge(flow, edge->from, edge->to, edge->weight, edge->count);
    if (edge->from != edge->to) {
      tn_graph_get_node(flow, edge->from)->weight += edge->weight;
      incoming[edge->to] += edge->weight;
    }
  }
  for (guint vertex = 0; vertex < flow->nodes->len; vertex++) {
    TnGraphNode *node = tn_graph_get_node(flow, vertex);
    node->weight = MAX(MAX(node->weight, node->own_weight), incoming[vertex]);
  }
}

static gboolean add_every_reference(Flow *self, GError **error) {
  const TnHeapGraph *graph = self->heap->graph;
  g_auto(Referrers) referrers = {0};
  if (!list_referrers(&referrers, graph, error))
    return FALSE;
  g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autofree guint32 *vertices = g_new0(guint32, graph->n_nodes);
  g_autoptr(GArray) edge_weights = g_array_new(FALSE, FALSE, sizeof(TnGraphEdge));
  Closure closure = {self, queue, vertices, .edge_weights = edge_weights};
  for (guint32 object = 0; object < graph->n_objects; object++)
    if (self->heap->selected[object] != 0)
      focus(self, reach(&closure, object));
  guint head = 0;
  for (; head < queue->len && !tn_poll_cancelled(head, self->heap->query->cancellable, error);
       head++) {
    guint32 node = g_array_index(queue, guint32, head);
    for (guint32 i = referrers.first_source[node]; i < referrers.first_source[node + 1]; i++)
      add_reference(&closure, referrers.sources[i], node);
  }
  add_closure_edges(&closure);
  tn_pair_map_clear(&closure.edges);
  if (self->flow->headline == NULL)
    self->flow->headline = g_strdup(_("Every reference that leads to the selection, weighed by the "
                                      "size of the object that it points at"));
  return head == queue->len;
}

TnGraph *tn_heap_flow_new(const TnQuery *query, TnFlowNodes nodes, gboolean every_reference,
                          GError **error) {
  g_autoptr(TnHeap) heap = tn_heap_open(query, TN_HEAP_PATHS | TN_HEAP_SIGHTINGS, error);
  if (heap == NULL)
    return NULL;
  g_autoptr(TnGraph) flow = tn_graph_new(&style);
  Flow self = {heap, nodes, flow,
               .focuses = tn_selection_has(query->selection, TN_FACET_TYPE) ||
                          tn_selection_has(query->selection, TN_FACET_OBJECT)};
  if (nodes == TN_FLOW_INSTANCES)
    keep_largest_instances(&self);
  gboolean ok = every_reference ? add_every_reference(&self, error)
                : nodes == TN_FLOW_INSTANCES
                    ? tn_root_paths_walk(heap->paths, heap->graph, heap->selected, visit_instance,
                                         &self, query->cancellable, error)
                    : add_routes(&self, error);
  tn_pair_map_clear(&self.vertices);
  if (!ok)
    return NULL;
  tn_graph_finish(flow);
  return g_steal_pointer(&flow);
}
