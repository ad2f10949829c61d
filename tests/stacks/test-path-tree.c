/* Checks the tree's operations against the same ones on random lists of letters. */
#include "analysis/stacks/path-tree.h"

#include <string.h>

#define N_KEYS 5
#define N_PATHS 300
#define REST N_KEYS

typedef struct {
  char letters[16];
  guint weight;
} Path;

static TnPathTree *make_random(Path *paths) {
  TnPathTree *tree = tn_path_tree_new(1);
  for (Path *path = paths; path < paths + N_PATHS; path++) {
    *path = (Path){.weight = g_test_rand_int_range(1, 1000)};
    guint32 node = 0;
    for (int i = 0, length = g_test_rand_int_range(1, 12); i < length; i++) {
      guint32 key = g_test_rand_int_range(0, N_KEYS);
      path->letters[i] = 'a' + key;
      node = tn_path_tree_add(tree, node, key, 0);
    }
    tree->own[0][node] += path->weight;
  }
  tn_path_tree_finish(tree);
  return tree;
}

static char *spell(const TnPathTree *tree, guint32 node) {
  GString *letters = g_string_new(NULL);
  for (; node != 0; node = tree->nodes[node].parent)
    g_string_prepend_c(letters, 'a' + tree->nodes[node].key);
  return g_string_free(letters, FALSE);
}

static void assert_holds(const TnPathTree *tree, const Path *paths) {
  for (guint32 node = 0; node < tree->n_nodes; node++) {
    g_autofree char *letters = spell(tree, node);
    guint64 own = 0;
    guint64 total = 0;
    for (const Path *path = paths; path < paths + N_PATHS; path++) {
      own += g_str_equal(path->letters, letters) ? path->weight : 0;
      total += g_str_has_prefix(path->letters, letters) ? path->weight : 0;
    }
    g_assert_cmpuint(tree->own[0][node], ==, own);
    g_assert_cmpuint(tree->total[0][node], ==, total);
    TN_FOR_EACH_CHILD(tree, node, child) {
      own += tree->total[0][child];
    }
    g_assert_cmpuint(own, ==, total);
  }
}

static guint64 sum_containing(const Path *paths, const char *letters) {
  guint64 sum = 0;
  for (const Path *path = paths; path < paths + N_PATHS; path++)
    sum += strstr(path->letters, letters) != NULL ? path->weight : 0;
  return sum;
}

static void test_sums_count_a_path_once(void) {
  Path paths[N_PATHS];
  g_autoptr(TnPathTree) tree = make_random(paths);
  assert_holds(tree, paths);
  g_autofree guint32 *keys = tn_path_tree_dup_keys(tree);
  g_autofree guint64 *by_key = tn_path_tree_sum_totals(tree, 0, keys, N_KEYS);
  for (guint key = 0; key < N_KEYS; key++)
    g_assert_cmpuint(by_key[key], ==, sum_containing(paths, (char[]){'a' + key, 0}));

  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(TnKeyPair));
  g_autofree guint32 *steps = tn_path_tree_list_steps(tree, NULL, pairs);
  g_autofree guint64 *by_step = tn_path_tree_sum_totals(tree, 0, steps, pairs->len);
  g_assert_cmpuint(pairs->len, ==, (gsize)N_KEYS * N_KEYS);
  for (guint i = 0; i < pairs->len; i++) {
    TnKeyPair pair = g_array_index(pairs, TnKeyPair, i);
    g_assert_cmpuint(by_step[i], ==,
                     sum_containing(paths, (char[]){'a' + pair.from, 'a' + pair.to, 0}));
  }
}

static void test_fold(void) {
  Path paths[N_PATHS];
  g_autoptr(TnPathTree) tree = make_random(paths);
  for (Path *path = paths; path < paths + N_PATHS; path++) {
    char folded[sizeof path->letters] = "";
    for (const char *letter = path->letters; *letter != '\0'; letter++) {
      char *place = strchrnul(folded, *letter);
      place[0] = *letter;
      place[1] = '\0';
    }
    memcpy(path->letters, folded, sizeof folded);
  }
  g_autoptr(TnPathTree) folded = tn_path_tree_fold(tree, N_KEYS);
  assert_holds(folded, paths);
}

static void test_invert(void) {
  Path paths[N_PATHS];
  g_autoptr(TnPathTree) tree = make_random(paths);
  for (Path *path = paths; path < paths + N_PATHS; path++)
    g_strreverse(path->letters);
  g_autoptr(TnPathTree) whole =
      tn_path_tree_invert(tree, N_KEYS, 1, G_MAXUINT32, G_MAXUINT64, REST);
  assert_holds(whole, paths);

  g_autoptr(TnPathTree) part = tn_path_tree_invert(tree, N_KEYS, 1, 40, G_MAXUINT64, REST);
  g_assert_cmpuint(part->n_nodes, <, 100);
  for (guint32 node = 0; node < part->n_nodes; node++) {
    g_autofree char *letters = spell(part, node);
    guint64 total = 0;
    for (const Path *path = paths; path < paths + N_PATHS; path++)
      total += g_str_has_prefix(path->letters, letters) ? path->weight : 0;
    if (part->nodes[node].key != REST)
      g_assert_cmpuint(part->total[0][node], ==, total);
  }
}

static void test_choose_heaviest(void) {
  Path paths[N_PATHS];
  g_autoptr(TnPathTree) tree = make_random(paths);
  g_autofree guint8 *chosen = tn_path_tree_choose_heaviest(tree, 1, 50);
  guint n_chosen = 0;
  guint64 lightest_in = G_MAXUINT64;
  guint64 heaviest_out = 0;
  for (guint32 node = 1; node < tree->n_nodes; node++) {
    n_chosen += chosen[node];
    g_assert_true(!chosen[node] || chosen[tree->nodes[node].parent]);
    if (chosen[node])
      lightest_in = MIN(lightest_in, tree->total[0][node]);
    else
      heaviest_out = MAX(heaviest_out, tree->total[0][node]);
  }
  g_assert_cmpuint(n_chosen, ==, 50);
  g_assert_cmpfloat(heaviest_out, <=, 1.25 * lightest_in);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/path-tree/sums-count-a-path-once", test_sums_count_a_path_once);
  g_test_add_func("/path-tree/fold", test_fold);
  g_test_add_func("/path-tree/invert", test_invert);
  g_test_add_func("/path-tree/choose-heaviest", test_choose_heaviest);
  return g_test_run();
}
