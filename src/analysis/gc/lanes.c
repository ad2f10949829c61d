#include "analysis/gc/lanes.h"

#include <glib/gi18n.h>

#include "analysis/facts.h"
#include "analysis/gc/gc-list.h"
#include "base/order.h"

#define TABLE_KEY "lanes"
#define SLICE_NS 1000000
/* Samples and allocations are marked in at most so many slices of the selected time. */
#define MAX_SLICES 65536

typedef struct {
  TnLanes *lanes;
  const TnOutline *outline;
  gint64 thread; /* the system's id, or TN_UNKNOWN for all */
  gint64 slice_ns;
  guint8 **slices; /* a bit for each, by thread and kind */
  int kind;
  gboolean estimated;
} Loading;

static void clear_lane(gpointer data) {
  for (int kind = 0; kind < TN_N_LANE_KINDS; kind++)
    g_clear_pointer(&((TnLane *)data)->spans[kind], g_array_unref);
}

static void clear(gpointer data) {
  TnLanes *self = data;
  g_array_unref(self->lanes);
  clear_lane(&self->all);
  tn_recording_unref(self->recording);
}

void tn_lanes_unref(TnLanes *self) {
  g_atomic_rc_box_release_full(self, clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLanes, tn_lanes_unref)

TnLanes *tn_lanes_from_table(const TnTable *table) {
  return g_atomic_rc_box_acquire(tn_table_get_data(table, TABLE_KEY));
}

static void append(TnLane *lane, guint64 kind, TnThreadSpan span) {
  if (lane->spans[kind] == NULL)
    lane->spans[kind] = g_array_new(FALSE, FALSE, sizeof span);
  g_array_append_val(lane->spans[kind], span);
}

static gboolean load_spans(const TnBulkBlock *block, gpointer data, GError **error) {
  Loading *self = data;
  TnLanes *lanes = self->lanes;
  const guint64 n_subjects[TN_N_SPAN_KINDS] = {G_MAXUINT32, 1, lanes->names->n_types,
                                               lanes->names->n_functions};
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 kind = block->columns[TN_SPANS_KIND][i], thread = block->columns[TN_SPANS_THREAD][i];
    guint64 subject = block->columns[TN_SPANS_SUBJECT][i],
            stack = block->columns[TN_SPANS_STACK][i];
    gint64 end_ns = (gint64)(block->columns[TN_SPANS_END_NS][i] & G_MAXINT64);
    gint64 start_ns =
        end_ns - (gint64)MIN(block->columns[TN_SPANS_DURATION_NS][i], (guint64)end_ns);
    if (kind >= TN_N_SPAN_KINDS || thread >= self->outline->n_threads)
      continue;
    lanes->has_kind[kind] = TRUE;
    if (end_ns < lanes->start_ns || start_ns >= lanes->end_ns ||
        (kind != TN_SPAN_GC_PAUSE && self->thread != TN_UNKNOWN &&
         self->outline->threads[thread].os_id != self->thread))
      continue;
    TnLane *lane =
        kind == TN_SPAN_GC_PAUSE ? &lanes->all : &g_array_index(lanes->lanes, TnLane, thread);
    append(lane, kind,
           (TnThreadSpan){start_ns, end_ns, subject < n_subjects[kind] ? subject : 0,
                          stack < lanes->names->n_frames ? stack : 0});
    lane->counts[kind]++;
    tn_accumulate(&lane->times_ns[kind],
                  MIN(end_ns, lanes->end_ns) - MAX(start_ns, lanes->start_ns));
  }
  return TRUE;
}

static void mark_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  Loading *self = data;
  const TnNames *names = self->lanes->names;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    TnLane *lane = &g_array_index(self->lanes->lanes, TnLane, fact->thread);
    int kind = self->kind;
    if (kind == TN_SPAN_ALLOCATING) {
      lane->allocated_bytes += fact->weight.amount;
      self->estimated |= fact->weight.samples > 0;
    } else if (g_str_equal(tn_names_get_function(names, names->sites[fact->site].stack)->name,
                           TN_WAITING_FRAME)) {
      kind = TN_SPAN_WAITING;
    }
    lane->counts[kind] += fact->weight.count;
    if (kind == TN_SPAN_ALLOCATING && fact > facts && fact->tick == fact[-1].tick &&
        fact->thread == fact[-1].thread)
      continue;
    self->lanes->has_kind[kind] = TRUE;
    guint8 **bits = &self->slices[(gsize)fact->thread * TN_N_LANE_KINDS + kind];
    if (*bits == NULL)
      *bits = g_malloc0(MAX_SLICES / 8);
    gint64 time_ns = MAX(self->outline->ticks[fact->tick].time_ns, self->lanes->start_ns);
    gint64 slice = MIN((time_ns - self->lanes->start_ns) / self->slice_ns, MAX_SLICES - 1);
    (*bits)[slice / 8] |= 1 << slice % 8;
  }
}

