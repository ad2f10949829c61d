#include "store-mutator.h"

#include <zstd.h>

#include "store/block.h"
#include "store/statement.h"
#include "store/store-file.h"

enum { ROOM = 64 };

typedef struct {
  sqlite3 *store;
  GRand *chance;
} Mutator;

static guint choose(const Mutator *self, guint count) {
  return g_rand_int(self->chance) % MAX(count, 1);
}

static sqlite3_stmt *select_row(const Mutator *self, const char *sql) {
  sqlite3_stmt *row = NULL;
  sqlite3_prepare_v2(self->store, sql, -1, &row, NULL);
  if (sqlite3_step(row) != SQLITE_ROW)
    g_clear_pointer(&row, sqlite3_finalize);
  return row;
}

static void give_random(sqlite3_context *context, int n_values, sqlite3_value **values) {
  sqlite3_result_int64(context, g_rand_int(((Mutator *)sqlite3_user_data(context))->chance));
}

static guint8 *dup_changed(const void *bytes, gsize *size) {
  guint8 *changed = g_malloc0(*size + ROOM);
  if (*size > 0)
    memcpy(changed, bytes, *size);
  *size = LLVMFuzzerMutate(changed, *size, *size + ROOM);
  return changed;
}

static void change_value(sqlite3_context *context, int n_values, sqlite3_value **values) {
  const Mutator *self = sqlite3_user_data(context);
  if (choose(self, 8) == 0) {
    sqlite3_result_null(context);
  } else if (sqlite3_value_type(*values) < SQLITE_TEXT ||
             sqlite3_value_type(*values) == SQLITE_NULL) {
    sqlite3_result_int64(context, (gint64)fuzz_choose_number(self->chance));
  } else {
    const void *bytes = sqlite3_value_blob(*values);
    gsize size = sqlite3_value_bytes(*values);
    const char *changed = (char *)dup_changed(bytes, &size);
    sqlite3_result_text(context, changed, (int)size, g_free);
  }
}

static void change_rows(const Mutator *self) {
  g_autoptr(sqlite3_stmt) column =
      select_row(self, "SELECT t.name, c.name FROM (SELECT name FROM sqlite_schema"
                       "  WHERE type = 'table' ORDER BY random() LIMIT 1) AS t,"
                       " pragma_table_info(t.name) AS c ORDER BY random()");
  if (column == NULL)
    return;
  const guint8 *table = sqlite3_column_text(column, 0), *name = sqlite3_column_text(column, 1);
  guint way = choose(self, 8), odds = 1 << choose(self, 5);
  g_autofree char *change =
      way == 0 ? g_strdup_printf("DELETE FROM %s", table)
      : way == 1
          ? g_strdup_printf("INSERT OR IGNORE INTO %s SELECT * FROM %s", table, table)
          : g_strdup_printf("UPDATE OR IGNORE %s SET \"%s\" = change(\"%s\")", table, name, name);
  g_autofree char *sql = g_strdup_printf("%s WHERE random() %% %u = 0", change, odds);
  sqlite3_exec(self->store, sql, NULL, NULL, NULL);
}

static void replace_data(const Mutator *self, const char *sql, sqlite3_stmt *row, const void *bytes,
                         gsize size) {
  g_autoptr(sqlite3_stmt) update = NULL;
  sqlite3_prepare_v2(self->store, sql, -1, &update, NULL);
  sqlite3_bind_blob(update, 1, bytes, (int)size, SQLITE_TRANSIENT);
  sqlite3_bind_int(update, 2, sqlite3_column_int(row, 0));
  sqlite3_step(update);
}

static void change_column(const Mutator *self, guint64 *values, guint n_rows) {
  guint64 choices[] = {fuzz_choose_number(self->chance), fuzz_choose_number(self->chance),
                       values[choose(self, n_rows)] + choose(self, 3) - 1};
  guint64 value = choices[choose(self, G_N_ELEMENTS(choices))];
  for (guint row = choose(self, n_rows), count = choose(self, 2) == 0 ? n_rows : 1;
       row < n_rows && count > 0; count--)
    values[row++] = value;
}

/* Unlike an id, a figure may have any value, and so reaches the reports whatever it is. */
static gboolean is_figure(const char *column) {
  static const char *const names[] = {"count", "amount", "duration_ns", "end_ns", "length",
                                      "used",  "stride", "position",    NULL};
  return g_strv_contains(names, column) || g_str_has_suffix(column, "bytes");
}

