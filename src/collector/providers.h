/* Further event providers to record, as people name them for dotnet-trace, PerfView and logman. */
#pragma once

#include "system/failure.h"

#include <stddef.h>

/* Both append to `list`, a string of at most `size` bytes in the runtime's own form:
 * "Name:0xKEYWORDS:LEVEL" with commas between. They fail with TN_FAILURE_USAGE. */

/* `specifications` is NAME-OR-GUID[:KEYWORDS[:LEVEL]], or several with commas between. KEYWORDS is
 * a hexadecimal mask, or for the runtime's provider names with '+' between. LEVEL is 0 to 5 or its
 * name. Left out, they are everything and verbose; for the runtime's provider, a usual set. */
bool tn_providers_add(char *list, size_t size, const char *specifications, TnFailure *failure);

/* The file of `logman -pf`: a provider, its keywords and its level on each line. */
bool tn_providers_add_file(char *list, size_t size, const char *path, TnFailure *failure);
