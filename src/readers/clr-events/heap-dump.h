/* The heap dump events of one collection. The runtime sends them before it says where the
 * generations now lie, so they are held, compressed, until the collection is over. */
#pragma once

#include "readers/clr-events/type-table.h"

typedef struct TnHeapDump TnHeapDump;

TnHeapDump *tn_heap_dump_new(void);
void tn_heap_dump_free(TnHeapDump *self);

void tn_heap_dump_add(TnHeapDump *self, const TnClrEvent *event);
/* Stores the snapshot, if the dump has any object, and returns FALSE if it is incomplete. */
gboolean tn_heap_dump_store(TnHeapDump *self, TnTypeTable *types, gint64 pause_ns,
                            gboolean complete);
