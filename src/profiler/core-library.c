#include "profiler/core-library.h"

#include "profiler/core/map.h"
#include "profiler/core/metadata.h"
#include "profiler/core/method-code.h"

/* Set before any managed code runs, so there is no lock. */
static void (*make_changes)(void);
static TnModuleId core_library;
static TnMetadata *metadata;
static TnMap outdated; /* by token */

void tn_core_library_await(void (*change)(void)) {
  make_changes = change;
}

void tn_core_library_on_module_load(TnModuleId module) {
  if (make_changes == NULL || core_library != 0)
    return;
  core_library = module;
  metadata = tn_metadata_open(module);
  if (metadata == NULL)
    return;
  make_changes();
  TN_CALL(metadata, release);
}

uint32_t tn_core_library_find_methods(const TnChar16 *type, const TnChar16 *name,
                                      TnToken out[TN_MAX_OVERLOADS]) {
  TnToken token = 0;
  void *enumerator = NULL;
  uint32_t count = 0;
  if (TN_CALL(metadata, find_type, type, 0, &token) == TN_S_OK) {
    TN_CALL(metadata, enum_methods_named, &enumerator, token, name, out, TN_MAX_OVERLOADS, &count);
    TN_CALL(metadata, close_enum, enumerator);
  }
  return count;
}

bool tn_core_library_get_body(TnToken method, const uint8_t **body, uint32_t *size) {
  return TN_CALL(tn_clr, get_body, core_library, method, body, size) >= 0;
}

static void note_outdated(TnToken method, void *data) {
  tn_map_set(&outdated, method, true);
}

void tn_core_library_replace_body(TnToken method, const uint8_t *body, size_t size) {
  if (!tn_method_code_replace(core_library, method, body, size))
    return;
  note_outdated(method, NULL);
  tn_method_code_visit_inliners(core_library, method, note_outdated, NULL);
}

bool tn_core_library_is_outdated(TnFunctionId function) {
  TnModuleId module = 0;
  TnToken token = 0;
  TN_CALL(tn_clr, get_function_token, function, NULL, &module, &token);
  return module == core_library && tn_map_get(&outdated, token) != 0;
}
