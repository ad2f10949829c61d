#include "profiler/generic-statics.h"

#include "profiler/class-table.h"
#include "profiler/core/catalog.h"
#include "profiler/core/names.h"
#include "profiler/core/os.h"
#include "profiler/statics.h"

#include <string.h>

enum { FIRST_VERSION = 9, LAST_VERSION = 10 };
enum { FIRST_BUCKET = 2, MAX_BUCKETS_PER_ENTRY = 8, MAX_CHAIN = 1024 };
enum { AUXILIARY_DATA_OFFSET = 0x20, ELEMENT_TYPE_VALUE = 0x11, ELEMENT_TYPE_CLASS = 0x12 };

/* A module's arrays and generic classes. `buckets` starts with their number and another word,
 * and in later runtimes with an odd one too. */
typedef struct {
  TnModuleId module;
  void *heap;
  const uintptr_t *buckets;
  uint32_t entry_count;
} TypeTable;

typedef struct {
  TnClassId class; /* the lowest bit is a flag */
  uintptr_t next;  /* odd at the end of a chain */
} TypeEntry;

typedef struct {
  TnClassId class;
  uint32_t row : 24, is_static : 1, is_thread_static : 1, is_in_image : 1, : 5;
  uint32_t offset : 27, element_type : 5;
} Field;

/* Lies just before a class's auxiliary data. */
typedef struct {
  const Field *fields;
  uintptr_t references; /* the lowest bit is a flag */
  uintptr_t values;
  TnClassId class;
} Storage;

typedef bool Read(uintptr_t address, void *out, size_t size);

static size_t table_offset;
static TnClassId wanted_class;
static TnStaticVisitor *visitor;

static bool read_trusted(uintptr_t address, void *out, size_t size) {
  memcpy(out, (const void *)address, size);
  return true;
}

/* Stops, and returns true, once `visit` does. */
static bool visit_classes(TnModuleId module, size_t offset, Read *read, bool (*visit)(TnClassId)) {
  uintptr_t address = 0;
  TypeTable table;
  uintptr_t head[FIRST_BUCKET + 1];
  if (!read(module + offset, &address, sizeof address) || address == 0 ||
      !read(address, &table, sizeof table) || table.module != module ||
      !read((uintptr_t)table.buckets, head, sizeof head) ||
      head[0] > (uintptr_t)table.entry_count * MAX_BUCKETS_PER_ENTRY + MAX_CHAIN)
    return false;
  uintptr_t first = FIRST_BUCKET + head[FIRST_BUCKET] % 2;
  for (uintptr_t i = first; i < first + head[0]; i++) {
    TypeEntry entry = {0};
    if (!read((uintptr_t)&table.buckets[i], &entry.next, sizeof entry.next))
      return false;
    for (int n = 0; n < MAX_CHAIN && entry.next != 0 && entry.next % sizeof entry.next == 0 &&
                    read(entry.next, &entry, sizeof entry);
         n++) {
      if (visit(entry.class & ~(TnClassId)1))
        return true;
    }
  }
  return false;
}

static bool is_wanted(TnClassId class) {
  return class == wanted_class;
}

/* Returns false if the hint is of no use. */
static bool locate_table(TnClassId hint) {
  TnClassInfo info;
  tn_class_get_info(hint, &info);
  tn_class_get_info(info.element, &info);
  if (info.module == 0 || info.argument_count > 0)
    return false;
  wanted_class = hint;
  for (size_t offset = sizeof(void *); table_offset == 0 && offset < TN_MAX_MODULE_SIZE;
       offset += sizeof(void *)) {
    if (visit_classes(info.module, offset, tn_os_try_read, is_wanted))
      table_offset = offset;
  }
  return true;
}

static uint32_t static_count;

static void count_static(TnClassId class, TnToken field) {
  uint32_t kind = 0;
  static_count += TN_CALL(tn_clr, get_static_kind, class, field, &kind) >= 0 && kind != 0;
}

static bool visit_class(TnClassId class) {
  TnClassInfo info;
  tn_class_get_info(class, &info);
  static_count = 0;
  if (info.argument_count > 0)
    tn_class_visit_fields(class, &info, count_static);
  Storage storage;
  if (static_count == 0 ||
      !tn_os_try_read(*(const uintptr_t *)(class + AUXILIARY_DATA_OFFSET) - sizeof storage,
                      &storage, sizeof storage) ||
      storage.class != class || storage.fields == NULL || storage.references <= 1)
    return false;
  for (const Field *field = storage.fields;
       field < storage.fields + static_count && field->class == class; field++) {
    uintptr_t slot = (storage.references & ~(uintptr_t)1) + field->offset;
    /* A static of a value type is a reference to a box. */
    if ((field->element_type == ELEMENT_TYPE_CLASS || field->element_type == ELEMENT_TYPE_VALUE) &&
        !field->is_thread_static && !field->is_in_image && tn_statics_is_root(slot) &&
        *(const uintptr_t *)slot != 0)
      visitor(class, TN_FIELD_TOKEN | field->row, *(const uintptr_t *)slot);
  }
  return false;
}

static void visit_module(TnModuleId module) {
  visit_classes(module, table_offset, read_trusted, visit_class);
}

bool tn_generic_statics_visit(TnClassId hint, TnStaticVisitor *visit) {
  if (tn_clr_major_version < FIRST_VERSION || tn_clr_major_version > LAST_VERSION)
    return true;
  if (table_offset == 0 && !locate_table(hint))
    return false;
  visitor = visit;
  if (table_offset != 0)
    tn_catalog_visit_modules(0, visit_module);
  return true;
}
