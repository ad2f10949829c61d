#include "analysis/population/timeline.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/gc/gc-list.h"
#include "analysis/population/population.h"
#include "analysis/population/tick-changes.h"
#include "base/order.h"

#define DATA_KEY "timeline"
#define MAX_SLICES 25
/* A tick that lasts longer than most, and than the coarsest clock of any source, went idle. */
#define BUSY_TICK_NS 16000000
/* Following large objects costs a scan. A run longer than this has collections close together. */
#define MAX_SCANNED_BYTES 1000000000

static GArray *new_points(guint reserved) {
  return g_array_sized_new(FALSE, FALSE, sizeof(TnCurvePoint), reserved);
}

static void add_point(GArray *points, gint64 time_ns, gint64 value) {
  if (time_ns != TN_UNKNOWN && value != TN_UNKNOWN)
    g_array_append_val(points, ((TnCurvePoint){time_ns, value}));
}

static int compare_points(gconstpointer first, gconstpointer second) {
  const TnCurvePoint *a = first;
  const TnCurvePoint *b = second;
  return TN_COMPARE(a->time_ns, b->time_ns);
}

/* Collections overlap when one is in the background. The sort is stable. */
static TnCurve *join_points(GArray *points) {
  g_array_sort(points, compare_points);
  return tn_curve_new(points, TN_CURVE_LINES);
}

static gint64 get_collection_end_ns(const TnCollection *collection) {
  return MAX(collection->start_ns, collection->end_ns);
}

/* Of all objects, the ticks themselves tell the bytes. */
static TnTickChange *read_changes(const TnOutline *outline) {
  TnTickChange *changes = g_atomic_rc_box_alloc0(outline->n_ticks * sizeof *changes);
  const TnTickInfo *ticks = outline->ticks;
  guint32 last = outline->n_ticks - 1;
  for (TnTick tick = 0; tick < last; tick++) {
    guint64 allocated = ticks[tick + 1].allocated_bytes - ticks[tick].allocated_bytes;
    changes[tick].allocated.amount = allocated;
    changes[tick + 1].freed_bytes = ticks[tick].heap_bytes + allocated - ticks[tick + 1].heap_bytes;
  }
  changes[last].allocated.amount =
      (guint64)MAX(outline->process.allocated_bytes, (gint64)ticks[last].allocated_bytes) -
      ticks[last].allocated_bytes;
  return changes;
}

static void follow_changes(TnTimeline *self, const TnTickChange *changes) {
  const TnOutline *outline = self->outline;
  GArray *heap = new_points(outline->n_ticks);
  GArray *allocated = new_points(outline->n_ticks + 1);
  guint64 allocated_bytes = 0;
  guint64 freed_bytes = 0;
  for (TnTick tick = 0; tick < outline->n_ticks; tick++) {
    add_point(allocated, outline->ticks[tick].time_ns, (gint64)allocated_bytes);
    allocated_bytes += changes[tick].allocated.amount;
    freed_bytes += tick > 0 ? changes[tick].freed_bytes : 0;
    if (self->heap_is_followed)
      add_point(heap, outline->ticks[tick].time_ns, (gint64)(allocated_bytes - freed_bytes));
  }
  add_point(allocated, self->end_ns, (gint64)allocated_bytes);
  self->allocated =
      tn_curve_new(allocated, MAX(BUSY_TICK_NS, 4 * self->end_ns / MAX(outline->n_ticks, 1)));
  self->heap = tn_curve_new(heap, TN_CURVE_STEPS);
}

