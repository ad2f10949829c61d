/* The runtime's provider has a managed twin of the same name, for the thread pool's events. When a
 * session names them, the twin describes all the runtime's events by reflection, on the main thread
 * and before Main: some 20 ms and 8,000 objects, for events that no recording asks for. */
#pragma once

#include <stdint.h>

/* Keeps the twin from hearing of the session with these keywords, until another asks for more than
 * the later ones. Call as the core library loads. */
void tn_managed_event_source_ignore(uint64_t keywords, uint64_t later_keywords);
