#include "readers/nettrace/pass.h"

#include "readers/nettrace/metadata.h"
#include "readers/nettrace/rows.h"
#include "readers/nettrace/universal.h"
#include "util/input-limits.h"
#include "util/payload-text.h"

typedef struct {
  guint64 index, os_id;
  guint32 pid, sequence;
} Thread;

static void emit(const TnTraceEvent *event, gpointer data) {
  TnNettracePass *self = data;
  if (event->kind == NULL) {
    tn_trace_note_gap(self->trace);
    return;
  }
  tn_trace_feed(self->trace, event, NULL);
  if (self->version >= 6 && tn_universal_is_sample(event->kind))
    tn_trace_count_sample(self->trace);
}

static void init_tables(TnNettracePass *self) {
  self->kinds = g_hash_table_new(NULL, NULL);
  self->threads = g_hash_table_new_full(tn_hash_number, g_int64_equal, g_free, NULL);
}

void tn_nettrace_pass_init(TnNettracePass *self, TnTrace *trace, guint version) {
  *self = (TnNettracePass){trace, version, .pid = TN_NO_PID, .sorter = tn_sorter_new(emit, self)};
  init_tables(self);
  self->stacks = g_hash_table_new(NULL, NULL);
  self->stack_memory = g_ptr_array_new_with_free_func(g_free);
}

void tn_nettrace_pass_init_skimming(TnNettracePass *self, const TnNettracePass *reading) {
  *self = (TnNettracePass){reading->trace, reading->version, reading->pointer_size, reading->pid,
                           reading->clock};
  init_tables(self);
  GHashTableIter each;
  gpointer key, value;
  for (g_hash_table_iter_init(&each, reading->kinds); g_hash_table_iter_next(&each, &key, &value);)
    g_hash_table_insert(self->kinds, key, value);
  for (g_hash_table_iter_init(&each, reading->threads); g_hash_table_iter_next(&each, &key, NULL);)
    g_hash_table_add(self->threads, g_memdup2(key, sizeof(Thread)));
}

void tn_nettrace_pass_clear(TnNettracePass *self) {
  g_clear_pointer(&self->sorter, tn_sorter_free);
  g_clear_pointer(&self->kinds, g_hash_table_unref);
  g_clear_pointer(&self->threads, g_hash_table_unref);
  g_clear_pointer(&self->stacks, g_hash_table_unref);
  g_clear_pointer(&self->stack_memory, g_ptr_array_unref);
}

static void read_trace(TnNettracePass *self, TnPayload *content) {
  tn_payload_skip(content, 16);
  guint64 origin = tn_payload_u64(content), frequency = tn_payload_u64(content);
  guint32 pointer_size = tn_payload_u32(content), word = tn_payload_u32(content);
  if (content->overrun || frequency == 0 || (pointer_size != 4 && pointer_size != 8))
    return;
  self->clock = (TnClock){origin, 1e9 / (double)frequency};
  self->pointer_size = (guint8)pointer_size;
  if (self->version < 6)
    self->pid = word;
  for (; self->version >= 6 && word > 0 && !content->overrun; word--) {
    g_autofree char *key = tn_nettrace_dup_string(content);
    g_autofree char *value = tn_nettrace_dup_string(content);
    if (g_str_equal(key, "ProcessId"))
      self->pid = (guint32)g_ascii_strtoull(value, NULL, 10);
  }
}

static void define_kind(TnNettracePass *self, TnPayload row) {
  TnEventKinds *kinds = tn_trace_get_kinds(self->trace);
  guint32 id = self->version < 6 ? tn_payload_u32(&row) : (guint32)tn_payload_varint(&row);
  g_autofree char *provider = self->version < 6 ? tn_payload_dup_utf16(&row) : NULL;
  const TnTraceKind *kind =
      provider != NULL ? tn_event_kinds_intern_event_pipe(kinds, provider, row, self->pointer_size)
                       : tn_nettrace_read_metadata(kinds, row, self->pointer_size);
  self->wants_names |= kind->is_sample || tn_universal_is_sample(kind);
  g_hash_table_insert(self->kinds, GUINT_TO_POINTER(id), (gpointer)kind);
}

static void read_metadata(TnNettracePass *self, TnPayload *content) {
  tn_payload_skip(content, tn_payload_u16(content));
  while (tn_payload_left(content) > 0) {
    TnPayload row = tn_payload_take(content, tn_payload_u16(content));
    if (!row.overrun)
      define_kind(self, row);
  }
}

