/* Values as JSON. Text is UTF-8. */
#pragma once

#include <glib.h>

void tn_json_append_text(GString *text, const char *value);
/* For a value that may hold zero bytes. */
void tn_json_append_bytes(GString *text, const char *value, gsize length);

/* For millions of numbers, which is too many for printf. */
static inline void tn_json_append_number(GString *text, guint64 value) {
  char digits[20];
  char *first = digits + sizeof digits;
  do
    *--first = (char)('0' + value % 10);
  while ((value /= 10) > 0);
  g_string_append_len(text, first, digits + sizeof digits - first);
}
