#include "profiler/calls/il.h"

#include <stdlib.h>
#include <string.h>

enum {
  OP_JMP = 0x27,
  OP_FIRST_SHORT_BRANCH = 0x2b,
  OP_BR = 0x38,
  OP_LAST_BRANCH = 0x44,
  OP_SWITCH = 0x45,
  OP_ENDFAULT = 0xdc,
  OP_LEAVE = 0xdd,
  OP_SHORT_LEAVE = 0xde,
  OP_TWO_BYTES = 0xfe,
  OP_TAIL = 0xfe14,
  OP_CONSTRAINED = 0xfe16,
  OP_NO_CHECK = 0xfe19,

  FORMAT_MASK = 0x3,
  FORMAT_TINY = 0x2,
  FORMAT_FAT = 0x3,
  HAS_SECTIONS = 0x8,
  ZEROES_LOCALS = 0x10,
  FAT_HEADER_SIZE = 12,
  TINY_MAX_STACK = 8,
  ADDED_STACK = 4,

  SECTION_HANDLERS = 0x1,
  SECTION_FAT = 0x40,
  SECTION_MORE = 0x80,
  SECTION_HEADER_SIZE = 4,
  SMALL_CLAUSE_SIZE = 12,
  CLAUSE_FILTER = 0x1,
  CLAUSE_FAULT = 0x4,
};

/* Numbers in a body are little-endian, like every processor that the runtime supports. */
typedef struct {
  uint32_t flags, try_start, try_size, handler_start, handler_size, class_or_filter;
} Clause;

typedef struct {
  unsigned opcode;
  const uint8_t *operand;
  uint32_t end; /* 0 if it is cut short */
} Instruction;

typedef struct {
  uint32_t operand, base; /* in the new code */
  uint32_t target;        /* in the old */
} Branch;

typedef struct {
  const TnMethodBody *body;
  const TnWrapping *wrapping;
  TnBuffer code, branches, clauses;
  /* By old offset; 0 where no instruction starts. After the end of the code comes the exit. */
  uint32_t *new_offsets;
  bool failed;
} Rewrite;

static uint32_t read_number(const uint8_t *bytes, size_t size) {
  uint32_t value = 0;
  memcpy(&value, bytes, size);
  return value;
}

static uint32_t get_operand_size(unsigned opcode) {
  static const struct {
    uint16_t first, last, size;
  } ranges[] = {
      {0x0e, 0x13, 1},     {0x1f, 0x1f, 1},     {0x20, 0x20, 4},     {0x21, 0x21, 8},
      {0x22, 0x22, 4},     {0x23, 0x23, 8},     {0x27, 0x29, 4},     {0x2b, 0x37, 1},
      {0x38, 0x45, 4},     {0x6f, 0x75, 4},     {0x79, 0x79, 4},     {0x7b, 0x81, 4},
      {0x8c, 0x8d, 4},     {0x8f, 0x8f, 4},     {0xa3, 0xa5, 4},     {0xc2, 0xc2, 4},
      {0xc6, 0xc6, 4},     {0xd0, 0xd0, 4},     {0xdd, 0xdd, 4},     {0xde, 0xde, 1},
      {0xfe06, 0xfe07, 4}, {0xfe09, 0xfe0e, 2}, {0xfe12, 0xfe12, 1}, {0xfe15, 0xfe16, 4},
      {0xfe19, 0xfe19, 1}, {0xfe1c, 0xfe1c, 4},
  };
  for (size_t i = 0; i < sizeof ranges / sizeof ranges[0] && opcode >= ranges[i].first; i++) {
    if (opcode <= ranges[i].last)
      return ranges[i].size;
  }
  return 0;
}

void tn_il_emit(TnBuffer *code, unsigned opcode, uint64_t operand) {
  if (opcode > UINT8_MAX)
    tn_buffer_append(code, &(uint8_t){OP_TWO_BYTES}, 1);
  tn_buffer_append(code, &(uint8_t){(uint8_t)opcode}, 1);
  tn_buffer_append(code, &operand, get_operand_size(opcode));
}

static Instruction decode(const TnMethodBody *body, uint32_t offset) {
  if (offset >= body->code_size)
    return (Instruction){0};
  unsigned opcode = body->code[offset++];
  if (opcode == OP_TWO_BYTES && offset < body->code_size)
    opcode = opcode << 8 | body->code[offset++];
  uint64_t end = (uint64_t)offset + get_operand_size(opcode);
  if (opcode == OP_SWITCH && end <= body->code_size)
    end += 4 * (uint64_t)read_number(body->code + offset, 4);
  return (Instruction){opcode, body->code + offset, end <= body->code_size ? (uint32_t)end : 0};
}

