/* Reads a file that a recording names. A recording may come from anyone, so the name may be that of
 * a device, a pipe or something huge. */
#pragma once

#include <glib.h>

/* At most `size` bytes from `offset`. NULL unless it is an ordinary, readable file of at most
 * `max_file_size` bytes. */
GBytes *tn_bounded_file_read(const char *path, gsize max_file_size, guint64 offset, gsize size);
