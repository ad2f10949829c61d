/* Semi-NCA (Georgiadis, Tarjan and Werneck, "Finding Dominators in Practice"), with no recursion,
 * in four 32-bit arrays that each serve several steps, plus one entry for each edge that is not in
 * the depth-first tree. A vertex is a node's number in depth-first order. */
#include "analysis/heap/dominators.h"

typedef struct {
  const TnHeapGraph *graph;
  GCancellable *cancellable;
  guint32 n;
  guint32 n_reached; /* later vertices are those that no root reaches */
  guint32 *nodes;    /* by vertex */
  union {
    guint32 *parents, *ancestors, *dominators, *places;
  };
  union {
    guint32 *vertices; /* by node; 0 until visited */
    guint32 *labels, *jumps, *sizes;
  };
  union {
    guint32 *cursors, *first_source, *semis, *depths, *next_places;
  };
  guint32 *sources; /* of the edges that are not in the tree, by target */
  guint32 n_sources;
  guint64 *shape; /* the tree: a 1 for each step down and a 0 for each step up */
  gsize n_steps;
  guint32 n_visited;
} Search;

static inline guint32 step_down(Search *self, guint32 parent, guint32 node) {
  guint32 vertex = self->n_visited++;
  self->vertices[node] = vertex;
  self->nodes[vertex] = node;
  self->parents[vertex] = parent;
  self->cursors[vertex] = self->graph->first_edge[node];
  tn_bits_set(self->shape, self->n_steps++);
  return vertex;
}

/* Visits what can be reached from `vertex`, and stops at it. */
static gboolean search_from(Search *self, guint32 start, GError **error) {
  const guint32 *first_edge = self->graph->first_edge, *targets = self->graph->targets;
  for (guint32 vertex = start;;) {
    guint32 edge = self->cursors[vertex], end = first_edge[self->nodes[vertex] + 1];
    while (edge < end && self->vertices[targets[edge]] != 0)
      edge++;
    if (edge < end) {
      self->cursors[vertex] = edge + 1;
      vertex = step_down(self, vertex, targets[edge]);
      if (tn_poll_cancelled(vertex, self->cancellable, error))
        return FALSE;
    } else if (vertex == start) {
      return TRUE;
    } else {
      self->n_steps++;
      vertex = self->parents[vertex];
    }
  }
}

static gboolean number_nodes(Search *self, GError **error) {
  const TnHeapGraph *graph = self->graph;
  step_down(self, 0, tn_heap_graph_get_top(graph));
  if (!search_from(self, 0, error))
    return FALSE;
  /* The unknown root was the last visited, so the step up from it can be taken back. */
  self->n_steps--;
  self->n_reached = self->n_visited;
  for (guint32 object = 0; object < graph->n_objects && self->n_visited < self->n; object++) {
    if (self->vertices[object] != 0)
      continue;
    if (!search_from(self, step_down(self, self->n_reached - 1, object), error))
      return FALSE;
    self->n_steps++;
  }
  return TRUE;
}

/* Counts each target's sources or, once there is room, lists them from the back. */
static gboolean pass_over_edges(Search *self, GError **error) {
  const TnHeapGraph *graph = self->graph;
  for (guint32 node = 0; node < self->n; node++) {
    guint32 source = self->vertices[node];
    if (tn_poll_cancelled(node, self->cancellable, error))
      return FALSE;
    for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
      guint32 target = self->vertices[graph->targets[edge]];
      if (target == source || (source < target && self->parents[target] == source) ||
          (source >= self->n_reached && target < self->n_reached))
        continue;
      if (self->sources == NULL)
        self->first_source[target]++;
      else
        self->sources[--self->first_source[target]] = source;
    }
  }
  return TRUE;
}

static gboolean list_sources(Search *self, GError **error) {
  memset(self->first_source, 0, (gsize)self->n * sizeof(guint32));
  if (!pass_over_edges(self, error))
    return FALSE;
  for (guint32 vertex = 0; vertex < self->n; vertex++)
    self->first_source[vertex] = self->n_sources += self->first_source[vertex];
  self->sources = tn_flat_array_new(self->n_sources, sizeof(guint32), error);
  return self->sources != NULL && pass_over_edges(self, error);
}

/* The least semidominator on the way up from `vertex` to one at or before `limit`. It halves the
 * path as it goes: a label is the least from its vertex up to, but without, its ancestor. */
static inline guint32 evaluate(Search *self, guint32 vertex, guint32 limit) {
  guint32 least = vertex;
  for (; vertex > limit; vertex = self->ancestors[vertex]) {
    guint32 ancestor = self->ancestors[vertex];
    if (ancestor > limit) {
      self->labels[vertex] = MIN(self->labels[vertex], self->labels[ancestor]);
      self->ancestors[vertex] = self->ancestors[ancestor];
    }
    least = MIN(least, self->labels[vertex]);
  }
  return least;
}

static gboolean find_semidominators(Search *self, GError **error) {
  guint32 end = self->n_sources;
  for (guint32 vertex = self->n - 1; vertex > 0; vertex--) {
    guint32 semi = self->parents[vertex], first = self->first_source[vertex];
    for (guint32 i = first; i < end; i++) {
      guint32 candidate = evaluate(self, self->sources[i], vertex);
      semi = MIN(semi, candidate);
    }
    end = first;
    self->labels[vertex] = self->semis[vertex] = semi;
    if (tn_poll_cancelled(vertex, self->cancellable, error))
      return FALSE;
  }
  g_clear_pointer(&self->sources, g_free);
  return TRUE;
}

