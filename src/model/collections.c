/* Applies a collection to the live table. Its cost follows the objects that were condemned. */
#include "model/model-private.h"

#include "base/order.h"

/* Rows of heap ranges are kept to this many, and one more for each 64 KiB allocated. */
#define FREE_RANGE_ROWS 200000

typedef struct {
  guint64 start;
  guint64 end;
  guint64 shift; /* new address less old, modulo 2^64 */
} Run;

typedef struct {
  int generation;
  TnRangeMap *ranges;
  GArray *runs;
  gboolean sorted;
} Collection;

typedef struct {
  guint64 address;
  guint32 cohort;
  guint16 small_size;
} Arrival;

typedef struct {
  TnModel *model;
  TnRangeMap *ranges;
  const Run *run; /* the first that ends after the addresses visited so far */
  const Run *runs_end;
  gboolean condemned;
  Arrival *arrivals;
  gsize n_arrivals, arrival_capacity;
} Sweep;

static void free_collection(gpointer data) {
  Collection *collection = data;
  g_rc_box_release(collection->ranges);
  g_array_unref(collection->runs);
  g_free(collection);
}

void tn_model_init_collections(TnModel *self) {
  self->ranges = tn_range_map_new(NULL, 0);
  self->open_collections = g_ptr_array_new_with_free_func(free_collection);
}

void tn_model_clear_collections(TnModel *self) {
  g_ptr_array_unref(self->open_collections);
  g_rc_box_release(self->ranges);
}

void tn_model_set_heap_ranges(TnModel *self, const TnHeapRange *ranges, gsize n_ranges) {
  g_rc_box_release(self->ranges);
  self->ranges = tn_range_map_new(ranges, n_ranges);
  self->ranges_written = FALSE;
}

/* Call as a tick begins. */
void tn_model_write_ranges(TnModel *self, gboolean always) {
  if (self->ranges_written ||
      (!always && self->n_range_rows > FREE_RANGE_ROWS + (self->allocated_bytes >> 16)))
    return;
  for (gsize i = 0; i < self->ranges->n_ranges; i++) {
    const TnHeapRange *range = &self->ranges->ranges[i];
    tn_bulk_writer_append(self->range_rows,
                          (guint64[]){self->tick, range->address, range->used_bytes,
                                      range->reserved_bytes, range->generation});
  }
  self->n_range_rows += self->ranges->n_ranges;
  self->ranges_written = TRUE;
}

void tn_model_begin_collection(TnModel *self, int generation) {
  tn_model_open_tick(self);
  Collection *collection = g_new(Collection, 1);
  *collection = (Collection){generation, g_rc_box_acquire(self->ranges),
                             g_array_new(FALSE, FALSE, sizeof(Run)), TRUE};
  g_ptr_array_add(self->open_collections, collection);
}

static Collection *get_innermost(TnModel *self) {
  GPtrArray *open = self->open_collections;
  return open->len > 0 ? open->pdata[open->len - 1] : NULL;
}

void tn_model_add_survivors(TnModel *self, guint64 old_address, guint64 new_address,
                            guint64 length_bytes) {
  Collection *collection = get_innermost(self);
  if (collection == NULL)
    return;
  length_bytes = MIN(length_bytes, G_MAXUINT64 - MAX(old_address, new_address));
  Run run = {old_address, old_address + length_bytes, new_address - old_address};
  GArray *runs = collection->runs;
  if (runs->len > 0 && g_array_index(runs, Run, runs->len - 1).start > run.start)
    collection->sorted = FALSE;
  g_array_append_val(runs, run);
}

static int compare_runs(gconstpointer left, gconstpointer right) {
  const Run *a = left, *b = right;
  return TN_COMPARE(a->start, b->start);
}

/* One that would reach past the last address dies instead. */
static void move_entries(Sweep *sweep, guint64 base, const TnLiveEntry *first,
                         const TnLiveEntry *end) {
  TnModel *model = sweep->model;
  gsize needed = sweep->n_arrivals + (end - first);
  if (needed > sweep->arrival_capacity)
    sweep->arrivals = g_renew(Arrival, sweep->arrivals, sweep->arrival_capacity = 2 * needed);
  const TnLiveEntry *entry = first;
  for (; entry < end; entry++) {
    guint64 address = base + entry->offset + sweep->run->shift;
    if (address + tn_model_get_object_size(model, entry) <= address)
      break;
    sweep->arrivals[sweep->n_arrivals++] = (Arrival){address, entry->cohort, entry->small_size};
  }
  tn_model_note_moves(model, sweep->ranges, base, first, entry);
  if (entry < end)
    tn_model_note_deaths(model, sweep->ranges, base, entry, end);
}

