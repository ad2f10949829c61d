#include "store/block.h"
#include "store/recording-private.h"

#define SETTLED_BLOCKS                                                                             \
  " FROM bulk_blocks WHERE process = ?1 AND provisional = 0 AND name = ?2 AND part = ?3"           \
  " AND id <= ?4 ORDER BY id"

typedef struct {
  TnRecording *recording;
  TnBlockDecoder *decoder;
  TnBulkBlock block;
  guint column_mask;
  TnBulkVisit visit;
  gpointer data;
} Scan;

static gboolean visit_block(Scan *scan, gint64 n_rows, const guint8 *bytes, gsize length,
                            GError **error) {
  scan->block.first_row += scan->block.n_rows;
  if (!tn_block_decode(scan->decoder, bytes, length, n_rows, scan->column_mask, &scan->block))
    return tn_recording_fail_damaged(scan->recording, error);
  return scan->visit(&scan->block, scan->data, error);
}

static gboolean visit_row(sqlite3_stmt *row, gpointer data, GError **error) {
  const guint8 *bytes = sqlite3_column_blob(row, 1);
  return visit_block(data, sqlite3_column_int64(row, 0), bytes, sqlite3_column_bytes(row, 1),
                     error);
}

static gboolean is_of(const TnProvisionalBlock *block, const TnBulkTable *table, guint part) {
  return block->part == part && g_str_equal(block->name, table->name);
}

gboolean tn_bulk_scan(TnRecording *recording, const TnBulkTable *table, guint part,
                      guint column_mask, TnBulkVisit visit, gpointer data,
                      GCancellable *cancellable, GError **error) {
  g_autoptr(TnBlockDecoder) decoder = tn_block_decoder_new();
  Scan scan = {recording, decoder, {0}, column_mask, visit, data};
  if (!tn_recording_select(recording, visit_row, &scan, cancellable, error,
                           "SELECT n_rows, data" SETTLED_BLOCKS, "sil", table->name, part,
                           recording->last_block))
    return FALSE;
  for (guint i = 0; i < recording->provisional_blocks->len; i++) {
    TnProvisionalBlock *block =
        &g_array_index(recording->provisional_blocks, TnProvisionalBlock, i);
    if (is_of(block, table, part) &&
        !visit_block(&scan, block->n_rows, block->bytes, block->length, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean count_block(sqlite3_stmt *row, gpointer data, GError **error) {
  *(guint64 *)data += CLAMP(sqlite3_column_int64(row, 0), 0, TN_BULK_BLOCK_ROWS);
  return TRUE;
}

gboolean tn_bulk_count_rows(TnRecording *recording, const TnBulkTable *table, guint part,
                            guint64 *out_rows, GError **error) {
  *out_rows = 0;
  for (guint i = 0; i < recording->provisional_blocks->len; i++) {
    TnProvisionalBlock *block =
        &g_array_index(recording->provisional_blocks, TnProvisionalBlock, i);
    if (is_of(block, table, part))
      *out_rows += CLAMP(block->n_rows, 0, TN_BULK_BLOCK_ROWS);
  }
  return tn_recording_select(recording, count_block, out_rows, NULL, error,
                             "SELECT n_rows" SETTLED_BLOCKS, "sil", table->name, part,
                             recording->last_block);
}
