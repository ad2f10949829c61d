#include "readers/clr-events/type-names.h"

#include "base/path.h"

#include <string.h>

char *tn_clr_name_to_csharp(const char *name) {
  GString *out = g_string_sized_new(strlen(name) + 8);
  for (const char *at = name; *at != '\0'; at++) {
    gsize rank_length = *at == '[' ? strspn(at + 1, ",*") : 0;
    if (*at == '[' && at[rank_length + 1] == ']') {
      g_string_append_len(out, at, (gssize)rank_length + 2);
      at += rank_length + 1;
    } else if (*at == '`' && g_ascii_isdigit(at[1])) {
      at += strspn(at + 1, "0123456789");
    } else if (*at == ',') {
      g_string_append(out, at[1] == ' ' ? "," : ", ");
    } else {
      g_string_append_c(out, *at == '[' ? '<' : *at == ']' ? '>' : *at == '+' ? '.' : *at);
    }
  }
  return g_string_free(out, FALSE);
}

char *tn_module_name_from_path(const char *path) {
  static const char *const endings[] = {".dll", ".exe", ".ni", ".il"};
  const char *start = tn_path_find_name(path);
  gsize length = strlen(start);
  for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
    gsize size = strlen(endings[i]);
    if (length > size && g_ascii_strncasecmp(start + length - size, endings[i], size) == 0)
      length -= size;
  }
  return g_strndup(start, length);
}
