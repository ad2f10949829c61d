#include "readers/clr-log/log-heap.h"

#include <glib/gi18n.h>

#include "base/time-units.h"
#include "readers/clr-log/log-extension.h"

#define CLOCK_PERIOD_MS ((gint64)1 << 32)
#define MAX_TIME_MS (G_MAXINT64 / TN_NS_PER_MS / 2)
#define MAX_RANGE_BYTES ((guint64)1 << 48)
#define MAX_UNLOGGED_COLLECTIONS 1000000

enum { BOUNDS_START, BOUNDS_INDUCED, BOUNDS_GENERATION, BOUNDS_RANGES };
enum { RANGE_ADDRESS, RANGE_LENGTH, RANGE_RESERVED, RANGE_GENERATION, RANGE_FIELDS };

typedef struct {
  guint64 old_address;
  guint64 new_address;
  guint64 length_bytes;
} Run;

void tn_log_heap_init(TnLogHeap *self, TnLogDamage *damage, TnLogNames *names) {
  *self = (TnLogHeap){
      .model = damage->model,
      .damage = damage,
      .names = names,
      .watches_allocations = TRUE,
      .ranges = g_array_new(FALSE, FALSE, sizeof(TnHeapRange)),
      .reasons = g_string_chunk_new(256),
      .regions = tn_log_regions_new(damage->model),
      .loose_runs = g_array_new(FALSE, FALSE, sizeof(Run)),
  };
}

void tn_log_heap_clear(TnLogHeap *self) {
  g_array_unref(self->ranges);
  g_string_chunk_free(self->reasons);
  g_array_unref(self->loose_runs);
  g_clear_pointer(&self->regions, tn_log_regions_free);
  g_clear_pointer(&self->dump, tn_log_dump_free);
}

static gint64 get_time_ns(const TnLogHeap *self) {
  return self->time_ms * TN_NS_PER_MS;
}

static void set_clock(TnLogHeap *self, guint64 clock_ms) {
  if ((gint64)clock_ms < 0 && (gint64)clock_ms >= G_MININT32)
    clock_ms = (guint32)clock_ms;
  if (clock_ms > MAX_TIME_MS || self->time_ms > MAX_TIME_MS) {
    tn_log_damage_report_malformed(self->damage);
    return;
  }
  if (self->time_ms - (self->wrapped_ms + (gint64)clock_ms) > CLOCK_PERIOD_MS / 2)
    self->wrapped_ms += CLOCK_PERIOD_MS;
  self->time_ms = MAX(self->time_ms, self->wrapped_ms + (gint64)clock_ms);
  self->time_held = self->dump != NULL && self->n_open == 0;
  if (!self->time_held)
    tn_model_set_time(self->model, get_time_ns(self));
}

static void finish_dump(TnLogHeap *self, gboolean complete) {
  if (self->dump != NULL)
    tn_log_dump_finish(g_steal_pointer(&self->dump), complete, TN_UNKNOWN);
  if (self->time_held)
    tn_model_set_time(self->model, get_time_ns(self));
  self->time_held = FALSE;
}

static void apply_loose_runs(TnLogHeap *self, int generation, TnSweep sweep) {
  tn_model_begin_collection(self->model, generation);
  for (guint i = 0; i < self->loose_runs->len; i++) {
    const Run *run = &g_array_index(self->loose_runs, Run, i);
    tn_model_add_survivors(self->model, run->old_address, run->new_address, run->length_bytes);
  }
  tn_model_end_collection(self->model, sweep);
  g_array_set_size(self->loose_runs, 0);
}

static TnLogCollection *get_innermost(TnLogHeap *self) {
  return self->n_open > 0 ? &self->open[self->n_open - 1] : NULL;
}

static void end_in_model(TnLogHeap *self, TnLogCollection *collection, TnSweep sweep) {
  if (!collection->applied)
    tn_model_end_collection(self->model, sweep);
  collection->applied = TRUE;
}

