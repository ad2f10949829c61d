#include "profiler/events.h"

#include "profiler/allocations.h"
#include "profiler/calls/gather.h"
#include "profiler/core/catalog.h"
#include "profiler/core/output.h"
#include "profiler/core/thread.h"
#include "profiler/event-providers.h"
#include "profiler/managed-event-source.h"
#include "profiler/recorder.h"
#include "profiler/snapshot.h"

enum { FIRST_VERSION_WITH_SAMPLING = 10 };

static uint32_t sample_event; /* 0 unless allocations are sampled */
static uint64_t keywords;
static _Atomic uint64_t heap_bytes;

bool tn_events_start(const TnSettings *settings) {
  /* The heap dump keyword costs nothing until a collection is forced for diagnosis. */
  keywords = TN_KEYWORD_GC | TN_KEYWORD_HEAP_DUMP | TN_KEYWORD_SIGNATURE;
  sample_event = 0;
  if (settings->allocations == TN_RECORD_ALLOCATIONS_EXACT)
    keywords |= TN_KEYWORD_HANDLES | TN_KEYWORD_SURVIVAL;
  if (settings->allocations == TN_RECORD_ALLOCATIONS_SAMPLED)
    sample_event = tn_clr_major_version >= FIRST_VERSION_WITH_SAMPLING ? TN_EVENT_ALLOCATION_SAMPLED
                                                                       : TN_EVENT_ALLOCATION_TICK;
  if (sample_event == TN_EVENT_ALLOCATION_SAMPLED)
    keywords |= TN_KEYWORD_ALLOCATION_SAMPLING;
  if (settings->snapshot_at_exit) /* By then it is too late to start a session. */
    keywords |= TN_KEYWORD_LOADER | TN_KEYWORD_SURVIVAL;
  tn_snapshot_reset();
  return tn_event_providers_enable(keywords, settings->providers);
}

bool tn_events_follow_objects(void) {
  return tn_event_providers_add_keyword(TN_KEYWORD_SURVIVAL);
}

void tn_events_hide_from_managed_code(void) {
  tn_managed_event_source_ignore(keywords, TN_KEYWORD_SURVIVAL);
}

uint64_t tn_events_get_heap_bytes(void) {
  return heap_bytes;
}

static void note_heap_stats(const TnEvent *event) {
  enum { SIZE_STRIDE = 16, PINNED_HEAP_OFFSET = 94 };
  uint64_t total = tn_event_get(event, PINNED_HEAP_OFFSET, 8);
  for (size_t generation = 0; generation < 4; generation++)
    total += tn_event_get(event, generation * SIZE_STRIDE, 8);
  heap_bytes = total;
  tn_recorder_note_heap_size(total);
}

/* What is written beside an event. */
typedef struct {
  TnSampleOrigin origin;
  bool counts_twice;
} Annotation;

/* Large objects are few, and nearly all sampled, so none of them is dropped. */
static bool describe_sample(const TnEvent *event, Annotation *out) {
  enum { SMALL_OBJECT_HEAP = 0 };
  if (event->id != sample_event)
    return false;
  bool is_tick = event->id == TN_EVENT_ALLOCATION_TICK;
  unsigned count = tn_allocations_describe_sample(
      tn_event_get(event, is_tick ? 18 : 6, 8),
      tn_event_get(event, is_tick ? 4 : 0, 4) == SMALL_OBJECT_HEAP, &out->origin);
  out->counts_twice = count == 2;
  return count > 0;
}

static void write_finalization(uint32_t recording, const TnEvent *event, uint64_t time_ns) {
  uint64_t address = tn_event_get(event, 8, 8);
  if (address == 0 || !tn_catalog_lock(recording))
    return;
  uint32_t type = tn_catalog_get_type(tn_event_get(event, 0, 8)).id;
  tn_output_write(TN_RECORD_FINALIZATION,
                  TN_NUMBERS(time_ns, tn_os_get_thread_id(), type,
                             tn_object_measure_words((TnObject)address), address),
                  NULL, 0);
  tn_catalog_unlock();
}

/* Unless it returns false, it leaves the catalog locked. */
static bool lock_with_caller(uint32_t recording, bool walks, uint32_t *stack) {
  TnThread *thread = walks ? tn_thread_get(recording) : NULL;
  if (thread != NULL)
    tn_walk_take_unmarked(&thread->handle_walk, __builtin_frame_address(0));
  if (!tn_catalog_lock(recording))
    return false;
  *stack = thread != NULL ? tn_walk_name(&thread->handle_walk).stack : 0;
  return true;
}

/* Who called GC.Collect: the event comes on that thread, which has suspended the others unless the
 * collector has threads of its own. A collection that an allocation triggers has nobody to blame.
 */
