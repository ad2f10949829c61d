/* The journal on its way out. Any thread adds records to a bounded queue, and a thread of ours
 * sends them. When the queue is full, writers wait; when sending fails, everything is dropped from
 * then on and the control thread is woken to stop the recording. */
#pragma once

#include "journal/buffer.h"
#include "journal/segments.h"
#include "profiler/core/os.h"

/* Stands for a stream where there are segments instead. */
enum { TN_OUTPUT_IN_SEGMENTS = -2 };

/* Takes over `stream` or `segments`, once the last journal has gone, and begins with the payload
 * `process`. `gather` is called with the output locked, often and at the end, to add what threads
 * have kept back. */
bool tn_output_open(TnOsStream stream, TnSegments *segments, const TnBuffer *process,
                    void (*gather)(void));
/* Takes no more records; those queued are still sent. A complete journal gets its end record. */
void tn_output_close(bool complete);
/* Waits until a closed journal has gone, or for `timeout_ms`. */
void tn_output_wait_until_sent(unsigned timeout_ms);
/* Leaves the journal cut. Any thread may call it, with any lock held. */
void tn_output_abandon(void);
/* Whether the journal is open and its reader is still there. */
bool tn_output_is_alive(void);
void tn_output_forget_after_fork(void);
/* For a journal that has little to say, whose cost would lie in waking its sender and reader. */
void tn_output_send_seldom(void);
void tn_output_send_now(void);

uint64_t tn_output_get_time_ns(void);

/* Locking waits for room in the queue. */
void tn_output_lock(void);
void tn_output_unlock(void);
/* Has everything that threads have kept back added, and then a time record. */
void tn_output_gather(void);

/* A record of numbers and then, unless `bytes` is NULL, a text or run of bytes. */
#define TN_NUMBERS(...)                                                                            \
  (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)
void tn_output_write(TnRecordKind kind, const uint64_t *numbers, size_t count, const void *bytes,
                     size_t size);
void tn_output_write_locked(TnRecordKind kind, const uint64_t *numbers, size_t count,
                            const void *bytes, size_t size);
/* A record of any form. Leaves `payload` empty. */
void tn_output_write_payload(TnRecordKind kind, TnBuffer *payload);
void tn_output_write_property(const char *key, const char *value);
