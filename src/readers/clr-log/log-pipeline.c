#include "readers/clr-log/log-pipeline.h"

#include <glib/gi18n.h>

#define BATCH_BYTES ((gsize)384 << 10)
/* Enough to go on with while the store's encoders have the other core. */
#define N_BATCHES 5
#define MAX_LINE_BYTES ((gsize)1 << 30)

typedef struct {
  char *text;
  guint64 *words;
  guint64 *end;     /* NULL if the input has ended or failed */
  gsize long_bytes; /* the room for its last line */
  gboolean unterminated;
} Batch;

typedef struct {
  TnSource *source;
  GError *failure;
  GAsyncQueue *empty, *full;
  Batch batches[N_BATCHES];
} Pipeline;

/* The first whole lines, or else a last one that has no line feed. Empty at the end. */
static TnLogSpan peek_lines(TnSource *source, GError **error) {
  for (gsize partial = 0; partial <= MAX_LINE_BYTES;) {
    const guint8 *bytes;
    gsize length;
    if (!tn_source_peek(source, partial + 1, &bytes, &length, error))
      return (TnLogSpan){0};
    const char *text = (const char *)bytes;
    if (length <= partial)
      return (TnLogSpan){text, text + length};
    gsize short_end = MIN(MAX(BATCH_BYTES, partial), length);
    const char *last = memrchr(text + partial, '\n', short_end - partial);
    if (last == NULL)
      last = memchr(text + short_end, '\n', length - short_end);
    if (last != NULL)
      return (TnLogSpan){text, last + 1};
    partial = length;
  }
  tn_fail(error, TN_ERROR_LIMIT, _("a line is longer than the limit of 1 GiB"));
  return (TnLogSpan){0};
}

static gboolean fill(Pipeline *self, Batch *batch) {
  TnLogSpan lines = peek_lines(self->source, &self->failure);
  gsize length = lines.end - lines.start;
  batch->end = NULL;
  if (length == 0)
    return FALSE;
  gsize long_bytes = MAX(length, BATCH_BYTES) + 1;
  if (long_bytes != batch->long_bytes) {
    g_free(batch->text);
    g_free(batch->words);
    batch->text = g_malloc(long_bytes);
    batch->words = g_new(guint64, tn_log_count_max_words(BATCH_BYTES, long_bytes));
    batch->long_bytes = long_bytes;
  }
  memcpy(batch->text, lines.start, length);
  tn_source_consume(self->source, length);
  char last = batch->text[length - 1];
  batch->unterminated = last != '\n' && last != '\r';
  if (last != '\n')
    batch->text[length++] = '\n';
  batch->end = tn_log_tokenize((TnLogSpan){batch->text, batch->text + length}, batch->words);
  return TRUE;
}

static gpointer read_ahead(gpointer data) {
  Pipeline *self = data;
  for (gboolean more = TRUE; more;) {
    Batch *batch = g_async_queue_pop(self->empty);
    more = fill(self, batch);
    g_async_queue_push(self->full, batch);
  }
  return NULL;
}

static Batch *take_batch(Pipeline *self, GThread *reader, Batch *used) {
  if (reader == NULL) {
    fill(self, used);
    return used;
  }
  g_async_queue_push(self->empty, used);
  return g_async_queue_pop(self->full);
}

gboolean tn_log_pipeline_run(TnSource *source, TnLogApply apply, gpointer data, GError **error) {
  g_autoptr(GAsyncQueue) empty = g_async_queue_new();
  g_autoptr(GAsyncQueue) full = g_async_queue_new();
  Pipeline self = {source, NULL, empty, full};
  /* Reading a live source checkpoints its model, which has one thread only. */
  GThread *reader =
      tn_source_is_live(source) ? NULL : g_thread_try_new("tokenizer", read_ahead, &self, NULL);
  for (guint i = 1; reader != NULL && i < N_BATCHES; i++)
    g_async_queue_push(empty, &self.batches[i]);
  for (Batch *batch = self.batches; (batch = take_batch(&self, reader, batch))->end != NULL;)
    apply(batch->words, batch->end, batch->unterminated, data);
  if (reader != NULL)
    g_thread_join(reader);
  for (guint i = 0; i < N_BATCHES; i++) {
    g_free(self.batches[i].text);
    g_free(self.batches[i].words);
  }
  if (self.failure != NULL)
    g_propagate_error(error, self.failure);
  return self.failure == NULL;
}