/* Applies the moves of a collection whose end has not been seen. */
static void settle_moves(TnLogHeap *self) {
  TnLogCollection *innermost = get_innermost(self);
  if (innermost != NULL && innermost->moved)
    end_in_model(self, innermost, TN_SWEEP_NOTHING);
  if (self->loose_runs->len > 0)
    apply_loose_runs(self, 0, TN_SWEEP_NOTHING);
}

static void settle(TnLogHeap *self) {
  settle_moves(self);
  finish_dump(self, TRUE);
}

void tn_log_heap_prepare_allocation(TnLogHeap *self, guint64 address, guint64 size_bytes) {
  settle_moves(self);
  /* A debugger's export allocates each object in the middle of its dump, with no clock. */
  if (self->time_held)
    finish_dump(self, TRUE);
  if (self->n_open > 0 && self->open[0].figures.generation == 2 && !self->open[0].moved)
    self->open[0].figures.background = TRUE;
  if (self->regions != NULL)
    tn_log_regions_note_allocation(self->regions, address, size_bytes);
  self->watches_allocations = self->regions != NULL || self->dump != NULL;
}

void tn_log_heap_prepare_mark(TnLogHeap *self) {
  if (self->n_open == 0)
    settle(self);
}

static void add_survivors(TnLogHeap *self, Run run) {
  if (run.length_bytes > MAX_RANGE_BYTES ||
      MAX(run.old_address, run.new_address) > G_MAXUINT64 - run.length_bytes) {
    tn_log_damage_report_malformed(self->damage);
    return;
  }
  TnLogCollection *innermost = get_innermost(self);
  if (innermost != NULL && !innermost->applied) {
    tn_model_add_survivors(self->model, run.old_address, run.new_address, run.length_bytes);
    if (!innermost->described)
      innermost->figures.promoted_bytes =
          MIN(innermost->figures.promoted_bytes + run.length_bytes, MAX_RANGE_BYTES);
    innermost->moved |= run.old_address != run.new_address;
    return;
  }
  if (self->dump != NULL)
    settle(self);
  g_array_append_val(self->loose_runs, run);
  if (self->regions != NULL)
    tn_log_regions_note_survivors(self->regions, run.old_address, run.new_address,
                                  run.length_bytes);
}

/* Collections with `b` records */

static gboolean read_ranges(TnLogHeap *self, const TnLogRecord *record) {
  const guint64 *at = record->values + BOUNDS_RANGES, *end = record->values + record->n_values;
  guint64 total_bytes = 0;
  g_array_set_size(self->ranges, 0);
  for (; at < end && *at != TN_LOG_MISSING; at += RANGE_FIELDS) {
    if (end - at < RANGE_FIELDS)
      return FALSE;
    TnHeapRange range = {at[RANGE_ADDRESS], at[RANGE_LENGTH],
                         MAX(at[RANGE_LENGTH], at[RANGE_RESERVED]), at[RANGE_GENERATION]};
    if (range.reserved_bytes > MIN(MAX_RANGE_BYTES, G_MAXUINT64 - range.address) ||
        (total_bytes += range.used_bytes) > MAX_RANGE_BYTES)
      return FALSE;
    /* Runtimes newer than the format report their pinned heap as generation 4. */
    if (at[RANGE_GENERATION] > TN_GENERATION_PINNED) {
      tn_log_damage_report(self->damage, _("a range has a generation that does not exist"));
      range.generation = TN_GENERATION_2;
    }
    g_array_append_val(self->ranges, range);
  }
  return record->values[BOUNDS_GENERATION] <= TN_GENERATION_LARGE;
}

static void use_ranges(TnLogHeap *self, gint64 *total_bytes, gint64 *generation_bytes) {
  const TnHeapRange *ranges = (const TnHeapRange *)self->ranges->data;
  if (self->ranges->len == 0)
    return;
  *total_bytes = 0;
  memset(generation_bytes, 0, TN_N_COLLECTED_GENERATIONS * sizeof *generation_bytes);
  for (guint i = 0; i < self->ranges->len; i++) {
    generation_bytes[ranges[i].generation] += ranges[i].used_bytes;
    *total_bytes += ranges[i].used_bytes;
  }
}

