/* Reads a module's metadata without slowing the program. Once the runtime has lent out its own
 * reader, it uses a writable one for that module, which takes a lock for every look-up. So the
 * library opens another on the same bytes. */
#pragma once

#include "profiler/core/clr.h"

void tn_metadata_init(void);
/* A new reader of the module's image, for the caller to release, or NULL. */
TnMetadata *tn_metadata_open(TnModuleId module);

/* Call the rest with the catalog locked. */

/* A reader that knows `token`, or NULL. It is valid until the catalog is unlocked. */
TnMetadata *tn_metadata_get(TnModuleId module, TnToken token);
/* The runtime's own reader, or NULL. It is valid while the module is loaded. */
TnMetadata *tn_metadata_borrow(TnModuleId module);

void tn_metadata_forget(TnModuleId module);
void tn_metadata_forget_all(void);
