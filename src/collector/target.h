/* Finds .NET processes, wherever their files are, and connects to them. Looking never touches a
 * process: a stopped or stuck one is listed as fast as any other. */
#pragma once

#include "base/path.h"
#include "collector/channel.h"
#include "system/failure.h"

#include <stdint.h>

typedef enum {
  TN_TARGET_READY,
  TN_TARGET_NOT_DOTNET,
  TN_TARGET_NO_PERMISSION,
  TN_TARGET_DIAGNOSTICS_OFF,
  TN_TARGET_SOCKET_MISSING,
} TnTargetAccess;

/* Text comes from the process itself: it is valid UTF-8, on one line, and nothing more. */
typedef struct {
  uint32_t pid;
  uint32_t inner_pid; /* What the process itself sees, in a container. */
  uint32_t user_id;
  uint32_t group_id;
  uint64_t start_ticks; /* Tells it from a later process with the same pid. */
  uint64_t resident_bytes;
  TnTargetAccess access;
  bool in_container;   /* It has process ids or a file system of its own. */
  bool bars_profilers; /* By its environment. The runtime heeds that only as it starts. */
  bool is_newborn;     /* So young that its runtime may be yet to start. */
  bool is_starting;    /* Its runtime is there, but cannot collect yet. */
  bool may_be_native;  /* It maps no runtime library: it is a single file, or Native AOT. */
  char user[64];
  char name[128];   /* The program: "Shop" for `dotnet Shop.dll`. */
  char runtime[48]; /* Such as "10.0.2". Empty if unknown, as for a self-contained program. */
  char command[1024];
  char temp_folder[512]; /* As the process names it. */
  char diagnostics_pipe[80];
  char control_pipe[80]; /* Empty unless Tenure's library is loaded. */
} TnTarget;

/* All .NET processes, in order of pid, those that cannot be recorded too. Release with free(). */
TnTarget *tn_target_list(size_t *count);

/* Describes any process, .NET or not. Returns false if there is none. */
bool tn_target_describe(uint32_t pid, TnTarget *target);

/* Describes one process. Fails, with the reason, unless it is .NET and within reach. */
bool tn_target_find(uint32_t pid, TnTarget *target, TnFailure *failure);

/* Whether the process is gone, or goes within a moment: its sockets close before it ends. */
bool tn_target_is_ending(const TnTarget *target);

/* Each returns TN_CHANNEL_NONE, with errno set, if that very process is not listening. */
TnChannel tn_target_connect_diagnostics(const TnTarget *target);
TnChannel tn_target_connect_control(const TnTarget *target);

/* Removes what killed processes left of Tenure's in our temporary folder, and in that of `target`,
 * which may be empty. */
void tn_target_sweep(const TnTarget *target);

/* Whether a signal or a debugger has stopped it. */
bool tn_target_is_suspended(const TnTarget *target);

/* How long a process that runs may take over a quick request: a snapshot may be ahead of it. */
enum { TN_TARGET_PATIENCE_MS = 120000 };

/* Reads all of an answer. Gives up early, with ETIMEDOUT, on a process that stays suspended. An
 * early end is ECONNRESET. */
bool tn_target_read(const TnTarget *target, TnChannel channel, void *data, size_t size,
                    TnWait wait);

/* Explains the errno of a failed exchange with the process. Returns false. */
bool tn_target_fail(const TnTarget *target, int error_number, TnFailure *failure);
bool tn_target_fail_as_starting(const TnTarget *target, TnFailure *failure);

/* A word or two for a list: "ready", "no permission". */
const char *tn_target_describe_access(const TnTarget *target);

/* For each system's own file. The arguments are each ended by a zero, and are overwritten. */
void tn_target_set_command(TnTarget *target, char *arguments, size_t size);
/* Out of memory, it leaves the target out. */
void tn_target_append(TnTarget **targets, size_t *count, const TnTarget *target);
