#include "analysis/population/address-history.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/population/population.h"
#include "base/order.h"
#include "store/core-tables.h"
#include "util/input-limits.h"

#define DATA_KEY "address-history"
#define CHUNK_LOG2 18
#define MAX_OBJECT_BYTES ((guint64)1 << 40)

/* What the samples that start in one chunk of memory cover. */
typedef struct {
  guint64 chunk; /* first, as it is the key */
  guint64 start, end;
} Cover;

typedef struct {
  TnAddressHistory *history;
  const TnFilter *filter;
  GHashTable *covers;
  Cover *last_cover;
  TnTick ranges_tick, end_tick;
} Reader;

static void free_history(TnAddressHistory *self) {
  g_array_unref(self->stays);
  g_array_unref(self->details);
  g_array_unref(self->map);
  g_array_unref(self->ranges);
  g_free(self->by_type);
  g_free(self->mean_bytes_by_type);
  g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnAddressHistory, free_history)

static guint64 round_up(guint64 address, guint stride_log2) {
  return ((address + ((guint64)1 << stride_log2) - 1) >> stride_log2) << stride_log2;
}

static void cover(Reader *reader, guint64 start, guint64 end) {
  guint64 chunk = start >> CHUNK_LOG2;
  Cover *found = reader->last_cover;
  if (found == NULL || found->chunk != chunk)
    found = g_hash_table_lookup(reader->covers, &chunk);
  if (found == NULL) {
    found = g_memdup2(&(Cover){chunk, start, end}, sizeof(Cover));
    g_hash_table_add(reader->covers, found);
  }
  found->start = MIN(found->start, start);
  found->end = MAX(found->end, end);
  reader->last_cover = found;
}

static void add_stay(Reader *reader, const TnStayDetail *detail, TnTick since, TnTick end) {
  TnAddressHistory *self = reader->history;
  const TnSite *site = &self->names->sites[detail->site];
  guint64 start = round_up(detail->address, detail->stride_log2);
  guint64 stop =
      round_up(detail->address + MIN(site->size_bytes, MAX_OBJECT_BYTES), detail->stride_log2);
  if (stop == start)
    return;
  TnStay stay = {0, (stop - start) / TN_STAY_UNIT_BYTES, since,
                 end != 0 ? end : self->outline->n_ticks, self->names->types[site->type].group};
  g_array_append_val(self->stays, stay);
  g_array_append_vals(self->details, detail, 1);
  cover(reader, start, stop);
  gint64 end_ns = end != 0 ? self->outline->ticks[end].time_ns : self->end_ns;
  self->mean_bytes_by_type[stay.type] += (double)(stop - start) *
                                         (double)(end_ns - self->outline->ticks[since].time_ns) /
                                         (double)self->end_ns;
}

static gboolean read_samples(const TnBulkBlock *block, gpointer data, GError **error) {
  Reader *reader = data;
  const TnFilter *filter = reader->filter;
  const guint64 *const *columns = block->columns;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 address = columns[TN_SAMPLES_ADDRESS][i];
    guint64 stride = columns[TN_SAMPLES_STRIDE][i];
    guint64 since = columns[TN_SAMPLES_SINCE_TICK][i];
    guint64 end = columns[TN_SAMPLES_END_TICK][i];
    if (!tn_filter_matches_site(filter, columns[TN_SAMPLES_SITE][i]) ||
        !tn_filter_matches_life(filter, columns[TN_SAMPLES_THREAD][i], columns[TN_SAMPLES_TICK][i],
                                end, columns[TN_SAMPLES_GENERATION][i]) ||
        address < filter->min_address || address >= MIN(filter->max_address, TN_MAX_EXTENT) ||
        since >= filter->outline->n_ticks || (end != 0 && end < since) ||
        stride < TN_STAY_UNIT_BYTES || stride > MAX_OBJECT_BYTES)
      continue;
    TnStayDetail detail = {address, columns[TN_SAMPLES_SITE][i], columns[TN_SAMPLES_TICK][i],
                           g_bit_storage(stride) - 1};
    add_stay(reader, &detail, since, end);
  }
  return TRUE;
}

/* Before the first collection, its ranges are the nearest known. */
static gboolean read_ranges(const TnBulkBlock *block, gpointer data, GError **error) {
  Reader *reader = data;
  GArray *ranges = reader->history->ranges;
  const guint64 *const *columns = block->columns;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 tick = columns[TN_RANGES_TICK][i];
    if (tick != reader->ranges_tick) {
      if (tick >= reader->end_tick && ranges->len > 0)
        return TRUE;
      reader->ranges_tick = tick;
      g_array_set_size(ranges, 0);
    }
    TnHeapRange range = tn_block_get_heap_range(block, i);
    if (ranges->len < TN_MAX_HEAP_RANGES)
      g_array_append_val(ranges, range);
  }
  return TRUE;
}

static gboolean place_stays(TnAddressHistory *self, GHashTable *covers, GError **error) {
  g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(covers), tn_compare_uint64);
  for (const GList *link = sorted; link != NULL; link = link->next) {
    const Cover *found = link->data;
    tn_address_map_add(self->map, found->start, found->end - found->start, 1 << CHUNK_LOG2);
    if (tn_address_map_get_length(self->map) / TN_STAY_UNIT_BYTES > G_MAXUINT32)
      return tn_fail(error, TN_ERROR_LIMIT, _("The heap covers more than 4 TiB of addresses"));
  }
  for (guint i = 0; i < self->stays->len; i++) {
    const TnStayDetail *detail = &g_array_index(self->details, TnStayDetail, i);
    guint64 offset =
        tn_address_map_to_offset(self->map, round_up(detail->address, detail->stride_log2));
    g_array_index(self->stays, TnStay, i).first_unit = offset / TN_STAY_UNIT_BYTES;
  }
  return TRUE;
}