static gboolean add_allocations(TnTimeline *self, const TnQuery *query, TnTimelineFlags flags,
                                GError **error) {
  g_autoptr(TnSelection) selection =
      tn_population_dup_for_run(query->selection, flags & TN_TIMELINE_RANGE_ONLY);
  self->allocated_is_narrowed = tn_population_is_narrowed(selection) ||
                                tn_selection_has(selection, TN_FACET_START_NS) ||
                                tn_selection_has(selection, TN_FACET_END_NS);
  self->allocated_is_estimated = !(self->outline->contents & TN_CONTENTS_ALLOCATIONS);
  self->heap_is_followed =
      !self->allocated_is_estimated && (self->outline->contents & TN_CONTENTS_SURVIVAL) &&
      (self->allocated_is_narrowed || tn_population_is_heap_whole(query->recording));
  self->heap_is_narrowed = self->heap_is_followed && self->allocated_is_narrowed;
  TnQuery whole = {query->recording, NULL, selection, query->cancellable};
  TnTickChange *changes = self->allocated_is_narrowed ? tn_tick_changes_open(&whole, error)
                                                      : read_changes(self->outline);
  if (changes == NULL)
    return FALSE;
  follow_changes(self, changes);
  g_atomic_rc_box_release(changes);
  if (!(flags & TN_TIMELINE_BY_TYPE) || !self->heap_is_followed)
    return TRUE;
  self->types = tn_type_curves_new(
      &whole, tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64), error);
  return self->types != NULL;
}

/* The heap grows between collections by what is allocated. */
static TnCurve *infer_allocations(const TnOutline *outline) {
  GArray *points = new_points(0);
  const TnCollection *previous = NULL;
  gint64 left_bytes = 0;
  guint64 total = 0;
  for (guint i = 0; i < outline->n_collections; i++) {
    const TnCollection *collection = &outline->collections[i];
    if (collection->before_bytes < 0 || collection->after_bytes < 0)
      continue;
    if (previous != NULL) {
      if (points->len == 0)
        add_point(points, previous->start_ns, 0);
      total += MAX(collection->before_bytes - left_bytes, 0);
      add_point(points, collection->start_ns, (gint64)total);
    }
    previous = collection;
    left_bytes = tn_collection_is_overtaken(collection, outline) ? collection->before_bytes
                                                                 : collection->after_bytes;
  }
  return join_points(points);
}

static TnCurve *join_heap_sizes(const TnOutline *outline) {
  GArray *points = new_points(0);
  for (guint i = 0; i < outline->n_collections; i++) {
    const TnCollection *collection = &outline->collections[i];
    add_point(points, collection->start_ns, collection->before_bytes);
    add_point(points, get_collection_end_ns(collection), collection->after_bytes);
  }
  gboolean has_collections = points->len > 0;
  for (guint i = 0; !has_collections && i < outline->n_snapshots; i++)
    add_point(points, outline->snapshots[i].time_ns, (gint64)outline->snapshots[i].bytes);
  return join_points(points);
}

/* The runtime's sizes include the free space between objects, which a followed heap does not. */
static double get_filled_share(const TnTimeline *self, const TnCollection *collection) {
  double sum = 0;
  for (guint i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
    sum += (double)MAX(collection->generation_after_bytes[i], 0);
  if (!self->heap_is_followed || sum == 0)
    return 1;
  double min = 0;
  double max = 0;
  double end_ns = (double)get_collection_end_ns(collection);
  tn_curve_get_extremes(self->heap, (double)collection->start_ns, end_ns + 16, &min, &max);
  return CLAMP(min / sum, 0, 1);
}

/* What is allocated straight into the large or the pinned heap, from a collection on. */
typedef struct {
  const TnOutline *outline;
  gint64 start_ns; /* G_MAXINT64 if nothing is known */
  GArray *sizes;   /* of TnCurvePoint */
  guint next;
} Arrivals;

static void note_arrivals(const TnFact *facts, gsize n_facts, gpointer data) {
  const Arrivals *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++)
    add_point(self->sizes, self->outline->ticks[fact->tick].time_ns, (gint64)fact->weight.amount);
}

static gint64 choose_scan_start_ns(const TnTimeline *self) {
  for (guint i = self->outline->n_collections; i-- > 0;) {
    gint64 previous_ns = i > 0 ? get_collection_end_ns(&self->outline->collections[i - 1]) : 0;
    if (tn_timeline_get_allocated_bytes(self, previous_ns, self->end_ns) > MAX_SCANNED_BYTES)
      return get_collection_end_ns(&self->outline->collections[i]);
  }
  return 0;
}

