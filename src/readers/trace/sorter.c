#include "readers/trace/sorter.h"

#define MAX_HELD_BYTES ((gsize)1 << 30)

typedef struct {
  TnTraceEvent *events;
  gsize n_events, capacity, size;
  guint n_runs;
  guint8 bytes[];
} Batch;

typedef struct {
  gint64 time_ns; /* of `next` */
  guint64 serial;
  const TnTraceEvent *next, *end;
  Batch *batch;
} Run;

struct TnSorter {
  TnSorterEmit emit;
  gpointer data;
  GArray *heap; /* of runs, earliest first */
  Batch *open;
  guint64 n_runs;
  gsize held_bytes;
};

TnSorter *tn_sorter_new(TnSorterEmit emit, gpointer data) {
  return g_memdup2(&(TnSorter){emit, data, g_array_new(FALSE, FALSE, sizeof(Run))},
                   sizeof(TnSorter));
}

static gsize weigh(const Batch *batch) {
  return batch->size + batch->capacity * sizeof *batch->events;
}

static void release(TnSorter *self, Batch *batch) {
  if (--batch->n_runs > 0)
    return;
  self->held_bytes -= weigh(batch);
  g_free(batch->events);
  g_free(batch);
}

static gboolean precedes(const Run *run, const Run *other) {
  return run->time_ns != other->time_ns ? run->time_ns < other->time_ns
                                        : run->serial < other->serial;
}

static void push(TnSorter *self, Run run) {
  guint at = self->heap->len;
  Run *runs = &g_array_index(g_array_set_size(self->heap, at + 1), Run, 0);
  for (; at > 0 && precedes(&run, &runs[(at - 1) / 2]); at = (at - 1) / 2)
    runs[at] = runs[(at - 1) / 2];
  runs[at] = run;
}

static void replace_first(TnSorter *self, Run run) {
  Run *runs = &g_array_index(self->heap, Run, 0);
  guint at = 0;
  for (guint child = 1; child < self->heap->len; at = child, child = 2 * child + 1) {
    child += child + 1 < self->heap->len && precedes(&runs[child + 1], &runs[child]);
    if (!precedes(&runs[child], &run))
      break;
    runs[at] = runs[child];
  }
  runs[at] = run;
}

static void end_batch(TnSorter *self) {
  Batch *batch = g_steal_pointer(&self->open);
  if (batch == NULL)
    return;
  self->held_bytes += weigh(batch);
  const TnTraceEvent *events = batch->events;
  for (gsize start = 0, end; start < batch->n_events; start = end) {
    for (end = start + 1; end < batch->n_events && events[end].time_ns >= events[end - 1].time_ns;)
      end++;
    batch->n_runs++;
    push(self, (Run){events[start].time_ns, self->n_runs++, events + start, events + end, batch});
  }
  release(self, batch);
}

void tn_sorter_free(TnSorter *self) {
  end_batch(self);
  for (guint i = 0; i < self->heap->len; i++)
    release(self, g_array_index(self->heap, Run, i).batch);
  g_array_unref(self->heap);
  g_free(self);
}

guint8 *tn_sorter_begin_batch(TnSorter *self, gsize size) {
  end_batch(self);
  self->open = g_malloc(sizeof(Batch) + size);
  *self->open = (Batch){.size = size, .n_runs = 1};
  return self->open->bytes;
}

void tn_sorter_add(TnSorter *self, const TnTraceEvent *event) {
  Batch *batch = self->open;
  if (batch->n_events == batch->capacity) {
    batch->capacity = MAX(2 * batch->capacity, MIN(batch->size / 64 + 1, 2048));
    batch->events = g_renew(TnTraceEvent, batch->events, batch->capacity);
  }
  batch->events[batch->n_events++] = *event;
}

void tn_sorter_drain(TnSorter *self, gint64 time_ns) {
  end_batch(self);
  while (self->heap->len > 0) {
    Run run = g_array_index(self->heap, Run, 0);
    if (run.time_ns > time_ns && self->held_bytes < MAX_HELD_BYTES)
      break;
    self->emit(run.next++, self->data);
    if (run.next < run.end) {
      run.time_ns = run.next->time_ns;
    } else {
      release(self, run.batch);
      run = g_array_index(self->heap, Run, --self->heap->len);
    }
    replace_first(self, run);
  }
}