/* A call together with its prefixes, of which `tail.` may be any. */
static Instruction decode_whole(const TnMethodBody *body, uint32_t offset, bool *is_tail_call) {
  Instruction instruction = decode(body, offset);
  *is_tail_call = instruction.opcode == OP_JMP;
  while (instruction.end != 0 &&
         (instruction.opcode == OP_TAIL || instruction.opcode == OP_CONSTRAINED ||
          instruction.opcode == OP_NO_CHECK)) {
    *is_tail_call |= instruction.opcode == OP_TAIL;
    instruction = decode(body, instruction.end);
  }
  return instruction;
}

bool tn_method_body_parse(TnMethodBody *self, const uint8_t *bytes, size_t size) {
  size_t header_size = 1;
  if (size > 0 && (*bytes & FORMAT_MASK) == FORMAT_TINY) {
    *self = (TnMethodBody){.max_stack = TINY_MAX_STACK, .code_size = *bytes >> 2};
  } else if (size >= FAT_HEADER_SIZE && (*bytes & FORMAT_MASK) == FORMAT_FAT) {
    *self = (TnMethodBody){*bytes, (uint16_t)read_number(bytes + 2, 2), read_number(bytes + 8, 4),
                           .code_size = read_number(bytes + 4, 4)};
    header_size = (size_t)4 * (bytes[1] >> 4);
  } else {
    return false;
  }
  if (header_size + self->code_size > size || self->max_stack > UINT16_MAX - ADDED_STACK)
    return false;
  self->code = bytes + header_size;
  self->end = bytes + size;
  for (uint32_t offset = 0; offset < self->code_size;) {
    bool is_tail_call = false;
    offset = decode_whole(self, offset, &is_tail_call).end;
    self->has_tail_calls |= is_tail_call;
    if (offset == 0)
      return false;
  }
  return true;
}

static void append_piece(Rewrite *self, const TnBuffer *piece) {
  tn_buffer_append(&self->code, piece->data, piece->length);
}

static void add_branch(Rewrite *self, size_t operand, uint32_t target) {
  Branch branch = {(uint32_t)operand, (uint32_t)self->code.length, target};
  tn_buffer_append(&self->branches, &branch, sizeof branch);
}

static void emit_branch(Rewrite *self, unsigned opcode, uint32_t target) {
  tn_il_emit(&self->code, opcode, 0);
  add_branch(self, self->code.length - 4, target);
}

/* Short branches all become long ones, so that any distance fits. Returns the next offset. */
static uint32_t copy_instruction(Rewrite *self, uint32_t offset) {
  const TnMethodBody *body = self->body;
  bool is_tail_call = false;
  Instruction old = decode_whole(body, offset, &is_tail_call);
  unsigned opcode = old.opcode;
  if (opcode == TN_OP_RET) {
    append_piece(self, &self->wrapping->on_result);
    emit_branch(self, body->has_tail_calls ? OP_BR : OP_LEAVE, body->code_size + 1);
  } else if (opcode == OP_SHORT_LEAVE || (opcode >= OP_FIRST_SHORT_BRANCH && opcode < OP_BR)) {
    emit_branch(self, opcode == OP_SHORT_LEAVE ? OP_LEAVE : opcode - OP_FIRST_SHORT_BRANCH + OP_BR,
                old.end + (uint32_t)(int8_t)*old.operand);
  } else if (opcode == OP_LEAVE || (opcode >= OP_BR && opcode <= OP_LAST_BRANCH)) {
    emit_branch(self, opcode, old.end + read_number(old.operand, 4));
  } else {
    if (is_tail_call)
      append_piece(self, &self->wrapping->on_tail_call);
    tn_buffer_append(&self->code, body->code + offset, old.end - offset);
    /* The `ret` that must follow is a second one, since the first may be a branch's target. */
    if (is_tail_call && opcode != OP_JMP)
      tn_il_emit(&self->code, TN_OP_RET, 0);
  }
  const uint8_t *end = body->code + old.end;
  for (const uint8_t *at = old.operand + 4; opcode == OP_SWITCH && at < end; at += 4)
    add_branch(self, self->code.length - (size_t)(end - at), old.end + read_number(at, 4));
  return old.end;
}

static uint32_t translate(Rewrite *self, uint32_t offset) {
  uint32_t translated = offset <= self->body->code_size + 1 ? self->new_offsets[offset] : 0;
  self->failed |= translated == 0;
  return translated;
}

static void resolve_branches(Rewrite *self) {
  const Branch *branches = tn_buffer_get_bytes(&self->branches);
  for (size_t i = 0; i < self->branches.length / sizeof *branches && !self->failed; i++) {
    uint32_t distance = translate(self, branches[i].target) - branches[i].base;
    memcpy(self->code.data + branches[i].operand, &distance, sizeof distance);
  }
}

