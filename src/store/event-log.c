#include "store/event-log.h"

#include <zstd.h>

#define BLOCK_BYTES ((gsize)512 << 10)
#define MAX_PAYLOAD_BYTES ((gsize)16 << 20)
#define MAX_HEAD_BYTES 50

typedef struct {
  const TnEventKind *kind;
  guint64 count, stored_count;
} Tally;

typedef struct {
  TnEventLog *log;
  guint8 *bytes;
  gsize size, capacity;
  guint64 first_event;
  gint64 first_ns, last_ns;
} Block;

struct TnEventLog {
  TnStoreWriter *store;
  guint process;
  GArray *tallies; /* by kind */
  Block block;
  guint64 n_events;
  gint64 time_ns;
  GThread *packer; /* stores the block before while this one fills */
  Block packing;
};

TnEventLog *tn_event_log_new(TnStoreWriter *store, guint process) {
  TnEventLog *self = g_new0(TnEventLog, 1);
  self->store = store;
  self->process = process;
  self->tallies = g_array_new(FALSE, TRUE, sizeof(Tally));
  return self;
}

static gpointer store_block(gpointer data) {
  Block *block = data;
  gsize capacity = ZSTD_compressBound(block->size);
  g_autofree guint8 *packed = g_malloc(capacity);
  gsize size = ZSTD_compress(packed, capacity, block->bytes, block->size, 1);
  tn_store_write(block->log->store, "INSERT INTO event_blocks VALUES (?, ?, ?, ?, ?)", "illlb",
                 block->log->process, block->first_event, block->first_ns, block->last_ns, packed,
                 ZSTD_isError(size) ? (gsize)0 : size);
  block->size = 0;
  return NULL;
}

static void wait_for_packer(TnEventLog *self) {
  if (self->packer != NULL)
    g_thread_join(g_steal_pointer(&self->packer));
}

static void pass_block_on(TnEventLog *self) {
  wait_for_packer(self);
  Block spare = self->packing;
  self->packing = self->block;
  self->block = spare;
  self->packer = g_thread_try_new("events", store_block, &self->packing, NULL);
  if (self->packer == NULL)
    store_block(&self->packing);
}

void tn_event_log_append(TnEventLog *self, const TnEventKind *kind, gint64 time_ns,
                         TnThreadId thread, TnStackId stack, const guint8 *payload, gsize size) {
  if (kind->id >= self->tallies->len)
    g_array_set_size(self->tallies, kind->id + 1);
  Tally *tally = &g_array_index(self->tallies, Tally, kind->id);
  tally->kind = kind;
  tally->count++;

  Block *block = &self->block;
  size = MIN(size, MAX_PAYLOAD_BYTES);
  self->time_ns = MAX(self->time_ns, time_ns);
  if (block->size == 0)
    *block = (Block){self,          block->bytes, 0, block->capacity, self->n_events,
                     self->time_ns, self->time_ns};
  if (block->capacity - block->size < size + MAX_HEAD_BYTES) {
    block->capacity = 2 * (block->size + size + MAX_HEAD_BYTES);
    block->bytes = g_realloc(block->bytes, block->capacity);
  }
  guint8 *out = tn_put_varint(block->bytes + block->size, kind->id);
  out = tn_put_varint(out, self->time_ns - block->last_ns);
  out = tn_put_varint(tn_put_varint(tn_put_varint(out, thread), stack), size);
  if (size > 0)
    memcpy(out, payload, size);
  block->size = out + size - block->bytes;
  block->last_ns = self->time_ns;
  self->n_events++;
  if (block->size >= BLOCK_BYTES)
    pass_block_on(self);
}

void tn_event_log_flush(TnEventLog *self) {
  wait_for_packer(self);
  if (self->block.size > 0)
    store_block(&self->block);
  for (guint id = 0; id < self->tallies->len; id++) {
    Tally *tally = &g_array_index(self->tallies, Tally, id);
    const TnEventKind *kind = tally->kind;
    if (tally->count != tally->stored_count)
      tn_store_write(self->store,
                     "INSERT OR REPLACE INTO event_kinds VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     "iissiiisl", self->process, id, kind->provider, kind->name, kind->event_id,
                     kind->version, kind->pointer_size, kind->layout, tally->count);
    tally->stored_count = tally->count;
  }
}

void tn_event_log_free(TnEventLog *self) {
  tn_event_log_flush(self);
  g_array_unref(self->tallies);
  g_free(self->block.bytes);
  g_free(self->packing.bytes);
  g_free(self);
}

void tn_event_block_load(TnEventBlock *self, sqlite3_stmt *row, int column) {
  const void *packed = sqlite3_column_blob(row, column + 1);
  gsize packed_size = sqlite3_column_bytes(row, column + 1);
  guint64 size = ZSTD_getFrameContentSize(packed, packed_size);
  gboolean good = size <= BLOCK_BYTES + MAX_PAYLOAD_BYTES + MAX_HEAD_BYTES;
  self->bytes = g_realloc(self->bytes, good ? size + 1 : 1);
  good = good && ZSTD_decompress(self->bytes, size, packed, packed_size) == size;
  self->rest = tn_payload_over(self->bytes, good ? size : 0);
  self->rest.overrun = !good;
  self->time_ns = sqlite3_column_int64(row, column);
}

gboolean tn_event_block_next(TnEventBlock *self, TnLoggedEvent *out_event) {
  TnPayload *rest = &self->rest;
  if (tn_payload_left(rest) == 0)
    return FALSE;
  out_event->kind = tn_payload_varint(rest);
  out_event->time_ns = self->time_ns = (gint64)((guint64)self->time_ns + tn_payload_varint(rest));
  out_event->thread = tn_payload_varint(rest);
  out_event->stack = tn_payload_varint(rest);
  out_event->payload = tn_payload_take(rest, tn_payload_varint(rest));
  return !rest->overrun;
}

void tn_event_block_clear(TnEventBlock *self) {
  g_clear_pointer(&self->bytes, g_free);
}