static void describe_trigger(uint32_t recording, const TnEvent *event, uint32_t *stack) {
  enum { INDUCED = 1, NOT_FORCED = 7, COMPACTING = 10, AGGRESSIVE = 17 };
  uint64_t reason = tn_event_get(event, 0, 4);
  bool is_asked_for =
      reason == INDUCED || reason == NOT_FORCED || reason == COMPACTING || reason == AGGRESSIVE;
  if (is_asked_for && !tn_snapshot_is_wanted() && lock_with_caller(recording, true, stack))
    tn_catalog_unlock();
}

static void write_handle(uint32_t recording, const TnEvent *event, uint64_t time_ns) {
  bool is_set = event->id == TN_EVENT_SET_HANDLE;
  uint32_t stack = 0;
  if (!lock_with_caller(recording, is_set && !tn_snapshot_is_runtime_suspended(), &stack))
    return;
  tn_output_write(is_set ? TN_RECORD_HANDLE_SET : TN_RECORD_HANDLE_FREE,
                  TN_NUMBERS(time_ns, tn_os_get_thread_id(), stack, tn_event_get(event, 0, 8)),
                  NULL, 0);
  tn_catalog_unlock();
}

/* Returns whether the event is also to be written as it is. */
static bool handle_runtime_event(uint32_t recording, const TnEvent *event, uint64_t time_ns,
                                 Annotation *annotation) {
  if (tn_snapshot_handle_event(event, time_ns))
    return false;
  switch (event->id) {
  case TN_EVENT_FINALIZE_OBJECT:
    write_finalization(recording, event, time_ns);
    return false;
  case TN_EVENT_SET_HANDLE:
  case TN_EVENT_DESTROY_HANDLE:
    write_handle(recording, event, time_ns);
    return false;
  case TN_EVENT_GC_TRIGGERED:
    describe_trigger(recording, event, &annotation->origin.stack);
    return true;
  case TN_EVENT_DOMAIN_UNLOAD:
    /* The last word before the runtime closes its event sessions, and so the last chance. */
    tn_recorder_note_exit();
    return true;
  case TN_EVENT_ALLOCATION_TICK:
  case TN_EVENT_ALLOCATION_SAMPLED:
    return describe_sample(event, annotation);
  case TN_EVENT_SUSPEND_END:
    /* The reader must have every object before it hears which of them moved. */
    tn_output_lock();
    tn_threads_gather();
    tn_calls_gather_if_due();
    tn_output_unlock();
    return true;
  case TN_EVENT_HEAP_STATS:
    note_heap_stats(event);
    return true;
  default:
    return true;
  }
}

/* A program that a signal is ending does not run again after its last snapshot. The runtime will
 * therefore not report the end of the pause, which has the same fields as the `restart`. */
static void finish_in_pause(const TnEvent *restart, uint32_t version) {
  tn_output_write(TN_RECORD_EVENT,
                  TN_NUMBERS(tn_output_get_time_ns(), tn_os_get_thread_id(),
                             TN_JOURNAL_PROVIDER_RUNTIME, TN_EVENT_RESTART_END, version, 0, 0),
                  restart->payload, restart->size);
  tn_recorder_finish();
}

TnResult tn_events_on_event(void *self, uintptr_t provider, uint32_t id, uint32_t version,
                            uint32_t metadata_size, const uint8_t *metadata, uint32_t size,
                            const uint8_t *payload) {
  const TnEvent event = {id, size > 0 ? payload : (const uint8_t *)"", size};
  uint32_t recording = tn_recorder_get_current();
  uint64_t time_ns = tn_output_get_time_ns();
  uint32_t provider_id = TN_JOURNAL_PROVIDER_RUNTIME;
  Annotation annotation = {0};
  if (recording == 0 || size > TN_MAX_EVENT_SIZE)
    return TN_S_OK;
  if (tn_event_providers_is_runtime(provider)) {
    if (!handle_runtime_event(recording, &event, time_ns, &annotation))
      return TN_S_OK;
  } else {
    if (!tn_catalog_lock(recording))
      return TN_S_OK;
    provider_id = tn_event_providers_define(provider, &event, version, metadata, metadata_size);
    tn_catalog_unlock();
  }
  tn_output_write(annotation.counts_twice ? TN_RECORD_DOUBLED_SAMPLE : TN_RECORD_EVENT,
                  TN_NUMBERS(time_ns, tn_os_get_thread_id(), provider_id, id, version,
                             annotation.origin.type, annotation.origin.stack),
                  event.payload, size);
  if (id == TN_EVENT_RESTART_BEGIN && provider_id == TN_JOURNAL_PROVIDER_RUNTIME &&
      tn_recorder_is_ending() && tn_snapshot_is_taken())
    finish_in_pause(&event, version);
  return TN_S_OK;
}