static void copy_clause(Rewrite *self, const uint8_t *bytes, bool is_fat) {
  Clause old = {read_number(bytes, 2),
                read_number(bytes + 2, 2),
                bytes[4],
                read_number(bytes + 5, 2),
                bytes[7],
                read_number(bytes + 8, 4)};
  if (is_fat)
    memcpy(&old, bytes, sizeof old);
  Clause clause = old;
  clause.try_start = translate(self, old.try_start);
  clause.try_size = translate(self, old.try_start + old.try_size) - clause.try_start;
  clause.handler_start = translate(self, old.handler_start);
  clause.handler_size =
      translate(self, old.handler_start + old.handler_size) - clause.handler_start;
  if (old.flags & CLAUSE_FILTER)
    clause.class_or_filter = translate(self, old.class_or_filter);
  tn_buffer_append(&self->clauses, &clause, sizeof clause);
}

static void copy_clauses(Rewrite *self) {
  const TnMethodBody *body = self->body;
  const uint8_t *section = body->code + body->code_size;
  for (bool more = body->flags & HAS_SECTIONS; more && !self->failed;) {
    section += -(uintptr_t)section % 4;
    bool is_fat = section < body->end && (*section & SECTION_FAT);
    size_t room = section < body->end ? (size_t)(body->end - section) : 0;
    size_t size = room >= SECTION_HEADER_SIZE ? read_number(section + 1, is_fat ? 3 : 1) : 0;
    size_t clause_size = is_fat ? sizeof(Clause) : SMALL_CLAUSE_SIZE;
    /* Some compilers leave the header out of the size, so the runtime counts clauses like this. */
    size_t count = size / clause_size;
    self->failed |= size == 0 || SECTION_HEADER_SIZE + count * clause_size > room;
    for (size_t i = 0; i < count && !self->failed && (*section & SECTION_HANDLERS); i++)
      copy_clause(self, section + SECTION_HEADER_SIZE + i * clause_size, is_fat);
    more = !self->failed && (*section & SECTION_MORE);
    section += size;
  }
}

/* Clauses are listed from the inside out, so this one goes last. */
static void add_fault_handler(Rewrite *self) {
  Clause clause = {CLAUSE_FAULT, self->new_offsets[0], .handler_start = self->code.length};
  append_piece(self, &self->wrapping->on_unwind);
  tn_il_emit(&self->code, OP_ENDFAULT, 0);
  clause.try_size = clause.handler_start - clause.try_start;
  clause.handler_size = (uint32_t)self->code.length - clause.handler_start;
  tn_buffer_append(&self->clauses, &clause, sizeof clause);
}

static void write_body(const Rewrite *self, TnBuffer *out) {
  const TnMethodBody *body = self->body;
  uint32_t flags = FORMAT_FAT | (body->flags & ZEROES_LOCALS) |
                   (self->clauses.length > 0 ? HAS_SECTIONS : 0) | FAT_HEADER_SIZE / 4 << 12;
  uint32_t header[] = {flags | (uint32_t)(body->max_stack + ADDED_STACK) << 16,
                       (uint32_t)self->code.length, self->wrapping->locals};
  tn_buffer_append(out, header, sizeof header);
  tn_buffer_append(out, self->code.data, self->code.length);
  if (self->clauses.length == 0)
    return;
  uint32_t section =
      SECTION_HANDLERS | SECTION_FAT | (uint32_t)(SECTION_HEADER_SIZE + self->clauses.length) << 8;
  tn_buffer_append(out, "\0\0\0", -out->length % 4);
  tn_buffer_append(out, &section, sizeof section);
  tn_buffer_append(out, self->clauses.data, self->clauses.length);
}

bool tn_method_body_wrap(const TnMethodBody *self, const TnWrapping *wrapping, TnBuffer *out,
                         TnBuffer *offsets) {
  Rewrite rewrite = {self, wrapping, .new_offsets = calloc(self->code_size + 2, sizeof(uint32_t))};
  if (rewrite.new_offsets == NULL)
    return false;
  append_piece(&rewrite, &wrapping->on_entry);
  for (uint32_t offset = 0; offset < self->code_size; offset = copy_instruction(&rewrite, offset)) {
    TnClrOffsetPair pair = {offset, (uint32_t)rewrite.code.length, true};
    rewrite.new_offsets[offset] = pair.new_offset;
    tn_buffer_append(offsets, &pair, sizeof pair);
  }
  rewrite.new_offsets[self->code_size] = (uint32_t)rewrite.code.length;
  copy_clauses(&rewrite);
  if (!self->has_tail_calls)
    add_fault_handler(&rewrite);
  rewrite.new_offsets[self->code_size + 1] = (uint32_t)rewrite.code.length;
  append_piece(&rewrite, &wrapping->on_exit);
  rewrite.failed |= rewrite.code.is_short || rewrite.branches.is_short || rewrite.clauses.is_short;
  resolve_branches(&rewrite);
  write_body(&rewrite, out);
  free(rewrite.new_offsets);
  tn_buffer_free(&rewrite.code);
  tn_buffer_free(&rewrite.branches);
  tn_buffer_free(&rewrite.clauses);
  return !rewrite.failed && !out->is_short;
}
