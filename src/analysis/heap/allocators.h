/* Names the method that allocated most of each group of objects. The method of a stack is the
 * innermost of the program's own that is not a constructor, or failing that the innermost. */
#pragma once

#include "store/recording.h"

typedef struct TnAllocators TnAllocators;

TnAllocators *tn_allocators_new(const TnNames *names);
void tn_allocators_free(TnAllocators *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnAllocators, tn_allocators_free)

/* Groups are small numbers of the caller's own. */
void tn_allocators_add(TnAllocators *self, guint32 group, TnStackId stack, guint64 bytes);
/* Both give NULL where no stack was recorded. */
const char *tn_allocators_get_leader(const TnAllocators *self, guint32 group);
const char *tn_allocators_get_method(TnAllocators *self, TnStackId stack);
