/* The command line of CLR Profiler, whose switches start with - or /. */
#pragma once

#include "analysis/selection.h"

typedef enum {
  /* What to do. */
  TN_SWITCH_ALLOCATED,
  TN_SWITCH_RELOCATED,
  TN_SWITCH_FINALIZED,
  TN_SWITCH_CRITICAL_FINALIZED,
  TN_SWITCH_SURVIVORS,
  TN_SWITCH_SURVIVOR_DIFFERENCE,
  TN_SWITCH_HEAP_DUMPS,
  TN_SWITCH_COMMENTS,
  TN_SWITCH_LEAKS,
  TN_SWITCH_DIFF,
  TN_SWITCH_PROGRAM,
  TN_SWITCH_URL,
  TN_SWITCH_ATTACH,
  TN_SWITCH_DUMP_HEAP,
  TN_SWITCH_DETACH,
  TN_SWITCH_USAGE,
  TN_N_ACTIONS,
  /* How to do it. */
  TN_SWITCH_LOG = TN_N_ACTIONS,
  TN_SWITCH_BEGIN,
  TN_SWITCH_END,
  TN_SWITCH_TIMES,
  TN_SWITCH_OLD_LOG,
  TN_SWITCH_NEW_LOG,
  TN_SWITCH_DIFF_OUTPUT,
  TN_SWITCH_WINDOW,
  TN_SWITCH_OUTPUT,
  TN_SWITCH_NO_ALLOCATIONS,
  TN_SWITCH_NO_CALLS,
  TN_SWITCH_NO_STACKS,
  TN_SWITCH_PAUSED,
  TN_SWITCH_TARGET,
  TN_SWITCH_COLLECT_AT_COMMENTS,
  TN_N_SWITCHES
} TnSwitch;

/* Text is borrowed from the arguments. */
typedef struct {
  TnSwitch action;                   /* TN_N_ACTIONS if there is none */
  const char *values[TN_N_SWITCHES]; /* NULL if not given; "" for one that takes no value */
  char **times;                      /* what follows -t */
  guint n_times;
  char **command; /* what follows -p; NULL-terminated */
} TnSwitches;

/* TN_N_SWITCHES if it is not one. */
TnSwitch tn_switch_find(const char *argument);

/* `arguments` is NULL-terminated, without the program's name. */
gboolean tn_switches_parse(TnSwitches *self, char **arguments, GError **error);
/* Fails if the switch was not given. */
const char *tn_switches_require(const TnSwitches *self, TnSwitch which, GError **error);
/* Opens the log that the switch names, and says on standard error if it is incomplete. */
TnRecording *tn_switches_open_log(const TnSwitches *self, TnSwitch which, GError **error);
