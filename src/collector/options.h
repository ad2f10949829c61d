/* The command lines of run, attach, snapshot, control, ps and env, which `tenure`, `tenure-gui` and
 * `tenure-collect` share. */
#pragma once

#include "journal/settings.h"
#include "system/failure.h"

#include <stdio.h>

typedef enum {
  TN_VERB_RUN,
  TN_VERB_ATTACH,
  TN_VERB_SNAPSHOT,
  TN_VERB_CONTROL,
  TN_VERB_PS,
  TN_VERB_ENV,
  TN_N_VERBS,
} TnVerb;

typedef struct TnHost TnHost;

/* All zeros are the defaults of `run`. Text is borrowed, and needed only until a recording has
 * started. */
typedef struct {
  TnVerb verb;
  TnSettings settings; /* Without a socket or a file: the collector adds those. */
  const char *output;  /* NULL for a new name in the current folder. */
  bool force;
  bool gui;
  bool help;
  uint64_t duration_ms; /* 0 for no limit. */
  const char *via;      /* A shell command that reaches tenure-collect; NULL for this machine. */
  TnHost *host;         /* Where `via` leads, once that is connected; otherwise NULL. */

  char *const *command;     /* run: NULL-terminated. */
  const char *folder;       /* run: NULL for the current one. */
  char *const *environment; /* run: further NAME=VALUE, NULL-terminated; may be NULL. */
  const char *trace_path, *trace_command; /* run: where traced calls go; may be NULL. */

  uint32_t pid;       /* attach, snapshot, control */
  bool event_pipe;    /* attach, snapshot: do without the profiler library. */
  const char *action; /* control: one of those in the synopsis. */
  char *const *words; /* control: a mark's text, or on or off; NULL-terminated. */
  const char *format; /* ps, env: NULL for the usual one. */

  const char *settings_path;
  char settings_text[16384]; /* That file's, into which other fields may point. */
} TnRecordOptions;

#define TN_SYNOPSIS_RUN "[OPTION...] -- COMMAND..."
#define TN_SYNOPSIS_ATTACH "PID [OPTION...]"
#define TN_SYNOPSIS_SNAPSHOT "PID [OPTION...]"
#define TN_SYNOPSIS_CONTROL "PID pause|resume|stop|status|mark TEXT|calls on|off|allocations on|off"
#define TN_SYNOPSIS_PS "[OPTION...]"
#define TN_SYNOPSIS_ENV "[OPTION...]"

/* `arguments` starts with the command's name and ends with NULL. Fails with TN_FAILURE_USAGE. */
bool tn_record_options_parse(TnRecordOptions *self, char *const *arguments, TnFailure *failure);

void tn_record_options_print_help(TnVerb verb, const char *program, FILE *out);
void tn_record_options_print_verbs(const char *program, FILE *out);
