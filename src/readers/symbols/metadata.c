#include "readers/symbols/metadata.h"

#define SIGNATURE 0x424a5342

enum { WIDE_STRINGS = 1 << 0, WIDE_GUIDS = 1 << 1, WIDE_BLOBS = 1 << 2, EXTRA_DATA = 1 << 6 };

static gboolean is_named(TnPayload text, const char *name) {
  return tn_payload_left(&text) == strlen(name) && memcmp(text.next, name, strlen(name)) == 0;
}

static void read_table_sizes(TnMetadata *self) {
  TnPayload *tables = &self->tables;
  tn_payload_skip(tables, 6);
  guint8 heaps = tn_payload_u8(tables);
  self->string_index_size = heaps & WIDE_STRINGS ? 4 : 2;
  self->guid_index_size = heaps & WIDE_GUIDS ? 4 : 2;
  self->blob_index_size = heaps & WIDE_BLOBS ? 4 : 2;
  tn_payload_skip(tables, 1);
  guint64 present = tn_payload_u64(tables);
  tn_payload_skip(tables, 8);
  for (guint table = 0; table < G_N_ELEMENTS(self->n_rows); table++)
    self->n_rows[table] = (present >> table) & 1 ? tn_payload_u32(tables) : 0;
  tn_payload_skip(tables, heaps & EXTRA_DATA ? 4 : 0);
}

gboolean tn_metadata_init(TnMetadata *self, GBytes *bytes) {
  TnPayload whole = tn_payload_over_bytes(bytes);
  TnPayload none = tn_payload_over(whole.next, 0);
  *self = (TnMetadata){none, none, none, none};
  TnPayload root = whole;
  if (tn_payload_u32(&root) != SIGNATURE)
    return FALSE;
  tn_payload_skip(&root, 8);
  tn_payload_skip(&root, (guint64)tn_payload_u32(&root) + 2);
  for (guint n_streams = tn_payload_u16(&root); n_streams > 0 && !root.overrun; n_streams--) {
    TnPayload rest = tn_payload_from(whole, tn_payload_u32(&root));
    TnPayload stream = tn_payload_take(&rest, tn_payload_u32(&root));
    TnPayload name = tn_payload_text(&root, 1);
    tn_payload_skip(&root, 3 - tn_payload_left(&name) % 4);
    root.overrun |= rest.overrun;
    if (is_named(name, "#~") || is_named(name, "#-"))
      self->tables = stream;
    else if (is_named(name, "#Pdb"))
      self->pdb = stream;
    else if (is_named(name, "#GUID"))
      self->guids = stream;
    else if (is_named(name, "#Blob"))
      self->blobs = stream;
  }
  read_table_sizes(self);
  return !root.overrun && !self->tables.overrun;
}

const guint8 *tn_metadata_get_guid(const TnMetadata *self, guint32 index) {
  gboolean exists = index > 0 && index <= tn_payload_left(&self->guids) / TN_GUID_SIZE;
  return exists ? self->guids.next + (gsize)(index - 1) * TN_GUID_SIZE : NULL;
}

TnPayload tn_metadata_get_blob(const TnMetadata *self, guint32 index) {
  TnPayload rest = tn_payload_from(self->blobs, index);
  return tn_payload_take(&rest, tn_metadata_read_unsigned(&rest));
}

static guint32 read_compressed(TnPayload *from, guint *out_bits) {
  guint32 value = tn_payload_u8(from);
  *out_bits = value < 0x80 ? 7 : value < 0xc0 ? 14 : 29;
  for (guint bits = 8; bits < *out_bits; bits += 8)
    value = value << 8 | tn_payload_u8(from);
  return value & ((1U << *out_bits) - 1);
}

guint32 tn_metadata_read_unsigned(TnPayload *from) {
  guint bits = 0;
  return read_compressed(from, &bits);
}

/* The sign has been rotated into the lowest bit. */
gint32 tn_metadata_read_signed(TnPayload *from) {
  guint bits = 0;
  guint32 value = read_compressed(from, &bits);
  return (gint32)(value >> 1) - (gint32)((value & 1) << (bits - 1));
}
