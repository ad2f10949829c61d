#include "journal/recap.h"

#include <stdlib.h>

enum { BUCKET_COUNT = 1024, SIZE_VARIES = 0 };

/* In `threads` the id is the system's and `records` are its call paths. In `names` the id is the
 * runtime's and `records` is the last name. */
typedef struct Entry {
  struct Entry *next;
  uint64_t id;
  uint64_t other_id;
  TnBuffer records;
  bool has_begun; /* Its thread record has been seen. */
  uint64_t end;   /* 0 while it lives; then the number of the segment that follows. */
  uint64_t site, address, time_us;
} Entry;

struct TnRecap {
  TnBuffer process;
  TnBuffer definitions;
  TnBuffer site_sizes; /* uint64_t, in words, from site 1 */
  uint64_t allocations;
  uint64_t time_ns;
  uint64_t segment;
  bool is_paused, calls_are_off;
  bool is_short;
  Entry *threads[BUCKET_COUNT];
  Entry *names[BUCKET_COUNT];
  Entry spare; /* Stands in when memory runs out. */
};

TnRecap *tn_recap_new(void) {
  TnRecap *self = calloc(1, sizeof *self);
  if (self != NULL)
    self->segment = 1;
  return self;
}

/* Forgets the threads that ended before `segment`. */
static void sweep(Entry **table, uint64_t segment) {
  for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
    for (Entry **link = &table[bucket]; *link != NULL;) {
      Entry *entry = *link;
      if (segment != UINT64_MAX &&
          (entry->end == 0 || entry->end >= segment || entry->records.length > 0)) {
        link = &entry->next;
        continue;
      }
      *link = entry->next;
      tn_buffer_free(&entry->records);
      free(entry);
    }
  }
}

void tn_recap_free(TnRecap *self) {
  if (self == NULL)
    return;
  sweep(self->threads, UINT64_MAX);
  sweep(self->names, UINT64_MAX);
  tn_buffer_free(&self->spare.records);
  tn_buffer_free(&self->process);
  tn_buffer_free(&self->definitions);
  tn_buffer_free(&self->site_sizes);
  free(self);
}

static Entry *get_entry(TnRecap *self, Entry **table, uint64_t id) {
  Entry **link = &table[(id ^ id >> 10 ^ id >> 20) % BUCKET_COUNT];
  while (*link != NULL && (*link)->id != id)
    link = &(*link)->next;
  if (*link == NULL)
    *link = calloc(1, sizeof **link);
  self->is_short |= *link == NULL;
  Entry *entry = *link != NULL ? *link : &self->spare;
  entry->id = id;
  return entry;
}

static Entry *get_thread(TnRecap *self, TnPayload *payload) {
  return get_entry(self, self->threads, tn_payload_varint(payload));
}

static void keep(TnBuffer *out, TnPayload record) {
  tn_buffer_append(out, record.next, (size_t)(record.end - record.next));
}

static void follow_thread(TnRecap *self, TnPayload *payload) {
  Entry *thread = get_thread(self, payload);
  thread->other_id = tn_payload_varint(payload);
  thread->site = thread->address = thread->time_us = thread->end = 0;
  thread->has_begun = true;
  Entry *name = get_entry(self, self->names, thread->other_id);
  name->other_id = thread->id;
  name->end = 0;
}

/* A thread's last allocations may come after the news of its end, so it stays for one segment. */
static void follow_name(TnRecap *self, TnPayload record, TnPayload *payload) {
  Entry *name = get_entry(self, self->names, tn_payload_varint(payload));
  name->records.length = 0;
  name->end = tn_payload_varint(payload) == 0 ? self->segment + 1 : 0;
  if (name->end == 0)
    keep(&name->records, record);
  Entry *thread = get_entry(self, self->threads, name->other_id);
  if (name->end != 0 && thread->other_id == name->id)
    thread->end = name->end;
}

