#include "profiler/snapshot.h"

#include "profiler/class-table.h"
#include "profiler/core/catalog.h"
#include "profiler/core/names.h"
#include "profiler/core/output.h"
#include "profiler/generic-statics.h"
#include "profiler/heap-objects.h"
#include "profiler/recorder.h"
#include "profiler/statics.h"

enum {
  MAX_ATTEMPTS = 3,
  /* A bulk event has an index, a count and an instance id before its rows. */
  ROWS_OFFSET = 10,
  NODE_SIZE = 32,
  ROOT_SIZE = 21,
  DEPENDENT_HANDLE_SIZE = 24,
  STATICS_OFFSET = 14,
  STATIC_NAME_OFFSET = 28,
  ROOT_KIND_STACK = 0,
};

/* While a collection is being forced, any other that happens to run is dumped too. Only a blocking
 * one of the whole heap leaves nothing dead behind. */
typedef enum { STATE_IDLE, STATE_WANTED, STATE_COLLECTING, STATE_DUMPING, STATE_TAKEN } State;

static struct {
  _Atomic State state;
  atomic_bool is_suspended;
  bool is_induced;
  uint32_t recording;
  bool string_values;
  uint64_t suspension_start_ns;
  uintptr_t heap_low, heap_high;
  bool has_generic_statics;
  TnBuffer entries, class_name, text;
  TnSnapshotResult result;
} snapshot;

static void put(uint64_t number) {
  tn_buffer_put_number(&snapshot.entries, number);
}

static void write_entries(TnRecordKind kind) {
  if (snapshot.entries.length > 0)
    tn_output_write(kind, NULL, 0, snapshot.entries.data, snapshot.entries.length);
  snapshot.entries.length = 0;
}

static void add_nodes(const TnEvent *event) {
  for (size_t at = ROWS_OFFSET; at + NODE_SIZE <= event->size; at += NODE_SIZE)
    tn_heap_objects_add((TnObject)tn_event_get(event, at, 8), tn_event_get(event, at + 16, 8),
                        tn_event_get(event, at + 8, 8), tn_event_get(event, at + 24, 8) != 0);
}

static void add_roots(const TnEvent *event) {
  for (size_t at = ROWS_OFFSET; at + ROOT_SIZE <= event->size; at += ROOT_SIZE) {
    uint64_t kind = tn_event_get(event, at + 8, 1);
    if (tn_event_get(event, at, 8) == 0)
      continue;
    put(tn_event_get(event, at, 8));
    put(kind);
    put(tn_event_get(event, at + 9, 4));
    put(kind == ROOT_KIND_STACK ? tn_catalog_get_method(tn_event_get(event, at + 13, 8)).id : 0);
  }
  write_entries(TN_RECORD_ROOTS);
}

static void add_dependent_handles(const TnEvent *event) {
  for (size_t at = ROWS_OFFSET; at + DEPENDENT_HANDLE_SIZE <= event->size;
       at += DEPENDENT_HANDLE_SIZE) {
    put(tn_event_get(event, at, 8));
    put(tn_event_get(event, at + 8, 8));
  }
  write_entries(TN_RECORD_DEPENDENT_HANDLES);
}

static size_t count_name_chars(const TnEvent *event, size_t start) {
  size_t count = 0;
  while (tn_event_get(event, start + count * sizeof(TnChar16), sizeof(TnChar16)) != 0)
    count++;
  return count;
}

/* Takes the field's name from snapshot.text. */
static void put_static(TnClassId class, uintptr_t value) {
  put(value);
  if (class != 0)
    tn_names_append_class(&snapshot.class_name, class);
  tn_buffer_move_text(&snapshot.entries, &snapshot.class_name);
  tn_buffer_move_text(&snapshot.entries, &snapshot.text);
  if (snapshot.entries.length > TN_JOURNAL_MAX_PAYLOAD_SIZE / 2)
    write_entries(TN_RECORD_STATICS);
}

static void add_generic_static(TnClassId class, TnToken field, uintptr_t value) {
  TnClassInfo info;
  tn_class_get_info(class, &info);
  tn_names_append_field(&snapshot.text, info.module, field);
  put_static(class, value);
}

static void add_statics(const TnEvent *event) {
  tn_statics_index();
  for (size_t at = STATICS_OFFSET; at + STATIC_NAME_OFFSET < event->size;) {
    uint64_t address = tn_event_get(event, at, 8);
    uint64_t value = tn_event_get(event, at + 8, 8);
    if (!snapshot.has_generic_statics)
      snapshot.has_generic_statics =
          tn_generic_statics_visit(tn_event_get(event, at + 16, 8), add_generic_static);
    at += STATIC_NAME_OFFSET;
    size_t length = count_name_chars(event, at);
    TnClassId class = tn_statics_find_class(address, value);
    if (class != 0 || tn_statics_is_root(address)) {
      tn_buffer_append_utf16(&snapshot.text, (const TnChar16 *)(event->payload + at), length);
      put_static(class, value);
    }
    at += (length + 1) * sizeof(TnChar16);
  }
  write_entries(TN_RECORD_STATICS);
}

static bool dump(const TnEvent *event, void (*add)(const TnEvent *)) {
  if (snapshot.state == STATE_COLLECTING) {
    snapshot.state = STATE_DUMPING;
    snapshot.has_generic_statics = false;
    tn_heap_objects_begin(snapshot.string_values);
  }
  if (snapshot.state == STATE_DUMPING && tn_catalog_lock(snapshot.recording)) {
    add(event);
    tn_catalog_unlock();
  }
  return true;
}