static void set_model_ranges(TnLogHeap *self) {
  tn_model_set_heap_ranges(self->model, (const TnHeapRange *)self->ranges->data, self->ranges->len);
}

static TnCollection number_collection(TnLogHeap *self, int generation) {
  TnCollection figures = tn_collection_unknown();
  figures.number = ++self->n_collections;
  figures.generation = generation;
  figures.start_ns = get_time_ns(self);
  return figures;
}

static void abandon_innermost(TnLogHeap *self) {
  end_in_model(self, get_innermost(self), TN_SWEEP_NOTHING);
  self->n_open--;
}

static void start_collection(TnLogHeap *self, int generation, gboolean induced) {
  settle(self);
  TnLogCollection *outer = get_innermost(self);
  if (outer != NULL && (outer->applied || self->n_open == TN_LOG_MAX_OPEN_COLLECTIONS)) {
    tn_log_damage_report(self->damage, _("a collection starts before the last one has ended"));
    abandon_innermost(self);
  }
  if (self->n_open > 0)
    self->open[0].figures.background = TRUE;
  TnCollection figures = number_collection(self, generation);
  figures.induced = induced;
  figures.reason = induced ? "Induced" : NULL;
  figures.promoted_bytes = 0;
  use_ranges(self, &figures.before_bytes, figures.generation_before_bytes);
  self->open[self->n_open++] = (TnLogCollection){figures, self->ranges->len};
  set_model_ranges(self);
  tn_model_begin_collection(self->model, generation);
}

static void end_collection(TnLogHeap *self, int generation) {
  TnLogCollection *innermost = get_innermost(self);
  /* A log can start in the middle of a collection. */
  TnCollection figures =
      innermost != NULL ? innermost->figures : number_collection(self, generation);
  if (innermost == NULL || !innermost->described) {
    figures.end_ns = get_time_ns(self);
    if (innermost != NULL && !figures.background)
      figures.pause_ns = figures.end_ns - figures.start_ns;
    use_ranges(self, &figures.after_bytes, figures.generation_after_bytes);
  }
  if (innermost != NULL) {
    end_in_model(self, innermost, self->ranges->len > 0 ? TN_SWEEP_UNSPARED : TN_SWEEP_NOTHING);
    self->n_open--;
  }
  if (self->ranges->len > 0)
    set_model_ranges(self);
  tn_model_add_collection(self->model, &figures);
  settle(self);
}

static void apply_bounds(TnLogHeap *self, const TnLogRecord *record) {
  if (!read_ranges(self, record)) {
    tn_log_damage_report_malformed(self->damage);
    return;
  }
  g_clear_pointer(&self->regions, tn_log_regions_free);
  int generation = MIN(record->values[BOUNDS_GENERATION], TN_GENERATION_2);
  if (record->values[BOUNDS_START] != 0)
    start_collection(self, generation, record->values[BOUNDS_INDUCED] != 0);
  else
    end_collection(self, generation);
}

/* Collections with only a `g` */

static gboolean has_run_in_place(const TnLogHeap *self) {
  for (guint i = 0; i < self->loose_runs->len; i++) {
    const Run *run = &g_array_index(self->loose_runs, Run, i);
    if (run->old_address == run->new_address)
      return TRUE;
  }
  return FALSE;
}

/* How many collections of exactly each generation the running counts have gained. */
static gboolean count_new_collections(TnLogHeap *self, const guint64 *counts, guint64 *out_new) {
  guint64 n_older = 0;
  for (int generation = 2; generation >= 0; generation--) {
    guint64 gained = counts[generation] - MIN(counts[generation], self->counts[generation]);
    out_new[generation] = gained - MIN(gained, n_older);
    n_older = MAX(gained, n_older);
  }
  guint64 n_unlogged = n_older - (n_older > 0);
  if (n_unlogged > MAX_UNLOGGED_COLLECTIONS - self->n_unlogged)
    return FALSE;
  self->n_unlogged += n_unlogged;
  memcpy(self->counts, counts, sizeof self->counts);
  return TRUE;
}

