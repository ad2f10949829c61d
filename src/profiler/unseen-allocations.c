#include "profiler/unseen-allocations.h"

#include "profiler/core-library.h"

#include <string.h>

enum { OP_LDARG_0 = 0x02, OP_LDNULL = 0x14, OP_CALL = 0x28, MAX_BODY_SIZE = 64 };
enum { FIRST_VERSION_WITH_SHORTCUT = 10 };

static void remove_call(TnToken method, TnToken shortcut) {
  uint8_t call[2 + sizeof shortcut] = {OP_LDARG_0, OP_CALL};
  memcpy(call + 2, &shortcut, sizeof shortcut);
  const uint8_t *old = NULL;
  uint32_t size = 0;
  uint8_t body[MAX_BODY_SIZE];
  if (!tn_core_library_get_body(method, &old, &size) || size > sizeof body)
    return;
  memcpy(body, old, size);
  for (size_t at = 0; at + sizeof call <= size; at++) {
    if (memcmp(body + at, call, sizeof call) == 0) {
      memset(body + at, 0, sizeof call); /* nop */
      body[at] = OP_LDNULL;
      tn_core_library_replace_body(method, body, size);
      return;
    }
  }
}

void tn_unseen_allocations_prevent(void) {
  static const TnChar16 type[] = u"System.RuntimeTypeHandle";
  TnToken shortcut[TN_MAX_OVERLOADS];
  TnToken callers[TN_MAX_OVERLOADS];
  if (tn_clr_major_version < FIRST_VERSION_WITH_SHORTCUT ||
      tn_core_library_find_methods(type, u"InternalAllocNoChecks_FastPath", shortcut) == 0)
    return;
  uint32_t count = tn_core_library_find_methods(type, u"InternalAllocNoChecks", callers);
  for (uint32_t i = 0; i < count; i++)
    remove_call(callers[i], shortcut[0]);
}
