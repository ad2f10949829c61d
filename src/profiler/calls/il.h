/* Method bodies, as in ECMA-335, partition II, 25.4, and the code that goes around them. */
#pragma once

#include "journal/buffer.h"
#include "profiler/core/clr.h"

enum {
  TN_OP_LDC_I4 = 0x20,
  TN_OP_LDC_I8 = 0x21,
  TN_OP_CALLI = 0x29,
  TN_OP_RET = 0x2a,
  TN_OP_CONV_I8 = 0x6a,
  TN_OP_CONV_R8 = 0x6c,
  TN_OP_CONV_I = 0xd3,
  TN_OP_LDARG = 0xfe09,
  TN_OP_LDLOC = 0xfe0c,
  TN_OP_STLOC = 0xfe0e,
};

typedef struct {
  uint16_t flags;
  uint16_t max_stack;
  TnToken locals;
  const uint8_t *code;
  uint32_t code_size;
  const uint8_t *end; /* of the sections that follow the code */
  bool has_tail_calls;
} TnMethodBody;

/* Each piece is code that leaves the stack as it found it, unless it says otherwise. */
typedef struct {
  TnToken locals;
  TnBuffer on_entry;
  TnBuffer on_result; /* takes the result, if any, off the stack at each return */
  TnBuffer on_exit;   /* comes after that, and returns */
  TnBuffer on_tail_call;
  TnBuffer on_unwind; /* left out if there are tail calls, which no handler may enclose */
} TnWrapping;

bool tn_method_body_parse(TnMethodBody *self, const uint8_t *bytes, size_t size);
/* `offsets` gets a TnClrOffsetPair for each instruction. */
bool tn_method_body_wrap(const TnMethodBody *self, const TnWrapping *wrapping, TnBuffer *out,
                         TnBuffer *offsets);

void tn_il_emit(TnBuffer *code, unsigned opcode, uint64_t operand);
