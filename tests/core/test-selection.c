#include "analysis/facts.h"
#include "analysis/units.h"
#include "support/scratch-recording.h"

#define MILLISECOND 1000000

/* Sizes are powers of two times 8, so a total tells exactly which objects it holds. */
static TnRecording *make_recording(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  TnTypeId text = tn_model_add_type(model, "System.String", "/lib/CoreLib.dll", 0);
  TnTypeId cart = tn_model_add_type(model, "Shop.Cart", "C:\\Shop.exe", TN_TYPE_FINALIZABLE);
  TnStackId add = scratch_stack(model, "Shop.Main Shop.Cart.Add");
  TnStackId concat = scratch_stack(model, "Shop.Main Shop.Cart.Add System.String.Concat");
  TnStackId print = scratch_stack(model, "Shop.Main Shop.Print");
  TnThreadId first = tn_model_intern_thread(model, 100),
             second = tn_model_intern_thread(model, 200);
  tn_model_allocate(model, first, tn_model_intern_site(model, cart, 32, add), 0x1000);
  tn_model_allocate(model, first, tn_model_intern_site(model, text, 64, concat), 0x1020);
  tn_model_add_mark(model, "warm");
  tn_model_allocate(model, second, tn_model_intern_site(model, text, 128, print), 0x2000);
  tn_model_set_time(model, (gint64)50 * MILLISECOND);
  tn_model_begin_collection(model, 0);
  tn_model_add_survivors(model, 0x1000, 0x1000, 32);
  tn_model_end_collection(model, TN_SWEEP_UNSPARED);
  tn_model_set_time(model, (gint64)200 * MILLISECOND);
  tn_model_allocate(model, second, tn_model_intern_site(model, cart, 256, print), 0x3000);
  return scratch_model_finish(model);
}

typedef struct {
  TnFacet facet;
  const char *text, *second_text;
  guint64 bytes;
  const char *chip;
} Case;

static const Case cases[] = {
    {TN_FACET_TYPE, "Shop.Cart", NULL, 32 + 256, "Type: Cart"},
    {TN_FACET_TYPE, "!System.*", NULL, 32 + 256, "Type: not System.*"},
    {TN_FACET_TYPE, "*", "!Shop.Cart", 64 + 128, "Type: *, not Cart"},
    {TN_FACET_TYPE, "assembly:Shop", NULL, 32 + 256, "Type: assembly:Shop"},
    {TN_FACET_TYPE, "Cart", NULL, 0, "Type: Cart"},
    {TN_FACET_FUNCTION, "Shop.Cart.Add", NULL, 32 + 64, "Method: Cart.Add"},
    {TN_FACET_FUNCTION, "Shop.Cart.*", "!System.*", 32, "Method: Shop.Cart.*, not System.*"},
    {TN_FACET_STACK, "2", NULL, 32 + 64, "Path to Cart.Add"},
    {TN_FACET_START_NS, "warm", NULL, 128 + 256, "Time from “warm”"},
    {TN_FACET_END_NS, "warm", NULL, 32 + 64, "Time up to “warm”"},
    {TN_FACET_START_NS, "100ms", NULL, 256, "Time from 100 ms"},
    {TN_FACET_THREAD, "200", NULL, 128 + 256, "Thread 200"},
    {TN_FACET_THREAD, "300", NULL, 0, "Thread 300"},
    {TN_FACET_MIN_SIZE, "64", NULL, 64 + 128 + 256, "Size from 64 B"},
    {TN_FACET_MAX_SIZE, "64", NULL, 32, "Size up to 64 B"},
    {TN_FACET_MIN_AGE_NS, "0.1", NULL, 32, "Age from 100 ms"},
    {TN_FACET_GENERATION, "Gen1", NULL, 32, "Generation 1"},
    {TN_FACET_FATE, "freed", NULL, 64 + 128, "Freed"},
    {TN_FACET_FATE, "uncollected", NULL, 256, "Not yet collected"},
    {TN_FACET_FINALIZABLE, "1", NULL, 32 + 256, "Finalizable"},
    {TN_FACET_MEASURE, "live", NULL, 32 + 256, "Still Alive"},
};

