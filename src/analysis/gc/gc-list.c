#include "analysis/gc/gc-list.h"

#include <glib/gi18n.h>
#include <math.h>

#define TABLE_KEY "collections"

void tn_query_get_time_range(const TnQuery *query, gint64 *out_start_ns, gint64 *out_end_ns) {
  gint64 last_ns =
      CLAMP(tn_recording_get_outline(query->recording)->duration_ns, 0, G_MAXINT64 / 4);
  *out_start_ns = CLAMP(tn_selection_get(query->selection, TN_FACET_START_NS, 0), 0, last_ns + 1);
  *out_end_ns = CLAMP(tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64),
                      *out_start_ns, last_ns + 1);
}

static TnGc *find(GHashTable *by_number, sqlite3_stmt *row) {
  return g_hash_table_lookup(by_number, GUINT_TO_POINTER(sqlite3_column_int64(row, 1)));
}

static gboolean load_details(sqlite3_stmt *row, gpointer by_number, GError **error) {
  TnGc *gc = find(by_number, row);
  for (int i = 0; gc != NULL && i < TN_N_DETAILS; i++) {
    gint64 value = tn_row_get_integer(row, i + 1);
    gc->details[i] = value >= 0 && value < G_MAXINT64 / 64 ? value : TN_UNKNOWN;
  }
  return TRUE;
}

static gboolean load_imbalance(sqlite3_stmt *row, gpointer by_number, GError **error) {
  TnGc *gc = find(by_number, row);
  if (gc != NULL && sqlite3_column_type(row, 0) != SQLITE_NULL)
    gc->imbalance = sqlite3_column_double(row, 0);
  return TRUE;
}

static void clear(gpointer data) {
  TnGcList *self = data;
  tn_recording_unref(self->recording);
  g_free(self->items);
}

void tn_gc_list_unref(TnGcList *self) {
  g_atomic_rc_box_release_full(self, clear);
}

static void select_items(TnGcList *self, const TnSelection *selection, GHashTable *by_number) {
  const TnOutline *outline = tn_recording_get_outline(self->recording);
  gboolean has_own = FALSE;
  self->items = g_new(TnGc, outline->n_collections);
  self->pause_ns = TN_UNKNOWN;
  for (guint i = 0; i < outline->n_collections; i++) {
    const TnCollection *collection = &outline->collections[i];
    if (!tn_selection_has_time(selection, collection->start_ns))
      continue;
    TnGc *gc = &self->items[self->n_items++];
    *gc = (TnGc){collection, .imbalance = NAN};
    gc->since_ns = i > 0 ? CLAMP(collection[-1].start_ns, 0, self->end_ns) + 1 : 0;
    gc->until_ns = MAX(collection->start_ns, gc->since_ns) + 1;
    for (TnDetail detail = 0; detail < TN_N_DETAILS; detail++)
      gc->details[detail] = TN_UNKNOWN;
    g_hash_table_insert(by_number, GUINT_TO_POINTER(collection->number), gc);
    has_own |= !collection->for_snapshot;
    if (!collection->for_snapshot)
      tn_accumulate_known(&self->pause_ns, collection->pause_ns);
  }
  if (!has_own)
    self->pause_ns = 0;
}

TnGcList *tn_gc_list_new(const TnQuery *query, GError **error) {
  g_autoptr(TnGcList) self = g_atomic_rc_box_new0(TnGcList);
  g_autoptr(GHashTable) by_number = g_hash_table_new(NULL, NULL);
  self->recording = tn_recording_ref(query->recording);
  tn_query_get_time_range(query, &self->start_ns, &self->end_ns);
  select_items(self, query->selection, by_number);
  gint64 first = G_MAXINT64, last = 0;
  for (guint i = 0; i < self->n_items; i++) {
    first = MIN(first, self->items[i].collection->number);
    last = MAX(last, self->items[i].collection->number);
  }
  if (!tn_recording_select(self->recording, load_details, by_number, query->cancellable, error,
                           "SELECT * FROM collection_details"
                           " WHERE process = ?1 AND number BETWEEN ?2 AND ?3",
                           "ll", first, last) ||
      !tn_recording_select(self->recording, load_imbalance, by_number, query->cancellable, error,
                           "SELECT max(promoted_bytes) / avg(promoted_bytes), number"
                           " FROM collection_heaps WHERE process = ?1 AND number BETWEEN ?2 AND ?3"
                           " GROUP BY number",
                           "ll", first, last))
    return NULL;
  return g_steal_pointer(&self);
}

