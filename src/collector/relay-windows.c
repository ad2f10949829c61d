#include "collector/relay.h"

#include "collector/launch.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <windows.h>

enum { MOMENT_MS = 10, PIPE_SIZE = 64 << 10, LINUX_SIGINT = 2, LINUX_SIGTERM = 15 };

static HANDLE get_handle(int descriptor) {
  return (HANDLE)_get_osfhandle(descriptor);
}

int tn_relay_duplicate(int descriptor) {
  int copy = _dup(descriptor);
  if (copy >= 0)
    SetHandleInformation(get_handle(copy), HANDLE_FLAG_INHERIT, 0);
  return copy;
}

bool tn_relay_make_pipe(int ends[2]) {
  return _pipe(ends, PIPE_SIZE, _O_BINARY | _O_NOINHERIT) == 0;
}

bool tn_relay_is_terminal(int descriptor) {
  return GetConsoleMode(get_handle(descriptor), &(DWORD){0});
}

void tn_relay_ignore_transport_signals(void) {
  signal(SIGINT, SIG_IGN);
}

/* Writing to a broken pipe raises no signal here, and .NET ignores the error. */
void tn_relay_shelter_program(const TnRelay *self) {}

void tn_relay_end_input(TnRelay *self) {
  _close(self->input);
  self->input = -1;
}

void tn_relay_leave(void) {}

size_t tn_relay_count_waiting(int descriptor) {
  DWORD count = 0;
  PeekNamedPipe(get_handle(descriptor), NULL, 0, NULL, &count, NULL);
  return count;
}

void tn_relay_wait_for_output(const TnRelay *self) {
  if (tn_relay_count_waiting(self->outputs[0]) + tn_relay_count_waiting(self->outputs[1]) == 0)
    Sleep(MOMENT_MS);
}

void tn_relay_signal(uint32_t pid, int number, bool whole_group) {
  if (number == LINUX_SIGINT || number == LINUX_SIGTERM)
    tn_launch_terminate(pid, false);
}
