/* Exact allocations: the callback that the runtime makes for every object. */
#pragma once

#include "profiler/clr.h"

/* Allocations belong to `recording` from now on; with 0 they are ignored. */
void tn_allocations_switch(uint32_t recording, bool check_stacks);
/* Records as properties how the cache did, and starts counting again. */
void tn_allocations_write_counts(void);

TnResult tn_allocations_on_object(void *self, TnObject object, TnClassId class);
