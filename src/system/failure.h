/* Errors where there is no GLib: a cause for programs, and one line for people. */
#pragma once

#include <stdbool.h>

typedef enum {
  TN_FAILURE_OTHER,
  TN_FAILURE_USAGE,
  TN_FAILURE_CANCELLED,
  TN_FAILURE_TIMED_OUT,
  TN_FAILURE_NO_SUCH_COMMAND,
  TN_FAILURE_NO_SUCH_PROCESS,
  TN_FAILURE_NO_PERMISSION,
  TN_FAILURE_NOT_DOTNET,
  TN_FAILURE_DIAGNOSTICS_OFF,
  TN_FAILURE_NO_SOCKET,
  TN_FAILURE_STARTING,
  TN_FAILURE_UNSUPPORTED,
  TN_FAILURE_EXITED,
  TN_FAILURE_NOT_RECORDING,
  TN_FAILURE_ALREADY_RECORDING,
  TN_FAILURE_PROFILER_REFUSED, /* The runtime would not load the profiler library. */
} TnFailureCause;

typedef struct {
  TnFailureCause cause;
  char message[1024];
} TnFailure;

/* Fills `failure`, which may be NULL, and returns false. Control characters become spaces. */
bool tn_failure_set(TnFailure *failure, TnFailureCause cause, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
