/* The static fields of generic classes, which neither the heap dump nor any interface gives. They
 * are read from the structures of .NET 9 and 10, each of which is checked before it is trusted; on
 * a runtime that lays them out otherwise, none is found. Call with the catalog locked, while the
 * runtime is suspended. */
#pragma once

#include "profiler/core/clr.h"

typedef void TnStaticVisitor(TnClassId class, TnToken field, uintptr_t value);

/* `hint` is any class. Returns false, having visited nothing, if it needs another hint to find how
 * a module lists its generic classes: an array of a plain class will do. */
bool tn_generic_statics_visit(TnClassId hint, TnStaticVisitor *visit);
