/* The model against a naive one, on seeded random heaps. */
#include "analysis/facts.h"
#include "analysis/heap/heap-graph.h"
#include "base/order.h"
#include "model/heap/snapshot-builder.h"
#include "support/scratch-recording.h"

#define N_SITES 12
#define N_COLLECTIONS 40
#define N_REGIONS 9
#define REGION_BYTES ((guint64)3 << 20)
#define HEAP_START ((guint64)0x7f0000200000)

typedef struct {
  guint64 address;
  guint site;
} Object;

typedef struct {
  guint64 allocated[N_SITES], relocated[N_SITES], live[N_COLLECTIONS][N_SITES];
} Truth;

typedef struct {
  GRand *random;
  TnModel *model;
  TnSiteId sites[N_SITES];
  TnHeapRange regions[N_REGIONS];
  GArray *objects;
  Truth truth;
} Heap;

static const guint64 sizes[N_SITES] = {24, 24, 24, 32, 40, 43, 56, 200, 4096, 65535, 65536, 150001};

static int compare_addresses(gconstpointer left, gconstpointer right) {
  const Object *a = left, *b = right;
  return TN_COMPARE(a->address, b->address);
}

static guint get_region(guint64 address) {
  return (address - HEAP_START) / REGION_BYTES;
}

static guint64 pad(guint64 size) {
  return (size + 7) & ~(guint64)7;
}

/* Two threads take turns in one region, and their allocations are reported out of order. */
static void allocate(Heap *heap, TnHeapRange *region) {
  g_autoptr(GArray) late = g_array_new(FALSE, FALSE, sizeof(Object));
  for (gboolean is_late = FALSE;; is_late ^= g_rand_int_range(heap->random, 0, 100) == 0) {
    guint n_choices = g_rand_int_range(heap->random, 0, 300) == 0 ? N_SITES : 8;
    Object object = {region->address + region->used_bytes,
                     g_rand_int_range(heap->random, 0, (gint32)n_choices)};
    if (region->used_bytes + pad(sizes[object.site]) > REGION_BYTES ||
        g_rand_int_range(heap->random, 0, 3000) == 0)
      break;
    region->used_bytes += pad(sizes[object.site]);
    heap->truth.allocated[object.site]++;
    g_array_append_val(heap->objects, object);
    if (is_late)
      g_array_append_val(late, object);
    else
      tn_model_allocate(heap->model, 0, heap->sites[object.site], object.address);
  }
  for (guint i = 0; i < late->len; i++) {
    Object object = g_array_index(late, Object, i);
    tn_model_allocate(heap->model, 0, heap->sites[object.site], object.address);
  }
}

/* Survivors slide down, or go to the start of another condemned region: so one's destination is
 * often another's source. Runs are reported from the highest address down. */
static void collect(Heap *heap, int generation, TnSweep sweep) {
  tn_model_set_heap_ranges(heap->model, heap->regions, N_REGIONS);
  tn_model_begin_collection(heap->model, generation);
  guint destinations[N_REGIONS];
  for (guint i = 0; i < N_REGIONS; i++)
    destinations[i] = i;
  for (guint i = 0; i < N_REGIONS; i++) {
    guint other = g_rand_int_range(heap->random, 0, N_REGIONS), mine = destinations[i];
    if ((int)heap->regions[i].generation > generation)
      continue;
    heap->regions[i].used_bytes = 0;
    if ((int)heap->regions[other].generation <= generation) {
      destinations[i] = destinations[other];
      destinations[other] = mine;
    }
  }
  g_array_sort(heap->objects, compare_addresses);
  g_autoptr(GArray) before = g_array_copy(heap->objects);
  for (guint i = 0; i < before->len; i++) {
    Object *object = &g_array_index(heap->objects, Object, i);
    guint region = get_region(object->address);
    if ((int)heap->regions[region].generation > generation)
      continue;
    TnHeapRange *destination = &heap->regions[destinations[region]];
    gboolean survives = g_rand_int_range(heap->random, 0, 4) != 0;
    object->address = survives ? destination->address + destination->used_bytes : 0;
    destination->used_bytes += survives ? pad(sizes[object->site]) : 0;
  }
  for (guint i = before->len; i-- > 0;) {
    Object old = g_array_index(before, Object, i), new = g_array_index(heap->objects, Object, i);
    if (new.address == 0) {
      g_array_remove_index_fast(heap->objects, i);
    } else if ((int)heap->regions[get_region(old.address)].generation <= generation) {
      tn_model_add_survivors(heap->model, old.address, new.address, pad(sizes[old.site]));
      heap->truth.relocated[old.site] += old.address != new.address;
    }
  }
  tn_model_end_collection(heap->model, sweep);
}