static gboolean find_arrivals(Arrivals *self, const TnTimeline *timeline, const TnQuery *query,
                              TnGeneration generation, GError **error) {
  self->start_ns = choose_scan_start_ns(timeline);
  g_autoptr(TnSelection) selection = tn_selection_new();
  tn_selection_set(selection, TN_FACET_START_NS, self->start_ns);
  tn_selection_set(selection, TN_FACET_GENERATION, generation);
  if (!tn_facts_scan_merged(&(TnQuery){query->recording, NULL, selection, query->cancellable},
                            TN_MEASURE_ALLOCATED, &(TnMerging){0}, note_arrivals, self, error))
    return FALSE;
  g_array_sort(self->sizes, compare_points);
  return TRUE;
}

/* Adds a step for each that comes before `end_ns`, and returns the size then. */
static gint64 add_arrivals(Arrivals *self, GArray *points, gint64 size, gint64 end_ns) {
  for (; self->next < self->sizes->len; self->next++) {
    const TnCurvePoint *arrival = &g_array_index(self->sizes, TnCurvePoint, self->next);
    if (arrival->time_ns >= end_ns)
      break;
    add_point(points, arrival->time_ns, size);
    tn_accumulate(&size, arrival->value);
    add_point(points, arrival->time_ns, size);
  }
  return size;
}

static TnCurve *join_generation_sizes(const TnTimeline *self, TnGeneration generation,
                                      Arrivals *arrivals) {
  GArray *points = new_points(0);
  gint64 reported = 0, shown = 0, previous_ns = 0;
  gboolean ever_used = arrivals->sizes->len > 0;
  if (self->heap_is_followed)
    add_point(points, 0, 0);
  for (guint i = 0; i < self->outline->n_collections; i++) {
    const TnCollection *collection = &self->outline->collections[i];
    gint64 before = collection->generation_before_bytes[generation];
    gint64 after = collection->generation_after_bytes[generation];
    gint64 end_ns = get_collection_end_ns(collection);
    if (after < 0)
      continue;
    if (previous_ns >= arrivals->start_ns) {
      shown = add_arrivals(arrivals, points, shown, end_ns);
      add_point(points, end_ns, shown);
    } else if (collection->background ? generation >= TN_GENERATION_LARGE && before >= 0
                                      : before >= 0 || points->len > 0) {
      if (generation >= TN_GENERATION_LARGE || !self->heap_is_followed)
        tn_accumulate(&shown, MAX(before, reported) - reported);
      add_point(points, collection->start_ns, shown);
      if (self->heap_is_followed)
        add_point(points, end_ns, shown);
    }
    reported = after;
    previous_ns = end_ns;
    shown = llround((double)after * get_filled_share(self, collection));
    ever_used |= after > 0;
    add_point(points, end_ns, shown);
  }
  add_arrivals(arrivals, points, shown, G_MAXINT64);
  if (!ever_used)
    g_array_set_size(points, 0);
  return join_points(points);
}

static gboolean add_generations(TnTimeline *self, const TnQuery *query, GError **error) {
  for (TnGeneration i = TN_GENERATION_1; i < TN_N_COLLECTED_GENERATIONS; i++) {
    g_autoptr(GArray) sizes = new_points(0);
    Arrivals arrivals = {self->outline, G_MAXINT64, sizes};
    if (self->heap_is_followed && i >= TN_GENERATION_LARGE &&
        !find_arrivals(&arrivals, self, query, i, error))
      return FALSE;
    self->generations[i] = join_generation_sizes(self, i, &arrivals);
  }
  return TRUE;
}

