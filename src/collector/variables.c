#include "collector/variables.h"

#include "collector/library.h"

#include <stdio.h>
#include <string.h>

static char *const FIXED[] = {
    "CORECLR_ENABLE_PROFILING=1",
    ("CORECLR_PROFILER=" TN_PROFILER_CLSID),
    /* Left over from another profiler, each of these would win over ours. */
    "CORECLR_PROFILER_PATH_64",
    "CORECLR_PROFILER_PATH_ARM64",
    "DOTNET_ENABLE_PROFILING",
    "DOTNET_PROFILER",
    "DOTNET_PROFILER_PATH",
    "DOTNET_PROFILER_PATH_64",
    "DOTNET_PROFILER_PATH_ARM64",
};

bool tn_variables_init(TnVariables *self, const TnSettings *settings, TnFailure *failure) {
  char library[TN_PATH_SIZE];
  if (!tn_library_find(library, failure))
    return false;
  memcpy(self->list, FIXED, sizeof FIXED);
  size_t count = sizeof FIXED / sizeof *FIXED;
  snprintf(self->library, sizeof self->library, "CORECLR_PROFILER_PATH=%s", library);
  self->list[count++] = self->library;
  const char *end = self->settings + tn_settings_format(settings, '\0', self->settings);
  for (char *next = self->settings; next < end && count + 1 < TN_VARIABLES_MOST;
       next += strlen(next) + 1)
    self->list[count++] = next;
  self->list[count] = NULL;
  return true;
}
