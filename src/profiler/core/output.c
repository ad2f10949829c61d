#include "profiler/core/output.h"

#include "base/time-units.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
  BLOCK_SIZE = 256 << 10,
  MAX_QUEUED_BLOCKS = 64,
  MAX_SPARE_BLOCKS = 4,
  SEND_INTERVAL_MS = 25,
  LONG_SEND_INTERVAL_MS = 200,
  MAX_NUMBERS = 10,
};

typedef struct Block {
  struct Block *next;
  size_t length;
  uint8_t data[BLOCK_SIZE];
} Block;

typedef enum { STATE_GONE, STATE_OPEN, STATE_CLOSING } State;

static struct {
  TnLock lock;
  TnCondition has_work, has_room;
  bool has_conditions;
  State state;
  atomic_bool abandoned;
  TnOsStream stream;
  TnSegments *segments; /* if not NULL, in place of the stream */
  void (*gather)(void);
  uint64_t start_ns;
  unsigned send_interval_ms;
  bool is_hurried;
  Block *first, *last, *spare;
  size_t queued_blocks, spare_blocks;
} output;

static bool is_open(void) {
  return output.state == STATE_OPEN && !atomic_load(&output.abandoned);
}

static bool add_block(void) {
  Block *block = output.spare != NULL ? output.spare : malloc(sizeof *block);
  if (block == NULL) {
    tn_output_abandon();
    return false;
  }
  if (block == output.spare) {
    output.spare = block->next;
    output.spare_blocks--;
  }
  block->next = NULL;
  block->length = 0;
  if (output.last != NULL)
    tn_condition_wake_all(&output.has_work);
  *(output.last != NULL ? &output.last->next : &output.first) = block;
  output.last = block;
  output.queued_blocks++;
  return true;
}

static void append(const void *bytes, size_t size) {
  for (size_t done = 0; done < size && is_open();) {
    if ((output.last == NULL || output.last->length == BLOCK_SIZE) && !add_block())
      return;
    size_t room = BLOCK_SIZE - output.last->length;
    size_t count = size - done < room ? size - done : room;
    memcpy(output.last->data + output.last->length, (const uint8_t *)bytes + done, count);
    output.last->length += count;
    done += count;
  }
}

static void append_header(TnRecordKind kind, size_t size) {
  uint8_t header[2 * TN_MAX_VARINT_SIZE];
  uint8_t *end = tn_put_varint(tn_put_varint(header, kind), size);
  append(header, (size_t)(end - header));
}

static void gather(void) {
  uint64_t time_ns = tn_output_get_time_ns();
  output.gather();
  tn_output_write_locked(TN_RECORD_TIME, TN_NUMBERS(time_ns), NULL, 0);
}

static bool write_out(const void *data, size_t size) {
  return output.segments != NULL ? tn_segments_write(output.segments, data, size)
                                 : tn_os_write(output.stream, data, size);
}

static void close_out(void) {
  if (output.segments != NULL)
    tn_segments_free(output.segments);
  else
    tn_os_close(output.stream);
}

/* Unlocks while it sends. */
static void send_first_block(void) {
  Block *block = output.first;
  output.first = block->next;
  if (output.first == NULL)
    output.last = NULL;
  tn_unlock(&output.lock);
  if (!atomic_load(&output.abandoned) && !write_out(block->data, block->length))
    tn_output_abandon();
  tn_lock(&output.lock);
  output.queued_blocks--;
  tn_condition_wake_all(&output.has_room);
  if (output.spare_blocks == MAX_SPARE_BLOCKS) {
    free(block);
    return;
  }
  block->next = output.spare;
  output.spare = block;
  output.spare_blocks++;
}

static void *run_sender(void *unused) {
  tn_lock(&output.lock);
  for (uint64_t gather_ns = 0; is_open() || output.first != NULL;) {
    if (is_open() && output.first == output.last && !output.is_hurried)
      tn_condition_wait(&output.has_work, &output.lock, output.send_interval_ms);
    output.is_hurried &= output.first != output.last;
    if (tn_output_get_time_ns() >= gather_ns) {
      gather_ns = tn_output_get_time_ns() + (uint64_t)output.send_interval_ms * TN_NS_PER_MS;
      gather();
    }
    if (output.first != NULL)
      send_first_block();
  }
  close_out();
  output.state = STATE_GONE;
  tn_condition_wake_all(&output.has_room);
  tn_unlock(&output.lock);
  tn_os_control_wake();
  return NULL;
}

