/* The types and stacks of allocations: of every object, or of the runtime's samples. */
#pragma once

#include "profiler/core/clr.h"

#include <stdbool.h>

typedef struct {
  uint32_t type, stack;
} TnSampleOrigin;

/* Allocations belong to `recording` from now on; with 0 they are ignored. */
void tn_allocations_switch(uint32_t recording, bool check_stacks);
/* Records as properties how the cache did, and starts counting again. */
void tn_allocations_write_counts(void);

TnResult tn_allocations_on_object(void *self, TnObject object, TnClassId class);
/* Call from the event. Returns how many samples this one stands for, which is 0 if allocations are
 * being ignored. A new stack is dear, so with `may_thin` a coin drops it or doubles it. */
unsigned tn_allocations_describe_sample(TnClassId class, bool may_thin, TnSampleOrigin *out);
