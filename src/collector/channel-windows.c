#include "collector/channel-windows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A pipe cannot be closed in one direction, nor without losing what is in it. So a cut is an event,
 * after which the reader takes only what was there. */
typedef struct {
  HANDLE pipe, cut;
  bool is_draining;
  DWORD bytes_left;
} Channel;

static bool has_ended(DWORD error) {
  return error == ERROR_BROKEN_PIPE || error == ERROR_PIPE_NOT_CONNECTED || error == ERROR_NO_DATA;
}

static void set_errno(void) {
  DWORD error = GetLastError();
  errno = has_ended(error)                   ? EPIPE
          : error == ERROR_TIMEOUT           ? ETIMEDOUT
          : error == ERROR_OPERATION_ABORTED ? ECANCELED
          : error == ERROR_ACCESS_DENIED     ? EACCES
          : error == ERROR_FILE_NOT_FOUND    ? ENOENT
                                             : EIO;
}

const char *tn_windows_describe_error(void) {
  static _Thread_local char text[256];
  DWORD length = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                GetLastError(), 0, text, sizeof text, NULL);
  while (length > 0 && strchr(". \r\n", text[length - 1]) != NULL)
    length--;
  text[length] = '\0';
  return length > 0 ? text : "Unknown error";
}

TnChannel tn_channel_adopt(HANDLE pipe) {
  Channel *self = pipe != NULL ? calloc(1, sizeof *self) : NULL;
  if (self != NULL)
    *self = (Channel){pipe, CreateEventW(NULL, TRUE, FALSE, NULL)};
  if (self != NULL && self->cut != NULL)
    return (TnChannel)self;
  set_errno();
  if (pipe != NULL)
    CloseHandle(pipe);
  free(self);
  return TN_CHANNEL_NONE;
}

bool tn_channel_write(TnChannel channel, const void *data, size_t size) {
  const Channel *self = (const Channel *)channel;
  bool written = tn_pipe_write(self->pipe, data, size, (TnPipeWait){INFINITE, {self->cut}});
  if (!written)
    set_errno();
  return written;
}

static bool is_cut(const Channel *self) {
  return WaitForSingleObject(self->cut, 0) == WAIT_OBJECT_0;
}

static ptrdiff_t drain(Channel *self, void *data, size_t size) {
  if (!self->is_draining)
    PeekNamedPipe(self->pipe, NULL, 0, NULL, &self->bytes_left, NULL);
  self->is_draining = true;
  if (self->bytes_left == 0)
    return 0;
  size_t count = tn_pipe_read(self->pipe, data, min(size, self->bytes_left), (TnPipeWait){0});
  self->bytes_left -= (DWORD)count;
  return (ptrdiff_t)count;
}

/* Cutting `wait.cancel` is what makes it readable. */
ptrdiff_t tn_channel_read(TnChannel channel, void *data, size_t size, TnWait wait) {
  Channel *self = (Channel *)channel;
  if (is_cut(self))
    return drain(self, data, size);
  TnPipeWait limits = {wait.timeout_ms != TN_WAIT_FOREVER ? (DWORD)wait.timeout_ms : INFINITE,
                       {self->cut}};
  if (wait.cancel != TN_CHANNEL_NONE)
    limits.interrupts[1] = ((const Channel *)wait.cancel)->cut;
  size_t count = tn_pipe_read(self->pipe, data, size, limits);
  if (count > 0 || has_ended(GetLastError()))
    return (ptrdiff_t)count;
  set_errno();
  return is_cut(self) ? drain(self, data, size) : -1;
}

bool tn_channel_has_ended(TnChannel channel) {
  const Channel *self = (const Channel *)channel;
  return is_cut(self) || tn_pipe_has_ended(self->pipe);
}

void tn_channel_cut(TnChannel channel) {
  SetEvent(((const Channel *)channel)->cut);
}

void tn_channel_close(TnChannel *channel) {
  if (*channel == TN_CHANNEL_NONE)
    return;
  Channel *self = (Channel *)*channel;
  CloseHandle(self->pipe);
  CloseHandle(self->cut);
  free(self);
  *channel = TN_CHANNEL_NONE;
}