static void free_timeline(TnTimeline *self) {
  tn_curve_free(self->heap);
  tn_curve_free(self->allocated);
  g_clear_pointer(&self->types, tn_type_curves_free);
  for (guint i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
    tn_curve_free(self->generations[i]);
  g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTimeline, free_timeline)

static TnTimeline *new_timeline(const TnQuery *query, TnTimelineFlags flags, GError **error) {
  g_autoptr(TnTimeline) self = g_new0(TnTimeline, 1);
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  self->recording = query->recording;
  self->outline = outline;
  self->end_ns = tn_population_get_end_ns(outline);
  if (!(outline->contents & TN_CONTENTS_ANY_ALLOCATIONS)) {
    self->allocated = infer_allocations(outline);
    self->allocated_is_estimated = TRUE;
  } else if (!add_allocations(self, query, flags, error)) {
    return NULL;
  }
  if (self->heap == NULL)
    self->heap = join_heap_sizes(outline);
  if (self->heap != NULL && !self->heap_is_narrowed && self->types == NULL &&
      !add_generations(self, query, error))
    return NULL;
  return g_steal_pointer(&self);
}

static double get_allocated_before(const TnTimeline *self, gint64 time_ns) {
  if (self->outline->contents & TN_CONTENTS_ANY_ALLOCATIONS) {
    TnTick tick = tn_recording_find_tick(self->recording, time_ns);
    time_ns = tick < self->outline->n_ticks ? self->outline->ticks[tick].time_ns : self->end_ns;
  }
  return tn_curve_get_value(self->allocated, (double)time_ns);
}

gint64 tn_timeline_get_allocated_bytes(const TnTimeline *self, gint64 start_ns, gint64 end_ns) {
  return llround(get_allocated_before(self, end_ns) - get_allocated_before(self, start_ns));
}

gint64 tn_timeline_get_heap_bytes(const TnTimeline *self, gint64 time_ns) {
  if (self->heap == NULL || time_ns < tn_curve_get_start_ns(self->heap))
    return TN_UNKNOWN;
  return llround(tn_curve_get_value(self->heap, (double)time_ns - 0.5));
}

enum { START, END, HEAP, PEAK, ALLOCATED, COLLECTIONS, PAUSE = COLLECTIONS + 3, MARKS, N_COLUMNS };

static const TnColumn columns[N_COLUMNS] = {
    {"start_ms", N_("From"), TN_CELL_TIME, 0, TN_FACET_START_NS},
    {"end_ms", N_("To"), TN_CELL_TIME, 0, TN_FACET_END_NS},
    {"heap_bytes", N_("Heap at End"), TN_CELL_BYTES},
    {"peak_heap_bytes", N_("Peak Heap"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
    {"allocated_bytes", N_("Allocated"), TN_CELL_BYTES, TN_COLUMN_ESTIMATE},
    {"gen0_collections", N_("Gen 0"), TN_CELL_COUNT},
    {"gen1_collections", N_("Gen 1"), TN_CELL_COUNT},
    {"gen2_collections", N_("Gen 2"), TN_CELL_COUNT},
    {"pause_ms", N_("Pause"), TN_CELL_TIME},
    {"marks", N_("Marks"), TN_CELL_TEXTS},
};

static void count_collections(const TnOutline *outline, TnCell *cells) {
  for (guint i = COLLECTIONS; i <= PAUSE; i++)
    cells[i].integer = outline->contents & TN_CONTENTS_COLLECTIONS ? 0 : TN_UNKNOWN;
  for (guint i = 0; i < outline->n_collections; i++) {
    const TnCollection *collection = &outline->collections[i];
    if (collection->start_ns < cells[START].integer || collection->start_ns >= cells[END].integer ||
        cells[COLLECTIONS].integer == TN_UNKNOWN)
      continue;
    cells[COLLECTIONS + CLAMP(collection->generation, 0, 2)].integer++;
    if (collection->for_snapshot)
      continue;
    if (collection->pause_ns < 0 || cells[PAUSE].integer < 0 ||
        __builtin_add_overflow(cells[PAUSE].integer, collection->pause_ns, &cells[PAUSE].integer))
      cells[PAUSE].integer = TN_UNKNOWN;
  }
}

static gboolean is_all_paused(const TnTimeline *self, gint64 start_ns, gint64 end_ns) {
  TnTick first = MAX(tn_recording_find_tick(self->recording, start_ns + 1), 1) - 1;
  TnTick end = tn_recording_find_tick(self->recording, end_ns);
  return first < end && tn_outline_count_paused_ticks(self->outline, first, end) == end - first;
}

static void add_slice(const TnTimeline *self, gint64 start_ns, gint64 end_ns, TnTable *table) {
  g_autoptr(GPtrArray) marks = g_ptr_array_new();
  for (guint i = 0; i < self->outline->n_marks; i++) {
    const TnMark *mark = &self->outline->marks[i];
    if (mark->time_ns >= start_ns && mark->time_ns < end_ns)
      g_ptr_array_add(marks, (gpointer)mark->text);
  }
  g_ptr_array_add(marks, NULL);
  TnCell cells[N_COLUMNS] = {
      [START].integer = start_ns,
      [END].integer = end_ns,
      [HEAP].integer = tn_timeline_get_heap_bytes(self, end_ns),
      [PEAK].integer = TN_UNKNOWN,
      [ALLOCATED].integer = TN_UNKNOWN,
      [MARKS].texts = (const char *const *)marks->pdata,
  };
  if (cells[HEAP].integer != TN_UNKNOWN) {
    double min = 0;
    double max = 0;
    tn_curve_get_extremes(self->heap, (double)start_ns, (double)end_ns, &min, &max);
    cells[PEAK].integer = llround(max);
  }
  if (self->allocated != NULL && end_ns > tn_curve_get_start_ns(self->allocated) &&
      !is_all_paused(self, start_ns, end_ns))
    cells[ALLOCATED].integer = tn_timeline_get_allocated_bytes(self, start_ns, end_ns);
  count_collections(self->outline, cells);
  tn_table_add_row(table, cells);
}

static void add_notes(const TnTimeline *self, const TnQuery *query, TnTable *table) {
  if (self->allocated != NULL && self->allocated_is_estimated) {
    if (self->outline->contents & TN_CONTENTS_SAMPLED_ALLOCATIONS)
      tn_table_set_estimated(table);
    else
      tn_table_add_note(
          table, _("Allocated bytes are estimated from the heap's growth between collections."));
  }
  if (self->heap != NULL && !self->heap_is_followed)
    tn_table_add_note(table,
                      _("The heap's size is known at collections, and estimated between them."));
  if (self->heap != NULL && !self->heap_is_narrowed && tn_population_is_narrowed(query->selection))
    tn_table_add_note(
        table,
        _("This is the whole heap: the selected objects were not followed through collections."));
}

TnTable *tn_timeline_new_table(const TnQuery *query, TnTimelineFlags flags, GError **error) {
  TnTimeline *self = new_timeline(query, flags, error);
  if (self == NULL)
    return NULL;
  TnTable *table = tn_table_new(query->recording, columns, N_COLUMNS);
  tn_table_set_data(table, DATA_KEY, self, (GDestroyNotify)free_timeline);
  gint64 start_ns =
      CLAMP(tn_selection_get(query->selection, TN_FACET_START_NS, 0), 0, self->end_ns);
  gint64 end_ns =
      CLAMP(tn_selection_get(query->selection, TN_FACET_END_NS, self->end_ns), 0, self->end_ns);
  gint64 step_ns = tn_population_choose_step_ns(end_ns - start_ns, MAX_SLICES);
  while (start_ns < end_ns) {
    gint64 next_ns = (start_ns / step_ns + 1) * step_ns;
    /* The run's last nanosecond is no slice of its own. */
    next_ns = next_ns + 1 >= end_ns ? end_ns : next_ns;
    add_slice(self, start_ns, next_ns, table);
    start_ns = next_ns;
  }
  add_notes(self, query, table);
  if ((flags & TN_TIMELINE_BY_TYPE) && self->types == NULL)
    tn_table_add_note(table,
                      _("The heap can be coloured by type only if every allocation was recorded."));
  return table;
}

const TnTimeline *tn_timeline_from_table(const TnTable *table) {
  return tn_table_get_data(table, DATA_KEY);
}