static gboolean read_history(TnAddressHistory *self, const TnQuery *query, gboolean range_only,
                             GError **error) {
  g_autoptr(TnSelection) selection = tn_population_dup_for_run(query->selection, range_only);
  TnQuery whole = {query->recording, NULL, selection, query->cancellable};
  g_autoptr(TnFilter) filter = tn_filter_new(&whole, TN_MEASURE_LIVE, error);
  if (filter == NULL ||
      !tn_recording_check_length(query->recording, &tn_table_address_samples, error))
    return FALSE;
  self->is_narrowed = range_only || tn_population_is_narrowed(selection);
  g_autoptr(GHashTable) covers = g_hash_table_new_full(tn_hash_number, g_int64_equal, g_free, NULL);
  gint64 end_ns = tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64);
  Reader reader = {self, filter, covers,
                   .end_tick = tn_recording_find_tick(query->recording, end_ns)};
  for (guint part = TN_PART_SETTLED; part <= TN_PART_OPEN; part++) {
    if (!tn_bulk_scan(query->recording, &tn_table_address_samples, part, TN_BULK_ALL_COLUMNS,
                      read_samples, &reader, query->cancellable, error) ||
        !tn_bulk_scan(query->recording, &tn_table_heap_ranges, part, TN_BULK_ALL_COLUMNS,
                      read_ranges, &reader, query->cancellable, error))
      return FALSE;
  }
  g_array_sort(self->ranges, tn_compare_uint64);
  return place_stays(self, covers, error);
}

static TnAddressHistory *new_history(const TnQuery *query, gboolean range_only, GError **error) {
  TnMeasure measure = tn_selection_get(query->selection, TN_FACET_MEASURE, -1) == TN_MEASURE_LIVE
                          ? TN_MEASURE_LIVE
                          : TN_MEASURE_ALLOCATED;
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, error);
  if (weights == NULL)
    return NULL;
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  g_autoptr(TnAddressHistory) self = g_new(TnAddressHistory, 1);
  *self = (TnAddressHistory){
      .names = weights->names,
      .outline = outline,
      .end_ns = tn_population_get_end_ns(outline),
      .stays = g_array_new(FALSE, FALSE, sizeof(TnStay)),
      .details = g_array_new(FALSE, FALSE, sizeof(TnStayDetail)),
      .map = tn_address_map_new(),
      .ranges = g_array_new(FALSE, FALSE, sizeof(TnHeapRange)),
      .measure = measure,
      .by_type = tn_weights_sum_by_type(weights),
      .total = weights->total,
      .mean_bytes_by_type = g_new0(double, weights->names->n_types),
  };
  return read_history(self, query, range_only, error) ? g_steal_pointer(&self) : NULL;
}

TnTable *tn_address_history_new_table(const TnQuery *query, gboolean range_only, GError **error) {
  enum { TYPE, OBJECTS, BYTES, MEAN, N_COLUMNS };
  if (!tn_recording_require(query->recording, TN_CONTENTS_SURVIVAL, error))
    return NULL;
  TnAddressHistory *self = new_history(query, range_only, error);
  if (self == NULL)
    return NULL;
  const TnColumn columns[N_COLUMNS] = {
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"objects", N_("Objects"), TN_CELL_COUNT},
      {"bytes", self->measure == TN_MEASURE_LIVE ? N_("Live") : N_("Allocated"), TN_CELL_BYTES,
       TN_COLUMN_WEIGHT},
      {"mean_heap_bytes", N_("Mean in Heap (Estimate)"), TN_CELL_BYTES},
  };
  TnTable *table = tn_table_new(query->recording, columns, N_COLUMNS);
  tn_table_set_data(table, DATA_KEY, self, (GDestroyNotify)free_history);
  for (TnTypeId type = 0; type < self->names->n_types; type++) {
    const TnWeight *weight = &self->by_type[type];
    double mean = self->mean_bytes_by_type[type];
    if (weight->count > 0 || mean > 0)
      tn_table_add_row(table, (TnCell[]){{.text = self->names->types[type].name},
                                         {(gint64)weight->count},
                                         {(gint64)weight->amount},
                                         {mean > 0 ? llround(mean) : TN_UNKNOWN}});
  }
  tn_table_sort(table, BYTES, TRUE);
  tn_table_set_measure(table, self->measure, &self->total);
  const TnSelection *selection = query->selection;
  if (tn_selection_has(selection, TN_FACET_MIN_AGE_NS) ||
      tn_selection_has(selection, TN_FACET_MAX_AGE_NS) ||
      tn_selection_has(selection, TN_FACET_GENERATION) ||
      tn_selection_has(selection, TN_FACET_FATE))
    tn_table_add_note(table, _("The chart takes an object's age, generation and fate as they were "
                               "when it left each address."));
  return table;
}

const TnAddressHistory *tn_address_history_from_table(const TnTable *table) {
  return tn_table_get_data(table, DATA_KEY);
}
