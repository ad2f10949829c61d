/* What os-linux.c lends to streams-linux.c. */
#pragma once

#include "profiler/core/os.h"

enum { TN_OS_STAT_SIZE = 1024 };

/* The space before a field of a process's stat file, or NULL. Fields are counted from 1; the second
 * may hold spaces. */
const char *tn_os_find_stat_field(const char *path, int number, char text[TN_OS_STAT_SIZE]);
/* Of this process; 0 if unknown. */
uint64_t tn_os_read_stat_field(int number);