static void check_weights(TnRecording *recording, const TnSelection *selection, TnMeasure measure,
                          const Heap *heap, const guint64 *expected) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnWeights) weights =
      tn_weights_new(&(TnQuery){recording, NULL, selection}, measure, &error);
  g_assert_no_error(error);
  for (guint site = 0; site < N_SITES; site++) {
    g_assert_cmpuint(weights->by_site[heap->sites[site]].count, ==, expected[site]);
    g_assert_cmpuint(weights->by_site[heap->sites[site]].amount, ==, expected[site] * sizes[site]);
  }
}

static void run_program(Heap *heap, TnSweep sweep) {
  for (guint round = 0; round < N_COLLECTIONS; round++) {
    tn_model_set_time(heap->model, (gint64)round * 5000000);
    for (guint i = 0; i < N_REGIONS; i++)
      if (heap->regions[i].generation == TN_GENERATION_0)
        allocate(heap, &heap->regions[i]);
    collect(heap, g_rand_int_range(heap->random, 0, 3), sweep);
    tn_model_add_mark(heap->model, "collected");
    if (round % 7 == 0)
      g_assert_true(tn_model_checkpoint(heap->model, NULL));
    for (guint i = 0; i < heap->objects->len; i++)
      heap->truth.live[round][g_array_index(heap->objects, Object, i).site]++;
  }
}

static void test_random_heap(gconstpointer seed) {
  g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
  g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(Object));
  Heap heap = {random, scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL),
               .objects = objects};
  TnTypeId types[N_SITES];
  for (guint i = 0; i < N_SITES; i++) {
    types[i] = tn_model_add_type(heap.model, "Type", NULL, 0);
    heap.sites[i] = tn_model_intern_site(heap.model, types[i], sizes[i], 0);
  }
  for (guint i = 0; i < N_REGIONS; i++)
    heap.regions[i] = (TnHeapRange){HEAP_START + i * REGION_BYTES, 0, REGION_BYTES, i * 5 % 3};
  run_program(&heap, GPOINTER_TO_UINT(seed) % 2 ? TN_SWEEP_CONDEMNED : TN_SWEEP_UNSPARED);

  tn_model_begin_census(heap.model);
  for (guint i = 0; i < objects->len; i++) {
    Object object = g_array_index(objects, Object, i);
    tn_model_count_object(heap.model, object.address, types[object.site], 1);
  }
  tn_model_end_census(heap.model, TN_UNKNOWN, TRUE);

  g_autoptr(TnRecording) recording = scratch_model_finish(heap.model);
  g_autoptr(TnSelection) selection = tn_selection_new();
  const Truth *truth = &heap.truth;
  check_weights(recording, selection, TN_MEASURE_ALLOCATED, &heap, truth->allocated);
  check_weights(recording, selection, TN_MEASURE_RELOCATED, &heap, truth->relocated);
  check_weights(recording, selection, TN_MEASURE_LIVE, &heap, truth->live[N_COLLECTIONS - 1]);
  check_weights(recording, selection, TN_MEASURE_SNAPSHOT, &heap, truth->live[N_COLLECTIONS - 1]);
  for (guint round = 0; round < N_COLLECTIONS; round++) {
    tn_selection_set(selection, TN_FACET_END_NS,
                     tn_recording_get_outline(recording)->marks[round].time_ns);
    check_weights(recording, selection, TN_MEASURE_LIVE, &heap, truth->live[round]);
  }
  check_weights(recording, selection, TN_MEASURE_ALLOCATED, &heap, truth->allocated);
}

static TnWeight get_total(TnRecording *recording, TnMeasure measure, TnFacet facet, gint64 value) {
  g_autoptr(TnSelection) selection = tn_selection_new();
  tn_selection_set(selection, facet, value);
  g_autoptr(TnWeights) weights =
      tn_weights_new(&(TnQuery){recording, NULL, selection}, measure, NULL);
  g_assert_nonnull(weights);
  return weights->total;
}

