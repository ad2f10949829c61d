#include "readers/symbols/portable-pdb.h"

#include "util/payload-text.h"

enum { METHOD_TABLE = 0x06, DOCUMENT_TABLE = 0x30, METHOD_LINES_TABLE = 0x31 };
enum { MAX_LINE = 0x20000000, MAX_PATH_SIZE = 4096, MAX_POINTS = 1 << 16 };

struct TnPortablePdb {
  GBytes *bytes;
  TnMetadata metadata;
  TnPayload documents, methods;
  guint document_index_size, document_size, method_size;
};

TnPortablePdb *tn_portable_pdb_new(GBytes *bytes) {
  g_autofree TnPortablePdb *self = g_new0(TnPortablePdb, 1);
  const TnMetadata *metadata = &self->metadata;
  if (!tn_metadata_init(&self->metadata, bytes) || tn_payload_left(&metadata->pdb) < TN_PDB_ID_SIZE)
    return NULL;
  for (guint table = 0; table < DOCUMENT_TABLE; table++) {
    if (metadata->n_rows[table] != 0)
      return NULL;
  }
  guint64 n_documents = metadata->n_rows[DOCUMENT_TABLE];
  guint64 n_methods = metadata->n_rows[METHOD_LINES_TABLE];
  self->document_index_size = n_documents > G_MAXUINT16 ? 4 : 2;
  self->document_size = 2 * (metadata->blob_index_size + metadata->guid_index_size);
  self->method_size = self->document_index_size + metadata->blob_index_size;
  TnPayload tables = metadata->tables;
  self->documents = tn_payload_take(&tables, n_documents * self->document_size);
  self->methods = tn_payload_take(&tables, n_methods * self->method_size);
  if (tables.overrun)
    return NULL;
  self->bytes = g_bytes_ref(bytes);
  return g_steal_pointer(&self);
}

void tn_portable_pdb_free(TnPortablePdb *self) {
  g_bytes_unref(self->bytes);
  g_free(self);
}

gboolean tn_portable_pdb_has_id(const TnPortablePdb *self, const guint8 id[TN_PDB_ID_SIZE]) {
  return memcmp(self->metadata.pdb.next, id, TN_PDB_ID_SIZE) == 0;
}

static TnPayload read_blob(const TnPortablePdb *self, TnPayload *row) {
  return tn_metadata_get_blob(&self->metadata,
                              tn_payload_uint(row, self->metadata.blob_index_size));
}

static void add_lines(TnMethodLines *self, guint32 document, gint64 first, gint64 last) {
  if (first <= 0 || last >= MAX_LINE || (self->document != 0 && self->document != document))
    return;
  self->first_line = self->document != 0 ? MIN(self->first_line, first) : first;
  self->last_line = MAX(self->last_line, last);
  self->document = document;
}

static gboolean read_points(TnPayload points, guint32 document, TnMethodLines *out) {
  gint64 line = -1;
  for (guint i = 0; tn_payload_left(&points) > 0 && i < MAX_POINTS; i++) {
    if (tn_metadata_read_unsigned(&points) == 0 && i > 0) {
      document = tn_metadata_read_unsigned(&points);
      continue;
    }
    guint32 more_lines = tn_metadata_read_unsigned(&points);
    if (tn_metadata_read_unsigned(&points) == 0 && more_lines == 0)
      continue; /* hidden */
    line = line < 0 ? tn_metadata_read_unsigned(&points) : line + tn_metadata_read_signed(&points);
    tn_metadata_read_unsigned(&points); /* the column, which is as long whether signed or not */
    add_lines(out, document, line, line + more_lines);
  }
  return !points.overrun;
}

gboolean tn_portable_pdb_find_lines(const TnPortablePdb *self, guint32 token, TnMethodLines *out) {
  *out = (TnMethodLines){0};
  guint32 index = (token & 0xffffff) - 1;
  if (token >> 24 != METHOD_TABLE || index >= self->metadata.n_rows[METHOD_LINES_TABLE])
    return FALSE;
  TnPayload row = tn_payload_from(self->methods, (guint64)index * self->method_size);
  guint32 document = tn_payload_uint(&row, self->document_index_size);
  TnPayload points = read_blob(self, &row);
  tn_metadata_read_unsigned(&points); /* the signature of its locals */
  if (document == 0)
    document = tn_metadata_read_unsigned(&points);
  return read_points(points, document, out) && out->document != 0 &&
         out->document <= self->metadata.n_rows[DOCUMENT_TABLE];
}

static TnPayload get_document(const TnPortablePdb *self, guint32 document) {
  return tn_payload_from(self->documents, (guint64)(document - 1) * self->document_size);
}

char *tn_portable_pdb_dup_path(const TnPortablePdb *self, guint32 document) {
  TnPayload row = get_document(self, document);
  TnPayload parts = read_blob(self, &row);
  char separator = (char)tn_payload_u8(&parts);
  g_autoptr(GString) path = g_string_new(NULL);
  for (guint i = 0; tn_payload_left(&parts) > 0 && MAX(i, path->len) < MAX_PATH_SIZE; i++) {
    TnPayload part = tn_metadata_get_blob(&self->metadata, tn_metadata_read_unsigned(&parts));
    if (i > 0 && separator != '\0')
      g_string_append_c(path, separator);
    g_string_append_len(path, (const char *)part.next, MIN(tn_payload_left(&part), MAX_PATH_SIZE));
  }
  return g_utf8_make_valid(path->str, -1);
}

char *tn_portable_pdb_dup_checksum(const TnPortablePdb *self, guint32 document) {
  TnPayload row = tn_payload_from(get_document(self, document), self->metadata.blob_index_size);
  const guint8 *algorithm =
      tn_metadata_get_guid(&self->metadata, tn_payload_uint(&row, self->metadata.guid_index_size));
  TnPayload hash = read_blob(self, &row);
  char guid[37] = "";
  if (algorithm != NULL)
    tn_format_guid(algorithm, guid);
  gboolean is_sha1 = g_ascii_strcasecmp(guid, "ff1816ec-aa5e-4d10-87f7-6f4963833460") == 0;
  gboolean is_sha256 = g_ascii_strcasecmp(guid, "8829d00f-11b8-4213-878b-770e8597ac16") == 0;
  if ((!is_sha1 && !is_sha256) || tn_payload_left(&hash) != (is_sha1 ? 20 : 32))
    return NULL;
  GString *text = g_string_new(is_sha1 ? "sha1:" : "sha256:");
  while (tn_payload_left(&hash) > 0)
    g_string_append_printf(text, "%02x", tn_payload_u8(&hash));
  return g_string_free(text, FALSE);
}
