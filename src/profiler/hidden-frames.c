#include "profiler/hidden-frames.h"

#include "profiler/core/catalog.h"
#include "profiler/core/metadata.h"
#include "profiler/core/output.h"

enum { MODULE_PRECOMPILED = 2, IMPLEMENTATION_NO_INLINING = 8 };
enum { OP_CALL = 0x28, OP_CALLI = 0x29, OP_RET = 0x2a, OP_CALLVIRT = 0x6f, CALL_SIZE = 5 };

static bool is_watched(TnModuleId module) {
  uint32_t flags = 0;
  return TN_CALL(tn_clr, get_module_info, module, NULL, 0, NULL, NULL, NULL, &flags) >= 0 &&
         !(flags & MODULE_PRECOMPILED);
}

void tn_hidden_frames_on_module_load(TnModuleId module) {
  if (is_watched(module))
    tn_output_write(TN_RECORD_WATCHED_MODULE, TN_NUMBERS(tn_catalog_get_module(module).id), NULL,
                    0);
}

static bool find_watched(TnFunctionId function, TnModuleId *module, TnToken *token) {
  return TN_CALL(tn_clr, get_function_token, function, NULL, module, token) >= 0 &&
         is_watched(*module);
}

static void write_hidden(TnFunctionId function, TnFunctionId host) {
  uint32_t method = tn_catalog_get_method(function).id;
  uint32_t host_method = host != 0 ? tn_catalog_get_method(host).id : 0;
  tn_output_write(TN_RECORD_HIDDEN_FRAME, TN_NUMBERS(method, host_method), NULL, 0);
}

void tn_hidden_frames_on_inlining(uint32_t recording, TnFunctionId host, TnFunctionId inlined) {
  TnModuleId module = 0;
  TnToken token = 0;
  if (find_watched(inlined, &module, &token) && tn_catalog_lock(recording)) {
    write_hidden(inlined, host);
    tn_catalog_unlock();
  }
}

/* Operands are not told from operations, so this errs only towards yes. */
static bool has_call_before_return(TnModuleId module, TnToken method) {
  const uint8_t *body = NULL;
  uint32_t size = 0;
  if (TN_CALL(tn_clr, get_body, module, method, &body, &size) < 0)
    return false;
  for (size_t at = 0; at + CALL_SIZE < size; at++) {
    if (body[at + CALL_SIZE] == OP_RET &&
        (body[at] == OP_CALL || body[at] == OP_CALLVIRT || body[at] == OP_CALLI))
      return true;
  }
  return false;
}

/* The runtime keeps the frame of a method that may not be inlined. */
static bool keeps_frame(TnModuleId module, TnToken method) {
  TnMetadata *metadata = tn_metadata_get(module, method);
  uint32_t flags = 0;
  if (metadata != NULL)
    TN_CALL(metadata, get_method_props, method, NULL, NULL, 0, NULL, NULL, NULL, NULL, NULL,
            &flags);
  return (flags & IMPLEMENTATION_NO_INLINING) != 0;
}

void tn_hidden_frames_on_optimized(uint32_t recording, TnFunctionId function) {
  TnModuleId module = 0;
  TnToken token = 0;
  if (!find_watched(function, &module, &token) || !has_call_before_return(module, token) ||
      !tn_catalog_lock(recording))
    return;
  if (!keeps_frame(module, token))
    write_hidden(function, 0);
  tn_catalog_unlock();
}