static void test_facet(gconstpointer data) {
  const Case *test = data;
  g_autoptr(TnRecording) recording = make_recording();
  g_autoptr(TnSelection) selection = tn_selection_new();
  g_assert_true(tn_selection_parse(selection, test->facet, test->text, recording, NULL));
  if (test->second_text != NULL)
    tn_selection_add_pattern(selection, test->facet, test->second_text);
  TnQuery query = {recording, NULL, selection};
  g_autoptr(TnWeights) weights = tn_weights_new(&query, tn_query_get_measure(&query), NULL);
  g_assert_cmpuint(weights->total.amount, ==, test->bytes);

  g_autoptr(GArray) chips = tn_selection_list_chips(selection, recording);
  g_assert_cmpuint(chips->len, ==, 1);
  g_assert_cmpstr(g_array_index(chips, TnChip, 0).label, ==, test->chip);
  tn_selection_remove_chip(selection, g_array_index(chips, TnChip, 0).facet);
  g_assert_true(tn_selection_is_empty(selection));
}

static void test_absent_is_not_zero(void) {
  g_autoptr(TnRecording) recording = make_recording();
  g_autoptr(TnSelection) selection = tn_selection_new();
  g_autoptr(GError) error = NULL;
  g_assert_null(tn_weights_new(&(TnQuery){recording, NULL, selection}, TN_MEASURE_HANDLES, &error));
  g_assert_error(error, TN_ERROR, TN_ERROR_ABSENT);
}

static void test_short_names(void) {
  static const char *const types[][2] = {
      {"System.Byte[]", "Byte[]"},
      {"System.Collections.Generic.Dictionary<System.String, Shop.List<System.Int32[,]>>.Entry[]",
       "Dictionary<String, List<Int32[,]>>.Entry[]"},
      {"Shop.Cart.<Add>d__3", "Cart.<Add>d__3"},
      {"(unknown type)", "(unknown type)"},
  };
  static const char *const functions[][2] = {
      {"Shop.Orders.Cart.Add", "Cart.Add"},
      {"Shop.Orders.Cart..ctor", "Cart..ctor"},
      {"System.Collections.Generic.List<System.String>.Add", "List<String>.Add"},
      {"System.Linq.Enumerable.ToList<System.String>", "Enumerable.ToList<String>"},
      {"Shop.Orders.Cart.<Add>d__3.MoveNext", "Cart.<Add>d__3.MoveNext"},
      {"Shop.Orders.Cart.<>c.<Add>b__0_1", "Cart.<>c.<Add>b__0_1"},
      {"NATIVE", "NATIVE"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(types); i++) {
    g_autofree char *name = tn_shorten_type_name(types[i][0]);
    g_assert_cmpstr(name, ==, types[i][1]);
  }
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
    g_autofree char *name = tn_shorten_function_name(functions[i][0]);
    g_assert_cmpstr(name, ==, functions[i][1]);
  }
}

/* Millisecond m has one object of each of N_SITES sizes, and a call of m ns at each. The objects of
 * each hundred milliseconds are freed together. That fills many blocks and running totals. */
enum { N_SITES = 1000, N_MILLISECONDS = 900 };

