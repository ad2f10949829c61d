/* Inside a Flatpak the host's processes are out of sight, so the bundled collector runs there. */
#pragma once

#include <glib.h>

gboolean tn_flatpak_is_around(void);

/* Where the host sees one of Tenure's own files. Outside a Flatpak, a copy of `path`. */
char *tn_flatpak_dup_host_path(const char *path);

/* The words that run the bundled collector on the host, followed by `arguments`. */
GStrv tn_flatpak_dup_collector_command(char *const *arguments, GError **error);

/* Becomes that command. Returns only on failure. */
void tn_flatpak_exec_collector(char *const *arguments, GError **error);

#define TN_FLATPAK_ON_HOST "flatpak-spawn", "--host"
