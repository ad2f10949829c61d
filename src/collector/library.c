/* What is the same on every system. */
#include "collector/library.h"
#include "system/words.h"

#include "config.h"
#include "journal/settings.h"
#include "system/installed.h"

bool tn_library_find(char out[TN_PATH_SIZE], TnFailure *failure) {
  static const char *const FOLDERS[] = {".", TN_PKGLIBDIR_FROM_BINDIR, "../profiler",
                                        "../src/profiler", NULL};
  return tn_installed_find(FOLDERS, TN_PROFILER_LIBRARY, out) ||
         tn_failure_set(
             failure, TN_FAILURE_OTHER,
             _("Cannot find %s beside this program or in %s from it; install Tenure again"),
             TN_PROFILER_LIBRARY, TN_PKGLIBDIR_FROM_BINDIR);
}
