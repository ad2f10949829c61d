/* Finds which class declares a static field. The runtime's heap dump gives only the field's name
 * and address. Call with the catalog locked, while the runtime is suspended. */
#pragma once

#include "profiler/core/clr.h"

/* Lists the static fields of every loaded class that cannot unload, unless that has been done. */
void tn_statics_index(void);
/* False for a field of a collectible class, which keeps nothing alive by itself. */
bool tn_statics_is_root(uintptr_t address);
/* `value` is the object that the field at `address` holds. 0 if the class is not known. */
TnClassId tn_statics_find_class(uintptr_t address, uintptr_t value);
void tn_statics_clear(void);
