/* Optimized code leaves methods off its stacks: those inlined into it, and itself once it has made
 * a tail call. This reports where that may happen, for the modules that have no precompiled code.
 * For the others the runtime does not say. Call with the catalog unlocked, unless told otherwise.
 */
#pragma once

#include "profiler/core/clr.h"

#include <stdbool.h>

/* With the catalog locked. */
void tn_hidden_frames_on_module_load(TnModuleId module);
void tn_hidden_frames_on_inlining(uint32_t recording, TnFunctionId host, TnFunctionId inlined);
void tn_hidden_frames_on_optimized(uint32_t recording, TnFunctionId function);
