#include "profiler/unseen-allocations.h"

#include "profiler/catalog.h"
#include "profiler/map.h"
#include "profiler/metadata.h"
#include "profiler/method-code.h"
#include "profiler/recorder.h"

#include <string.h>

enum { OP_LDARG_0 = 0x02, OP_LDNULL = 0x14, OP_CALL = 0x28, MAX_OVERLOADS = 4, MAX_BODY_SIZE = 64 };
enum { FIRST_TYPE = 0x02000001 };

/* Set before any managed code runs, so there is no lock. */
static TnModuleId core_library;
static TnMap takes_shortcut; /* by token */

bool tn_unseen_allocations_exist(void) {
  return tn_clr_major_version >= 10 && tn_recorder_get_allocations() == TN_RECORD_ALLOCATIONS_EXACT;
}

static uint32_t find_methods(TnMetadata *metadata, const TnChar16 *name,
                             TnToken out[MAX_OVERLOADS]) {
  TnToken type = 0;
  void *enumerator = NULL;
  uint32_t count = 0;
  if (TN_CALL(metadata, find_type, u"System.RuntimeTypeHandle", 0, &type) == TN_S_OK) {
    TN_CALL(metadata, enum_methods_named, &enumerator, type, name, out, MAX_OVERLOADS, &count);
    TN_CALL(metadata, close_enum, enumerator);
  }
  return count;
}

static bool remove_call(TnToken method, TnToken shortcut) {
  uint8_t call[2 + sizeof shortcut] = {OP_LDARG_0, OP_CALL};
  memcpy(call + 2, &shortcut, sizeof shortcut);
  const uint8_t *old = NULL;
  uint32_t size = 0;
  uint8_t body[MAX_BODY_SIZE];
  if (TN_CALL(tn_clr, get_body, core_library, method, &old, &size) < 0 || size > sizeof body)
    return false;
  memcpy(body, old, size);
  for (size_t at = 0; at + sizeof call <= size; at++) {
    if (memcmp(body + at, call, sizeof call) == 0) {
      memset(body + at, 0, sizeof call); /* nop */
      body[at] = OP_LDNULL;
      return tn_method_code_replace(core_library, method, body, size);
    }
  }
  return false;
}

static void note_method(TnToken method, void *data) {
  tn_map_set(&takes_shortcut, method, true);
}

void tn_unseen_allocations_on_module_load(TnModuleId module) {
  if (core_library != 0 || !tn_unseen_allocations_exist() ||
      !tn_catalog_lock(tn_recorder_get_current()))
    return;
  core_library = module;
  TnMetadata *metadata = tn_metadata_get(module, FIRST_TYPE);
  TnToken shortcut[MAX_OVERLOADS];
  TnToken callers[MAX_OVERLOADS];
  uint32_t count = 0;
  if (metadata != NULL && find_methods(metadata, u"InternalAllocNoChecks_FastPath", shortcut) > 0)
    count = find_methods(metadata, u"InternalAllocNoChecks", callers);
  tn_catalog_unlock();
  for (uint32_t i = 0; i < count; i++) {
    if (remove_call(callers[i], shortcut[0])) {
      note_method(callers[i], NULL);
      tn_method_code_visit_inliners(module, callers[i], note_method, NULL);
    }
  }
}

bool tn_unseen_allocations_are_in(TnFunctionId function) {
  TnModuleId module = 0;
  TnToken token = 0;
  TN_CALL(tn_clr, get_function_token, function, NULL, &module, &token);
  return module == core_library && tn_map_get(&takes_shortcut, token) != 0;
}
