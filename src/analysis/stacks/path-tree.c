#include "analysis/stacks/path-tree.h"

#include <string.h>

/* Until the tree is finished, a node's `end` is its first child. Most nodes have no other, so few
 * are hashed. */

static guint32 append(TnPathTree *self, TnPathNode node) {
  if (self->n_nodes == self->capacity) {
    self->capacity = MAX(self->capacity * 2, 64);
    self->nodes = g_renew(TnPathNode, self->nodes, self->capacity);
    for (guint layer = 0; layer < self->n_layers; layer++)
      self->own[layer] = g_renew(guint64, self->own[layer], self->capacity);
  }
  for (guint layer = 0; layer < self->n_layers; layer++)
    self->own[layer][self->n_nodes] = 0;
  self->nodes[self->n_nodes] = node;
  return self->n_nodes++;
}

TnPathTree *tn_path_tree_new(guint n_layers) {
  TnPathTree *self = g_new0(TnPathTree, 1);
  self->n_layers = n_layers;
  append(self, (TnPathNode){.key = TN_NO_KEY});
  return self;
}

void tn_path_tree_free(TnPathTree *self) {
  for (guint layer = 0; layer < self->n_layers; layer++) {
    g_free(self->own[layer]);
    g_free(self->total[layer]);
  }
  tn_pair_map_clear(&self->later_children);
  g_free(self->nodes);
  g_free(self);
}

guint32 tn_path_tree_add(TnPathTree *self, guint32 parent, guint32 key, guint32 origin) {
  guint32 child = self->nodes[parent].end;
  if (child == 0)
    child = self->nodes[parent].end = self->n_nodes;
  else if (self->nodes[child].key != key)
    child = tn_pair_map_intern(&self->later_children, parent, key, self->n_nodes);
  if (child == self->n_nodes)
    return append(self, (TnPathNode){parent, key, origin});
  self->nodes[child].origin = MIN(self->nodes[child].origin, origin);
  return child;
}

/* Returns each node's new number. */
static guint32 *reorder_nodes(TnPathTree *self) {
  TnPathNode *old = self->nodes;
  guint32 *places = g_new0(guint32, self->n_nodes);
  for (guint32 node = self->n_nodes - 1; node > 0; node--)
    places[old[node].parent] += ++places[node];

  /* `places` holds the subtrees' sizes until each is replaced, and an old node's `end` becomes the
   * place of its next child. */
  self->nodes = g_new(TnPathNode, self->n_nodes);
  self->nodes[0] = (TnPathNode){.key = TN_NO_KEY, .end = self->n_nodes};
  places[0] = 0;
  old[0].end = 1;
  for (guint32 node = 1; node < self->n_nodes; node++) {
    guint32 parent = old[node].parent;
    guint32 place = old[parent].end;
    old[parent].end += places[node];
    self->nodes[place] =
        (TnPathNode){places[parent], old[node].key, old[node].origin, old[parent].end};
    places[node] = place;
    old[node].end = place + 1;
  }
  g_free(old);
  return places;
}

void tn_path_tree_finish(TnPathTree *self) {
  tn_pair_map_clear(&self->later_children);
  g_autofree guint32 *places = reorder_nodes(self);
  for (guint layer = 0; layer < self->n_layers; layer++) {
    guint64 *own = g_new(guint64, self->n_nodes);
    guint64 *total = self->own[layer];
    for (guint32 node = 0; node < self->n_nodes; node++)
      own[places[node]] = total[node];
    memcpy(total, own, self->n_nodes * sizeof *own);
    for (guint32 node = self->n_nodes - 1; node > 0; node--)
      total[self->nodes[node].parent] += total[node];
    self->own[layer] = own;
    self->total[layer] = total;
  }
}

guint32 *tn_path_tree_dup_keys(const TnPathTree *self) {
  guint32 *keys = g_new(guint32, self->n_nodes);
  for (guint32 node = 0; node < self->n_nodes; node++)
    keys[node] = self->nodes[node].key;
  return keys;
}

