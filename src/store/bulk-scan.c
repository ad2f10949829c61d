#include "store/block.h"
#include "store/recording-private.h"

#define N_JOBS 3

typedef struct {
  guint column_mask;
  TnTickRange range;
  int range_column; /* if not -1, it is decoded first, to see whether the rest are needed */
} Request;

/* One block on its way from the file to the visitor. */
typedef struct {
  const Request *request;
  TnBlockDecoder *decoder;
  GByteArray *bytes;
  gint64 n_rows;
  TnBulkBlock block;
  gboolean pending, damaged, skipped;
  GAsyncQueue *done; /* while another thread decodes it */
} Job;

/* Other threads decode full blocks while an earlier one is visited. */
typedef struct {
  TnRecording *recording;
  TnBulkVisit visit;
  gpointer data;
  guint64 n_rows_visited;
  Job jobs[N_JOBS];
  guint n_blocks;
} Scan;

static gboolean has_value_in_range(const TnBulkBlock *block, const Request *request) {
  const guint64 *values = block->columns[request->range_column];
  for (guint row = 0; row < block->n_rows; row++)
    if (values[row] >= request->range.start && values[row] < request->range.end)
      return TRUE;
  return FALSE;
}

static gboolean decode_columns(Job *job, guint column_mask) {
  job->damaged = !tn_block_decode(job->decoder, job->bytes->data, job->bytes->len, job->n_rows,
                                  column_mask, &job->block);
  return !job->damaged;
}

static void decode(gpointer data, gpointer unused) {
  Job *job = data;
  const Request *request = job->request;
  guint first_mask = request->range_column >= 0 ? 1U << request->range_column : 0;
  job->skipped = first_mask != 0 &&
                 (!decode_columns(job, first_mask) || !has_value_in_range(&job->block, request));
  const guint64 *first = job->block.columns[MAX(request->range_column, 0)];
  if (!job->skipped && decode_columns(job, request->column_mask & ~first_mask) && first_mask != 0)
    job->block.columns[request->range_column] = first;
  if (job->done != NULL)
    g_async_queue_push(job->done, job);
}

/* It has its threads from the start: a job would wait for good in one that can start none. */
static gpointer new_pool(gpointer unused) {
  return g_thread_pool_new(decode, NULL, (int)MIN(g_get_num_processors(), 2 * N_JOBS), TRUE, NULL);
}

static void await_job(Job *job) {
  if (job->done != NULL)
    g_async_queue_pop(job->done);
  g_clear_pointer(&job->done, g_async_queue_unref);
}

static gboolean finish_job(Scan *scan, Job *job, GError **error) {
  if (!job->pending)
    return TRUE;
  job->pending = FALSE;
  await_job(job);
  if (job->damaged)
    return tn_recording_fail_damaged(scan->recording, error);
  job->block.first_row = scan->n_rows_visited;
  scan->n_rows_visited += job->block.n_rows;
  return job->skipped || scan->visit(&job->block, scan->data, error);
}

static gboolean add_block(gint64 n_rows, const guint8 *bytes, gsize length, gpointer data,
                          GError **error) {
  Scan *scan = data;
  static GOnce pool = G_ONCE_INIT;
  Job *job = &scan->jobs[scan->n_blocks++ % N_JOBS];
  if (job->decoder == NULL) {
    job->decoder = tn_block_decoder_new();
    job->bytes = g_byte_array_new();
  }
  g_byte_array_append(g_byte_array_set_size(job->bytes, 0), bytes, length);
  job->n_rows = n_rows;
  job->pending = TRUE;
  if (n_rows == TN_BULK_BLOCK_ROWS && scan->n_blocks > 1 && g_once(&pool, new_pool, NULL) != NULL &&
      g_thread_pool_get_num_threads(pool.retval) > 0) {
    job->done = g_async_queue_new();
    g_thread_pool_push(pool.retval, job, NULL);
  } else {
    decode(job, NULL);
  }
  return finish_job(scan, &scan->jobs[scan->n_blocks % N_JOBS], error);
}

static void clear_scan(Scan *scan) {
  for (Job *job = scan->jobs; job < scan->jobs + G_N_ELEMENTS(scan->jobs); job++) {
    await_job(job);
    g_clear_pointer(&job->decoder, tn_block_decoder_free);
    g_clear_pointer(&job->bytes, g_byte_array_unref);
  }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, clear_scan)

