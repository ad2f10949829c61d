#include "population/shop-view.h"

#include "reports/report.h"
#include "support/scratch-recording.h"

typedef struct {
  TnModel *model;
  gboolean follows;
  TnSiteId temp, cart, bytes;
} Shop;

static TnSiteId add_site(TnModel *model, const char *type, guint64 size_bytes, const char *stack) {
  return tn_model_intern_site(model, tn_model_add_type(model, type, NULL, 0), size_bytes,
                              scratch_stack(model, stack));
}

static void allocate(const Shop *shop, gint64 time_ms, TnSiteId site, guint n, guint64 address) {
  tn_model_set_time(shop->model, time_ms * MS);
  for (guint i = 0; shop->follows && i < n; i++)
    tn_model_allocate(shop->model, 0, site,
                      address + i * tn_model_get_site(shop->model, site).size_bytes);
}

static void collect(const Shop *shop, int generation, guint64 from, guint64 to, gint64 n_carts,
                    gint64 before_bytes) {
  TnCollection figures = tn_collection_unknown();
  figures.number = generation + 1;
  figures.generation = generation;
  figures.start_ns = (50 + 20 * generation) * MS;
  figures.pause_ns = (2 + 2 * generation) * MS;
  figures.end_ns = figures.start_ns + figures.pause_ns;
  figures.before_bytes = before_bytes;
  figures.after_bytes = n_carts * 1024 + 102400;
  for (int i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
    figures.generation_after_bytes[i] = i == generation + 1 ? n_carts * 1024 : 0;
  figures.generation_after_bytes[TN_GENERATION_LARGE] = 102400;
  tn_model_set_time(shop->model, figures.start_ns);
  tn_model_begin_collection(shop->model, generation);
  tn_model_add_survivors(shop->model, from, to, n_carts * 1024);
  tn_model_set_time(shop->model, figures.end_ns);
  tn_model_end_collection(shop->model, TN_SWEEP_CONDEMNED);
  tn_model_add_collection(shop->model, &figures);
}

/* In falling order of address, which a view must sort. */
static void take_snapshot(const Shop *shop) {
  tn_model_set_time(shop->model, 76 * MS);
  tn_model_begin_census(shop->model);
  tn_model_count_object(shop->model, LARGE, tn_model_get_site(shop->model, shop->bytes).type,
                        102400);
  for (int i = 5; i >= 0; i--)
    tn_model_count_object(shop->model, OLD + i * 1024,
                          tn_model_get_site(shop->model, shop->cart).type, 1024);
  tn_model_end_census(shop->model, MS, TRUE);
}

TnRecording *shop_record(TnContents contents) {
  static const TnHeapRange ranges[] = {
      {YOUNG, 0x20000, 0x20000, TN_GENERATION_0},
      {MIDDLE, 0x20000, 0x20000, TN_GENERATION_1},
      {OLD, 0x20000, 0x20000, TN_GENERATION_2},
      {LARGE, 0x20000, 0x20000, TN_GENERATION_LARGE},
  };
  TnModel *model = scratch_model_new(contents);
  Shop shop = {model, contents & TN_CONTENTS_ALLOCATIONS};
  shop.temp = add_site(model, "Shop.Temp", 64, "Shop.Main Shop.Work");
  shop.cart = add_site(model, "Shop.Cart", 1024, "Shop.Main Shop.Open");
  shop.bytes = add_site(model, "System.Byte[]", 102400, "Shop.Main Shop.Load");
  tn_model_set_heap_ranges(model, ranges, G_N_ELEMENTS(ranges));
  allocate(&shop, 10, shop.temp, 100, YOUNG);
  allocate(&shop, 20, shop.cart, 10, YOUNG + 6400);
  tn_model_set_time(model, 30 * MS);
  tn_model_add_mark(model, "load");
  allocate(&shop, 40, shop.bytes, 1, LARGE);
  collect(&shop, 0, YOUNG + 6400, MIDDLE, 10, 119040);
  allocate(&shop, 60, shop.temp, 50, YOUNG);
  collect(&shop, 1, MIDDLE, OLD, 6, 115840);
  if (shop.follows)
    take_snapshot(&shop);
  allocate(&shop, 80, shop.temp, 5, YOUNG);
  tn_model_set_time(model, 100 * MS);
  return scratch_model_finish(model);
}

View view_new(void) {
  return (View){shop_record(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL |
                            TN_CONTENTS_COLLECTIONS | TN_CONTENTS_SNAPSHOTS),
                tn_selection_new()};
}

void view_clear(View *self) {
  g_clear_pointer(&self->chart, tn_chart_free);
  g_clear_pointer(&self->table, tn_table_unref);
  tn_selection_free(self->selection);
  tn_recording_unref(self->recording);
}

void view_show(View *self, const char *report) {
  g_autoptr(GError) error = NULL;
  TnQuery query = {self->recording, NULL, self->selection};
  g_clear_pointer(&self->chart, tn_chart_free);
  g_clear_pointer(&self->table, tn_table_unref);
  self->table = tn_report_run(tn_report_find(report), &query, &error);
  g_assert_no_error(error);
  self->chart = tn_report_find(report)->new_chart(&query, self->table, &error);
  g_assert_no_error(error);
  probe_show(self->chart);
}

gint64 view_get(const View *self, guint row, const char *key) {
  g_assert_cmpuint(row, <, tn_table_get_n_rows(self->table));
  g_assert_cmpint(tn_table_find_column(self->table, key), >=, 0);
  return tn_table_get_row(self->table, row)[tn_table_find_column(self->table, key)].integer;
}

gint64 view_sum(const View *self, const char *key) {
  gint64 sum = 0;
  for (guint row = 0; row < tn_table_get_n_rows(self->table); row++)
    sum += view_get(self, row, key);
  return sum;
}

TnWeight view_weigh(const View *self, const TnSelection *link) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnSelection) selection = tn_selection_copy(self->selection);
  tn_selection_merge(selection, link);
  TnQuery query = {self->recording, NULL, selection};
  g_autoptr(TnWeights) weights = tn_weights_new(&query, tn_query_get_measure(&query), &error);
  g_assert_no_error(error);
  return weights->total;
}
