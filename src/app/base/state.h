/* What the window remembers between runs. */
#pragma once

#include <gio/gio.h>

GSettings *tn_state_get(void);

/* Puts the file first among the "recent-files". */
void tn_state_add_recent(const char *path);

/* One of the "view-choices"; -1 if the user has not made it. */
int tn_state_get_choice(const char *name);
void tn_state_set_choice(const char *name, guint value);
