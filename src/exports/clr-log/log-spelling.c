#include "exports/clr-log/log-spelling.h"

char *tn_log_spell_type(const char *name) {
  GString *out = g_string_new(NULL);
  for (const char *at = name; *at != '\0'; at++) {
    if (at > name && at[0] == '[' && at[1 + strspn(at + 1, ",")] == ']')
      g_string_append_c(out, ' ');
    g_string_append_c(out, *at);
  }
  return g_string_free(out, FALSE);
}

const char *tn_log_get_method(const TnFunction *function) {
  const char *end = function->name + function->class_length;
  return end + (function->class_length > 0 && *end == '.');
}

char *tn_log_spell_function(const TnFunction *function) {
  return g_strdup_printf("%.*s%s%s", (int)function->class_length, function->name,
                         function->class_length > 0 ? "::" : "", tn_log_get_method(function));
}
