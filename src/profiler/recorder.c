#include "profiler/recorder.h"

#include "base/time-units.h"
#include "profiler/allocations.h"
#include "profiler/calls/calls.h"
#include "profiler/calls/gather.h"
#include "profiler/code.h"
#include "profiler/core-library.h"
#include "profiler/core/catalog.h"
#include "profiler/core/output.h"
#include "profiler/core/thread.h"
#include "profiler/destination.h"
#include "profiler/event-providers.h"
#include "profiler/events.h"
#include "profiler/unseen-allocations.h"

#include <limits.h>
#include <stdio.h>

enum { MAX_EXIT_WAIT_MS = 60000, REFUSAL_WAIT_MS = 1000 };

static struct {
  atomic_uint current;
  uint32_t count;
  bool allows_exact;
  atomic_bool watches_core_library;
  TnSettings settings;
  atomic_bool paused;
  uint64_t snapshot_count;
  uint64_t last_timed_snapshot_ms;
  _Atomic uint64_t heap_limit_bytes; /* 0 once it has been passed */
  atomic_bool wants_snapshot;

  /* Not while starting, when the control thread may itself be waiting for the one that exits. */
  atomic_bool awaits_exit;
  atomic_bool wants_exit_snapshot;
  atomic_bool is_ending; /* The control thread has seen a held signal. */
} recorder;

static void forget_after_fork(void) {
  tn_calls_state = TN_CALLS_ABSENT;
  recorder.current = 0;
  tn_allocations_switch(0, false);
  tn_output_forget_after_fork();
}

static bool set_event_mask(bool recording) {
  uint32_t low = recorder.allows_exact ? TN_ENABLE_OBJECT_ALLOCATED : 0;
  uint32_t high = 0;
  if (recording) {
    low |= TN_MONITOR_MODULE_LOADS | TN_MONITOR_THREADS | TN_ENABLE_STACK_SNAPSHOT;
    high |= TN_HIGH_MONITOR_DYNAMIC_UNLOADS | TN_HIGH_MONITOR_EVENT_PIPE;
  }
  if (recording && recorder.settings.allocations == TN_RECORD_ALLOCATIONS_EXACT)
    low |= TN_MONITOR_OBJECT_ALLOCATED | TN_MONITOR_JIT_COMPILATION;
  if (recorder.watches_core_library)
    low |= TN_MONITOR_MODULE_LOADS | TN_MONITOR_CACHE_SEARCHES;
  if (recording && recorder.settings.calls)
    low |= TN_CALLS_EVENT_MASK;
  return TN_CALL(tn_clr, set_event_mask, low, high) >= 0;
}

static void change_core_library(void) {
  if (recorder.current != 0)
    tn_events_hide_from_managed_code();
  if (recorder.allows_exact)
    tn_unseen_allocations_prevent();
}

/* Without exact allocations there is only one, and watching costs something for every method. */
void tn_recorder_note_changed_method(void) {
  if (!recorder.allows_exact && atomic_exchange(&recorder.watches_core_library, false))
    set_event_mask(recorder.current != 0);
}

void tn_recorder_init(bool at_launch, bool allows_exact) {
  recorder.watches_core_library = at_launch;
  if (at_launch)
    tn_core_library_await(change_core_library);
  recorder.allows_exact = allows_exact;
  tn_os_call_after_fork(forget_after_fork);
  set_event_mask(false);
}

static void write_runtime_version(void) {
  uint16_t major = 0;
  uint16_t minor = 0;
  uint16_t build = 0;
  TN_CALL(tn_clr, get_runtime_information, NULL, NULL, &major, &minor, &build, NULL, 0, NULL, NULL);
  char text[32];
  (void)snprintf(text, sizeof text, ".NET %u.%u.%u", major, minor, build);
  tn_output_write_property("runtime", text);
}

static void set_current(uint32_t recording) {
  tn_allocations_switch(0, false);
  recorder.current = 0;
  tn_catalog_reset(recording);
  tn_threads_reset(recording);
  recorder.current = recording;
}

static void write_failure(const char *reason) {
  tn_output_write(TN_RECORD_FAILURE, NULL, 0, reason, strlen(reason));
  tn_output_close(false);
  tn_output_wait_until_sent(REFUSAL_WAIT_MS);
}

void tn_recorder_refuse(TnOsStream stream, const char *reason) {
  if (tn_destination_begin_journal(stream))
    write_failure(reason);
}

bool tn_recorder_start(const TnSettings *settings, TnOsStream stream, bool at_launch) {
  if (!tn_destination_begin_journal(stream))
    return false;
  recorder.settings = *settings;
  recorder.settings.calls &= at_launch;
  if (settings->allocations == TN_RECORD_ALLOCATIONS_EXACT && !recorder.allows_exact)
    recorder.settings.allocations = TN_RECORD_ALLOCATIONS_SAMPLED;
  recorder.snapshot_count = recorder.last_timed_snapshot_ms = 0;
  recorder.heap_limit_bytes = settings->snapshot_heap_bytes;
  recorder.wants_snapshot = recorder.paused = recorder.awaits_exit = false;
  /* Events are ignored until the recording is current, so a failure comes right after the start. */
  if (!set_event_mask(true) || !tn_events_start(&recorder.settings)) {
    set_event_mask(false);
    write_failure("The runtime refused to send its events to the profiler.");
    return false;
  }
  tn_output_write(TN_RECORD_MODE, TN_NUMBERS(recorder.settings.allocations, at_launch), NULL, 0);
  if (recorder.settings.allocations != TN_RECORD_ALLOCATIONS_EXACT && !recorder.settings.calls)
    tn_output_send_seldom();
  write_runtime_version();
  set_current(++recorder.count);
  tn_code_write_loaded_modules(recorder.current);
  if (recorder.settings.calls)
    tn_calls_start(&recorder.settings, recorder.current);
  tn_recorder_set_paused(settings->paused);
  tn_calls_switch(settings->paused ? TN_CALLS_OFF : TN_CALLS_ON);
  recorder.awaits_exit = settings->snapshot_at_exit;
  return true;
}

