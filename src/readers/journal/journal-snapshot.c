/* The records of a heap snapshot. */
#include "base/order.h"
#include "model/heap/snapshot-builder.h"
#include "readers/clr-events/event-ids.h"
#include "readers/journal/journal.h"

enum { MIN_DESCRIBED_ARRAY_BYTES = 256, MAX_WORDS_IN_FIELD = 256, MAX_INNER_WORDS = 1 << 20 };

typedef struct {
  TnRecordKind kind;
  gsize size;
  guint8 entries[];
} KeptRecord;

/* The object whose references are being read; they may go on in the next record. */
typedef struct {
  const TnJournalType *type;
  guint64 address;
  guint64 size_bytes;
  guint64 n_references;
  guint64 last_word;
  guint64 last_target;
  guint64 hash;
  char *value;
  guint64 length;
  guint64 element_size;
  guint64 n_used;
} Object;

typedef struct {
  TnJournal *journal;
  TnSnapshotBuilder *builder;
  Object object;
} Replay;

typedef struct {
  guint64 offset;
  TnPayload name;
} Field;

static gint compare_offsets(gconstpointer first, gconstpointer second) {
  guint64 a = ((const Field *)first)->offset;
  guint64 b = ((const Field *)second)->offset;
  return TN_COMPARE(a, b);
}

/* A field of a value type may hold references anywhere up to the next field. Of two at one offset
 * the later is inside the earlier, and the sort is stable. */
static void add_fields(TnJournal *self, const TnJournalType *type, TnPayload *entries) {
  g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(Field));
  while (tn_journal_has_more(entries)) {
    Field field = {.offset = tn_journal_get_below(entries, G_MAXINT32), .name = *entries};
    tn_journal_get_bytes(entries);
    g_array_append_val(fields, field);
  }
  g_array_sort(fields, compare_offsets);
  for (guint i = 0; i < fields->len && !entries->overrun; i++) {
    Field *field = &g_array_index(fields, Field, i);
    guint64 end = i + 1 < fields->len ? field[1].offset : type->layout_size_bytes - sizeof(guint64);
    guint64 max_words = self->n_inner_words < MAX_INNER_WORDS ? MAX_WORDS_IN_FIELD : 1;
    end = CLAMP(end, field->offset, field->offset + max_words * TN_JOURNAL_WORD_SIZE);
    self->n_inner_words += (MAX(end - field->offset, 1) - 1) / TN_JOURNAL_WORD_SIZE;
    g_autofree char *name = tn_journal_dup_label(&field->name);
    for (guint64 offset = field->offset; offset < end; offset += TN_JOURNAL_WORD_SIZE)
      tn_model_add_field(self->model, type->id, (guint32)offset, name);
  }
}

void tn_journal_read_layout(TnJournal *self, TnPayload *payload) {
  TnJournalType *type = TN_JOURNAL_GET(TnJournalType, self->types, payload);
  TnLayoutKind kind = (TnLayoutKind)tn_journal_get_below(payload, TN_LAYOUT_STRING + 1);
  guint64 size_bytes = tn_journal_get_below(payload, G_MAXINT32);
  TnPayload entries = tn_journal_get_bytes(payload);
  payload->overrun |= size_bytes < sizeof(guint64);
  if (type->has_layout || payload->overrun)
    return;
  type->has_layout = TRUE;
  type->layout_kind = kind;
  type->layout_size_bytes = size_bytes;
  add_fields(self, type, &entries);
  payload->overrun |= entries.overrun;
}

static void finish_object(Replay *replay) {
  Object *object = &replay->object;
  if (object->type == NULL)
    return;
  tn_snapshot_builder_add_object(replay->builder, object->address, object->type->id,
                                 object->size_bytes, object->n_references);
  if (object->type->layout_kind == TN_LAYOUT_STRING)
    tn_snapshot_builder_describe_string(replay->builder, object->hash, object->value);
  if (object->type->layout_kind == TN_LAYOUT_ARRAY &&
      object->size_bytes >= MIN_DESCRIBED_ARRAY_BYTES) {
    gboolean holds_references = object->element_size == sizeof(guint64) && object->n_references > 0;
    tn_snapshot_builder_describe_array(replay->builder, object->length,
                                       holds_references ? MIN(object->n_references, object->n_used)
                                                        : object->n_used);
  }
  g_clear_pointer(&object->value, g_free);
  object->type = NULL;
}

