/* Reads packed little-endian fields. Reading past the end gives zeros and sets `overrun`. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *next;
  const guint8 *end;
  gboolean overrun;
} TnPayload;

static inline TnPayload tn_payload_over(const guint8 *bytes, gsize size) {
  return (TnPayload){bytes, bytes + size, FALSE};
}

static inline gsize tn_payload_left(const TnPayload *self) {
  return (gsize)(self->end - self->next);
}

/* Returns a cursor over the next `size` bytes, which is empty and overrun if there are fewer. */
static inline TnPayload tn_payload_take(TnPayload *self, guint64 size) {
  if (G_UNLIKELY(size > tn_payload_left(self))) {
    self->next = self->end;
    self->overrun = TRUE;
    return *self;
  }
  self->next += size;
  return tn_payload_over(self->next - size, size);
}

static inline void tn_payload_skip(TnPayload *self, guint64 size) {
  tn_payload_take(self, size);
}

/* `size` is 1, 2, 4 or 8, and so many bytes must be there. */
static inline guint64 tn_load_uint(const guint8 *bytes, guint size) {
  guint64 value = 0;
  if (size == 8)
    memcpy(&value, bytes, 8);
  else if (size == 4)
    memcpy(&value, bytes, 4);
  else if (size == 2)
    memcpy(&value, bytes, 2);
  else
    memcpy(&value, bytes, 1);
  return GUINT64_FROM_LE(value);
}

static inline guint64 tn_payload_uint(TnPayload *self, guint size) {
  TnPayload field = tn_payload_take(self, size);
  return field.overrun ? 0 : tn_load_uint(field.next, size);
}

static inline guint8 tn_payload_u8(TnPayload *self) {
  return (guint8)tn_payload_uint(self, 1);
}

static inline guint16 tn_payload_u16(TnPayload *self) {
  return (guint16)tn_payload_uint(self, 2);
}

static inline guint32 tn_payload_u32(TnPayload *self) {
  return (guint32)tn_payload_uint(self, 4);
}

static inline guint64 tn_payload_u64(TnPayload *self) {
  return tn_payload_uint(self, 8);
}

/* Unsigned LEB128. */
static inline guint64 tn_payload_varint(TnPayload *self) {
  guint64 value = 0;
  for (guint shift = 0; shift < 64 && self->next < self->end; shift += 7) {
    guint8 byte = *self->next++;
    value |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  tn_payload_skip(self, G_MAXUINT64);
  return 0;
}

#define TN_MAX_VARINT_BYTES 10

static inline guint8 *tn_put_varint(guint8 *out, guint64 value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (guint8)(value | 0x80);
  *out++ = (guint8)value;
  return out;
}

/* Text of `unit`-byte characters that ends with a zero one. The result leaves that out. */
static inline TnPayload tn_payload_text(TnPayload *self, guint unit) {
  gsize size = 0, left = tn_payload_left(self);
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
static inline void tn_payload_skip_sid(TnPayload *self, guint pointer_size) {
  if (tn_payload_u32(self) == 0)
    return;
  tn_payload_skip(self, 2 * pointer_size - 4 + 1);
  tn_payload_skip(self, 6 + 4 * (guint64)tn_payload_u8(self));
}

/* Lone surrogates, which .NET strings may hold, are replaced. */
void tn_append_utf16(GString *out, TnPayload text);
char *tn_payload_dup_utf16(TnPayload *self);

/* For the packed form of a GUID; `out` takes 37 bytes. */
void tn_format_guid(const guint8 guid[16], char *out);
