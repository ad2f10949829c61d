#include "journal/control.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool tn_control_format_path(char *out, size_t size, const char *directory, uint64_t pid,
                            uint64_t start_ticks) {
  int length =
      snprintf(out, size, "%s/tenure-%" PRIu64 "-%" PRIu64 "-socket", directory, pid, start_ticks);
  return length > 0 && (size_t)length < size;
}

bool tn_control_get_number(const char *reply, const char *key, uint64_t *out) {
  size_t length = strlen(key);
  for (const char *space = strchr(reply, ' '); space != NULL; space = strchr(space + 1, ' ')) {
    if (strncmp(space + 1, key, length) == 0 && space[1 + length] == '=') {
      *out = strtoull(space + 2 + length, NULL, 10);
      return true;
    }
  }
  return false;
}
