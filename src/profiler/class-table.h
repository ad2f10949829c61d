/* The loaded classes of a module. No interface lists them, and asking for a class by its token
 * would load it. But the runtime keeps a table from each module's metadata rows to classes. */
#pragma once

#include "profiler/core/clr.h"

/* More than the runtime's structure for a module takes. */
enum { TN_MAX_MODULE_SIZE = 4096 };

/* Finds where a module keeps the table, once. Call with the catalog unlocked and the program
 * running. */
void tn_class_table_locate(void);

/* The rest need the runtime suspended, and do nothing if that failed. */

/* Stops, and returns true, once `visit` does. */
bool tn_class_table_visit(TnModuleId module, bool (*visit)(TnClassId class));

/* .NET 8 crashes when its heap dump comes to the statics of an assembly that has been collected but
 * not yet unloaded. Nothing can use such an assembly, so its table is emptied for the dump. Hiding
 * needs the catalog locked. */
void tn_class_table_hide_collected_modules(void);
void tn_class_table_restore_modules(void);
/* For a recording that ended between the two: by now those modules may be gone. */
void tn_class_table_forget_hidden_modules(void);
