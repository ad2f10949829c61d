#include "store/name-tables.h"

#include "store/name-blocks.h"
#include "store/statement.h"

static const struct {
  const char *name, *create, *insert;
} tables[TN_N_NAME_KINDS] = {
    [TN_NAME_TYPE] = {"types",
                      "CREATE TEMP TABLE types (process INTEGER, id INTEGER, name TEXT,"
                      " module TEXT, flags INTEGER, PRIMARY KEY (process, id)) WITHOUT ROWID",
                      "INSERT INTO temp.types VALUES (?1, ?2, ?3, ?6, ?4)"},
    [TN_NAME_FUNCTION] = {"functions",
                          "CREATE TEMP TABLE functions (process INTEGER, id INTEGER, name TEXT,"
                          " class_length INTEGER, signature TEXT, module TEXT,"
                          " PRIMARY KEY (process, id)) WITHOUT ROWID",
                          "INSERT INTO temp.functions VALUES (?1, ?2, ?3, ?4, ?5, ?6)"},
};

static gboolean insert_row(sqlite3_stmt *insert, const char *types, ...) {
  va_list arguments;
  va_start(arguments, types);
  gboolean done =
      tn_statement_bind(insert, 1, types, arguments) && sqlite3_step(insert) == SQLITE_DONE;
  va_end(arguments);
  sqlite3_reset(insert);
  return done;
}

static gboolean fill(TnRecording *recording, sqlite3 *connection, TnNameKind kind, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  g_autoptr(sqlite3_stmt) insert = NULL;
  sqlite3_prepare_v2(connection, tables[kind].insert, -1, &insert, NULL);
  guint64 unpacked_bytes = 0;
  for (guint i = 0; i < outline->n_processes; i++) {
    guint process = outline->processes[i].id;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
    g_autoptr(GArray) names =
        tn_recording_load_stored_names(recording, process, kind, texts, &unpacked_bytes, error);
    if (names == NULL)
      return FALSE;
    for (guint id = 1; id < names->len; id++) {
      const TnStoredName *name = &g_array_index(names, TnStoredName, id);
      if (!insert_row(insert, "iisiss", process, id, name->name, name->number, name->signature,
                      name->module))
        return tn_fail(error, TN_ERROR_FAILED, "%s", sqlite3_errmsg(connection));
    }
  }
  return TRUE;
}

gboolean tn_name_tables_create(TnRecording *recording, sqlite3 *connection, const char *sql,
                               GError **error) {
  g_autofree char *lower_sql = g_ascii_strdown(sql, -1);
  sqlite3_exec(connection, "BEGIN", NULL, NULL, NULL);
  for (TnNameKind kind = 0; kind < TN_N_NAME_KINDS; kind++) {
    sqlite3_exec(connection, tables[kind].create, NULL, NULL, NULL);
    if (strstr(lower_sql, tables[kind].name) != NULL && !fill(recording, connection, kind, error))
      return FALSE;
  }
  sqlite3_exec(connection, "COMMIT", NULL, NULL, NULL);
  return TRUE;
}
