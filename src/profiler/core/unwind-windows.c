/* Reads UNWIND_INFO, which Microsoft's "x64 exception handling" specifies. */
#include "profiler/core/unwind-windows.h"

#include "base/system-windows.h"

enum { REGISTER_RBP = 5, MAX_CHAINED = 32 };
enum {
  PUSH_REGISTER,
  ALLOCATE_LARGE,
  ALLOCATE_SMALL,
  SET_FRAME_REGISTER,
  SAVE_REGISTER,
  SAVE_REGISTER_FAR,
  DESCRIBE_EPILOG,
  SAVE_VECTOR = 8,
  SAVE_VECTOR_FAR,
};

typedef union {
  struct {
    uint8_t prolog_offset;
    uint8_t operation : 4, operand : 4;
  };
  uint16_t number;
} Code;

typedef struct {
  uint8_t version : 3, flags : 5;
  uint8_t prolog_size;
  uint8_t code_count;
  uint8_t frame_register : 4, frame_offset : 4;
  Code codes[];
} Info;

TnUnwindCell tn_unwind_cells[TN_UNWIND_CELL_COUNT];

/* The 32-bit number of bytes that follows a code. */
static int32_t get_far_words(const Code *code) {
  return (int32_t)(((uint32_t)code[2].number << 16 | code[1].number) / sizeof(uintptr_t));
}

static void note_saved(TnUnwindRule *rule, const Code *code, int32_t offset) {
  if (code->operand == REGISTER_RBP) {
    rule->saves_frame_pointer = true;
    rule->saved_offset = offset;
  }
}

/* Undoes one step of a prolog. Returns the codes that it takes, or 0 if it cannot be followed. */
static int undo(TnUnwindRule *rule, const Info *info, const Code *code, int32_t base) {
  switch (code->operation) {
  case PUSH_REGISTER:
    note_saved(rule, code, rule->return_offset++);
    return 1;
  case ALLOCATE_LARGE:
    rule->return_offset += code->operand == 0 ? code[1].number : get_far_words(code);
    return code->operand == 0 ? 2 : 3;
  case ALLOCATE_SMALL:
    rule->return_offset += code->operand + 1;
    return 1;
  case SET_FRAME_REGISTER:
    rule->needs_frame_pointer = true;
    rule->return_offset = base;
    return info->frame_register == REGISTER_RBP;
  case SAVE_REGISTER:
    note_saved(rule, code, base + code[1].number);
    return 2;
  case SAVE_REGISTER_FAR:
    note_saved(rule, code, base + get_far_words(code));
    return 3;
  case DESCRIBE_EPILOG:
    return info->version == 2;
  case SAVE_VECTOR:
    return 2;
  case SAVE_VECTOR_FAR:
    return 3;
  default:
    return 0; /* such as the frame of a hardware exception */
  }
}

/* The system's own unwinder would read the stack, and trust what it finds. */
TnUnwindRule tn_unwind_read_rule(uintptr_t return_address) {
  const TnUnwindRule none = {.bits = 0};
  DWORD64 image = 0;
  const RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(return_address, &image, NULL);
  TnUnwindRule rule = {.has_caller = true};
  for (int part = 0; function != NULL && part < MAX_CHAINED; part++) {
    const Info *info = (const Info *)(image + function->UnwindData);
    /* To suspend a thread, the runtime may point a return address at the start of a function. */
    if (part == 0 && return_address - image - function->BeginAddress < max(info->prolog_size, 1))
      return none;
    int32_t base = info->frame_register != 0 ? -2 * info->frame_offset : rule.return_offset;
    for (int at = 0, taken = 0; at < info->code_count; at += taken) {
      taken = undo(&rule, info, &info->codes[at], base);
      if (taken == 0)
        return none;
    }
    if (!(info->flags & UNW_FLAG_CHAININFO))
      return rule;
    function = (const RUNTIME_FUNCTION *)&info->codes[(info->code_count + 1) & ~1];
  }
  return none;
}
