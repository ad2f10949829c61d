/* Reads and changes an environment: a NULL-terminated list of NAME=VALUE. */
#pragma once

/* The value, or NULL. */
const char *tn_environment_get(char *const *environment, const char *name);

/* `changes`, which may be NULL, lists NAME=VALUE to set and NAME to unset. The result borrows its
 * text; release it with free(). */
char **tn_environment_change(char *const *environment, char *const *changes);

/* The NAME=VALUE that turns off all of the runtime's diagnostics, or just `feature`, which is
 * "Profiler" or "IPC". NULL if there is none. */
const char *tn_environment_find_diagnostics_off(char *const *environment, const char *feature);
