/* The operations of path-tree.h that take the heaviest paths first. */
#include <string.h>

#include "analysis/stacks/path-tree.h"

/* Shares are ranked from 0, the whole, with four ranks to each halving. */
#define N_RANKS 256

typedef struct {
  guint n_layers;
  guint layers[TN_MAX_LAYERS];
  double scales[TN_MAX_LAYERS];
} Ranking;

static Ranking prepare_ranking(const TnPathTree *tree, guint layers) {
  Ranking self = {0};
  for (guint layer = 0; layer < tree->n_layers; layer++) {
    if ((layers & 1U << layer) != 0 && tree->total[layer][0] > 0) {
      self.layers[self.n_layers] = layer;
      self.scales[self.n_layers++] = 1.0 / tree->total[layer][0];
    }
  }
  return self;
}

static guint get_rank(const Ranking *self, guint64 *const *weights, guint32 node) {
  union {
    float share;
    gint32 bits;
  } largest = {0}, whole = {1};
  for (guint i = 0; i < self->n_layers; i++)
    largest.share = MAX(largest.share, weights[self->layers[i]][node] * self->scales[i]);
  /* A float's exponent and the two bits after it. */
  return CLAMP((whole.bits - largest.bits) >> 21, 0, N_RANKS - 1);
}

guint8 *tn_path_tree_choose_heaviest(const TnPathTree *self, guint layers, guint32 max_nodes) {
  Ranking ranking = prepare_ranking(self, layers);
  guint8 *chosen = g_malloc(self->n_nodes);
  guint32 room[N_RANKS] = {0};
  for (guint32 node = 1; node < self->n_nodes; node++) {
    chosen[node] = get_rank(&ranking, self->total, node);
    room[chosen[node]]++;
  }
  for (guint rank = 0; rank < N_RANKS; rank++) {
    room[rank] = MIN(room[rank], max_nodes);
    max_nodes -= room[rank];
  }
  chosen[0] = TRUE;
  for (guint32 node = 1; node < self->n_nodes; node++) {
    guint rank = chosen[node];
    chosen[node] = room[rank] > 0;
    room[rank] -= chosen[node];
  }
  return chosen;
}

/* One path being read backwards. */
typedef struct {
  guint32 start; /* the node that has its weights */
  guint32 next;  /* the node to read */
  guint32 child; /* of the result, while its bundle is split */
} Cursor;

/* The cursors that have reached one node of the result, whose `own` holds their weight for now. */
typedef struct {
  guint32 node;
  guint32 first, n_cursors;
} Bundle;

typedef struct {
  const TnPathTree *source;
  TnPathTree *result;
  Ranking ranking;
  Cursor *cursors, *spare;
  guint32 *last_node_by_key;
  GArray *parts;            /* of Bundle: scratch */
  GArray *waiting[N_RANKS]; /* of Bundle */
} Inversion;

static void move_weight(Inversion *self, guint32 from, guint32 to, const Cursor *cursor) {
  for (guint layer = 0; layer < self->result->n_layers; layer++) {
    guint64 weight = self->source->own[layer][cursor->start];
    self->result->own[layer][from] -= weight;
    self->result->own[layer][to] += weight;
  }
}

static void move_all_weight(TnPathTree *tree, guint32 from, guint32 to) {
  for (guint layer = 0; layer < tree->n_layers; layer++) {
    tree->own[layer][to] += tree->own[layer][from];
    tree->own[layer][from] = 0;
  }
}

