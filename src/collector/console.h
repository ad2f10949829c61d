/* Carries out the six commands on a terminal, for `tenure` and `tenure-collect` alike. They differ
 * only in where the streams go. */
#pragma once

#include "collector/collector.h"

typedef struct {
  const char *program; /* Starts each message. */
  TnChannel cancel;    /* For attach and snapshot, what tn_launch_catch_interrupts gives. */
  void *data;
  /* Opens the output, and starts a collector that writes to it. */
  TnCollector *(*start)(void *data, const TnRecordOptions *options, TnFailure *failure);
  /* Waits for the collector and, with `keep`, completes the output and says where it is. */
  bool (*finish)(void *data, bool keep, TnFailure *failure);
} TnConsole;

/* Returns the exit status, having printed any failure. */
int tn_console_run(const TnConsole *self, const TnRecordOptions *options);

/* Prints a line on standard error, after the program's name. */
void tn_console_say(const char *program, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints the failure, unless it has no message left to give, and returns the exit status for it. */
int tn_console_fail(const char *program, const TnFailure *failure);
