#include "profiler/statics.h"

#include "profiler/catalog.h"
#include "profiler/class-table.h"
#include "profiler/map.h"
#include "profiler/names.h"

enum { FIELD_BATCH = 64 };

static TnMap classes_by_address;

static bool index_class(TnClassId class, TnToken token) {
  TnClassInfo info;
  tn_class_get_info(class, &info);
  TnMetadata *metadata = tn_names_get_metadata(info.module);
  if (metadata == NULL || info.argument_count > 0)
    return false;
  void *enumerator = NULL;
  TnToken fields[FIELD_BATCH];
  uint32_t count = 0;
  while (TN_CALL(metadata, enum_fields, &enumerator, token, fields, FIELD_BATCH, &count) ==
         TN_S_OK) {
    for (uint32_t i = 0; i < count; i++) {
      uintptr_t address = 0;
      TN_CALL(tn_clr, get_static_address, class, fields[i], tn_names_get_domain(), &address);
      if (address != 0)
        tn_map_set(&classes_by_address, address, class);
    }
  }
  TN_CALL(metadata, close_enum, enumerator);
  return false;
}

static void index_module(TnModuleId module) {
  tn_class_table_visit(module, index_class);
}

void tn_statics_index(void) {
  if (classes_by_address.used == 0)
    tn_catalog_visit_modules(0, index_module);
}

/* The runtime pins the statics that last, and only those. */
bool tn_statics_is_root(uintptr_t address) {
  enum { PINNED_GENERATION = 4 };
  TnClrHeapRange range = {0};
  TN_CALL(tn_clr, get_object_generation, address, &range);
  return range.generation == PINNED_GENERATION;
}

TnClassId tn_statics_find_class(uintptr_t address, uintptr_t value) {
  TnClassId class = tn_map_get(&classes_by_address, address);
  /* A static of a value type lies in a box, and the address that we were given is inside that. */
  return class != 0 ? class : tn_map_get(&classes_by_address, value + sizeof(TnClassId));
}

void tn_statics_clear(void) {
  tn_map_clear(&classes_by_address);
}