/* Moves each cursor one step, into a new child or, if its path is over, out of the bundle. */
static void advance(Inversion *self, Bundle *bundle) {
  guint32 first_child = self->result->n_nodes;
  Cursor *cursors = self->cursors + bundle->first;
  guint32 n_left = 0;
  g_array_set_size(self->parts, 0);
  for (guint32 i = 0; i < bundle->n_cursors; i++) {
    Cursor cursor = cursors[i];
    if (cursor.next == 0)
      continue;
    TnPathNode read = self->source->nodes[cursor.next];
    guint32 *child = &self->last_node_by_key[read.key];
    if (*child < first_child) {
      *child = tn_path_tree_add(self->result, bundle->node, read.key, read.origin);
      g_array_append_val(self->parts, ((Bundle){*child}));
    }
    guint32 *origin = &self->result->nodes[*child].origin;
    *origin = MIN(*origin, read.origin);
    g_array_index(self->parts, Bundle, *child - first_child).n_cursors++;
    cursors[n_left++] = (Cursor){cursor.start, read.parent, *child};
  }
  if (self->parts->len == 1 && n_left == bundle->n_cursors) {
    move_all_weight(self->result, bundle->node, first_child);
  } else {
    for (guint32 i = 0; i < n_left; i++)
      move_weight(self, bundle->node, cursors[i].child, &cursors[i]);
  }
  bundle->n_cursors = n_left;
}

static void split(Inversion *self, Bundle bundle) {
  advance(self, &bundle);
  Bundle *parts = (Bundle *)self->parts->data;
  guint32 first = bundle.first;
  for (guint i = 0; i < self->parts->len; i++) {
    parts[i].first = first;
    first += parts[i].n_cursors;
    g_array_append_val(self->waiting[get_rank(&self->ranking, self->result->own, parts[i].node)],
                       parts[i]);
  }
  if (self->parts->len < 2)
    return;
  memcpy(self->spare, self->cursors + bundle.first, bundle.n_cursors * sizeof(Cursor));
  for (guint32 i = 0; i < bundle.n_cursors; i++)
    self->cursors[parts[self->spare[i].child - parts[0].node].first++] = self->spare[i];
}

static void cut_short(Inversion *self, Bundle bundle, guint32 rest_key) {
  for (guint32 i = bundle.first; i < bundle.first + bundle.n_cursors; i++) {
    if (self->cursors[i].next != 0) {
      guint32 rest = tn_path_tree_add(self->result, bundle.node, rest_key, G_MAXUINT32);
      move_weight(self, bundle.node, rest, &self->cursors[i]);
    }
  }
}

static Bundle start_cursors(Inversion *self) {
  const TnPathTree *source = self->source;
  Bundle all = {0};
  for (guint32 node = 0; node < source->n_nodes; node++) {
    guint64 any = 0;
    for (guint layer = 0; layer < source->n_layers; layer++)
      any |= source->own[layer][node];
    if (any != 0)
      self->cursors[all.n_cursors++] = (Cursor){node, node};
  }
  for (guint layer = 0; layer < source->n_layers; layer++)
    self->result->own[layer][0] = source->total[layer][0];
  return all;
}

TnPathTree *tn_path_tree_invert(const TnPathTree *self, guint32 n_keys, guint layers,
                                guint32 max_nodes, guint64 max_steps, guint32 rest_key) {
  g_autofree Cursor *cursors = g_new(Cursor, 2 * (gsize)self->n_nodes);
  g_autofree guint32 *last_node_by_key = g_new0(guint32, n_keys + 1);
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Bundle));
  Inversion inversion = {self,    tn_path_tree_new(self->n_layers), prepare_ranking(self, layers),
                         cursors, cursors + self->n_nodes,          last_node_by_key,
                         parts};
  for (guint rank = 0; rank < N_RANKS; rank++)
    inversion.waiting[rank] = g_array_new(FALSE, FALSE, sizeof(Bundle));
  split(&inversion, start_cursors(&inversion));

  /* A child is never heavier than its parent, so it joins this rank or a later one. */
  guint64 n_steps = 0;
  for (guint rank = 0; rank < N_RANKS; rank++) {
    GArray *waiting = inversion.waiting[rank];
    for (guint i = 0; i < waiting->len; i++) {
      Bundle bundle = g_array_index(waiting, Bundle, i);
      n_steps += bundle.n_cursors;
      if (inversion.result->n_nodes < max_nodes && n_steps < max_steps)
        split(&inversion, bundle);
      else
        cut_short(&inversion, bundle, rest_key);
    }
    g_array_unref(waiting);
  }
  tn_path_tree_finish(inversion.result);
  return inversion.result;
}
