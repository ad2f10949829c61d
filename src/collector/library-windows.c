#include "collector/library.h"

#include "base/path.h"
#include "base/system-windows.h"

#include <stdio.h>

bool tn_library_find_file(const char *const *folders, const char *name, char out[TN_PATH_SIZE]) {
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

/* Every process sees the same files. One that may not read ours refuses, and EventPipe serves. */
bool tn_library_offer(const TnTarget *target, TnLibraryOffer *offer, TnFailure *failure) {
  offer->copy_folder = TN_CHANNEL_NONE;
  return tn_library_find(offer->path, failure);
}

void tn_library_withdraw(TnLibraryOffer *offer) {}
