#include "analysis/user-query.h"

#include <glib/gi18n.h>
#include <math.h>

#include "store/statement.h"
#include "store/user-sql.h"

static void free_value(gpointer value) {
  sqlite3_value_free(value);
}

/* SQL gives each value a type of its own. A column takes the narrowest that holds them all. */
static TnCellKind choose_kind(const GPtrArray *values, guint column, guint n_columns) {
  guint types = 0;
  for (guint i = column; i < values->len; i += n_columns)
    types |= 1U << sqlite3_value_type(values->pdata[i]);
  if (types & (1U << SQLITE_TEXT | 1U << SQLITE_BLOB))
    return types & (1U << SQLITE_INTEGER | 1U << SQLITE_FLOAT) ? TN_CELL_DYNAMIC : TN_CELL_TEXT;
  return types & 1U << SQLITE_FLOAT ? TN_CELL_REAL : TN_CELL_ID;
}

static TnCell make_cell(sqlite3_value *value, TnCellKind kind, GPtrArray *texts) {
  int type = sqlite3_value_type(value);
  if (kind == TN_CELL_ID)
    return (TnCell){.integer = type != SQLITE_NULL ? sqlite3_value_int64(value) : TN_UNKNOWN};
  if (kind == TN_CELL_REAL)
    return (TnCell){.real = type != SQLITE_NULL ? sqlite3_value_double(value) : NAN};
  if (type == SQLITE_NULL)
    return (TnCell){.text = NULL};
  char *text = type == SQLITE_BLOB ? g_strdup_printf(_("(%d bytes)"), sqlite3_value_bytes(value))
                                   : g_utf8_make_valid((const char *)sqlite3_value_text(value), -1);
  g_ptr_array_add(texts, text);
  return (TnCell){.text = text};
}

static TnTable *make_table(TnRecording *recording, sqlite3_stmt *statement,
                           const GPtrArray *values) {
  guint n_columns = sqlite3_column_count(statement);
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  g_autofree TnColumn *columns = g_new0(TnColumn, n_columns);
  for (guint i = 0; i < n_columns; i++) {
    g_ptr_array_add(texts, g_utf8_make_valid(sqlite3_column_name(statement, (int)i), -1));
    columns[i] = (TnColumn){texts->pdata[i], NULL, choose_kind(values, i, n_columns)};
  }
  TnTable *table = tn_table_new(recording, columns, n_columns);
  g_autofree TnCell *cells = g_new(TnCell, n_columns);
  for (guint first = 0; first < values->len; first += n_columns) {
    g_ptr_array_set_size(texts, 0);
    for (guint i = 0; i < n_columns; i++)
      cells[i] = make_cell(values->pdata[first + i], columns[i].kind, texts);
    tn_table_add_row(table, cells);
  }
  return table;
}

static gboolean is_only_query(sqlite3 *connection, sqlite3_stmt *statement, const char *rest) {
  g_autoptr(sqlite3_stmt) next = NULL;
  return statement != NULL && sqlite3_stmt_readonly(statement) &&
         sqlite3_column_count(statement) > 0 &&
         sqlite3_prepare_v2(connection, rest, -1, &next, NULL) == SQLITE_OK && next == NULL;
}

static TnTable *run(TnRecording *recording, sqlite3 *connection, const char *sql, GError **error) {
  g_autoptr(sqlite3_stmt) statement = NULL;
  g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(free_value);
  const char *rest = NULL;
  int result = sqlite3_prepare_v2(connection, sql, -1, &statement, &rest);
  if (result == SQLITE_OK && !is_only_query(connection, statement, rest)) {
    tn_fail(error, TN_ERROR_FAILED, _("give one query that only reads, such as a SELECT"));
    return NULL;
  }
  while (statement != NULL && (result = sqlite3_step(statement)) == SQLITE_ROW)
    for (int i = 0; i < sqlite3_column_count(statement); i++)
      g_ptr_array_add(values, sqlite3_value_dup(sqlite3_column_value(statement, i)));
  if (result == SQLITE_DONE)
    return make_table(recording, statement, values);
  if (!g_cancellable_set_error_if_cancelled(g_cancellable_get_current(), error))
    tn_fail(error, TN_ERROR_FAILED, _("the query failed: %s"), sqlite3_errmsg(connection));
  return NULL;
}

TnTable *tn_user_query_run(TnRecording *recording, const char *sql, GCancellable *cancellable,
                           GError **error) {
  sqlite3 *connection = tn_recording_connect_for_user(recording, sql, error);
  if (connection == NULL)
    return NULL;
  if (cancellable != NULL)
    g_cancellable_push_current(cancellable);
  TnTable *table = run(recording, connection, sql, error);
  if (cancellable != NULL)
    g_cancellable_pop_current(cancellable);
  sqlite3_close(connection);
  return table;
}
