#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Goes on after signals and short writes, and waits for room. On failure errno is set. */
bool tn_write_all(int descriptor, const void *data, size_t size);
