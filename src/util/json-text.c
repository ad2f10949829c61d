#include "util/json-text.h"

void tn_json_append_text(GString *text, const char *value) {
  tn_json_append_bytes(text, value, strlen(value));
}

void tn_json_append_bytes(GString *text, const char *value, gsize length) {
  const char *end = value + length;
  g_string_append_c(text, '"');
  for (const char *at = value; at < end; at++) {
    if ((guchar)*at >= ' ' && *at != '"' && *at != '\\')
      continue;
    g_string_append_len(text, value, at - value);
    g_string_append_printf(text, (guchar)*at < ' ' ? "\\u%04x" : "\\%c", *at);
    value = at + 1;
  }
  g_string_append_len(text, value, end - value);
  g_string_append_c(text, '"');
}
