#include "journal/segments.h"

#include "base/path.h"
#include "journal/recap.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
  SHARES = 8, /* A segment ends once it has this part of the cap in new records. */
  OVERDUE_SHARES = 3,
  MOST_SEGMENTS = SHARES + 2,
  RESERVE_BYTES = 64, /* For the records that close a segment. */
  FLUSH_BYTES = 64 << 10,
  NO_FILE = -1,
};

enum { GC_START = 1, RESTART_END = 3, HEAP_STATS = 4, SUSPEND_END = 8, SUSPEND_BEGIN = 9 };

struct TnSegments {
  const TnSegmentFiles *files;
  char path[TN_SEGMENT_PATH_SIZE];
  uint64_t start_seconds;
  uint64_t cap_bytes;
  TnRecap *recap;
  TnSegmentsState state;

  TnBuffer input; /* The start of a record whose rest is to come. */
  bool has_header;
  TnBuffer output;
  intptr_t file;
  uint64_t sizes[MOST_SEGMENTS]; /* Of the files, by their numbers. */
  uint64_t total_bytes;
  uint64_t new_bytes;

  /* A segment must not end within any of these. */
  unsigned suspensions, collections;
  bool is_suspended, in_snapshot;
  bool omits_snapshot;
};

/* The start keeps them apart from those of an earlier run, whose first may be gone. */
void tn_segments_format_path(const TnSegments *self, uint64_t number,
                             char out[TN_SEGMENT_PATH_SIZE]) {
  const char *extension = tn_path_find_extension(self->path);
  (void)snprintf(out, TN_SEGMENT_PATH_SIZE, "%.*s.%" PRIu64 "-%06" PRIu64 "%.2048s",
                 (int)(extension - self->path), self->path, self->start_seconds, number, extension);
}

bool tn_segments_are_neighbours(const char *earlier, const char *later) {
  size_t at = 0;
  while (earlier[at] == later[at] && earlier[at] != '\0')
    at++;
  while (at > 0 && earlier[at - 1] >= '0' && earlier[at - 1] <= '9')
    at--;
  const char *dot = earlier + at;
  while (dot > earlier && strchr("0123456789-", dot[-1]) != NULL)
    dot--;
  char *earlier_rest;
  char *later_rest;
  uint64_t number = strtoull(earlier + at, &earlier_rest, 10);
  return dot > earlier && dot[-1] == '.' && earlier + at - dot > 10 && earlier[at - 1] == '-' &&
         earlier_rest - (earlier + at) >= 6 &&
         strtoull(later + at, &later_rest, 10) == number + 1 &&
         strcmp(earlier_rest, later_rest) == 0;
}

static uint64_t *get_size(TnSegments *self, uint64_t number) {
  return &self->sizes[number % MOST_SEGMENTS];
}

static void remove_oldest(TnSegments *self) {
  char path[TN_SEGMENT_PATH_SIZE];
  tn_segments_format_path(self, self->state.first, path);
  self->files->remove(path);
  self->total_bytes -= *get_size(self, self->state.first++);
}

static bool open_next(TnSegments *self, bool *exists) {
  char path[TN_SEGMENT_PATH_SIZE];
  if (++self->state.last - self->state.first == MOST_SEGMENTS)
    remove_oldest(self);
  *get_size(self, self->state.last) = self->new_bytes = 0;
  tn_segments_format_path(self, self->state.last, path);
  self->file = self->files->create(path, exists);
  return self->file != NO_FILE;
}

TnSegments *tn_segments_new(const char *path, uint64_t cap_bytes, const TnSegmentFiles *files,
                            bool *exists) {
  *exists = false;
  TnSegments *self = malloc(sizeof *self);
  if (self == NULL)
    return NULL;
  *self = (TnSegments){.files = files,
                       .start_seconds = (uint64_t)time(NULL),
                       .cap_bytes = cap_bytes > TN_SEGMENTS_LEAST_CAP_BYTES
                                        ? cap_bytes
                                        : TN_SEGMENTS_LEAST_CAP_BYTES,
                       .recap = tn_recap_new(),
                       .state.first = 1,
                       .file = NO_FILE};
  (void)snprintf(self->path, sizeof self->path, "%s", path);
  if (self->recap != NULL && open_next(self, exists))
    return self;
  tn_segments_free(self);
  return NULL;
}

void tn_segments_free(TnSegments *self) {
  if (self->file != NO_FILE)
    self->files->close(self->file);
  tn_recap_free(self->recap);
  tn_buffer_free(&self->input);
  tn_buffer_free(&self->output);
  free(self);
}

const TnSegmentsState *tn_segments_get_state(const TnSegments *self) {
  return &self->state;
}

/* Makes room first, so that the cap holds at every moment. */
static bool flush(TnSegments *self) {
  size_t size = self->output.length;
  while (self->state.first < self->state.last && self->total_bytes + size > self->cap_bytes)
    remove_oldest(self);
  *get_size(self, self->state.last) += size;
  self->total_bytes += size;
  self->output.length = 0;
  return !self->output.is_short && self->files->write(self->file, self->output.data, size);
}

