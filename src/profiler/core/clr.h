/* The parts of the runtime's profiling and metadata interfaces that Tenure uses. Slot numbers and
 * constants follow corprof.idl and cor.h in the .NET sources. */
#pragma once

#include "journal/format.h"

typedef int32_t TnResult; /* An HRESULT: negative on failure. */
typedef uint16_t TnChar16;
typedef uint32_t TnToken;
typedef uintptr_t TnClassId;
typedef uintptr_t TnFunctionId;
typedef uintptr_t TnModuleId;
typedef const uint8_t *TnObject; /* The address of the object's class pointer. */

enum { TN_S_OK = 0, TN_S_FALSE = 1 };
#define TN_E_NOINTERFACE ((TnResult)0x80004002U)
#define TN_E_DATA_INCOMPLETE ((TnResult)0x80131351U)
#define TN_E_CANCEL_ACTIVATION                                                                     \
  ((TnResult)0x80131375U) /* Declines to load, without a log entry.                                \
                           */

enum {
  TN_MONITOR_MODULE_LOADS = 0x4,
  TN_MONITOR_JIT_COMPILATION = 0x20,
  TN_MONITOR_EXCEPTIONS = 0x40,
  TN_MONITOR_OBJECT_ALLOCATED = 0x100,
  TN_MONITOR_THREADS = 0x200,
  TN_MONITOR_CACHE_SEARCHES = 0x20000,
  TN_ENABLE_OBJECT_ALLOCATED = 0x800000,
  TN_ENABLE_STACK_SNAPSHOT = 0x10000000,
  TN_HIGH_MONITOR_DYNAMIC_UNLOADS = 0x4,
  TN_HIGH_MONITOR_EVENT_PIPE = 0x80,
  TN_SNAPSHOT_REGISTER_CONTEXT = 1,
  TN_CLR_MODULE_DYNAMIC = 0x4,
  TN_CLR_MODULE_COLLECTIBLE = 0x8,
  TN_CLR_MODULE_FLAT = 0x20,
  TN_CLR_MAX_RANK = 32,
  TN_MODULE_TOKEN = 0x00000001,
  TN_FIELD_TOKEN = 0x04000000,
  TN_TOKEN_ROW_MASK = 0xffffff,
};

typedef struct {
  uint32_t data1;
  uint16_t data2, data3;
  uint8_t data4[8];
} TnGuid;

typedef struct {
  uintptr_t start, length;
} TnClrCodeRange;

typedef struct {
  int32_t generation;
  uintptr_t start, length, reserved_length;
} TnClrHeapRange;

typedef struct {
  TnToken field;
  uint32_t offset;
} TnClrFieldOffset;

typedef struct {
  uint32_t old_offset, new_offset;
  int32_t is_accurate;
} TnClrOffsetPair;

typedef struct {
  const TnChar16 *name;
  uint64_t keywords;
  uint32_t level;
  const TnChar16 *filter;
} TnClrProvider;

typedef TnResult TnFrameVisitor(TnFunctionId function, uintptr_t ip, uintptr_t frame_info,
                                uint32_t context_size, const uint8_t *context, void *data);
typedef int32_t TnReferenceVisitor(TnObject object, const TnObject *slot, void *data);

