#include "readers/clr-events/allocation-sampler.h"

#include <math.h>

#include "readers/clr-events/event-ids.h"

/* Event 303 samples each allocated byte with this chance. */
#define CHANCE_PER_BYTE (1.0 / 102400)
#define MAX_BYTES ((guint64)1 << 40)

enum { TICKS, PER_TYPE, RANDOM };

typedef struct {
  int kind;
  guint64 type_id;
  TnPayload name;
  guint64 size_bytes; /* 0 if unknown */
  guint64 amount_bytes;
} Sample;

static guint64 align(guint64 size_bytes, guint pointer_size) {
  return (size_bytes + pointer_size - 1) & ~(guint64)(pointer_size - 1);
}

/* A tick names the object that crossed a 100 KB mark, and stands for all since the last tick. */
static Sample read_tick(const TnClrEvent *event, TnPayload *payload) {
  Sample sample = {TICKS, .amount_bytes = tn_payload_u32(payload)};
  if (event->version < 2)
    return sample;
  tn_payload_skip(payload, 6);
  sample.amount_bytes = tn_payload_u64(payload);
  sample.type_id = tn_payload_uint(payload, event->pointer_size);
  sample.name = tn_payload_utf16(payload);
  if (event->version >= 4) {
    tn_payload_skip(payload, 4 + event->pointer_size);
    sample.size_bytes = align(tn_payload_u64(payload), event->pointer_size);
  }
  return sample;
}

static Sample read_per_type(const TnClrEvent *event, TnPayload *payload) {
  tn_payload_skip(payload, event->pointer_size);
  Sample sample = {PER_TYPE, tn_payload_uint(payload, event->pointer_size)};
  guint32 objects = tn_payload_u32(payload);
  sample.amount_bytes = tn_payload_u64(payload);
  sample.size_bytes = sample.amount_bytes / MAX(objects, 1);
  return sample;
}

/* An object's size over the chance that any of its bytes was sampled is an unbiased estimate. */
static Sample read_random(const TnClrEvent *event, TnPayload *payload) {
  tn_payload_skip(payload, 6);
  Sample sample = {RANDOM, tn_payload_uint(payload, event->pointer_size)};
  sample.name = tn_payload_utf16(payload);
  tn_payload_skip(payload, event->pointer_size);
  sample.size_bytes = align(tn_payload_u64(payload), event->pointer_size);
  double size = (double)CLAMP(sample.size_bytes, 1, MAX_BYTES);
  sample.amount_bytes = (guint64)llround(size / -expm1(size * log1p(-CHANCE_PER_BYTE)));
  return sample;
}

void tn_allocation_sampler_feed(TnAllocationSampler *self, TnTypeTable *types,
                                const TnClrEvent *event, TnPayload *payload) {
  Sample sample = event->id == TN_CLR_ALLOCATION_TICK      ? read_tick(event, payload)
                  : event->id == TN_CLR_ALLOCATION_SAMPLED ? read_random(event, payload)
                                                           : read_per_type(event, payload);
  payload->overrun |= sample.size_bytes > MAX_BYTES || sample.amount_bytes > MAX_BYTES;
  if (payload->overrun || sample.kind < self->best_kind)
    return;
  self->best_kind = sample.kind;
  TnModel *model = types->model;
  TnTypeId type = tn_type_table_get_named(types, sample.type_id, sample.name);
  tn_model_declare(model, TN_CONTENTS_SAMPLED_ALLOCATIONS);
  tn_model_add_fact(model, TN_FACT_SAMPLED_ALLOCATION, event->thread,
                    tn_model_intern_site(model, type, sample.size_bytes, event->stack), 1,
                    sample.amount_bytes * (event->counts_twice ? 2 : 1));
}
