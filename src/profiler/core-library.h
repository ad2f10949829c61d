/* Changing methods of the core library, before any managed code has run. */
#pragma once

#include "profiler/core/clr.h"

enum { TN_MAX_OVERLOADS = 4 };

/* Call at launch. The first module to load is then the core library, and `change` is called. */
void tn_core_library_await(void (*change)(void));
void tn_core_library_on_module_load(TnModuleId module);

/* These three are for `change`. */

/* Returns how many there are. */
uint32_t tn_core_library_find_methods(const TnChar16 *type, const TnChar16 *name,
                                      TnToken out[TN_MAX_OVERLOADS]);
bool tn_core_library_get_body(TnToken method, const uint8_t **body, uint32_t *size);
void tn_core_library_replace_body(TnToken method, const uint8_t *body, size_t size);

/* Whether the function's precompiled code holds a body that was replaced. The runtime asks only
 * under TN_MONITOR_CACHE_SEARCHES. */
bool tn_core_library_is_outdated(TnFunctionId function);
