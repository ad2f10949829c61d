/* How the runtime loads the library, at launch or by attaching, and what it calls. */
#include "journal/control.h"
#include "profiler/allocations.h"
#include "profiler/calls/calls.h"
#include "profiler/calls/probes.h"
#include "profiler/code.h"
#include "profiler/control-server.h"
#include "profiler/core-library.h"
#include "profiler/core/metadata.h"
#include "profiler/core/output.h"
#include "profiler/core/thread.h"
#include "profiler/destination.h"
#include "profiler/event-providers.h"
#include "profiler/events.h"
#include "profiler/recorder.h"

#include <stdio.h>

enum { FIRST_VERSION_THAT_DIES_OF_SIGTERM = 10 }; /* Earlier ones shut down. */

TnClr *tn_clr;
uint16_t tn_clr_major_version;

static TnSettings settings;
static TnOsStream stream = TN_OS_NO_STREAM;

static bool connect_to_runtime(TnUnknown *unknown) {
  static const TnGuid info14 = {
      0xf460e352, 0xd76d, 0x4fe9, {0x83, 0x5f, 0xf6, 0xaf, 0x9d, 0x6e, 0x86, 0x2d}};
  if (TN_CALL(unknown, query_interface, &info14, &tn_clr) < 0)
    return false;
  TN_CALL(tn_clr, get_runtime_information, NULL, NULL, &tn_clr_major_version, NULL, NULL, NULL, 0,
          NULL, NULL);
  tn_metadata_init();
  return true;
}

static bool open_destination(void) {
  if (!tn_destination_is_named(&settings))
    return true;
  stream = tn_destination_open(&settings);
  return stream != TN_OS_NO_STREAM;
}

static void start(bool at_launch) {
  if (stream != TN_OS_NO_STREAM)
    tn_recorder_start(&settings, stream, at_launch);
  /* Nothing could take a snapshot, or stop the recording. */
  if (!tn_control_server_start() && tn_recorder_get_current() != 0)
    tn_recorder_stop();
}

static TnResult refuse_launch(const char *reason) {
  if (stream != TN_OS_NO_STREAM)
    tn_recorder_refuse(stream, reason);
  return TN_E_CANCEL_ACTIVATION;
}

static TnResult on_launch(void *self, TnUnknown *unknown) {
  const char *invalid = NULL;
  for (char **variable = tn_os_get_environment(); *variable != NULL; variable++) {
    if (!tn_settings_apply(&settings, *variable))
      invalid = *variable;
  }
  if (!open_destination()) {
    /* A socket is gone whenever a child outlives its recording, but a file was meant to work. */
    if (*settings.socket_path == '\0')
      (void)fprintf(stderr, "tenure: cannot create %s, so this process is not recorded\n",
                    settings.output_path);
    return TN_E_CANCEL_ACTIVATION;
  }
  if (!connect_to_runtime(unknown))
    return refuse_launch(
        "The program runs on a runtime older than .NET 8, which is not supported.");
  if (invalid != NULL) {
    char reason[256];
    (void)snprintf(reason, sizeof reason, "This setting is not valid: %s", invalid);
    return refuse_launch(reason);
  }
  tn_os_control_open();
  tn_recorder_init(true, settings.allocations == TN_RECORD_ALLOCATIONS_EXACT);
  start(true);
  if (tn_recorder_get_current() != 0)
    tn_os_hold_endings(tn_clr_major_version >= FIRST_VERSION_THAT_DIES_OF_SIGTERM);
  return TN_S_OK;
}

/* A refused attach may be tried again, and the library is still loaded then. */
static TnResult on_attach(void *self, TnUnknown *unknown, const char *data, uint32_t size) {
  settings = (TnSettings){0};
  if (!connect_to_runtime(unknown))
    return (TnResult)TN_ATTACH_UNSUPPORTED_RUNTIME;
  for (size_t at = 0; at < size; at += strlen(data + at) + 1) {
    if (data[size - 1] != '\0' || !tn_settings_apply(&settings, data + at))
      return (TnResult)TN_ATTACH_BAD_SETTINGS;
  }
  if (!tn_os_control_open())
    return (TnResult)TN_ATTACH_NO_CONTROL_SOCKET;
  if (!open_destination()) {
    tn_os_control_remove();
    return (TnResult)TN_ATTACH_NO_OUTPUT;
  }
  tn_recorder_init(false, false);
  return TN_S_OK;
}

static TnResult on_attached(void *self) {
  start(false);
  return TN_S_OK;
}

/* Native code can end the process without the runtime shutting down. */
__attribute__((destructor)) static void finish(void) {
  tn_recorder_finish();
}

static TnResult on_shutdown(void *self) {
  finish();
  return TN_S_OK;
}

