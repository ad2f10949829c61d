#include "heap/scratch-heap.h"
#include "reports/report.h"

/* The listed columns of each row, as people read them. */
static char *list_rows(const TnTable *table, const char *keys) {
  g_auto(GStrv) columns = g_strsplit(keys, " ", -1);
  GString *text = g_string_new(NULL);
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    for (char **key = columns; *key != NULL; key++) {
      g_autofree char *cell = tn_table_format_cell(table, row, tn_table_find_column(table, *key));
      g_string_append_printf(text, "%s%c", cell, key[1] != NULL ? '|' : '\n');
    }
  }
  return g_string_free(text, FALSE);
}

static TnTable *run(TnRecording *recording, const char *name, const TnSelection *selection) {
  g_autoptr(GError) error = NULL;
  TnTable *table =
      tn_report_run(tn_report_find(name), &(TnQuery){recording, NULL, selection}, &error);
  g_assert_no_error(error);
  return table;
}

static void expect(TnRecording *recording, const char *name, const TnSelection *selection,
                   const char *keys, const char *rows) {
  g_autoptr(TnTable) table = run(recording, name, selection);
  g_autofree char *text = list_rows(table, keys);
  g_assert_cmpstr(text, ==, rows);
}

static TnSelection *select_type(const char *type) {
  TnSelection *selection = tn_selection_new();
  tn_selection_add_pattern(selection, TN_FACET_TYPE, type);
  return selection;
}

static gint64 add_up(const TnTable *table, const char *key) {
  gint64 sum = 0;
  for (guint row = 0; row < tn_table_get_n_rows(table); row++)
    sum += tn_table_get_row(table, row)[tn_table_find_column(table, key)].integer;
  return sum;
}

/* Shop.Main → Till → Item[] → three Items, which share one Price, as does a local Basket. The
 * runtime's own array of statics refers to the till too. */
static TnRecording *record_shop(guint64 *out_price) {
  ScratchHeap *heap = scratch_heap_new(0);
  guint64 till = scratch_heap_add(heap, "Till", 32), items = scratch_heap_add(heap, "Item[]", 64);
  guint64 price = *out_price = scratch_heap_add(heap, "Price", 200);
  guint64 basket = scratch_heap_add(heap, "Basket", 24), bag = scratch_heap_add(heap, "Bag", 24);
  guint64 statics = scratch_heap_add(heap, "System.Object[]", 40);
  tn_model_add_field(heap->model, scratch_heap_type(heap, "Till"), 8, "_items");
  tn_model_add_field(heap->model, scratch_heap_type(heap, "Item"), 8, "Price");
  scratch_heap_link(heap, till, items, 8);
  for (guint i = 0; i < 3; i++) {
    guint64 item = scratch_heap_add(heap, "Item", 48);
    scratch_heap_link(heap, items, item, 2 + i);
    scratch_heap_link(heap, item, price, 8);
  }
  scratch_heap_link(heap, basket, bag, 8);
  scratch_heap_link(heap, bag, price, 8);
  scratch_heap_link(heap, statics, till, 0);
  scratch_heap_root(heap, statics, TN_ROOT_HANDLE, TN_ROOT_PINNING, NULL);
  scratch_heap_root(heap, statics + 16, TN_ROOT_STACK, TN_ROOT_INTERIOR, "Shop.Run");
  scratch_heap_root(heap, till, TN_ROOT_STATIC, 0, "Shop.Main");
  scratch_heap_root(heap, basket, TN_ROOT_STACK, 0, "Shop.Run");
  return scratch_heap_finish(heap);
}

static void test_shop(void) {
  guint64 price = 0;
  g_autoptr(TnRecording) recording = record_shop(&price);
  g_autoptr(TnSelection) all = tn_selection_new();
  g_autoptr(TnSelection) items = select_type("Item");
  expect(recording, "heap", items, "type objects bytes retained_bytes", "Item|3|144 B|144 B\n");
  expect(recording, "roots", items, "root kind objects route",
         "Shop.Main|static|3|Till._items → Item[] [2…4] → Item\n");
  expect(recording, "dominators", all, "name retained_bytes",
         "Shop.Main|240 B\nTill|240 B\nItem[]|208 B\nPrice|200 B\nItem|144 B\nShop.Run|48 B\n"
         "Basket|48 B\nUnnamed static field|40 B\nSystem.Object[]|40 B\nBag|24 B\n");
  expect(recording, "dominators", items, "name retained_bytes",
         "Shop.Main|144 B\nTill|144 B\nItem[]|144 B\nItem|144 B\n");
  tn_selection_set(items, TN_FACET_OBJECT, (gint64)price);
  expect(recording, "object", items, "relation name field",
         "self|Price|\nroot-path|Shop.Run|stack\nroot-path|Basket|\nroot-path|Bag|\n"
         "referrer|Item|Price\nreferrer|Item|Price\nreferrer|Item|Price\nreferrer|Bag|\n");
}

