#include "profiler/calls/calls.h"

#include "profiler/calls/filter.h"
#include "profiler/calls/gather.h"
#include "profiler/calls/instrument.h"
#include "profiler/calls/module-scan.h"
#include "profiler/calls/probes.h"
#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/metadata.h"
#include "profiler/core/method-code.h"
#include "profiler/core/names.h"
#include "profiler/core/output.h"

#include <stdlib.h>

enum { CHOSEN = 1 << 0, INLINES_CHOSEN = 1 << 1, REWRITTEN = 1 << 2 };

/* One in which some method is chosen. */
typedef struct {
  TnInstrumentedModule instrumented;
  unsigned common_flags;
  TnMap method_flags; /* by token */
} Module;

/* The lock comes before the catalog's. Probes and the collector never take it. */
static struct {
  TnLock lock;
  const TnSettings *settings;
  uint32_t recording;
  TnMap modules;
} calls;

static bool lacks_thread_clock(void) {
  TnOsThreadClock clock = tn_os_open_thread_clock();
  bool lacks = tn_os_read_thread_clock_ns(clock) == 0;
  tn_os_close_thread_clock(clock);
  return lacks;
}

void tn_calls_start(const TnSettings *settings, uint32_t recording) {
  calls.settings = settings;
  calls.recording = recording;
  tn_output_write(TN_RECORD_CALL_MODE, TN_NUMBERS(settings->trace_calls, lacks_thread_clock()),
                  NULL, 0);
  tn_filter_init(settings);
  tn_probes_init(recording, settings->trace_calls);
}

static bool is_active(void) {
  return tn_calls_get_state() != TN_CALLS_ABSENT;
}

static unsigned get_flags(const Module *module, TnToken method) {
  return module != NULL ? module->common_flags | tn_map_get(&module->method_flags, method) : 0;
}

static void add_flag(Module *module, TnToken method, unsigned flag) {
  tn_map_set(&module->method_flags, method, get_flags(module, method) | flag);
  if (module->method_flags.capacity == 0)
    tn_output_abandon();
}

static void note_inliner(TnToken method, void *module) {
  add_flag(module, method, INLINES_CHOSEN);
}

/* Precompiled code that has a copy of the method inside it must be compiled again too. */
static void choose(TnToken method, void *data) {
  Module *module = data;
  add_flag(module, method, CHOSEN);
  if (!(module->common_flags & INLINES_CHOSEN) &&
      !tn_method_code_visit_inliners(module->instrumented.id, method, note_inliner, module))
    module->common_flags |= INLINES_CHOSEN;
}

static TnChoice decide_by_assembly(TnInstrumentedModule *module) {
  if (!tn_catalog_lock(calls.recording))
    return TN_CHOOSE_NONE;
  TnBuffer name = {0};
  TnBuffer path = {0};
  uint32_t flags = tn_names_append_module(&name, &path, module->id);
  tn_buffer_append(&name, "", 1);
  tn_buffer_append(&path, "", 1);
  TnChoice choice = TN_CHOOSE_NONE;
  if (!(flags & TN_CLR_MODULE_DYNAMIC) && !name.is_short && !path.is_short)
    choice = tn_filter_begin_assembly(tn_buffer_get_bytes(&name), tn_buffer_get_bytes(&path));
  if (choice != TN_CHOOSE_NONE)
    module->metadata = tn_metadata_borrow(module->id);
  tn_catalog_unlock();
  tn_buffer_free(&name);
  tn_buffer_free(&path);
  return module->metadata != NULL ? choice : TN_CHOOSE_NONE;
}

void tn_calls_on_module_load(TnModuleId module) {
  if (!is_active())
    return;
  tn_lock(&calls.lock);
  Module found = {{module}};
  TnChoice choice = decide_by_assembly(&found.instrumented);
  if (choice == TN_CHOOSE_ALL)
    found.common_flags = CHOSEN;
  else if (choice == TN_CHOOSE_SOME)
    tn_module_scan(found.instrumented.metadata, choose, &found);
  if (choice == TN_CHOOSE_ALL || found.method_flags.used > 0) {
    Module *kept = malloc(sizeof *kept);
    if (kept != NULL)
      *kept = found;
    tn_map_set(&calls.modules, module, (uintptr_t)kept);
    if (tn_map_get(&calls.modules, module) == 0)
      tn_output_abandon();
  }
  tn_unlock(&calls.lock);
}

void tn_calls_on_module_unload(TnModuleId module) {
  tn_lock(&calls.lock);
  Module *kept = (Module *)tn_map_get(&calls.modules, module);
  if (kept != NULL) {
    tn_map_set(&calls.modules, module, 0);
    tn_map_clear(&kept->method_flags);
    free(kept);
  }
  tn_unlock(&calls.lock);
}

/* NULL unless the function's module has a chosen method. Either way, it takes the lock. */
static Module *lock_and_find(TnFunctionId function, TnToken *token) {
  TnModuleId module = 0;
  if (is_active())
    TN_CALL(tn_clr, get_function_token, function, NULL, &module, token);
  tn_lock(&calls.lock);
  return module != 0 ? (Module *)tn_map_get(&calls.modules, module) : NULL;
}

/* Every instantiation and every tier of a method is compiled from the one body. */
void tn_calls_on_compilation_start(TnFunctionId function) {
  TnToken token = 0;
  Module *module = lock_and_find(function, &token);
  if ((get_flags(module, token) & (CHOSEN | REWRITTEN)) == CHOSEN &&
      tn_catalog_lock(calls.recording)) {
    TnCallPause pause = tn_probes_pause();
    uint32_t method = tn_catalog_get_method(function).id;
    tn_catalog_unlock();
    add_flag(module, token, REWRITTEN);
    if (!tn_instrument_method(&module->instrumented, function, token, method, calls.settings))
      tn_output_write(TN_RECORD_UNCOUNTED_METHOD, TN_NUMBERS(method), NULL, 0);
    tn_probes_resume(pause);
  }
  tn_unlock(&calls.lock);
}

static TnResult refuse_if(TnFunctionId function, unsigned flags, int32_t *allowed) {
  TnToken token = 0;
  const Module *module = lock_and_find(function, &token);
  *allowed = (get_flags(module, token) & flags) == 0;
  tn_unlock(&calls.lock);
  return TN_S_OK;
}

TnResult tn_calls_on_precompiled_search(void *self, TnFunctionId function, int32_t *allowed) {
  *allowed = true;
  return is_active() ? refuse_if(function, CHOSEN | INLINES_CHOSEN, allowed) : TN_S_OK;
}

TnResult tn_calls_on_inlining(void *self, TnFunctionId caller, TnFunctionId callee,
                              int32_t *allowed) {
  return refuse_if(callee, CHOSEN, allowed);
}
