#include "readers/nettrace/rows.h"

#define ACTIVITY_BYTES 16

enum {
  HAS_METADATA_ID = 1,
  HAS_CAPTURE = 2,
  HAS_THREAD = 4,
  HAS_STACK = 8,
  HAS_ACTIVITY = 16, /* from version 6, a list of labels */
  HAS_RELATED_ACTIVITY = 32,
  IS_SORTED = 64,
  HAS_SIZE = 128,
};

void tn_event_rows_init(TnEventRows *self, TnPayload block, guint version) {
  *self = (TnEventRows){block, version};
  if (version < 4)
    return;
  guint16 head_bytes = tn_payload_u16(&block);
  self->is_compressed = (tn_payload_u16(&block) & 1) != 0;
  tn_payload_skip(&self->rest, MAX(head_bytes, 4));
}

/* What a row leaves out is as in the row before. */
static void read_compressed(TnEventRows *self) {
  TnPayload rest = self->rest;
  TnEventRow *row = &self->row;
  guint8 flags = tn_payload_u8(&rest);
  if (flags & HAS_METADATA_ID)
    row->metadata_id = (guint32)tn_payload_varint(&rest);
  if (flags & HAS_CAPTURE) {
    row->sequence += (guint32)tn_payload_varint(&rest);
    row->capture_thread = tn_payload_varint(&rest);
    tn_payload_varint(&rest);
  }
  row->sequence += row->metadata_id != 0;
  if (flags & HAS_THREAD)
    row->thread = tn_payload_varint(&rest);
  if (flags & HAS_STACK)
    row->stack_id = (guint32)tn_payload_varint(&rest);
  row->ticks += tn_payload_varint(&rest);
  if (flags & HAS_ACTIVITY && self->version >= 6)
    tn_payload_varint(&rest);
  else if (flags & HAS_ACTIVITY)
    tn_payload_skip(&rest, ACTIVITY_BYTES);
  if (flags & HAS_RELATED_ACTIVITY && self->version < 6)
    tn_payload_skip(&rest, ACTIVITY_BYTES);
  row->is_sorted = (flags & IS_SORTED) != 0;
  if (flags & HAS_SIZE)
    row->size = (guint32)tn_payload_varint(&rest);
  row->payload = tn_payload_take(&rest, row->size).next;
  self->rest = rest;
}

static void read_plain(TnEventRows *self) {
  TnEventRow *row = &self->row;
  guint32 size = tn_payload_u32(&self->rest);
  TnPayload fields = tn_payload_take(&self->rest, size);
  guint32 word = tn_payload_u32(&fields);
  row->metadata_id = word & G_MAXINT32;
  row->is_sorted = self->version < 4 || word >> 31;
  if (self->version < 4) {
    row->thread = tn_payload_u32(&fields);
  } else {
    row->sequence = tn_payload_u32(&fields);
    row->thread = tn_payload_u64(&fields);
    row->capture_thread = tn_payload_u64(&fields);
    tn_payload_skip(&fields, 4);
    row->stack_id = tn_payload_u32(&fields);
  }
  row->ticks = tn_payload_u64(&fields);
  tn_payload_skip(&fields, self->version >= 6 ? 4 : 2 * ACTIVITY_BYTES);
  row->size = tn_payload_u32(&fields);
  row->payload = tn_payload_take(&fields, row->size).next;
  self->rest.overrun |= fields.overrun;
  if (self->version < 4)
    row->stack = tn_payload_take(&fields, tn_payload_u32(&fields));
  if (self->version < 6 && !self->rest.overrun)
    tn_payload_skip(&self->rest, MIN((0 - size) % 4, tn_payload_left(&self->rest)));
}

gboolean tn_event_rows_next(TnEventRows *self) {
  if (tn_payload_left(&self->rest) == 0)
    return FALSE;
  if (self->is_compressed)
    read_compressed(self);
  else
    read_plain(self);
  return !self->rest.overrun;
}