static void close_journal(void) {
  tn_calls_switch(TN_CALLS_ABSENT);
  tn_allocations_switch(0, false);
  tn_allocations_write_counts();
  tn_output_close(true);
}

void tn_recorder_stop(void) {
  close_journal();
  set_current(0);
  tn_event_providers_disable();
  set_event_mask(false);
}

/* The program should be dead by now, and must not go on with its work while a slow reader catches
 * up. This has a thread of its own, since a runtime may never come to a halt. */
static void *keep_program_still(void *unused) {
  bool is_suspended = false;
  for (; tn_os_is_ending_held(); tn_os_sleep(1))
    is_suspended = is_suspended || TN_CALL(tn_clr, suspend_runtime) >= 0;
  if (is_suspended)
    TN_CALL(tn_clr, resume_runtime);
  return NULL;
}

void tn_recorder_finish(void) {
  if (tn_os_is_ending_held())
    tn_os_start_thread("tenure-ending", keep_program_still);
  tn_os_control_remove();
  if (atomic_exchange(&recorder.current, 0) != 0)
    close_journal();
  tn_output_wait_until_sent(MAX_EXIT_WAIT_MS);
  tn_os_release_ending();
}

void tn_recorder_set_paused(bool paused) {
  if (paused)
    tn_allocations_switch(0, false);
  if (atomic_exchange(&recorder.paused, paused) != paused) {
    tn_output_gather();
    tn_output_write(TN_RECORD_PAUSE, TN_NUMBERS(tn_output_get_time_ns(), paused), NULL, 0);
  }
  if (!paused)
    tn_allocations_switch(recorder.current, recorder.settings.check_stacks);
}

void tn_recorder_mark(const char *text) {
  tn_output_lock();
  tn_calls_gather();
  tn_threads_gather();
  tn_output_write_locked(TN_RECORD_MARK, TN_NUMBERS(tn_output_get_time_ns()), text, strlen(text));
  tn_output_unlock();
  tn_output_send_now();
}

bool tn_recorder_take_snapshot(TnSnapshotResult *out) {
  bool taken = tn_events_follow_objects() &&
               tn_snapshot_take(recorder.current, recorder.settings.string_values, out) &&
               tn_output_is_alive();
  tn_output_send_now();
  recorder.snapshot_count += taken;
  return taken;
}

uint64_t tn_recorder_get_snapshot_count(void) {
  return recorder.snapshot_count;
}

static int get_timer_ms(void) {
  uint64_t interval_ms = recorder.settings.snapshot_interval_ms;
  if (recorder.current == 0 || interval_ms == 0)
    return -1;
  uint64_t elapsed_ms = tn_output_get_time_ns() / TN_NS_PER_MS - recorder.last_timed_snapshot_ms;
  uint64_t left_ms = elapsed_ms < interval_ms ? interval_ms - elapsed_ms : 0;
  return left_ms < INT_MAX ? (int)left_ms : INT_MAX;
}

int tn_recorder_catch_up(void) {
  if (recorder.current != 0 && !tn_output_is_alive()) {
    tn_output_abandon();
    tn_recorder_stop();
  }
  bool is_ending = tn_os_is_ending_held();
  recorder.is_ending = is_ending;
  bool at_exit = recorder.wants_exit_snapshot || (is_ending && recorder.awaits_exit);
  bool timed = get_timer_ms() == 0;
  TnSnapshotResult result;
  if ((atomic_exchange(&recorder.wants_snapshot, false) || at_exit || timed) &&
      recorder.current != 0)
    tn_recorder_take_snapshot(&result);
  if (timed)
    recorder.last_timed_snapshot_ms = tn_output_get_time_ns() / TN_NS_PER_MS;
  if (at_exit) {
    recorder.settings.snapshot_interval_ms = 0;
    recorder.wants_exit_snapshot = false;
  }
  if (is_ending)
    tn_recorder_finish();
  return get_timer_ms();
}

uint32_t tn_recorder_get_current(void) {
  return recorder.current;
}

TnRecordAllocations tn_recorder_get_allocations(void) {
  return recorder.settings.allocations;
}

bool tn_recorder_is_ending(void) {
  return recorder.is_ending;
}

bool tn_recorder_is_paused(void) {
  return recorder.paused;
}

void tn_recorder_note_heap_size(uint64_t size_bytes) {
  if (recorder.heap_limit_bytes == 0 || size_bytes <= recorder.heap_limit_bytes)
    return;
  recorder.heap_limit_bytes = 0;
  recorder.wants_snapshot = true;
  tn_os_control_wake();
}

/* The exiting thread may be in a state that keeps the runtime from suspending. Listing threads
 * needs a lock that a collection holds, and leaves that state while it waits. */
static void give_way_to_collection(void) {
  TnUnknown *threads = NULL;
  if (TN_CALL(tn_clr, enum_threads, &threads) >= 0)
    TN_CALL(threads, release);
}

void tn_recorder_note_exit(void) {
  if (!recorder.awaits_exit)
    return;
  recorder.wants_exit_snapshot = true;
  tn_os_control_wake();
  for (int waited_ms = 0;
       recorder.wants_exit_snapshot && recorder.current != 0 && waited_ms < MAX_EXIT_WAIT_MS;
       waited_ms++) {
    give_way_to_collection();
    tn_os_sleep(1);
  }
}
