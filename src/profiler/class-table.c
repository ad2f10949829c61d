#include "profiler/class-table.h"

#include "profiler/core/catalog.h"
#include "profiler/core/names.h"
#include "profiler/core/os.h"

#include <string.h>

/* Dynamic modules grow further blocks. Row 0 is never used. */
typedef struct Table {
  struct Table *next;
  const TnClassId *classes;
  uint32_t count;
} Table;

typedef struct {
  TnModuleId module;
  Table table;
} Hidden;

static atomic_size_t table_offset;
static TnBuffer hidden;

static Table *get_table(TnModuleId module) {
  return table_offset != 0 ? (Table *)(module + table_offset) : NULL;
}

/* The place differs between runtimes, so this looks for a known class, and cannot fault. */
static size_t find_offset(TnModuleId module, uint32_t row, TnClassId class) {
  Table table;
  for (size_t offset = sizeof(void *);
       offset < TN_MAX_MODULE_SIZE && tn_os_try_read(module + offset, &table, sizeof table);
       offset += sizeof(void *)) {
    TnClassId listed = 0;
    if (row < table.count &&
        tn_os_try_read((uintptr_t)table.classes + row * sizeof listed, &listed, sizeof listed) &&
        listed == class)
      return offset;
  }
  return 0;
}

/* Frozen objects, such as literals, are the only ones that can be looked at while the program runs.
 */
void tn_class_table_locate(void) {
  TnUnknown *objects = NULL;
  if (table_offset != 0 || TN_CALL(tn_clr, enum_frozen_objects, &objects) < 0)
    return;
  TnClassInfo info = {0};
  TnClassId class = 0;
  uintptr_t object = 0;
  uint32_t count = 0;
  while ((info.module == 0 || info.argument_count > 0) &&
         TN_CALL(objects, next, 1, &object, &count) == TN_S_OK) {
    class = *(const TnClassId *)object;
    tn_class_get_info(class, &info);
  }
  TN_CALL(objects, release);
  if (info.module != 0)
    table_offset = find_offset(info.module, info.token & TN_TOKEN_ROW_MASK, class);
}

bool tn_class_table_visit(TnModuleId module, bool (*visit)(TnClassId class)) {
  for (const Table *table = get_table(module); table != NULL; table = table->next) {
    for (uint32_t i = 0; i < table->count; i++) {
      if (table->classes[i] != 0 && visit(table->classes[i]))
        return true;
    }
  }
  return false;
}

static bool is_any(TnClassId class) {
  return true;
}

/* The runtime checks whether the assembly has been collected before it looks at the field. */
static bool is_alive(TnClassId class) {
  uintptr_t address = 0;
  return TN_CALL(tn_clr, get_static_address, class, TN_FIELD_TOKEN, tn_names_get_domain(),
                 &address) != TN_E_DATA_INCOMPLETE;
}

static void hide_if_collected(TnModuleId module) {
  if (!tn_class_table_visit(module, is_any) || tn_class_table_visit(module, is_alive) ||
      !tn_buffer_reserve(&hidden, sizeof(Hidden)))
    return;
  Table *table = get_table(module);
  tn_buffer_append(&hidden, &(Hidden){module, *table}, sizeof(Hidden));
  table->next = NULL;
  table->count = 1;
}

void tn_class_table_hide_collected_modules(void) {
  tn_class_table_restore_modules();
  tn_catalog_visit_modules(TN_JOURNAL_COLLECTIBLE, hide_if_collected);
}

/* A module's memory is freed only after a suspension of its own, so all are still there. */
void tn_class_table_restore_modules(void) {
  const Hidden *modules = (const Hidden *)hidden.data;
  for (size_t i = 0; i < hidden.length / sizeof *modules; i++) {
    get_table(modules[i].module)->count = modules[i].table.count;
    get_table(modules[i].module)->next = modules[i].table.next;
  }
  hidden.length = 0;
}

void tn_class_table_forget_hidden_modules(void) {
  hidden.length = 0;
}
