/* What keeps a small input from costing much. The figures are in docs/limits.md. */
#pragma once

#include "util/error.h"

/* Of a name that an input gives once and may then use with every record: that of a module, a
 * provider, a thread or a field. */
#define TN_MAX_LABEL_BYTES 512
/* Of any text in a recording. */
#define TN_MAX_TEXT_BYTES 65536
/* At one time: a heap of 4 TB, in regions of 4 MB. */
#define TN_MAX_HEAP_RANGES (1 << 20)

/* A compressed file may expand to 1 GB, or beyond that to 200 times its size, up to 64 GB. */
static inline guint64 tn_get_max_unpacked_bytes(guint64 size_bytes) {
  const guint64 gigabyte = 1000000000;
  return CLAMP(size_bytes * 200, gigabyte, 64 * gigabyte);
}

/* Shortens valid UTF-8 in place, ending it with "…", if it is longer than `max_bytes`. Returns it.
 */
char *tn_text_cut(char *text, gsize max_bytes);

/* For 64-bit keys, of which GLib's own functions see only the lower half. */
guint tn_hash_pointer(gconstpointer key);
guint tn_hash_number(gconstpointer key);

/* Fails unless this process has room for `size_bytes` more, and an eighth of what it holds now to
 * spare: within the machine's memory and swap, its container's limit and its own. */
gboolean tn_check_memory(guint64 size_bytes, GError **error);
