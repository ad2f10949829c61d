#include "analysis/gc/gc-table.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_COLUMNS 72

/* The columns are gathered along with each row's cells, so the two cannot disagree. */
typedef struct {
  TnColumn columns[MAX_COLUMNS];
  TnCell cells[MAX_COLUMNS];
  guint n_columns;
  char *because;
} Row;

static void add_cell(Row *row, TnColumn column, TnCell cell) {
  row->columns[row->n_columns] = column;
  row->cells[row->n_columns++] = cell;
}

static void add(Row *row, const char *key, const char *title, TnCellKind kind, gint64 value) {
  add_cell(row, (TnColumn){key, title, kind}, (TnCell){.integer = value});
}

static void add_text(Row *row, const char *key, const char *title, const char *text) {
  add_cell(row, (TnColumn){key, title, TN_CELL_TEXT}, (TnCell){.text = text});
}

static void add_identity(Row *row, const TnGc *gc, gboolean is_full) {
  const TnCollection *collection = gc->collection;
  TnColumnFlags detail = is_full ? 0 : TN_COLUMN_DETAIL;
  add(row, "number", N_("Number"), TN_CELL_ID, collection->number);
  add_cell(row, (TnColumn){"generation", N_("Generation"), TN_CELL_ID, TN_COLUMN_DETAIL},
           (TnCell){.integer = collection->generation});
  add_cell(row, (TnColumn){"background", N_("Background"), TN_CELL_BOOLEAN, TN_COLUMN_DETAIL},
           (TnCell){.integer = collection->background});
  static const char *const kinds[] = {"0", "1", "2", N_("2, background")};
  add_cell(row, (TnColumn){"kind", N_("Generation"), TN_CELL_TEXT, TN_COLUMN_DERIVED},
           (TnCell){.text = _(kinds[tn_gc_get_kind(gc)])});
  add_cell(row, (TnColumn){"reason", N_("Reason"), TN_CELL_TEXT, detail | TN_COLUMN_KEYWORD},
           (TnCell){.text = collection->for_snapshot ? N_("snapshot") : collection->reason});
  add_cell(row, (TnColumn){"start_ms", N_("Start"), TN_CELL_TIME, detail},
           (TnCell){.integer = collection->start_ns});
  add_cell(row, (TnColumn){"pause_ms", N_("Pause"), TN_CELL_TIME, TN_COLUMN_WEIGHT},
           (TnCell){.integer = collection->pause_ns});
  add_cell(row, (TnColumn){"from", "", TN_CELL_TIME, TN_COLUMN_HIDDEN, TN_FACET_START_NS},
           (TnCell){.integer = gc->since_ns});
  add_cell(row, (TnColumn){"to", "", TN_CELL_TIME, TN_COLUMN_HIDDEN, TN_FACET_END_NS},
           (TnCell){.integer = gc->until_ns});
}

static void add_overview(Row *row, const TnGc *gc) {
  add(row, "before_bytes", N_("Before"), TN_CELL_BYTES, gc->collection->before_bytes);
  add(row, "after_bytes", N_("After"), TN_CELL_BYTES, gc->collection->after_bytes);
  add(row, "promoted_bytes", N_("Promoted"), TN_CELL_BYTES, gc->collection->promoted_bytes);
  add_cell(row, (TnColumn){"mostly", N_("Longest Phase"), TN_CELL_TEXT, TN_COLUMN_DERIVED},
           (TnCell){.text = tn_phase_get_title(tn_gc_get_longest_phase(gc))});
}

static void add_causes(Row *row, const TnGc *gc, const TnNames *names) {
  row->because = tn_gc_dup_condemned_because(gc);
  add_text(row, "condemned_because", N_("Why This Generation"), row->because);
  add(row, "foreground", N_("In a Background One"), TN_CELL_BOOLEAN,
      gc->details[TN_DETAIL_FOREGROUND]);
  add(row, "compacting", N_("Compacting"), TN_CELL_BOOLEAN, gc->details[TN_DETAIL_COMPACTING]);
  add_text(row, "compacted_because", N_("Why Compacting"), tn_gc_get_compacted_because(gc));
  guint64 stack = gc->details[TN_DETAIL_STACK];
  add(row, "frames", N_("Triggered By"), TN_CELL_STACK, stack < names->n_frames ? stack : 0);
}

static void add_phases(Row *row, const TnGc *gc) {
  static const char *const names[TN_N_PHASES][2] = {
      {"suspension_ms", N_("Suspension")},
      {"mark_stack_ms", N_("Stacks")},
      {"mark_finalizer_ms", N_("Finalizers")},
      {"mark_handle_ms", N_("Handles")},
      {"mark_older_ms", N_("Older")},
      {"mark_dependent_ms", N_("Dependent")},
      {"mark_other_ms", N_("Other Roots")},
      {"plan_ms", N_("Plan")},
      {"relocate_ms", N_("Relocate")},
      {"compact_ms", N_("Compact")},
      {"sweep_ms", N_("Sweep")},
      {"background_ms", N_("Background")},
      {"other_ms", N_("Other")},
  };
  for (TnPhase phase = 0; phase < TN_N_PHASES; phase++)
    add(row, names[phase][0], names[phase][1], TN_CELL_TIME, tn_gc_get_phase_ns(gc, phase));
}

