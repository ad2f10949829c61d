#include "collector/journal-files.h"

#include "base/path.h"
#include "collector/console.h"
#include "collector/output-name.h"
#include "journal/format.h"
#include "journal/segments.h"
#include "system/descriptor.h"
#include "system/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_SIZE = 256 * 1024 };

static bool fail_to_write(const char *path, TnFailure *failure) {
  return tn_failure_set(failure, TN_FAILURE_OTHER, "Cannot write %s: %s", path, strerror(errno));
}

bool tn_journal_files_open(TnJournalFiles *self, const char *program,
                           const TnRecordOptions *options, TnFailure *failure) {
  *self = (TnJournalFiles){.program = program,
                           .max_bytes = options->settings.max_bytes,
                           .flags = TN_DRAFT_LIVE | TN_DRAFT_STREAM |
                                    (options->force ? TN_DRAFT_REPLACE : 0),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
  tn_output_name_choose(options, TN_JOURNAL_EXTENSION, self->path);
  if (self->max_bytes == 0)
    return tn_draft_open(&self->first, self->path, self->flags, failure);
  /* Segments have names of their own, so this is only to try the folder. */
  bool is_writable = tn_draft_open(&self->first, self->path, TN_DRAFT_REPLACE, failure);
  tn_draft_close(&self->first);
  return is_writable;
}

/* Said at once, since the program may run on for long. */
static void note_failure(TnJournalFiles *self, const TnFailure *failure, bool lost_data) {
  tn_console_fail(self->program, failure);
  pthread_mutex_lock(&self->lock);
  self->lost_data |= lost_data;
  pthread_mutex_unlock(&self->lock);
}

/* Reads as far as a journal's second record, which may be the profiler's refusal to start. */
static bool read_head(const TnStream *stream, uint8_t *buffer, size_t *size, TnFailure *failure) {
  ptrdiff_t got;
  TnWait wait = {TN_WAIT_FOREVER, TN_CHANNEL_NONE};
  while ((got = tn_channel_read(stream->channel, buffer + *size, BUFFER_SIZE - *size, wait)) > 0) {
    *size += (size_t)got;
    if (stream->is_nettrace)
      return true;
    TnPayload records = {buffer + TN_JOURNAL_HEADER_SIZE, buffer + *size, false};
    TnPayload payload;
    uint64_t kind;
    if (*size < TN_JOURNAL_HEADER_SIZE || !tn_journal_get_record(&records, &kind, &payload) ||
        !tn_journal_get_record(&records, &kind, &payload))
      continue;
    TnPayload text = tn_journal_get_bytes(&payload);
    return kind != TN_RECORD_FAILURE ||
           tn_failure_set(failure, TN_FAILURE_UNSUPPORTED, "%.*s", (int)(text.end - text.next),
                          (const char *)text.next);
  }
  return *size > 0 ||
         tn_failure_set(failure, TN_FAILURE_EXITED, "Process %u ended before it sent anything",
                        stream->target.pid);
}

/* Returns whether it is the first process. */
static bool take_name(TnJournalFiles *self, uint32_t pid, char *path, size_t size) {
  pthread_mutex_lock(&self->lock);
  bool is_first = self->count++ == 0;
  pthread_mutex_unlock(&self->lock);
  const char *extension = tn_path_find_extension(self->path);
  if (is_first)
    tn_text_copy(path, size, self->path);
  else
    snprintf(path, size, "%.*s.%u%s", (int)(extension - self->path), self->path, pid, extension);
  return is_first;
}

static intptr_t create_segment(const char *path, bool *exists) {
  int file = open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, 0600);
  *exists = file < 0 && errno == EEXIST;
  return file;
}

static bool write_segment(intptr_t file, const void *data, size_t size) {
  return tn_write_all((int)file, data, size);
}

static void close_segment(intptr_t file) {
  close((int)file);
}

static void remove_segment(const char *path) {
  unlink(path);
}

static void describe_segments(const TnJournalFiles *self, const TnSegments *segments) {
  const TnSegmentsState *state = tn_segments_get_state(segments);
  char first[TN_SEGMENT_PATH_SIZE];
  char dropped[80] = "";
  tn_segments_format_path(segments, state->first, first);
  if (state->first > 1)
    snprintf(dropped, sizeof dropped, "; dropped the first %" PRIu64 " to keep to the size cap",
             state->first - 1);
  if (state->first == state->last)
    tn_console_say(self->program, "Wrote %s%s", first, dropped);
  else
    tn_console_say(self->program, "Wrote %" PRIu64 " segments, starting with %s%s",
                   state->last - state->first + 1, first, dropped);
  if (state->omitted_snapshots > 0)
    tn_console_say(self->program, "Snapshots left out as too large for the size cap: %" PRIu64,
                   state->omitted_snapshots);
}

