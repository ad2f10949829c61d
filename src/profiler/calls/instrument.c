#include "profiler/calls/instrument.h"

#include "profiler/calls/il.h"
#include "profiler/calls/probes.h"
#include "profiler/calls/signature.h"
#include "profiler/core/method-code.h"
#include "profiler/core/output.h"

enum { OPEN_FOR_WRITING = 1, IMPLEMENTATION_ASYNC = 0x2000, MAX_NAME_CHARS = 256 };

typedef enum { ENTER, ENTER_UNGUARDED, LEAVE, INTEGER, REAL, STRING, SHAPE_COUNT } Shape;

typedef struct {
  TnInstrumentedModule *module;
  const TnSettings *settings;
  TnToken token;
  uint32_t method;
  TnMetadataWriter *writer;
  TnSignature signature;
  TnMethodBody body;
  uint16_t caller_local; /* the result's comes next */
  TnWrapping wrapping;
  bool failed;
} Job;

static TnToken get_signature_token(Job *job, Shape shape) {
  /* The calling convention, the number of parameters, the result, and the parameters. */
  static const uint8_t signatures[SHAPE_COUNT][5] = {
      [ENTER] = {0, 1, TN_ELEMENT_NATIVE_INT, TN_ELEMENT_INT32},
      [ENTER_UNGUARDED] = {0, 2, TN_ELEMENT_NATIVE_INT, TN_ELEMENT_INT32, TN_ELEMENT_INT32},
      [LEAVE] = {0, 1, TN_ELEMENT_VOID, TN_ELEMENT_NATIVE_INT},
      [INTEGER] = {0, 1, TN_ELEMENT_VOID, TN_ELEMENT_INT64},
      [REAL] = {0, 1, TN_ELEMENT_VOID, TN_ELEMENT_DOUBLE},
      [STRING] = {0, 1, TN_ELEMENT_VOID, TN_ELEMENT_STRING},
  };
  _Static_assert(sizeof job->module->probe_signatures == SHAPE_COUNT * sizeof(TnToken), "");
  TnToken *token = &job->module->probe_signatures[shape];
  job->failed |= *token == 0 && TN_CALL(job->writer, add_signature, signatures[shape],
                                        3U + signatures[shape][1], token) < 0;
  return *token;
}

static void emit_probe(Job *job, TnBuffer *code, Shape shape, uintptr_t address) {
  tn_il_emit(code, TN_OP_LDC_I8, address);
  tn_il_emit(code, TN_OP_CONV_I, 0);
  tn_il_emit(code, TN_OP_CALLI, get_signature_token(job, shape));
}

static void emit_leave(Job *job, TnBuffer *code, TnLeaveProbe *probe) {
  tn_il_emit(code, TN_OP_LDLOC, job->caller_local);
  emit_probe(job, code, LEAVE, (uintptr_t)probe);
}

static void emit_value(Job *job, TnBuffer *code, unsigned load, unsigned index, TnElement type) {
  if (!job->settings->trace_values || !tn_element_is_traced(type))
    return;
  tn_il_emit(code, load, index);
  if (type == TN_ELEMENT_STRING) {
    emit_probe(job, code, STRING, (uintptr_t)tn_probe_add_string);
  } else if (type == TN_ELEMENT_SINGLE || type == TN_ELEMENT_DOUBLE) {
    tn_il_emit(code, TN_OP_CONV_R8, 0);
    emit_probe(job, code, REAL, (uintptr_t)tn_probe_add_real);
  } else {
    tn_il_emit(code, TN_OP_CONV_I8, 0);
    emit_probe(job, code, INTEGER, (uintptr_t)tn_probe_add_integer);
  }
}

static void emit_entry(Job *job, TnBuffer *code) {
  const TnSignature *signature = &job->signature;
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    emit_value(job, code, TN_OP_LDARG, signature->has_this + i, signature->parameters[i]);
  tn_il_emit(code, TN_OP_LDC_I4, job->method);
  if (job->body.has_tail_calls) {
    tn_il_emit(code, TN_OP_LDC_I4, job->token);
    emit_probe(job, code, ENTER_UNGUARDED, (uintptr_t)tn_probe_enter_unguarded);
  } else {
    emit_probe(job, code, ENTER,
               (uintptr_t)(job->settings->trace_calls ? tn_probe_enter_traced : tn_probe_enter));
  }
  tn_il_emit(code, TN_OP_STLOC, job->caller_local);
}

