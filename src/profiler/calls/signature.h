/* Signatures in metadata, as in ECMA-335, partition II, 23.2. */
#pragma once

#include "journal/buffer.h"

enum { TN_MAX_TRACED_PARAMETERS = 64 };

typedef struct {
  bool has_this;
  const uint8_t *result; /* its type, without modifiers */
  size_t result_size;
  uint32_t parameter_count;                     /* of the first TN_MAX_TRACED_PARAMETERS */
  uint8_t parameters[TN_MAX_TRACED_PARAMETERS]; /* the TnElement that starts each type */
} TnSignature;

bool tn_signature_parse(TnSignature *self, const uint8_t *bytes, size_t size);

static inline bool tn_signature_has_result(const TnSignature *self) {
  return *self->result != TN_ELEMENT_VOID;
}

/* Writes a method's `locals`, which may be empty, and then a native integer and the method's
 * result if it has one. `first_added` is the index of the integer. */
bool tn_signature_extend_locals(const TnSignature *self, const uint8_t *locals, size_t size,
                                TnBuffer *out, uint16_t *first_added);
