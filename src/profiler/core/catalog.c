#include "profiler/core/catalog.h"

#include "profiler/core/map.h"
#include "profiler/core/metadata.h"
#include "profiler/core/names.h"
#include "profiler/core/output.h"

#include <stdlib.h>
#include <string.h>

/* Past these, a table starts afresh. The same stack then gets a second id, and readers merge the
 * two. They are just under three quarters of a power of two, where a map would double. */
enum { MAX_STACKS = 786000, MAX_SITES = 393000 };

/* Beside TnJournalFlags in a table's values. */
enum { FLAG_KNOWN = 1 << 16, FLAGS_SHIFT = 32 };

typedef struct {
  TnMap ids;
  uint32_t count;
} Table;

static struct {
  TnLock lock;
  uint32_t recording;
  Table modules, types, methods, stacks, sites;
  TnMap versioned_modules; /* by id */
  TnBuffer payload, first_text, second_text;
} catalog;

atomic_uint tn_catalog_unload_epoch = 1;

void tn_catalog_reset(uint32_t recording) {
  tn_lock(&catalog.lock);
  catalog.recording = recording;
  tn_map_clear(&catalog.versioned_modules);
  tn_metadata_forget_all();
  Table *tables[] = {&catalog.modules, &catalog.types, &catalog.methods, &catalog.stacks,
                     &catalog.sites};
  for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
    tn_map_clear(&tables[i]->ids);
    tables[i]->count = 0;
  }
  tn_unlock(&catalog.lock);
}

bool tn_catalog_lock(uint32_t recording) {
  tn_lock(&catalog.lock);
  if (recording != 0 && recording == catalog.recording)
    return true;
  tn_unlock(&catalog.lock);
  return false;
}

void tn_catalog_unlock(void) {
  tn_unlock(&catalog.lock);
}

static TnDefinition look_up(Table *table, uintptr_t key, TnDefinition (*define)(uintptr_t)) {
  uint64_t value = tn_map_get(&table->ids, key);
  if (value == 0 && key != 0) {
    TnDefinition definition = define(key);
    value = definition.id | (uint64_t)(definition.flags | FLAG_KNOWN) << FLAGS_SHIFT;
    tn_map_set(&table->ids, key, value);
  }
  return (TnDefinition){(uint32_t)value, (TnJournalFlags)(value >> FLAGS_SHIFT)};
}

static void write_with_texts(TnRecordKind kind) {
  tn_buffer_move_text(&catalog.payload, &catalog.first_text);
  tn_buffer_move_text(&catalog.payload, &catalog.second_text);
  tn_output_write_payload(kind, &catalog.payload);
}

static TnDefinition define_module(TnModuleId module) {
  uint32_t clr_flags = tn_names_append_module(&catalog.first_text, &catalog.second_text, module);
  TnJournalFlags flags = clr_flags & TN_CLR_MODULE_COLLECTIBLE ? TN_JOURNAL_COLLECTIBLE : 0;
  tn_buffer_put_number(&catalog.payload, flags);
  write_with_texts(TN_RECORD_MODULE);
  return (TnDefinition){++catalog.modules.count, flags};
}

TnDefinition tn_catalog_get_module(TnModuleId module) {
  return look_up(&catalog.modules, module, define_module);
}

void tn_catalog_visit_modules(TnJournalFlags flags, void (*visit)(TnModuleId module)) {
  const TnMap *ids = &catalog.modules.ids;
  for (size_t i = 0; i < ids->capacity; i++) {
    if (ids->entries[i].value >> FLAGS_SHIFT == (flags | FLAG_KNOWN))
      visit(ids->entries[i].key);
  }
}

static bool is_collectible(TnClassId class, unsigned depth, unsigned *budget);

