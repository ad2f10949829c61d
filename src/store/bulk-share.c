/* The calling thread fetches blocks, keeps its helpers supplied, and works on the rest itself. */
#include "store/block.h"
#include "store/recording-private.h"

#define WAITING_BLOCKS_A_HELPER 4
#define ROWS_BEFORE_HELP ((guint64)2 * TN_BULK_BLOCK_ROWS)

typedef struct {
  gint64 n_rows;
  gsize length;
  guint8 bytes[];
} Copy;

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
  GAsyncQueue *waiting; /* of Copy; the share itself tells a helper to stop */
  Worker workers[TN_BULK_MAX_WORKERS];
  guint n_helpers, max_helpers;
  guint64 n_rows;
  gboolean damaged;
};

static void work_on(Worker *worker, gint64 n_rows, const guint8 *bytes, gsize length) {
  Share *share = worker->share;
  if (worker->decoder == NULL)
    worker->decoder = tn_block_decoder_new();
  if (!tn_block_open(worker->decoder, bytes, length, n_rows) ||
      !share->work(worker->decoder, worker - share->workers, share->data))
    g_atomic_int_set(&share->damaged, TRUE);
}

/* Works until it is told to stop. */
static gpointer help(gpointer data) {
  Worker *worker = data;
  for (Copy *copy; (copy = g_async_queue_pop(worker->share->waiting)) != (Copy *)worker->share;) {
    work_on(worker, copy->n_rows, copy->bytes, copy->length);
    g_free(copy);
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

static gboolean take_block(gint64 n_rows, const guint8 *bytes, gsize length, gpointer data,
                           GError **error) {
  Share *self = data;
  if (self->n_rows >= ROWS_BEFORE_HELP && self->n_helpers < self->max_helpers)
    add_helper(self);
  self->n_rows += CLAMP(n_rows, 0, TN_BULK_BLOCK_ROWS);
  if (length > 0 && self->n_helpers > 0 &&
      g_async_queue_length(self->waiting) < (int)self->n_helpers * WAITING_BLOCKS_A_HELPER) {
    Copy *copy = g_malloc(sizeof *copy + length);
    *copy = (Copy){n_rows, length};
    memcpy(copy->bytes, bytes, length);
    g_async_queue_push(self->waiting, copy);
  } else {
    work_on(&self->workers[0], n_rows, bytes, length);
  }
  return !g_atomic_int_get(&self->damaged) || tn_recording_fail_damaged(self->recording, error);
}

gboolean tn_bulk_share(TnRecording *recording, const TnBulkTable *table, guint part,
                       const TnTickRange *range, guint max_workers, TnBlockWork work, gpointer data,
                       GCancellable *cancellable, GError **error) {
  Share self = {recording, work,
                data,      g_async_queue_new(),
                {{&self}}, .max_helpers = MIN(g_get_num_processors(), max_workers) - 1};
  gboolean fetched =
      tn_bulk_fetch(recording, table, part, range, take_block, &self, cancellable, error);
  for (guint i = 0; i <= self.n_helpers; i++)
    g_async_queue_push(self.waiting, &self);
  help(&self.workers[0]);
  for (Worker *worker = self.workers; worker <= self.workers + self.n_helpers; worker++) {
    g_clear_pointer(&worker->thread, g_thread_join);
    g_clear_pointer(&worker->decoder, tn_block_decoder_free);
  }
  g_async_queue_unref(self.waiting);
  return fetched && (!self.damaged || tn_recording_fail_damaged(recording, error));
}
