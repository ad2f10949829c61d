#include "profiler/statics.h"

#include "profiler/catalog.h"
#include "profiler/map.h"
#include "profiler/names.h"
#include "profiler/os.h"

enum { MAX_MODULE_WORDS = 512, FIELD_BATCH = 64, ROW_MASK = 0xffffff, MAX_BLOCKS = 64 };
#define TYPE_DEFINITION_TOKEN 0x02000000U

/* No interface lists the loaded classes of a module, and asking for a class by its token would
 * load it. But a module has this table from metadata rows to classes. Where it lies differs between
 * runtimes, so it is found by looking for a class that is known, with reads that cannot fault. */
typedef struct ClassTable {
  const struct ClassTable *next;
  const TnClassId *classes;
  uint32_t count;
} ClassTable;

static size_t table_offset;
static uintptr_t app_domain;
static TnMap classes_by_address;

static bool learn_table_offset(TnClassId class) {
  TnClassInfo info;
  tn_class_get_info(class, &info);
  if (info.module == 0 || info.argument_count > 0)
    return false;
  uint32_t row = info.token & ROW_MASK;
  for (size_t offset = sizeof(void *); offset < MAX_MODULE_WORDS * sizeof(void *);
       offset += sizeof(void *)) {
    ClassTable table;
    TnClassId listed = 0;
    if (!tn_os_try_read(info.module + offset, &table, sizeof table))
      return false;
    if (row < table.count &&
        tn_os_try_read((uintptr_t)table.classes + row * sizeof listed, &listed, sizeof listed) &&
        listed == class) {
      table_offset = offset;
      return true;
    }
  }
  return false;
}

static void index_class(TnMetadata *metadata, TnClassId class, TnToken token) {
  void *enumerator = NULL;
  TnToken fields[FIELD_BATCH];
  uint32_t count = 0;
  while (TN_CALL(metadata, enum_fields, &enumerator, token, fields, FIELD_BATCH, &count) ==
         TN_S_OK) {
    for (uint32_t i = 0; i < count; i++) {
      uintptr_t address = 0;
      if (TN_CALL(tn_clr, get_static_address, class, fields[i], app_domain, &address) >= 0 &&
          address != 0)
        tn_map_set(&classes_by_address, address, class);
    }
  }
  TN_CALL(metadata, close_enum, enumerator);
}

static void index_module(TnModuleId module) {
  const ClassTable *table = (const ClassTable *)(module + table_offset);
  uint32_t row = 0;
  for (int block = 0; table != NULL && block < MAX_BLOCKS; table = table->next, block++) {
    for (uint32_t i = 0; i < table->count; i++, row++) {
      TnClassId class = table->classes[i];
      TnClassInfo info;
      tn_class_get_info(class, &info);
      TnMetadata *metadata = tn_names_get_metadata(info.module);
      if (metadata != NULL && info.token == (TYPE_DEFINITION_TOKEN | row) &&
          info.argument_count == 0)
        index_class(metadata, class, info.token);
    }
  }
}

bool tn_statics_index(TnClassId known_class, uintptr_t domain) {
  if (table_offset == 0 && !learn_table_offset(known_class))
    return false;
  app_domain = domain;
  tn_catalog_visit_lasting_modules(index_module);
  return true;
}

TnClassId tn_statics_find_class(uintptr_t address, uintptr_t value) {
  TnClassId class = tn_map_get(&classes_by_address, address);
  /* A static of a value type lies in a box, and the address that we were given is inside that. */
  return class != 0 ? class : tn_map_get(&classes_by_address, value + sizeof(TnClassId));
}

void tn_statics_clear(void) {
  tn_map_clear(&classes_by_address);
}
