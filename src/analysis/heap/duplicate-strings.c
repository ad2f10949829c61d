#include "analysis/heap/duplicate-strings.h"

#include <glib/gi18n.h>

#include "analysis/heap/allocators.h"
#include "analysis/heap/object-details.h"
#include "analysis/units.h"
#include "base/order.h"
#include "util/pair-map.h"

typedef struct {
  TnDuplicates *result;
  const TnHeap *heap;
  TnAllocators *allocators;
  TnPairMap firsts;  /* from a hash to the first string that had it */
  TnPairMap numbers; /* from that string to its place in the result */
  guint hint;
} Search;

static void add_copy(Search *self, guint64 hash, guint32 first, guint32 object) {
  GArray *duplicates = self->result->duplicates;
  const TnSite *site = tn_heap_graph_get_site(self->heap->graph, object);
  guint32 number = tn_pair_map_intern(&self->numbers, first, 0, duplicates->len);
  if (number == duplicates->len)
    g_array_append_val(duplicates, ((TnDuplicate){hash, object, 1}));
  g_array_index(duplicates, TnDuplicate, number).n_copies++;
  g_array_index(duplicates, TnDuplicate, number).wasted_bytes += site->size_bytes;
  self->result->n_spare_copies++;
  self->result->wasted_bytes += site->size_bytes;
  tn_allocators_add(self->allocators, 0, site->stack, site->size_bytes);
}

static gboolean visit_strings(const TnBulkBlock *block, gpointer data, GError **error) {
  Search *self = data;
  const TnHeapGraph *graph = self->heap->graph;
  self->result->recorded = TRUE;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 hash = block->columns[TN_STRINGS_HASH][i];
    guint32 object = tn_address_index_find(&graph->addresses, block->columns[TN_STRINGS_ADDRESS][i],
                                           &self->hint);
    if (!tn_heap_is_selected(self->heap, object))
      continue;
    guint32 first = tn_pair_map_intern(&self->firsts, hash >> 32, (guint32)hash, object);
    if (first != object &&
        tn_heap_graph_get_size(graph, first) == tn_heap_graph_get_size(graph, object))
      add_copy(self, hash, first, object);
  }
  return TRUE;
}

static int compare_duplicates(gconstpointer a, gconstpointer b) {
  const TnDuplicate *left = a, *right = b;
  return TN_COMPARE(right->wasted_bytes, left->wasted_bytes);
}

gboolean tn_duplicates_find(TnDuplicates *self, const TnHeap *heap, GError **error) {
  g_autoptr(TnAllocators) allocators = tn_allocators_new(heap->graph->names);
  Search search = {self, heap, allocators};
  self->duplicates = g_array_new(FALSE, FALSE, sizeof(TnDuplicate));
  gboolean ok =
      tn_bulk_scan(heap->query->recording, &tn_table_strings, heap->snapshot->number,
                   TN_BULK_ALL_COLUMNS, visit_strings, &search, heap->query->cancellable, error);
  tn_pair_map_clear(&search.firsts);
  tn_pair_map_clear(&search.numbers);
  g_array_sort(self->duplicates, compare_duplicates);
  self->allocated_by = tn_allocators_get_leader(allocators, 0);
  return ok;
}

void tn_duplicates_clear(TnDuplicates *self) {
  g_clear_pointer(&self->duplicates, g_array_unref);
}

static void add_rows(TnTable *table, const TnHeap *heap, const GArray *duplicates, guint max_rows) {
  g_autoptr(TnAllocators) allocators = tn_allocators_new(heap->graph->names);
  gboolean has_values = FALSE;
  for (guint i = 0; i < MIN(duplicates->len, max_rows); i++) {
    const TnDuplicate *duplicate = &g_array_index(duplicates, TnDuplicate, i);
    const TnSite *site = tn_heap_graph_get_site(heap->graph, duplicate->sample);
    g_autofree char *value = tn_quote_string_value(heap->query->recording, (gint64)duplicate->hash);
    g_autofree char *hash = g_strdup_printf("#%016" G_GINT64_MODIFIER "x", duplicate->hash);
    has_values |= value != NULL;
    tn_table_add_row(table,
                     (TnCell[]){{.text = value != NULL ? value : hash},
                                {duplicate->n_copies},
                                {(gint64)site->size_bytes},
                                {(gint64)duplicate->wasted_bytes},
                                {(gint64)tn_heap_graph_get_address(heap->graph, duplicate->sample)},
                                {.text = tn_allocators_get_method(allocators, site->stack)}});
  }
  if (duplicates->len > 0 && !has_values)
    tn_table_add_note(table, _("Strings may hold secrets, so only their hashes were recorded. "
                               "Record with --string-values to see them."));
}

TnTable *tn_duplicate_table_new(const TnQuery *query, guint max_rows, GError **error) {
  static const TnColumn columns[] = {
      {"value", N_("String"), TN_CELL_TEXT},
      {"copies", N_("Copies"), TN_CELL_COUNT},
      {"size_bytes", N_("Size of Each"), TN_CELL_BYTES},
      {"wasted_bytes", N_("Wasted"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"address", N_("One Copy"), TN_CELL_ADDRESS, 0, TN_FACET_OBJECT},
      {"allocated_by", N_("Allocated By"), TN_CELL_TEXT},
  };
  g_autoptr(TnHeap) heap = tn_heap_open(query, 0, error);
  g_auto(TnDuplicates) found = {0};
  if (heap == NULL || !tn_duplicates_find(&found, heap, error))
    return NULL;
  TnTable *table =
      tn_snapshot_table_new(query->recording, heap->snapshot, columns, G_N_ELEMENTS(columns));
  add_rows(table, heap, found.duplicates, max_rows);
  g_autofree char *count = tn_format_count(found.duplicates->len);
  g_autofree char *bytes = tn_format_bytes((gint64)found.wasted_bytes);
  if (!found.recorded)
    tn_table_add_note(table, _("This snapshot says nothing of its strings' contents. One from "
                               "“tenure snapshot” does."));
  else if (found.duplicates->len > max_rows)
    tn_table_add_note(table, _("These waste most, of %s repeated strings that waste %s in all."),
                      count, bytes);
  return table;
}
