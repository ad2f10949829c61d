#include "store/block.h"

#include <zstd.h>

#define DIFFERENCES 0x80
#define COMPRESSION_LEVEL 1

typedef struct {
  ZSTD_CCtx *context;
  guint8 plane[TN_BULK_BLOCK_ROWS];
} Encoder;

struct TnBlockDecoder {
  ZSTD_DCtx *context;
  guint64 *columns[TN_BULK_MAX_COLUMNS];
  guint8 *planes; /* one after another, as many as a value has bytes */
};

static void free_encoder(gpointer data) {
  Encoder *encoder = data;
  ZSTD_freeCCtx(encoder->context);
  g_free(encoder);
}

static Encoder *get_thread_encoder(void) {
  static GPrivate key = G_PRIVATE_INIT(free_encoder);
  Encoder *encoder = g_private_get(&key);
  if (encoder == NULL) {
    encoder = g_new(Encoder, 1);
    encoder->context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(encoder->context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(encoder->context, ZSTD_c_checksumFlag, 1);
    g_private_set(&key, encoder);
  }
  return encoder;
}

static void take_differences(guint64 *values, gsize n_rows) {
  guint64 previous = 0;
  for (gsize row = 0; row < n_rows; row++) {
    guint64 difference = values[row] - previous;
    previous = values[row];
    values[row] = (difference << 1) ^ (0 - (difference >> 63));
  }
}

static void extract_plane(guint8 *restrict plane, const guint64 *restrict values, gsize n_rows,
                          guint shift) {
  for (gsize row = 0; row < n_rows; row++)
    plane[row] = (guint8)(values[row] >> shift);
}

G_ALWAYS_INLINE static inline void merge_width(guint64 *restrict values,
                                               const guint8 *restrict planes, gsize n_rows,
                                               guint width, gboolean differences) {
  guint64 sum = 0;
  for (gsize row = 0; row < n_rows; row++) {
    guint64 value = 0;
#pragma GCC unroll 8
    for (gsize byte = 0; byte < width; byte++)
      value |= (guint64)planes[byte * n_rows + row] << 8 * byte;
    sum += (value >> 1) ^ (0 - (value & 1));
    values[row] = differences ? sum : value;
  }
}

/* Each common width gets a loop of its own, which writes a value once. */
G_ALWAYS_INLINE static inline void merge_planes(guint64 *values, const guint8 *planes, gsize n_rows,
                                                guint width, gboolean differences) {
  if (width == 1)
    merge_width(values, planes, n_rows, 1, differences);
  else if (width == 2)
    merge_width(values, planes, n_rows, 2, differences);
  else if (width == 3)
    merge_width(values, planes, n_rows, 3, differences);
  else if (width == 4)
    merge_width(values, planes, n_rows, 4, differences);
  else if (width == 6) /* an address */
    merge_width(values, planes, n_rows, 6, differences);
  else
    merge_width(values, planes, n_rows, width, differences);
}

void tn_block_encode_column(GByteArray *block, guint64 *values, guint n_rows,
                            gboolean differences) {
  if (differences)
    take_differences(values, n_rows);
  guint64 all_bits = 0;
  for (gsize row = 0; row < n_rows; row++)
    all_bits |= values[row];
  guint width = all_bits == 0 ? 0 : (71 - __builtin_clzll(all_bits)) / 8;
  guint8 header = width | (differences ? DIFFERENCES : 0);
  g_byte_array_append(block, &header, 1);

  Encoder *encoder = get_thread_encoder();
  for (guint byte = 0; byte < width; byte++) {
    extract_plane(encoder->plane, values, n_rows, 8 * byte);
    guint start = block->len + sizeof(guint32);
    gsize room = ZSTD_compressBound(n_rows);
    g_byte_array_set_size(block, start + room);
    gsize length =
        ZSTD_compress2(encoder->context, block->data + start, room, encoder->plane, n_rows);
    if (ZSTD_isError(length))
      g_error("zstd: %s", ZSTD_getErrorName(length)); /* only for lack of memory */
    guint32 stored_length = GUINT32_TO_LE(length);
    memcpy(block->data + start - sizeof stored_length, &stored_length, sizeof stored_length);
    g_byte_array_set_size(block, start + length);
  }
}

TnBlockDecoder *tn_block_decoder_new(void) {
  TnBlockDecoder *self = g_new0(TnBlockDecoder, 1);
  self->context = ZSTD_createDCtx();
  self->planes = g_malloc(sizeof(guint64) * TN_BULK_BLOCK_ROWS);
  return self;
}

void tn_block_decoder_free(TnBlockDecoder *self) {
  ZSTD_freeDCtx(self->context);
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS; column++)
    g_free(self->columns[column]);
  g_free(self->planes);
  g_free(self);
}

/* Steps over a column's frames, decompressing them if they are `wanted`. */
static const guint8 *read_planes(TnBlockDecoder *self, const guint8 *data, const guint8 *end,
                                 guint width, gboolean wanted, gsize n_rows) {
  for (guint byte = 0; byte < width; byte++) {
    guint32 length;
    if ((gsize)(end - data) < sizeof length)
      return NULL;
    memcpy(&length, data, sizeof length);
    length = GUINT32_FROM_LE(length);
    data += sizeof length;
    if (length > (gsize)(end - data))
      return NULL;
    if (wanted && ZSTD_decompressDCtx(self->context, self->planes + byte * n_rows, n_rows, data,
                                      length) != n_rows)
      return NULL;
    data += length;
  }
  return data;
}

gboolean tn_block_decode(TnBlockDecoder *self, const guint8 *data, gsize length, gint64 n_rows,
                         guint column_mask, TnBulkBlock *block) {
  static guint64 zeros[TN_BULK_BLOCK_ROWS];
  if (n_rows < 1 || n_rows > TN_BULK_BLOCK_ROWS || length == 0)
    return FALSE;
  block->n_rows = n_rows;
  const guint8 *end = data + length;
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS; column++) {
    guint header = data < end ? *data++ : 0;
    guint width = header & ~DIFFERENCES;
    gboolean wanted = width > 0 && (column_mask >> column & 1);
    if (wanted && self->columns[column] == NULL)
      self->columns[column] = g_new(guint64, TN_BULK_BLOCK_ROWS);
    guint64 *values = self->columns[column];
    data = width <= sizeof(guint64) ? read_planes(self, data, end, width, wanted, n_rows) : NULL;
    if (data == NULL)
      return FALSE;
    if (wanted && (header & DIFFERENCES))
      merge_planes(values, self->planes, n_rows, width, TRUE);
    else if (wanted)
      merge_planes(values, self->planes, n_rows, width, FALSE);
    block->columns[column] = wanted ? values : zeros;
  }
  return TRUE;
}
