#include "analysis/gc/pauses.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/units.h"
#include "base/order.h"

enum { GROUP, COUNT, TOTAL, SHARE, MEAN, MEDIAN, P90, P99, LONGEST, PROMOTED, ALLOCATED, RATE };

static const TnColumn group_columns[] = {
    [GROUP] = {"group", N_("Collections"), TN_CELL_TEXT},
    [COUNT] = {"collections", N_("Count"), TN_CELL_COUNT},
    [TOTAL] = {"pause_ms", N_("Paused"), TN_CELL_TIME, TN_COLUMN_WEIGHT},
    [SHARE] = {"share_of_time", N_("Of the Time"), TN_CELL_SHARE},
    [MEAN] = {"mean_ms", N_("Mean"), TN_CELL_TIME},
    [MEDIAN] = {"p50_ms", N_("Median"), TN_CELL_TIME},
    [P90] = {"p90_ms", N_("90th"), TN_CELL_TIME},
    [P99] = {"p99_ms", N_("99th"), TN_CELL_TIME},
    [LONGEST] = {"max_ms", N_("Longest"), TN_CELL_TIME},
    [PROMOTED] = {"promoted_bytes", N_("Promoted"), TN_CELL_BYTES},
    [ALLOCATED] = {"allocated_bytes", N_("Allocated"), TN_CELL_BYTES, TN_COLUMN_DETAIL},
    [RATE] = {"allocated_bytes_per_second", N_("Per Second"), TN_CELL_BYTES, TN_COLUMN_DETAIL},
};

/* Gives the time that a collection adds to a group, or FALSE if it is not in it. */
typedef gboolean (*Measure)(const TnGc *gc, gconstpointer group, gint64 *out_ns);

/* By nearest rank, so that it is a pause that happened. */
static gint64 get_percentile(const GArray *sorted, guint percent) {
  return sorted->len > 0 ? g_array_index(sorted, gint64, ((gsize)sorted->len * percent - 1) / 100)
                         : TN_UNKNOWN;
}

static void add_group(TnTable *table, const TnGcList *list, const char *title, Measure measure,
                      gconstpointer group) {
  g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(gint64));
  gint64 count = 0, total_ns = TN_UNKNOWN, promoted = TN_UNKNOWN, allocated = TN_UNKNOWN;
  gint64 allocating_ns = 0, time_ns;
  for (const TnGc *gc = list->items; gc < list->items + list->n_items; gc++) {
    if (measure == NULL && gc->details[TN_DETAIL_ALLOCATED_BYTES] != TN_UNKNOWN) {
      tn_accumulate(&allocated, gc->details[TN_DETAIL_ALLOCATED_BYTES]);
      allocating_ns += gc->until_ns - gc->since_ns;
    }
    time_ns = gc->collection->pause_ns;
    if (gc->collection->for_snapshot || (measure != NULL && !measure(gc, group, &time_ns)))
      continue;
    count++;
    tn_accumulate_known(&total_ns, time_ns);
    tn_accumulate_known(&promoted, gc->collection->promoted_bytes);
    if (time_ns != TN_UNKNOWN)
      g_array_append_val(times, time_ns);
  }
  if (count == 0 && measure != NULL)
    return;
  g_array_sort(times, tn_compare_int64);
  total_ns = count > 0 ? total_ns : 0;
  double span_ns = (double)MAX(list->end_ns - list->start_ns, 1);
  double rate = fmin((double)allocated * 1e9 / (double)MAX(allocating_ns, 1), 1e18);
  tn_table_add_row(table, (TnCell[]){
                              {.text = title},
                              {.integer = count},
                              {.integer = total_ns},
                              {.real = total_ns != TN_UNKNOWN ? (double)total_ns / span_ns : NAN},
                              {.integer = times->len > 0 ? total_ns / times->len : TN_UNKNOWN},
                              {.integer = get_percentile(times, 50)},
                              {.integer = get_percentile(times, 90)},
                              {.integer = get_percentile(times, 99)},
                              {.integer = get_percentile(times, 100)},
                              {.integer = promoted},
                              {.integer = allocated},
                              {.integer = allocated != TN_UNKNOWN ? (gint64)rate : TN_UNKNOWN},
                          });
}

static gboolean measure_kind(const TnGc *gc, gconstpointer kind, gint64 *out_ns) {
  return tn_gc_get_kind(gc) == GPOINTER_TO_INT(kind);
}

static gboolean measure_phase(const TnGc *gc, gconstpointer phase, gint64 *out_ns) {
  *out_ns = tn_gc_get_phase_ns(gc, GPOINTER_TO_INT(phase));
  return *out_ns != TN_UNKNOWN;
}

static gboolean measure_reason(const TnGc *gc, gconstpointer reason, gint64 *out_ns) {
  return g_strcmp0(gc->collection->reason, reason) == 0;
}

