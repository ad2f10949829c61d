#include <sys/mman.h>

#include "store/block.h"

#define HUGE_PAGE_BYTES ((gsize)2 << 20)
#define FIRST_ROWS 64
G_STATIC_ASSERT(FIRST_ROWS * 8 * 8 * 8 == TN_BULK_BLOCK_ROWS);
#define MIN_ROWS_FOR_THREAD 4096

typedef struct {
  guint64 *values; /* by column */
  gsize n_rows, capacity;
} Rows;

struct TnBulkWriter {
  TnStoreWriter *store;
  const TnBulkTable *table;
  guint process;
  guint part;
  gboolean provisional;
  guint n_columns;
  guint difference_mask;
  int tick_column, end_tick_column;
  Rows filling;
  Rows full; /* the block before, which another thread encodes meanwhile */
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

/* Padded, so that the columns do not all fall in the same cache sets. */
static gsize get_stride(const Rows *rows) {
  return rows->capacity + 24;
}

static guint64 *get_column(const Rows *rows, gsize column) {
  return rows->values + column * get_stride(rows);
}

/* A huge page faults in for much less than the 512 that it stands for. */
static guint64 *new_values(gsize n_values) {
  gsize size = n_values * sizeof(guint64);
  if (size < HUGE_PAGE_BYTES * 3 / 4)
    return g_aligned_alloc(1, size, sizeof(guint64));
  size = MAX(size, HUGE_PAGE_BYTES);
  guint64 *values = g_aligned_alloc(1, size, HUGE_PAGE_BYTES);
#ifdef MADV_HUGEPAGE
  madvise(values, size, MADV_HUGEPAGE);
#endif
  return values;
}

static void grow(Rows *rows, gsize n_columns, gsize capacity) {
  Rows grown = {NULL, rows->n_rows, capacity};
  grown.values = new_values(n_columns * get_stride(&grown));
  for (gsize column = 0; rows->n_rows > 0 && column < n_columns; column++)
    memcpy(get_column(&grown, column), get_column(rows, column), rows->n_rows * sizeof(guint64));
  g_aligned_free(rows->values);
  *rows = grown;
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
  const guint64 *ticks = get_column(&self->full, column);
  TnTick min = G_MAXUINT32, max = 0;
  for (gsize row = 0; row < self->full.n_rows; row++) {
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
    tn_block_encode_column(block, get_column(&self->full, column), self->full.n_rows,
                           self->difference_mask >> column & 1, &self->habits[column]);
  return block;
}

static void store_full_block(TnBulkWriter *self) {
  if (self->full.n_rows == 0)
    return;
  g_autoptr(GByteArray) block =
      self->encoder != NULL ? g_thread_join(g_steal_pointer(&self->encoder)) : encode(self);
  tn_store_write(self->store, "INSERT INTO bulk_blocks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 "isiiilllb", self->process, self->table->name, self->part, self->provisional,
                 (int)self->full.n_rows, self->min_tick, self->max_tick, self->max_end_tick,
                 block->data, (gsize)block->len);
  self->full.n_rows = 0;
}

static void end_block(TnBulkWriter *self) {
  store_full_block(self);
  Rows spare = self->full;
  self->full = self->filling;
  self->filling = spare;
}

void tn_bulk_writer_begin_flush(TnBulkWriter *self) {
  if (self->filling.n_rows < MIN_ROWS_FOR_THREAD)
    return;
  end_block(self);
  self->encoder = g_thread_try_new("encoder", encode, self, NULL);
}

G_GNUC_NO_INLINE static void make_room(TnBulkWriter *self) {
  Rows *rows = &self->filling;
  if (rows->n_rows == TN_BULK_BLOCK_ROWS)
    tn_bulk_writer_begin_flush(self);
  gsize capacity = MAX(MAX(FIRST_ROWS, 8 * rows->capacity), self->full.capacity);
  if (rows->n_rows == rows->capacity)
    grow(rows, self->n_columns, capacity);
}

TnBulkRow tn_bulk_writer_add_row(TnBulkWriter *self) {
  Rows *rows = &self->filling;
  if (G_UNLIKELY(rows->n_rows == rows->capacity))
    make_room(self);
  gsize row = rows->n_rows++;
  /* The encoder's core has these lines. A line holds 8 rows, so the columns can take turns. */
  __builtin_prefetch(get_column(rows, MIN(row % 8, self->n_columns - 1)) + row + 24, 1);
  return (TnBulkRow){rows->values + row, get_stride(rows)};
}

void tn_bulk_writer_append(TnBulkWriter *self, const guint64 *row) {
  TnBulkRow added = tn_bulk_writer_add_row(self);
  for (gsize column = 0, n_columns = self->n_columns; column < n_columns; column++)
    added.values[column * added.stride] = row[column];
}

void tn_bulk_writer_flush(TnBulkWriter *self) {
  if (self->filling.n_rows > 0)
    end_block(self);
  store_full_block(self);
}

void tn_bulk_writer_free(TnBulkWriter *self) {
  tn_bulk_writer_flush(self);
  g_aligned_free(self->filling.values);
  g_aligned_free(self->full.values);
  g_free(self);
}
