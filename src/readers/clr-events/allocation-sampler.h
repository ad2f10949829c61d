/* Turns the runtime's three kinds of allocation sample into estimates of bytes. */
#pragma once

#include "readers/clr-events/type-table.h"

typedef struct {
  int best_kind; /* a trace can hold several kinds for the same bytes: only the best counts */
} TnAllocationSampler;

void tn_allocation_sampler_feed(TnAllocationSampler *self, TnTypeTable *types,
                                const TnClrEvent *event, TnPayload *payload);