TnTable *tn_gc_list_new_table(TnGcList *self, const TnColumn *columns, guint n_columns) {
  TnTable *table = tn_table_new(self->recording, columns, n_columns);
  tn_table_set_data(table, TABLE_KEY, g_atomic_rc_box_acquire(self),
                    (GDestroyNotify)tn_gc_list_unref);
  for (const TnGc *gc = self->items; gc < self->items + self->n_items; gc++) {
    if (tn_gc_reported_survivors(gc) && !gc->collection->for_snapshot) {
      tn_table_add_note(table, _("The runtime reported survivors to this recording, which makes "
                                 "pauses longer, above all in background collections. To measure "
                                 "pauses alone, sample allocations and take no snapshot."));
      break;
    }
  }
  return table;
}

TnGcList *tn_gc_list_from_table(const TnTable *table) {
  return g_atomic_rc_box_acquire(tn_table_get_data(table, TABLE_KEY));
}

gboolean tn_gc_reported_survivors(const TnGc *self) {
  return self->details[TN_DETAIL_SURVIVOR_RUNS] != TN_UNKNOWN;
}

int tn_gc_get_kind(const TnGc *self) {
  return self->collection->background ? TN_GC_KIND_BACKGROUND
                                      : CLAMP(self->collection->generation, 0, 2);
}

const char *tn_gc_kind_get_title(int kind) {
  static const char *const titles[TN_N_GC_KINDS] = {N_("Generation 0"), N_("Generation 1"),
                                                    N_("Generation 2, blocking"),
                                                    N_("Generation 2, background")};
  return _(titles[kind]);
}

gint64 tn_gc_get_phase_ns(const TnGc *self, TnPhase phase) {
  if (phase == TN_PHASE_SUSPENSION)
    return self->details[TN_DETAIL_SUSPENSION_NS];
  if (phase < TN_PHASE_BACKGROUND)
    return self->details[TN_DETAIL_MARK_NS + phase - TN_PHASE_MARK];
  gint64 rest_ns = self->collection->pause_ns;
  if (rest_ns == TN_UNKNOWN || self->collection->background != (phase == TN_PHASE_BACKGROUND))
    return TN_UNKNOWN;
  for (TnPhase each = 0; each < TN_PHASE_BACKGROUND; each++)
    rest_ns = MAX(rest_ns, 0) - MAX(tn_gc_get_phase_ns(self, each), 0);
  return MAX(rest_ns, 0);
}

TnPhase tn_gc_get_longest_phase(const TnGc *self) {
  TnPhase longest = TN_N_PHASES;
  gint64 longest_ns = 0;
  for (TnPhase phase = 0; phase < TN_N_PHASES; phase++) {
    gint64 time_ns = tn_gc_get_phase_ns(self, phase);
    if (time_ns > longest_ns) {
      longest = phase;
      longest_ns = time_ns;
    }
  }
  return longest;
}

const char *tn_phase_get_title(TnPhase phase) {
  static const char *const titles[TN_N_PHASES + 1] = {
      N_("waiting for threads to stop"),
      N_("marking from stacks"),
      N_("marking for finalizers"),
      N_("marking from handles and statics"),
      N_("marking from older generations"),
      N_("marking from dependent handles"),
      N_("other marking"),
      N_("planning"),
      N_("updating references"),
      N_("compacting"),
      N_("sweeping"),
      N_("background marking"),
      N_("other work"),
  };
  return titles[phase] != NULL ? _(titles[phase]) : NULL;
}

