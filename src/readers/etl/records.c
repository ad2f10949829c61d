#include "readers/etl/records.h"

/* The third byte of a record. Each kind is there for 32-bit and 64-bit writers. */
enum {
  SYSTEM_32 = 0x01,
  SYSTEM_64,
  COMPACT_32,
  COMPACT_64,
  CLASSIC_32 = 0x0a,
  INSTANCE_32,
  PERFINFO_32 = 0x10,
  PERFINFO_64,
  MANIFEST_32,
  MANIFEST_64,
  CLASSIC_64,
  INSTANCE_64,
};

static void read_extensions(TnEtlRecord *record) {
  enum { STACK_32 = 5, STACK_64, SCHEMA = 11, TRAITS };
  for (gboolean more = TRUE; more && !record->payload.overrun;) {
    TnPayload *rest = &record->payload;
    tn_payload_skip(rest, 2);
    guint16 type = tn_payload_u16(rest);
    more = tn_payload_u16(rest) & 1;
    guint16 size = tn_payload_u16(rest);
    TnPayload item = tn_payload_take(rest, size);
    tn_payload_skip(rest, MIN((0U - size) % 8, tn_payload_left(rest)));
    if (type == SCHEMA) {
      record->schema = item;
    } else if (type == TRAITS) {
      record->traits = item;
    } else if (type == STACK_32 || type == STACK_64) {
      tn_payload_skip(&item, 8);
      record->stack = item;
      record->stack_pointer_size = type == STACK_32 ? 4 : 8;
    }
  }
}

static gsize get_header_size(guint8 kind) {
  switch (kind) {
  case SYSTEM_32:
  case SYSTEM_64:
    return 32;
  case COMPACT_32:
  case COMPACT_64:
    return 24;
  case PERFINFO_32:
  case PERFINFO_64:
    return 16;
  case CLASSIC_32:
  case CLASSIC_64:
    return 48;
  case INSTANCE_32:
  case INSTANCE_64:
    return 72;
  case MANIFEST_32:
  case MANIFEST_64:
    return 80;
  default:
    return 0;
  }
}

static void read_header(TnEtlRecord *record, const guint8 *header, gsize header_size) {
  guint8 kind = header[2];
  gboolean is_wide =
      kind == SYSTEM_64 || kind == COMPACT_64 || kind == PERFINFO_64 || kind >= MANIFEST_64;
  record->pointer_size = is_wide ? 8 : 4;
  record->ticks = tn_load_uint(header + (header_size == 16 ? 8 : 16), 8);
  if (header_size > 16) {
    record->thread = (guint32)tn_load_uint(header + 8, 4);
    record->pid = (guint32)tn_load_uint(header + 12, 4);
  }
  if (header_size <= 32) {
    record->style = TN_ETL_KERNEL;
    record->version = header[0];
    record->id = (guint16)tn_load_uint(header + 6, 2);
    return;
  }
  record->guid = header + 24;
  if (header_size < 80) {
    record->style = TN_ETL_CLASSIC;
    record->id = header[4];
    record->version = header[6];
    return;
  }
  record->style = TN_ETL_MANIFEST;
  record->id = (guint16)tn_load_uint(header + 40, 2);
  record->version = header[42];
  if (header[4] & 1)
    read_extensions(record);
}

/* In pieces: GCC clears the whole with a string instruction, which doubles the cost of a record. */
static void clear_record(TnEtlRecord *record) {
  memset(record, 0, offsetof(TnEtlRecord, payload));
  record->style = TN_ETL_OTHER;
  record->pid = G_MAXUINT32;
  record->schema = record->traits = record->stack = (TnPayload){0};
  record->stack_pointer_size = 0;
}

gboolean tn_etl_next_record(TnPayload *buffer, TnEtlRecord *out_record) {
  const guint8 *header = buffer->next;
  if (tn_payload_left(buffer) < 8 || tn_load_uint(header, 4) == G_MAXUINT32)
    return FALSE;
  /* Software tracing messages, whose top bits differ, have their size first and cannot be read. */
  gsize header_size = (header[3] & 0xc0) == 0xc0 ? get_header_size(header[2]) : 0;
  gsize size = tn_load_uint(header + (header_size > 0 && header_size <= 32 ? 4 : 0), 2);
  if (size < MAX(header_size, 8) || size > tn_payload_left(buffer) || !(header[3] & 0x80)) {
    buffer->overrun = TRUE;
    return FALSE;
  }
  buffer->next += MIN((size + 7) & ~(gsize)7, tn_payload_left(buffer));
  clear_record(out_record);
  out_record->payload = tn_payload_over(header + header_size, size - header_size);
  if (header_size > 0)
    read_header(out_record, header, header_size);
  return TRUE;
}
