#include <sys/mman.h>

#include "store/block.h"

#define HUGE_PAGE_BYTES ((gsize)2 << 20)
/* A table with more rows gets huge pages, which fault in at a tenth of the cost. */
#define SHORT_TABLE_ROWS 4096

struct TnBulkWriter {
  TnStoreWriter *store;
  const TnBulkTable *table;
  guint process;
  guint part;
  gboolean provisional;
  guint n_columns;
  guint difference_mask;
  int tick_column, end_tick_column;
  gsize n_rows, max_rows;
  guint64 *values;
  /* The block before, which another thread encodes while this one fills. */
  gsize n_full_rows;
  guint64 *full_values;
  GThread *encoder;
  TnColumnHabits habits[TN_BULK_MAX_COLUMNS];
  gint64 min_tick, max_tick, max_end_tick;
};

int tn_bulk_table_find_column(const TnBulkTable *self, const char *name) {
  g_auto(GStrv) columns = g_strsplit(self->columns, " ", -1);
  for (int i = 0; columns[i] != NULL; i++)
    if (g_str_equal(columns[i] + (columns[i][0] == '+'), name))
      return i;
  return -1;
}

static guint64 *new_values(const TnBulkWriter *self) {
  gsize size = self->n_columns * TN_BULK_COLUMN_STRIDE * sizeof(guint64);
  if (self->max_rows == SHORT_TABLE_ROWS || size < HUGE_PAGE_BYTES / 2)
    return g_aligned_alloc(1, size, sizeof(guint64));
  size = MAX(size, HUGE_PAGE_BYTES);
  guint64 *values = g_aligned_alloc(1, size, HUGE_PAGE_BYTES);
#ifdef MADV_HUGEPAGE
  madvise(values, size, MADV_HUGEPAGE);
#endif
  return values;
}

TnBulkWriter *tn_bulk_writer_new(TnStoreWriter *store, guint process, const TnBulkTable *table,
                                 guint part) {
  TnBulkWriter *self = g_new(TnBulkWriter, 1);
  *self = (TnBulkWriter){.store = store, .table = table, .process = process, .part = part};
  g_auto(GStrv) columns = g_strsplit(table->columns, " ", -1);
  for (; columns[self->n_columns] != NULL; self->n_columns++)
    self->difference_mask |= (guint)(columns[self->n_columns][0] == '+') << self->n_columns;
  g_assert(self->n_columns <= TN_BULK_MAX_COLUMNS);
  self->tick_column = tn_bulk_table_find_column(table, "tick");
  self->end_tick_column = tn_bulk_table_find_column(table, "end_tick");
  self->max_rows = SHORT_TABLE_ROWS;
  self->values = new_values(self);
  tn_store_write(store, "INSERT OR IGNORE INTO bulk_tables VALUES (?, replace(?, '+', ''))", "ss",
                 table->name, table->columns);
  return self;
}

void tn_bulk_writer_set_provisional(TnBulkWriter *self) {
  self->provisional = TRUE;
}

static void find_bounds(const TnBulkWriter *self, int column, gint64 *out_min, gint64 *out_max) {
  *out_min = *out_max = TN_UNKNOWN;
  if (column < 0)
    return;
  const guint64 *ticks = self->full_values + (gsize)column * TN_BULK_COLUMN_STRIDE;
  TnTick min = G_MAXUINT32, max = 0;
  for (gsize row = 0; row < self->n_full_rows; row++) {
    min = MIN(min, (TnTick)ticks[row]);
    max = MAX(max, (TnTick)ticks[row]);
  }
  *out_min = min;
  *out_max = max;
}

static gpointer encode(gpointer data) {
  TnBulkWriter *self = data;
  gint64 min_end_tick;
  find_bounds(self, self->tick_column, &self->min_tick, &self->max_tick);
  find_bounds(self, self->end_tick_column, &min_end_tick, &self->max_end_tick);
  if (min_end_tick == 0)
    self->max_end_tick = TN_UNKNOWN;
  GByteArray *block = g_byte_array_new();
  for (gsize column = 0; column < self->n_columns; column++)
    tn_block_encode_next(block, self->full_values + column * TN_BULK_COLUMN_STRIDE,
                         self->n_full_rows, self->difference_mask >> column & 1,
                         &self->habits[column]);
  return block;
}

static void store_full_block(TnBulkWriter *self) {
  if (self->n_full_rows == 0)
    return;
  g_autoptr(GByteArray) block =
      self->encoder != NULL ? g_thread_join(g_steal_pointer(&self->encoder)) : encode(self);
  tn_store_write(self->store, "INSERT INTO bulk_blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 "isiiilllb", self->process, self->table->name, self->part, self->provisional,
                 (int)self->n_full_rows, self->min_tick, self->max_tick, self->max_end_tick,
                 block->data, (gsize)block->len);
  self->n_full_rows = 0;
}

static void end_block(TnBulkWriter *self) {
  store_full_block(self);
  guint64 *spare = self->full_values;
  self->full_values = self->values;
  self->n_full_rows = self->n_rows;
  self->values = spare != NULL ? spare : new_values(self);
  self->n_rows = 0;
}

static void lengthen(TnBulkWriter *self) {
  self->max_rows = TN_BULK_BLOCK_ROWS;
  guint64 *values = new_values(self);
  for (gsize column = 0; column < self->n_columns; column++)
    memcpy(values + column * TN_BULK_COLUMN_STRIDE, self->values + column * TN_BULK_COLUMN_STRIDE,
           self->n_rows * sizeof *values);
  g_aligned_free(self->values);
  self->values = values;
}

void tn_bulk_writer_begin_flush(TnBulkWriter *self) {
  if (self->n_rows < SHORT_TABLE_ROWS)
    return;
  end_block(self);
  self->encoder = g_thread_try_new("encoder", encode, self, NULL);
}

G_GNUC_NO_INLINE static void make_room(TnBulkWriter *self) {
  if (self->max_rows == SHORT_TABLE_ROWS)
    lengthen(self);
  else
    tn_bulk_writer_begin_flush(self);
}

guint64 *tn_bulk_writer_add_row(TnBulkWriter *self) {
  if (G_UNLIKELY(self->n_rows == self->max_rows))
    make_room(self);
  guint64 *row = self->values + self->n_rows++;
  /* The encoder's core has these lines. A line holds 8 rows, so the columns can take turns. */
  __builtin_prefetch(row + MIN(self->n_rows % 8, self->n_columns - 1) * TN_BULK_COLUMN_STRIDE + 24,
                     1);
  return row;
}

void tn_bulk_writer_append(TnBulkWriter *self, const guint64 *row) {
  guint64 *values = tn_bulk_writer_add_row(self);
  for (gsize column = 0, n_columns = self->n_columns; column < n_columns; column++)
    values[column * TN_BULK_COLUMN_STRIDE] = row[column];
}

void tn_bulk_writer_flush(TnBulkWriter *self) {
  if (self->n_rows > 0)
    end_block(self);
  store_full_block(self);
}

void tn_bulk_writer_free(TnBulkWriter *self) {
  tn_bulk_writer_flush(self);
  g_aligned_free(self->values);
  g_aligned_free(self->full_values);
  g_free(self);
}
