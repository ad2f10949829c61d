#include "readers/clr-events/gc-record.h"

#include <glib/gi18n.h>

#include "readers/clr-events/event-ids.h"

#define MAX_HEAPS 4096

typedef struct {
  gint64 before_bytes, after_bytes, promoted_bytes;
  gint64 last_mark_ns;
  gint64 mark_ns[TN_N_MARK_KINDS];
} Heap;

/* These words are stored, and scripts match on them. */
static const char *const reason_names[TN_N_REASONS] = {
    [TN_REASON_SMALL_ALLOCATION] = N_("small allocation"),
    [TN_REASON_INDUCED] = N_("induced"),
    [TN_REASON_LOW_MEMORY] = N_("low memory"),
    [TN_REASON_EMPTY] = N_("empty"),
    [TN_REASON_LARGE_ALLOCATION] = N_("large allocation"),
    [TN_REASON_SMALL_HEAP_FULL] = N_("small object heap full"),
    [TN_REASON_LARGE_HEAP_FULL] = N_("large object heap full"),
    [TN_REASON_INDUCED_NOT_FORCED] = N_("induced, not forced"),
    [TN_REASON_STRESS] = N_("stress"),
    [TN_REASON_LOW_MEMORY_BLOCKING] = N_("low memory, blocking"),
    [TN_REASON_INDUCED_COMPACTING] = N_("induced, compacting"),
    [TN_REASON_LOW_MEMORY_HOST] = N_("low memory in the host"),
    [TN_REASON_PROVISIONAL_FULL] = N_("provisional mode"),
    [TN_REASON_LOW_MEMORY_HOST_BLOCKING] = N_("low memory in the host, blocking"),
    [TN_REASON_TUNING_SMALL] = N_("tuning of the small object heap"),
    [TN_REASON_TUNING_LARGE] = N_("tuning of the large object heap"),
    [TN_REASON_TUNING_STEPPING] = N_("tuning step"),
    [TN_REASON_INDUCED_AGGRESSIVE] = N_("induced, aggressive"),
};

static void fill_unknown(gint64 *values, gsize count) {
  for (gsize i = 0; i < count; i++)
    values[i] = TN_UNKNOWN;
}

void tn_gc_record_open(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload) {
  enum { BLOCKING, BACKGROUND, FOREGROUND };
  GArray *heaps = self->heaps != NULL ? self->heaps : g_array_new(FALSE, FALSE, sizeof(Heap));
  *self = (TnGcRecord){tn_collection_unknown(), .heaps = g_array_set_size(heaps, 0), .open = TRUE};
  fill_unknown(self->details, TN_N_DETAILS);
  fill_unknown(self->objects_before_bytes, TN_N_COLLECTED_GENERATIONS);
  fill_unknown(self->objects_after_bytes, TN_N_COLLECTED_GENERATIONS);

  TnCollection *collection = &self->collection;
  collection->number = tn_payload_u32(payload);
  guint32 generation = event->version > 0 ? tn_payload_u32(payload) : 0;
  guint32 reason = tn_payload_u32(payload);
  guint32 type = event->version > 0 ? tn_payload_u32(payload) : BLOCKING;
  collection->generation = (int)MIN(generation, 2);
  collection->background = type == BACKGROUND;
  collection->reason = reason < TN_N_REASONS ? reason_names[reason] : NULL;
  collection->induced = reason == TN_REASON_INDUCED || reason == TN_REASON_INDUCED_NOT_FORCED ||
                        reason == TN_REASON_INDUCED_COMPACTING ||
                        reason == TN_REASON_INDUCED_AGGRESSIVE;
  collection->start_ns = event->time_ns;
  self->details[TN_DETAIL_NUMBER] = collection->number;
  self->details[TN_DETAIL_FOREGROUND] = type == FOREGROUND;
  self->details[TN_DETAIL_REASON_CODE] = reason;
}

void tn_gc_record_clear(TnGcRecord *self) {
  g_clear_pointer(&self->heaps, g_array_unref);
}

static Heap *get_heap(TnGcRecord *self, guint32 index, TnPayload *payload) {
  payload->overrun |= index >= MAX_HEAPS;
  if (payload->overrun)
    return NULL;
  while (self->heaps->len <= index) {
    Heap heap = {TN_UNKNOWN, TN_UNKNOWN, TN_UNKNOWN, self->collection.start_ns};
    fill_unknown(heap.mark_ns, TN_N_MARK_KINDS);
    g_array_append_val(self->heaps, heap);
  }
  return &g_array_index(self->heaps, Heap, index);
}

