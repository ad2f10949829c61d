#pragma once

#include "util/error.h"

enum { TN_EXIT_DONE, TN_EXIT_FAILED, TN_EXIT_USAGE, TN_EXIT_OVER_BUDGET };

typedef struct {
  const char *name;     /* NULL for a command that is known by `claims` */
  const char *synopsis; /* what follows the name */
  const char *summary;  /* translatable */
  /* Whether a command line that names no command is this one's. May be NULL. */
  gboolean (*claims)(int argc, char **argv);
  /* argv[0] is the command's name, or the program's if it has none. Returns the exit status,
   * unless it sets `error`: that is printed, and its code decides. */
  int (*run)(int argc, char **argv, GError **error);
} TnCommand;

/* The body of main: runs `dispatch` as a command, and prints its error. */
int tn_command_main(int (*dispatch)(int, char **, GError **), int argc, char **argv);

/* NULL-terminated. */
const TnCommand *const *tn_commands_get_all(void);
const TnCommand *tn_command_find(const char *name);

/* Parses options out of `*arguments`, a copy of argv; --help prints and exits. What remains starts
 * with the command's name, and must have from `min_operands` to `max_operands` more. */
gboolean tn_command_parse(const TnCommand *self, const GOptionEntry *entries, GStrv *arguments,
                          guint min_operands, guint max_operands, GError **error);

/* Cancelled by SIGINT, SIGTERM and SIGHUP from the first call on, so that temporary files get
 * removed. */
GCancellable *tn_command_get_interrupt(void);

/* Each replaces this process with that program; it returns only if that fails. */
void tn_command_exec_cli(char *const *arguments, GError **error);
void tn_command_exec_gui(char *const *arguments, GError **error);