static void test_heap_graph(void) {
  guint64 price = 0;
  g_autoptr(TnRecording) recording = record_shop(&price);
  g_autoptr(TnSelection) selection = select_type("Price");
  g_autoptr(TnTable) shortest = run(recording, "heap-graph", selection);
  g_assert_cmpuint(tn_table_get_n_rows(shortest), ==, 4); /* Shop.Run, Basket, Bag and Price */
  g_assert_cmpint(add_up(shortest, "bytes"), ==, 800);
  tn_selection_set_option(selection, "references", "all");
  g_autoptr(TnTable) every = run(recording, "heap-graph", selection);
  g_assert_cmpuint(tn_table_get_n_rows(every), ==, 8);
  tn_selection_set_option(selection, "nodes", "instances");
  g_autoptr(TnTable) instances = run(recording, "heap-graph", selection);
  g_assert_cmpuint(tn_table_get_n_rows(instances), ==, 10);
}

static void test_links(void) {
  guint64 price = 0;
  g_autoptr(TnRecording) recording = record_shop(&price);
  g_autoptr(TnSelection) selection = tn_selection_new();
  const char *const steps[] = {"heap", "roots", "instances"};
  for (gsize i = 0; i < G_N_ELEMENTS(steps); i++) {
    g_autoptr(TnTable) table = run(recording, steps[i], selection);
    g_autoptr(TnSelection) link = tn_table_dup_link(table, 0);
    tn_selection_merge(selection, link);
  }
  g_assert_cmpint(tn_selection_get(selection, TN_FACET_MEASURE, -1), ==, TN_MEASURE_SNAPSHOT);
  g_assert_cmpuint(tn_selection_get(selection, TN_FACET_OBJECT, 0), ==, price);
}

static TnRecording *record_chain(guint length, guint n_types) {
  ScratchHeap *heap = scratch_heap_new(0);
  guint64 previous = 0;
  tn_model_add_field(heap->model, scratch_heap_type(heap, "Link0"), 8, "Next");
  for (guint i = 0; i <= length; i++) {
    g_autofree char *type = i < length ? g_strdup_printf("Link%u", i % n_types) : g_strdup("End");
    guint64 link = scratch_heap_add(heap, type, 24);
    if (previous == 0)
      scratch_heap_root(heap, link, TN_ROOT_STATIC, 0, "List.Head");
    else
      scratch_heap_link(heap, previous, link, 8);
    previous = link;
  }
  return scratch_heap_finish(heap);
}

static void test_chains_fold(void) {
  g_autoptr(TnSelection) end = select_type("End");
  g_autoptr(TnRecording) plain = record_chain(200000, 1);
  expect(plain, "roots", end, "route", "Link0 (200,000 linked by Next).Next → End\n");
  expect(plain, "dominators", end, "name objects", "List.Head|0\nLink0|200,000\nEnd|1\n");
  g_autoptr(TnTable) object = run(plain, "object", end);
  g_assert_cmpuint(tn_table_get_n_rows(object), <, 30);

  g_autoptr(TnRecording) alternating = record_chain(1000, 2);
  expect(alternating, "roots", end, "route", "Link0.Next → Link1 (500 nested) → End\n");
}

static void test_caps_lose_nothing(void) {
  g_autoptr(TnRecording) recording = record_chain(500, 500);
  g_autoptr(TnSelection) end = select_type("End");
  g_autoptr(TnSelection) all = tn_selection_new();
  expect(recording, "roots", end, "root route", "List.Head|… → End\n");
  tn_selection_set_option(all, "limit", "100");
  const char *const names[] = {"roots", "dominators"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(TnTable) table = run(recording, names[i], all);
    g_assert_cmpuint(tn_table_get_n_rows(table), <=, 102);
    g_assert_cmpint(add_up(table, "bytes"), ==, (gint64)501 * 24);
  }
}

/* Each snapshot keeps two more Entries than the last, and has a new Temp in place of the old. */
static TnRecording *record_growth(void) {
  ScratchHeap *heap = scratch_heap_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  TnModel *model = heap->model;
  TnSiteId entry = tn_model_intern_site(model, scratch_heap_type(heap, "Entry"), 100,
                                        scratch_stack(model, "App.Main App.Remember"));
  TnSiteId temp = tn_model_intern_site(model, scratch_heap_type(heap, "Temp"), 24,
                                       scratch_stack(model, "App.Main App.Work"));
  for (guint64 round = 1; round <= 3; round++) {
    tn_model_set_time(model, (gint64)round * 1000000000);
    tn_model_allocate(model, 0, temp, 0x1000);
    tn_model_allocate(model, 0, entry, 0x2000 + 0x100 * (2 * round - 2));
    tn_model_allocate(model, 0, entry, 0x2000 + 0x100 * (2 * round - 1));
    scratch_heap_add_at(heap, 0x1000, "Temp", 24);
    scratch_heap_root(heap, 0x1000, TN_ROOT_STACK, 0, "App.Work");
    for (guint64 i = 0; i < 2 * round; i++) {
      scratch_heap_add_at(heap, 0x2000 + 0x100 * i, "Entry", 100);
      scratch_heap_root(heap, 0x2000 + 0x100 * i, TN_ROOT_STATIC, 0, "App.Cache");
    }
    scratch_heap_take(heap);
  }
  return scratch_heap_finish(heap);
}

