#include "profiler/statics.h"

#include "profiler/class-table.h"
#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/names.h"

static TnMap classes_by_address;

static void index_field(TnClassId class, TnToken field) {
  uintptr_t address = 0;
  TN_CALL(tn_clr, get_static_address, class, field, tn_names_get_domain(), &address);
  if (address != 0)
    tn_map_set(&classes_by_address, address, class);
}

static bool index_class(TnClassId class) {
  TnClassInfo info;
  tn_class_get_info(class, &info);
  if (info.argument_count == 0)
    tn_class_visit_fields(class, &info, index_field);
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
