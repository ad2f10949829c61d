#include "store/name-blocks.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <zstd.h>

#include "base/payload.h"
#include "store/recording-private.h"
#include "util/input-limits.h"

#define BLOCK_BYTES ((gsize)1 << 20)
#define COMPRESSION_LEVEL 3
#define NO_TEXT "\xff"
/* A few bytes can unpack to gigabytes. Real names shrink about tenfold. */
#define UNPACKED_BYTES_IN_ANY_FILE ((guint64)128 << 20)
#define UNPACKED_BYTES_PER_BYTE 64

struct TnNameWriter {
  TnStoreWriter *store;
  guint process;
  TnNameKind kind;
  GString *block;
};

TnNameWriter *tn_name_writer_new(TnStoreWriter *store, guint process, TnNameKind kind) {
  return g_memdup2(&(TnNameWriter){store, process, kind, g_string_new(NULL)}, sizeof(TnNameWriter));
}

static void put_text(GString *block, const char *text) {
  g_string_append_c(g_string_append(block, text != NULL ? text : NO_TEXT), '\0');
}

void tn_name_writer_add(TnNameWriter *self, const TnStoredName *name) {
  guint8 numbers[2 * TN_MAX_VARINT_SIZE];
  const guint8 *end = tn_put_varint(tn_put_varint(numbers, name->renames), name->number);
  g_string_append_len(self->block, (const char *)numbers, end - numbers);
  put_text(self->block, name->name);
  put_text(self->block, name->signature);
  put_text(self->block, name->module);
  if (self->block->len >= BLOCK_BYTES)
    tn_name_writer_flush(self);
}

void tn_name_writer_flush(TnNameWriter *self) {
  if (self->block->len == 0)
    return;
  gsize capacity = ZSTD_compressBound(self->block->len);
  g_autofree guint8 *packed = g_malloc(capacity);
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  gsize size = ZSTD_compress2(context, packed, capacity, self->block->str, self->block->len);
  ZSTD_freeCCtx(context);
  if (ZSTD_isError(size))
    g_error("zstd: %s", ZSTD_getErrorName(size)); /* only for lack of memory */
  tn_store_write(self->store, "INSERT INTO name_blocks VALUES (NULL, ?, ?, ?)", "iib",
                 self->process, self->kind, packed, size);
  g_string_truncate(self->block, 0);
}

void tn_name_writer_free(TnNameWriter *self) {
  tn_name_writer_flush(self);
  g_string_free(self->block, TRUE);
  g_free(self);
}

typedef struct {
  TnRecording *recording;
  GStringChunk *texts;
  GArray *names;
  guint64 *unpacked_bytes;
  guint64 allowed_bytes;
} Load;

static const char *take_text(TnPayload *block, GStringChunk *texts) {
  const char *text = (const char *)block->next;
  gsize length = strnlen(text, tn_payload_left(block));
  tn_payload_skip(block, length + 1);
  if (block->overrun || g_str_equal(text, NO_TEXT))
    return NULL;
  if (!g_utf8_validate_len(text, length, NULL)) {
    block->overrun = TRUE;
    return NULL;
  }
  return tn_text_cut(g_string_chunk_insert_len(texts, text, (gssize)length), TN_MAX_TEXT_BYTES);
}

static gboolean take_name(Load *load, TnPayload *block) {
  guint64 renames = tn_payload_varint(block);
  TnStoredName name = {.number = (guint32)tn_payload_varint(block)};
  name.name = take_text(block, load->texts);
  name.signature = take_text(block, load->texts);
  name.module = take_text(block, load->texts);
  if (block->overrun || name.name == NULL || renames >= load->names->len)
    return FALSE;
  if (renames != 0)
    g_array_index(load->names, TnStoredName, renames) = name;
  else
    g_array_append_val(load->names, name);
  return TRUE;
}

static gboolean add_block(sqlite3_stmt *row, gpointer data, GError **error) {
  Load *load = data;
  const void *packed = sqlite3_column_blob(row, 0);
  gsize packed_size = sqlite3_column_bytes(row, 0);
  guint64 size = ZSTD_getFrameContentSize(packed, packed_size);
  if (size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR)
    return tn_recording_fail_damaged(load->recording, error);
  if (size > load->allowed_bytes - MIN(*load->unpacked_bytes, load->allowed_bytes))
    return tn_fail(error, TN_ERROR_LIMIT, _("%s claims more %s than a file of its size can hold"),
                   load->recording->file->path, "names");
  *load->unpacked_bytes += size;
  g_autofree guint8 *bytes = g_malloc(size + 1);
  gboolean good = ZSTD_decompress(bytes, size, packed, packed_size) == size;
  for (TnPayload block = tn_payload_over(bytes, size); good && tn_payload_left(&block) > 0;)
    good = take_name(load, &block);
  return good || tn_recording_fail_damaged(load->recording, error);
}

GArray *tn_recording_load_stored_names(TnRecording *self, guint process, TnNameKind kind,
                                       GStringChunk *texts, guint64 *unpacked_bytes,
                                       GError **error) {
  GStatBuf status = {0};
  g_stat(self->file->path, &status);
  g_autoptr(GArray) names = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(TnStoredName)), 1);
  Load load = {self, texts, names, unpacked_bytes,
               UNPACKED_BYTES_IN_ANY_FILE + (guint64)status.st_size * UNPACKED_BYTES_PER_BYTE};
  if (!tn_recording_select(self, add_block, &load, NULL, error,
                           "SELECT data FROM name_blocks WHERE process = ?2 AND kind = ?3"
                           " ORDER BY id",
                           "ii", process, kind))
    return NULL;
  return g_steal_pointer(&names);
}