static void read_generation_stats(TnGcRecord *self, TnGeneration generation, TnPayload *payload) {
  TnCollection *collection = &self->collection;
  guint64 size = tn_payload_u64(payload), promoted = tn_payload_u64(payload);
  tn_accumulate(&collection->generation_after_bytes[generation], size);
  tn_accumulate(&collection->after_bytes, size);
  tn_accumulate(&self->details[TN_DETAIL_PROMOTED_BYTES + generation], promoted);
  tn_accumulate(&collection->promoted_bytes, promoted);
}

static void read_stats(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload) {
  payload->overrun |= event->size < (event->version >= 2 ? 110 : 92);
  if (self->has_stats || payload->overrun)
    return;
  self->has_stats = TRUE;
  for (TnGeneration generation = 0; generation <= TN_GENERATION_LARGE; generation++)
    read_generation_stats(self, generation, payload);
  tn_payload_skip(payload, 8);
  tn_accumulate(&self->details[TN_DETAIL_FINALIZABLE_OBJECTS], tn_payload_u64(payload));
  self->details[TN_DETAIL_PINNED_OBJECTS] = tn_payload_u32(payload);
  tn_payload_skip(payload, 4);
  self->details[TN_DETAIL_HANDLES] = tn_payload_u32(payload);
  if (event->version >= 2) {
    tn_payload_skip(payload, 2);
    read_generation_stats(self, TN_GENERATION_PINNED, payload);
  }
}

/* A heap reports each kind of root when it has marked all that those roots reach. */
static void read_mark(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload) {
  static const TnMarkKind kinds[] = {TN_MARK_STACK,     TN_MARK_FINALIZER, TN_MARK_HANDLE,
                                     TN_MARK_OLDER,     TN_MARK_HANDLE,    TN_MARK_OTHER,
                                     TN_MARK_DEPENDENT, TN_MARK_FINALIZER};
  guint32 index = tn_payload_u32(payload);
  tn_payload_skip(payload, 2);
  guint32 type =
      event->id == TN_CLR_MARK ? tn_payload_u32(payload) : (guint32)event->id - TN_CLR_MARK_STACK;
  Heap *heap = get_heap(self, index, payload);
  if (heap == NULL || event->time_ns < heap->last_mark_ns)
    return;
  tn_accumulate(&heap->mark_ns[type < G_N_ELEMENTS(kinds) ? kinds[type] : TN_MARK_OTHER],
                event->time_ns - heap->last_mark_ns);
  heap->last_mark_ns = event->time_ns;
}

/* `generations` holds two bits each: first asked for, final, out of budget, due by time. */
static void note_condemning(TnGcRecord *self, guint32 generations, guint32 conditions) {
  gint64 *details = self->details;
  details[TN_DETAIL_ASKED_GENERATION] = MAX(details[TN_DETAIL_ASKED_GENERATION], generations & 3);
  details[TN_DETAIL_BUDGET_GENERATION] =
      MAX(details[TN_DETAIL_BUDGET_GENERATION], generations >> 4 & 3);
  details[TN_DETAIL_CONDITIONS] = MAX(details[TN_DETAIL_CONDITIONS], 0) | conditions;
}

static void read_generation_history(TnGcRecord *self, Heap *heap, TnGeneration generation,
                                    const TnClrEvent *event, TnPayload *payload) {
  enum { BEFORE, LIST_BEFORE, GAPS_BEFORE, AFTER, LIST_AFTER, GAPS_AFTER, IN, PINNED, MOVABLE };
  guint64 sizes[10];
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
    sizes[i] = tn_payload_uint(payload, event->pointer_size);
  /* Some runtimes leave these zero for a generation that the collection did not touch. */
  if (sizes[AFTER] == 0 && self->collection.generation < 2 &&
      (int)generation > self->collection.generation + 1)
    memcpy(&sizes[AFTER], &sizes[BEFORE], 3 * sizeof *sizes);
  guint64 free_before = MIN(sizes[LIST_BEFORE] + sizes[GAPS_BEFORE], sizes[BEFORE]);
  guint64 free_after = MIN(sizes[LIST_AFTER] + sizes[GAPS_AFTER], sizes[AFTER]);

  tn_accumulate(&self->collection.generation_before_bytes[generation], sizes[BEFORE]);
  tn_accumulate(&self->collection.before_bytes, sizes[BEFORE]);
  tn_accumulate(&self->objects_before_bytes[generation], sizes[BEFORE] - free_before);
  tn_accumulate(&self->objects_after_bytes[generation], sizes[AFTER] - free_after);
  tn_accumulate(&self->details[TN_DETAIL_FREE_BYTES + generation], free_after);
  /* Version 2 has all survivors in the place of the pinned ones. */
  if (event->version > 2)
    tn_accumulate(&self->details[TN_DETAIL_PINNED_BYTES], sizes[PINNED]);
  if (generation == TN_GENERATION_PINNED && self->collection.generation == 2)
    tn_accumulate(&self->pinned_heap_survivor_bytes, sizes[PINNED] + sizes[MOVABLE]);
  tn_accumulate(&heap->before_bytes, sizes[BEFORE]);
  tn_accumulate(&heap->after_bytes, sizes[AFTER]);
  tn_accumulate(&heap->promoted_bytes, sizes[PINNED] + (event->version > 2 ? sizes[MOVABLE] : 0));
}

