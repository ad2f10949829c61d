#include "collector/link.h"

#include "collector/collector-private.h"
#include "system/descriptor.h"
#include "system/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Sending leaves the field alone, since other threads may be reading it. */
#define CODE(field, most)                                                                          \
  (self->is_received ? ((field) = tn_message_code_number(self, 0, (most)))                         \
                     : tn_message_code_number(self, (field), (most)))
#define CODE_LINE(field) code_line(self, (field), sizeof(field))

void tn_message_clear(TnMessage *self) {
  tn_buffer_free(&self->bytes);
  *self = (TnMessage){0};
}

uint64_t tn_message_code_number(TnMessage *self, uint64_t value, uint64_t most) {
  if (self->is_received) {
    value = tn_payload_varint(&self->cursor);
    self->cursor.overrun |= value > most;
    return value > most ? 0 : value;
  }
  tn_buffer_put_number(&self->bytes, value);
  return value;
}

/* With its zero byte, so that it can be used where it lies. */
const char *tn_message_code_text(TnMessage *self, const char *text) {
  if (self->is_received) {
    TnPayload bytes = tn_journal_get_bytes(&self->cursor);
    return bytes.end > bytes.next && bytes.end[-1] == '\0' ? (const char *)bytes.next : NULL;
  }
  tn_buffer_append(&self->bytes, text,
                   tn_message_code_number(self, text != NULL ? strlen(text) + 1 : 0, 0));
  return text;
}

static void code_line(TnMessage *self, char *line, size_t size) {
  const char *text = tn_message_code_text(self, line);
  if (!self->is_received)
    return;
  tn_text_copy(line, size, text != NULL ? text : "");
  tn_text_flatten(line);
}

bool tn_message_code_outcome(TnMessage *self, bool succeeded, TnFailure *failure) {
  if (CODE(succeeded, true))
    return true;
  CODE(failure->cause, TN_FAILURE_PROFILER_REFUSED);
  CODE_LINE(failure->message);
  return false;
}

/* How to reach the process is of no use elsewhere. */
void tn_message_code_target(TnMessage *self, TnTarget *target) {
  if (self->is_received)
    *target = (TnTarget){0};
  CODE(target->pid, UINT32_MAX);
  CODE(target->inner_pid, UINT32_MAX);
  CODE(target->resident_bytes, INT64_MAX);
  CODE(target->access, TN_TARGET_SOCKET_MISSING);
  CODE(target->in_container, true);
  CODE_LINE(target->user);
  CODE_LINE(target->name);
  CODE_LINE(target->runtime);
  CODE_LINE(target->command);
}

void tn_message_code_status(TnMessage *self, TnTargetStatus *status) {
  CODE(status->loaded, true);
  CODE(status->recording, true);
  CODE(status->paused, true);
  CODE(status->allocations, TN_RECORD_ALLOCATIONS_OFF);
  CODE(status->calls, TN_CALLS_ON);
  CODE(status->snapshots, UINT32_MAX);
  CODE(status->resident_bytes, INT64_MAX);
  CODE(status->heap_bytes, INT64_MAX);
  CODE(status->expected_pause_ns, INT64_MAX);
}

void tn_message_code_snapshot(TnMessage *self, TnSnapshotTaken *taken) {
  CODE(taken->number, UINT32_MAX);
  CODE(taken->objects, INT64_MAX);
  CODE(taken->pause_ns, INT64_MAX);
}

void tn_message_code_exit(TnMessage *self, TnExit *exit) {
  exit->status = (int)tn_message_code_number(self, (uint32_t)exit->status, UINT32_MAX);
  exit->signal = (int)tn_message_code_number(self, (uint32_t)exit->signal, UINT8_MAX);
}

static char *const *code_words(TnMessage *self, char *const *words) {
  size_t count = 0;
  while (words != NULL && words[count] != NULL)
    count++;
  CODE(count, self->bytes.length);
  char **read = self->is_received ? calloc(count + 1, sizeof *read) : NULL;
  self->cursor.overrun |= self->is_received && read == NULL;
  for (size_t index = 0; index < count; index++) {
    const char *word = tn_message_code_text(self, words != NULL ? words[index] : NULL);
    if (read != NULL)
      read[index] = (char *)word;
  }
  return self->is_received ? read : words;
}

static void code_settings(TnMessage *self, TnSettings *settings) {
  if (self->is_received) {
    for (const char *text; (text = tn_message_code_text(self, NULL)) != NULL;)
      self->cursor.overrun |= !tn_settings_apply(settings, text);
    return;
  }
  char text[TN_SETTINGS_TEXT_SIZE];
  const char *end = text + tn_settings_format(settings, '\0', text);
  for (const char *next = text; next < end; next += strlen(next) + 1)
    tn_message_code_text(self, next);
  tn_message_code_text(self, NULL);
}

void tn_message_code_options(TnMessage *self, TnRecordOptions *options) {
  CODE(options->verb, TN_VERB_SNAPSHOT);
  CODE(options->duration_ms, INT64_MAX);
  CODE(options->pid, UINT32_MAX);
  CODE(options->event_pipe, true);
  options->folder = tn_message_code_text(self, options->folder);
  options->command = code_words(self, options->command);
  options->environment = code_words(self, options->environment);
  code_settings(self, &options->settings);
}

void tn_message_code_start(TnMessage *self, TnCollector *collector) {
  CODE(collector->pid, UINT32_MAX);
  CODE(collector->is_delayed, true);
  CODE_LINE(collector->why_events);
  tn_message_code_target(self, &collector->attached);
}

void tn_message_code_end(TnMessage *self, TnCollector *collector) {
  CODE(collector->was_stopped, true);
  CODE(collector->attached_exited, true);
  uint32_t refused_pid =
      (uint32_t)tn_message_code_number(self, collector->streams.refused_pid, UINT32_MAX);
  if (self->is_received && refused_pid != 0)
    collector->streams.refused_pid = refused_pid;
}

/* Every machine that .NET's profilers run on here is little-endian. */
bool tn_link_send(TnLinkWriter *self, TnLinkKind kind, uint32_t id, const void *data, size_t size) {
  const uint32_t header[] = {kind, id, (uint32_t)size};
  pthread_mutex_lock(&self->lock);
  bool sent =
      tn_write_all(self->output, header, sizeof header) && tn_write_all(self->output, data, size);
  pthread_mutex_unlock(&self->lock);
  return sent;
}

bool tn_link_send_message(TnLinkWriter *self, TnMessage *message) {
  bool sent = !message->bytes.is_short && tn_link_send(self, message->kind, message->id,
                                                       message->bytes.data, message->bytes.length);
  tn_message_clear(message);
  return sent;
}

static bool read_all(TnLinkRead read, void *source, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ptrdiff_t got = read(source, (char *)data + done, size - done);
    if (got <= 0)
      return false;
    done += (size_t)got;
  }
  return true;
}

bool tn_link_receive(TnLinkRead read, void *source, TnMessage *message) {
  uint32_t header[3];
  errno = 0;
  if (!read_all(read, source, header, sizeof header))
    return false;
  if (header[0] > TN_LINK_EXIT || header[2] > TN_LINK_MAX_PAYLOAD_SIZE) {
    errno = EPROTO;
    return false;
  }
  uint8_t *data = malloc(header[2] + 1);
  if (data == NULL || !read_all(read, source, data, header[2])) {
    free(data);
    return false;
  }
  *message = (TnMessage){header[0],
                         header[1],
                         {data, header[2]},
                         .is_received = true,
                         .cursor = {data, data + header[2], false}};
  return true;
}
