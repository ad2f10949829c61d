/* What the window remembers between runs. */
#pragma once

#include <gio/gio.h>

GSettings *tn_state_get(void);

/* Puts the file first among the "recent-files". */
void tn_state_add_recent(const char *path);

/* A path relative to the folder of this program. */
char *tn_dup_path_beside_program(const char *relative);
