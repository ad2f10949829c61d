/* Writes the objects of a snapshot, with their references and the layouts of their types. Call
 * with the catalog locked, while the runtime is suspended. */
#pragma once

#include "profiler/core/clr.h"

void tn_heap_objects_begin(bool string_values);
void tn_heap_objects_add(TnObject object, TnClassId class, uint64_t size_bytes,
                         bool has_references);
/* Returns the number of objects. */
uint64_t tn_heap_objects_end(void);