static TnRecording *make_dense_recording(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL |
                                     TN_CONTENTS_CALLS | TN_CONTENTS_CALL_TIMES);
  TnStackId stack = 0;
  TnFunctionId function = tn_model_intern_function(model, "Shop", "Recur", NULL, NULL);
  TnSiteId objects[N_SITES], calls[N_SITES];
  for (guint64 i = 0; i < N_SITES; i++) {
    stack = tn_model_intern_stack(model, stack, function);
    objects[i] = tn_model_intern_site(model, 0, 8 * (i + 1), stack);
    calls[i] = tn_model_intern_site(model, 0, 0, stack);
  }
  guint64 address = 0x1000;
  for (gint64 ms = 0; ms < N_MILLISECONDS; ms++) {
    tn_model_set_time(model, ms * MILLISECOND);
    for (guint64 i = 0; i < N_SITES; address += 8 * ++i) {
      tn_model_allocate(model, 0, objects[i], address);
      tn_model_add_fact(model, TN_FACT_CALL, 0, calls[i], 1, ms);
    }
    if (ms % 100 == 99)
      tn_model_free_range(model, 0, address);
  }
  return scratch_model_finish(model);
}

static TnWeight weigh(const TnQuery *query, TnMeasure measure) {
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, NULL);
  g_assert_nonnull(weights);
  return weights->total;
}

static void test_ranges_of_many_facts(void) {
  static const gint64 edges_ms[] = {0, 1, 150, 262, 263, 264, 526, 650, 789, 899, N_MILLISECONDS};
  g_autoptr(TnRecording) recording = make_dense_recording();
  g_autoptr(TnSelection) selection = tn_selection_new();
  TnQuery query = {recording, NULL, selection};
  tn_selection_set(selection, TN_FACET_MAX_SIZE, 32);
  for (gsize first = 0; first < G_N_ELEMENTS(edges_ms); first++) {
    for (gsize last = first; last < G_N_ELEMENTS(edges_ms); last++) {
      gint64 from = edges_ms[first], to = edges_ms[last];
      tn_selection_set(selection, TN_FACET_START_NS, from * MILLISECOND);
      tn_selection_set(selection, TN_FACET_END_NS, to * MILLISECOND);
      g_assert_cmpuint(weigh(&query, TN_MEASURE_ALLOCATED).amount, ==, (to - from) * (8 + 16 + 24));
      TnWeight calls = weigh(&query, TN_MEASURE_CALLS);
      g_assert_cmpuint(calls.count, ==, (to - from) * N_SITES);
      g_assert_cmpuint(calls.amount, ==, (to - from) * (to + from - 1) / 2 * N_SITES);
      if (to < N_MILLISECONDS)
        g_assert_cmpuint(weigh(&query, TN_MEASURE_LIVE).count, ==,
                         3 * (to - MAX(from, to - to % 100)));
    }
  }
}

static void count_survivors(const TnFact *facts, gsize n_facts, gpointer data) {
  guint64 *counts = data; /* by the tick that they were allocated in */
  for (gsize i = 0; i < n_facts; i++)
    counts[facts[i].tick] += facts[i].weight.count;
}

static void test_survivors_of_many_facts(void) {
  g_autoptr(TnRecording) recording = make_dense_recording();
  g_autoptr(TnSelection) selection = tn_selection_new();
  TnTick ticks[20];
  for (guint n_ticks = 1; n_ticks <= G_N_ELEMENTS(ticks); n_ticks++) {
    guint64 counts[N_MILLISECONDS + 2] = {0};
    ticks[n_ticks - 1] = 43 * n_ticks;
    g_assert_true(tn_facts_scan_survivors(&(TnQuery){recording, NULL, selection}, ticks, n_ticks,
                                          &(TnMerging){0}, count_survivors, counts, NULL));
    for (guint i = 0; i < n_ticks; i++)
      for (TnTick born = ticks[i] - ticks[i] % 100; born < ticks[i]; born++)
        g_assert_cmpuint(counts[born], ==, N_SITES);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strdup_printf("/selection/facet/%zu", i);
    g_test_add_data_func(path, &cases[i], test_facet);
  }
  g_test_add_func("/selection/absent-is-not-zero", test_absent_is_not_zero);
  g_test_add_func("/selection/short-names", test_short_names);
  g_test_add_func("/selection/ranges-of-many-facts", test_ranges_of_many_facts);
  g_test_add_func("/selection/survivors-of-many-facts", test_survivors_of_many_facts);
  return g_test_run();
}
