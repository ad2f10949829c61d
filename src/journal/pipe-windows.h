/* Named pipes, which stand in for Unix sockets. Every handle is overlapped, so that waits can end,
 * and none is inherited. Failures are in GetLastError(). */
#pragma once

#include "base/system-windows.h"

#define TN_PIPE_PREFIX "\\\\.\\pipe\\"

enum { TN_PIPE_NAME_SIZE = 80 };

/* The control pipe of a process: \\.\pipe\tenure-PID-START. */
void tn_pipe_name_control(char out[TN_PIPE_NAME_SIZE], uint64_t pid, uint64_t start_ticks);

/* One instance always waits for the next client, so nobody else can take the name. */
typedef struct {
  char name[TN_PIPE_NAME_SIZE];
  HANDLE waiting; /* NULL unless it is open */
} TnPipeServer;

/* For this machine and this user alone. Fails if the name is in use. */
bool tn_pipe_server_open(TnPipeServer *self);
/* Returns NULL after the timeout, once the event `interrupt` is set, or on failure. */
HANDLE tn_pipe_server_accept(TnPipeServer *self, HANDLE interrupt, DWORD timeout_ms);
void tn_pipe_server_close(TnPipeServer *self);

/* Waits while the server is busy. The server cannot act as us. Returns NULL on failure. */
HANDLE tn_pipe_connect(const char *name, DWORD timeout_ms);
/* Does not connect. */
bool tn_pipe_exists(const char *name);

typedef struct {
  DWORD timeout_ms;     /* then the error is ERROR_TIMEOUT */
  HANDLE interrupts[2]; /* events or NULL; once one is set, the error is ERROR_OPERATION_ABORTED */
} TnPipeWait;

/* Returns the bytes read, or 0 on failure; at the end that is ERROR_BROKEN_PIPE. */
size_t tn_pipe_read(HANDLE pipe, void *data, size_t size, TnPipeWait wait);
/* Writes all, to the end of a file too. The timeout starts again whenever some is taken. */
bool tn_pipe_write(HANDLE pipe, const void *data, size_t size, TnPipeWait wait);

/* Whether the other side has closed it; data may still be waiting. False for a file. */
bool tn_pipe_has_ended(HANDLE pipe);
