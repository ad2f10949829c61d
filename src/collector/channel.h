/* A local two-way byte stream: a Unix socket here, a named pipe on Windows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef intptr_t TnChannel; /* A file descriptor or a handle. */
#define TN_CHANNEL_NONE ((TnChannel)-1)

enum { TN_WAIT_FOREVER = -1 };

/* How long a read may wait. It also gives up once `cancel` is readable. */
typedef struct {
  int timeout_ms;
  TnChannel cancel;
} TnWait;

bool tn_channel_write(TnChannel channel, const void *data, size_t size);

/* Returns the bytes read, 0 at the end, or -1 with errno set, such as to ETIMEDOUT or ECANCELED. */
ptrdiff_t tn_channel_read(TnChannel channel, void *data, size_t size, TnWait wait);

/* Whether the other side has closed the channel; data may still be waiting. */
bool tn_channel_has_ended(TnChannel channel);

/* Refuses further data. A reader on any thread gets what was already sent, and then the end. */
void tn_channel_cut(TnChannel channel);

/* Closes the channel, if there is one, and sets it to TN_CHANNEL_NONE. */
void tn_channel_close(TnChannel *channel);
