/* Puts probes into a method that is about to be compiled for the first time:
 *
 *   caller = enter(method);  try { the old code } fault { unwind(caller); }  leave(caller);
 *
 * The probes are native functions, called as if they were managed, with no transition. */
#pragma once

#include "journal/settings.h"
#include "profiler/core/clr.h"

/* All zeros but for the first two is a module in which nothing has been done yet. */
typedef struct {
  TnModuleId id;
  TnMetadata *metadata;
  TnToken probe_signatures[6];
} TnInstrumentedModule;

/* `method` is the function's id in the journal. On failure the method is as it was. */
bool tn_instrument_method(TnInstrumentedModule *module, TnFunctionId function, TnToken token,
                          uint32_t method, const TnSettings *settings);
