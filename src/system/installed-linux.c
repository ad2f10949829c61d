#include "system/installed.h"

#include <stdio.h>
#include <stdlib.h>

bool tn_installed_find(const char *const *folders, const char *name, char out[TN_PATH_SIZE]) {
  char home[TN_PATH_SIZE];
  if (realpath("/proc/self/exe", home) == NULL)
    return false;
  *strrchr(home, '/') = '\0';
  for (; *folders != NULL; folders++) {
    char path[2 * TN_PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s/%s", home, *folders, name);
    if (realpath(path, out) != NULL)
      return true;
  }
  return false;
}
