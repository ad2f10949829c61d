/* Finds which class declares a static field. The runtime's heap dump gives only the field's name
 * and address. Call with the catalog locked, while the runtime is suspended. */
#pragma once

#include "profiler/clr.h"

/* Lists the static fields of every loaded class. `known_class` is any class that is not an array:
 * returns false, for another try, if it taught nothing about how modules list their classes. */
bool tn_statics_index(TnClassId known_class, uintptr_t domain);
/* `value` is the object that the field at `address` holds. 0 if the class is not known. */
TnClassId tn_statics_find_class(uintptr_t address, uintptr_t value);
void tn_statics_clear(void);