static void test_differences(void) {
  g_autoptr(TnRecording) recording = record_growth();
  g_autoptr(TnSelection) selection = tn_selection_new();
  expect(recording, "snapshots", selection, "number objects", "1|3\n2|5\n3|7\n");
  expect(recording, "diff", selection, "type objects_delta allocated_by",
         "Entry|+2|App.Remember\n");
  tn_selection_set(selection, TN_FACET_NEW_SINCE, 1);
  expect(recording, "heap", selection, "type objects", "Entry|4\nTemp|1\n");
  tn_selection_set_option(selection, "by", "path");
  expect(recording, "diff", selection, "root objects_delta new_objects", "App.Cache|+4|4\n");
  tn_selection_set_option(selection, "by", "object");
  expect(recording, "diff", selection, "type new_objects kept_objects freed_objects",
         "Entry|4|2|0\nTemp|1|0|1\n");

  g_autoptr(GError) error = NULL;
  tn_selection_set(selection, TN_FACET_SNAPSHOT, 1);
  g_assert_null(
      tn_report_run(tn_report_find("diff"), &(TnQuery){recording, NULL, selection}, &error));
  g_assert_error(error, TN_ERROR, TN_ERROR_ABSENT);
}

static void test_earlier_snapshots(void) {
  g_autoptr(TnRecording) recording = record_growth();
  g_autoptr(TnSelection) selection = select_type("Entry");
  expect(recording, "heap-graph", selection, "bytes earlier_1_bytes earlier_2_bytes",
         "600 B|400 B|200 B\n600 B|400 B|200 B\n");
}

static void test_treemap_areas(void) {
  ScratchHeap *heap = scratch_heap_new(0);
  const char *const names[] = {"Half", "Third", "Sixth"};
  for (guint i = 0; i < 3; i++)
    scratch_heap_root(heap, scratch_heap_add(heap, names[i], (guint64)(3 - i) * 1000),
                      TN_ROOT_STATIC, 0, names[i]);
  g_autoptr(TnRecording) recording = scratch_heap_finish(heap);
  g_autoptr(TnSelection) selection = tn_selection_new();
  g_autoptr(TnTable) table = run(recording, "treemap", selection);
  g_autoptr(TnChart) chart =
      tn_report_find("treemap")->new_chart(&(TnQuery){recording, NULL, selection}, table, NULL);
  tn_chart_set_size(chart, 900, 600);
  double hits[3] = {0}, n_hits = 0;
  for (int point = 0; point < 90 * 60; point++) {
    TnPick pick = {0};
    div_t cell = div(point, 90);
    gboolean found = tn_chart_pick(chart, cell.rem * 10 + 5, cell.quot * 10 + 5, &pick);
    for (guint i = 0; found && i < 3; i++)
      hits[i] += g_str_equal(pick.title, names[i]);
    n_hits += found;
    tn_pick_clear(&pick);
  }
  for (guint i = 0; i < 3; i++)
    g_assert_cmpfloat_with_epsilon(hits[i] / n_hits, (3.0 - i) / 6, 0.02);
}

static void test_empty_snapshot(void) {
  ScratchHeap *heap = scratch_heap_new(0);
  scratch_heap_take(heap);
  scratch_heap_take(heap);
  g_autoptr(TnRecording) recording = scratch_heap_finish(heap);
  g_autoptr(TnSelection) selection = tn_selection_new();
  const char *const names[] = {"inspections", "heap",      "roots",  "dominators", "treemap",
                               "heap-graph",  "instances", "object", "diff"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autoptr(TnTable) table = run(recording, names[i], selection);
    g_assert_cmpuint(tn_table_get_n_rows(table), ==, 0);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/heap/shop", test_shop);
  g_test_add_func("/heap/heap-graph", test_heap_graph);
  g_test_add_func("/heap/links", test_links);
  g_test_add_func("/heap/chains-fold", test_chains_fold);
  g_test_add_func("/heap/caps-lose-nothing", test_caps_lose_nothing);
  g_test_add_func("/heap/differences", test_differences);
  g_test_add_func("/heap/earlier-snapshots", test_earlier_snapshots);
  g_test_add_func("/heap/treemap-areas", test_treemap_areas);
  g_test_add_func("/heap/empty-snapshot", test_empty_snapshot);
  return g_test_run();
}