/* An object's size counts the header that lies before its address. */
static guint64 read_array(Object *object, TnPayload *entries) {
  guint64 data_bytes = tn_journal_get_below(entries, TN_JOURNAL_MAX_WORDS);
  object->length = tn_payload_varint(entries);
  guint64 used_bytes = data_bytes - tn_journal_get_below(entries, data_bytes + 1);
  object->element_size = MAX(data_bytes / MAX(object->length, 1), 1);
  object->n_used = (used_bytes + object->element_size - 1) / object->element_size;
  return sizeof(guint64) + object->type->layout_size_bytes + data_bytes;
}

static guint64 read_string(Object *object, TnPayload *entries) {
  guint64 size_words = tn_journal_get_below(entries, TN_JOURNAL_MAX_WORDS);
  object->hash = tn_payload_varint(entries);
  if (tn_payload_varint(entries) != 0)
    object->value = tn_journal_dup_text(entries);
  return size_words * TN_JOURNAL_WORD_SIZE;
}

static void read_object(Replay *replay, guint64 head, TnPayload *entries) {
  finish_object(replay);
  Object *object = &replay->object;
  GArray *types = replay->journal->types;
  guint64 index = head >> TN_OBJECTS_TYPE_SHIFT;
  if (index >= types->len || !g_array_index(types, TnJournalType, index).has_layout) {
    entries->overrun = TRUE;
    return;
  }
  object->type = &g_array_index(types, TnJournalType, index);
  object->address += object->size_bytes;
  if (head & TN_OBJECTS_HAS_GAP)
    object->address = tn_journal_unfold_address(tn_payload_varint(entries), object->address);
  guint64 size_bytes = object->type->layout_size_bytes;
  if (object->type->layout_kind == TN_LAYOUT_ARRAY)
    size_bytes = read_array(object, entries);
  else if (object->type->layout_kind == TN_LAYOUT_STRING)
    size_bytes = read_string(object, entries);
  object->size_bytes = tn_journal_round_to_words(size_bytes) * TN_JOURNAL_WORD_SIZE;
  object->n_references = object->last_word = 0;
  object->last_target = object->address;
}

static void read_reference(Replay *replay, guint64 head, TnPayload *entries) {
  Object *object = &replay->object;
  object->last_word += (guint64)tn_journal_unfold_sign(head >> 1);
  object->last_target = tn_journal_unfold_address(tn_payload_varint(entries), object->last_target);
  entries->overrun |= object->type == NULL;
  if (entries->overrun)
    return;
  guint64 slot = object->last_word * TN_JOURNAL_WORD_SIZE;
  if (object->last_word == 0)
    slot = TN_SLOT_UNKNOWN;
  else if (object->type->layout_kind == TN_LAYOUT_ARRAY)
    slot = (slot - object->type->layout_size_bytes) / object->element_size;
  tn_snapshot_builder_add_reference(replay->builder, object->last_target,
                                    (guint32)MIN(slot, TN_SLOT_UNKNOWN));
  object->n_references++;
}

static void read_objects_entry(Replay *replay, TnPayload *entries) {
  guint64 head = tn_payload_varint(entries);
  if (head & TN_OBJECTS_IS_OBJECT)
    read_object(replay, head, entries);
  else
    read_reference(replay, head, entries);
}

/* Kinds and flags are the runtime's, and its flags are the same as ours. */
static void read_root(Replay *replay, TnPayload *entries) {
  static const TnRootKind kinds[] = {TN_ROOT_STACK, TN_ROOT_FINALIZER_QUEUE, TN_ROOT_HANDLE};
  guint64 address = tn_payload_varint(entries);
  guint64 kind = tn_payload_varint(entries);
  TnRootFlags flags = tn_payload_varint(entries) &
                      (TN_ROOT_PINNING | TN_ROOT_WEAK | TN_ROOT_INTERIOR | TN_ROOT_REF_COUNTED);
  const char *name = TN_JOURNAL_GET(TnJournalMethod, replay->journal->methods, entries)->full_name;
  tn_snapshot_builder_add_root(replay->builder, address,
                               kind < G_N_ELEMENTS(kinds) ? kinds[kind] : TN_ROOT_OTHER, flags,
                               name);
}

static void read_static(Replay *replay, TnPayload *entries) {
  guint64 address = tn_payload_varint(entries);
  g_autofree char *class_name = tn_journal_dup_text(entries);
  g_autofree char *field = tn_journal_dup_text(entries);
  g_autofree char *name = g_strconcat(class_name, *class_name != '\0' ? "." : "", field, NULL);
  tn_snapshot_builder_add_root(replay->builder, address, TN_ROOT_STATIC, 0, name);
}

