/* The bytes of a bulk table's block. Each column in turn has a byte that gives its width, from 0 to
 * 8, plus 0x80 if it holds zigzag differences. Then, for each byte of the width from the lowest,
 * come a 32-bit little-endian length and a zstd frame of that byte of every row. Splitting values
 * so lets each frame's entropy coder fit one kind of byte. */
#pragma once

#include "store/bulk.h"

/* Overwrites `values`. */
void tn_block_encode_column(GByteArray *block, guint64 *values, guint n_rows, gboolean differences);

typedef struct TnBlockDecoder TnBlockDecoder;

TnBlockDecoder *tn_block_decoder_new(void);
void tn_block_decoder_free(TnBlockDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBlockDecoder, tn_block_decoder_free)

/* Fills the block's `n_rows` and `columns`, which last until the next call. FALSE if damaged. */
gboolean tn_block_decode(TnBlockDecoder *self, const guint8 *data, gsize length, gint64 n_rows,
                         guint column_mask, TnBulkBlock *block);