/* Takes the entries in stretches that share a fate. */
static guint sweep_entries(guint64 base, TnLiveEntry *entries, guint n_entries, gpointer data) {
  Sweep *sweep = data;
  guint n_kept = 0;
  const TnLiveEntry *end = entries + n_entries;
  for (const TnLiveEntry *first = entries, *next; first < end; first = next) {
    guint64 address = base + first->offset;
    while (sweep->run < sweep->runs_end && sweep->run->end <= address)
      sweep->run++;
    const Run *run = sweep->run < sweep->runs_end ? sweep->run : NULL;
    gboolean survives = run != NULL && run->start <= address;
    guint64 end_offset = run == NULL ? G_MAXUINT64 : (survives ? run->end : run->start) - base;
    for (next = first; next < end && next->offset < end_offset; next++)
      __builtin_prefetch(&sweep->model->cohorts[next->cohort]);
    if (survives ? run->shift == 0 : !sweep->condemned) {
      memmove(entries + n_kept, first, (next - first) * sizeof *first);
      n_kept += next - first;
    } else if (survives) {
      move_entries(sweep, base, first, next);
    } else {
      tn_model_note_deaths(sweep->model, sweep->ranges, base, first, next);
    }
  }
  return n_kept;
}

/* Outside the condemned addresses only what moves is visited. */
static void sweep_spared(Sweep *sweep, guint64 start, guint64 end) {
  sweep->condemned = FALSE;
  for (const Run *run = sweep->run; run < sweep->runs_end && run->start < end; run++)
    if (run->shift != 0)
      tn_live_table_visit(&sweep->model->live, MAX(run->start, start), MIN(run->end, end),
                          sweep_entries, sweep);
  while (sweep->run < sweep->runs_end && sweep->run->end <= end)
    sweep->run++;
}

static void sweep_span(Sweep *sweep, guint64 start, guint64 end, gboolean condemned) {
  if (!condemned) {
    sweep_spared(sweep, start, end);
    return;
  }
  sweep->condemned = TRUE;
  tn_live_table_visit(&sweep->model->live, start, end, sweep_entries, sweep);
}

static gboolean is_collected(const Collection *collection, TnGeneration generation) {
  return generation < TN_GENERATION_FROZEN &&
         (int)MIN(generation, TN_GENERATION_2) <= collection->generation;
}

static void sweep_heap(Sweep *sweep, const Collection *collection, TnSweep kind) {
  gboolean between_condemned = kind == TN_SWEEP_UNSPARED;
  guint64 done = 0;
  for (gsize i = 0; kind != TN_SWEEP_NOTHING && i < collection->ranges->n_ranges; i++) {
    const TnHeapRange *range = &collection->ranges->ranges[i];
    gboolean condemned = is_collected(collection, range->generation);
    if (condemned == between_condemned)
      continue;
    sweep_span(sweep, done, range->address, between_condemned);
    done = range->address + (condemned ? range->reserved_bytes : range->used_bytes);
    sweep_span(sweep, range->address, done, condemned);
  }
  sweep_span(sweep, done, G_MAXUINT64, between_condemned);
}

void tn_model_end_collection(TnModel *self, TnSweep kind) {
  Collection *collection = get_innermost(self);
  if (collection == NULL)
    return;
  if (!collection->sorted)
    g_array_sort(collection->runs, compare_runs);
  const Run *runs = (const Run *)collection->runs->data;
  Sweep sweep = {self, collection->ranges, runs, runs + collection->runs->len};
  sweep_heap(&sweep, collection, kind);
  tn_model_write_moves(self);

  for (gsize i = 0; i < sweep.n_arrivals; i++) {
    const Arrival *arrival = &sweep.arrivals[i];
    TnLiveEntry entry = {.cohort = arrival->cohort, .small_size = arrival->small_size};
    tn_live_table_place(&self->live, arrival->address, tn_model_get_object_size(self, &entry),
                        arrival->cohort, self->tick + 1);
  }
  g_free(sweep.arrivals);
  tn_model_open_tick(self);
  if (collection->generation >= 1)
    self->promoted_before[1] = self->promoted_before[0];
  self->promoted_before[0] = self->tick;
  self->unmapped_is_frozen = kind == TN_SWEEP_CONDEMNED;
  g_ptr_array_remove_index(self->open_collections, self->open_collections->len - 1);
}

TnCollection tn_collection_unknown(void) {
  TnCollection collection = {
      .induced = TN_UNKNOWN,
      .start_ns = TN_UNKNOWN,
      .end_ns = TN_UNKNOWN,
      .pause_ns = TN_UNKNOWN,
      .before_bytes = TN_UNKNOWN,
      .after_bytes = TN_UNKNOWN,
      .promoted_bytes = TN_UNKNOWN,
  };
  for (int i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
    collection.generation_before_bytes[i] = collection.generation_after_bytes[i] = TN_UNKNOWN;
  return collection;
}

void tn_model_add_collection(TnModel *self, const TnCollection *collection) {
  const gint64 *before = collection->generation_before_bytes;
  const gint64 *after = collection->generation_after_bytes;
  self->contents |= TN_CONTENTS_COLLECTIONS;
  tn_store_write(self->store,
                 "INSERT INTO collections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
                 " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 "iliilsillllllllllllllll", self->process, (gint64)collection->number,
                 collection->generation, collection->background, collection->induced,
                 collection->reason, collection->for_snapshot, collection->start_ns,
                 collection->end_ns, collection->pause_ns, collection->before_bytes,
                 collection->after_bytes, collection->promoted_bytes, before[0], before[1],
                 before[2], before[3], before[4], after[0], after[1], after[2], after[3], after[4]);
}
