#include "store/block.h"

#include <zstd.h>

typedef struct {
  guint header;
  guint n_values;
  const guint8 *frames; /* in the block; their lengths have been checked */
  const guint8 *planes; /* one after another, as many as a value has bytes */
  guint8 *buffer;       /* for the planes */
  guint64 *values;
  guint16 *ends;
} Column;

struct TnBlockDecoder {
  ZSTD_DCtx *context;
  guint16 n_rows;
  gboolean is_unpacked;
  Column columns[TN_BULK_MAX_COLUMNS];
};

static guint64 zeros[TN_BULK_BLOCK_ROWS];

G_ALWAYS_INLINE static inline void merge_width(guint64 *restrict values,
                                               const guint8 *restrict planes, gsize stride,
                                               gsize n_rows, guint width, gboolean differences) {
  guint64 sum = 0;
  for (gsize row = 0; row < n_rows; row++) {
    guint64 value = 0;
#pragma GCC unroll 8
    for (gsize byte = 0; byte < width; byte++)
      value |= (guint64)planes[byte * stride + row] << 8 * byte;
    sum += (value >> 1) ^ (0 - (value & 1));
    values[row] = differences ? sum : value;
  }
}

/* Each common width gets a loop of its own, which writes a value once. */
G_ALWAYS_INLINE static inline void merge_planes(guint64 *values, const guint8 *planes, gsize stride,
                                                gsize n_rows, guint width, gboolean differences) {
  if (width == 1)
    merge_width(values, planes, stride, n_rows, 1, differences);
  else if (width == 2)
    merge_width(values, planes, stride, n_rows, 2, differences);
  else if (width == 3)
    merge_width(values, planes, stride, n_rows, 3, differences);
  else if (width == 4)
    merge_width(values, planes, stride, n_rows, 4, differences);
  else if (width == 6) /* an address */
    merge_width(values, planes, stride, n_rows, 6, differences);
  else
    merge_width(values, planes, stride, n_rows, width, differences);
}

TnBlockDecoder *tn_block_decoder_new(void) {
  TnBlockDecoder *self = g_new0(TnBlockDecoder, 1);
  self->context = ZSTD_createDCtx();
  return self;
}

void tn_block_decoder_free(TnBlockDecoder *self) {
  ZSTD_freeDCtx(self->context);
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS; column++) {
    g_free(self->columns[column].buffer);
    g_free(self->columns[column].values);
    g_free(self->columns[column].ends);
  }
  g_free(self);
}

static guint32 read_length(const guint8 *data) {
  guint32 length;
  memcpy(&length, data, sizeof length);
  return GUINT32_FROM_LE(length);
}

static guint count_planes(const Column *column) {
  return (column->header & TN_BLOCK_WIDTH) + (column->header & TN_BLOCK_RUNS ? 2 : 0);
}

/* Returns where the next column starts, or NULL. */
static const guint8 *locate_column(const TnBlockDecoder *self, Column *column, const guint8 *data,
                                   const guint8 *end) {
  column->header = data < end ? *data++ : 0;
  column->n_values = self->n_rows;
  if ((column->header & TN_BLOCK_WIDTH) > sizeof(guint64))
    return NULL;
  if (column->header & TN_BLOCK_RUNS) {
    if ((gsize)(end - data) < sizeof(guint32) || read_length(data) - 1 >= self->n_rows)
      return NULL;
    column->n_values = read_length(data);
    data += sizeof(guint32);
  }
  column->frames = data;
  if (self->is_unpacked)
    return data + (gsize)count_planes(column) * column->n_values;
  for (guint n_planes = count_planes(column); n_planes > 0; n_planes--) {
    if ((gsize)(end - data) < sizeof(guint32) ||
        read_length(data) > (gsize)(end - data) - sizeof(guint32))
      return NULL;
    data += sizeof(guint32) + read_length(data);
  }
  return data;
}

static gboolean locate_columns(TnBlockDecoder *self, const guint8 *data, gsize length) {
  const guint8 *end = data + length;
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS && data != NULL; column++)
    data = locate_column(self, &self->columns[column], data, end);
  return data != NULL;
}

gboolean tn_block_open(TnBlockDecoder *self, const guint8 *data, gsize length, gint64 n_rows) {
  if (n_rows < 1 || n_rows > TN_BULK_BLOCK_ROWS || length == 0)
    return FALSE;
  self->n_rows = n_rows;
  self->is_unpacked = FALSE;
  return locate_columns(self, data, length);
}

void tn_block_open_unpacked(TnBlockDecoder *self, const guint8 *data, gsize length, guint n_rows) {
  self->n_rows = n_rows;
  self->is_unpacked = TRUE;
  locate_columns(self, data, length);
}

guint tn_block_get_n_rows(const TnBlockDecoder *self) {
  return self->n_rows;
}

gboolean tn_block_is_zero(const TnBlockDecoder *self, guint column) {
  return (self->columns[column].header & TN_BLOCK_WIDTH) == 0;
}

/* These two return what follows the frames, or NULL. */
static const guint8 *unpack_planes(TnBlockDecoder *self, const guint8 *frames, guint n_planes,
                                   gsize n, guint8 *out) {
  for (guint plane = 0; plane < n_planes; plane++) {
    if (ZSTD_decompressDCtx(self->context, out + plane * n, n, frames + sizeof(guint32),
                            read_length(frames)) != n)
      return NULL;
    frames += sizeof(guint32) + read_length(frames);
  }
  return frames;
}