static void apply_counts(TnLogHeap *self, const TnLogRecord *record) {
  guint64 n_new[3] = {1};
  gboolean bare = record->n_values == 0;
  if (!bare && (record->n_values < 3 || !count_new_collections(self, record->values, n_new))) {
    tn_log_damage_report_malformed(self->damage);
    return;
  }
  self->counts[0] += bare;
  for (int generation = 0; generation < 3; generation++) {
    for (guint64 i = 0; i < n_new[generation]; i++) {
      TnCollection figures = number_collection(self, generation);
      figures.end_ns = figures.start_ns;
      tn_model_add_collection(self->model, &figures);
    }
  }
  gboolean all_reported = bare && has_run_in_place(self);
  apply_loose_runs(self, n_new[2] > 0 ? 2 : n_new[1] > 0,
                   all_reported ? TN_SWEEP_UNSPARED : TN_SWEEP_NOTHING);
  if (!all_reported)
    tn_log_regions_note_collection(self->regions);
  finish_dump(self, TRUE);
}

static void add_to_dump(TnLogHeap *self, const TnLogRecord *record) {
  self->has_detailed_roots |= record->letter == 'e';
  if (record->letter == 'r' && self->has_detailed_roots)
    return;
  if (record->letter != 'o' && self->dump != NULL && tn_log_dump_has_objects(self->dump))
    settle(self);
  if (self->dump == NULL)
    self->dump = tn_log_dump_new(self->damage, self->names);
  tn_log_dump_add(self->dump, record);
}

void tn_log_heap_apply(TnLogHeap *self, const TnLogRecord *record) {
  const guint64 *values = record->values;
  self->watches_allocations = TRUE;
  switch (record->letter) {
  case 'i':
    set_clock(self, values[0]);
    break;
  case 'u':
    add_survivors(self, (Run){values[0], values[1], values[2]});
    break;
  case 'v':
    add_survivors(self, (Run){values[0], values[0], values[1]});
    break;
  case 'b':
    apply_bounds(self, record);
    break;
  case 'g':
    if (self->regions != NULL)
      apply_counts(self, record);
    break;
  default:
    add_to_dump(self, record);
  }
}

gboolean tn_log_heap_describe_collection(TnLogHeap *self, const gint64 *figures,
                                         const char *reason) {
  TnLogCollection *innermost = get_innermost(self);
  if (innermost == NULL)
    return FALSE;
  innermost->described = TRUE;
  tn_log_extension_unpack_collection(figures, &innermost->figures);
  innermost->figures.reason =
      *reason != '\0' ? g_string_chunk_insert_const(self->reasons, reason) : NULL;
  return TRUE;
}

void tn_log_heap_end_dump(TnLogHeap *self, gboolean complete, gint64 pause_ns) {
  if (self->dump == NULL)
    self->dump = tn_log_dump_new(self->damage, self->names);
  settle_moves(self);
  tn_log_dump_finish(g_steal_pointer(&self->dump), complete, pause_ns);
  settle(self);
}

gboolean tn_log_heap_is_whole(const TnLogHeap *self, const TnLogRecord *record) {
  if (record->letter == 'g')
    return record->n_values == 3 ? record->values[2] >= self->counts[2]
                                 : record->n_values == 0 && self->regions != NULL;
  return self->n_open > 0 && record->values[BOUNDS_START] == 0 &&
         record->n_values == BOUNDS_RANGES + RANGE_FIELDS * self->open[self->n_open - 1].n_ranges;
}

void tn_log_heap_finish(TnLogHeap *self, gboolean cut) {
  if (self->n_open > 0) {
    tn_model_note_loss(self->model, _("The log ends in the middle of a collection."));
    cut = TRUE;
  }
  while (self->n_open > 0)
    abandon_innermost(self);
  settle_moves(self);
  finish_dump(self, !cut);
}
