/* Keeps the longest tables of facts decompressed, since reading and decompressing their blocks is
 * most of what a pass over them costs. */
#include <sys/mman.h>

#include "store/block.h"
#include "store/core-tables.h"
#include "store/recording-private.h"
#include "util/input-limits.h"

#define MAX_BYTES ((gsize)384 << 20)
#define USUAL_ROW_BYTES 3
#define SPARE_MEMORY_FACTOR 4

typedef struct {
  TnBlockDecoder *decoder;
  TnUnpacked *unpacked;
  gsize n_bytes;
  guint64 n_rows;
} Unpacking;

static gint64 get_bound(sqlite3_stmt *row, int column, gint64 fallback) {
  return sqlite3_column_type(row, column) != SQLITE_NULL ? sqlite3_column_int64(row, column)
                                                         : fallback;
}

/* Stops, with no error, at a block that is damaged or does not fit. */
static gboolean add_block(sqlite3_stmt *row, gpointer data, GError **error) {
  Unpacking *self = data;
  TnUnpacked *unpacked = self->unpacked;
  const guint8 *bytes = sqlite3_column_blob(row, 1);
  TnUnpackedBlock block = {
      {sqlite3_column_int64(row, 0), unpacked->memory + self->n_bytes, .is_unpacked = TRUE},
      get_bound(row, 2, 0),
      get_bound(row, 3, G_MAXINT64),
      get_bound(row, 4, G_MAXINT64)};
  if (tn_block_open(self->decoder, bytes, sqlite3_column_bytes(row, 1), block.block.n_rows))
    block.block.length =
        tn_block_unpack(self->decoder, unpacked->memory + self->n_bytes, MAX_BYTES - self->n_bytes);
  g_array_append_val(unpacked->blocks, block);
  self->n_bytes += block.block.length;
  self->n_rows += block.block.length > 0 ? block.block.n_rows : 0;
  return block.block.length > 0 && unpacked->blocks->len < MAX_BYTES / 1024;
}

/* Pages that are never written cost nothing, and huge ones are quick to get and to give back. */
static TnUnpacked *new_unpacked(void) {
  void *memory = mmap(NULL, MAX_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return NULL;
  madvise(memory, MAX_BYTES, MADV_HUGEPAGE);
  return g_memdup2(&(TnUnpacked){memory, g_array_new(FALSE, FALSE, sizeof(TnUnpackedBlock))},
                   sizeof(TnUnpacked));
}

void tn_unpacked_free(TnUnpacked *self) {
  munmap(self->memory, MAX_BYTES);
  g_array_unref(self->blocks);
  g_free(self);
}

static void unpack_kind(Unpacking *self, TnRecording *recording, TnFactKind kind, guint64 min_rows,
                        GCancellable *cancellable) {
  guint64 n_rows = 0;
  if (!tn_bulk_count_rows(recording, &tn_fact_tables[kind], TN_PART_SETTLED, &n_rows, NULL) ||
      n_rows < min_rows || n_rows > (MAX_BYTES - self->n_bytes) / USUAL_ROW_BYTES ||
      !tn_check_memory(n_rows * USUAL_ROW_BYTES * SPARE_MEMORY_FACTOR, NULL) ||
      (self->unpacked = new_unpacked()) == NULL)
    return;
  gsize n_bytes_before = self->n_bytes;
  self->n_rows = 0;
  if (tn_recording_select(recording, add_block, self, cancellable, NULL,
                          "SELECT n_rows, data, min_tick, max_tick, max_end_tick" TN_SETTLED_BLOCKS
                          " AND part = ?4 ORDER BY id",
                          "sli", tn_fact_tables[kind].name, recording->last_block,
                          TN_PART_SETTLED) &&
      self->n_rows == n_rows &&
      g_atomic_pointer_compare_and_exchange(&recording->unpacked[kind], NULL, self->unpacked))
    return;
  tn_unpacked_free(self->unpacked);
  self->n_bytes = n_bytes_before;
}

void tn_bulk_unpack_facts(TnRecording *recording, guint64 min_rows, GCancellable *cancellable) {
  g_autoptr(TnBlockDecoder) decoder = tn_block_decoder_new();
  Unpacking self = {decoder};
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    if (g_atomic_pointer_get(&recording->unpacked[kind]) == NULL)
      unpack_kind(&self, recording, kind, min_rows, cancellable);
}

const TnUnpacked *tn_recording_get_unpacked(TnRecording *self, const TnBulkTable *table,
                                            guint part) {
  for (TnFactKind kind = 0; part == TN_PART_SETTLED && kind < TN_N_FACT_KINDS; kind++)
    if (table == &tn_fact_tables[kind])
      return g_atomic_pointer_get(&self->unpacked[kind]);
  return NULL;
}
