/* A growing run of bytes, for texts and for the payloads of records. All zeros is an empty one. */
#pragma once

#include "journal/format.h"

typedef struct {
  uint8_t *data;
  size_t length;
  size_t capacity;
  bool is_short; /* something was left out for want of memory */
} TnBuffer;

/* If set, it is called when any buffer becomes short. */
extern void (*tn_buffer_on_short)(void);

bool tn_buffer_grow(TnBuffer *self, size_t more);
void tn_buffer_free(TnBuffer *self);

static inline bool tn_buffer_reserve(TnBuffer *self, size_t more) {
  return self->capacity - self->length >= more || tn_buffer_grow(self, more);
}

/* Never NULL. */
static inline const void *tn_buffer_get_bytes(const TnBuffer *self) {
  return self->data != NULL ? self->data : (const void *)"";
}

void tn_buffer_append(TnBuffer *self, const void *bytes, size_t size);
void tn_buffer_append_string(TnBuffer *self, const char *string);
/* As UTF-8. A lone surrogate becomes U+FFFD. */
void tn_buffer_append_utf16(TnBuffer *self, const uint16_t *chars, size_t count);
bool tn_buffer_equals(const TnBuffer *self, const char *string);

/* Fields of a record. */
static inline void tn_buffer_put_number(TnBuffer *self, uint64_t value) {
  if (tn_buffer_reserve(self, TN_MAX_VARINT_SIZE))
    self->length = (size_t)(tn_put_varint(self->data + self->length, value) - self->data);
}

void tn_buffer_put_string(TnBuffer *self, const char *string);
/* Leaves `text` empty, for the next. */
void tn_buffer_move_text(TnBuffer *self, TnBuffer *text);

/* A record that has only numbers. */
void tn_buffer_put_record(TnBuffer *self, TnRecordKind kind, const uint64_t *numbers, size_t count);
#define TN_BUFFER_PUT_RECORD(out, kind, ...)                                                       \
  tn_buffer_put_record(out, kind, (const uint64_t[]){__VA_ARGS__},                                 \
                       sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
