#include "analysis/heap/heap-types.h"

#include <glib/gi18n.h>

#include "analysis/heap/heap-memory.h"
#include "analysis/heap/heap.h"

typedef struct {
  guint64 objects, bytes, retained_bytes;
  guint32 counted_end; /* the end of the last subtree that was counted */
} TypeTotal;

static TypeTotal *add_up_types(const TnHeap *heap) {
  const TnHeapGraph *graph = heap->graph;
  const TnDominators *tree = heap->dominators;
  TypeTotal *totals = g_new0(TypeTotal, graph->names->n_types);
  for (guint32 place = 1; place < tree->n_places; place++) {
    guint32 node = tree->nodes[place];
    if (!tn_heap_is_selected(heap, node))
      continue;
    TypeTotal *total = &totals[tn_heap_graph_get_type(graph, node)];
    total->objects++;
    total->bytes += tn_heap_graph_get_size(graph, node);
    if (place >= total->counted_end) {
      total->retained_bytes += tn_dominators_get_retained(tree, place);
      total->counted_end = tree->ends[place];
    }
  }
  return totals;
}

/* Addresses mean nothing in another snapshot. */
static gboolean can_show_change(const TnQuery *query, const TnSnapshotInfo *snapshot) {
  return snapshot->number > 1 && !tn_selection_has(query->selection, TN_FACET_OBJECT) &&
         !tn_selection_has(query->selection, TN_FACET_MIN_ADDRESS) &&
         !tn_selection_has(query->selection, TN_FACET_MAX_ADDRESS);
}

TnTable *tn_heap_type_table_new(const TnQuery *query, GError **error) {
  enum { BYTES = 2, CHANGE = 4 };
  static const TnColumn columns[] = {
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"objects", N_("Objects"), TN_CELL_COUNT},
      {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"retained_bytes", N_("Retained"), TN_CELL_BYTES},
      {"objects_delta", N_("Objects Gained"), TN_CELL_COUNT, TN_COLUMN_SIGNED | TN_COLUMN_DERIVED},
  };
  g_autoptr(TnHeap) heap = tn_heap_open(query, TN_HEAP_DOMINATORS, error);
  if (heap == NULL)
    return NULL;
  g_autofree TnWeight *before = NULL;
  if (can_show_change(query, heap->snapshot)) {
    g_autoptr(TnWeights) weights =
        tn_weights_new_of_snapshot(query, heap->snapshot->number - 1, error);
    if (weights == NULL)
      return NULL;
    before = tn_weights_sum_by_type(weights);
  }
  const TnNames *names = heap->graph->names;
  g_autofree TypeTotal *totals = add_up_types(heap);
  TnTable *table = tn_snapshot_table_new(query->recording, heap->snapshot, columns,
                                         before != NULL ? CHANGE + 1 : CHANGE);
  for (TnTypeId type = 0; type < names->n_types; type++)
    if (totals[type].objects > 0)
      tn_table_add_row(
          table,
          (TnCell[]){{.text = names->types[type].name},
                     {(gint64)totals[type].objects},
                     {(gint64)totals[type].bytes},
                     {(gint64)totals[type].retained_bytes},
                     {before != NULL ? (gint64)(totals[type].objects - before[type].count) : 0}});
  tn_table_sort(table, BYTES, TRUE);
  return table;
}

TnTable *tn_snapshot_list_new(const TnQuery *query, GError **error) {
  static const TnColumn columns[] = {
      {"number", N_("Snapshot"), TN_CELL_ID, 0, TN_FACET_SNAPSHOT},
      {"time_ms", N_("Taken At"), TN_CELL_TIME},
      {"objects", N_("Objects"), TN_CELL_COUNT},
      {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"bytes_delta", N_("Change"), TN_CELL_BYTES, TN_COLUMN_SIGNED},
      {"resident_bytes", N_("Process Memory"), TN_CELL_BYTES},
      {"pause_ms", N_("Pause"), TN_CELL_TIME},
      {"complete", N_("Complete"), TN_CELL_BOOLEAN},
  };
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  g_autoptr(TnTable) table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  gint64 earlier_bytes = 0;
  for (guint i = 0; i < outline->n_snapshots; i++) {
    const TnSnapshotInfo *snapshot = &outline->snapshots[i];
    g_auto(TnHeapMemory) memory = {0};
    g_autoptr(TnWeights) weights = tn_weights_new_of_snapshot(query, snapshot->number, error);
    if (weights == NULL || !tn_heap_memory_load_totals(&memory, query, snapshot, error))
      return NULL;
    TnWeight total = weights->total;
    tn_table_add_row(table, (TnCell[]){{snapshot->number},
                                       {snapshot->time_ns},
                                       {(gint64)total.count},
                                       {(gint64)total.amount},
                                       {i > 0 ? (gint64)total.amount - earlier_bytes : TN_UNKNOWN},
                                       {memory.resident_bytes},
                                       {snapshot->pause_ns},
                                       {snapshot->complete}});
    earlier_bytes = (gint64)total.amount;
  }
  tn_selection_set(tn_table_get_common_link(table), TN_FACET_MEASURE, TN_MEASURE_SNAPSHOT);
  tn_table_add_note(table, _("The pause is how long taking the snapshot stopped the program. It is "
                             "not counted among the program's own pauses."));
  return g_steal_pointer(&table);
}