static bool copy_to_segments(TnJournalFiles *self, const TnStream *stream, uint8_t *buffer,
                             size_t size, TnFailure *failure) {
  static const TnSegmentFiles files = {create_segment, write_segment, close_segment,
                                       remove_segment};
  if (stream->is_nettrace)
    return tn_failure_set(
        failure, TN_FAILURE_UNSUPPORTED,
        "A recording through EventPipe cannot keep to --max-size; use --duration");
  char path[TN_PATH_SIZE + 16];
  take_name(self, stream->target.pid, path, sizeof path);
  bool exists;
  TnSegments *segments = tn_segments_new(path, self->max_bytes, &files, &exists);
  if (exists) { /* Another recording began in the same second. */
    sleep(1);
    segments = tn_segments_new(path, self->max_bytes, &files, &exists);
  }
  if (segments == NULL)
    return fail_to_write(path, failure);
  ptrdiff_t got = (ptrdiff_t)size;
  while (got > 0 && tn_segments_write(segments, buffer, (size_t)got))
    got = tn_channel_read(stream->channel, buffer, BUFFER_SIZE,
                          (TnWait){TN_WAIT_FOREVER, TN_CHANNEL_NONE});
  if (tn_segments_get_state(segments)->is_overrun)
    tn_failure_set(failure, TN_FAILURE_OTHER,
                   "Stopped recording process %u: its names and stacks, or one collection, need a "
                   "larger --max-size",
                   stream->target.pid);
  else if (got > 0)
    fail_to_write(path, failure);
  describe_segments(self, segments);
  tn_segments_free(segments);
  return got <= 0;
}

/* What was written before a failure stays, but replaces no earlier file. */
static bool copy_stream(TnChannel channel, uint8_t *buffer, size_t size, TnDraft *draft,
                        TnFailure *failure) {
  ptrdiff_t got = (ptrdiff_t)size;
  while (got > 0 && tn_write_all(draft->file, buffer, (size_t)got))
    got = tn_channel_read(channel, buffer, BUFFER_SIZE, (TnWait){TN_WAIT_FOREVER, TN_CHANNEL_NONE});
  if (got <= 0)
    return true;
  const char *cause = strerror(errno);
  bool has_data = !draft->keep && lseek(draft->file, 0, SEEK_CUR) > 0;
  draft->keep |= has_data;
  return tn_failure_set(failure, TN_FAILURE_OTHER, "Cannot write %s: %s%s%s", draft->final_path,
                        cause, has_data ? "; what was recorded until then is in " : "",
                        has_data ? draft->path : "");
}

static bool copy_to_file(TnJournalFiles *self, const TnStream *stream, uint8_t *buffer, size_t size,
                         TnFailure *failure) {
  char path[TN_PATH_SIZE + 16];
  if (take_name(self, stream->target.pid, path, sizeof path)) {
    self->lost_first = !copy_stream(stream->channel, buffer, size, &self->first, failure);
    return !self->lost_first;
  }
  TnDraft draft;
  bool copied = tn_draft_open(&draft, path, self->flags, failure) &&
                copy_stream(stream->channel, buffer, size, &draft, failure) &&
                tn_draft_commit(&draft, failure);
  tn_draft_close(&draft);
  return copied;
}

void tn_journal_files_write(const TnStream *stream, void *data) {
  TnJournalFiles *self = data;
  TnFailure failure = {TN_FAILURE_OTHER, "Out of memory"};
  uint8_t *buffer = malloc(BUFFER_SIZE);
  size_t size = 0;
  if (buffer == NULL || !read_head(stream, buffer, &size, &failure)) {
    note_failure(self, &failure, buffer == NULL);
  } else if (!(self->max_bytes != 0 ? copy_to_segments : copy_to_file)(self, stream, buffer, size,
                                                                       &failure)) {
    note_failure(self, &failure, true);
  }
  free(buffer);
}

bool tn_journal_files_close(TnJournalFiles *self, bool keep, TnFailure *failure) {
  if (keep && self->max_bytes == 0 && self->count > 0 && !self->lost_first)
    keep = tn_draft_commit(&self->first, failure);
  tn_draft_close(&self->first);
  if (!keep)
    return false;
  if (self->lost_data || self->count == 0)
    return tn_failure_set(failure, TN_FAILURE_OTHER, "%s", ""); /* The cause has been said. */
  if (self->max_bytes != 0)
    return true;
  if (self->count == 1)
    tn_console_say(self->program, "Wrote %s", self->path);
  else
    tn_console_say(self->program,
                   "Wrote %s, and beside it a journal for each of %zu more processes", self->path,
                   self->count - 1);
  return true;
}