static TnTable *group_by_generation(TnGcList *list) {
  TnTable *table = tn_gc_list_new_table(list, group_columns, G_N_ELEMENTS(group_columns));
  add_group(table, list, _("All"), NULL, NULL);
  for (int kind = 0; kind < TN_N_GC_KINDS; kind++)
    add_group(table, list, tn_gc_kind_get_title(kind), measure_kind, GINT_TO_POINTER(kind));
  const TnCell *all = tn_table_get_row(table, 0);
  if (all[ALLOCATED].integer != TN_UNKNOWN) {
    g_autofree char *allocated = tn_format_bytes(all[ALLOCATED].integer);
    g_autofree char *rate = tn_format_bytes(all[RATE].integer);
    tn_table_add_note(table,
                      _("By the generations' sizes, about %s was allocated, at %s a second."),
                      allocated, rate);
  }
  return table;
}

static TnTable *group_by_phase(TnGcList *list) {
  TnColumn columns[PROMOTED];
  memcpy(columns, group_columns, sizeof columns);
  columns[GROUP].title = N_("Phase");
  TnTable *table = tn_gc_list_new_table(list, columns, G_N_ELEMENTS(columns));
  for (TnPhase phase = 0; phase < TN_N_PHASES; phase++)
    add_group(table, list, tn_phase_get_title(phase), measure_phase, GINT_TO_POINTER(phase));
  tn_table_sort(table, TOTAL, TRUE);
  return table;
}

static TnTable *group_by_reason(TnGcList *list) {
  TnTable *table = tn_gc_list_new_table(list, group_columns, ALLOCATED);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < list->n_items && g_hash_table_size(seen) <= 2 * TN_N_REASONS; i++) {
    const char *reason = list->items[i].collection->reason;
    if (g_hash_table_add(seen, (gpointer)(reason != NULL ? reason : "")))
      add_group(table, list, reason != NULL ? _(reason) : NULL, measure_reason, reason);
  }
  tn_table_sort(table, TOTAL, TRUE);
  return table;
}

static gboolean add_heap(sqlite3_stmt *row, gpointer table, GError **error) {
  g_autofree char *name = g_strdup_printf(_("Heap %d"), sqlite3_column_int(row, 0));
  TnCell cells[5] = {{.text = name}};
  for (int i = 1; i < (int)G_N_ELEMENTS(cells); i++)
    cells[i].integer = tn_row_get_integer(row, i);
  tn_table_add_row(table, cells);
  return TRUE;
}

static TnTable *group_by_heap(TnGcList *list, GCancellable *cancellable, GError **error) {
  static const TnColumn columns[] = {
      {"group", N_("Heap"), TN_CELL_TEXT},
      {"collections", N_("Collections"), TN_CELL_COUNT},
      {"promoted_bytes", N_("Promoted"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"mark_ms", N_("Marking"), TN_CELL_TIME},
      {"mean_after_bytes", N_("Mean Size After"), TN_CELL_BYTES},
  };
  g_autoptr(TnTable) table = tn_gc_list_new_table(list, columns, G_N_ELEMENTS(columns));
  if (!tn_recording_select(
          list->recording, add_heap, table, cancellable, error,
          "SELECT heap, count(*), sum(promoted_bytes), sum(mark_ns), avg(after_bytes)"
          " FROM collection_heaps WHERE process = ?1 AND number IN (SELECT number FROM collections"
          "  WHERE process = ?1 AND start_ns >= ?2 AND start_ns < ?3 AND NOT for_snapshot)"
          " GROUP BY heap ORDER BY heap",
          "ll", list->start_ns, list->end_ns))
    return NULL;
  if (tn_table_get_n_rows(table) == 0)
    tn_table_add_note(table, _("No collection is known to have had more than one heap."));
  return g_steal_pointer(&table);
}

TnTable *tn_pauses_new_table(const TnQuery *query, TnPauseGrouping grouping, GError **error) {
  g_autoptr(TnGcList) list = tn_gc_list_new(query, error);
  if (list == NULL)
    return NULL;
  if (grouping == TN_PAUSES_BY_HEAP)
    return group_by_heap(list, query->cancellable, error);
  TnTable *table = grouping == TN_PAUSES_BY_GENERATION ? group_by_generation(list)
                   : grouping == TN_PAUSES_BY_PHASE    ? group_by_phase(list)
                                                       : group_by_reason(list);
  guint n_snapshots = 0;
  for (guint i = 0; i < list->n_items; i++)
    n_snapshots += list->items[i].collection->for_snapshot;
  if (n_snapshots > 0)
    tn_table_add_note(table,
                      ngettext("%u collection that was forced for a snapshot is left out.",
                               "%u collections that were forced for snapshots are left out.",
                               n_snapshots),
                      n_snapshots);
  return table;
}
