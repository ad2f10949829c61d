#include "profiler/code.h"

#include "profiler/calls/calls.h"
#include "profiler/class-table.h"
#include "profiler/core-library.h"
#include "profiler/core/catalog.h"
#include "profiler/core/metadata.h"
#include "profiler/core/output.h"
#include "profiler/core/thread.h"
#include "profiler/hidden-frames.h"
#include "profiler/recorder.h"

/* Keeps a module from unloading between being listed and being named. */
static TnLock unload_lock;

/* Unlocks the catalog. */
static void write_module_load(TnModuleId module, uint64_t thread, uint32_t stack) {
  TnDefinition definition = tn_catalog_get_module(module);
  tn_output_write(TN_RECORD_MODULE_LOAD,
                  TN_NUMBERS(tn_output_get_time_ns(), thread, stack, definition.id), NULL, 0);
  if (tn_recorder_get_allocations() == TN_RECORD_ALLOCATIONS_EXACT)
    tn_hidden_frames_on_module_load(module);
  tn_catalog_unlock();
  if (definition.flags & TN_JOURNAL_COLLECTIBLE)
    tn_class_table_locate();
}

void tn_code_write_loaded_modules(uint32_t recording) {
  TnUnknown *modules = NULL;
  tn_lock(&unload_lock);
  if (TN_CALL(tn_clr, enum_modules, &modules) >= 0) {
    TnModuleId module = 0;
    uint32_t count = 0;
    while (TN_CALL(modules, next, 1, &module, &count) == TN_S_OK && tn_catalog_lock(recording))
      write_module_load(module, 0, 0);
    TN_CALL(modules, release);
  }
  tn_unlock(&unload_lock);
}

static TnThread *get_thread(void) {
  uint32_t recording = tn_recorder_get_current();
  return recording != 0 ? tn_thread_get(recording) : NULL;
}

/* Who caused it is worth a walk only in a recording that has every stack anyway. */
static bool lock_with_stack(TnThread *thread, uint32_t *stack) {
  bool walks = tn_recorder_get_allocations() == TN_RECORD_ALLOCATIONS_EXACT;
  if (walks)
    tn_walk_take(&thread->walk, __builtin_frame_address(0));
  if (!tn_catalog_lock(thread->recording))
    return false;
  *stack = walks ? tn_walk_name(&thread->walk).stack : 0;
  return true;
}

TnResult tn_code_on_module_load(void *self, TnModuleId module, uintptr_t assembly) {
  TnThread *thread = get_thread();
  uint32_t stack = 0;
  if (thread != NULL && lock_with_stack(thread, &stack)) {
    tn_metadata_forget(module); /* An earlier one of this id may have been read while unloading. */
    write_module_load(module, thread->id, stack);
  }
  tn_core_library_on_module_load(module);
  tn_calls_on_module_load(module);
  return TN_S_OK;
}

TnResult tn_code_on_module_unload(void *self, TnModuleId module) {
  tn_calls_on_module_unload(module);
  tn_lock(&unload_lock);
  tn_catalog_forget_module(module);
  tn_unlock(&unload_lock);
  return TN_S_OK;
}

/* The callbacks also come for the sake of counting calls. */
static TnThread *get_compiling_thread(void) {
  return tn_recorder_get_allocations() == TN_RECORD_ALLOCATIONS_EXACT ? get_thread() : NULL;
}

TnResult tn_code_on_compilation_start(void *self, TnFunctionId function) {
  TnThread *thread = get_compiling_thread();
  if (thread != NULL && thread->compilation_depth++ < TN_MAX_NESTED_COMPILATIONS)
    thread->compilations[thread->compilation_depth - 1] =
        (TnCompilation){function, tn_output_get_time_ns()};
  return TN_S_OK;
}

/* `caller` may be inlined itself, so it is the method being compiled that will have the frame. */
void tn_code_on_inlining(TnFunctionId caller, TnFunctionId callee) {
  TnThread *thread = get_compiling_thread();
  if (thread == NULL)
    return;
  if (thread->compilation_depth > 0 && thread->compilation_depth <= TN_MAX_NESTED_COMPILATIONS) {
    thread->compilations[thread->compilation_depth - 1].inlines = true;
    caller = thread->compilations[thread->compilation_depth - 1].function;
  }
  tn_hidden_frames_on_inlining(thread->recording, caller, callee);
}

/* The runtime lists a method's first body, and then the others from the newest. */
static uint64_t measure_newest_code(TnFunctionId function, bool *is_recompiled) {
  enum { MAX_BODIES = 16, MAX_PARTS = 2 };
  uintptr_t bodies[MAX_BODIES];
  TnClrCodeRange parts[MAX_PARTS] = {0};
  uint32_t count = 0;
  uint32_t n_parts = 0;
  if (TN_CALL(tn_clr, get_code_addresses, function, 0, MAX_BODIES, &count, bodies) >= 0 &&
      count > 0)
    TN_CALL(tn_clr, get_code_ranges, bodies[count > 1], MAX_PARTS, &n_parts, parts);
  *is_recompiled = count > 1;
  return parts[0].length + parts[1].length;
}

TnResult tn_code_on_compilation_end(void *self, TnFunctionId function, TnResult status) {
  TnThread *thread = get_compiling_thread();
  if (thread == NULL)
    return TN_S_OK;
  uint64_t time_ns = tn_output_get_time_ns();
  TnCompilation compilation = {function, time_ns};
  if (thread->compilation_depth > 0 && --thread->compilation_depth < TN_MAX_NESTED_COMPILATIONS)
    compilation = thread->compilations[thread->compilation_depth];
  uint64_t duration_ns = time_ns - compilation.start_ns;
  bool is_recompiled = false;
  uint64_t code_bytes = status >= 0 ? measure_newest_code(function, &is_recompiled) : 0;
  if (is_recompiled || compilation.inlines)
    tn_hidden_frames_on_optimized(thread->recording, function);
  uint32_t stack = 0;
  if (status < 0 || !lock_with_stack(thread, &stack))
    return TN_S_OK;
  uint32_t method = tn_catalog_get_method(function).id;
  if (method != 0)
    tn_output_write(TN_RECORD_COMPILATION,
                    TN_NUMBERS(time_ns, thread->id, stack, method, code_bytes, duration_ns), NULL,
                    0);
  tn_catalog_unlock();
  return TN_S_OK;
}

TnResult tn_code_on_method_unload(void *self, TnFunctionId function) {
  tn_catalog_forget_method(function);
  return TN_S_OK;
}