/* A table of methods is a union of these, so that unused slots need no declaration. */
#define TN_SLOT(slot, name, ...)                                                                   \
  struct {                                                                                         \
    void *before_##name[slot];                                                                     \
    TnResult (*name)(void *self, ##__VA_ARGS__);                                                   \
  }
#define TN_CALL(object, name, ...) ((*(object))->name((void *)(object), ##__VA_ARGS__))

/* clang-format off */
typedef const union {
  TnResult (*query_interface)(void *self, const TnGuid *id, void *out);
  TN_SLOT(2, release);
  TN_SLOT(7, next, uint32_t capacity, uintptr_t *out, uint32_t *count); /* Enumerators only. */
} *TnUnknown;

/* IMetaDataImport2. Lengths of names count the final zero. */
typedef const union {
  TN_SLOT(2, release);
  TN_SLOT(3, close_enum, void *enumerator);
  TN_SLOT(6, enum_types, void **enumerator, TnToken *out, uint32_t capacity, uint32_t *count);
  TN_SLOT(9, find_type, const TnChar16 *name, TnToken enclosing, TnToken *type);
  TN_SLOT(10, get_scope_props, TnChar16 *name, uint32_t capacity, uint32_t *length, TnGuid *mvid);
  TN_SLOT(12, get_type_props, TnToken type, TnChar16 *name, uint32_t capacity, uint32_t *length,
          uint32_t *flags, TnToken *extends);
  TN_SLOT(18, enum_methods, void **enumerator, TnToken type, TnToken *out, uint32_t capacity,
          uint32_t *count);
  TN_SLOT(19, enum_methods_named, void **enumerator, TnToken type, const TnChar16 *name,
          TnToken *out, uint32_t capacity, uint32_t *count);
  TN_SLOT(20, enum_fields, void **enumerator, TnToken type, TnToken *out, uint32_t capacity,
          uint32_t *count);
  TN_SLOT(30, get_method_props, TnToken method, TnToken *type, TnChar16 *name, uint32_t capacity,
          uint32_t *length, uint32_t *attributes, const uint8_t **signature, uint32_t *signature_size,
          uint32_t *rva, uint32_t *flags);
  TN_SLOT(41, get_signature, TnToken token, const uint8_t **signature, uint32_t *size);
  TN_SLOT(52, get_parameter, TnToken method, uint32_t position, TnToken *parameter);
  TN_SLOT(57, get_field_props, TnToken field, TnToken *type, TnChar16 *name, uint32_t capacity,
          uint32_t *length, uint32_t *attributes, const uint8_t **signature, uint32_t *signature_size,
          uint32_t *constant_type, const void **constant, uint32_t *constant_length);
  TN_SLOT(59, get_parameter_props, TnToken parameter, TnToken *method, uint32_t *position,
          TnChar16 *name, uint32_t capacity, uint32_t *length, uint32_t *attributes,
          uint32_t *constant_type, const void **constant, uint32_t *constant_length);
  TN_SLOT(61, is_valid_token, TnToken token);
  TN_SLOT(62, get_enclosing_type, TnToken type, TnToken *enclosing);
  TN_SLOT(65, enum_generic_params, void **enumerator, TnToken owner, TnToken *out,
          uint32_t capacity, uint32_t *count);
  TN_SLOT(66, get_generic_param_props, TnToken param, uint32_t *index, uint32_t *flags,
          TnToken *owner, uint32_t *reserved, TnChar16 *name, uint32_t capacity, uint32_t *length);
} *TnMetadata;

/* IMetaDataDispenser. */
typedef const union {
  TN_SLOT(5, open_memory, const void *bytes, uint32_t size, uint32_t flags, const TnGuid *id,
          TnMetadata **out);
} *TnMetadataDispenser;

/* IMetaDataEmit. */
typedef const union {
  TN_SLOT(2, release);
  TN_SLOT(23, add_signature, const uint8_t *signature, uint32_t size, TnToken *token);
} *TnMetadataWriter;

/* IMethodMalloc. */
typedef const union {
  TN_SLOT(2, release);
  struct { void *before_allocate[3]; void *(*allocate)(void *self, uint32_t size); };
} *TnBodyAllocator;

/* ICorProfilerInfo14, which came with .NET 8. */
typedef const union {
  TN_SLOT(7, get_static_function_from_ip, uintptr_t ip, TnFunctionId *function);
  TN_SLOT(11, is_array_class, TnClassId class, int32_t *element_kind, TnClassId *element,
          uint32_t *rank);
  TN_SLOT(13, get_current_thread, uintptr_t *thread);
  TN_SLOT(15, get_function_token, TnFunctionId function, TnClassId *class, TnModuleId *module,
          TnToken *token);
  TN_SLOT(21, get_module_metadata, TnModuleId module, uint32_t flags, const TnGuid *id,
          TnMetadata **out);
  TN_SLOT(22, get_body, TnModuleId module, TnToken method, const uint8_t **body, uint32_t *size);
  TN_SLOT(23, get_body_allocator, TnModuleId module, TnBodyAllocator **out);
  TN_SLOT(24, set_body, TnModuleId module, TnToken method, const uint8_t *body);
  TN_SLOT(26, get_assembly_info, uintptr_t assembly, uint32_t capacity, uint32_t *length,
          TnChar16 *name, uintptr_t *domain, TnModuleId *module);
  TN_SLOT(28, force_gc);
  TN_SLOT(29, set_offset_map, TnFunctionId function, int32_t is_first, uint32_t count,
          const TnClrOffsetPair *pairs);
  TN_SLOT(36, do_stack_snapshot, uintptr_t thread, TnFrameVisitor *visit, uint32_t flags,
          void *data, const uint8_t *context, uint32_t context_size);
  TN_SLOT(38, get_function_info, TnFunctionId function, uintptr_t frame_info, TnClassId *class,
          TnModuleId *module, TnToken *token, uint32_t capacity, uint32_t *count,
          TnClassId *arguments);
  TN_SLOT(40, get_class_layout, TnClassId class, TnClrFieldOffset *fields, uint32_t capacity,
          uint32_t *count, uint32_t *size);
  TN_SLOT(41, get_class_info, TnClassId class, TnModuleId *module, TnToken *token,
          TnClassId *parent, uint32_t capacity, uint32_t *count, TnClassId *arguments);
  TN_SLOT(46, get_array_object_info, TnObject array, uint32_t rank, uint32_t *sizes,
          int32_t *lower_bounds, const uint8_t **data);
  TN_SLOT(47, get_box_class_layout, TnClassId class, uint32_t *offset);
  TN_SLOT(50, get_static_address, TnClassId class, TnToken field, uintptr_t domain,
          uintptr_t *address);
  TN_SLOT(53, get_static_kind, TnClassId class, TnToken field, uint32_t *kind);
  TN_SLOT(55, get_object_generation, uintptr_t address, TnClrHeapRange *range);
  TN_SLOT(66, enum_modules, TnUnknown **out);
  TN_SLOT(67, get_runtime_information, uint16_t *instance, int32_t *kind, uint16_t *major,
          uint16_t *minor, uint16_t *build, uint16_t *patch, uint32_t capacity, uint32_t *length,
          TnChar16 *version);
  TN_SLOT(70, get_module_info, TnModuleId module, const uint8_t **base, uint32_t capacity,
          uint32_t *length, TnChar16 *path, uintptr_t *assembly, uint32_t *flags);
  TN_SLOT(71, enum_threads, TnUnknown **out);
  TN_SLOT(80, get_object_size, TnObject object, size_t *size);
  TN_SLOT(82, set_event_mask, uint32_t low, uint32_t high);
  TN_SLOT(83, enum_inliners, TnModuleId inliners_module, TnModuleId module, TnToken method,
          int32_t *incomplete, TnUnknown **out);
  TN_SLOT(87, is_function_dynamic, TnFunctionId function, int32_t *dynamic);
  TN_SLOT(88, get_function_from_ip, uintptr_t ip, TnFunctionId *function, uintptr_t *version);
  TN_SLOT(89, get_dynamic_function_info, TnFunctionId function, TnModuleId *module,
          const uint8_t **signature, uint32_t *signature_size, uint32_t capacity, uint32_t *length,
          TnChar16 *name);
  TN_SLOT(90, get_code_addresses, TnFunctionId function, uintptr_t version, uint32_t capacity,
          uint32_t *count, uintptr_t *addresses);
  TN_SLOT(92, get_code_ranges, uintptr_t address, uint32_t capacity, uint32_t *count,
          TnClrCodeRange *ranges);
  TN_SLOT(93, enumerate_references, TnObject object, TnReferenceVisitor *visit, void *data);
  TN_SLOT(94, is_frozen_object, TnObject object, int32_t *frozen);
  TN_SLOT(97, suspend_runtime);
  TN_SLOT(98, resume_runtime);
  TN_SLOT(101, start_event_session, uint32_t count, const TnClrProvider *providers,
          int32_t rundown, uint64_t *session);
  TN_SLOT(103, stop_event_session, uint64_t session);
  TN_SLOT(105, get_provider_name, uintptr_t provider, uint32_t capacity, uint32_t *length,
          TnChar16 *name);
  TN_SLOT(111, enum_frozen_objects, TnUnknown **out);
} *TnClr;

/* ICorProfilerCallback10, which Tenure implements. */
typedef union {
  TnResult (*slots[97])(void);
  TnResult (*query_interface)(void *self, const TnGuid *id, void **out);
  TN_SLOT(3, initialize, TnUnknown *info);
  TN_SLOT(4, shutdown);
  TN_SLOT(15, module_unload_started, TnModuleId module);
  TN_SLOT(17, module_attached, TnModuleId module, uintptr_t assembly);
  TN_SLOT(23, compilation_started, TnFunctionId function);
  TN_SLOT(24, compilation_finished, TnFunctionId function, TnResult status);
  TN_SLOT(25, precompiled_search_started, TnFunctionId function, int32_t *allowed);
  TN_SLOT(28, inlining, TnFunctionId caller, TnFunctionId callee, int32_t *allowed);
  TN_SLOT(30, thread_destroyed, uintptr_t thread);
  TN_SLOT(50, object_allocated, TnObject object, TnClassId class);
  TN_SLOT(62, unwind_started, TnFunctionId function);
  TN_SLOT(63, unwind_finished);
  TN_SLOT(66, catcher_entered, TnFunctionId function);
  TN_SLOT(72, thread_name_changed, uintptr_t thread, uint32_t length, const TnChar16 *name);
  TN_SLOT(80, initialize_for_attach, TnUnknown *info, const char *data, uint32_t size);
  TN_SLOT(81, attach_complete);
  TN_SLOT(92, dynamic_compilation_started, TnFunctionId function);
  TN_SLOT(93, dynamic_compilation_finished, TnFunctionId function, TnResult status);
  TN_SLOT(94, dynamic_method_unloaded, TnFunctionId function);
  TN_SLOT(95, event_delivered, uintptr_t provider, uint32_t id, uint32_t version,
          uint32_t metadata_size, const uint8_t *metadata, uint32_t size, const uint8_t *payload);
  TN_SLOT(96, provider_created, uintptr_t provider);
} TnClrCallbacks;
/* clang-format on */

/* The runtime. Set once, before any other part of the library runs. */
extern TnClr *tn_clr;
extern uint16_t tn_clr_major_version;

static inline uint32_t tn_token_get_row(TnToken token) {
  return token & 0xffffff;
}

static inline uint64_t tn_object_measure_words(TnObject object) {
  size_t size = 0;
  TN_CALL(tn_clr, get_object_size, object, &size);
  return tn_journal_round_to_words(size);
}

/* A class is a method table, which starts with its flags, unless it is tagged as a pointer or the
 * like. */
static inline bool tn_class_has_finalizer(TnClassId class) {
  enum { TYPE_DESCRIPTION_TAG = 2, HAS_FINALIZER = 0x100000 };
  return class != 0 && !(class & TYPE_DESCRIPTION_TAG) && *(const uint32_t *)class & HAS_FINALIZER;
}

/* An object starts with its class; an array or string goes on with its length. */
static inline uint32_t tn_object_get_length(TnObject object) {
  return *(const uint32_t *)(object + sizeof(TnClassId));
}

static inline const TnChar16 *tn_string_get_chars(TnObject string) {
  return (const TnChar16 *)(string + sizeof(TnClassId) + sizeof(uint32_t));
}
