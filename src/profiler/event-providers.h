/* The providers of events: which to ask for, and which one an event came from. */
#pragma once

#include "profiler/core/clr-events.h"
#include "profiler/core/clr.h"

/* Starts a session with these keywords of the runtime's provider, and whatever `others` lists
 * (see TN_SETTING_PROVIDERS). */
bool tn_event_providers_enable(uint64_t runtime_keywords, const char *others);
/* One more of the runtime's keywords, at most once in a recording. */
bool tn_event_providers_add_keyword(uint64_t keyword);
void tn_event_providers_disable(void);

bool tn_event_providers_is_runtime(uintptr_t provider);
/* The journal's id for any other provider. It writes the name of a provider, and the metadata of
 * an event, when they are new. Call with the catalog locked. */
uint32_t tn_event_providers_define(uintptr_t provider, const TnEvent *event, uint32_t version,
                                   const uint8_t *metadata, uint32_t metadata_size);

/* A new provider may lie where a disposed one did. */
TnResult tn_event_providers_on_created(void *self, uintptr_t provider);