static void start_collection(const TnEvent *event, uint64_t time_ns) {
  enum { OLDEST_GENERATION = 2, REASON_INDUCED = 1, TYPE_BLOCKING = 0 };
  snapshot.is_induced = tn_event_get(event, 8, 4) == REASON_INDUCED;
  if (snapshot.state == STATE_WANTED && tn_event_get(event, 4, 4) == OLDEST_GENERATION &&
      tn_event_get(event, 12, 4) == TYPE_BLOCKING) {
    snapshot.state = STATE_COLLECTING;
    tn_output_write(TN_RECORD_SNAPSHOT_BEGIN, TN_NUMBERS(time_ns), NULL, 0);
  }
}

/* Regions that the collector has emptied stay resident for a while, so the extent only grows. */
static void extend_heap(const TnEvent *event) {
  uintptr_t start = tn_event_get(event, 1, 8);
  uintptr_t end = start + tn_event_get(event, 17, 8);
  int32_t frozen = 0;
  if (start >= snapshot.heap_low && end <= snapshot.heap_high)
    return;
  TN_CALL(tn_clr, is_frozen_object, (TnObject)start, &frozen);
  if (!frozen && (snapshot.heap_low == 0 || start < snapshot.heap_low))
    snapshot.heap_low = start;
  if (!frozen && end > snapshot.heap_high)
    snapshot.heap_high = end;
}

static void end_suspension(void) {
  if (snapshot.state == STATE_COLLECTING)
    snapshot.state = STATE_WANTED;
  if (snapshot.state != STATE_DUMPING)
    return;
  snapshot.result.object_count = tn_heap_objects_end();
  tn_statics_clear();
  tn_buffer_free(&snapshot.entries);
  tn_buffer_free(&snapshot.class_name);
  tn_buffer_free(&snapshot.text);
  uint64_t heap_bytes = tn_os_get_resident_bytes_in(snapshot.heap_low, snapshot.heap_high);
  uint64_t time_ns = tn_output_get_time_ns();
  snapshot.result.pause_ns = time_ns - snapshot.suspension_start_ns;
  tn_output_write(
      TN_RECORD_SNAPSHOT_END,
      TN_NUMBERS(time_ns, snapshot.result.pause_ns, tn_os_get_resident_bytes(), heap_bytes), NULL,
      0);
  snapshot.state = STATE_TAKEN;
}

/* Another tool may force a collection too, and our session is enough to make that one dump. */
static void guard_dump(void) {
  enum { LAST_VERSION_THAT_CRASHES = 8 };
  if (tn_clr_major_version <= LAST_VERSION_THAT_CRASHES && snapshot.is_suspended &&
      (snapshot.is_induced || snapshot.state != STATE_IDLE) &&
      tn_catalog_lock(tn_recorder_get_current())) {
    tn_class_table_hide_collected_modules();
    tn_catalog_unlock();
  }
}

void tn_snapshot_reset(void) {
  snapshot.is_suspended = false;
  tn_class_table_forget_hidden_modules();
}

bool tn_snapshot_is_wanted(void) {
  return snapshot.state != STATE_IDLE;
}

bool tn_snapshot_is_taken(void) {
  return snapshot.state == STATE_TAKEN;
}

bool tn_snapshot_is_runtime_suspended(void) {
  return snapshot.is_suspended;
}

bool tn_snapshot_handle_event(const TnEvent *event, uint64_t time_ns) {
  /* Several threads may ask for a suspension at once. */
  static _Thread_local uint64_t request_ns;
  switch (event->id) {
  case TN_EVENT_SUSPEND_BEGIN:
    request_ns = time_ns;
    return false;
  case TN_EVENT_SUSPEND_END:
    snapshot.suspension_start_ns = request_ns;
    snapshot.is_suspended = true;
    return false;
  case TN_EVENT_GC_START:
    start_collection(event, time_ns);
    return false;
  case TN_EVENT_GENERATION_RANGE:
    extend_heap(event);
    return false;
  case TN_EVENT_RESTART_BEGIN:
    tn_class_table_restore_modules();
    snapshot.is_suspended = false;
    end_suspension();
    return false;
  case TN_EVENT_GLOBAL_HISTORY: /* The last before a dump. */
    guard_dump();
    return false;
  case TN_EVENT_STATICS:
    return dump(event, add_statics);
  case TN_EVENT_ROOTS:
    return dump(event, add_roots);
  case TN_EVENT_DEPENDENT_HANDLES:
    return dump(event, add_dependent_handles);
  case TN_EVENT_NODES:
    return dump(event, add_nodes);
  default:
    /* Edges do not say which field they come from, so the objects are asked instead. */
    return event->id == TN_EVENT_EDGES;
  }
}

bool tn_snapshot_take(uint32_t recording, bool string_values, TnSnapshotResult *out) {
  tn_class_table_locate();
  snapshot.recording = recording;
  snapshot.string_values = string_values;
  snapshot.state = STATE_WANTED;
  for (int attempt = 0; attempt < MAX_ATTEMPTS && snapshot.state != STATE_TAKEN; attempt++)
    TN_CALL(tn_clr, force_gc);
  *out = snapshot.result;
  return atomic_exchange(&snapshot.state, STATE_IDLE) == STATE_TAKEN;
}