static Thread *get_thread(TnNettracePass *self, guint64 index) {
  Thread *thread = g_hash_table_lookup(self->threads, &index);
  if (thread == NULL) {
    thread = g_memdup2(&(Thread){index, index, self->pid}, sizeof *thread);
    g_hash_table_add(self->threads, thread);
  }
  return thread;
}

static void read_threads(TnNettracePass *self, TnPayload *content) {
  enum { NAME = 1, PROCESS_ID, THREAD_ID, PAIR };
  while (tn_payload_left(content) > 0) {
    TnPayload row = tn_payload_take(content, tn_payload_u16(content));
    Thread *thread = get_thread(self, tn_payload_varint(&row));
    TnPayload name = {0};
    for (guint8 kind; (kind = tn_payload_u8(&row)) >= NAME && kind <= PAIR;) {
      guint64 value = tn_payload_varint(&row);
      if (kind == PROCESS_ID) {
        thread->pid = (guint32)value;
      } else if (kind == THREAD_ID) {
        thread->os_id = value;
      } else if (kind == NAME) {
        name = tn_payload_take(&row, value);
      } else {
        tn_payload_skip(&row, value);
        tn_payload_skip(&row, tn_payload_varint(&row));
      }
    }
    g_autofree char *text = g_strndup((const char *)name.next, tn_payload_left(&name));
    if (self->sorter != NULL && tn_payload_left(&name) > 0)
      tn_trace_name_thread(self->trace, thread->pid, thread->os_id, text);
  }
}

static TnRawStack *keep_stack(TnNettracePass *self, TnPayload addresses) {
  gsize size = tn_payload_left(&addresses);
  if (size < self->pointer_size)
    return NULL;
  TnRawStack *stack = g_malloc(sizeof *stack + size);
  *stack = (TnRawStack){memcpy(stack + 1, addresses.next, size), size / self->pointer_size,
                        self->pointer_size};
  g_ptr_array_add(self->stack_memory, stack);
  return stack;
}

static void read_stacks(TnNettracePass *self, TnPayload *content) {
  guint32 id = tn_payload_u32(content);
  for (guint32 count = tn_payload_u32(content); count > 0 && !content->overrun; count--)
    g_hash_table_insert(self->stacks, GUINT_TO_POINTER(id++),
                        keep_stack(self, tn_payload_take(content, tn_payload_u32(content))));
}

static void forget_stacks(TnNettracePass *self) {
  tn_sorter_drain(self->sorter, G_MAXINT64);
  g_hash_table_remove_all(self->stacks);
  g_ptr_array_set_size(self->stack_memory, 0);
}

/* Numbers that go back belong to a new thread with an old id. */
static gboolean count_lost(TnNettracePass *self, Thread *thread, guint32 sequence) {
  gint32 lost = (gint32)(sequence - thread->sequence);
  self->n_lost += MAX(lost, 0);
  return lost > 0;
}

static void read_last_numbers(TnNettracePass *self, TnPayload *content, guint32 count,
                              gboolean removes) {
  for (; count > 0 && tn_payload_left(content) > 0; count--) {
    guint64 index = self->version < 6 ? tn_payload_u64(content) : tn_payload_varint(content);
    guint64 sequence = self->version < 6 ? tn_payload_u32(content) : tn_payload_varint(content);
    Thread *thread = get_thread(self, index);
    if (self->sorter != NULL && !content->overrun && count_lost(self, thread, (guint32)sequence)) {
      thread->sequence = (guint32)sequence;
      tn_trace_note_gap(self->trace);
    }
    if (removes)
      g_hash_table_remove(self->threads, &index);
  }
}

static void read_sequence_point(TnNettracePass *self, TnPayload *content) {
  enum { FORGETS_THREADS = 1, FORGETS_METADATA = 2 };
  if (self->sorter != NULL)
    forget_stacks(self);
  tn_payload_skip(content, 8);
  guint32 flags = self->version >= 6 ? tn_payload_u32(content) : 0;
  read_last_numbers(self, content, tn_payload_u32(content), FALSE);
  if (flags & FORGETS_THREADS)
    g_hash_table_remove_all(self->threads);
  if (flags & FORGETS_METADATA)
    g_hash_table_remove_all(self->kinds);
}

