/* Puts the names of a module's methods to the filter. One thread at a time may call. */
#pragma once

#include "profiler/core/clr.h"

/* Calls `choose` for each method that the filter takes. */
void tn_module_scan(TnMetadata *metadata, void (*choose)(TnToken method, void *data), void *data);
