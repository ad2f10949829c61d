#include "profiler/core/names.h"

#include "profiler/core/metadata.h"

#include <string.h>

enum { MAX_CHARS = 4096, MAX_NAME_BYTES = 8192, MAX_NESTING = 32 };

static TnChar16 chars[MAX_CHARS];
static uintptr_t domain;

void tn_class_get_info(TnClassId class, TnClassInfo *out) {
  *out = (TnClassInfo){0};
  int32_t element_kind = 0;
  if (class == 0 ||
      TN_CALL(tn_clr, is_array_class, class, &element_kind, &out->element, &out->rank) == TN_S_OK)
    return;
  if (TN_CALL(tn_clr, get_class_info, class, &out->module, &out->token, &out->parent,
              TN_MAX_TYPE_ARGUMENTS, &out->argument_count, out->arguments) < 0)
    *out = (TnClassInfo){0};
  /* The runtime gives the whole count only if it is asked for no arguments. */
  uint32_t count = 0;
  if (out->argument_count == TN_MAX_TYPE_ARGUMENTS &&
      TN_CALL(tn_clr, get_class_info, class, NULL, NULL, NULL, 0, &count, NULL) >= 0)
    out->omitted_count = count - out->argument_count;
}

void tn_class_visit_fields(TnClassId class, const TnClassInfo *info,
                           void (*visit)(TnClassId class, TnToken field)) {
  enum { BATCH = 64 };
  TnMetadata *metadata = tn_metadata_get(info->module, info->token);
  if (metadata == NULL)
    return;
  void *enumerator = NULL;
  TnToken fields[BATCH];
  uint32_t count = 0;
  while (TN_CALL(metadata, enum_fields, &enumerator, info->token, fields, BATCH, &count) ==
         TN_S_OK) {
    for (uint32_t i = 0; i < count; i++)
      visit(class, fields[i]);
  }
  TN_CALL(metadata, close_enum, enumerator);
}

/* How many characters a call left in `chars`. */
static size_t count_chars(TnResult result) {
  size_t count = 0;
  while (result >= 0 && count < MAX_CHARS && chars[count] != 0)
    count++;
  return count;
}

static void append_chars(TnBuffer *out, TnResult result) {
  tn_buffer_append_utf16(out, chars, count_chars(result));
}

static size_t read_type_name(TnMetadata *metadata, TnToken type) {
  uint32_t length = 0;
  return count_chars(
      TN_CALL(metadata, get_type_props, type, chars, MAX_CHARS, &length, NULL, NULL));
}

/* Leaves out a suffix such as `2, and returns its number. */
static uint32_t append_type_name(TnBuffer *out, TnMetadata *metadata, TnToken type) {
  size_t count = read_type_name(metadata, type);
  size_t digits = count;
  uint32_t arity = 0;
  for (uint32_t scale = 1; digits > 0 && chars[digits - 1] - (unsigned)'0' <= 9; scale *= 10)
    arity += (chars[--digits] - '0') * scale;
  bool has_suffix = digits > 0 && digits < count && chars[digits - 1] == '`';
  tn_buffer_append_utf16(out, chars, has_suffix ? digits - 1 : count);
  return has_suffix ? arity : 0;
}

/* What goes between angle brackets: classes, or else the tokens of generic parameters. */
typedef struct {
  TnMetadata *metadata;
  const TnClassId *classes;
  TnToken parameters[TN_MAX_TYPE_ARGUMENTS];
  uint32_t count; /* may be more than are kept */
  unsigned depth;
} Arguments;

static void append_class(TnBuffer *out, TnClassId class, unsigned depth);

static void find_parameters(Arguments *arguments, TnToken owner) {
  void *enumerator = NULL;
  if (TN_CALL(arguments->metadata, enum_generic_params, &enumerator, owner, arguments->parameters,
              TN_MAX_TYPE_ARGUMENTS, &arguments->count) != TN_S_OK)
    arguments->count = 0;
  TnToken omitted = 0;
  for (uint32_t count = 0; arguments->count >= TN_MAX_TYPE_ARGUMENTS &&
                           TN_CALL(arguments->metadata, enum_generic_params, &enumerator, owner,
                                   &omitted, 1, &count) == TN_S_OK;)
    arguments->count++;
  TN_CALL(arguments->metadata, close_enum, enumerator);
}

static void append_arguments(TnBuffer *out, const Arguments *arguments, uint32_t first,
                             uint32_t end) {
  for (uint32_t i = first; i < end; i++) {
    tn_buffer_append_string(out, i == first ? "<" : ", ");
    if (i >= TN_MAX_TYPE_ARGUMENTS) {
      tn_buffer_append_string(out, "…");
      break;
    }
    uint32_t length = 0;
    if (arguments->classes != NULL)
      append_class(out, arguments->classes[i], arguments->depth + 1);
    else
      append_chars(out,
                   TN_CALL(arguments->metadata, get_generic_param_props, arguments->parameters[i],
                           NULL, NULL, NULL, NULL, chars, MAX_CHARS, &length));
  }
  if (first < end)
    tn_buffer_append_string(out, ">");
}

/* A nested type has all the arguments; each enclosing type shows as many as its name says. */
static void append_definition(TnBuffer *out, TnToken type, const Arguments *arguments) {
  TnToken chain[MAX_NESTING] = {type};
  size_t count = 1;
  while (count < MAX_NESTING && TN_CALL(arguments->metadata, get_enclosing_type, chain[count - 1],
                                        &chain[count]) == TN_S_OK)
    count++;
  for (uint32_t shown = 0; count-- > 0;) {
    uint32_t arity = append_type_name(out, arguments->metadata, chain[count]);
    uint32_t end = count > 0 && arity < arguments->count - shown ? shown + arity : arguments->count;
    append_arguments(out, arguments, shown, end);
    shown = end;
    if (count > 0)
      tn_buffer_append_string(out, ".");
  }
}