/* The last answers, since neighbouring rows mostly ask for the same. */
typedef struct {
  Thread *thread, *capture_thread;
  struct {
    guint32 id;
    const TnTraceKind *kind;
    gboolean has_names;
  } kinds[64];
} Recent;

static void take_event(TnNettracePass *self, const TnEventRow *row, Recent *recent) {
  typeof(recent->kinds[0]) *known = &recent->kinds[row->metadata_id % G_N_ELEMENTS(recent->kinds)];
  if (known->id != row->metadata_id) {
    known->id = row->metadata_id;
    known->kind = g_hash_table_lookup(self->kinds, GUINT_TO_POINTER(row->metadata_id));
    known->has_names = known->kind != NULL && (tn_trace_kind_has_names(known->kind) ||
                                               tn_universal_is_system(known->kind));
  }
  self->is_damaged |= known->kind == NULL;
  if (known->kind == NULL || (self->sorter == NULL && !known->has_names))
    return;
  if (recent->thread == NULL || recent->thread->index != row->thread)
    recent->thread = get_thread(self, row->thread);
  TnTraceEvent event = {tn_clock_to_ns(&self->clock, row->ticks),
                        known->kind,
                        row->payload,
                        NULL,
                        recent->thread->os_id,
                        recent->thread->pid,
                        row->size};
  if (self->sorter == NULL) {
    (tn_universal_is_system(event.kind) ? tn_universal_skim : tn_trace_skim)(self->trace, &event);
    return;
  }

  if (recent->capture_thread == NULL || recent->capture_thread->index != row->capture_thread)
    recent->capture_thread = get_thread(self, row->capture_thread);
  if (self->version >= 4 && count_lost(self, recent->capture_thread, row->sequence - 1))
    tn_sorter_add(self->sorter, &(TnTraceEvent){event.time_ns});
  recent->capture_thread->sequence = row->sequence;
  if (self->keeps_stacks && self->version < 4)
    event.stack = keep_stack(self, row->stack);
  else if (self->keeps_stacks && row->stack_id != 0)
    event.stack = g_hash_table_lookup(self->stacks, GUINT_TO_POINTER(row->stack_id));
  if (row->is_sorted)
    self->sorted_ns = event.time_ns;
  tn_sorter_add(self->sorter, &event);
}

/* Before version 6, metadata comes as events whose own metadata id is 0. */
static void read_events(TnNettracePass *self, TnPayload *content) {
  gsize size = tn_payload_left(content);
  TnPayload bytes = *content;
  if (self->sorter != NULL)
    bytes =
        tn_payload_over(memcpy(tn_sorter_begin_batch(self->sorter, size), bytes.next, size), size);
  Recent recent = {0};
  TnEventRows rows;
  for (tn_event_rows_init(&rows, bytes, self->version); tn_event_rows_next(&rows);) {
    if (rows.row.metadata_id != 0)
      take_event(self, &rows.row, &recent);
    else if (self->version < 6)
      define_kind(self, tn_payload_over(rows.row.payload, rows.row.size));
  }
  content->overrun = rows.rest.overrun;
  if (self->sorter != NULL && self->version < 4)
    forget_stacks(self);
  else if (self->sorter != NULL)
    tn_sorter_drain(self->sorter, self->sorted_ns);
}

void tn_nettrace_pass_read(TnNettracePass *self, const TnNettraceBlock *block) {
  TnPayload content = block->content;
  if (block->kind == TN_BLOCK_TRACE)
    read_trace(self, &content);
  else if (self->pointer_size == 0)
    return;
  else if (block->kind == TN_BLOCK_METADATA && self->version >= 6)
    read_metadata(self, &content);
  else if (block->kind == TN_BLOCK_EVENTS || block->kind == TN_BLOCK_METADATA)
    read_events(self, &content);
  else if (block->kind == TN_BLOCK_STACKS && self->sorter != NULL)
    read_stacks(self, &content);
  else if (block->kind == TN_BLOCK_SEQUENCE_POINT)
    read_sequence_point(self, &content);
  else if (block->kind == TN_BLOCK_THREADS)
    read_threads(self, &content);
  else if (block->kind == TN_BLOCK_REMOVED_THREADS)
    read_last_numbers(self, &content, G_MAXUINT32, TRUE);
  self->is_damaged |= content.overrun && !block->is_cut;
}
