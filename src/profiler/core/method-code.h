/* Replacing a method's IL before it is compiled. */
#pragma once

#include "profiler/core/clr.h"

/* `body` is copied. On failure the method is as it was. */
bool tn_method_code_replace(TnModuleId module, TnToken method, const uint8_t *body, size_t size);
/* Visits the module's methods whose precompiled code has a copy of `method` inside it. Returns
 * false if there may be more. */
bool tn_method_code_visit_inliners(TnModuleId module, TnToken method,
                                   void (*visit)(TnToken inliner, void *data), void *data);
