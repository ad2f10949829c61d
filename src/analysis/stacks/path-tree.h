/* Weighted paths of keys, merged where they start alike. Each layer is one figure, such as bytes.
 * Nothing here recurses, or takes time in proportion to the paths' summed lengths. */
#pragma once

#include "util/pair-map.h"

#define TN_MAX_LAYERS 12
#define TN_NO_KEY G_MAXUINT32

typedef struct {
  guint32 parent;
  guint32 key;    /* TN_NO_KEY for the root, which is node 0 */
  guint32 origin; /* the smallest that it was added with */
  guint32 end;    /* once finished, the node after its last descendant */
} TnPathNode;

typedef struct {
  TnPathNode *nodes;
  guint32 n_nodes;
  guint n_layers;
  guint64 *own[TN_MAX_LAYERS];   /* by node: the paths that end there */
  guint64 *total[TN_MAX_LAYERS]; /* once finished: those that reach it */

  /* Private. */
  guint32 capacity;
  TnPairMap later_children;
} TnPathTree;

TnPathTree *tn_path_tree_new(guint n_layers);
void tn_path_tree_free(TnPathTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnPathTree, tn_path_tree_free)

/* Finds or makes the child. The arrays may move. */
guint32 tn_path_tree_add(TnPathTree *self, guint32 parent, guint32 key, guint32 origin);
/* Numbers the nodes anew, depth first, and adds up the totals. The rest needs a finished tree. */
void tn_path_tree_finish(TnPathTree *self);

#define TN_FOR_EACH_CHILD(tree, node, child)                                                       \
  for (guint32 child = (node) + 1; (child) < (tree)->nodes[node].end;                              \
       (child) = (tree)->nodes[child].end)

/* By node. Free with g_free. */
guint32 *tn_path_tree_dup_keys(const TnPathTree *self);

/* A step from one key to the next. */
typedef struct {
  guint32 from, to;
} TnKeyPair;

/* Appends each distinct TnKeyPair to `pairs`, and returns by node the index of the step that leads
 * to it, or TN_NO_KEY if none does. Steps pass over keys for which `shown`, if given, is 0. */
guint32 *tn_path_tree_list_steps(const TnPathTree *self, const guint8 *shown, GArray *pairs);

/* By group, the weight of the paths that pass through it; one that does so twice counts once.
 * `groups` is by node, and may hold TN_NO_KEY. */
guint64 *tn_path_tree_sum_totals(const TnPathTree *self, guint layer, const guint32 *groups,
                                 guint32 n_groups);

/* The same paths without the nodes for which `kept` is 0. */
TnPathTree *tn_path_tree_filter(const TnPathTree *self, const guint8 *kept);
/* The same paths without their loops: one that returns to a key goes on from its first visit. */
TnPathTree *tn_path_tree_fold(const TnPathTree *self, guint32 n_keys);

/* By node, whether it is among the `max_nodes` that have the largest share of any of the layers in
 * the bit mask. A node's ancestors are among them too. */
guint8 *tn_path_tree_choose_heaviest(const TnPathTree *self, guint layers, guint32 max_nodes);

/* The paths read backwards, heaviest first, until there are `max_nodes` nodes or the paths have
 * been followed for `max_steps`. Those left unfinished end in `rest_key`. */
TnPathTree *tn_path_tree_invert(const TnPathTree *self, guint32 n_keys, guint layers,
                                guint32 max_nodes, guint64 max_steps, guint32 rest_key);
