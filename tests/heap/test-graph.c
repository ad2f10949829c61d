#include <time.h>

#include "analysis/heap/dominators.h"
#include "analysis/heap/root-paths.h"
#include "heap/scratch-heap.h"

#define MAX_OBJECTS 60
#define N_GRAPHS 400
#define ROOTS MAX_OBJECTS /* the one source that stands for all roots */

/* The test's own picture of a graph. */
typedef struct {
  guint n;
  guint64 addresses[MAX_OBJECTS], sizes[MAX_OBJECTS];
  gboolean edges[MAX_OBJECTS + 1][MAX_OBJECTS];
} Picture;

static void add_random_snapshot(ScratchHeap *heap, GRand *random, Picture *picture) {
  guint n = picture->n = g_rand_int_range(random, 1, MAX_OBJECTS + 1);
  gboolean shuffled = g_rand_boolean(random), chained = g_rand_boolean(random);
  for (guint i = 0; i < n; i++) {
    guint other = shuffled ? (guint)g_rand_int_range(random, 0, (int)i + 1) : i;
    picture->addresses[i] = picture->addresses[other];
    picture->addresses[other] = 0xfffff000 + (guint64)i * 256;
  }
  for (guint i = 0; i < n; i++) {
    picture->sizes[i] = (guint64)8 * g_rand_int_range(random, 3, 32);
    scratch_heap_add_at(heap, picture->addresses[i], "T", picture->sizes[i]);
  }
  for (guint left = g_rand_int_range(random, 0, 3 * (int)n) + chained * n; left > 0; left--) {
    guint source = chained && left < n ? left - 1 : (guint)g_rand_int_range(random, 0, (int)n);
    guint target = chained && left < n ? left : (guint)g_rand_int_range(random, 0, (int)n);
    picture->edges[source][target] = TRUE;
    if (g_rand_int_range(random, 0, 10) == 0)
      scratch_heap_depend(heap, picture->addresses[source], picture->addresses[target]);
    else
      scratch_heap_link(heap, picture->addresses[source], picture->addresses[target], 8);
  }
  for (guint left = g_rand_int_range(random, 1, 4); left > 0; left--) {
    guint object = left == 1 ? 0 : g_rand_int_range(random, 0, (int)n);
    g_autofree char *name = g_strdup_printf("Root%u", left);
    picture->edges[ROOTS][object] = TRUE;
    scratch_heap_root(heap, picture->addresses[object] + 8, TN_ROOT_STACK, TN_ROOT_INTERIOR, name);
  }
  scratch_heap_root(heap, picture->addresses[n - 1], TN_ROOT_HANDLE, TN_ROOT_WEAK, NULL);
  scratch_heap_link(heap, picture->addresses[0], 0x1234, 16); /* to a frozen object */
  scratch_heap_take(heap);
}

/* Steps from the roots when `removed` is gone; 0 for what cannot be reached. */
static void measure_distances(const Picture *picture, guint removed, guint *distances) {
  guint queue[MAX_OBJECTS + 1] = {ROOTS}, tail = 1;
  memset(distances, 0, (MAX_OBJECTS + 1) * sizeof *distances);
  for (guint head = 0; head < tail; head++) {
    for (guint next = 0; next < picture->n; next++) {
      if (picture->edges[queue[head]][next] && next != removed && distances[next] == 0) {
        distances[next] = distances[queue[head]] + 1;
        queue[tail++] = next;
      }
    }
  }
}

/* By definition: an object dominates what cannot be reached without it. */
static void check_dominators(const Picture *picture, const TnDominators *tree) {
  guint with[MAX_OBJECTS + 1], without[MAX_OBJECTS + 1];
  guint64 total_bytes = 0;
  measure_distances(picture, ROOTS, with);
  for (guint object = 0; object < picture->n; object++) {
    total_bytes += picture->sizes[object];
    if (with[object] == 0)
      continue;
    guint32 place = tn_dominators_find_place(tree, object);
    guint64 retained_bytes = 0;
    measure_distances(picture, object, without);
    for (guint other = 0; other < picture->n; other++) {
      gboolean dominated = with[other] != 0 && without[other] == 0;
      guint32 other_place = tn_dominators_find_place(tree, other);
      g_assert_cmpint(place <= other_place && other_place < tree->ends[place], ==, dominated);
      retained_bytes += dominated ? picture->sizes[other] : 0;
    }
    g_assert_cmpuint(tn_dominators_get_retained(tree, place), ==, retained_bytes);
  }
  g_assert_cmpuint(tn_dominators_get_retained(tree, 0), ==, total_bytes);
}

static guint32 note_depth(guint32 depth, guint32 holder, guint32 edge, guint32 node,
                          gpointer data) {
  guint *depths = data;
  g_assert_cmpuint(depths[node], ==, 0);
  return depths[node] = depth + 1;
}

static void check_paths(const Picture *picture, const TnHeapGraph *graph,
                        const TnRootPaths *paths) {
  guint distances[MAX_OBJECTS + 1], depths[MAX_OBJECTS + 8] = {0};
  guint8 wanted[MAX_OBJECTS];
  memset(wanted, 1, sizeof wanted);
  measure_distances(picture, ROOTS, distances);
  g_assert_true(tn_root_paths_walk(paths, graph, wanted, note_depth, depths, NULL, NULL));
  for (guint object = 0; object < picture->n; object++) {
    guint32 holder = paths->holders[object];
    g_assert_cmpuint(tn_heap_graph_find_object(graph, picture->addresses[object]), ==, object);
    guint32 root = holder;
    while (tn_heap_graph_is_object(graph, root))
      root = paths->holders[root];
    g_assert_cmpint(root == tn_heap_graph_get_unknown_root(graph), ==, distances[object] == 0);
    g_assert_cmpuint(depths[object], >, 1);
    if (distances[object] == 0)
      continue;
    g_assert_cmpuint(depths[object] - 1, ==, distances[object]);
    g_assert_true(picture->edges[holder < picture->n ? holder : ROOTS][object]);
  }
}