/* A background collection's sweep lets space be used again before its survivors are reported. */
static void test_overlap_frees(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  TnSiteId huge = tn_model_intern_site(model, 0, (guint64)6 << 30, 0);
  TnSiteId small = tn_model_intern_site(model, 0, 24, 0);
  tn_model_allocate(model, 0, small, HEAP_START + (100 << 20));
  tn_model_allocate(model, 0, huge, HEAP_START);
  tn_model_allocate(model, 0, small, HEAP_START + ((guint64)6 << 30));
  tn_model_add_mark(model, "before");
  tn_model_allocate(model, 0, small, HEAP_START + ((guint64)5 << 30));
  tn_model_allocate(model, 0, huge, G_MAXUINT64 - 100);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_assert_cmpuint(get_total(recording, TN_MEASURE_LIVE, TN_FACET_START_NS, 0).amount, ==, 48);
  g_assert_cmpuint(get_total(recording, TN_MEASURE_ALLOCATED, TN_FACET_START_NS, 0).amount, ==,
                   ((guint64)12 << 30) + 72);
}

static void test_frozen_objects_stay(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  TnSiteId site = tn_model_intern_site(model, 0, 24, 0);
  tn_model_allocate(model, 0, site, 0x1000);
  tn_model_allocate(model, 0, site, HEAP_START);
  tn_model_set_heap_ranges(model, &(TnHeapRange){HEAP_START, 24, 4096, TN_GENERATION_0}, 1);
  tn_model_begin_collection(model, 2);
  tn_model_end_collection(model, TN_SWEEP_CONDEMNED);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_assert_cmpuint(get_total(recording, TN_MEASURE_LIVE, TN_FACET_START_NS, 0).count, ==, 1);
  g_assert_cmpuint(
      get_total(recording, TN_MEASURE_LIVE, TN_FACET_GENERATION, TN_GENERATION_FROZEN).count, ==,
      1);
}

static void test_adopted_objects(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_SURVIVAL);
  TnTypeId type = tn_model_add_type(model, "Node", NULL, 0);
  tn_model_adopt_snapshot_objects(model);
  tn_model_begin_census(model);
  tn_model_count_object(model, HEAP_START, type, 24);
  tn_model_count_object(model, HEAP_START + 24, type, 24);
  tn_model_end_census(model, TN_UNKNOWN, TRUE);
  tn_model_begin_collection(model, 2);
  tn_model_add_survivors(model, HEAP_START + 24, HEAP_START, 24);
  tn_model_end_collection(model, TN_SWEEP_UNSPARED);
  tn_model_begin_census(model);
  for (guint64 i = 0; i < 3; i++)
    tn_model_count_object(model, HEAP_START + 24 * i, type, 24);
  tn_model_end_census(model, TN_UNKNOWN, TRUE);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_assert_cmpuint(get_total(recording, TN_MEASURE_SNAPSHOT, TN_FACET_NEW_SINCE, 1).count, ==, 2);
  g_assert_cmpint(tn_recording_get_outline(recording)->process.allocated_bytes, ==, 0);
}

static void test_impossible_sizes(void) {
  TnModel *model = scratch_model_new(0);
  TnSnapshotBuilder *builder = tn_snapshot_builder_new(model);
  for (guint64 i = 1; i <= 4; i++)
    tn_snapshot_builder_add_object(builder, i * 0x100, 0, (guint64)1 << 62, 0);
  tn_snapshot_builder_finish(builder, TN_UNKNOWN, TRUE);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_autoptr(GError) error = NULL;
  g_assert_null(tn_heap_graph_open(recording, 1, NULL, &error));
  g_assert_error(error, TN_ERROR, TN_ERROR_DAMAGED);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (guint seed = 1; seed <= 6; seed++) {
    g_autofree char *path = g_strdup_printf("/model/random-heap/%u", seed);
    g_test_add_data_func(path, GUINT_TO_POINTER(seed), test_random_heap);
  }
  g_test_add_func("/model/overlap-frees", test_overlap_frees);
  g_test_add_func("/model/frozen-objects-stay", test_frozen_objects_stay);
  g_test_add_func("/model/adopted-objects", test_adopted_objects);
  g_test_add_func("/model/impossible-sizes", test_impossible_sizes);
  return g_test_run();
}