bool tn_output_open(TnOsStream stream, TnSegments *segments, const TnBuffer *process,
                    void (*gather_threads)(void)) {
  tn_lock(&output.lock);
  if (!output.has_conditions) {
    tn_condition_init(&output.has_work);
    tn_condition_init(&output.has_room);
    output.has_conditions = true;
  }
  while (output.state != STATE_GONE)
    tn_condition_wait(&output.has_room, &output.lock, SEND_INTERVAL_MS);
  output.stream = stream;
  output.segments = segments;
  output.gather = gather_threads;
  output.send_interval_ms = SEND_INTERVAL_MS;
  output.start_ns = tn_os_get_monotonic_ns();
  atomic_store(&output.abandoned, false);
  bool started = tn_os_start_thread("tenure-journal", run_sender);
  if (started) {
    output.state = STATE_OPEN;
    append(TN_JOURNAL_MAGIC, TN_JOURNAL_MAGIC_SIZE);
    append(&(uint8_t){TN_JOURNAL_VERSION}, 1);
    append_header(TN_RECORD_PROCESS, process->length);
    append(process->data, process->length);
  } else {
    close_out();
  }
  tn_unlock(&output.lock);
  return started;
}

void tn_output_close(bool complete) {
  tn_lock(&output.lock);
  if (output.state == STATE_OPEN) {
    if (complete) {
      gather();
      tn_output_write_locked(TN_RECORD_END, TN_NUMBERS(tn_output_get_time_ns()), NULL, 0);
    }
    output.state = STATE_CLOSING;
    tn_condition_wake_all(&output.has_work);
  }
  tn_unlock(&output.lock);
}

void tn_output_wait_until_sent(unsigned timeout_ms) {
  uint64_t end_ns = tn_os_get_monotonic_ns() + (uint64_t)timeout_ms * TN_NS_PER_MS;
  tn_lock(&output.lock);
  while (output.state != STATE_GONE && tn_os_get_monotonic_ns() < end_ns)
    tn_condition_wait(&output.has_room, &output.lock, SEND_INTERVAL_MS);
  tn_unlock(&output.lock);
}

void tn_output_abandon(void) {
  atomic_store(&output.abandoned, true);
}

bool tn_output_is_alive(void) {
  tn_lock(&output.lock);
  bool alive = is_open() && (output.segments != NULL || !tn_os_is_hung_up(output.stream));
  tn_unlock(&output.lock);
  return alive;
}

void tn_output_forget_after_fork(void) {
  if (output.state != STATE_GONE && output.segments == NULL)
    tn_os_close(output.stream);
  memset(&output, 0, sizeof output);
}

void tn_output_send_seldom(void) {
  tn_lock(&output.lock);
  output.send_interval_ms = LONG_SEND_INTERVAL_MS;
  tn_unlock(&output.lock);
}

void tn_output_send_now(void) {
  tn_lock(&output.lock);
  output.is_hurried = true;
  tn_condition_wake_all(&output.has_work);
  tn_unlock(&output.lock);
}

uint64_t tn_output_get_time_ns(void) {
  return tn_os_get_monotonic_ns() - output.start_ns;
}

void tn_output_lock(void) {
  tn_lock(&output.lock);
  while (output.queued_blocks >= MAX_QUEUED_BLOCKS && is_open())
    tn_condition_wait(&output.has_room, &output.lock, SEND_INTERVAL_MS);
}

void tn_output_unlock(void) {
  tn_unlock(&output.lock);
}

void tn_output_gather(void) {
  tn_output_lock();
  if (is_open())
    gather();
  tn_output_unlock();
}

void tn_output_write_locked(TnRecordKind kind, const uint64_t *numbers, size_t count,
                            const void *bytes, size_t size) {
  uint8_t fields[(MAX_NUMBERS + 1) * TN_MAX_VARINT_SIZE];
  uint8_t *end = fields;
  for (size_t i = 0; i < count && i < MAX_NUMBERS; i++)
    end = tn_put_varint(end, numbers[i]);
  if (bytes != NULL)
    end = tn_put_varint(end, size);
  append_header(kind, (size_t)(end - fields) + size);
  append(fields, (size_t)(end - fields));
  if (bytes != NULL)
    append(bytes, size);
}

void tn_output_write(TnRecordKind kind, const uint64_t *numbers, size_t count, const void *bytes,
                     size_t size) {
  tn_output_lock();
  tn_output_write_locked(kind, numbers, count, bytes, size);
  tn_output_unlock();
}

void tn_output_write_payload(TnRecordKind kind, TnBuffer *payload) {
  tn_output_lock();
  append_header(kind, payload->length);
  append(payload->data, payload->length);
  tn_output_unlock();
  payload->length = 0;
}

void tn_output_write_property(const char *key, const char *value) {
  TnBuffer payload = {0};
  tn_buffer_put_string(&payload, key);
  tn_buffer_put_string(&payload, value);
  tn_output_write_payload(TN_RECORD_PROPERTY, &payload);
  tn_buffer_free(&payload);
}