/* Ticks are a little over a millisecond apart, so a gap of one slice does not end a span. */
static void turn_into_spans(const Loading *self, TnLane *lane, int kind, const guint8 *bits) {
  TnThreadSpan *last = NULL;
  for (gint64 slice = 0; slice < MAX_SLICES; slice++) {
    if (!(bits[slice / 8] >> slice % 8 & 1))
      continue;
    gint64 start_ns = self->lanes->start_ns + slice * self->slice_ns;
    if (last == NULL || start_ns > last->end_ns + SLICE_NS) {
      append(lane, kind, (TnThreadSpan){start_ns});
      last = &g_array_index(lane->spans[kind], TnThreadSpan, lane->spans[kind]->len - 1);
    }
    last->end_ns = start_ns + self->slice_ns;
  }
}

static gboolean load_facts(Loading *self, const TnQuery *query, GError **error) {
  TnContents contents = self->outline->contents;
  gsize n_slots = (gsize)self->outline->n_threads * TN_N_LANE_KINDS;
  self->slices = g_new0(guint8 *, n_slots);
  self->slice_ns = MAX(SLICE_NS, (self->lanes->end_ns - self->lanes->start_ns) / MAX_SLICES + 1);
  gboolean *has_kind = self->lanes->has_kind;
  has_kind[TN_SPAN_ALLOCATING] = (contents & TN_CONTENTS_ANY_ALLOCATIONS) != 0;
  has_kind[TN_SPAN_RUNNING] = (contents & TN_CONTENTS_CPU_SAMPLES) != 0;
  self->kind = TN_SPAN_ALLOCATING;
  gboolean done =
      !has_kind[TN_SPAN_ALLOCATING] ||
      tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED, &(TnMerging){0}, mark_facts, self, error);
  self->kind = TN_SPAN_RUNNING;
  done = done && (!has_kind[TN_SPAN_RUNNING] ||
                  tn_facts_scan(query, TN_MEASURE_CPU_SAMPLES, mark_facts, self, error));
  for (gsize i = 0; i < n_slots; i++) {
    if (self->slices[i] != NULL)
      turn_into_spans(self, &g_array_index(self->lanes->lanes, TnLane, i / TN_N_LANE_KINDS),
                      (int)(i % TN_N_LANE_KINDS), self->slices[i]);
    g_free(self->slices[i]);
  }
  g_free(self->slices);
  return done;
}

/* -1 if it did nothing. */
static double get_busy_ns(const TnLane *lane) {
  double busy_ns = -1;
  for (int kind = 0; kind < TN_N_LANE_KINDS; kind++) {
    for (guint i = 0; lane->spans[kind] != NULL && i < lane->spans[kind]->len; i++) {
      const TnThreadSpan *span = &g_array_index(lane->spans[kind], TnThreadSpan, i);
      busy_ns = MAX(busy_ns, 0) + (kind != TN_SPAN_WAITING ? span->end_ns - span->start_ns : 0);
    }
  }
  return busy_ns;
}

static int compare_lanes(gconstpointer a, gconstpointer b, gpointer busy_ns) {
  double first = ((double *)busy_ns)[((const TnLane *)a)->thread];
  double second = ((double *)busy_ns)[((const TnLane *)b)->thread];
  return TN_COMPARE(second, first);
}

