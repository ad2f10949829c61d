/* Callbacks about code: modules that load and unload, and methods that are compiled. */
#pragma once

#include "profiler/core/clr.h"

/* Records the modules that were loaded before the recording began. */
void tn_code_write_loaded_modules(uint32_t recording);

TnResult tn_code_on_module_load(void *self, TnModuleId module, uintptr_t assembly);
TnResult tn_code_on_module_unload(void *self, TnModuleId module);
TnResult tn_code_on_compilation_start(void *self, TnFunctionId function);
void tn_code_on_inlining(TnFunctionId caller, TnFunctionId callee);
TnResult tn_code_on_compilation_end(void *self, TnFunctionId function, TnResult status);
TnResult tn_code_on_method_unload(void *self, TnFunctionId function);
