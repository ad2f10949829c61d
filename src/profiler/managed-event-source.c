#include "profiler/managed-event-source.h"

#include "profiler/calls/il.h"
#include "profiler/core-library.h"

enum {
  OP_BRFALSE_S = 0x2c,
  OP_BRTRUE_S = 0x2d,
  OP_BNE_UN_S = 0x33,
  OP_LDIND_I = 0x4d,
  OP_AND = 0x5f,
  OP_STIND_I = 0xdf,
};
enum { NEW_SESSION = 0, KEYWORDS = 3, SOURCE = 6, LAST_VERSION_WITH_THESE_ARGUMENTS = 10 };

typedef struct {
  unsigned opcode;
  uint64_t operand;
} Step;

/* The twin's handle, from when it first ignores a session until another asks for more. */
static uintptr_t deaf_source;

/* Each branch skips the rest of the steps. */
static void emit_conditional(TnBuffer *code, const Step *steps, size_t count) {
  size_t start = code->length;
  for (size_t i = 0; i < count; i++)
    tn_il_emit(code, steps[i].opcode, 0);
  size_t end = code->length;
  code->length = start;
  for (size_t i = 0; i < count; i++) {
    bool branches = steps[i].opcode >= OP_BRFALSE_S && steps[i].opcode <= OP_BNE_UN_S;
    tn_il_emit(code, steps[i].opcode, branches ? end - code->length - 2 : steps[i].operand);
  }
}

#define EMIT_CONDITIONAL(code, ...)                                                                \
  emit_conditional(code, (Step[]){__VA_ARGS__}, sizeof((Step[]){__VA_ARGS__}) / sizeof(Step))
#define DEAF_PLACE                                                                                 \
  {TN_OP_LDC_I8, (uintptr_t)&deaf_source}, {                                                       \
    TN_OP_CONV_I                                                                                   \
  }
#define IF_DEAF                                                                                    \
  DEAF_PLACE, {OP_LDIND_I}, {TN_OP_LDARG, SOURCE}, {                                               \
    OP_BNE_UN_S                                                                                    \
  }

/* if (new_session != null && keywords == first) deaf_source = source;
 * if (deaf_source == source && (keywords & ~ours) == 0) return;
 * if (deaf_source == source) deaf_source = 0; */
static void emit_guard(TnBuffer *code, uint64_t first, uint64_t ours) {
  EMIT_CONDITIONAL(code, {TN_OP_LDARG, NEW_SESSION}, {OP_BRFALSE_S}, {TN_OP_LDARG, KEYWORDS},
                   {TN_OP_LDC_I8, first}, {OP_BNE_UN_S}, DEAF_PLACE, {TN_OP_LDARG, SOURCE},
                   {OP_STIND_I});
  EMIT_CONDITIONAL(code, IF_DEAF, {TN_OP_LDARG, KEYWORDS}, {TN_OP_LDC_I8, ~ours}, {OP_AND},
                   {OP_BRTRUE_S}, {TN_OP_RET});
  EMIT_CONDITIONAL(code, IF_DEAF, DEAF_PLACE, {TN_OP_LDC_I8, 0}, {TN_OP_CONV_I}, {OP_STIND_I});
}

void tn_managed_event_source_ignore(uint64_t keywords, uint64_t later_keywords) {
  TnToken callback[TN_MAX_OVERLOADS];
  const uint8_t *bytes = NULL;
  uint32_t size = 0;
  TnMethodBody body;
  if (tn_clr_major_version > LAST_VERSION_WITH_THESE_ARGUMENTS ||
      tn_core_library_find_methods(u"System.Diagnostics.Tracing.EventPipeEventProvider",
                                   u"Callback", callback) != 1 ||
      !tn_core_library_get_body(callback[0], &bytes, &size) ||
      !tn_method_body_parse(&body, bytes, size))
    return;
  TnWrapping wrapping = {body.locals};
  TnBuffer guarded = {0};
  TnBuffer offsets = {0};
  emit_guard(&wrapping.on_entry, keywords, keywords | later_keywords);
  tn_il_emit(&wrapping.on_exit, TN_OP_RET, 0);
  if (!wrapping.on_entry.is_short && !wrapping.on_exit.is_short &&
      tn_method_body_wrap(&body, &wrapping, &guarded, &offsets))
    tn_core_library_replace_body(callback[0], guarded.data, guarded.length);
  tn_buffer_free(&wrapping.on_entry);
  tn_buffer_free(&wrapping.on_exit);
  tn_buffer_free(&guarded);
  tn_buffer_free(&offsets);
}
