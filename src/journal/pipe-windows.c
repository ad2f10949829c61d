#include "journal/pipe-windows.h"

#include <inttypes.h>
#include <stdio.h>
#include <winternl.h>

/* A write is held until all of it has been read or fits, so the buffer takes several. */
enum { BUFFER_SIZE = 1 << 20, LARGEST_TRANSFER = 256 << 10 };
enum { STATE_DISCONNECTED = 1, STATE_CLOSING = 4 };

void tn_pipe_name_control(char out[TN_PIPE_NAME_SIZE], uint64_t pid, uint64_t start_ticks) {
  (void)snprintf(out, TN_PIPE_NAME_SIZE, TN_PIPE_PREFIX "tenure-%" PRIu64 "-%" PRIu64, pid,
                 start_ticks);
}

static bool begin(OVERLAPPED *operation) {
  *operation = (OVERLAPPED){.hEvent = CreateEventW(NULL, TRUE, FALSE, NULL)};
  return operation->hEvent != NULL;
}

/* Returns why the operation was cancelled, if it was. */
static DWORD await(HANDLE pipe, OVERLAPPED *operation, TnPipeWait wait) {
  HANDLE events[3] = {operation->hEvent};
  DWORD count = 1;
  for (size_t i = 0; i < ARRAYSIZE(wait.interrupts); i++) {
    if (wait.interrupts[i] != NULL)
      events[count++] = wait.interrupts[i];
  }
  DWORD woken = WaitForMultipleObjects(count, events, FALSE, wait.timeout_ms);
  if (woken != WAIT_OBJECT_0)
    CancelIoEx(pipe, operation);
  return woken == WAIT_TIMEOUT ? ERROR_TIMEOUT : ERROR_OPERATION_ABORTED;
}

/* `done` is what the call that began the operation returned. One that completes as it is being
 * cancelled counts. */
static bool finish(HANDLE pipe, OVERLAPPED *operation, bool done, TnPipeWait wait, DWORD *count) {
  DWORD error = done ? ERROR_SUCCESS : GetLastError();
  if (done || error == ERROR_IO_PENDING) {
    DWORD cancellation = done ? ERROR_OPERATION_ABORTED : await(pipe, operation, wait);
    error = GetOverlappedResult(pipe, operation, count, TRUE) ? ERROR_SUCCESS : GetLastError();
    error = error == ERROR_OPERATION_ABORTED ? cancellation : error;
  }
  CloseHandle(operation->hEvent);
  SetLastError(error);
  return error == ERROR_SUCCESS;
}

static HANDLE create_instance(const char *name, DWORD flags) {
  SECURITY_ATTRIBUTES security;
  if (!tn_windows_make_private(&security))
    return NULL;
  HANDLE pipe = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags,
                                 PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
                                 PIPE_UNLIMITED_INSTANCES, BUFFER_SIZE, BUFFER_SIZE, 0, &security);
  DWORD error = GetLastError();
  LocalFree(security.lpSecurityDescriptor);
  SetLastError(error);
  return pipe != INVALID_HANDLE_VALUE ? pipe : NULL;
}

bool tn_pipe_server_open(TnPipeServer *self) {
  self->waiting = create_instance(self->name, FILE_FLAG_FIRST_PIPE_INSTANCE);
  return self->waiting != NULL;
}

HANDLE tn_pipe_server_accept(TnPipeServer *self, HANDLE interrupt, DWORD timeout_ms) {
  HANDLE client = self->waiting;
  OVERLAPPED operation;
  /* A client may have come before the call, and may have left as well. */
  if (!begin(&operation) ||
      (!finish(client, &operation, ConnectNamedPipe(client, &operation),
               (TnPipeWait){timeout_ms, {interrupt}}, &(DWORD){0}) &&
       GetLastError() != ERROR_PIPE_CONNECTED && GetLastError() != ERROR_NO_DATA))
    return NULL;
  HANDLE next = create_instance(self->name, 0);
  if (next == NULL)
    return NULL;
  self->waiting = next;
  return client;
}

void tn_pipe_server_close(TnPipeServer *self) {
  if (self->waiting != NULL)
    CloseHandle(self->waiting);
  self->waiting = NULL;
}

HANDLE tn_pipe_connect(const char *name, DWORD timeout_ms) {
  enum { SLICE_MS = 100 };
  for (ULONGLONG end_ms = GetTickCount64() + timeout_ms; GetTickCount64() < end_ms;) {
    HANDLE pipe =
        CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                    FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, NULL);
    if (pipe != INVALID_HANDLE_VALUE)
      return pipe;
    if (GetLastError() != ERROR_PIPE_BUSY)
      return NULL;
    WaitNamedPipeA(name, SLICE_MS);
  }
  SetLastError(ERROR_TIMEOUT);
  return NULL;
}

bool tn_pipe_exists(const char *name) {
  return WaitNamedPipeA(name, 1) || GetLastError() == ERROR_SEM_TIMEOUT;
}

size_t tn_pipe_read(HANDLE pipe, void *data, size_t size, TnPipeWait wait) {
  DWORD count = 0;
  OVERLAPPED operation;
  /* Nothing is what arrives when the other side writes nothing. */
  while (count == 0 && begin(&operation) &&
         finish(pipe, &operation,
                ReadFile(pipe, data, (DWORD)min(size, LARGEST_TRANSFER), NULL, &operation), wait,
                &count))
    continue;
  return count;
}

bool tn_pipe_write(HANDLE pipe, const void *data, size_t size, TnPipeWait wait) {
  DWORD count = 0;
  for (const char *next = data; size > 0; next += count, size -= count) {
    OVERLAPPED operation;
    if (!begin(&operation))
      return false;
    operation.Offset = operation.OffsetHigh = MAXDWORD; /* the end of a file */
    bool done = WriteFile(pipe, next, (DWORD)min(size, LARGEST_TRANSFER), NULL, &operation);
    if (!finish(pipe, &operation, done, wait, &count) || count == 0)
      return false;
  }
  return true;
}

bool tn_pipe_has_ended(HANDLE pipe) {
  IO_STATUS_BLOCK status;
  FILE_PIPE_LOCAL_INFORMATION local = {0};
  NtQueryInformationFile(pipe, &status, &local, sizeof local, FilePipeLocalInformation);
  return local.NamedPipeState == STATE_DISCONNECTED || local.NamedPipeState == STATE_CLOSING;
}
