/* Writes where functions stand in their source, while the assemblies that ran are still at hand.
 * Whatever goes wrong costs only those lines, and is kept as the module's reason. */
#pragma once

#include "model/model.h"

typedef struct TnModuleSymbols TnModuleSymbols;

/* Reads nothing until it is given a method. With `builds`, a table by text that frees its keys, a
 * module that is loaded again uses the PDB that was read the first time. */
TnModuleSymbols *tn_module_symbols_new(TnModel *model, GHashTable *builds, const char *name,
                                       const char *path);
void tn_module_symbols_free(TnModuleSymbols *self);

/* The MVID, without which no file is trusted to be the one that ran. */
void tn_module_symbols_set_version(TnModuleSymbols *self, const guint8 *bytes, gsize size);

/* `token` is a MethodDef. */
void tn_module_symbols_add_method(TnModuleSymbols *self, guint32 token, TnFunctionId function);
