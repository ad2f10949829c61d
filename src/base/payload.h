/* Reads packed little-endian fields. Reading past the end gives zeros and sets `overrun`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const uint8_t *next;
  const uint8_t *end;
  bool overrun;
} TnPayload;

static inline TnPayload tn_payload_over(const uint8_t *bytes, size_t size) {
  return (TnPayload){bytes, bytes + size, false};
}

static inline size_t tn_payload_left(const TnPayload *self) {
  return (size_t)(self->end - self->next);
}

/* Returns a cursor over the next `size` bytes, which is empty and overrun if there are fewer. */
static inline TnPayload tn_payload_take(TnPayload *self, uint64_t size) {
  if (__builtin_expect(size > tn_payload_left(self), 0)) {
    self->next = self->end;
    self->overrun = true;
    return *self;
  }
  self->next += size;
  return tn_payload_over(self->next - size, size);
}

static inline void tn_payload_skip(TnPayload *self, uint64_t size) {
  tn_payload_take(self, size);
}

/* `size` is 1, 2, 4 or 8, and so many bytes must be there. */
static inline uint64_t tn_load_uint(const uint8_t *bytes, unsigned size) {
  uint64_t value = 0;
  if (size == 8)
    memcpy(&value, bytes, 8);
  else if (size == 4)
    memcpy(&value, bytes, 4);
  else if (size == 2)
    memcpy(&value, bytes, 2);
  else
    memcpy(&value, bytes, 1);
  return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? value : __builtin_bswap64(value);
}

static inline uint64_t tn_payload_uint(TnPayload *self, unsigned size) {
  TnPayload field = tn_payload_take(self, size);
  return field.overrun ? 0 : tn_load_uint(field.next, size);
}

static inline uint8_t tn_payload_u8(TnPayload *self) {
  return (uint8_t)tn_payload_uint(self, 1);
}

static inline uint16_t tn_payload_u16(TnPayload *self) {
  return (uint16_t)tn_payload_uint(self, 2);
}

static inline uint32_t tn_payload_u32(TnPayload *self) {
  return (uint32_t)tn_payload_uint(self, 4);
}

static inline uint64_t tn_payload_u64(TnPayload *self) {
  return tn_payload_uint(self, 8);
}

/* Unsigned LEB128. */
static inline uint64_t tn_payload_varint(TnPayload *self) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && self->next < self->end; shift += 7) {
    uint8_t byte = *self->next++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  self->next = self->end;
  self->overrun = true;
  return 0;
}

enum { TN_MAX_VARINT_SIZE = 10 };

/* The reverse. Returns where it ends. */
static inline uint8_t *tn_put_varint(uint8_t *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (uint8_t)(value | 0x80);
  *out++ = (uint8_t)value;
  return out;
}

/* Text of `unit`-byte characters that ends with a zero one. The result leaves that out. */
static inline TnPayload tn_payload_text(TnPayload *self, unsigned unit) {
  size_t size = 0, left = tn_payload_left(self);
  while (size + unit <= left && tn_load_uint(self->next + size, unit) != 0)
    size += unit;
  TnPayload text = tn_payload_take(self, size);
  tn_payload_skip(self, unit);
  return text;
}

static inline TnPayload tn_payload_utf16(TnPayload *self) {
  return tn_payload_text(self, 2);
}

/* The kernel writes a user's id as a zero, or as two pointers and then a SID. */
static inline void tn_payload_skip_sid(TnPayload *self, unsigned pointer_size) {
  if (tn_payload_u32(self) == 0)
    return;
  tn_payload_skip(self, 2 * pointer_size - 4 + 1);
  tn_payload_skip(self, 6 + 4 * (uint64_t)tn_payload_u8(self));
}
