/* Finds the files that come with Tenure. */
#pragma once

#include "base/path.h"

/* Looks for `name` in each of `folders`, a NULL-terminated list of paths relative to the running
 * executable, and gives its absolute path. */
bool tn_installed_find(const char *const *folders, const char *name, char out[TN_PATH_SIZE]);