static void emit_exits(Job *job, TnWrapping *out) {
  unsigned result_local = job->caller_local + 1U;
  emit_value(job, &out->on_exit, TN_OP_LDLOC, result_local, *job->signature.result);
  emit_leave(job, &out->on_exit,
             job->body.has_tail_calls     ? tn_probe_leave_unguarded
             : job->settings->trace_calls ? tn_probe_leave_traced
                                          : tn_probe_leave);
  if (tn_signature_has_result(&job->signature)) {
    tn_il_emit(&out->on_result, TN_OP_STLOC, result_local);
    tn_il_emit(&out->on_exit, TN_OP_LDLOC, result_local);
  }
  tn_il_emit(&out->on_exit, TN_OP_RET, 0);
  emit_leave(job, &out->on_tail_call, tn_probe_tail_call);
  emit_leave(job, &out->on_unwind, tn_probe_unwind);
}

/* A method that the runtime itself makes asynchronous could leave on another thread. */
static bool read_method(Job *job) {
  const uint8_t *bytes = NULL;
  uint32_t size = 0;
  uint32_t flags = 0;
  return TN_CALL(job->module->metadata, get_method_props, job->token, NULL, NULL, 0, NULL, NULL,
                 &bytes, &size, NULL, &flags) >= 0 &&
         !(flags & IMPLEMENTATION_ASYNC) && tn_signature_parse(&job->signature, bytes, size) &&
         TN_CALL(tn_clr, get_body, job->module->id, job->token, &bytes, &size) >= 0 &&
         tn_method_body_parse(&job->body, bytes, size);
}

static bool add_locals(Job *job) {
  const uint8_t *old = NULL;
  uint32_t size = 0;
  TnBuffer locals = {0};
  bool added =
      (tn_token_get_row(job->body.locals) == 0 ||
       TN_CALL(job->module->metadata, get_signature, job->body.locals, &old, &size) >= 0) &&
      tn_signature_extend_locals(&job->signature, old, size, &locals, &job->caller_local) &&
      !locals.is_short &&
      TN_CALL(job->writer, add_signature, locals.data, locals.length, &job->wrapping.locals) >= 0;
  tn_buffer_free(&locals);
  return added;
}

static void write_signature(const Job *job) {
  TnMetadata *metadata = job->module->metadata;
  TnBuffer parameters = {0};
  TnBuffer text = {0};
  for (uint32_t i = 0; i < job->signature.parameter_count; i++) {
    TnChar16 name[MAX_NAME_CHARS];
    TnToken parameter = 0;
    uint32_t length = 0;
    if (TN_CALL(metadata, get_parameter, job->token, i + 1, &parameter) >= 0 &&
        TN_CALL(metadata, get_parameter_props, parameter, NULL, NULL, name, MAX_NAME_CHARS, &length,
                NULL, NULL, NULL, NULL) == TN_S_OK &&
        length > 0)
      tn_buffer_append_utf16(&text, name, length - 1);
    tn_buffer_put_number(&parameters, job->signature.parameters[i]);
    tn_buffer_move_text(&parameters, &text);
  }
  tn_output_write(TN_RECORD_SIGNATURE, TN_NUMBERS(job->method, *job->signature.result),
                  tn_buffer_get_bytes(&parameters), parameters.length);
  tn_buffer_free(&parameters);
  tn_buffer_free(&text);
}

static bool rewrite(Job *job, TnFunctionId function) {
  TnWrapping *wrapping = &job->wrapping;
  TnBuffer body = {0};
  TnBuffer offsets = {0};
  TnBuffer *buffers[] = {&wrapping->on_entry,
                         &wrapping->on_result,
                         &wrapping->on_exit,
                         &wrapping->on_tail_call,
                         &wrapping->on_unwind,
                         &body,
                         &offsets};
  emit_entry(job, &wrapping->on_entry);
  emit_exits(job, wrapping);
  for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
    job->failed |= buffers[i]->is_short;
  if (job->settings->trace_values)
    write_signature(job);
  bool done = !job->failed && tn_method_body_wrap(&job->body, wrapping, &body, &offsets) &&
              tn_method_code_replace(job->module->id, job->token, body.data, body.length);
  /* This keeps the line numbers of the program's own stack traces right. The runtime copies it. */
  if (done)
    TN_CALL(tn_clr, set_offset_map, function, true, offsets.length / sizeof(TnClrOffsetPair),
            tn_buffer_get_bytes(&offsets));
  for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
    tn_buffer_free(buffers[i]);
  return done;
}

bool tn_instrument_method(TnInstrumentedModule *module, TnFunctionId function, TnToken token,
                          uint32_t method, const TnSettings *settings) {
  static const TnGuid emit = {
      0xba3fee4c, 0xecb9, 0x4e41, {0x83, 0xb7, 0x18, 0x3f, 0xa4, 0x1c, 0xd8, 0x59}};
  Job job = {module, settings, token, method};
  if (TN_CALL(tn_clr, get_module_metadata, module->id, OPEN_FOR_WRITING, &emit,
              (TnMetadata **)&job.writer) != TN_S_OK)
    return false;
  bool done = read_method(&job) && add_locals(&job) && rewrite(&job, function);
  TN_CALL(job.writer, release);
  return done;
}
