/* Findings about memory that is in use, but to no purpose. */
#include <glib/gi18n.h>

#include "analysis/heap/allocators.h"
#include "analysis/heap/duplicate-strings.h"
#include "analysis/heap/heap-memory.h"
#include "analysis/heap/inspector.h"
#include "analysis/heap/object-details.h"

/* A list that doubles is more than half full, so its spare room is no finding. */
#define MAX_USED_PERCENT 25
#define MIN_ARRAY_LENGTH 32
#define MIN_PINNED_OBJECTS 20

static gboolean inspect_strings(TnInspector *self, GError **error) {
  g_auto(TnDuplicates) found = {0};
  if (!tn_duplicates_find(&found, self->heap, error))
    return FALSE;
  if (found.wasted_bytes < self->min_bytes)
    return TRUE;
  const TnDuplicate *worst = &g_array_index(found.duplicates, TnDuplicate, 0);
  g_autofree char *value = tn_quote_string_value(self->query->recording, (gint64)worst->hash);
  TnHolder holder = tn_inspector_find_holder(self, worst->sample);
  tn_inspector_report(
      self, &(TnFinding){"duplicate-strings",
                         tn_inspector_printf(self, _("%s strings are copies of others"),
                                             tn_inspector_count(self, found.n_spare_copies)),
                         tn_inspector_printf(
                             self,
                             _("Most is wasted by %s, which is there %s times; %s holds one. "
                               "Share one copy, or intern them as they are read."),
                             value != NULL ? value : _("a string"),
                             tn_inspector_count(self, worst->n_copies), holder.name),
                         found.wasted_bytes, holder.name, found.allocated_by, "duplicate-strings"});
  return TRUE;
}

typedef struct {
  guint64 n_arrays, wasted_bytes;
  guint32 example; /* of the site that wastes most */
  guint64 site_bytes, example_length, example_used;
} Emptiness;

typedef struct {
  const TnHeap *heap;
  const guint64 *leaked;
  Emptiness *by_type;
  guint64 *wasted_by_site;
  TnAllocators *allocators;
  guint hint;
} ArrayScan;

static gboolean visit_arrays(const TnBulkBlock *block, gpointer data, GError **error) {
  ArrayScan *self = data;
  const TnHeapGraph *graph = self->heap->graph;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 length = block->columns[TN_ARRAYS_LENGTH][i], used = block->columns[TN_ARRAYS_USED][i];
    if (length < MIN_ARRAY_LENGTH || used > length / (100 / MAX_USED_PERCENT))
      continue;
    guint32 object =
        tn_address_index_find(&graph->addresses, block->columns[TN_ARRAYS_ADDRESS][i], &self->hint);
    if (!tn_heap_is_selected(self->heap, object) || tn_bits_get(self->leaked, object))
      continue;
    const TnSite *site = tn_heap_graph_get_site(graph, object);
    TnTypeId type = tn_heap_graph_get_type(graph, object);
    guint64 wasted_bytes = site->size_bytes / length * (length - used);
    Emptiness *total = &self->by_type[type];
    total->n_arrays++;
    total->wasted_bytes += wasted_bytes;
    guint64 site_bytes = self->wasted_by_site[site - graph->names->sites] += wasted_bytes;
    if (site_bytes > total->site_bytes)
      *total = (Emptiness){total->n_arrays, total->wasted_bytes, object, site_bytes, length, used};
    tn_allocators_add(self->allocators, type, site->stack, wasted_bytes);
  }
  return TRUE;
}

static void report_arrays(TnInspector *self, const Emptiness *total, const char *allocated_by) {
  const char *type = tn_heap_graph_get_name(self->heap->graph, total->example);
  TnHolder holder = tn_inspector_find_holder(self, total->example);
  tn_inspector_report(
      self,
      &(TnFinding){
          "empty-arrays",
          total->n_arrays == 1 ? tn_inspector_printf(self, _("One %s is mostly empty"),
                                                     tn_inspector_shorten(self, type))
                               : tn_inspector_printf(self, _("%s %s arrays are mostly empty"),
                                                     tn_inspector_count(self, total->n_arrays),
                                                     tn_inspector_shorten(self, type)),
          tn_inspector_printf(self,
                              _("A typical one uses %s of its %s elements. %s Ask for less "
                                "capacity, or trim it."),
                              tn_inspector_count(self, total->example_used),
                              tn_inspector_count(self, total->example_length), holder.sentence),
          total->wasted_bytes, holder.name, allocated_by, "instances", type});
}