typedef struct {
  guint32 heap, generations, conditions, compact_reasons, n_entries;
  TnPayload entries;
} History;

/* As the private provider of .NET Framework 4.5 writes it. */
static History parse_history_2(TnPayload *payload, guint64 pointer_size) {
  History history = {.n_entries = 4, .entries = tn_payload_take(payload, 50 * pointer_size)};
  history.generations = tn_payload_u32(payload);
  history.conditions = tn_payload_u32(payload);
  tn_payload_skip(payload, 8);
  history.compact_reasons = tn_payload_u32(payload);
  history.heap = tn_payload_u32(payload);
  return history;
}

static History parse_history_3(TnPayload *payload, guint64 pointer_size) {
  History history;
  tn_payload_skip(payload, 2 + 6 * pointer_size + 4);
  history.generations = tn_payload_u32(payload);
  history.conditions = tn_payload_u32(payload);
  history.compact_reasons = tn_payload_u32(payload);
  tn_payload_skip(payload, 4);
  history.heap = tn_payload_u32(payload);
  tn_payload_skip(payload, pointer_size);
  history.n_entries = tn_payload_u32(payload);
  history.entries = tn_payload_take(payload, pointer_size * 10 * history.n_entries);
  return history;
}

static void read_heap_history(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload) {
  if (event->version < 2)
    return;
  History history =
      (event->version == 2 ? parse_history_2 : parse_history_3)(payload, event->pointer_size);
  Heap *heap = get_heap(self, history.heap, payload);
  if (heap == NULL || heap->before_bytes != TN_UNKNOWN)
    return;

  self->n_histories++;
  note_condemning(self, history.generations, history.conditions);
  if ((history.compact_reasons & G_MAXINT32) != 0)
    self->details[TN_DETAIL_COMPACT_REASON] = g_bit_nth_lsf(history.compact_reasons, -1);
  for (TnGeneration each = 0; each < MIN(history.n_entries, TN_N_COLLECTED_GENERATIONS); each++)
    read_generation_history(self, heap, each, event, &history.entries);
}

/* Five times for marking come first, then planning, then either sweeping or the two of moving. */
static void read_phase_times(TnGcRecord *self, TnPayload *payload) {
  guint32 count = tn_payload_u32(payload);
  if (count < 7 || tn_payload_left(payload) < (guint64)count * 4)
    return;
  tn_payload_skip(payload, 20);
  self->details[TN_DETAIL_PLAN_NS] = tn_payload_u32(payload) * (gint64)1000;
  self->details[count == 7 ? TN_DETAIL_SWEEP_NS : TN_DETAIL_RELOCATE_NS] =
      tn_payload_u32(payload) * (gint64)1000;
  if (count > 7)
    self->details[TN_DETAIL_COMPACT_NS] = tn_payload_u32(payload) * (gint64)1000;
}

static void read_global_history(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload) {
  enum { COMPACTION = 2 };
  tn_payload_skip(payload, 8);
  guint32 heaps = tn_payload_u32(payload);
  tn_payload_skip(payload, 12);
  guint32 mechanisms = tn_payload_u32(payload);
  if (payload->overrun)
    return;
  self->details[TN_DETAIL_HEAPS] = heaps;
  self->details[TN_DETAIL_COMPACTING] = (mechanisms & COMPACTION) != 0;
  if (event->version >= 2) {
    tn_payload_skip(payload, 6);
    guint32 load = tn_payload_u32(payload);
    self->details[TN_DETAIL_MEMORY_LOAD_PERCENT] = load != 0 ? load : TN_UNKNOWN;
  }
  if (event->version >= 3) {
    tn_payload_skip(payload, 4);
    note_condemning(self, 0, tn_payload_u32(payload));
  }
  if (event->version >= 4)
    read_phase_times(self, payload);
}

