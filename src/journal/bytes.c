#include "journal/bytes.h"

#include <stdlib.h>
#include <string.h>

void tn_bytes_append(TnBytes *self, const void *data, size_t size) {
  if (size == 0)
    return;
  if (self->size + size > self->capacity) {
    size_t capacity = 2 * (self->size + size);
    uint8_t *grown = realloc(self->data, capacity);
    self->is_spoilt |= grown == NULL;
    if (grown == NULL)
      return;
    self->data = grown;
    self->capacity = capacity;
  }
  memcpy(self->data + self->size, data, size);
  self->size += size;
}

static size_t encode(uint64_t value, uint8_t out[TN_MAX_VARINT_SIZE]) {
  return (size_t)(tn_put_varint(out, value) - out);
}

void tn_bytes_put_number(TnBytes *self, uint64_t value) {
  uint8_t bytes[TN_MAX_VARINT_SIZE];
  tn_bytes_append(self, bytes, encode(value, bytes));
}

void tn_bytes_put_record(TnBytes *self, TnRecordKind kind, const uint64_t *numbers, size_t count) {
  uint8_t scratch[TN_MAX_VARINT_SIZE];
  size_t size = 0;
  for (size_t index = 0; index < count; index++)
    size += encode(numbers[index], scratch);
  tn_bytes_put_number(self, kind);
  tn_bytes_put_number(self, size);
  for (size_t index = 0; index < count; index++)
    tn_bytes_put_number(self, numbers[index]);
}

void tn_bytes_clear(TnBytes *self) {
  free(self->data);
  *self = (TnBytes){0};
}