static void read_dependent_handle(Replay *replay, TnPayload *entries) {
  guint64 key = tn_payload_varint(entries);
  guint64 value = tn_payload_varint(entries);
  if (key != 0 && value != 0)
    tn_snapshot_builder_add_dependent_handle(replay->builder, key, value);
}

static gboolean replay_record(Replay *replay, const KeptRecord *record) {
  TnPayload entries = {record->entries, record->entries + record->size};
  while (tn_journal_has_more(&entries)) {
    if (record->kind == TN_RECORD_OBJECTS)
      read_objects_entry(replay, &entries);
    else if (record->kind == TN_RECORD_ROOTS)
      read_root(replay, &entries);
    else if (record->kind == TN_RECORD_STATICS)
      read_static(replay, &entries);
    else
      read_dependent_handle(replay, &entries);
  }
  return !entries.overrun;
}

void tn_journal_keep_snapshot_record(TnJournal *self, TnRecordKind kind, TnPayload *payload) {
  TnPayload entries = tn_journal_get_bytes(payload);
  payload->overrun |= !self->in_snapshot;
  gsize size = (gsize)(entries.end - entries.next);
  KeptRecord *record = g_malloc(sizeof *record + size);
  *record = (KeptRecord){kind, size};
  memcpy(record->entries, entries.next, size);
  g_queue_push_tail(&self->snapshot_records, record);
}

static void add_range(TnJournal *self, TnHeapRange range) {
  if (range.address <= G_MAXINT64 && range.reserved_bytes < TN_JOURNAL_MAX_WORDS &&
      range.used_bytes <= range.reserved_bytes && range.generation < TN_GENERATION_UNKNOWN)
    g_array_append_val(self->snapshot_ranges, range);
}

/* The ranges that the runtime reports after the objects are those that its collection left. */
void tn_journal_watch_snapshot_event(TnJournal *self, const TnClrEvent *event) {
  guint64 fields[3];
  if (event->id != TN_CLR_GENERATION_RANGE || event->size < 1 + sizeof fields ||
      g_queue_is_empty(&self->snapshot_records))
    return;
  memcpy(fields, event->payload + 1, sizeof fields);
  add_range(self, (TnHeapRange){GUINT64_FROM_LE(fields[0]), GUINT64_FROM_LE(fields[1]),
                                GUINT64_FROM_LE(fields[2]), event->payload[0]});
}

void tn_journal_read_frozen_range(TnJournal *self, TnPayload *payload) {
  guint64 address = tn_payload_varint(payload);
  guint64 length = tn_payload_varint(payload);
  add_range(self, (TnHeapRange){address, length, length, TN_GENERATION_FROZEN});
}

void tn_journal_drop_snapshot(TnJournal *self) {
  g_queue_clear_full(&self->snapshot_records, g_free);
  g_array_set_size(self->snapshot_ranges, 0);
  self->in_snapshot = FALSE;
}

void tn_journal_read_snapshot_begin(TnJournal *self, TnPayload *payload) {
  tn_journal_drop_snapshot(self);
  self->in_snapshot = TRUE;
  tn_clr_decoder_set_forcing(self->decoder, TRUE);
}

static gint64 get_size_if_known(TnPayload *payload) {
  gint64 size_bytes = (gint64)tn_journal_get_below(payload, G_MAXINT64);
  return size_bytes != 0 ? size_bytes : TN_UNKNOWN;
}

void tn_journal_read_snapshot_end(TnJournal *self, TnPayload *payload) {
  tn_model_set_time(self->model, tn_journal_get_time(self, payload));
  gint64 pause_ns = tn_journal_get_duration(payload);
  gint64 resident_bytes = get_size_if_known(payload);
  gint64 heap_bytes = get_size_if_known(payload);
  tn_clr_decoder_settle(self->decoder);
  tn_clr_decoder_set_forcing(self->decoder, FALSE);
  tn_model_set_heap_ranges(self->model, (const TnHeapRange *)self->snapshot_ranges->data,
                           self->snapshot_ranges->len);
  Replay replay = {self, tn_snapshot_builder_new(self->model)};
  while (!payload->overrun && !g_queue_is_empty(&self->snapshot_records)) {
    g_autofree KeptRecord *record = g_queue_pop_head(&self->snapshot_records);
    payload->overrun |= !replay_record(&replay, record);
  }
  finish_object(&replay);
  tn_snapshot_builder_set_memory(replay.builder, resident_bytes, heap_bytes);
  tn_snapshot_builder_finish(replay.builder, pause_ns, !payload->overrun);
  tn_journal_drop_snapshot(self);
}
