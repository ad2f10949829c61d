#include "readers/clr-events/gc-tracker.h"

#include "readers/clr-events/event-ids.h"

enum { SUSPEND_FOR_BACKGROUND_GC = 6 };

/* A thread announces a suspension before it has the lock, so several can be waiting at once. */
#define MAX_SUSPENSIONS 8

typedef struct {
  gboolean used;
  TnThreadId thread;
  guint32 reason;
  gint64 start_ns;
  gint64 stopped_ns; /* TN_UNKNOWN until every thread has stopped */
  gint64 paid_ns;    /* the pause up to here is already some collection's */
  TnGcRecord *payer;
} Suspension;

struct TnGcTracker {
  TnModel *model;
  TnSpanWriter *spans;
  TnGcRecord blocking, background;
  Suspension suspensions[MAX_SUSPENSIONS];
  Suspension *held; /* the one that has the runtime stopped */
  gint64 restarted_ns;
  gint64 last_number;
  gint64 left_bytes[TN_N_COLLECTED_GENERATIONS];
  TnThreadId trigger_thread;
  TnStackId trigger_stack;
  gboolean forcing;
};

TnGcTracker *tn_gc_tracker_new(TnModel *model, TnSpanWriter *spans) {
  TnGcTracker *self = g_new0(TnGcTracker, 1);
  self->model = model;
  self->spans = spans;
  self->last_number = TN_UNKNOWN;
  return self;
}

static void close_record(TnGcTracker *self, TnGcRecord *record) {
  for (Suspension *each = self->suspensions; each < self->suspensions + MAX_SUSPENSIONS; each++)
    if (each->payer == record)
      each->payer = NULL;
  tn_gc_record_close(record, self->model, self->left_bytes);
}

void tn_gc_tracker_free(TnGcTracker *self) {
  close_record(self, &self->blocking);
  close_record(self, &self->background);
  tn_gc_record_clear(&self->blocking);
  tn_gc_record_clear(&self->background);
  g_free(self);
}

void tn_gc_tracker_set_forcing(TnGcTracker *self, gboolean forcing) {
  self->forcing = forcing;
}

TnCollection *tn_gc_tracker_get_blocking(TnGcTracker *self) {
  return self->blocking.open ? &self->blocking.collection : NULL;
}

gint64 tn_gc_tracker_get_pause_start(TnGcTracker *self) {
  return self->held != NULL ? self->held->start_ns : TN_UNKNOWN;
}

static Suspension *find_suspension(TnGcTracker *self, TnThreadId thread) {
  for (Suspension *each = self->suspensions; each < self->suspensions + MAX_SUSPENSIONS; each++)
    if (each->used && each->thread == thread)
      return each;
  return NULL;
}

static void begin_suspension(TnGcTracker *self, const TnClrEvent *event, TnPayload *payload) {
  Suspension *slot = find_suspension(self, event->thread);
  if (slot == NULL) {
    slot = self->suspensions;
    for (Suspension *each = slot; each < self->suspensions + MAX_SUSPENSIONS; each++)
      if (slot->used && (!each->used || each->start_ns < slot->start_ns))
        slot = each;
  }
  if (self->held == slot)
    self->held = NULL;
  *slot = (Suspension){TRUE,           event->thread, tn_payload_u16(payload),
                       event->time_ns, TN_UNKNOWN,    event->time_ns};
}

/* Gives the unpaid part of a pause to the collection that it is for. Time that lies in an earlier
 * pause too is not counted twice. */
static void pay(TnGcTracker *self, Suspension *suspension, gint64 now_ns) {
  TnGcRecord *payer = suspension->payer;
  if (payer == NULL)
    return;
  gint64 from_ns = MIN(MAX(suspension->paid_ns, self->restarted_ns), now_ns);
  tn_accumulate(&payer->collection.pause_ns, now_ns - from_ns);
  if (suspension->stopped_ns != TN_UNKNOWN)
    tn_accumulate(&payer->details[TN_DETAIL_SUSPENSION_NS],
                  MAX(suspension->stopped_ns - from_ns, 0));
  tn_span_writer_add(self->spans, TN_SPAN_GC_PAUSE, suspension->thread, from_ns, now_ns,
                     payer->collection.number, 0);
  suspension->paid_ns = self->restarted_ns = now_ns;
}

static void end_suspending(TnGcTracker *self, const TnClrEvent *event) {
  self->held = find_suspension(self, event->thread);
  if (self->held == NULL)
    return;
  self->held->stopped_ns = event->time_ns;
  if (self->held->reason == SUSPEND_FOR_BACKGROUND_GC && self->background.open)
    self->held->payer = &self->background;
}

static void restart(TnGcTracker *self, const TnClrEvent *event) {
  Suspension *suspension = find_suspension(self, event->thread);
  if (suspension == NULL)
    suspension = self->held;
  if (suspension != NULL) {
    pay(self, suspension, event->time_ns);
    if (suspension->payer == &self->blocking && self->blocking.has_stats)
      close_record(self, &self->blocking);
    *suspension = (Suspension){0};
  }
  if (suspension == self->held)
    self->held = NULL;
}

