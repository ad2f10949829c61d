#include "analysis/population/heap-layout.h"

#include "base/order.h"

#include <glib/gi18n.h>

#define DATA_KEY "heap-layout"
#define MAX_GAP_BYTES ((guint64)128 * 1024)
#define MAX_LISTED_OBJECTS 2000000

static void free_layout(TnHeapLayout *self) {
  for (guint i = 0; i < TN_N_HEAP_PARTS; i++) {
    g_array_unref(self->parts[i].objects);
    g_array_unref(self->parts[i].map);
    g_clear_pointer(&self->parts[i].weights, g_array_unref);
  }
  g_free(self->by_type);
  g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHeapLayout, free_layout)

static TnWeight get_weight(const TnHeapLayout *self, const TnHeapPart *part, guint index) {
  if (part->weights != NULL)
    return g_array_index(part->weights, TnWeight, index);
  return (TnWeight){1, self->names->sites[tn_heap_part_get_object(part, index)->site].size_bytes};
}

guint64 tn_heap_layout_get_extent(const TnHeapLayout *self, const TnHeapPart *part, guint index) {
  return CLAMP(get_weight(self, part, index).amount, 1, TN_MAX_EXTENT);
}

gint64 tn_heap_layout_get_age_ns(const TnHeapLayout *self, const TnLaidObject *object) {
  if (object->tick == 0 && self->names->sites[object->site].stack == 0 &&
      self->measure == TN_MEASURE_SNAPSHOT)
    return TN_UNKNOWN;
  return self->now_ns - self->outline->ticks[object->tick].time_ns;
}

static void collect(const TnPlacedObject *objects, gsize n_objects, gpointer data) {
  TnHeapLayout *self = data;
  const TnNames *names = self->names;
  for (const TnPlacedObject *placed = objects; placed < objects + n_objects; placed++) {
    const TnFact *fact = &placed->fact;
    TnHeapPart *part = &self->parts[fact->generation];
    if (part->objects->len == 0 && fact->weight.samples > 0)
      part->weights = g_array_new(FALSE, FALSE, sizeof(TnWeight));
    TnLaidObject object = {MIN(placed->address, TN_MAX_EXTENT), fact->site, fact->tick};
    g_array_append_val(part->objects, object);
    if (part->weights != NULL)
      g_array_append_val(part->weights, fact->weight);
    tn_weight_add(&part->total, &fact->weight);
    tn_weight_add(&self->by_type[names->types[names->sites[fact->site].type].group], &fact->weight);
  }
}

/* Objects that come in order of address, with no wide gap. */
typedef struct {
  guint64 address;
  guint first, length;
} Run;

static int compare_runs(gconstpointer first, gconstpointer second) {
  const Run *a = first;
  const Run *b = second;
  return TN_COMPARE(a->address, b->address);
}

static GArray *find_runs(const TnHeapPart *part, guint64 max_step) {
  GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
  for (guint i = 0; i < part->objects->len; i++) {
    guint64 address = tn_heap_part_get_object(part, i)->address;
    if (i == 0 || address - tn_heap_part_get_object(part, i - 1)->address >= max_step)
      g_array_append_val(runs, ((Run){address, i}));
    g_array_index(runs, Run, runs->len - 1).length++;
  }
  g_array_sort(runs, compare_runs);
  return runs;
}

static void reorder(GArray **array, const GArray *runs) {
  g_autoptr(GArray) before = *array;
  gsize size = g_array_get_element_size(before);
  *array = g_array_sized_new(FALSE, FALSE, size, before->len);
  for (guint i = 0; i < runs->len; i++) {
    const Run *run = &g_array_index(runs, Run, i);
    g_array_append_vals(*array, before->data + run->first * size, run->length);
  }
}

static gboolean is_sorted(const TnHeapPart *part) {
  for (guint i = 1; i < part->objects->len; i++) {
    if (tn_heap_part_get_object(part, i)->address < tn_heap_part_get_object(part, i - 1)->address)
      return FALSE;
  }
  return TRUE;
}

/* A runtime walks its heap a region at a time, so sorting whole runs is nearly always enough. */
static void sort_objects(TnHeapPart *part) {
  static const guint64 max_steps[] = {MAX_GAP_BYTES, 0};
  for (gsize i = 0; i < G_N_ELEMENTS(max_steps) && !is_sorted(part); i++) {
    g_autoptr(GArray) runs = find_runs(part, max_steps[i]);
    reorder(&part->objects, runs);
    if (part->weights != NULL)
      reorder(&part->weights, runs);
  }
}

