/* Changed bytes of a .tenure file would stop at SQLite or at zstd, so its values are changed. */
#pragma once

#include "target.h"

/* Four bytes that SQLite does not use, which decide what is asked of the file. */
enum { FUZZ_CHOICE_OFFSET = 72 };

gsize fuzz_mutate_store(guint8 *data, gsize size, gsize max_size, GRand *chance);
