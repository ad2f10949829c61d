/* The calling thread fetches blocks, keeps its helpers supplied, and works on the rest itself. */
#include "store/block.h"
#include "store/recording-private.h"

#define WAITING_BLOCKS_A_HELPER 4
#define ROWS_BEFORE_HELP ((guint64)2 * TN_BULK_BLOCK_ROWS)

typedef struct Share Share;

typedef struct {
  Share *share;
  TnBlockDecoder *decoder;
  GThread *thread;
} Worker;

struct Share {
  TnRecording *recording;
  TnBlockWork work;
  gpointer data;
  GCancellable *cancellable;
  GAsyncQueue *waiting; /* of TnBlockBytes; the share itself tells a helper to stop */
  Worker workers[TN_BULK_MAX_WORKERS];
  guint n_helpers, max_helpers;
  guint64 n_rows;
  gboolean damaged;
};

static void work_on(Worker *worker, const TnBlockBytes *block) {
  Share *share = worker->share;
  if (worker->decoder == NULL)
    worker->decoder = tn_block_decoder_new();
  if (block->is_unpacked)
    tn_block_open_unpacked(worker->decoder, block->bytes, block->length, block->n_rows);
  if (!(block->is_unpacked ||
        tn_block_open(worker->decoder, block->bytes, block->length, block->n_rows)) ||
      !share->work(worker->decoder, worker - share->workers, share->data))
    g_atomic_int_set(&share->damaged, TRUE);
}

/* Works until it is told to stop. */
static gpointer help(gpointer data) {
  Worker *worker = data;
  Share *share = worker->share;
  for (TnBlockBytes *block; (block = g_async_queue_pop(share->waiting)) != (gpointer)share;) {
    if (!g_cancellable_is_cancelled(share->cancellable))
      work_on(worker, block);
    if (!block->is_unpacked)
      g_free(block);
  }
  return NULL;
}

static void add_helper(Share *self) {
  Worker *worker = &self->workers[self->n_helpers + 1];
  *worker = (Worker){self};
  worker->thread = g_thread_try_new("scanner", help, worker, NULL);
  if (worker->thread != NULL)
    self->n_helpers++;
  else
    self->max_helpers = self->n_helpers;
}

static void count_rows(Share *self, gint64 n_rows) {
  if (self->n_rows >= ROWS_BEFORE_HELP && self->n_helpers < self->max_helpers)
    add_helper(self);
  self->n_rows += CLAMP(n_rows, 0, TN_BULK_BLOCK_ROWS);
}

static void offer_unpacked(Share *self, const TnUnpacked *unpacked, const TnTickRange *range) {
  for (guint i = 0; i < unpacked->blocks->len; i++) {
    TnUnpackedBlock *block = &g_array_index(unpacked->blocks, TnUnpackedBlock, i);
    if (block->max_tick < range->start || block->min_tick >= range->end ||
        block->max_end_tick < range->min_end)
      continue;
    count_rows(self, block->block.n_rows);
    g_async_queue_push(self->waiting, &block->block);
  }
}

static gboolean take_block(gint64 n_rows, const guint8 *bytes, gsize length, gpointer data,
                           GError **error) {
  Share *self = data;
  count_rows(self, n_rows);
  if (length > 0 && self->n_helpers > 0 &&
      g_async_queue_length(self->waiting) < (int)self->n_helpers * WAITING_BLOCKS_A_HELPER) {
    TnBlockBytes *copy = g_malloc(sizeof *copy + length);
    *copy = (TnBlockBytes){n_rows, memcpy(copy + 1, bytes, length), length};
    g_async_queue_push(self->waiting, copy);
  } else {
    work_on(&self->workers[0], &(TnBlockBytes){n_rows, bytes, length});
  }
  return !g_atomic_int_get(&self->damaged) || tn_recording_fail_damaged(self->recording, error);
}

gboolean tn_bulk_share(TnRecording *recording, const TnBulkTable *table, guint part,
                       const TnTickRange *range, guint max_workers, TnBlockWork work, gpointer data,
                       GCancellable *cancellable, GError **error) {
  Share self = {recording,
                work,
                data,
                cancellable,
                g_async_queue_new(),
                {{&self}},
                .max_helpers = MIN(g_get_num_processors(), max_workers) - 1};
  const TnUnpacked *unpacked = tn_recording_get_unpacked(recording, table, part);
  if (unpacked != NULL)
    offer_unpacked(&self, unpacked, range);
  gboolean fetched = unpacked != NULL || tn_bulk_fetch(recording, table, part, range, take_block,
                                                       &self, cancellable, error);
  for (guint i = 0; i <= self.n_helpers; i++)
    g_async_queue_push(self.waiting, &self);
  help(&self.workers[0]);
  for (Worker *worker = self.workers; worker <= self.workers + self.n_helpers; worker++) {
    g_clear_pointer(&worker->thread, g_thread_join);
    g_clear_pointer(&worker->decoder, tn_block_decoder_free);
  }
  g_async_queue_unref(self.waiting);
  return fetched && !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         (!self.damaged || tn_recording_fail_damaged(recording, error));
}
