/* Gives journal ids to modules, types, methods, stacks and sites, and writes the record that
 * defines each when it is first met. The runtime's ids are pointers that die with their code and
 * are used again, so those that can unload are marked, and forgotten when anything does. */
#pragma once

#include "profiler/core/clr.h"

#include <stdatomic.h>

typedef struct {
  uint32_t id;
  TnJournalFlags flags;
} TnDefinition;

/* Never 0; changes whenever code or types unload. */
extern atomic_uint tn_catalog_unload_epoch;

/* Forgets every id. `recording` tells this recording from earlier ones, and is 0 between them. */
void tn_catalog_reset(uint32_t recording);
/* Fails, and leaves it unlocked, if that recording is over. While it is locked, call nothing that
 * may wait for a collection: the collector needs the lock too. */
bool tn_catalog_lock(uint32_t recording);
void tn_catalog_unlock(void);

/* With the catalog locked. */
TnDefinition tn_catalog_get_module(TnModuleId module);
/* Those that have just these flags. `visit` must not define any. */
void tn_catalog_visit_modules(TnJournalFlags flags, void (*visit)(TnModuleId module));
TnDefinition tn_catalog_get_type(TnClassId class);
/* The runtime's own stubs are not worth showing, and have id 0. */
TnDefinition tn_catalog_get_method(TnFunctionId function);
uint32_t tn_catalog_get_stack(uint32_t caller, uint32_t method);
uint32_t tn_catalog_get_site(uint32_t type, uint32_t stack, uint32_t size_words);

/* These lock for themselves. */
void tn_catalog_forget_module(TnModuleId module);
void tn_catalog_forget_method(TnFunctionId function);