static bool would_pass(TnSegments *self, size_t size, uint64_t limit_bytes) {
  return *get_size(self, self->state.last) + self->output.length + size + RESERVE_BYTES >
         limit_bytes;
}

static bool give_up(TnSegments *self) {
  self->state.is_overrun = true;
  TN_BUFFER_PUT_RECORD(&self->output, TN_RECORD_OMISSION, TN_OMITTED_REST);
  flush(self);
  return false;
}

/* Names that fill half of the cap would leave no room to keep one segment beside the next. */
static bool begin_segment(TnSegments *self) {
  TnBuffer opening = {0};
  bool done = tn_recap_write(self->recap, self->state.last + 1, &opening);
  if (opening.length > self->cap_bytes / 2)
    done = give_up(self);
  if (done) {
    TN_BUFFER_PUT_RECORD(&self->output, TN_RECORD_SEGMENT_END, tn_recap_get_time_ns(self->recap));
    done = flush(self);
    self->files->close(self->file);
    self->file = NO_FILE;
  }
  tn_buffer_append(&self->output, opening.data, opening.length);
  tn_buffer_free(&opening);
  self->suspensions = self->collections = 0;
  return done && open_next(self, &(bool){false});
}

/* A background collection may last long enough to be cut through. */
static bool is_segment_due(const TnSegments *self) {
  uint64_t shares = self->suspensions > 0 || self->collections > 0 ? OVERDUE_SHARES : 1;
  return self->new_bytes >= self->cap_bytes / SHARES * shares && !self->is_suspended &&
         !self->in_snapshot;
}

static void follow_event(TnSegments *self, TnPayload payload) {
  tn_payload_varint(&payload);
  tn_payload_varint(&payload);
  if (tn_payload_varint(&payload) != TN_JOURNAL_PROVIDER_RUNTIME)
    return;
  uint64_t id = tn_payload_varint(&payload);
  self->suspensions += id == SUSPEND_BEGIN;
  self->suspensions -= id == RESTART_END && self->suspensions > 0;
  self->collections += id == GC_START;
  self->collections -= id == HEAP_STATS && self->collections > 0;
  if (id == SUSPEND_END || id == RESTART_END)
    self->is_suspended = id == SUSPEND_END;
}

/* Were a snapshot to take all of the cap, it would push out everything else, and then go itself. */
static bool omits(TnSegments *self, uint64_t kind, size_t size) {
  if (kind == TN_RECORD_SNAPSHOT_BEGIN)
    self->omits_snapshot = false;
  if (kind == TN_RECORD_SNAPSHOT_BEGIN || kind == TN_RECORD_SNAPSHOT_END)
    self->in_snapshot = kind == TN_RECORD_SNAPSHOT_BEGIN;
  if (kind < TN_RECORD_OBJECTS || kind > TN_RECORD_SNAPSHOT_END)
    return false;
  self->omits_snapshot |= self->in_snapshot && would_pass(self, size, self->cap_bytes / 4 * 3);
  if (self->omits_snapshot && !self->in_snapshot) {
    TN_BUFFER_PUT_RECORD(&self->output, TN_RECORD_OMISSION, TN_OMITTED_SNAPSHOT);
    self->state.omitted_snapshots++;
  }
  return self->omits_snapshot;
}

static bool add_record(TnSegments *self, uint64_t kind, TnPayload record, TnPayload payload) {
  size_t size = (size_t)(record.end - record.next);
  if (kind != TN_RECORD_END && is_segment_due(self) && !begin_segment(self))
    return false;
  if (omits(self, kind, size))
    return true;
  if (would_pass(self, size, self->cap_bytes))
    return give_up(self);
  if (kind == TN_RECORD_EVENT)
    follow_event(self, payload);
  tn_recap_follow(self->recap, kind, record, payload);
  tn_buffer_append(&self->output, record.next, size);
  self->new_bytes += size;
  return self->output.length < FLUSH_BYTES || flush(self);
}

bool tn_segments_write(TnSegments *self, const void *data, size_t size) {
  tn_buffer_append(&self->input, data, size);
  if (self->input.is_short || (!self->has_header && self->input.length < TN_JOURNAL_HEADER_SIZE) ||
      size == 0)
    return !self->input.is_short;
  TnPayload stream = {self->input.data, self->input.data + self->input.length, false};
  if (!self->has_header) {
    tn_buffer_append(&self->output, stream.next, TN_JOURNAL_HEADER_SIZE);
    stream.next += TN_JOURNAL_HEADER_SIZE;
    self->has_header = true;
  }
  uint64_t kind;
  TnPayload payload;
  for (const uint8_t *start = stream.next; tn_journal_get_record(&stream, &kind, &payload);
       start = stream.next)
    if (!add_record(self, kind, (TnPayload){start, stream.next, false}, payload))
      return false;
  self->input.length = (size_t)(stream.end - stream.next);
  memmove(self->input.data, stream.next, self->input.length);
  return flush(self) && self->input.length <= TN_JOURNAL_MAX_PAYLOAD_SIZE + RESERVE_BYTES;
}
