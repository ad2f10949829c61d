#include "store/user-sql.h"

#include "store/block.h"
#include "store/event-log.h"
#include "store/name-tables.h"
#include "store/recording-private.h"
#include "store/statement.h"

enum { COLUMN_PROCESS, COLUMN_PART, N_LEADING_COLUMNS };

typedef struct {
  sqlite3_vtab base;
  sqlite3 *connection;
  char *name;
} BulkTable;

typedef struct {
  sqlite3_vtab_cursor base;
  sqlite3_stmt *blocks;
  TnBlockDecoder *decoder;
  TnBulkBlock block;
  guint row;
} Cursor;

static int connect_table(sqlite3 *connection, void *columns, int argc, const char *const *argv,
                         sqlite3_vtab **out_table, char **out_message) {
  sqlite3_str *text = sqlite3_str_new(connection);
  sqlite3_str_appendall(text, "CREATE TABLE bulk (process INTEGER, part INTEGER");
  g_auto(GStrv) names = g_strsplit(columns, " ", TN_BULK_MAX_COLUMNS);
  for (char **name = names; *name != NULL; name++)
    sqlite3_str_appendf(text, ", \"%w\" INTEGER", *name);
  sqlite3_str_appendall(text, ")");
  char *declaration = sqlite3_str_finish(text);
  int result = sqlite3_declare_vtab(connection, declaration);
  sqlite3_free(declaration);
  if (result != SQLITE_OK)
    return result;
  sqlite3_vtab_config(connection, SQLITE_VTAB_INNOCUOUS);
  BulkTable *table = g_new(BulkTable, 1);
  *table = (BulkTable){.connection = connection, .name = g_strdup(argv[0])};
  *out_table = &table->base;
  return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
  g_free(((BulkTable *)base)->name);
  g_free(base);
  return SQLITE_OK;
}

/* Every plan is a full scan. */
static int plan_scan(sqlite3_vtab *base, sqlite3_index_info *plan) {
  plan->estimatedCost = 1e7;
  plan->estimatedRows = 1000000;
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **out_cursor) {
  BulkTable *table = (BulkTable *)base;
  sqlite3_stmt *blocks = NULL;
  int result = sqlite3_prepare_v2(
      table->connection,
      "SELECT process, part, n_rows, data FROM bulk_blocks AS block WHERE name = ?"
      " AND id <= (SELECT last_block FROM processes WHERE id = block.process) ORDER BY id",
      -1, &blocks, NULL);
  if (result != SQLITE_OK)
    return result;
  sqlite3_bind_text(blocks, 1, table->name, -1, SQLITE_STATIC);
  Cursor *cursor = g_new(Cursor, 1);
  *cursor = (Cursor){.blocks = blocks, .decoder = tn_block_decoder_new()};
  *out_cursor = &cursor->base;
  return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  sqlite3_finalize(cursor->blocks);
  tn_block_decoder_free(cursor->decoder);
  g_free(cursor);
  return SQLITE_OK;
}

static int step_cursor(sqlite3_vtab_cursor *base) {
  Cursor *cursor = (Cursor *)base;
  if (++cursor->row < cursor->block.n_rows)
    return SQLITE_OK;
  cursor->block.first_row += cursor->block.n_rows;
  cursor->row = cursor->block.n_rows = 0;
  int result = sqlite3_step(cursor->blocks);
  if (result != SQLITE_ROW)
    return result == SQLITE_DONE ? SQLITE_OK : result;
  const guint8 *bytes = sqlite3_column_blob(cursor->blocks, 3);
  return tn_block_decode(cursor->decoder, bytes, sqlite3_column_bytes(cursor->blocks, 3),
                         sqlite3_column_int64(cursor->blocks, 2), TN_BULK_ALL_COLUMNS,
                         &cursor->block)
             ? SQLITE_OK
             : SQLITE_CORRUPT_VTAB;
}

static int start_cursor(sqlite3_vtab_cursor *base, int plan, const char *plan_text, int argc,
                        sqlite3_value **argv) {
  Cursor *cursor = (Cursor *)base;
  sqlite3_reset(cursor->blocks);
  cursor->block = (TnBulkBlock){0};
  return step_cursor(base);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
  return ((Cursor *)base)->block.n_rows == 0;
}

static int get_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
  Cursor *cursor = (Cursor *)base;
  sqlite3_result_int64(
      context, column < N_LEADING_COLUMNS
                   ? sqlite3_column_int64(cursor->blocks, column)
                   : (gint64)cursor->block.columns[column - N_LEADING_COLUMNS][cursor->row]);
  return SQLITE_OK;
}

static int get_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *out_rowid) {
  Cursor *cursor = (Cursor *)base;
  *out_rowid = (sqlite3_int64)cursor->block.first_row + cursor->row;
  return SQLITE_OK;
}

static const sqlite3_module bulk_module = {
    .xConnect = connect_table,
    .xBestIndex = plan_scan,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_cursor,
    .xNext = step_cursor,
    .xEof = is_at_end,
    .xColumn = get_column,
    .xRowid = get_rowid,
};

/* The view's LIMIT keeps SQLite from merging it into a join, so that it reads the table once and
 * indexes the rows, instead of scanning it for every row of the other side. */
static gboolean add_bulk_table(sqlite3_stmt *row, gpointer connection, GError **error) {
  const char *name = (const char *)sqlite3_column_text(row, 0);
  const char *columns = (const char *)sqlite3_column_text(row, 1);
  if (name == NULL || columns == NULL)
    return TRUE;
  sqlite3_create_module_v2(connection, name, &bulk_module, g_strdup(columns), g_free);
  char *view = sqlite3_mprintf(
      "CREATE TEMP VIEW \"%w\" AS SELECT * FROM main.\"%w\" LIMIT -1 OFFSET 0", name, name);
  sqlite3_exec(connection, view, NULL, NULL, NULL);
  sqlite3_free(view);
  return TRUE;
}

static void get_stack_text(sqlite3_context *context, int argc, sqlite3_value **argv) {
  const TnNames *names = sqlite3_user_data(context);
  guint64 stack = sqlite3_value_int64(argv[0]);
  if (stack >= names->n_frames)
    return;
  GString *text = g_string_new(NULL);
  for (; stack != 0; stack = names->frames[stack].parent)
    g_string_append_printf(text, "%s%s", text->len > 0 ? " < " : "",
                           tn_names_get_function(names, stack)->name);
  sqlite3_result_text(context, g_string_free(text, FALSE), -1, g_free);
}

sqlite3 *tn_recording_connect_for_user(TnRecording *self, const char *sql, GError **error) {
  const TnNames *names = tn_recording_get_names(self, error);
  sqlite3 *connection = names != NULL ? tn_store_file_connect(self->file, error) : NULL;
  if (connection == NULL)
    return NULL;
  sqlite3_exec(connection, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
  sqlite3_create_function(connection, "stack_text", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                          (void *)names, get_stack_text, NULL, NULL);
  tn_events_register(connection);
  if (!tn_name_tables_create(self, connection, sql, error) ||
      !tn_recording_select(self, add_bulk_table, connection, NULL, error,
                           "SELECT name, columns FROM bulk_tables", ""))
    g_clear_pointer(&connection, sqlite3_close);
  return connection;
}
