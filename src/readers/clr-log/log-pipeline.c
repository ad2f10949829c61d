#include "readers/clr-log/log-pipeline.h"

#include <glib/gi18n.h>

#define BATCH_BYTES ((gsize)64 << 10)
#define N_BATCHES 8
#define MAX_LINE_BYTES ((gsize)1 << 30)

typedef struct {
  TnLogSpan lines;
  guint64 *words;
  guint64 *end;
  gsize capacity;
} Batch;

typedef struct {
  TnLogApply apply;
  gpointer data;
  GThreadPool *worker; /* of one thread, so that batches finish in order */
  GAsyncQueue *finished;
  Batch batches[N_BATCHES];
} Pipeline;

/* Moves the first whole lines of `rest` to the batch. */
static Batch *fill_batch(Batch *batch, TnLogSpan *rest) {
  gsize short_bytes = MIN((gsize)(rest->end - rest->start), BATCH_BYTES);
  const char *last = rest->start + short_bytes - 1;
  const char *end = (const char *)memchr(last, '\n', rest->end - last) + 1;
  gsize needed = tn_log_count_max_words(BATCH_BYTES, MAX(BATCH_BYTES, (gsize)(end - last)));
  if (needed != batch->capacity) {
    g_free(batch->words);
    batch->words = g_new(guint64, needed);
    batch->capacity = needed;
  }
  batch->lines = (TnLogSpan){rest->start, end};
  rest->start = end;
  return batch;
}

static Batch *tokenize(Batch *batch) {
  batch->end = tn_log_tokenize(batch->lines, batch->words);
  return batch;
}

static void work(gpointer batch, gpointer finished) {
  g_async_queue_push(finished, tokenize(batch));
}

static void queue_batch(Pipeline *self, Batch *batch, TnLogSpan *rest) {
  g_thread_pool_push(self->worker, fill_batch(batch, rest), NULL);
}

static void apply_lines(Pipeline *self, TnLogSpan rest, gboolean unterminated) {
  Batch *batch = fill_batch(&self->batches[0], &rest);
  guint n_queued = 0;
  while (n_queued + 1 < N_BATCHES && rest.start < rest.end)
    queue_batch(self, &self->batches[++n_queued], &rest);
  for (tokenize(batch);; n_queued--) {
    self->apply(batch->words, batch->end, unterminated, self->data);
    if (rest.start < rest.end) {
      queue_batch(self, batch, &rest);
      n_queued++;
    }
    if (n_queued == 0)
      return;
    batch = g_async_queue_pop(self->finished);
  }
}

static void apply_last_line(Pipeline *self, const char *text, gsize length) {
  g_autoptr(GString) line = g_string_append_c(g_string_new_len(text, length), '\n');
  apply_lines(self, (TnLogSpan){line->str, line->str + line->len}, text[length - 1] != '\r');
}

static gboolean read_lines(Pipeline *self, TnSource *source, GError **error) {
  gsize partial = 0; /* unread bytes that are known to hold no line feed */
  for (;;) {
    const guint8 *bytes;
    gsize length;
    if (!tn_source_peek(source, partial + 1, &bytes, &length, error))
      return FALSE;
    const char *text = (const char *)bytes;
    if (length <= partial) {
      if (length > 0)
        apply_last_line(self, text, length);
      tn_source_consume(source, length);
      return TRUE;
    }
    const char *last = memrchr(text + partial, '\n', length - partial);
    gsize whole = last != NULL ? last + 1 - text : 0;
    if (whole > 0)
      apply_lines(self, (TnLogSpan){text, text + whole}, FALSE);
    tn_source_consume(source, whole);
    partial = length - whole;
    if (partial > MAX_LINE_BYTES)
      return tn_fail(error, TN_ERROR_LIMIT, _("a line is longer than the limit of 1 GiB"));
  }
}

gboolean tn_log_pipeline_run(TnSource *source, TnLogApply apply, gpointer data, GError **error) {
  g_autoptr(GAsyncQueue) finished = g_async_queue_new();
  Pipeline self = {apply, data, g_thread_pool_new(work, finished, 1, TRUE, error), finished};
  if (self.worker == NULL)
    return FALSE;
  gboolean done = read_lines(&self, source, error);
  g_thread_pool_free(self.worker, FALSE, TRUE);
  for (guint i = 0; i < N_BATCHES; i++)
    g_free(self.batches[i].words);
  return done;
}
