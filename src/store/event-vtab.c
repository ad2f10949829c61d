/* The table `events`: a row for each logged event, whose `fields` is a JSON object. */
#include "store/event-log.h"

#include "util/input-limits.h"

enum { PROCESS, NUMBER, TIME_NS, THREAD, STACK, KIND, PROVIDER, EVENT, FIELDS };

typedef struct {
  sqlite3_vtab base;
  sqlite3 *db;
} Table;

typedef struct {
  char *provider, *name;
  TnEventLayout *layout;
} Kind;

typedef struct {
  sqlite3_vtab_cursor base;
  sqlite3_stmt *blocks, *find_kind;
  GHashTable *kinds; /* of this process */
  gint64 process, number, row;
  TnEventBlock block;
  TnLoggedEvent event;
  gboolean ended;
} Cursor;

static int connect_table(sqlite3 *db, void *data, int argc, const char *const *argv,
                         sqlite3_vtab **out_table, char **out_message) {
  int status = sqlite3_declare_vtab(
      db, "CREATE TABLE events (process INTEGER, number INTEGER, time_ns INTEGER, thread INTEGER,"
          "stack INTEGER, kind INTEGER, provider TEXT, event TEXT, fields TEXT)");
  if (status == SQLITE_OK)
    *out_table = g_memdup2(&(Table){.db = db}, sizeof(Table));
  return status;
}

static int disconnect_table(sqlite3_vtab *table) {
  g_free(table);
  return SQLITE_OK;
}

/* Every scan is whole, so in a join this table should be the outer one. */
static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan) {
  plan->estimatedCost = 1e9;
  plan->estimatedRows = 1000000;
  return SQLITE_OK;
}

static void free_kind(gpointer data) {
  Kind *kind = data;
  g_free(kind->provider);
  g_free(kind->name);
  tn_event_layout_free(kind->layout);
  g_free(kind);
}

static int close_cursor(sqlite3_vtab_cursor *cursor) {
  Cursor *self = (Cursor *)cursor;
  sqlite3_finalize(self->blocks);
  sqlite3_finalize(self->find_kind);
  g_hash_table_unref(self->kinds);
  tn_event_block_clear(&self->block);
  g_free(self);
  return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out_cursor) {
  sqlite3 *db = ((Table *)table)->db;
  Cursor *self = g_new0(Cursor, 1);
  self->kinds = g_hash_table_new_full(tn_hash_pointer, NULL, NULL, free_kind);
  int status = sqlite3_prepare_v2(db,
                                  "SELECT process, first_event, first_ns, data FROM event_blocks "
                                  "ORDER BY process, first_event",
                                  -1, &self->blocks, NULL);
  if (status == SQLITE_OK)
    status = sqlite3_prepare_v2(db,
                                "SELECT provider, event, layout, pointer_size FROM event_kinds "
                                "WHERE process = ? AND id = ?",
                                -1, &self->find_kind, NULL);
  if (status == SQLITE_OK)
    *out_cursor = &self->base;
  else
    close_cursor(&self->base);
  return status;
}

static int advance(sqlite3_vtab_cursor *cursor) {
  Cursor *self = (Cursor *)cursor;
  self->row++;
  self->number++;
  while (!tn_event_block_next(&self->block, &self->event)) {
    int status = self->block.rest.overrun ? SQLITE_CORRUPT_VTAB : sqlite3_step(self->blocks);
    self->ended = status != SQLITE_ROW;
    if (self->ended)
      return status == SQLITE_DONE ? SQLITE_OK : status;
    if (self->process != sqlite3_column_int64(self->blocks, 0))
      g_hash_table_remove_all(self->kinds);
    self->process = sqlite3_column_int64(self->blocks, 0);
    self->number = sqlite3_column_int64(self->blocks, 1) & G_MAXINT64 >> 1;
    tn_event_block_load(&self->block, self->blocks, 2);
  }
  return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *cursor, int plan, const char *plan_text, int argc,
                      sqlite3_value **argv) {
  Cursor *self = (Cursor *)cursor;
  sqlite3_reset(self->blocks);
  self->block.rest = (TnPayload){0};
  self->row = 0;
  return advance(cursor);
}

static int is_at_end(sqlite3_vtab_cursor *cursor) {
  return ((Cursor *)cursor)->ended;
}

static const Kind *get_kind(Cursor *self) {
  Kind *kind = g_hash_table_lookup(self->kinds, GSIZE_TO_POINTER(self->event.kind));
  if (kind != NULL)
    return kind;
  sqlite3_stmt *row = self->find_kind;
  sqlite3_bind_int64(row, 1, self->process);
  sqlite3_bind_int64(row, 2, (gint64)self->event.kind);
  sqlite3_step(row); /* without a row, every column reads as NULL */
  kind = g_new(Kind, 1);
  kind->provider = g_strdup((const char *)sqlite3_column_text(row, 0));
  kind->name = g_strdup((const char *)sqlite3_column_text(row, 1));
  kind->layout =
      tn_event_layout_new((const char *)sqlite3_column_text(row, 2), sqlite3_column_int(row, 3));
  sqlite3_reset(row);
  g_hash_table_insert(self->kinds, GSIZE_TO_POINTER(self->event.kind), kind);
  return kind;
}

static int get_column(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column) {
  Cursor *self = (Cursor *)cursor;
  const TnLoggedEvent *event = &self->event;
  if (column <= KIND) {
    const guint64 values[] = {self->process, self->number, event->time_ns,
                              event->thread, event->stack, event->kind};
    sqlite3_result_int64(result, (gint64)values[column]);
  } else if (column == FIELDS) {
    GString *json = g_string_new(NULL);
    tn_event_layout_write_json(get_kind(self)->layout, event->payload, json);
    sqlite3_result_text(result, g_string_free(json, FALSE), -1, g_free);
  } else {
    const Kind *kind = get_kind(self);
    sqlite3_result_text(result, column == EVENT ? kind->name : kind->provider, -1,
                        SQLITE_TRANSIENT);
  }
  return SQLITE_OK;
}

static int get_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out_rowid) {
  *out_rowid = ((Cursor *)cursor)->row;
  return SQLITE_OK;
}

int tn_events_register(sqlite3 *db) {
  static const sqlite3_module module = {
      .xConnect = connect_table,
      .xBestIndex = plan_scan,
      .xDisconnect = disconnect_table,
      .xOpen = open_cursor,
      .xClose = close_cursor,
      .xFilter = start_scan,
      .xNext = advance,
      .xEof = is_at_end,
      .xColumn = get_column,
      .xRowid = get_rowid,
  };
  return sqlite3_create_module(db, "events", &module, NULL);
}