guint32 *tn_path_tree_list_steps(const TnPathTree *self, const guint8 *shown, GArray *pairs) {
  g_auto(TnPairMap) seen = {0};
  guint32 *steps = g_new(guint32, self->n_nodes);
  g_autofree guint32 *last_shown = g_new(guint32, self->n_nodes);
  steps[0] = last_shown[0] = TN_NO_KEY;
  for (guint32 node = 1; node < self->n_nodes; node++) {
    TnKeyPair pair = {last_shown[self->nodes[node].parent], self->nodes[node].key};
    gboolean is_shown = shown == NULL || shown[pair.to];
    last_shown[node] = is_shown ? pair.to : pair.from;
    steps[node] = is_shown && pair.from != TN_NO_KEY
                      ? tn_pair_map_intern(&seen, pair.from, pair.to, pairs->len)
                      : TN_NO_KEY;
    if (steps[node] == pairs->len)
      g_array_append_val(pairs, pair);
  }
  return steps;
}

guint64 *tn_path_tree_sum_totals(const TnPathTree *self, guint layer, const guint32 *groups,
                                 guint32 n_groups) {
  guint64 *sums = g_new0(guint64, n_groups + 1);
  g_autofree guint32 *counted_until = g_new0(guint32, n_groups + 1);
  for (guint32 node = 1; node < self->n_nodes; node++) {
    guint32 group = groups[node];
    if (group != TN_NO_KEY && node >= counted_until[group]) {
      sums[group] += self->total[layer][node];
      counted_until[group] = self->nodes[node].end;
    }
  }
  return sums;
}

static void add_own(TnPathTree *self, guint32 node, const TnPathTree *source, guint32 from) {
  for (guint layer = 0; layer < self->n_layers; layer++)
    self->own[layer][node] += source->own[layer][from];
}

TnPathTree *tn_path_tree_filter(const TnPathTree *self, const guint8 *kept) {
  TnPathTree *result = tn_path_tree_new(self->n_layers);
  g_autofree guint32 *places = g_new0(guint32, self->n_nodes);
  add_own(result, 0, self, 0);
  for (guint32 node = 1; node < self->n_nodes; node++) {
    TnPathNode from = self->nodes[node];
    places[node] = kept[node] ? tn_path_tree_add(result, places[from.parent], from.key, from.origin)
                              : places[from.parent];
    add_own(result, places[node], self, node);
  }
  tn_path_tree_finish(result);
  return result;
}

/* The folded path of the node being visited is the first `length` entries of an array. Each visit
 * overwrites one entry, and is undone when its subtree ends. */
typedef struct {
  guint32 key, place;
} PathEntry;

typedef struct {
  guint32 end, key, length_before, position_before;
  PathEntry overwritten;
} Visit;

TnPathTree *tn_path_tree_fold(const TnPathTree *self, guint32 n_keys) {
  TnPathTree *result = tn_path_tree_new(self->n_layers);
  g_autofree PathEntry *path = g_new0(PathEntry, n_keys + 2);
  g_autofree guint32 *positions = g_new0(guint32, n_keys + 1);
  g_autofree Visit *visits = g_new(Visit, self->n_nodes);
  guint32 depth = 0;
  guint32 length = 1;
  path[0].key = TN_NO_KEY;
  add_own(result, 0, self, 0);
  for (guint32 node = 1; node < self->n_nodes; node++) {
    while (depth > 0 && visits[depth - 1].end <= node) {
      const Visit *visit = &visits[--depth];
      length = visit->length_before;
      path[length] = visit->overwritten;
      positions[visit->key] = visit->position_before;
    }
    TnPathNode from = self->nodes[node];
    guint32 position = positions[from.key];
    visits[depth++] = (Visit){from.end, from.key, length, position, path[length]};
    if (position >= length || path[position].key != from.key) {
      position = positions[from.key] = length;
      guint32 place = tn_path_tree_add(result, path[length - 1].place, from.key, from.origin);
      path[position] = (PathEntry){from.key, place};
    }
    length = position + 1;
    add_own(result, path[position].place, self, node);
  }
  tn_path_tree_finish(result);
  return result;
}
