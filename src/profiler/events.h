/* The runtime's events, from a session inside the process. They arrive by direct call on the
 * thread that raises them, so none is lost, and background collection stays on. */
#pragma once

#include "journal/settings.h"
#include "profiler/core/clr.h"

bool tn_events_start(const TnSettings *settings);
/* Has collections report their survivors from now on, which lengthens their pauses. Without exact
 * allocations, there is nothing to follow before the first snapshot. */
bool tn_events_follow_objects(void);
/* Call as the core library loads. */
void tn_events_hide_from_managed_code(void);
/* After the last collection that was seen; 0 before the first. */
uint64_t tn_events_get_heap_bytes(void);

TnResult tn_events_on_event(void *self, uintptr_t provider, uint32_t id, uint32_t version,
                            uint32_t metadata_size, const uint8_t *metadata, uint32_t size,
                            const uint8_t *payload);
