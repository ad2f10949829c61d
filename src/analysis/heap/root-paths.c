#include "analysis/heap/root-paths.h"

typedef struct {
  const TnHeapGraph *graph;
  GCancellable *cancellable;
  guint32 *holders;
  guint32 *queue;
  guint32 head, tail;
} Search;

static gboolean drain(Search *self, GError **error) {
  const guint32 *first_edge = self->graph->first_edge, *targets = self->graph->targets;
  guint32 *holders = self->holders, *queue = self->queue, tail = self->tail;
  for (guint32 head = self->head; head < tail; head++) {
    guint32 node = queue[head];
    if (tn_poll_cancelled(head, self->cancellable, error))
      return FALSE;
    for (guint32 edge = first_edge[node], end = first_edge[node + 1]; edge < end; edge++) {
      if (holders[targets[edge]] == TN_NO_NODE) {
        holders[targets[edge]] = node;
        queue[tail++] = targets[edge];
      }
    }
  }
  self->head = self->tail = tail;
  return TRUE;
}

static void enqueue_roots(Search *self, TnRootKind kind) {
  const TnHeapGraph *graph = self->graph;
  for (guint32 root = graph->n_objects; root < tn_heap_graph_get_top(graph); root++)
    if (tn_heap_graph_get_root(graph, root)->kind == kind)
      self->queue[self->tail++] = root;
}

static gboolean run_search(Search *self, GError **error) {
  const TnHeapGraph *graph = self->graph;
  self->holders = tn_flat_array_new(graph->n_objects, sizeof(guint32), error);
  self->queue = tn_flat_array_new(graph->n_nodes, sizeof(guint32), error);
  if (*error != NULL)
    return FALSE;
  memset(self->holders, 0xff, (gsize)graph->n_objects * sizeof(guint32));
  enqueue_roots(self, TN_ROOT_STATIC);
  enqueue_roots(self, TN_ROOT_STACK);
  enqueue_roots(self, TN_ROOT_HANDLE);
  enqueue_roots(self, TN_ROOT_OTHER);
  if (!drain(self, error))
    return FALSE;
  enqueue_roots(self, TN_ROOT_FINALIZER_QUEUE);
  if (!drain(self, error))
    return FALSE;
  for (guint32 object = 0; object < graph->n_objects && self->tail + 1 < graph->n_nodes; object++) {
    if (self->holders[object] != TN_NO_NODE)
      continue;
    self->holders[object] = tn_heap_graph_get_unknown_root(graph);
    self->queue[self->tail++] = object;
    if (!drain(self, error))
      return FALSE;
  }
  return TRUE;
}

static gpointer build_paths(TnRecording *recording, gpointer data, GCancellable *cancellable,
                            GError **error) {
  Search search = {data, cancellable};
  GError *failure = NULL;
  gboolean ok = run_search(&search, &failure);
  g_free(search.queue);
  if (ok)
    return g_atomic_rc_box_dup(sizeof(TnRootPaths), &(TnRootPaths){search.holders});
  g_free(search.holders);
  g_propagate_error(error, failure);
  return NULL;
}

static void clear_paths(gpointer data) {
  g_free(((TnRootPaths *)data)->holders);
}

TnRootPaths *tn_root_paths_open(TnRecording *recording, const TnHeapGraph *graph,
                                GCancellable *cancellable, GError **error) {
  g_autofree char *key = g_strdup_printf("root paths %u", graph->snapshot);
  return tn_recording_derive(recording, key, build_paths, clear_paths, (gpointer)graph, cancellable,
                             error);
}

void tn_root_paths_unref(TnRootPaths *self) {
  g_atomic_rc_box_release_full(self, clear_paths);
}

/* A node with edges still to be followed. */
typedef struct {
  guint32 node, edge, state;
} Pending;

typedef struct {
  const TnHeapGraph *graph;
  const guint32 *holders;
  guint64 *unvisited; /* by node: it lies on a wanted path */
  GArray *stack;
  TnPathVisit visit;
  gpointer data;
  GCancellable *cancellable;
  gsize n_steps;
} Walk;

static inline guint32 find_next_edge(const Walk *self, guint32 node, guint32 edge) {
  const guint32 *targets = self->graph->targets;
  for (guint32 end = self->graph->first_edge[node + 1]; edge < end; edge++)
    if (tn_bits_get(self->unvisited, targets[edge]) && self->holders[targets[edge]] == node)
      return edge;
  return TN_NO_NODE;
}

/* A node is stacked only if it has another wanted edge, so a chain needs no stack. */
static gboolean walk_below(Walk *self, guint32 node, guint32 state, GError **error) {
  const TnHeapGraph *graph = self->graph;
  Pending at = {node, find_next_edge(self, node, graph->first_edge[node]), state};
  for (;;) {
    if (at.edge == TN_NO_NODE) {
      if (self->stack->len == 0)
        return TRUE;
      at = g_array_index(self->stack, Pending, --self->stack->len);
    }
    if (tn_poll_cancelled(++self->n_steps, self->cancellable, error))
      return FALSE;
    guint32 target = graph->targets[at.edge];
    tn_bits_unset(self->unvisited, target);
    Pending below = {target, find_next_edge(self, target, graph->first_edge[target]),
                     self->visit(at.state, at.node, at.edge, target, self->data)};
    at.edge = find_next_edge(self, at.node, at.edge + 1);
    if (below.edge != TN_NO_NODE) {
      if (at.edge != TN_NO_NODE)
        g_array_append_val(self->stack, at);
      at = below;
    }
  }
}

static gboolean walk_unrooted(Walk *self, guint32 root, guint32 state, GError **error) {
  for (guint32 object = 0; object < self->graph->n_objects; object++)
    if (self->holders[object] == root && tn_bits_get(self->unvisited, object) &&
        !walk_below(self, object, self->visit(state, root, TN_NO_NODE, object, self->data), error))
      return FALSE;
  return TRUE;
}

gboolean tn_root_paths_walk(const TnRootPaths *self, const TnHeapGraph *graph, const guint8 *wanted,
                            TnPathVisit visit, gpointer data, GCancellable *cancellable,
                            GError **error) {
  g_autofree guint64 *unvisited = tn_bits_new(graph->n_nodes);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Pending));
  for (guint32 object = 0; object < graph->n_objects; object++) {
    for (guint32 node = object; wanted[object] != 0 && !tn_bits_get(unvisited, node);) {
      tn_bits_set(unvisited, node);
      if (tn_heap_graph_is_object(graph, node))
        node = self->holders[node];
    }
  }
  Walk walk = {graph, self->holders, unvisited, stack, visit, data, cancellable};
  guint32 top = tn_heap_graph_get_top(graph);
  for (guint32 root = graph->n_objects; root < top; root++) {
    if (!tn_bits_get(unvisited, root))
      continue;
    guint32 state = visit(0, top, TN_NO_NODE, root, data);
    if (!(root == tn_heap_graph_get_unknown_root(graph) ? walk_unrooted(&walk, root, state, error)
                                                        : walk_below(&walk, root, state, error)))
      return FALSE;
  }
  return TRUE;
}