static void follow_allocations(TnRecap *self, TnPayload *payload) {
  Entry *thread = get_thread(self, payload);
  const uint64_t *sizes = (const uint64_t *)self->site_sizes.data;
  uint64_t site_count = self->site_sizes.length / sizeof *sizes;
  uint64_t site = thread->site;
  uint64_t address = thread->address;
  for (TnPayload entries = tn_journal_get_bytes(payload); entries.next < entries.end;) {
    uint64_t step = tn_payload_varint(&entries);
    site += (uint64_t)tn_journal_unfold_sign(step >> 1);
    if (site - 1 >= site_count)
      break;
    if (step & 1) {
      address = tn_journal_unfold_address(tn_payload_varint(&entries) >> 1, address);
      thread->time_us += tn_payload_varint(&entries);
    }
    uint64_t words = sizes[site - 1];
    address += (words != SIZE_VARIES ? words : tn_payload_varint(&entries)) * TN_JOURNAL_WORD_SIZE;
  }
  thread->site = site;
  thread->address = address;
  thread->end = thread->end != 0 ? self->segment + 1 : 0;
}

static uint64_t get_field(TnPayload payload, int index) {
  for (; index > 0; index--)
    tn_payload_varint(&payload);
  return tn_payload_varint(&payload);
}

void tn_recap_follow(TnRecap *self, uint64_t kind, TnPayload record, TnPayload payload) {
  switch (kind) {
  case TN_RECORD_PROCESS:
    keep(&self->process, record);
    break;
  case TN_RECORD_MODE:
    self->allocations = get_field(payload, 0);
    break;
  case TN_RECORD_TIME:
    self->time_ns = get_field(payload, 0);
    break;
  case TN_RECORD_PAUSE:
    self->is_paused = get_field(payload, 1) != 0;
    break;
  case TN_RECORD_CALL_SWITCH:
    self->calls_are_off = get_field(payload, 1) == 0;
    break;
  case TN_RECORD_THREAD:
    follow_thread(self, &payload);
    break;
  case TN_RECORD_THREAD_NAME:
    follow_name(self, record, &payload);
    break;
  case TN_RECORD_ALLOCATIONS:
    follow_allocations(self, &payload);
    break;
  case TN_RECORD_CALL_PATHS:
    keep(&get_thread(self, &payload)->records, record);
    break;
  case TN_RECORD_CALL_THREAD_END: {
    Entry *thread = get_thread(self, &payload);
    tn_buffer_free(&thread->records);
    thread->end = thread->has_begun ? thread->end : self->segment;
    break;
  }
  case TN_RECORD_SITE:
    tn_buffer_append(&self->site_sizes, &(uint64_t){get_field(payload, 2)}, sizeof(uint64_t));
    keep(&self->definitions, record);
    break;
  default:
    if (tn_journal_record_lasts(kind))
      keep(&self->definitions, record);
  }
}

uint64_t tn_recap_get_time_ns(const TnRecap *self) {
  return self->time_ns;
}

static void append_bytes(TnBuffer *out, const TnBuffer *bytes) {
  tn_buffer_append(out, bytes->data, bytes->length);
  out->is_short |= bytes->is_short;
}

static void write_entries(Entry *const *table, TnBuffer *out) {
  for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
    for (const Entry *entry = table[bucket]; entry != NULL; entry = entry->next) {
      if (entry->has_begun)
        TN_BUFFER_PUT_RECORD(out, TN_RECORD_THREAD, entry->id, entry->other_id, entry->site,
                             entry->address, entry->time_us);
      append_bytes(out, &entry->records);
    }
  }
}

bool tn_recap_write(TnRecap *self, uint64_t segment, TnBuffer *out) {
  self->segment = segment;
  sweep(self->threads, segment);
  sweep(self->names, segment);
  tn_buffer_append(out, TN_JOURNAL_MAGIC, TN_JOURNAL_MAGIC_SIZE);
  tn_buffer_append(out, &(uint8_t){TN_JOURNAL_VERSION}, 1);
  append_bytes(out, &self->process);
  TN_BUFFER_PUT_RECORD(out, TN_RECORD_MODE, self->allocations, false, segment, self->time_ns);
  append_bytes(out, &self->definitions);
  write_entries(self->threads, out);
  write_entries(self->names, out);
  if (self->is_paused)
    TN_BUFFER_PUT_RECORD(out, TN_RECORD_PAUSE, self->time_ns, true);
  if (self->calls_are_off)
    TN_BUFFER_PUT_RECORD(out, TN_RECORD_CALL_SWITCH, self->time_ns, false);
  TN_BUFFER_PUT_RECORD(out, TN_RECORD_TIME, self->time_ns);
  return !out->is_short && !self->is_short && !self->site_sizes.is_short;
}
