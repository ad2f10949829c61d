#include "profiler/core/method-code.h"

#include <string.h>

bool tn_method_code_replace(TnModuleId module, TnToken method, const uint8_t *body, size_t size) {
  TnBodyAllocator *allocator = NULL;
  if (TN_CALL(tn_clr, get_body_allocator, module, &allocator) < 0)
    return false;
  void *kept = TN_CALL(allocator, allocate, size);
  TN_CALL(allocator, release);
  return kept != NULL && TN_CALL(tn_clr, set_body, module, method, memcpy(kept, body, size)) >= 0;
}

bool tn_method_code_visit_inliners(TnModuleId module, TnToken method,
                                   void (*visit)(TnToken inliner, void *data), void *data) {
  TnUnknown *inliners = NULL;
  int32_t incomplete = false;
  TnResult result = TN_CALL(tn_clr, enum_inliners, module, module, method, &incomplete, &inliners);
  if (inliners != NULL) {
    uintptr_t module_and_token[2];
    uint32_t count = 0;
    while (TN_CALL(inliners, next, 1, module_and_token, &count) == TN_S_OK)
      visit((TnToken)module_and_token[1], data);
    TN_CALL(inliners, release);
  }
  return result >= 0 && !incomplete;
}
