#include <zstd.h>

#include "store/block.h"

#define COMPRESSION_LEVEL 1
#define MIN_MEAN_RUN_ROWS 8
#define MIN_ROWS_FOR_RUNS 256
#define BLOCKS_BETWEEN_TRIALS 16
#define MIN_ROWS_FOR_TRIAL 4096
/* ZSTD_c_literalCompressionMode, which has that name only when zstd is linked statically. */
#define COMPRESS_LITERALS ZSTD_c_experimentalParam5

typedef struct {
  ZSTD_CCtx *matching;
  ZSTD_CCtx *patternless; /* codes each byte alone, which is several times quicker to read */
  guint8 plane[TN_BULK_BLOCK_ROWS];
  guint64 lengths[TN_BULK_BLOCK_ROWS / MIN_MEAN_RUN_ROWS + 32];
} Encoder;

static void free_encoder(gpointer data) {
  Encoder *encoder = data;
  ZSTD_freeCCtx(encoder->matching);
  ZSTD_freeCCtx(encoder->patternless);
  g_free(encoder);
}

static ZSTD_CCtx *new_context(void) {
  ZSTD_CCtx *context = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
  ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
  return context;
}

static Encoder *get_thread_encoder(void) {
  static GPrivate key = G_PRIVATE_INIT(free_encoder);
  Encoder *encoder = g_private_get(&key);
  if (encoder == NULL) {
    encoder = g_new(Encoder, 1);
    encoder->matching = new_context();
    encoder->patternless = new_context();
    /* For the fastest strategy, this is how far to step between places where it seeks a repeat. */
    ZSTD_CCtx_setParameter(encoder->patternless, ZSTD_c_targetLength, TN_BULK_BLOCK_ROWS);
    ZSTD_CCtx_setParameter(encoder->patternless, COMPRESS_LITERALS, 1);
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

static void append_length(GByteArray *block, guint32 length) {
  length = GUINT32_TO_LE(length);
  g_byte_array_append(block, (const guint8 *)&length, sizeof length);
}

/* Returns the bytes appended. */
static guint append_plane(GByteArray *block, ZSTD_CCtx *context, const guint8 *plane, gsize n) {
  guint start = block->len;
  gsize room = ZSTD_compressBound(n);
  g_byte_array_set_size(block, start + sizeof(guint32) + room);
  gsize length = ZSTD_compress2(context, block->data + start + sizeof(guint32), room, plane, n);
  if (ZSTD_isError(length))
    g_error("zstd: %s", ZSTD_getErrorName(length)); /* only for lack of memory */
  append_length(g_byte_array_set_size(block, start), length);
  return g_byte_array_set_size(block, block->len + length)->len - start;
}

/* Tries both ways, and returns whether the patternless one was as good, to within a 16th. */
static gboolean append_better_plane(GByteArray *block, const Encoder *encoder, gsize n) {
  guint start = block->len, matched = append_plane(block, encoder->matching, encoder->plane, n);
  if (matched < n / 9) /* a byte alone takes at least a bit */
    return FALSE;
  guint plain = append_plane(block, encoder->patternless, encoder->plane, n);
  gboolean is_patternless = plain <= matched + matched / 16;
  g_byte_array_remove_range(block, is_patternless ? start : start + matched,
                            is_patternless ? matched : plain);
  return is_patternless;
}

static void append_planes(GByteArray *block, const guint64 *values, gsize n, guint width,
                          TnColumnHabits *habits) {
  Encoder *encoder = get_thread_encoder();
  gboolean has_habits = habits != NULL && n >= MIN_ROWS_FOR_TRIAL;
  /* Short tables are quick to read either way. */
  gboolean is_trial = has_habits && habits->n_blocks++ % BLOCKS_BETWEEN_TRIALS == 2;
  if (is_trial)
    habits->patternless = 0;
  for (guint byte = 0; byte < width; byte++) {
    extract_plane(encoder->plane, values, n, 8 * byte);
    if (is_trial)
      habits->patternless |= (guint)append_better_plane(block, encoder, n) << byte;
    else if (has_habits && (habits->patternless >> byte & 1))
      append_plane(block, encoder->patternless, encoder->plane, n);
    else
      append_plane(block, encoder->matching, encoder->plane, n);
  }
}

static guint64 merge_bits(const guint64 *values, gsize n, guint64 except) {
  guint64 bits = 0;
  for (gsize i = 0; i < n; i++)
    bits |= values[i] ^ except;
  return bits;
}

/* Leaves one value for each run, and returns their number; or 0 if there are too many. */
static guint gather_runs(guint64 *values, guint n_rows, guint64 *lengths) {
  enum { STEP = 16 };
  guint64 *ends = lengths;
  guint n_runs = 0;
  for (guint first = 1; first < n_rows; first += STEP) {
    if (first + STEP <= n_rows && merge_bits(values + first, STEP, values[first - 1]) == 0)
      continue;
    for (guint row = first; row < MIN(first + STEP, n_rows); row++) {
      ends[n_runs] = row;
      n_runs += values[row] != values[row - 1];
    }
    if (n_runs >= n_rows / MIN_MEAN_RUN_ROWS)
      return 0;
  }
  ends[n_runs++] = n_rows;
  for (guint run = 0, start = 0; run < n_runs; start += lengths[run++]) {
    values[run] = values[start];
    lengths[run] = ends[run] - start;
  }
  return n_runs;
}

void tn_block_encode_column(GByteArray *block, guint64 *values, guint n_rows, gboolean differences,
                            TnColumnHabits *habits) {
  guint64 *lengths = get_thread_encoder()->lengths;
  guint n_runs = n_rows >= MIN_ROWS_FOR_RUNS ? gather_runs(values, n_rows, lengths) : 0;
  guint n_values = n_runs > 0 ? n_runs : n_rows;
  if (differences)
    take_differences(values, n_values);
  guint64 all_bits = merge_bits(values, n_values, 0);
  guint width = all_bits == 0 ? 0 : (71 - __builtin_clzll(all_bits)) / 8;
  guint8 header = width | (differences ? TN_BLOCK_DIFFERENCES : 0) |
                  (width > 0 && n_runs > 0 ? TN_BLOCK_RUNS : 0);
  g_byte_array_append(block, &header, 1);
  if (header & TN_BLOCK_RUNS) {
    append_length(block, n_runs);
    append_planes(block, lengths, n_runs, 2, NULL);
  }
  append_planes(block, values, n_values, width, n_runs > 0 ? NULL : habits);
}