static gboolean is_of(const TnProvisionalBlock *block, const TnBulkTable *table, guint part) {
  return block->part == part && g_str_equal(block->name, table->name);
}

typedef struct {
  TnStoredBlockVisit visit;
  gpointer data;
} Fetch;

static gboolean fetch_row(sqlite3_stmt *row, gpointer data, GError **error) {
  const Fetch *fetch = data;
  const guint8 *bytes = sqlite3_column_blob(row, 1);
  return fetch->visit(sqlite3_column_int64(row, 0), bytes, sqlite3_column_bytes(row, 1),
                      fetch->data, error);
}

gboolean tn_bulk_fetch(TnRecording *recording, const TnBulkTable *table, guint part,
                       const TnTickRange *range, TnStoredBlockVisit visit, gpointer data,
                       GCancellable *cancellable, GError **error) {
  if (!tn_recording_select(recording, fetch_row, &(Fetch){visit, data}, cancellable, error,
                           "SELECT n_rows, data" TN_SETTLED_BLOCKS " AND part = ?4"
                           " AND ifnull(max_tick >= ?5 AND min_tick < ?6, 1)"
                           " AND ifnull(max_end_tick >= ?7, 1) ORDER BY id",
                           "slilll", table->name, recording->last_block, part, (gint64)range->start,
                           (gint64)range->end, (gint64)range->min_end))
    return FALSE;
  for (guint i = 0; i < recording->provisional_blocks->len; i++) {
    TnProvisionalBlock *block =
        &g_array_index(recording->provisional_blocks, TnProvisionalBlock, i);
    if (is_of(block, table, part) &&
        !visit(block->n_rows, block->bytes, block->length, data, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean scan_blocks(TnRecording *recording, const TnBulkTable *table, guint part,
                            const Request *request, TnBulkVisit visit, gpointer data,
                            GCancellable *cancellable, GError **error) {
  g_auto(Scan) scan = {recording, visit, data, .jobs = {{request}, {request}, {request}}};
  if (!tn_bulk_fetch(recording, table, part, &request->range, add_block, &scan, cancellable, error))
    return FALSE;
  for (guint i = 1; i < N_JOBS; i++)
    if (!finish_job(&scan, &scan.jobs[(scan.n_blocks + i) % N_JOBS], error))
      return FALSE;
  return TRUE;
}

gboolean tn_bulk_scan(TnRecording *recording, const TnBulkTable *table, guint part,
                      guint column_mask, TnBulkVisit visit, gpointer data,
                      GCancellable *cancellable, GError **error) {
  return scan_blocks(recording, table, part, &(Request){column_mask, {0, G_MAXUINT32}, -1}, visit,
                     data, cancellable, error);
}

gboolean tn_bulk_scan_range(TnRecording *recording, const TnBulkTable *table, guint part,
                            const TnTickRange *range, TnBulkVisit visit, gpointer data,
                            GCancellable *cancellable, GError **error) {
  gboolean is_narrow = range->start > 0 || range->end < recording->outline.n_ticks;
  Request request = {TN_BULK_ALL_COLUMNS, *range,
                     is_narrow ? tn_bulk_table_find_column(table, "tick") : -1};
  return scan_blocks(recording, table, part, &request, visit, data, cancellable, error);
}

static gboolean add_part(sqlite3_stmt *row, gpointer parts, GError **error) {
  guint part = CLAMP(sqlite3_column_int64(row, 0), 0, G_MAXUINT);
  g_array_append_val(parts, part);
  return TRUE;
}

GArray *tn_bulk_list_parts(TnRecording *recording, const TnBulkTable *table, GError **error) {
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(guint));
  gboolean done = tn_recording_select(recording, add_part, parts, NULL, error,
                                      "SELECT DISTINCT part" TN_SETTLED_BLOCKS " ORDER BY part",
                                      "sl", table->name, recording->last_block);
  return done ? g_steal_pointer(&parts) : NULL;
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
                             "SELECT n_rows" TN_SETTLED_BLOCKS " AND part = ?4", "sli", table->name,
                             recording->last_block, part);
}
