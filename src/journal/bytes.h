/* A growing run of bytes. All zeros is an empty one. */
#pragma once

#include "journal/format.h"

typedef struct {
  uint8_t *data;
  size_t size;
  size_t capacity;
  bool is_spoilt; /* Memory ran out, and something is missing. */
} TnBytes;

void tn_bytes_append(TnBytes *self, const void *data, size_t size);
void tn_bytes_put_number(TnBytes *self, uint64_t value);
/* A record that has only numbers. */
void tn_bytes_put_record(TnBytes *self, TnRecordKind kind, const uint64_t *numbers, size_t count);
#define TN_BYTES_PUT_RECORD(out, kind, ...)                                                        \
  tn_bytes_put_record(out, kind, (const uint64_t[]){__VA_ARGS__},                                  \
                      sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
void tn_bytes_clear(TnBytes *self);