static gboolean inspect_arrays(TnInspector *self, GError **error) {
  const TnNames *names = self->heap->graph->names;
  g_autofree Emptiness *by_type = g_new0(Emptiness, names->n_types);
  g_autoptr(TnAllocators) allocators = tn_allocators_new(names);
  g_autofree guint64 *by_site = g_new0(guint64, names->n_sites);
  ArrayScan scan = {self->heap, self->leaked, by_type, by_site, allocators};
  if (!tn_bulk_scan(self->query->recording, &tn_table_arrays, self->heap->snapshot->number,
                    TN_BULK_ALL_COLUMNS, visit_arrays, &scan, self->query->cancellable, error))
    return FALSE;
  for (TnTypeId type = 0; type < names->n_types; type++)
    if (by_type[type].wasted_bytes >= self->min_bytes)
      report_arrays(self, &by_type[type], tn_allocators_get_leader(allocators, type));
  return TRUE;
}

static const char *describe_gaps(TnInspector *self, const TnHeapArea *areas) {
  gint64 free_bytes = 0;
  for (guint i = 0; i <= TN_GENERATION_2; i++) {
    if (areas[i].pinned_objects > 0 && areas[i].free_bytes == TN_UNKNOWN)
      return _("The GC cannot compact around them.");
    free_bytes += areas[i].pinned_objects > 0 ? areas[i].free_bytes : 0;
  }
  return tn_inspector_printf(
      self, _("The GC cannot compact around them, and their generations have %s of gaps."),
      tn_inspector_bytes(self, free_bytes));
}

static gboolean inspect_pinning(TnInspector *self, GError **error) {
  const TnHeap *heap = self->heap;
  g_auto(TnHeapMemory) memory = {0};
  g_autoptr(GArray) pinned = g_array_new(FALSE, FALSE, sizeof(guint32));
  TnHeapArea areas[TN_N_HEAP_AREAS];
  if (!tn_heap_memory_load(&memory, self->query, heap->snapshot, error) ||
      !tn_heap_measure_areas(heap, &memory, areas, pinned, error))
    return FALSE;
  g_autoptr(TnAllocators) allocators = tn_allocators_new(heap->graph->names);
  g_autofree guint64 *type_bytes = g_new0(guint64, heap->graph->names->n_types);
  guint64 objects = 0, bytes = 0;
  TnTypeId commonest = 0;
  for (guint i = 0; i < pinned->len; i++) {
    guint32 object = g_array_index(pinned, guint32, i);
    const TnSite *site = tn_heap_graph_get_site(heap->graph, object);
    TnTypeId type = tn_heap_graph_get_type(heap->graph, object);
    if (!tn_heap_is_selected(heap, object))
      continue;
    objects++;
    bytes += site->size_bytes;
    type_bytes[type] += site->size_bytes;
    commonest = type_bytes[type] > type_bytes[commonest] ? type : commonest;
    tn_allocators_add(allocators, 0, site->stack, site->size_bytes);
  }
  const char *type = heap->graph->names->types[commonest].name;
  if (objects >= MIN_PINNED_OBJECTS)
    tn_inspector_report(
        self, &(TnFinding){"pinning",
                           tn_inspector_printf(self, _("%s objects are pinned, mostly %s"),
                                               tn_inspector_count(self, objects),
                                               tn_inspector_shorten(self, type)),
                           tn_inspector_printf(self,
                                               _("%s Free the handles sooner, or allocate on the "
                                                 "pinned object heap with GC.AllocateArray."),
                                               describe_gaps(self, areas)),
                           bytes, NULL, tn_allocators_get_leader(allocators, 0), "roots", type});
  return TRUE;
}

gboolean tn_inspect_waste(TnInspector *self, GError **error) {
  return inspect_strings(self, error) && inspect_arrays(self, error) &&
         inspect_pinning(self, error);
}
