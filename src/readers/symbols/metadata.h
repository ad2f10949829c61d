/* The streams of CLI metadata, which assemblies and portable PDBs share: ECMA-335, II.24.2. */
#pragma once

#include <glib.h>

#include "base/payload.h"

#define TN_GUID_SIZE 16

typedef struct {
  TnPayload pdb, guids, blobs;
  TnPayload tables; /* their rows, by table number */
  guint32 n_rows[64];
  guint string_index_size, guid_index_size, blob_index_size;
} TnMetadata;

static inline TnPayload tn_payload_over_bytes(GBytes *bytes) {
  static const guint8 nothing[1];
  gsize size = bytes != NULL ? g_bytes_get_size(bytes) : 0;
  return tn_payload_over(size > 0 ? g_bytes_get_data(bytes, NULL) : nothing, size);
}

/* What follows the first `offset` bytes. */
static inline TnPayload tn_payload_from(TnPayload whole, guint64 offset) {
  tn_payload_skip(&whole, offset);
  return whole;
}

/* Borrows the bytes. */
gboolean tn_metadata_init(TnMetadata *self, GBytes *bytes);
/* NULL if there is no such one. */
const guint8 *tn_metadata_get_guid(const TnMetadata *self, guint32 index);
TnPayload tn_metadata_get_blob(const TnMetadata *self, guint32 index);

/* The compressed integers of II.23.2. */
guint32 tn_metadata_read_unsigned(TnPayload *from);
gint32 tn_metadata_read_signed(TnPayload *from);