static void put_busiest_first(GArray *lanes) {
  g_autofree double *busy_ns = g_new(double, lanes->len);
  guint n_busy = 0;
  for (guint thread = 0; thread < lanes->len; thread++) {
    g_array_index(lanes, TnLane, thread).thread = thread;
    busy_ns[thread] = get_busy_ns(&g_array_index(lanes, TnLane, thread));
    n_busy += busy_ns[thread] >= 0;
  }
  g_array_sort_with_data(lanes, compare_lanes, busy_ns);
  g_array_set_size(lanes, n_busy);
}

/* A trace does not say which events were asked for, so a kind that never occurs is unknown. */
static TnTable *new_table(TnLanes *self, const TnOutline *outline) {
  static const TnColumn columns[] = {
      {"thread", N_("Thread"), TN_CELL_ID, 0, TN_FACET_THREAD},
      {"name", N_("Name"), TN_CELL_TEXT},
      {"allocated_bytes", N_("Allocated"), TN_CELL_BYTES, TN_COLUMN_ESTIMATE},
      {"samples", N_("Samples"), TN_CELL_COUNT},
      {"waiting_samples", N_("Native or Waiting"), TN_CELL_COUNT},
      {"contentions", N_("Lock Waits"), TN_CELL_COUNT},
      {"contention_ms", N_("Waited"), TN_CELL_TIME},
      {"exceptions", N_("Exceptions"), TN_CELL_COUNT},
      {"compilations", N_("Compiled"), TN_CELL_COUNT},
      {"compilation_ms", N_("Compiling"), TN_CELL_TIME},
  };
  static const int kinds[] = {[2] = TN_SPAN_ALLOCATING, TN_SPAN_RUNNING,    TN_SPAN_WAITING,
                              TN_SPAN_CONTENTION,       TN_SPAN_CONTENTION, TN_SPAN_EXCEPTION,
                              TN_SPAN_COMPILATION,      TN_SPAN_COMPILATION};
  TnTable *table = tn_table_new(self->recording, columns, G_N_ELEMENTS(columns));
  for (guint column = 2; column < G_N_ELEMENTS(columns); column++)
    if (!self->has_kind[kinds[column]])
      tn_table_set_column_flags(table, column, TN_COLUMN_DETAIL);
  for (guint i = 0; i < self->lanes->len; i++) {
    const TnLane *lane = &g_array_index(self->lanes, TnLane, i);
    const TnThread *thread = &outline->threads[lane->thread];
    TnCell cells[G_N_ELEMENTS(columns)] = {{.integer = thread->os_id}, {.text = thread->name}};
    for (guint column = 2; column < G_N_ELEMENTS(columns); column++) {
      int kind = kinds[column];
      cells[column].integer = !self->has_kind[kind]        ? TN_UNKNOWN
                              : kind == TN_SPAN_ALLOCATING ? (gint64)lane->allocated_bytes
                              : columns[column].kind == TN_CELL_COUNT ? (gint64)lane->counts[kind]
                                                                      : lane->times_ns[kind];
    }
    tn_table_add_row(table, cells);
  }
  tn_table_set_data(table, TABLE_KEY, g_atomic_rc_box_acquire(self),
                    (GDestroyNotify)tn_lanes_unref);
  return table;
}

TnTable *tn_lanes_new_table(const TnQuery *query, GError **error) {
  g_autoptr(TnLanes) self = g_atomic_rc_box_new0(TnLanes);
  Loading loading = {self, tn_recording_get_outline(query->recording),
                     tn_selection_get(query->selection, TN_FACET_THREAD, TN_UNKNOWN)};
  self->recording = tn_recording_ref(query->recording);
  self->lanes = g_array_new(FALSE, TRUE, sizeof(TnLane));
  g_array_set_clear_func(g_array_set_size(self->lanes, loading.outline->n_threads), clear_lane);
  tn_query_get_time_range(query, &self->start_ns, &self->end_ns);
  self->names = tn_recording_get_names(query->recording, error);
  if (self->names == NULL ||
      !tn_recording_check_length(query->recording, &tn_table_thread_spans, error) ||
      !tn_bulk_scan(query->recording, &tn_table_thread_spans, 0, TN_BULK_ALL_COLUMNS, load_spans,
                    &loading, query->cancellable, error) ||
      !load_facts(&loading, query, error))
    return NULL;
  put_busiest_first(self->lanes);
  TnTable *table = new_table(self, loading.outline);
  if (loading.estimated)
    tn_table_set_estimated(table);
  return table;
}
