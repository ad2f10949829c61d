/* .NET 10 makes boxes and combined delegates through a shortcut that tells no profiler:
 *
 *   InternalAllocNoChecks(type) => InternalAllocNoChecks_FastPath(type) ?? TheLongWay(type);
 *
 * For exact allocations, that first call is replaced by null before any code has run. */
#pragma once

#include "profiler/clr.h"

/* Whether this runtime has the shortcut, and so needs TN_MONITOR_CACHE_SEARCHES. */
bool tn_unseen_allocations_exist(void);
/* Acts on the process's first module, which is the core library. */
void tn_unseen_allocations_on_module_load(TnModuleId module);
/* Whether the function's precompiled code has the shortcut in it. */
bool tn_unseen_allocations_are_in(TnFunctionId function);