static TnResult on_thread_name(void *self, uintptr_t thread, uint32_t length,
                               const TnChar16 *name) {
  enum { MAX_CHARS = 1024 };
  if (length > 0)
    tn_thread_learn_managed_id(tn_recorder_get_current());
  TnBuffer text = {0};
  tn_buffer_append_utf16(&text, name, length < MAX_CHARS ? length : MAX_CHARS);
  if (tn_recorder_get_current() != 0)
    tn_output_write(TN_RECORD_THREAD_NAME, TN_NUMBERS(thread), tn_buffer_get_bytes(&text),
                    text.length);
  tn_buffer_free(&text);
  return TN_S_OK;
}

static TnResult on_thread_end(void *self, uintptr_t thread) {
  return on_thread_name(self, thread, 0, NULL);
}

static TnResult on_compilation_start(void *self, TnFunctionId function) {
  tn_calls_on_compilation_start(function);
  return tn_code_on_compilation_start(self, function);
}

static TnResult on_inlining(void *self, TnFunctionId caller, TnFunctionId callee,
                            int32_t *allowed) {
  tn_calls_on_inlining(self, caller, callee, allowed);
  if (*allowed)
    tn_code_on_inlining(caller, callee);
  return TN_S_OK;
}

static TnResult on_precompiled_search(void *self, TnFunctionId function, int32_t *allowed) {
  tn_calls_on_precompiled_search(self, function, allowed);
  if (tn_core_library_is_outdated(function)) {
    *allowed = false;
    tn_recorder_note_changed_method();
  }
  return TN_S_OK;
}

static TnResult ignore(void) {
  return TN_S_OK;
}

/* One function serves the factory and the callback. These ids differ in their first field. */
static TnResult query_interface(void *self, const TnGuid *id, void **out) {
  static const uint32_t known[] = {
      0x00000000, 0x00000001, /* IUnknown and IClassFactory, then ICorProfilerCallback 1 to 10 */
      0x176fbed1, 0x8a8cc829, 0x4fd2ed52, 0x7b63b2e3, 0x8dfba405,
      0xfc13df4b, 0xf76a2dba, 0x5bed9b15, 0x27583ec3, 0xcec5b60e,
  };
  *out = NULL;
  for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
    if (id->data1 == known[i])
      *out = self;
  }
  return *out != NULL ? TN_S_OK : TN_E_NOINTERFACE;
}

static TnResult create_instance(void *self, void *outer, const TnGuid *id, void **out) {
  static TnClrCallbacks methods;
  static TnClrCallbacks *callback = &methods;
  for (size_t slot = 0; slot < sizeof methods.slots / sizeof methods.slots[0]; slot++)
    methods.slots[slot] = ignore;
  methods.query_interface = query_interface;
  methods.initialize = on_launch;
  methods.initialize_for_attach = on_attach;
  methods.attach_complete = on_attached;
  methods.shutdown = on_shutdown;
  methods.object_allocated = tn_allocations_on_object;
  methods.event_delivered = tn_events_on_event;
  methods.provider_created = tn_event_providers_on_created;
  methods.module_attached = tn_code_on_module_load;
  methods.module_unload_started = tn_code_on_module_unload;
  methods.compilation_started = on_compilation_start;
  methods.compilation_finished = tn_code_on_compilation_end;
  methods.dynamic_compilation_started = tn_code_on_compilation_start;
  methods.dynamic_compilation_finished = tn_code_on_compilation_end;
  methods.dynamic_method_unloaded = tn_code_on_method_unload;
  methods.thread_name_changed = on_thread_name;
  methods.thread_destroyed = on_thread_end;
  methods.precompiled_search_started = on_precompiled_search;
  methods.inlining = on_inlining;
  methods.unwind_started = tn_probes_on_unwind_start;
  methods.unwind_finished = tn_probes_on_unwind_end;
  methods.catcher_entered = tn_probes_on_catch;
  return query_interface((void *)&callback, id, out);
}

TN_EXPORT TnResult DllGetClassObject(const TnGuid *class, const TnGuid *id, void **out);

TnResult DllGetClassObject(const TnGuid *class, const TnGuid *id, void **out) {
  static const struct {
    TnResult (*query_interface)(void *, const TnGuid *, void **);
    TnResult (*add_reference)(void);
    TnResult (*release)(void);
    TnResult (*create_instance)(void *, void *, const TnGuid *, void **);
    TnResult (*lock_server)(void);
  } methods = {query_interface, ignore, ignore, create_instance, ignore};
  static const void *factory = &methods;
  tn_buffer_on_short = tn_output_abandon;
  return query_interface((void *)&factory, id, out);
}