static void rewrite_block(const Mutator *self, sqlite3_stmt *row, gboolean of_figures) {
  static TnBlockDecoder *decoder;
  if (decoder == NULL)
    decoder = tn_block_decoder_new();
  TnBulkBlock block;
  if (!tn_block_decode(decoder, sqlite3_column_blob(row, 2), sqlite3_column_bytes(row, 2),
                       sqlite3_column_int(row, 1), TN_BULK_ALL_COLUMNS, &block))
    return;
  g_auto(GStrv) names = g_strsplit((const char *)sqlite3_column_text(row, 3), " ", -1);
  guint n_columns = MIN(g_strv_length(names), TN_BULK_MAX_COLUMNS);
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  for (guint column = 0, changed = choose(self, n_columns); column < n_columns; column++) {
    g_autofree guint64 *values = g_memdup2(block.columns[column], block.n_rows * sizeof *values);
    if (of_figures ? is_figure(names[column]) : column == changed)
      change_column(self, values, block.n_rows);
    tn_block_encode_column(bytes, values, block.n_rows, TRUE, NULL);
  }
  replace_data(self, "UPDATE bulk_blocks SET data = ? WHERE id = ?", row, bytes->data, bytes->len);
}

static void change_blocks(const Mutator *self) {
  gboolean of_figures = choose(self, 6) == 0;
  g_autoptr(sqlite3_stmt) row = select_row(
      self, "SELECT id, n_rows, data, columns FROM bulk_blocks JOIN bulk_tables USING (name)"
            " WHERE columns GLOB '?*' ORDER BY random()");
  for (gboolean more = row != NULL; more; more = of_figures && sqlite3_step(row) == SQLITE_ROW)
    rewrite_block(self, row, of_figures);
}

/* Of events or of names. */
static void change_frame(const Mutator *self) {
  const char *table = choose(self, 2) == 0 ? "event_blocks" : "name_blocks";
  g_autofree char *select = g_strdup_printf("SELECT rowid, data FROM %s ORDER BY random()", table);
  g_autofree char *update = g_strdup_printf("UPDATE %s SET data = ? WHERE rowid = ?", table);
  g_autoptr(sqlite3_stmt) row = select_row(self, select);
  static guint8 content[65536];
  gsize size = ZSTD_decompress(content, sizeof content, sqlite3_column_blob(row, 1),
                               sqlite3_column_bytes(row, 1));
  if (row == NULL || ZSTD_isError(size))
    return;
  g_autofree guint8 *changed = dup_changed(content, &size);
  g_autofree guint8 *packed = g_malloc(ZSTD_compressBound(size));
  replace_data(self, update, row, packed,
               ZSTD_compress(packed, ZSTD_compressBound(size), changed, size, 1));
}

gsize fuzz_mutate_store(guint8 *data, gsize size, gsize max_size, GRand *chance) {
  static void (*const changes[])(const Mutator *) = {change_rows,   change_rows,   change_rows,
                                                     change_blocks, change_blocks, change_blocks,
                                                     change_blocks, change_frame,  change_frame};
  Mutator self = {.chance = chance};
  if (size < FUZZ_CHOICE_OFFSET + sizeof(guint32) || !tn_store_file_recognize(data, size) ||
      choose(&self, 64) == 0)
    return LLVMFuzzerMutate(data, size, size);
  if (choose(&self, 3) == 0)
    memcpy(data + FUZZ_CHOICE_OFFSET, &(guint32){g_rand_int(chance)}, sizeof(guint32));
  sqlite3_open(":memory:", &self.store);
  sqlite3_deserialize(self.store, "main", data, (gint64)size, (gint64)max_size, 0);
  sqlite3_create_function(self.store, "random", 0, SQLITE_UTF8, &self, give_random, NULL, NULL);
  sqlite3_create_function(self.store, "change", 1, SQLITE_UTF8, &self, change_value, NULL, NULL);
  for (guint left = 1 + choose(&self, 3); left > 0; left--)
    changes[choose(&self, G_N_ELEMENTS(changes))](&self);
  sqlite3_int64 new_size = 0;
  sqlite3_serialize(self.store, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
  sqlite3_close(self.store);
  return new_size > 0 ? MIN((gsize)new_size, max_size) : size;
}
