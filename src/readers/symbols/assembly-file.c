#include "readers/symbols/assembly-file.h"

#include <gio/gio.h>

#include "util/bounded-file.h"

enum {
  HEADERS_SIZE = 8192,
  MAX_PATH_SIZE = 8192,
  MAX_DEBUG_ENTRIES = 16,
  DEBUG_ENTRY_SIZE = 28,
  SECTION_SIZE = 40,
  MAX_DEFLATE_RATIO = 1032,

  PE_SIGNATURE = 0x4550,
  PE32_PLUS = 0x20b,
  DEBUG_DIRECTORY = 6,
  CLI_DIRECTORY = 14,
  CODE_VIEW = 2,
  EMBEDDED_PDB = 17,
  CODE_VIEW_SIGNATURE = 0x53445352,
  EMBEDDED_PDB_SIGNATURE = 0x4244504d,
  PORTABLE_MINOR_VERSION = 0x504d,
};

static GBytes *read_span(const TnAssemblyFile *self, TnFileSpan span, gsize max_size) {
  if (span.size == 0)
    return NULL;
  return tn_bounded_file_read(self->path, TN_MAX_SYMBOL_FILE_SIZE, span.offset,
                              MIN(span.size, max_size));
}

/* `directory` starts with an address in the loaded image, and a size. */
static TnFileSpan locate(TnPayload sections, TnPayload directory) {
  guint32 address = tn_payload_u32(&directory);
  guint32 size = tn_payload_u32(&directory);
  while (tn_payload_left(&sections) >= SECTION_SIZE) {
    TnPayload section = tn_payload_from(tn_payload_take(&sections, SECTION_SIZE), 12);
    guint32 distance = address - tn_payload_u32(&section);
    if (distance < tn_payload_u32(&section))
      return (TnFileSpan){tn_payload_u32(&section) + distance, size};
  }
  return (TnFileSpan){0};
}

static void read_code_view(TnAssemblyFile *self, TnFileSpan span, TnPayload stamp) {
  g_autoptr(GBytes) bytes = read_span(self, span, MAX_PATH_SIZE);
  TnPayload data = tn_payload_over_bytes(bytes);
  guint32 signature = tn_payload_u32(&data);
  TnPayload guid = tn_payload_take(&data, TN_GUID_SIZE);
  tn_payload_skip(&data, 4);
  if (signature != CODE_VIEW_SIGNATURE || data.overrun)
    return;
  memcpy(self->pdb_id, guid.next, TN_GUID_SIZE);
  memcpy(self->pdb_id + TN_GUID_SIZE, stamp.next, TN_PDB_ID_SIZE - TN_GUID_SIZE);
  g_free(self->pdb_path);
  self->pdb_path = g_strndup((const char *)data.next, tn_payload_left(&data));
}

/* A ReadyToRun image also names a PDB of its native code. */
static void read_debug_directory(TnAssemblyFile *self, TnFileSpan span) {
  g_autoptr(GBytes) bytes = read_span(self, span, (gsize)MAX_DEBUG_ENTRIES * DEBUG_ENTRY_SIZE);
  for (TnPayload all = tn_payload_over_bytes(bytes); tn_payload_left(&all) >= DEBUG_ENTRY_SIZE;) {
    TnPayload entry = tn_payload_from(tn_payload_take(&all, DEBUG_ENTRY_SIZE), 4);
    TnPayload stamp = tn_payload_take(&entry, 4);
    tn_payload_skip(&entry, 2);
    guint16 minor_version = tn_payload_u16(&entry);
    guint32 type = tn_payload_u32(&entry);
    TnFileSpan data = {.size = tn_payload_u32(&entry)};
    tn_payload_skip(&entry, 4);
    data.offset = tn_payload_u32(&entry);
    if (type == EMBEDDED_PDB) {
      self->embedded_pdb = data;
    } else if (type == CODE_VIEW && !self->pdb_is_portable) {
      read_code_view(self, data, stamp);
      self->pdb_is_portable = minor_version == PORTABLE_MINOR_VERSION;
    }
  }
}

gboolean tn_assembly_file_init(TnAssemblyFile *self, const char *path) {
  *self = (TnAssemblyFile){path};
  g_autoptr(GBytes) bytes = read_span(self, (TnFileSpan){0, HEADERS_SIZE}, HEADERS_SIZE);
  TnPayload header = tn_payload_from(tn_payload_over_bytes(bytes), 0x3c);
  header = tn_payload_from(tn_payload_over_bytes(bytes), tn_payload_u32(&header));
  if (tn_payload_u32(&header) != PE_SIGNATURE)
    return FALSE;
  tn_payload_skip(&header, 2);
  guint n_sections = tn_payload_u16(&header);
  tn_payload_skip(&header, 12);
  guint optional_size = tn_payload_u16(&header);
  tn_payload_skip(&header, 2);
  TnPayload directories = tn_payload_take(&header, optional_size);
  tn_payload_skip(&directories, tn_payload_u16(&directories) == PE32_PLUS ? 110 : 94);
  TnPayload sections = tn_payload_take(&header, (guint64)n_sections * SECTION_SIZE);

  TnFileSpan cli = locate(sections, tn_payload_from(directories, (guint64)8 * CLI_DIRECTORY));
  g_autoptr(GBytes) cli_header = read_span(self, cli, 16);
  self->metadata = locate(sections, tn_payload_from(tn_payload_over_bytes(cli_header), 8));
  read_debug_directory(
      self, locate(sections, tn_payload_from(directories, (guint64)8 * DEBUG_DIRECTORY)));
  return self->metadata.size > 0;
}

void tn_assembly_file_clear(TnAssemblyFile *self) {
  g_clear_pointer(&self->pdb_path, g_free);
}

/* The first table is Module: a generation, a name and then the MVID. */
gboolean tn_assembly_file_has_version(const TnAssemblyFile *self, const guint8 *version_id) {
  g_autoptr(GBytes) bytes = read_span(self, self->metadata, G_MAXSIZE);
  TnMetadata metadata;
  if (!tn_metadata_init(&metadata, bytes))
    return FALSE;
  TnPayload row = tn_payload_from(metadata.tables, 2 + metadata.string_index_size);
  const guint8 *own =
      tn_metadata_get_guid(&metadata, tn_payload_uint(&row, metadata.guid_index_size));
  return own != NULL && memcmp(own, version_id, TN_GUID_SIZE) == 0;
}

GBytes *tn_assembly_file_dup_embedded_pdb(const TnAssemblyFile *self) {
  g_autoptr(GBytes) bytes = read_span(self, self->embedded_pdb, G_MAXSIZE);
  TnPayload data = tn_payload_over_bytes(bytes);
  guint32 signature = tn_payload_u32(&data);
  gsize size = tn_payload_u32(&data);
  if (signature != EMBEDDED_PDB_SIGNATURE || size == 0 || size > TN_MAX_SYMBOL_FILE_SIZE ||
      size / MAX_DEFLATE_RATIO > tn_payload_left(&data))
    return NULL;
  g_autoptr(GZlibDecompressor) inflater = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_RAW);
  g_autofree guint8 *pdb = g_malloc(size);
  gsize n_read = 0;
  if (g_converter_convert(G_CONVERTER(inflater), data.next, tn_payload_left(&data), pdb, size,
                          G_CONVERTER_INPUT_AT_END, &n_read, &size, NULL) != G_CONVERTER_FINISHED)
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&pdb), size);
}
