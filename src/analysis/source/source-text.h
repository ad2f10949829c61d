#pragma once

#include "analysis/source/source-index.h"

#define TN_MAX_SOURCE_FILE_SIZE (16 << 20)

/* The lines of the file that was compiled, and never of any other. It is looked for where it was,
 * and by each ending of its path under the NULL-terminated `folders`. If it is not found, a note on
 * `table` says why. */
GPtrArray *tn_source_text_read(const TnSourcePlace *place, const char *const *folders,
                               TnTable *table);