static const guint8 *read_planes(TnBlockDecoder *self, Column *column, const guint8 *frames,
                                 guint n_planes) {
  column->planes = self->is_unpacked ? frames : column->buffer;
  return self->is_unpacked
             ? frames + (gsize)n_planes * column->n_values
             : unpack_planes(self, frames, n_planes, column->n_values, column->buffer);
}

gsize tn_block_unpack(TnBlockDecoder *self, guint8 *out, gsize room) {
  gsize length = 0;
  for (const Column *column = self->columns; column < self->columns + TN_BULK_MAX_COLUMNS;
       column++) {
    gsize n_bytes = (gsize)count_planes(column) * column->n_values;
    if (length + 1 + sizeof(guint32) + n_bytes > room)
      return 0;
    out[length++] = column->header;
    if (column->header & TN_BLOCK_RUNS) {
      memcpy(out + length, column->frames - sizeof(guint32), sizeof(guint32));
      length += sizeof(guint32);
    }
    if (unpack_planes(self, column->frames, count_planes(column), column->n_values, out + length) ==
        NULL)
      return 0;
    length += n_bytes;
  }
  return length;
}

static const guint8 *read_ends(TnBlockDecoder *self, Column *column) {
  const guint8 *rest = read_planes(self, column, column->frames, 2);
  guint end = 0;
  for (guint run = 0; rest != NULL && run < column->n_values; run++) {
    guint length = column->planes[run] | column->planes[column->n_values + run] << 8;
    if (length == 0)
      return NULL;
    column->ends[run] = end += length;
  }
  return end == self->n_rows ? rest : NULL;
}

static gboolean decompress(TnBlockDecoder *self, Column *column) {
  if (column->values == NULL) {
    column->buffer = g_malloc(sizeof(guint64) * TN_BULK_BLOCK_ROWS);
    column->values = g_new(guint64, TN_BULK_BLOCK_ROWS);
    column->ends = g_new(guint16, TN_BULK_BLOCK_ROWS);
  }
  const guint8 *frames = column->header & TN_BLOCK_RUNS ? read_ends(self, column) : column->frames;
  return frames != NULL &&
         read_planes(self, column, frames, column->header & TN_BLOCK_WIDTH) != NULL;
}

/* `first` is 0 if the column has differences. */
static void merge_values(Column *column, gsize first, gsize n) {
  guint width = column->header & TN_BLOCK_WIDTH;
  if (column->header & TN_BLOCK_DIFFERENCES)
    merge_planes(column->values, column->planes, column->n_values, n, width, TRUE);
  else
    merge_planes(column->values, column->planes + first, column->n_values, n, width, FALSE);
}

/* From the last, so that no value is overwritten before its turn. */
static void spread_runs(guint64 *values, const guint16 *ends, guint n_runs) {
  while (n_runs-- > 0) {
    guint64 value = values[n_runs];
    for (gsize row = n_runs > 0 ? ends[n_runs - 1] : 0, end = ends[n_runs]; row < end; row++)
      values[row] = value;
  }
}

static void find_runs(guint64 *values, guint16 *ends, guint n_rows) {
  guint run = 0;
  guint64 previous = values[0];
  for (guint row = 1; row < n_rows; row++) {
    guint64 value = values[row];
    ends[run] = row;
    run += value != previous;
    values[run] = previous = value;
  }
  ends[run] = n_rows;
}

/* Otherwise a row's value depends on those before it. */
static gboolean has_lone_values(const Column *column) {
  return !(column->header & (TN_BLOCK_RUNS | TN_BLOCK_DIFFERENCES));
}

gboolean tn_block_read_column(TnBlockDecoder *self, guint number) {
  Column *column = &self->columns[number];
  if (tn_block_is_zero(self, number))
    return TRUE;
  if (!decompress(self, column))
    return FALSE;
  if (!has_lone_values(column))
    merge_values(column, 0, column->n_values);
  if (column->header & TN_BLOCK_RUNS)
    spread_runs(column->values, column->ends, column->n_values);
  return TRUE;
}

const guint64 *tn_block_get_rows(TnBlockDecoder *self, guint number, guint first, guint n_rows) {
  Column *column = &self->columns[number];
  if (tn_block_is_zero(self, number))
    return zeros;
  if (!has_lone_values(column))
    return column->values + first;
  merge_values(column, first, n_rows);
  return column->values;
}

gboolean tn_block_read_runs(TnBlockDecoder *self, guint number, TnColumnRuns *out_runs) {
  Column *column = &self->columns[number];
  if (tn_block_is_zero(self, number)) {
    *out_runs = (TnColumnRuns){zeros, &self->n_rows};
    return TRUE;
  }
  if (!decompress(self, column))
    return FALSE;
  merge_values(column, 0, column->n_values);
  if (!(column->header & TN_BLOCK_RUNS))
    find_runs(column->values, column->ends, self->n_rows);
  *out_runs = (TnColumnRuns){column->values, column->ends};
  return TRUE;
}

gboolean tn_block_decode(TnBlockDecoder *self, const guint8 *data, gsize length, gint64 n_rows,
                         guint column_mask, TnBulkBlock *block) {
  if (!tn_block_open(self, data, length, n_rows))
    return FALSE;
  block->n_rows = n_rows;
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS; column++) {
    gboolean wanted = column_mask >> column & 1;
    if (wanted && !tn_block_read_column(self, column))
      return FALSE;
    block->columns[column] = wanted ? tn_block_get_rows(self, column, 0, n_rows) : zeros;
  }
  return TRUE;
}
