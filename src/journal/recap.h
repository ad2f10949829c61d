/* Follows a journal, and keeps what a reader would need to begin in the middle of it: every
 * definition, and where each thread's allocations and call paths have got to. */
#pragma once

#include "journal/buffer.h"

typedef struct TnRecap TnRecap;

TnRecap *tn_recap_new(void);
void tn_recap_free(TnRecap *self);

/* `record` is the whole of it, and `payload` the part after its kind and length. */
void tn_recap_follow(TnRecap *self, uint64_t kind, TnPayload record, TnPayload payload);

/* That of the last time record. */
uint64_t tn_recap_get_time_ns(const TnRecap *self);

/* Appends the opening of a segment, from the magic bytes to a time record. Returns false if memory
 * has run out. */
bool tn_recap_write(TnRecap *self, uint64_t segment, TnBuffer *out);
