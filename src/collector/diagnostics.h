/* The client of the runtime's diagnostics socket. It follows ipc-protocol.md of dotnet/diagnostics,
 * and uses only commands that .NET 6 has, so that an old runtime can be told that it is old. */
#pragma once

#include "collector/target.h"

typedef struct {
  uint64_t keywords;
  uint32_t level;
  uint32_t buffer_megabytes; /* The most that the target may hold for us; it grows on demand. */
  bool rundown;              /* End the stream with the names of all methods and modules. */
  const char *providers;     /* Further ones, as in TnSettings; may be NULL. */
} TnEventRequest;

/* Sets `target->runtime` to the version that the runtime itself gives. */
bool tn_diagnostics_read_version(TnTarget *target, TnChannel cancel, TnFailure *failure);

/* Loads a profiler. `library` is a path as the process sees it. If the runtime says no, the
 * failure's cause is TN_FAILURE_PROFILER_REFUSED and its message is a clause giving the reason. */
bool tn_diagnostics_attach_profiler(const TnTarget *target, const uint8_t class_id[16],
                                    const char *library, TnChannel cancel, TnFailure *failure);

/* Starts an EventPipe session on the runtime's own provider, and returns its nettrace stream. */
TnChannel tn_diagnostics_start_events(const TnTarget *target, const TnEventRequest *request,
                                      uint64_t *session, TnChannel cancel, TnFailure *failure);

/* Another thread must be reading the stream: the runtime answers once it has written the rest. */
bool tn_diagnostics_stop_events(const TnTarget *target, uint64_t session, TnChannel cancel,
                                TnFailure *failure);