static TnHeapLayout *new_layout(const TnQuery *query, TnMeasure measure, GError **error) {
  g_autoptr(TnFilter) filter = tn_filter_new(query, measure, error);
  if (filter == NULL)
    return NULL;
  g_autoptr(TnHeapLayout) self = g_new(TnHeapLayout, 1);
  *self = (TnHeapLayout){measure, filter->names, filter->outline, filter->now_ns};
  self->by_type = g_new0(TnWeight, self->names->n_types);
  for (guint i = 0; i < TN_N_HEAP_PARTS; i++) {
    self->parts[i].objects = g_array_new(FALSE, FALSE, sizeof(TnLaidObject));
    self->parts[i].map = tn_address_map_new();
  }
  if (!tn_objects_scan(query, measure, collect, self, error))
    return NULL;
  for (TnHeapPart *part = self->parts; part < self->parts + TN_N_HEAP_PARTS; part++) {
    sort_objects(part);
    for (guint i = 0; i < part->objects->len; i++)
      tn_address_map_add(part->map, tn_heap_part_get_object(part, i)->address,
                         tn_heap_layout_get_extent(self, part, i), MAX_GAP_BYTES);
    tn_weight_add(&self->total, &part->total);
  }
  return g_steal_pointer(&self);
}

static void add_stretch_rows(const TnHeapLayout *self, TnGeneration generation, TnTable *table) {
  const TnHeapPart *part = &self->parts[generation];
  guint next = 0;
  for (guint i = 0; i < part->map->len; i++) {
    const TnStretch *stretch = &g_array_index(part->map, TnStretch, i);
    guint64 end = stretch->address + stretch->length_bytes;
    TnWeight sum = {0};
    for (; next < part->objects->len && tn_heap_part_get_object(part, next)->address < end;
         next++) {
      TnWeight weight = get_weight(self, part, next);
      tn_weight_add(&sum, &weight);
    }
    tn_table_add_row(
        table, (TnCell[]){{generation},
                          {(gint64)stretch->address},
                          {(gint64)end},
                          {(gint64)sum.count},
                          {(gint64)sum.amount},
                          {.real = MIN((double)sum.amount / (double)stretch->length_bytes, 1)}});
  }
}

static void add_object_rows(const TnHeapLayout *self, TnGeneration generation, TnTable *table) {
  const TnHeapPart *part = &self->parts[generation];
  for (guint i = 0; i < part->objects->len; i++) {
    const TnLaidObject *object = tn_heap_part_get_object(part, i);
    const TnSite *site = &self->names->sites[object->site];
    tn_table_add_row(table, (TnCell[]){{generation},
                                       {(gint64)object->address},
                                       {(gint64)object->address + 1},
                                       {.text = self->names->types[site->type].name},
                                       {(gint64)site->size_bytes},
                                       {tn_heap_layout_get_age_ns(self, object)},
                                       {site->stack}});
  }
}

static const TnColumn stretch_columns[] = {
    {"generation", N_("Generation"), TN_CELL_GENERATION, 0, TN_FACET_GENERATION},
    {"address", N_("From"), TN_CELL_ADDRESS, 0, TN_FACET_MIN_ADDRESS},
    {"end_address", N_("To"), TN_CELL_ADDRESS, 0, TN_FACET_MAX_ADDRESS},
    {"objects", N_("Objects"), TN_CELL_COUNT, TN_COLUMN_ESTIMATE},
    {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT | TN_COLUMN_ESTIMATE},
    {"filled_share", N_("Filled"), TN_CELL_SHARE, TN_COLUMN_ESTIMATE},
};

static const TnColumn object_columns[] = {
    {"generation", N_("Generation"), TN_CELL_GENERATION},
    {"address", N_("Address"), TN_CELL_ADDRESS, 0, TN_FACET_MIN_ADDRESS},
    {"end_address", N_("To"), TN_CELL_ADDRESS, TN_COLUMN_HIDDEN, TN_FACET_MAX_ADDRESS},
    {"type", N_("Type"), TN_CELL_TEXT},
    {"bytes", N_("Size"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
    {"age_ms", N_("Age"), TN_CELL_TIME},
    {"frames", N_("Allocated By"), TN_CELL_STACK},
};

TnTable *tn_heap_layout_new_table(const TnQuery *query, TnMeasure measure, gboolean lists_objects,
                                  GError **error) {
  g_autoptr(TnHeapLayout) self = new_layout(query, measure, error);
  if (self == NULL)
    return NULL;
  if (lists_objects && self->total.samples == 0 && self->total.count > MAX_LISTED_OBJECTS) {
    tn_fail(error, TN_ERROR_LIMIT,
            _("More than %d objects are selected: choose a type or some addresses to list them"),
            MAX_LISTED_OBJECTS);
    return NULL;
  }
  TnTable *table =
      lists_objects
          ? tn_table_new(query->recording, object_columns, G_N_ELEMENTS(object_columns))
          : tn_table_new(query->recording, stretch_columns, G_N_ELEMENTS(stretch_columns));
  for (TnGeneration generation = 0; generation < TN_N_HEAP_PARTS; generation++)
    (lists_objects ? add_object_rows : add_stretch_rows)(self, generation, table);
  tn_table_set_measure(table, measure, &self->total);
  if (self->total.samples > 0)
    tn_table_add_note(
        table,
        _("A sampled object counts in the oldest generation that it reached at its address."));
  tn_table_set_data(table, DATA_KEY, g_steal_pointer(&self), (GDestroyNotify)free_layout);
  return table;
}

const TnHeapLayout *tn_heap_layout_from_table(const TnTable *table) {
  return tn_table_get_data(table, DATA_KEY);
}
