#include "journal/buffer.h"

#include <stdlib.h>
#include <string.h>

void (*tn_buffer_on_short)(void);

bool tn_buffer_grow(TnBuffer *self, size_t more) {
  size_t capacity = 2 * (self->length + more);
  uint8_t *data = realloc(self->data, capacity);
  if (data == NULL) {
    self->is_short = true;
    if (tn_buffer_on_short != NULL)
      tn_buffer_on_short();
    return false;
  }
  self->data = data;
  self->capacity = capacity;
  return true;
}

void tn_buffer_free(TnBuffer *self) {
  free(self->data);
  *self = (TnBuffer){0};
}

void tn_buffer_append(TnBuffer *self, const void *bytes, size_t size) {
  if (size == 0 || !tn_buffer_reserve(self, size))
    return;
  memcpy(self->data + self->length, bytes, size);
  self->length += size;
}

void tn_buffer_append_string(TnBuffer *self, const char *string) {
  tn_buffer_append(self, string, strlen(string));
}

static uint8_t *encode_utf8(uint8_t *out, uint32_t code) {
  static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *out++ = (uint8_t)(leads[more] | code >> 6 * more);
  while (more-- > 0)
    *out++ = (uint8_t)(0x80 | (code >> 6 * more & 0x3f));
  return out;
}

void tn_buffer_append_utf16(TnBuffer *self, const uint16_t *chars, size_t count) {
  if (count == 0 || !tn_buffer_reserve(self, 3 * count))
    return;
  uint8_t *out = self->data + self->length;
  for (size_t i = 0; i < count; i++) {
    uint32_t code = chars[i];
    if (code >> 10 == 0x36 && i + 1 < count && chars[i + 1] >> 10 == 0x37)
      code = 0x10000 + ((code & 0x3ff) << 10) + (chars[++i] & 0x3ff);
    else if (code >> 11 == 0x1b)
      code = 0xfffd;
    out = encode_utf8(out, code);
  }
  self->length = (size_t)(out - self->data);
}

bool tn_buffer_equals(const TnBuffer *self, const char *string) {
  return self->length == strlen(string) && memcmp(self->data, string, self->length) == 0;
}

void tn_buffer_put_string(TnBuffer *self, const char *string) {
  tn_buffer_put_number(self, strlen(string));
  tn_buffer_append_string(self, string);
}

void tn_buffer_move_text(TnBuffer *self, TnBuffer *text) {
  tn_buffer_put_number(self, text->length);
  tn_buffer_append(self, text->data, text->length);
  text->length = 0;
}

void tn_buffer_put_record(TnBuffer *self, TnRecordKind kind, const uint64_t *numbers,
                          size_t count) {
  uint8_t scratch[TN_MAX_VARINT_SIZE];
  size_t size = 0;
  for (size_t index = 0; index < count; index++)
    size += (size_t)(tn_put_varint(scratch, numbers[index]) - scratch);
  tn_buffer_put_number(self, kind);
  tn_buffer_put_number(self, size);
  for (size_t index = 0; index < count; index++)
    tn_buffer_put_number(self, numbers[index]);
}