static void add_generations(Row *row, const TnGc *gc) {
  static const char *const names[TN_N_COLLECTED_GENERATIONS][6] = {
      {"gen0_before_bytes", "gen0_after_bytes", "gen0_promoted_bytes", "gen0_free_bytes",
       N_("Gen 0 Before"), N_("Gen 0 After")},
      {"gen1_before_bytes", "gen1_after_bytes", "gen1_promoted_bytes", "gen1_free_bytes",
       N_("Gen 1 Before"), N_("Gen 1 After")},
      {"gen2_before_bytes", "gen2_after_bytes", "gen2_promoted_bytes", "gen2_free_bytes",
       N_("Gen 2 Before"), N_("Gen 2 After")},
      {"large_before_bytes", "large_after_bytes", "large_promoted_bytes", "large_free_bytes",
       N_("LOH Before"), N_("LOH After")},
      {"pinned_before_bytes", "pinned_after_bytes", "pinned_promoted_bytes", "pinned_free_bytes",
       N_("POH Before"), N_("POH After")},
  };
  for (int i = 0; i < TN_N_COLLECTED_GENERATIONS; i++) {
    const char *const *name = names[i];
    add(row, name[0], name[4], TN_CELL_BYTES, gc->collection->generation_before_bytes[i]);
    add(row, name[1], name[5], TN_CELL_BYTES, gc->collection->generation_after_bytes[i]);
    add_cell(row, (TnColumn){name[2], name[2], TN_CELL_BYTES, TN_COLUMN_DETAIL},
             (TnCell){.integer = gc->details[TN_DETAIL_PROMOTED_BYTES + i]});
    add_cell(row, (TnColumn){name[3], name[3], TN_CELL_BYTES, TN_COLUMN_DETAIL},
             (TnCell){.integer = gc->details[TN_DETAIL_FREE_BYTES + i]});
  }
}

static void add_heap(Row *row, const TnGc *gc) {
  const gint64 *details = gc->details;
  gint64 load = details[TN_DETAIL_MEMORY_LOAD_PERCENT];
  add(row, "allocated_bytes", N_("Allocated Since"), TN_CELL_BYTES,
      details[TN_DETAIL_ALLOCATED_BYTES]);
  add(row, "free_bytes", N_("Fragmentation"), TN_CELL_BYTES, tn_gc_get_free_bytes(gc));
  add(row, "pinned_objects", N_("Pinned"), TN_CELL_COUNT, details[TN_DETAIL_PINNED_OBJECTS]);
  add(row, "pinned_bytes", N_("Pinned Bytes"), TN_CELL_BYTES, details[TN_DETAIL_PINNED_BYTES]);
  add(row, "finalizable_objects", N_("To Finalize"), TN_CELL_COUNT,
      details[TN_DETAIL_FINALIZABLE_OBJECTS]);
  add(row, "handles", N_("Handles"), TN_CELL_COUNT, details[TN_DETAIL_HANDLES]);
  add(row, "heaps", N_("Heaps"), TN_CELL_COUNT, details[TN_DETAIL_HEAPS]);
  add_cell(row, (TnColumn){"imbalance", N_("Imbalance"), TN_CELL_REAL},
           (TnCell){.real = gc->imbalance});
  add_cell(row, (TnColumn){"memory_load", N_("Memory Load"), TN_CELL_SHARE},
           (TnCell){.real = load != TN_UNKNOWN ? (double)load / 100 : NAN});
}

static void fill(Row *row, const TnGc *gc, TnGcColumns columns, const TnNames *names) {
  gboolean all = columns == TN_GC_COLUMNS_ALL;
  row->n_columns = 0;
  g_clear_pointer(&row->because, g_free);
  add_identity(row, gc, all || columns <= TN_GC_COLUMNS_CAUSES);
  if (all || columns == TN_GC_COLUMNS_OVERVIEW)
    add_overview(row, gc);
  if (all || columns == TN_GC_COLUMNS_CAUSES)
    add_causes(row, gc, names);
  if (all || columns == TN_GC_COLUMNS_PHASES)
    add_phases(row, gc);
  if (all || columns == TN_GC_COLUMNS_GENERATIONS)
    add_generations(row, gc);
  if (all || columns == TN_GC_COLUMNS_HEAP)
    add_heap(row, gc);
}

TnTable *tn_gc_table_new(const TnQuery *query, TnGcColumns columns, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  g_autoptr(TnGcList) list = names != NULL ? tn_gc_list_new(query, error) : NULL;
  if (list == NULL)
    return NULL;
  Row row = {0};
  fill(&row, &(TnGc){&(TnCollection){0}}, columns, names);
  TnTable *table = tn_gc_list_new_table(list, row.columns, row.n_columns);
  for (guint i = 0; i < list->n_items; i++) {
    fill(&row, &list->items[i], columns, names);
    tn_table_add_row(table, row.cells);
  }
  g_free(row.because);
  return table;
}
