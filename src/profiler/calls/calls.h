/* Counting and timing calls: see docs/calls.md. Probes cannot be taken out again, nor put into code
 * that is compiled already, so only the recording that begins with the process has calls. */
#pragma once

#include "journal/settings.h"
#include "profiler/core/clr.h"

enum {
  TN_CALLS_EVENT_MASK =
      TN_MONITOR_JIT_COMPILATION | TN_MONITOR_CACHE_SEARCHES | TN_MONITOR_EXCEPTIONS
};

/* `settings` must last. Calls start switched off: see tn_calls_switch in gather.h. */
void tn_calls_start(const TnSettings *settings, uint32_t recording);

void tn_calls_on_module_load(TnModuleId module);
void tn_calls_on_module_unload(TnModuleId module);
void tn_calls_on_compilation_start(TnFunctionId function);
TnResult tn_calls_on_precompiled_search(void *self, TnFunctionId function, int32_t *allowed);
TnResult tn_calls_on_inlining(void *self, TnFunctionId caller, TnFunctionId callee,
                              int32_t *allowed);