gint64 tn_gc_get_free_bytes(const TnGc *self) {
  gint64 total = TN_UNKNOWN;
  for (int i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
    tn_accumulate_known(&total, self->details[TN_DETAIL_FREE_BYTES + i]);
  return total;
}

char *tn_gc_dup_condemned_because(const TnGc *self) {
  /* By the bits of the runtime's gc_condemn_reason_condition. */
  static const char *const conditions[31] = {
      [1] = N_("the heap had to expand"),
      N_("memory load was high"),
      N_("memory load was very high"),
      N_("the young generations were short of space"),
      N_("few marked cards led to young objects"),
      N_("a young generation was fragmented"),
      N_("generation 2 was fragmented"),
      N_("generation 2 was fragmented and the young ones short of space"),
      N_("generation 2 was fragmented under high memory load"),
      N_("generation 2 was fragmented under very high memory load"),
      N_("generation 1 was at its largest"),
      N_("it was the last resort before running out of memory"),
      N_("the heap was too small for a background collection"),
      [15] = N_("a background collection was about to begin"),
      N_("generation 2 had nearly used its budget"),
      N_("a full collection would have freed little"),
      N_("provisional mode"),
      N_("provisional mode"),
      N_("provisional mode"),
      N_("the heap was near its hard limit"),
      N_("the large object heap was fragmented near the hard limit"),
      N_("large objects could be reclaimed near the hard limit"),
  };
  const TnCollection *collection = self->collection;
  const gint64 *details = self->details;
  if (details[TN_DETAIL_CONDITIONS] == TN_UNKNOWN)
    return collection->induced == 1 ? g_strdup(_("it was asked for")) : NULL;
  g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(4, NULL, TRUE);
  gint64 reason = details[TN_DETAIL_REASON_CODE];
  if (collection->induced == 1 && details[TN_DETAIL_ASKED_GENERATION] >= collection->generation)
    g_ptr_array_add(parts, _("it was asked for"));
  else if (reason == TN_REASON_LARGE_ALLOCATION && collection->generation == 2)
    g_ptr_array_add(parts, _("the large object heap had used its budget"));
  else if (details[TN_DETAIL_BUDGET_GENERATION] >= collection->generation)
    g_ptr_array_add(parts, _("it had used its budget"));
  for (gsize bit = 0; bit < G_N_ELEMENTS(conditions); bit++)
    if (details[TN_DETAIL_CONDITIONS] >> bit & 1 && conditions[bit] != NULL)
      g_ptr_array_add(parts, _(conditions[bit]));
  if (parts->len == 0 && details[TN_DETAIL_ASKED_GENERATION] < collection->generation)
    g_ptr_array_add(parts, _("it had not been collected for long"));
  return parts->len > 0 ? g_strjoinv("; ", (char **)parts->pdata) : NULL;
}

const char *tn_gc_get_compacted_because(const TnGc *self) {
  static const char *const reasons[] = {
      N_("the young generations were short of space"),
      N_("fragmentation was high"),
      N_("there were no gaps for new generations"),
      N_("compaction of the large object heap was asked for"),
      N_("it was the last resort before running out of memory"),
      N_("it was asked for"),
      N_("generation 0 was fragmented"),
      N_("memory load was high"),
      N_("fragmentation and memory load were high"),
      N_("fragmentation and memory load were very high"),
      N_("a region without collections was beginning"),
  };
  guint64 reason = self->details[TN_DETAIL_COMPACT_REASON];
  return reason < G_N_ELEMENTS(reasons) && self->details[TN_DETAIL_COMPACTING] == 1
             ? _(reasons[reason])
             : NULL;
}

gboolean tn_collection_is_overtaken(const TnCollection *self, const TnOutline *outline) {
  return self->background && self + 1 < outline->collections + outline->n_collections &&
         self[1].start_ns < self->end_ns;
}