static bool is_any_omitted_collectible(TnClassId class, const TnClassInfo *info, unsigned depth,
                                       unsigned *budget) {
  uint32_t count = info->argument_count + info->omitted_count;
  TnClassId *all = calloc(count, sizeof *all);
  bool collectible = all == NULL || TN_CALL(tn_clr, get_class_info, class, NULL, NULL, NULL, count,
                                            &count, all) < 0;
  for (uint32_t i = info->argument_count; !collectible && i < count; i++)
    collectible = is_collectible(all[i], depth + 1, budget);
  free(all);
  return collectible;
}

/* A class unloads with its own module or with that of any type it is made of. `budget` bounds the
 * search; a class that is too intricate counts as collectible, which is the safe answer. */
static bool is_collectible(TnClassId class, unsigned depth, unsigned *budget) {
  if (depth > TN_MAX_TYPE_DEPTH || *budget == 0)
    return true;
  --*budget;
  TnClassInfo info;
  tn_class_get_info(class, &info);
  bool collectible = info.rank > 0
                         ? is_collectible(info.element, depth + 1, budget)
                         : tn_catalog_get_module(info.module).flags & TN_JOURNAL_COLLECTIBLE;
  for (uint32_t i = 0; !collectible && i < info.argument_count; i++)
    collectible = is_collectible(info.arguments[i], depth + 1, budget);
  return collectible ||
         (info.omitted_count > 0 && is_any_omitted_collectible(class, &info, depth, budget));
}

static TnJournalFlags get_collectible_flag(TnClassId class) {
  unsigned budget = 4096;
  return is_collectible(class, 0, &budget) ? TN_JOURNAL_COLLECTIBLE : 0;
}

static TnDefinition define_type(TnClassId class) {
  TnJournalFlags flags = get_collectible_flag(class) | tn_names_find_finalizer(class);
  TnClassInfo info;
  for (tn_class_get_info(class, &info); info.rank > 0; tn_class_get_info(info.element, &info))
    flags |= TN_JOURNAL_ARRAY;
  uint32_t module = tn_catalog_get_module(info.module).id;
  TnBuffer *name = &catalog.first_text;
  tn_names_append_class(name, class);
  if (tn_buffer_equals(name, "System.String"))
    flags |= TN_JOURNAL_STRING;
  tn_output_write(TN_RECORD_TYPE, TN_NUMBERS(module, flags), name->data, name->length);
  name->length = 0;
  return (TnDefinition){++catalog.types.count, flags};
}

TnDefinition tn_catalog_get_type(TnClassId class) {
  return look_up(&catalog.types, class, define_type);
}

static TnDefinition write_method(uint32_t module, TnToken token, TnJournalFlags flags) {
  tn_buffer_put_number(&catalog.payload, module);
  tn_buffer_put_number(&catalog.payload, token);
  write_with_texts(TN_RECORD_METHOD);
  return (TnDefinition){++catalog.methods.count, flags};
}

static TnDefinition define_dynamic_method(TnFunctionId function) {
  static const char stub_prefix[] = "IL_STUB_";
  TnBuffer *name = &catalog.second_text;
  TnModuleId module_id = tn_names_append_dynamic_method(name, function);
  bool is_stub = name->length == 0 || (name->length >= sizeof stub_prefix &&
                                       memcmp(name->data, stub_prefix, strlen(stub_prefix)) == 0);
  name->length = 0;
  if (is_stub)
    return (TnDefinition){0, TN_JOURNAL_COLLECTIBLE};
  uint32_t module = tn_catalog_get_module(module_id).id; /* This may use the same buffers. */
  tn_names_append_dynamic_method(name, function);
  return write_method(module, 0, TN_JOURNAL_COLLECTIBLE);
}

/* It waits for the module's first method, because opening metadata has a price. */
static void write_version(TnModuleId module, uint32_t id) {
  if (id == 0 || tn_map_get(&catalog.versioned_modules, id) != 0)
    return;
  tn_map_set(&catalog.versioned_modules, id, true);
  TnMetadata *metadata = tn_metadata_get(module, TN_MODULE_TOKEN);
  TnGuid version;
  if (metadata != NULL && TN_CALL(metadata, get_scope_props, NULL, 0, NULL, &version) >= 0)
    tn_output_write(TN_RECORD_MODULE_VERSION, TN_NUMBERS(id), &version, sizeof version);
}

