#include "profiler/calls/signature.h"

enum {
  ELEMENT_POINTER = 0x0f,
  ELEMENT_REFERENCE = 0x10,
  ELEMENT_VALUE_TYPE = 0x11,
  ELEMENT_CLASS = 0x12,
  ELEMENT_TYPE_PARAMETER = 0x13,
  ELEMENT_ARRAY = 0x14,
  ELEMENT_INSTANTIATION = 0x15,
  ELEMENT_FUNCTION_POINTER = 0x1b,
  ELEMENT_VECTOR = 0x1d,
  ELEMENT_METHOD_PARAMETER = 0x1e,
  ELEMENT_REQUIRED_MODIFIER = 0x1f,
  ELEMENT_OPTIONAL_MODIFIER = 0x20,
  ELEMENT_SENTINEL = 0x41,

  CONVENTION_LOCALS = 0x07,
  CONVENTION_GENERIC = 0x10,
  CONVENTION_HAS_THIS = 0x20,
  CONVENTION_EXPLICIT_THIS = 0x40,

  MAX_DEPTH = 64,
  MAX_LOCALS = 0xfffe,
};

static uint8_t peek(TnPayload *cursor) {
  cursor->overrun |= cursor->next == cursor->end;
  return cursor->overrun ? 0 : *cursor->next;
}

static uint8_t get_byte(TnPayload *cursor) {
  uint8_t byte = peek(cursor);
  cursor->next += !cursor->overrun;
  return byte;
}

static uint32_t get_number(TnPayload *cursor) {
  uint8_t first = get_byte(cursor);
  uint32_t value = first < 0x80 ? first : first & 0x3f;
  for (int more = first < 0x80 ? 0 : first < 0xc0 ? 1 : 3; more > 0; more--)
    value = value << 8 | get_byte(cursor);
  return value;
}

static void put_number(TnBuffer *out, uint32_t value) {
  size_t size = value < 0x80 ? 1 : value < 0x4000 ? 2 : 4;
  value |= size == 1 ? 0 : size == 2 ? 0x8000 : 0xc0000000;
  while (size-- > 0)
    tn_buffer_append(out, &(uint8_t){(uint8_t)(value >> 8 * size)}, 1);
}

static void skip_modifiers(TnPayload *cursor) {
  while (peek(cursor) == ELEMENT_REQUIRED_MODIFIER || peek(cursor) == ELEMENT_OPTIONAL_MODIFIER) {
    get_byte(cursor);
    get_number(cursor);
  }
}

static void skip_list_of_numbers(TnPayload *cursor) {
  for (uint32_t count = get_number(cursor); count > 0 && !cursor->overrun; count--)
    get_number(cursor);
}

static uint32_t get_parameter_count(TnPayload *cursor) {
  if (get_byte(cursor) & CONVENTION_GENERIC)
    get_number(cursor);
  return get_number(cursor);
}

static void skip_types(TnPayload *cursor, uint32_t count, unsigned depth) {
  cursor->overrun |= depth > MAX_DEPTH;
  for (; count > 0 && !cursor->overrun; count--) {
    skip_modifiers(cursor);
    switch (get_byte(cursor)) {
    case ELEMENT_POINTER:
    case ELEMENT_REFERENCE:
    case ELEMENT_VECTOR:
    case ELEMENT_SENTINEL:
      count++;
      break;
    case ELEMENT_VALUE_TYPE:
    case ELEMENT_CLASS:
    case ELEMENT_TYPE_PARAMETER:
    case ELEMENT_METHOD_PARAMETER:
      get_number(cursor);
      break;
    case ELEMENT_ARRAY: /* its element, rank, sizes and lower bounds */
      skip_types(cursor, 1, depth + 1);
      get_number(cursor);
      skip_list_of_numbers(cursor);
      skip_list_of_numbers(cursor);
      break;
    case ELEMENT_INSTANTIATION:
      skip_types(cursor, 1, depth + 1);
      skip_types(cursor, get_number(cursor), depth + 1);
      break;
    case ELEMENT_FUNCTION_POINTER:
      skip_types(cursor, get_parameter_count(cursor) + 1, depth + 1);
      break;
    default:
      break;
    }
  }
}

bool tn_signature_parse(TnSignature *self, const uint8_t *bytes, size_t size) {
  TnPayload cursor = {bytes, bytes + size};
  self->has_this =
      (peek(&cursor) & (CONVENTION_HAS_THIS | CONVENTION_EXPLICIT_THIS)) == CONVENTION_HAS_THIS;
  uint32_t count = get_parameter_count(&cursor);
  skip_modifiers(&cursor);
  self->result = cursor.next;
  skip_types(&cursor, 1, 0);
  self->result_size = (size_t)(cursor.next - self->result);
  self->parameter_count = count < TN_MAX_TRACED_PARAMETERS ? count : TN_MAX_TRACED_PARAMETERS;
  for (uint32_t i = 0; i < self->parameter_count; i++) {
    skip_modifiers(&cursor);
    self->parameters[i] = peek(&cursor);
    skip_types(&cursor, 1, 0);
  }
  return !cursor.overrun;
}

bool tn_signature_extend_locals(const TnSignature *self, const uint8_t *locals, size_t size,
                                TnBuffer *out, uint16_t *first_added) {
  TnPayload cursor = {locals, locals + size};
  uint32_t count = size > 0 && get_byte(&cursor) == CONVENTION_LOCALS ? get_number(&cursor) : 0;
  *first_added = (uint16_t)count;
  tn_buffer_append(out, &(uint8_t){CONVENTION_LOCALS}, 1);
  put_number(out, count + 1 + tn_signature_has_result(self));
  if (count > 0)
    tn_buffer_append(out, cursor.next, (size_t)(cursor.end - cursor.next));
  tn_buffer_append(out, &(uint8_t){TN_ELEMENT_NATIVE_INT}, 1);
  if (tn_signature_has_result(self))
    tn_buffer_append(out, self->result, self->result_size);
  return !cursor.overrun && count + 2 <= MAX_LOCALS;
}
