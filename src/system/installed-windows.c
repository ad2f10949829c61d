#include "system/installed.h"

#include "base/system-windows.h"

#include <stdio.h>

bool tn_installed_find(const char *const *folders, const char *name, char out[TN_PATH_SIZE]) {
  char program[TN_PATH_SIZE];
  DWORD length = GetModuleFileNameA(NULL, program, sizeof program);
  if (length == 0 || length == sizeof program)
    return false;
  int home_length = (int)(tn_path_get_base_name(program) - program);
  for (; *folders != NULL; folders++) {
    char path[2 * TN_PATH_SIZE];
    snprintf(path, sizeof path, "%.*s%s/%s", home_length, program, *folders, name);
    length = GetFullPathNameA(path, TN_PATH_SIZE, out, NULL);
    if (length > 0 && length < TN_PATH_SIZE && GetFileAttributesA(out) != INVALID_FILE_ATTRIBUTES)
      return true;
  }
  return false;
}
