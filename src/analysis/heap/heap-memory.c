#include "analysis/heap/heap-memory.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/heap/object-details.h"
#include "analysis/units.h"
#include "store/core-tables.h"
#include "util/input-limits.h"

typedef struct {
  GArray *ranges;
  guint64 tick, last_tick;
} RangeScan;

static gboolean visit_totals(sqlite3_stmt *row, gpointer data, GError **error) {
  TnHeapMemory *self = data;
  self->resident_bytes = tn_row_get_integer(row, 0);
  self->committed_bytes = tn_row_get_integer(row, 1);
  return TRUE;
}

gboolean tn_heap_memory_load_totals(TnHeapMemory *self, const TnQuery *query,
                                    const TnSnapshotInfo *snapshot, GError **error) {
  self->resident_bytes = self->committed_bytes = TN_UNKNOWN;
  return tn_recording_select(query->recording, visit_totals, self, query->cancellable, error,
                             "SELECT resident_bytes, committed_bytes FROM snapshot_memory"
                             " WHERE process = ?1 AND snapshot = ?2",
                             "i", snapshot->number);
}

static gboolean visit_ranges(const TnBulkBlock *block, gpointer data, GError **error) {
  RangeScan *self = data;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 tick = block->columns[TN_RANGES_TICK][i];
    if (tick > self->last_tick)
      continue;
    if (tick != self->tick)
      g_array_set_size(self->ranges, 0);
    self->tick = tick;
    TnHeapRange range = tn_block_get_heap_range(block, i);
    if (self->ranges->len < TN_MAX_HEAP_RANGES)
      g_array_append_val(self->ranges, range);
  }
  return TRUE;
}

gboolean tn_heap_memory_load(TnHeapMemory *self, const TnQuery *query,
                             const TnSnapshotInfo *snapshot, GError **error) {
  self->ranges = g_array_new(FALSE, FALSE, sizeof(TnHeapRange));
  RangeScan scan = {self->ranges, 0, snapshot->tick};
  return tn_heap_memory_load_totals(self, query, snapshot, error) &&
         tn_bulk_scan(query->recording, &tn_table_heap_ranges, TN_PART_SETTLED, TN_BULK_ALL_COLUMNS,
                      visit_ranges, &scan, query->cancellable, error);
}

void tn_heap_memory_clear(TnHeapMemory *self) {
  g_clear_pointer(&self->ranges, g_array_unref);
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  TnHeapArea *areas = data;
  for (gsize i = 0; i < n_facts; i++) {
    areas[facts[i].generation].objects += (gint64)facts[i].weight.count;
    areas[facts[i].generation].bytes += (gint64)facts[i].weight.amount;
  }
}

static void measure_free_space(const TnHeapMemory *memory, TnHeapArea *areas) {
  gint64 used_bytes[TN_N_HEAP_AREAS] = {0};
  for (guint i = 0; i < memory->ranges->len; i++) {
    const TnHeapRange *range = &g_array_index(memory->ranges, TnHeapRange, i);
    used_bytes[range->generation] += (gint64)range->used_bytes;
  }
  for (guint i = 0; i < TN_N_HEAP_AREAS; i++)
    areas[i].free_bytes = memory->ranges->len > 0 && used_bytes[i] >= areas[i].bytes
                              ? used_bytes[i] - areas[i].bytes
                              : TN_UNKNOWN;
}

static gboolean measure_pins(const TnHeap *heap, TnHeapArea *areas, GArray *out_pinned,
                             GError **error) {
  const TnHeapGraph *graph = heap->graph;
  g_autoptr(TnObjectDetails) details = tn_object_details_new(heap);
  g_autoptr(GArray) pinned = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 root = graph->n_objects; root < tn_heap_graph_get_top(graph); root++) {
    if ((tn_heap_graph_get_root(graph, root)->flags & TN_ROOT_PINNING) == 0)
      continue;
    for (guint32 edge = graph->first_edge[root]; edge < graph->first_edge[root + 1]; edge++) {
      if (tn_object_details_get(details, graph->targets[edge]) == NULL)
        g_array_append_val(pinned, graph->targets[edge]);
      tn_object_details_want(details, graph->targets[edge]);
    }
  }
  if (!tn_object_details_load(details, error))
    return FALSE;
  for (guint i = 0; i < pinned->len; i++) {
    guint32 object = g_array_index(pinned, guint32, i);
    TnGeneration generation = tn_object_details_get(details, object)->generation;
    areas[generation].pinned_objects++;
    areas[generation].pinned_bytes += (gint64)tn_heap_graph_get_size(graph, object);
    if (out_pinned != NULL && generation <= TN_GENERATION_2)
      g_array_append_val(out_pinned, object);
  }
  return TRUE;
}

