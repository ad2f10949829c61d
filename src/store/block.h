/* The bytes of a bulk table's block. Each column in turn has a byte that gives its width, from 0 to
 * 8, plus 0x80 if it holds zigzag differences. Then, for each byte of the width from the lowest,
 * comes a plane: a 32-bit little-endian length and a zstd frame of that byte of every value.
 * Splitting values so lets each frame's entropy coder fit one kind of byte.
 *
 * With 0x40 in its first byte, a column has one value for each run of equal rows. Their planes come
 * after the number of runs, in 32 bits, and two planes of the runs' lengths. */
#pragma once

#include "store/bulk.h"

/* What a column's earlier blocks showed of its planes. Starts zeroed. */
typedef struct {
  guint n_blocks;
  guint patternless; /* a bit for each plane in which looking for repeats gained nothing */
} TnColumnHabits;

/* Overwrites `values`. `habits`, which may be NULL, make both writing and reading quicker over many
 * blocks of one column. */
void tn_block_encode_column(GByteArray *block, guint64 *values, guint n_rows, gboolean differences,
                            TnColumnHabits *habits);

TnBlockDecoder *tn_block_decoder_new(void);
void tn_block_decoder_free(TnBlockDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBlockDecoder, tn_block_decoder_free)

/* Fills the block's `n_rows` and `columns`, which last until the next call. FALSE if damaged. */
gboolean tn_block_decode(TnBlockDecoder *self, const guint8 *data, gsize length, gint64 n_rows,
                         guint column_mask, TnBulkBlock *block);

/* The same in steps, for a reader that may not need all. `data` must last until the last step. */
gboolean tn_block_open(TnBlockDecoder *self, const guint8 *data, gsize length, gint64 n_rows);
/* Writes the open block with its planes decompressed, and returns the length; 0 if it is damaged or
 * does not fit. That form is never stored. */
gsize tn_block_unpack(TnBlockDecoder *self, guint8 *out, gsize room);
void tn_block_open_unpacked(TnBlockDecoder *self, const guint8 *data, gsize length, guint n_rows);
guint tn_block_get_n_rows(const TnBlockDecoder *self);
gboolean tn_block_is_zero(const TnBlockDecoder *self, guint column);

/* Readies a column for tn_block_get_rows. FALSE if damaged. */
gboolean tn_block_read_column(TnBlockDecoder *self, guint number);
/* The values last until the next call for this column. A few at a time stay in the nearest cache.
 */
const guint64 *tn_block_get_rows(TnBlockDecoder *self, guint number, guint first, guint n_rows);

/* Run i has `values[i]`, and stops before row `ends[i]`. The ends rise, to the number of rows. */
typedef struct {
  const guint64 *values;
  const guint16 *ends;
} TnColumnRuns;

/* In place of tn_block_read_column. FALSE if damaged. */
gboolean tn_block_read_runs(TnBlockDecoder *self, guint number, TnColumnRuns *out_runs);

/* Gives the first run's value, and drops that run if it stops before row `end`. */
static inline guint64 tn_column_runs_take(TnColumnRuns *self, guint end) {
  guint64 value = *self->values;
  gsize step = *self->ends == end;
  self->values += step;
  self->ends += step;
  return value;
}

/* In a column's first byte. */
enum { TN_BLOCK_WIDTH = 0x3f, TN_BLOCK_RUNS = 0x40, TN_BLOCK_DIFFERENCES = 0x80 };