static void test_random_graphs(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autofree Picture *pictures = g_new0(Picture, N_GRAPHS);
  ScratchHeap *heap = scratch_heap_new(0);
  for (guint i = 0; i < N_GRAPHS; i++)
    add_random_snapshot(heap, random, &pictures[i]);
  g_autoptr(TnRecording) recording = scratch_heap_finish(heap);
  for (guint i = 0; i < N_GRAPHS; i++) {
    g_autoptr(TnHeapGraph) graph = tn_heap_graph_open(recording, i + 1, NULL, NULL);
    g_autoptr(TnDominators) tree = tn_dominators_open(recording, graph, NULL, NULL);
    g_autoptr(TnRootPaths) paths = tn_root_paths_open(recording, graph, NULL, NULL);
    check_dominators(&pictures[i], tree);
    check_paths(&pictures[i], graph, paths);
  }
}

/* Each item's dominator is far above its holder in the list. A quadratic search takes minutes. */
static void test_list_of_shared_items(void) {
  enum { LENGTH = 300000 };
  ScratchHeap *heap = scratch_heap_new(0);
  guint64 owner = scratch_heap_add(heap, "Owner", 32), previous = owner;
  guint64 array = scratch_heap_add(heap, "Item[]", (guint64)8 * LENGTH);
  for (guint i = 0; i < LENGTH; i++) {
    guint64 link = scratch_heap_add(heap, "Link", 32), item = scratch_heap_add(heap, "Item", 24);
    scratch_heap_link(heap, previous, link, 8);
    scratch_heap_link(heap, link, item, 16);
    scratch_heap_link(heap, array, item, i);
    previous = link;
  }
  scratch_heap_link(heap, owner, array, 16);
  scratch_heap_root(heap, owner, TN_ROOT_STATIC, 0, "Owner.Instance");
  g_autoptr(TnRecording) recording = scratch_heap_finish(heap);
  g_autoptr(TnHeapGraph) graph = tn_heap_graph_open(recording, 1, NULL, NULL);
  clock_t start = clock();
  g_autoptr(TnDominators) tree = tn_dominators_open(recording, graph, NULL, NULL);
  g_assert_cmpfloat((double)(clock() - start) / CLOCKS_PER_SEC, <, 5);
  g_assert_cmpuint(tn_dominators_get_retained(tree, tn_dominators_find_place(tree, 2)), ==,
                   (guint64)32 * LENGTH);
  g_assert_cmpuint(tn_heap_graph_get_slot(graph, graph->first_edge[2] - 1), ==, LENGTH - 1);
}

static void test_sizes_past_4_gib(void) {
  const guint64 size = (guint64)3 << 30;
  ScratchHeap *heap = scratch_heap_new(0);
  guint64 previous = scratch_heap_add(heap, "Owner", 24);
  scratch_heap_root(heap, previous, TN_ROOT_STATIC, 0, "Owner.Instance");
  for (guint i = 0; i < 3; i++) {
    guint64 next = scratch_heap_add(heap, "Huge[]", size);
    scratch_heap_link(heap, previous, next, 0);
    previous = next;
  }
  g_autoptr(TnRecording) recording = scratch_heap_finish(heap);
  g_autoptr(TnHeapGraph) graph = tn_heap_graph_open(recording, 1, NULL, NULL);
  g_autoptr(TnDominators) tree = tn_dominators_open(recording, graph, NULL, NULL);
  for (guint object = 1; object <= 3; object++)
    g_assert_cmpuint(tn_dominators_get_retained(tree, tn_dominators_find_place(tree, object)), ==,
                     (4 - object) * size);
  g_assert_cmpuint(tn_heap_graph_find_object(graph, previous + size - 1), ==, 3);
  g_assert_cmpuint(tn_heap_graph_find_object(graph, previous + size), ==, TN_NO_NODE);
}

static void test_missing_references(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_SNAPSHOTS);
  TnSnapshotBuilder *builder = tn_snapshot_builder_new(model);
  tn_snapshot_builder_add_object(builder, 0x1000, tn_model_add_type(model, "T", NULL, 0), 24, 2);
  tn_snapshot_builder_add_reference(builder, 0x1000, 8);
  tn_snapshot_builder_finish(builder, TN_UNKNOWN, TRUE);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_assert_false(tn_recording_get_outline(recording)->snapshots[0].complete);
}

static void test_cancellation(void) {
  ScratchHeap *heap = scratch_heap_new(0);
  scratch_heap_root(heap, scratch_heap_add(heap, "T", 24), TN_ROOT_STACK, 0, NULL);
  g_autoptr(TnRecording) recording = scratch_heap_finish(heap);
  g_autoptr(TnHeapGraph) graph = tn_heap_graph_open(recording, 1, NULL, NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(tn_dominators_open(recording, graph, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_autoptr(TnDominators) tree = tn_dominators_open(recording, graph, NULL, NULL);
  g_assert_cmpuint(tn_dominators_get_retained(tree, 0), ==, 24);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/heap/random-graphs", test_random_graphs);
  g_test_add_func("/heap/list-of-shared-items", test_list_of_shared_items);
  g_test_add_func("/heap/sizes-past-4-gib", test_sizes_past_4_gib);
  g_test_add_func("/heap/missing-references", test_missing_references);
  g_test_add_func("/heap/cancellation", test_cancellation);
  return g_test_run();
}