static TnSelection *select_snapshot(guint number) {
  TnSelection *selection = tn_selection_new();
  tn_selection_set(selection, TN_FACET_SNAPSHOT, number);
  return selection;
}

gboolean tn_heap_measure_areas(const TnHeap *heap, const TnHeapMemory *memory,
                               TnHeapArea out_areas[TN_N_HEAP_AREAS], GArray *out_pinned,
                               GError **error) {
  g_autoptr(TnSelection) selection = select_snapshot(heap->snapshot->number);
  TnQuery whole = {heap->query->recording, NULL, selection, heap->query->cancellable};
  memset(out_areas, 0, TN_N_HEAP_AREAS * sizeof *out_areas);
  if (!tn_facts_scan(&whole, TN_MEASURE_SNAPSHOT, add_facts, out_areas, error))
    return FALSE;
  measure_free_space(memory, out_areas);
  return measure_pins(heap, out_areas, out_pinned, error);
}

static const TnColumn columns[] = {
    {"title", N_("Memory"), TN_CELL_TEXT},
    {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
    {"share", N_("Share"), TN_CELL_SHARE},
    {"objects", N_("Objects"), TN_CELL_COUNT},
    {"free_bytes", N_("Free Between"), TN_CELL_BYTES},
    {"fragmentation", N_("Fragmentation"), TN_CELL_SHARE},
    {"pinned_objects", N_("Pinned"), TN_CELL_COUNT},
    {"pinned_bytes", N_("Pinned Bytes"), TN_CELL_BYTES},
    {"area", N_("Area"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    {"generation", N_("Generation"), TN_CELL_GENERATION, TN_COLUMN_HIDDEN, TN_FACET_GENERATION},
};

typedef struct {
  TnTable *table;
  gint64 whole_bytes; /* may be TN_UNKNOWN */
} Breakdown;

static guint add_row(const Breakdown *self, guint parent, const char *key, const char *title,
                     const TnHeapArea *area, gint64 generation) {
  gboolean has_share = area->bytes != TN_UNKNOWN && self->whole_bytes > 0;
  gboolean has_gaps = area->free_bytes != TN_UNKNOWN && area->bytes + area->free_bytes > 0;
  return tn_table_add_child(
      self->table, parent,
      (TnCell[]){
          {.text = title},
          {area->bytes},
          {.real = has_share ? (double)area->bytes / (double)self->whole_bytes : NAN},
          {area->objects},
          {area->free_bytes},
          {.real = has_gaps ? (double)area->free_bytes / (double)(area->bytes + area->free_bytes)
                            : NAN},
          {area->pinned_objects},
          {area->pinned_bytes},
          {.text = key},
          {generation},
      });
}

static guint add_plain_row(const Breakdown *self, guint parent, const char *key, const char *title,
                           gint64 bytes) {
  return add_row(self, parent, key, title,
                 &(TnHeapArea){TN_UNKNOWN, bytes, TN_UNKNOWN, TN_UNKNOWN, TN_UNKNOWN}, TN_UNKNOWN);
}

static TnHeapArea add_areas(const TnHeapArea *areas) {
  TnHeapArea all = {.free_bytes = TN_UNKNOWN};
  for (guint i = 0; i < TN_N_HEAP_AREAS; i++) {
    all.objects += areas[i].objects;
    all.bytes += areas[i].bytes;
    all.pinned_objects += areas[i].pinned_objects;
    all.pinned_bytes += areas[i].pinned_bytes;
    if (areas[i].free_bytes != TN_UNKNOWN)
      all.free_bytes = MAX(all.free_bytes, 0) + areas[i].free_bytes;
  }
  return all;
}

static void add_verdict(TnTable *table, gint64 live_bytes, gint64 other_bytes,
                        gint64 outside_bytes) {
  if (outside_bytes == TN_UNKNOWN) {
    tn_table_add_note(table, _("This snapshot does not say how much memory the process and its GC "
                               "held. One from “tenure snapshot” does."));
    return;
  }
  g_autofree char *size = tn_format_bytes(MAX(live_bytes, MAX(other_bytes, outside_bytes)));
  tn_table_add_note(
      table,
      live_bytes >= MAX(other_bytes, outside_bytes)
          ? _("The largest part, %s, is live objects. Inspections and the dominator tree say what "
              "holds them.")
      : other_bytes >= outside_bytes
          ? _("The largest part, %s, is memory that the GC keeps but no object uses. Look for "
              "fragmentation, pinning and bursts of allocation.")
          : _("The largest part, %s, is outside the GC: native allocations, code, thread stacks "
              "and mapped files. No object accounts for it, though an undisposed one may own it."),
      size);
}

static void add_rows(const Breakdown *self, const TnHeapMemory *memory, const TnHeapArea *areas) {
  static const char *const keys[TN_N_HEAP_AREAS] = {"gen0", "gen1",   "gen2",   "loh",
                                                    "poh",  "frozen", "unknown"};
  TnHeapArea live = add_areas(areas);
  guint row = add_row(self, TN_NO_ROW, "live", _("Live objects"), &live, TN_UNKNOWN);
  for (guint i = 0; i < TN_N_HEAP_AREAS; i++)
    if (areas[i].objects > 0 || areas[i].free_bytes > 0)
      add_row(self, row, keys[i], tn_generation_get_title(i), &areas[i], i);

  /* Memory that was committed but never touched is not resident. */
  gint64 gc_bytes = memory->committed_bytes;
  if (gc_bytes != TN_UNKNOWN && memory->resident_bytes != TN_UNKNOWN)
    gc_bytes = MIN(gc_bytes, memory->resident_bytes);
  gint64 other_bytes = gc_bytes != TN_UNKNOWN ? MAX(gc_bytes - live.bytes, 0) : TN_UNKNOWN;
  gint64 outside_bytes = gc_bytes != TN_UNKNOWN && memory->resident_bytes != TN_UNKNOWN
                             ? memory->resident_bytes - gc_bytes
                             : TN_UNKNOWN;
  row = add_plain_row(self, TN_NO_ROW, "other-gc", _("Other GC memory"), other_bytes);
  if (other_bytes != TN_UNKNOWN && live.free_bytes != TN_UNKNOWN) {
    gint64 free_bytes = MIN(live.free_bytes, other_bytes);
    add_plain_row(self, row, "free", _("Free between objects"), free_bytes);
    add_plain_row(self, row, "spare", _("Kept for later allocations"), other_bytes - free_bytes);
  }
  add_plain_row(self, TN_NO_ROW, "outside-gc", _("Outside the GC"), outside_bytes);
  add_verdict(self->table, live.bytes, other_bytes, outside_bytes);
  if (outside_bytes != TN_UNKNOWN && live.bytes > gc_bytes)
    tn_table_add_note(self->table, _("Some live objects take no memory: their pages were never "
                                     "written, or are swapped out."));
}

TnTable *tn_memory_table_new(const TnQuery *query, GError **error) {
  const TnSnapshotInfo *snapshot = tn_query_get_snapshot(query, error);
  if (snapshot == NULL)
    return NULL;
  g_autoptr(TnSelection) selection = select_snapshot(snapshot->number);
  TnQuery whole = {query->recording, NULL, selection, query->cancellable};
  g_autoptr(TnHeap) heap = tn_heap_open(&whole, 0, error);
  g_auto(TnHeapMemory) memory = {0};
  TnHeapArea areas[TN_N_HEAP_AREAS];
  if (heap == NULL || !tn_heap_memory_load(&memory, query, heap->snapshot, error) ||
      !tn_heap_measure_areas(heap, &memory, areas, NULL, error))
    return NULL;
  Breakdown breakdown = {
      tn_snapshot_table_new(query->recording, heap->snapshot, columns, G_N_ELEMENTS(columns)),
      memory.resident_bytes};
  add_rows(&breakdown, &memory, areas);
  return breakdown.table;
}