static TnDefinition define_method(TnFunctionId function) {
  int32_t dynamic = 0;
  TN_CALL(tn_clr, is_function_dynamic, function, &dynamic);
  if (dynamic)
    return define_dynamic_method(function);
  TnClassId class = 0;
  TnModuleId module_id = 0;
  TnToken token = 0;
  TnClassId arguments[TN_MAX_TYPE_ARGUMENTS];
  uint32_t count = 0;
  TN_CALL(tn_clr, get_function_info, function, 0, &class, &module_id, &token, TN_MAX_TYPE_ARGUMENTS,
          &count, arguments);
  TnDefinition module = tn_catalog_get_module(module_id);
  write_version(module_id, module.id);
  TnJournalFlags flags = module.flags | get_collectible_flag(class);
  if (count >= TN_MAX_TYPE_ARGUMENTS) /* There may be more. */
    flags |= TN_JOURNAL_COLLECTIBLE;
  for (uint32_t i = 0; i < count && i < TN_MAX_TYPE_ARGUMENTS; i++)
    flags |= get_collectible_flag(arguments[i]);
  tn_names_append_method(&catalog.first_text, &catalog.second_text, module_id, token);
  return write_method(module.id, token, flags);
}

TnDefinition tn_catalog_get_method(TnFunctionId function) {
  return look_up(&catalog.methods, function, define_method);
}

/* Returns 0 if the pair is new; its id is then the table's count. */
static uint32_t intern_pair(Table *table, size_t limit, uint32_t first, uint32_t second) {
  uint64_t key = (uint64_t)first << 32 | second;
  uint32_t id = (uint32_t)tn_map_get(&table->ids, key);
  if (id != 0)
    return id;
  if (table->ids.used >= limit)
    tn_map_clear(&table->ids);
  tn_map_set(&table->ids, key, ++table->count);
  return 0;
}

uint32_t tn_catalog_get_stack(uint32_t caller, uint32_t method) {
  uint32_t id = method != 0 ? intern_pair(&catalog.stacks, MAX_STACKS, caller, method) : caller;
  if (id != 0 || method == 0)
    return id;
  tn_output_write(TN_RECORD_STACK, TN_NUMBERS(catalog.stacks.count - caller, method), NULL, 0);
  return catalog.stacks.count;
}

uint32_t tn_catalog_get_site(uint32_t type, uint32_t stack, uint32_t size_words) {
  uint32_t id = intern_pair(&catalog.sites, MAX_SITES, stack, type);
  if (id != 0)
    return id;
  tn_output_write(TN_RECORD_SITE, TN_NUMBERS(type, stack, size_words), NULL, 0);
  return catalog.sites.count;
}

void tn_catalog_forget_module(TnModuleId module) {
  const uint64_t collectible = (uint64_t)TN_JOURNAL_COLLECTIBLE << FLAGS_SHIFT;
  tn_lock(&catalog.lock);
  tn_metadata_forget(module);
  tn_map_set(&catalog.modules.ids, module, 0);
  tn_map_remove_flagged(&catalog.types.ids, collectible);
  tn_map_remove_flagged(&catalog.methods.ids, collectible);
  atomic_fetch_add(&tn_catalog_unload_epoch, 1);
  tn_unlock(&catalog.lock);
}

void tn_catalog_forget_method(TnFunctionId function) {
  tn_lock(&catalog.lock);
  if (tn_map_get(&catalog.methods.ids, function) != 0) {
    tn_map_set(&catalog.methods.ids, function, 0);
    atomic_fetch_add(&tn_catalog_unload_epoch, 1);
  }
  tn_unlock(&catalog.lock);
}