static void append_class(TnBuffer *out, TnClassId class, unsigned depth) {
  if (depth > TN_MAX_TYPE_DEPTH || out->length > MAX_NAME_BYTES) {
    tn_buffer_append_string(out, "…");
    return;
  }
  TnClassInfo info;
  uint8_t ranks[TN_MAX_TYPE_DEPTH];
  size_t rank_count = 0;
  for (tn_class_get_info(class, &info); info.rank > 0; tn_class_get_info(info.element, &info)) {
    if (rank_count < TN_MAX_TYPE_DEPTH)
      ranks[rank_count++] = (uint8_t)info.rank;
  }
  Arguments arguments = {tn_metadata_get(info.module, info.token), info.arguments,
                         .count = info.argument_count + info.omitted_count, .depth = depth};
  if (arguments.metadata != NULL)
    append_definition(out, info.token, &arguments);
  else
    tn_buffer_append_string(out, rank_count > 0 ? "void*" : "(unnamed)");
  for (size_t i = 0; i < rank_count; i++) {
    for (unsigned dimension = 0; dimension < ranks[i]; dimension++)
      tn_buffer_append_string(out, dimension == 0 ? "[" : ",");
    tn_buffer_append_string(out, "]");
  }
}

void tn_names_append_class(TnBuffer *out, TnClassId class) {
  append_class(out, class, 0);
}

void tn_names_append_method(TnBuffer *class_out, TnBuffer *out, TnModuleId module, TnToken method) {
  enum { CONVENTION_GENERIC = 0x10 };
  const uint8_t *signature = NULL;
  uint32_t signature_size = 0;
  Arguments arguments = {tn_metadata_get(module, method)};
  TnToken type = 0;
  uint32_t length = 0;
  if (arguments.metadata == NULL ||
      TN_CALL(arguments.metadata, get_method_props, method, &type, chars, MAX_CHARS, &length, NULL,
              &signature, &signature_size, NULL, NULL) < 0) {
    tn_buffer_append_string(out, "(unnamed)");
    return;
  }
  append_chars(out, TN_S_OK);
  if (signature_size > 0 && (*signature & CONVENTION_GENERIC))
    find_parameters(&arguments, method);
  append_arguments(out, &arguments, 0, arguments.count);
  find_parameters(&arguments, type);
  append_definition(class_out, type, &arguments);
}

TnModuleId tn_names_append_dynamic_method(TnBuffer *out, TnFunctionId function) {
  TnModuleId module = 0;
  const uint8_t *signature = NULL;
  uint32_t signature_size = 0;
  uint32_t length = 0;
  append_chars(out, TN_CALL(tn_clr, get_dynamic_function_info, function, &module, &signature,
                            &signature_size, MAX_CHARS, &length, chars));
  return module;
}

int tn_names_append_field(TnBuffer *out, TnModuleId module, TnToken field) {
  enum { ELEMENT_TYPE_VAR = 0x13 };
  TnMetadata *metadata = tn_metadata_get(module, field);
  const uint8_t *signature = NULL;
  uint32_t signature_size = 0;
  uint32_t length = 0;
  if (metadata != NULL)
    append_chars(out, TN_CALL(metadata, get_field_props, field, NULL, chars, MAX_CHARS, &length,
                              NULL, &signature, &signature_size, NULL, NULL, NULL));
  return signature_size == 3 && signature[1] == ELEMENT_TYPE_VAR ? signature[2] : -1;
}

uint32_t tn_names_append_module(TnBuffer *assembly_out, TnBuffer *path_out, TnModuleId module) {
  uintptr_t assembly = 0;
  uint32_t flags = 0;
  uint32_t length = 0;
  append_chars(path_out, TN_CALL(tn_clr, get_module_info, module, NULL, MAX_CHARS, &length, chars,
                                 &assembly, &flags));
  if (assembly != 0)
    append_chars(assembly_out, TN_CALL(tn_clr, get_assembly_info, assembly, MAX_CHARS, &length,
                                       chars, &domain, NULL));
  return flags;
}

uintptr_t tn_names_get_domain(void) {
  return domain;
}

TnJournalFlags tn_names_find_finalizer(TnClassId class) {
  static const TnChar16 critical[] = u"System.Runtime.ConstrainedExecution.CriticalFinalizerObject";
  TnJournalFlags flags = 0;
  TnClassInfo info;
  if (!tn_class_has_finalizer(class))
    return 0;
  /* System.Object, which has no parent, has a finalizer that never runs. */
  for (tn_class_get_info(class, &info); info.parent != 0; tn_class_get_info(info.parent, &info)) {
    TnMetadata *metadata = tn_metadata_get(info.module, info.token);
    if (metadata == NULL)
      break;
    void *enumerator = NULL;
    TnToken method = 0;
    uint32_t count = 0;
    TN_CALL(metadata, enum_methods_named, &enumerator, info.token, u"Finalize", &method, 1, &count);
    TN_CALL(metadata, close_enum, enumerator);
    if (count == 0)
      continue;
    flags |= TN_JOURNAL_FINALIZABLE;
    if (read_type_name(metadata, info.token) > 0 && memcmp(chars, critical, sizeof critical) == 0)
      flags |= TN_JOURNAL_CRITICAL;
  }
  return flags;
}
