/* Starts the program to record, and passes signals on to it. */
#pragma once

#include "collector/channel.h"
#include "system/failure.h"

#include <stdint.h>

typedef struct {
  int status; /* As a shell gives it: 128 plus the signal, for a program that was killed. */
  int signal; /* 0 unless it was killed. */
} TnExit;

/* Runs `command`, looked up in PATH, with our standard streams. `folder` may be NULL. Returns the
 * pid, or 0. */
uint32_t tn_launch(char *const *command, const char *folder, char *const *environment,
                   TnFailure *failure);

/* Why it could not be run. A `cause` of NULL means that it was not found. */
void tn_launch_explain(const char *program, const char *cause, TnFailure *failure);

/* Blocks until the program ends. Its pid stays reserved, and safe to signal, until it is reaped. */
TnExit tn_launch_wait(uint32_t pid);
void tn_launch_reap(uint32_t pid);

/* Asks the program to end, or with `force` ends it. */
void tn_launch_terminate(uint32_t pid, bool force);

/* From now on, signals go to the program that is launched next, and no longer end this process.
 * While there is no program, they count as interrupts. After this call or the one that catches
 * interrupts, a write to a closed pipe, or past the limit on a file's size, fails and sends no
 * signal. */
void tn_launch_forward_signals(void);

/* For a program that runs elsewhere: writes each of those signals to the pipe instead, as a
 * TnSignalNote. TN_CHANNEL_NONE ends that. Not on Windows. */
typedef struct {
  uint8_t number;
  bool from_keyboard;
} TnSignalNote;
void tn_launch_divert_signals(TnChannel pipe);

/* From now on, a request to end this process, such as Ctrl+C, is only noted. The third is obeyed.
 * Returns a channel that is readable from the first on; on Windows, TN_CHANNEL_NONE. */
TnChannel tn_launch_catch_interrupts(void);
bool tn_launch_was_interrupted(void);