static void start_collection(TnGcTracker *self, const TnClrEvent *event, TnPayload *payload) {
  TnPayload ahead = *payload;
  gint64 number = tn_payload_u32(&ahead);
  tn_payload_skip(&ahead, event->version > 0 ? 8 : 4);
  gboolean background = event->version > 0 && tn_payload_u32(&ahead) == 1;
  payload->overrun = ahead.overrun;
  /* .NET Framework 4.5 announces each collection in two versions. */
  if (ahead.overrun || number == self->last_number)
    return;
  /* What was allocated before the first collection seen is known only if that is the first. */
  if (number != (self->last_number == TN_UNKNOWN ? 1 : self->last_number + 1))
    for (gsize i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
      self->left_bytes[i] = TN_UNKNOWN;
  self->last_number = number;

  /* One pause can hold two: a young collection as a background one begins, or a full collection
   * after a provisional one. */
  if (self->held != NULL)
    pay(self, self->held, event->time_ns);
  close_record(self, &self->blocking);
  if (background || self->background.has_stats)
    close_record(self, &self->background);

  TnGcRecord *record = background ? &self->background : &self->blocking;
  tn_gc_record_open(record, event, payload);
  TnCollection *collection = &record->collection;
  collection->for_snapshot =
      self->forcing && collection->induced && !background && collection->generation == 2;
  if (self->trigger_thread != 0) {
    record->details[TN_DETAIL_THREAD] = self->trigger_thread;
    record->details[TN_DETAIL_STACK] = self->trigger_stack != 0 ? self->trigger_stack : TN_UNKNOWN;
  }
  self->trigger_thread = 0;
  if (self->held != NULL)
    self->held->payer = record;
  tn_model_declare(self->model, TN_CONTENTS_COLLECTIONS);
}

static void end_collection(TnGcTracker *self, const TnClrEvent *event, TnPayload *payload) {
  guint32 number = tn_payload_u32(payload);
  guint16 generation = tn_payload_u16(payload);
  TnGcRecord *record = self->background.open && self->background.collection.number == number
                           ? &self->background
                           : &self->blocking;
  if (!record->open || record->collection.number != number || payload->overrun)
    return;
  record->collection.end_ns = event->time_ns;
  record->collection.generation = MIN(generation, 2);

  /* When the runtime cannot start its background thread, it does all the work in the first pause.
   */
  if (record == &self->background && self->held != NULL && self->held->payer == record &&
      self->held->reason != SUSPEND_FOR_BACKGROUND_GC) {
    close_record(self, &self->blocking);
    TnGcRecord closed = self->blocking;
    self->blocking = self->background;
    self->background = closed;
    self->blocking.collection.background = FALSE;
    self->held->payer = &self->blocking;
  }
}

/* A background collection's statistics come after its last pause, and with server GC its
 * histories come after those. */
static void add_figures(TnGcTracker *self, const TnClrEvent *event, TnPayload *payload) {
  TnGcRecord *record = self->blocking.open && (!self->blocking.has_stats || !self->background.open)
                           ? &self->blocking
                           : &self->background;
  if (!record->open)
    return;
  tn_gc_record_feed(record, event, payload);
  if (record == &self->background && record->has_stats &&
      record->n_histories == record->details[TN_DETAIL_HEAPS])
    close_record(self, record);
}

static void count_survivor_runs(TnGcTracker *self, TnPayload *payload) {
  tn_payload_skip(payload, 4);
  if (self->held != NULL && self->held->payer != NULL)
    tn_accumulate(&self->held->payer->details[TN_DETAIL_SURVIVOR_RUNS], tn_payload_u32(payload));
}

void tn_gc_tracker_feed(TnGcTracker *self, const TnClrEvent *event, TnPayload *payload) {
  switch (event->id) {
  case TN_CLR_GC_TRIGGERED:
    self->trigger_thread = event->thread;
    self->trigger_stack = event->stack;
    break;
  case TN_CLR_SUSPEND_BEGIN:
    begin_suspension(self, event, payload);
    break;
  case TN_CLR_SUSPEND_END:
    end_suspending(self, event);
    break;
  case TN_CLR_RESTART_END:
    restart(self, event);
    break;
  case TN_CLR_GC_START:
    start_collection(self, event, payload);
    break;
  case TN_CLR_GC_END:
    end_collection(self, event, payload);
    break;
  case TN_CLR_SURVIVING_RANGES:
  case TN_CLR_MOVED_RANGES:
    count_survivor_runs(self, payload);
    break;
  case TN_CLR_HEAP_STATS:
  case TN_CLR_MARK:
  case TN_CLR_MARK_STACK:
  case TN_CLR_MARK_FINALIZER_QUEUE:
  case TN_CLR_MARK_HANDLES:
  case TN_CLR_MARK_OLDER:
  case TN_CLR_PER_HEAP_HISTORY:
  case TN_CLR_GLOBAL_HISTORY:
    add_figures(self, event, payload);
    break;
  default:
    break;
  }
}