void tn_gc_record_feed(TnGcRecord *self, const TnClrEvent *event, TnPayload *payload) {
  if (event->id == TN_CLR_HEAP_STATS)
    read_stats(self, event, payload);
  else if (event->id == TN_CLR_PER_HEAP_HISTORY)
    read_heap_history(self, event, payload);
  else if (event->id == TN_CLR_GLOBAL_HISTORY)
    read_global_history(self, event, payload);
  else
    read_mark(self, event, payload);
}

/* Heaps wait for one another before the dependent handles, so for those the least time is the
 * one without the wait. */
static void sum_up_heaps(TnGcRecord *self, TnModel *model) {
  gint64 *mark_ns = &self->details[TN_DETAIL_MARK_NS];
  for (guint index = 0; index < self->heaps->len; index++) {
    const Heap *heap = &g_array_index(self->heaps, Heap, index);
    gint64 own_ns = TN_UNKNOWN;
    for (TnMarkKind kind = 0; kind < TN_N_MARK_KINDS; kind++) {
      if (heap->mark_ns[kind] == TN_UNKNOWN)
        continue;
      if (kind != TN_MARK_DEPENDENT)
        tn_accumulate(&own_ns, heap->mark_ns[kind]);
      if (mark_ns[kind] == TN_UNKNOWN ||
          (heap->mark_ns[kind] > mark_ns[kind]) == (kind != TN_MARK_DEPENDENT))
        mark_ns[kind] = heap->mark_ns[kind];
    }
    if (self->heaps->len > 1)
      tn_store_write(tn_model_get_store(model),
                     "INSERT INTO collection_heaps VALUES (?, ?, ?, ?, ?, ?, ?)", "iiillll",
                     tn_model_get_process(model), self->collection.number, index,
                     heap->before_bytes, heap->after_bytes, heap->promoted_bytes, own_ns);
  }
}

static void work_out_allocated(TnGcRecord *self, gint64 *left_bytes) {
  static const TnGeneration nurseries[] = {TN_GENERATION_0, TN_GENERATION_LARGE,
                                           TN_GENERATION_PINNED};
  for (gsize i = 0; i < G_N_ELEMENTS(nurseries); i++) {
    gint64 before = self->objects_before_bytes[nurseries[i]], *left = &left_bytes[nurseries[i]];
    gint64 *allocated = &self->details[TN_DETAIL_ALLOCATED_BYTES];
    /* A background collection leaves generation 0 for the next one to count, but for the dead
     * objects there that it turned into free space. */
    if (i == 0 && self->collection.background) {
      gint64 free_before = MAX(self->collection.generation_before_bytes[0], before) - before;
      if (before != TN_UNKNOWN)
        tn_accumulate(allocated, MAX(self->details[TN_DETAIL_FREE_BYTES] - free_before, 0));
      continue;
    }
    if (before != TN_UNKNOWN && *left != TN_UNKNOWN)
      tn_accumulate(allocated, MAX(before - *left, 0));
    *left = self->objects_after_bytes[nurseries[i]];
  }
}

void tn_gc_record_close(TnGcRecord *self, TnModel *model,
                        gint64 left_bytes[TN_N_COLLECTED_GENERATIONS]) {
  if (!self->open)
    return;
  self->open = FALSE;
  /* The statistics always give the pinned object heap no survivors; the histories have them. */
  if (self->details[TN_DETAIL_PROMOTED_BYTES + TN_GENERATION_PINNED] == 0) {
    self->details[TN_DETAIL_PROMOTED_BYTES + TN_GENERATION_PINNED] =
        self->pinned_heap_survivor_bytes;
    tn_accumulate(&self->collection.promoted_bytes, self->pinned_heap_survivor_bytes);
  }
  sum_up_heaps(self, model);
  work_out_allocated(self, left_bytes);
  tn_model_add_collection(model, &self->collection);
  tn_collection_details_write(tn_model_get_store(model), tn_model_get_process(model),
                              self->details);
}
