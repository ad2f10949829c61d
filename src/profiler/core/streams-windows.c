/* The streams and the control pipe of os.h. */
#include "journal/pipe-windows.h"
#include "profiler/core/os.h"

#include <aclapi.h>
#include <stdlib.h>
#include <string.h>

enum { CLIENT_TIMEOUT_MS = 2000, WRITE_TIMEOUT_MS = TN_OS_WRITE_TIMEOUT_S * 1000 };

static TnPipeServer control;
static HANDLE waker;

static TnOsStream to_stream(HANDLE handle) {
  return handle != NULL ? (TnOsStream)handle : TN_OS_NO_STREAM;
}

/* Once a collector has gone, any user can make a pipe of the same name. */
static bool is_ours(HANDLE pipe) {
  TnWindowsUser user;
  PSID us = tn_windows_get_user(GetCurrentProcess(), &user);
  PSID owner = NULL;
  PSECURITY_DESCRIPTOR descriptor = NULL;
  GetSecurityInfo(pipe, SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &owner, NULL, NULL, NULL,
                  &descriptor);
  bool same = us != NULL && owner != NULL && EqualSid(us, owner);
  LocalFree(descriptor);
  return same;
}

TnOsStream tn_os_connect(const char *path) {
  HANDLE pipe = strncmp(path, TN_PIPE_PREFIX, strlen(TN_PIPE_PREFIX)) == 0
                    ? tn_pipe_connect(path, WRITE_TIMEOUT_MS)
                    : NULL;
  if (pipe == NULL || is_ours(pipe))
    return to_stream(pipe);
  CloseHandle(pipe);
  return TN_OS_NO_STREAM;
}

void tn_os_remove_file(const char *path) {
  wchar_t *wide = tn_windows_dup_wide(path);
  if (wide != NULL)
    DeleteFileW(wide);
  free(wide);
}

TnOsStream tn_os_create_file(const char *path, bool *exists) {
  *exists = false;
  SECURITY_ATTRIBUTES security;
  if (!tn_windows_make_private(&security))
    return TN_OS_NO_STREAM;
  wchar_t *wide = tn_windows_dup_wide(path);
  HANDLE file = INVALID_HANDLE_VALUE;
  if (wide != NULL) {
    file = CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, &security,
                       CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    *exists = file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_EXISTS;
  }
  free(wide);
  LocalFree(security.lpSecurityDescriptor);
  return file != INVALID_HANDLE_VALUE ? (TnOsStream)file : TN_OS_NO_STREAM;
}

bool tn_os_write(TnOsStream stream, const void *data, size_t size) {
  return tn_pipe_write((HANDLE)stream, data, size, (TnPipeWait){WRITE_TIMEOUT_MS});
}

bool tn_os_is_hung_up(TnOsStream stream) {
  return tn_pipe_has_ended((HANDLE)stream);
}

void tn_os_close(TnOsStream stream) {
  if (stream != TN_OS_NO_STREAM)
    CloseHandle((HANDLE)stream);
}

bool tn_os_control_open(void) {
  if (waker == NULL)
    waker = CreateEventW(NULL, FALSE, FALSE, NULL);
  tn_pipe_server_close(&control);
  tn_pipe_name_control(control.name, tn_os_get_pid(),
                       tn_windows_get_start_ticks(GetCurrentProcess()));
  return tn_pipe_server_open(&control);
}

static bool is_serving;

TnOsStream tn_os_control_wait(int timeout_ms) {
  DWORD wait_ms = timeout_ms < 0 ? INFINITE : (DWORD)timeout_ms;
  is_serving = true;
  HANDLE client = NULL;
  bool failed = false;
  if (control.waiting != NULL) {
    client = tn_pipe_server_accept(&control, waker, wait_ms);
    failed = client == NULL && GetLastError() != ERROR_TIMEOUT &&
             GetLastError() != ERROR_OPERATION_ABORTED;
  } else {
    failed = WaitForSingleObject(waker, wait_ms) == WAIT_FAILED;
  }
  if (failed)
    tn_os_sleep(100); /* The program may be out of handles, or have closed ours. */
  return to_stream(client);
}

void tn_os_control_wake(void) {
  SetEvent(waker);
}

bool tn_os_control_read_line(TnOsStream client, char *out, size_t size) {
  const TnPipeWait wait = {CLIENT_TIMEOUT_MS};
  for (size_t length = 0, count = 1; length < size && count > 0; length += count) {
    count = tn_pipe_read((HANDLE)client, out + length, size - length, wait);
    char *end = memchr(out + length, '\n', count);
    if (end != NULL) {
      *end = '\0';
      return true;
    }
  }
  return false;
}

/* A pipe that is being served goes with its process. */
void tn_os_control_remove(void) {
  if (!is_serving)
    tn_pipe_server_close(&control);
}