static void restore_parents(Search *self) {
  guint32 vertex = 0, next = 1;
  for (gsize step = 1; next < self->n; step++) {
    if (tn_bits_get(self->shape, step)) {
      self->parents[next] = vertex;
      vertex = next++;
    } else {
      vertex = self->parents[vertex];
    }
  }
}

/* The dominator is the nearest one above the parent that is not after the semidominator. Climbing
 * one at a time would be quadratic on a list whose items are also in an array, so each vertex keeps
 * a skew-binary jump pointer (Myers, "An applicative random-access stack"). */
static gboolean find_dominators(Search *self, GError **error) {
  guint32 *jumps = self->jumps, *depths = self->depths;
  jumps[0] = depths[0] = 0;
  for (guint32 vertex = 1; vertex < self->n; vertex++) {
    guint32 semi = self->semis[vertex], above = self->parents[vertex];
    while (above > semi)
      above = jumps[above] > semi ? jumps[above] : self->dominators[above];
    guint32 far = jumps[above];
    self->dominators[vertex] = above;
    depths[vertex] = depths[above] + 1;
    jumps[vertex] =
        depths[above] - depths[far] == depths[far] - depths[jumps[far]] ? jumps[far] : above;
    if (tn_poll_cancelled(vertex, self->cancellable, error))
      return FALSE;
  }
  return TRUE;
}

static void place_vertices(Search *self) {
  for (guint32 vertex = 0; vertex < self->n; vertex++)
    self->sizes[vertex] = 1;
  for (guint32 vertex = self->n - 1; vertex > 0; vertex--)
    self->sizes[self->dominators[vertex]] += self->sizes[vertex];
  self->next_places[0] = 1;
  for (guint32 vertex = 1; vertex < self->n; vertex++) {
    guint32 *next = &self->next_places[self->dominators[vertex]];
    self->places[vertex] = *next;
    *next += self->sizes[vertex];
    self->next_places[vertex] = self->places[vertex] + 1;
  }
}

/* Each array is taken over as soon as what it held has been used. */
static void lay_out_tree(Search *self, TnDominators *tree) {
  tree->n_places = self->n;
  tree->nodes = g_steal_pointer(&self->sizes);
  for (guint32 vertex = 0; vertex < self->n; vertex++)
    tree->nodes[self->places[vertex]] = self->nodes[vertex];
  tree->ends = g_steal_pointer(&self->nodes);
  for (guint32 vertex = 0; vertex < self->n; vertex++)
    tree->ends[self->places[vertex]] = self->next_places[vertex];
  tree->sum_lows = g_steal_pointer(&self->next_places);
  guint64 sum = 0;
  for (guint32 place = 0; place <= self->n; place++) {
    tn_steps_set(&tree->sum_highs, place, sum >> 32);
    tree->sum_lows[place] = (guint32)sum;
    if (place < self->n)
      sum += tn_heap_graph_get_size(self->graph, tree->nodes[place]);
  }
}

static TnDominators *run_search(Search *self, GError **error) {
  gsize length = (gsize)self->n + 1;
  self->nodes = tn_flat_array_new(length, sizeof(guint32), error);
  self->parents = tn_flat_array_new(length, sizeof(guint32), error);
  self->vertices = tn_flat_array_new(length, sizeof(guint32), error);
  self->cursors = tn_flat_array_new(length, sizeof(guint32), error);
  self->shape = tn_bits_new(2 * length);
  if (*error != NULL || !number_nodes(self, error) || !list_sources(self, error) ||
      !find_semidominators(self, error))
    return NULL;
  restore_parents(self);
  if (!find_dominators(self, error))
    return NULL;
  place_vertices(self);
  TnDominators *tree = g_atomic_rc_box_new0(TnDominators);
  lay_out_tree(self, tree);
  return tree;
}

static gpointer build_tree(TnRecording *recording, gpointer data, GCancellable *cancellable,
                           GError **error) {
  const TnHeapGraph *graph = data;
  Search search = {graph, cancellable, graph->n_nodes};
  GError *failure = NULL;
  TnDominators *tree = run_search(&search, &failure);
  g_free(search.nodes);
  g_free(search.parents);
  g_free(search.vertices);
  g_free(search.cursors);
  g_free(search.sources);
  g_free(search.shape);
  if (tree == NULL)
    g_propagate_error(error, failure);
  return tree;
}

static void clear_tree(gpointer data) {
  TnDominators *self = data;
  g_free(self->nodes);
  g_free(self->ends);
  g_free(self->sum_lows);
  tn_steps_clear(&self->sum_highs);
}

TnDominators *tn_dominators_open(TnRecording *recording, const TnHeapGraph *graph,
                                 GCancellable *cancellable, GError **error) {
  g_autofree char *key = g_strdup_printf("dominators %u", graph->snapshot);
  return tn_recording_derive(recording, key, build_tree, clear_tree, (gpointer)graph, cancellable,
                             error);
}

void tn_dominators_unref(TnDominators *self) {
  g_atomic_rc_box_release_full(self, clear_tree);
}

guint32 tn_dominators_find_place(const TnDominators *self, guint32 node) {
  guint32 place = 0;
  while (self->nodes[place] != node)
    place++;
  return place;
}

guint32 tn_dominators_find_parent(const TnDominators *self, guint32 place) {
  guint32 parent = place - 1;
  while (self->ends[parent] <= place)
    parent--;
  return parent;
}
