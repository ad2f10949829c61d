#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/order.h"
#include "store/recording-private.h"
#include "store/statement.h"
#include "util/input-limits.h"

static void clear_block(gpointer block) {
  g_free(((TnProvisionalBlock *)block)->bytes);
}

static TnRecording *open_in_file(TnStoreFile *file, gint64 pid, GError **error) {
  g_autoptr(TnRecording) self = g_atomic_rc_box_new0(TnRecording);
  self->file = tn_store_file_ref(file);
  self->provisional_blocks = g_array_new(FALSE, FALSE, sizeof(TnProvisionalBlock));
  g_array_set_clear_func(self->provisional_blocks, clear_block);
  self->properties = g_hash_table_new(g_str_hash, g_str_equal);
  self->texts = g_string_chunk_new(65536);
  self->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_mutex_init(&self->names_lock);
  g_mutex_init(&self->derived_lock);
  g_cond_init(&self->derived_changed);

  if (file->connection == NULL) {
    self->opening = tn_store_file_connect(file, error);
    if (self->opening == NULL)
      return NULL;
    sqlite3_exec(self->opening, "BEGIN", NULL, NULL, NULL);
  }
  gboolean loaded = tn_recording_load_outline(self, pid, error);
  g_clear_pointer(&self->opening, sqlite3_close);
  return loaded ? g_steal_pointer(&self) : NULL;
}

TnRecording *tn_recording_open(const char *path, gint64 pid, GError **error) {
  g_autoptr(TnStoreFile) file = tn_store_file_open(path, error);
  return file != NULL ? open_in_file(file, pid, error) : NULL;
}

TnRecording *tn_recording_open_process(TnRecording *self, gint64 pid, GError **error) {
  return open_in_file(self->file, pid, error);
}

TnRecording *tn_recording_open_counterpart(TnRecording *self, TnRecording *other, GError **error) {
  const char *name = other->outline.process.name;
  const TnProcess *best = NULL;
  for (guint i = 0; i < self->outline.n_processes; i++) {
    const TnProcess *process = &self->outline.processes[i];
    if (g_strcmp0(process->name, name) == 0 &&
        (best == NULL || process->allocated_bytes > best->allocated_bytes))
      best = process;
  }
  return best == NULL || g_strcmp0(self->outline.process.name, name) == 0
             ? tn_recording_ref(self)
             : open_in_file(self->file, best->pid, error);
}

void tn_recording_mark_temporary(TnRecording *self, gboolean with_folder) {
  self->file->owns_folder = with_folder;
  self->file->temporary = TRUE;
}

void tn_recording_mark_live(TnRecording *self) {
  self->outline.losses += self->outline.under_way ? 1 : 0;
}

TnRecording *tn_recording_ref(TnRecording *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_recording(gpointer data) {
  TnRecording *self = data;
  tn_recording_clear_derived(self);
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    g_clear_pointer(&self->unpacked[kind], tn_unpacked_free);
  g_cond_clear(&self->derived_changed);
  g_mutex_clear(&self->derived_lock);
  g_mutex_clear(&self->names_lock);
  g_ptr_array_unref(self->arrays);
  g_string_chunk_free(self->texts);
  g_hash_table_unref(self->properties);
  g_array_unref(self->provisional_blocks);
  tn_store_file_unref(self->file);
}

void tn_recording_unref(TnRecording *self) {
  g_atomic_rc_box_release_full(self, clear_recording);
}

const char *tn_recording_get_path(TnRecording *self) {
  return self->file->path;
}

const TnOutline *tn_recording_get_outline(TnRecording *self) {
  return &self->outline;
}

const char *tn_recording_get_property(TnRecording *self, const char *key) {
  return g_hash_table_lookup(self->properties, key);
}

TnTick tn_recording_find_tick(TnRecording *self, gint64 time_ns) {
  return TN_BISECT(i, 0, self->outline.n_ticks, self->outline.ticks[i].time_ns < time_ns);
}

gboolean tn_recording_require(TnRecording *self, TnContents contents, GError **error) {
  static const struct {
    TnContents contents;
    const char *message;
  } remedies[] = {
      {TN_CONTENTS_SURVIVAL, N_("This recording does not follow objects through collections. "
                                "Record the program from its start, with every allocation, as "
                                "“tenure run” does by default.")},
      {TN_CONTENTS_ANY_ALLOCATIONS,
       N_("This recording does not have every allocation. Record the program from its start, with "
          "allocations on, as “tenure run” does by default.")},
      {TN_CONTENTS_SNAPSHOTS,
       N_("This recording has no heap snapshot. While the program runs, "
          "choose Show Heap Now or use “tenure snapshot PID”; or record with --snapshot-at-exit.")},
      {TN_CONTENTS_CALLS | TN_CONTENTS_CALL_TIMES | TN_CONTENTS_BLOCKED_TIMES,
       N_("This recording has no timed calls. Record the program with “tenure run --calls”.")},
      {TN_CONTENTS_CPU_SAMPLES, N_("This recording has no CPU samples. Open a trace that has "
                                   "them, such as one from dotnet-trace.")},
      {TN_CONTENTS_COLLECTIONS, N_("This recording has no collections. Record the program with "
                                   "“tenure run” or “tenure attach”.")},
      {TN_CONTENTS_EVENTS, N_("This recording has no events. Open a .nettrace or .etl file.")},
      {TN_CONTENTS_SUMMARY_TABLE,
       N_("This recording has no summary table. Open a CSV file from VSPerfReport.")},
      {G_MAXINT, N_("This recording does not have that data. Record the program from its start "
                    "with “tenure run”.")},
  };
  if (contents == 0 || (self->outline.contents & contents))
    return TRUE;
  gsize i = 0;
  while (!(remedies[i].contents & contents))
    i++;
  return tn_fail(error, TN_ERROR_ABSENT, "%s", _(remedies[i].message));
}

gboolean tn_recording_fail_damaged(TnRecording *self, GError **error) {
  return tn_fail(error, TN_ERROR_DAMAGED, _("%s is damaged: its tables do not agree"),
                 self->file->path);
}

gboolean tn_recording_check_length(TnRecording *self, const TnBulkTable *table, GError **error) {
  enum { ROWS_IN_ANY_FILE = 1 << 23, ROWS_PER_BYTE = 4, ROW_BYTES = 24 };
  guint64 n_rows = 0, n_open_rows = 0;
  if (!tn_bulk_count_rows(self, table, 0, &n_rows, error) ||
      !tn_bulk_count_rows(self, table, 1, &n_open_rows, error))
    return FALSE;
  n_rows += n_open_rows;
  GStatBuf status = {0};
  g_stat(self->file->path, &status);
  if (n_rows > MIN(ROWS_IN_ANY_FILE + (guint64)status.st_size * ROWS_PER_BYTE, G_MAXINT32))
    return tn_fail(error, TN_ERROR_LIMIT, _("%s claims more %s than a file of its size can hold"),
                   self->file->path, table->name);
  return tn_check_memory(n_rows * ROW_BYTES, error);
}

static gboolean visit_rows(TnRecording *self, sqlite3 *connection, TnRowVisit visit, gpointer data,
                           GError **error, const char *sql, const char *types, va_list arguments) {
  g_autoptr(sqlite3_stmt) statement = NULL;
  int result = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
  if (result == SQLITE_OK) {
    sqlite3_bind_int64(statement, 1, self->outline.process.id);
    tn_statement_bind(statement, 2, types != NULL ? types : "", arguments);
    while (!g_cancellable_is_cancelled(g_cancellable_get_current()) &&
           (result = sqlite3_step(statement)) == SQLITE_ROW)
      if (!visit(statement, data, error))
        return FALSE;
  }
  if (g_cancellable_set_error_if_cancelled(g_cancellable_get_current(), error))
    return FALSE;
  return result == SQLITE_DONE || tn_fail(error, TN_ERROR_DAMAGED, _("%s is damaged: %s"),
                                          self->file->path, sqlite3_errmsg(connection));
}

gboolean tn_recording_select(TnRecording *self, TnRowVisit visit, gpointer data,
                             GCancellable *cancellable, GError **error, const char *sql,
                             const char *types, ...) {
  sqlite3 *shared = self->opening != NULL ? self->opening : self->file->connection;
  sqlite3 *connection = shared != NULL ? shared : tn_store_file_connect(self->file, error);
  if (connection == NULL)
    return FALSE;
  if (cancellable != NULL)
    g_cancellable_push_current(cancellable);
  va_list arguments;
  va_start(arguments, types);
  gboolean done = visit_rows(self, connection, visit, data, error, sql, types, arguments);
  va_end(arguments);
  if (cancellable != NULL)
    g_cancellable_pop_current(cancellable);
  if (shared == NULL)
    sqlite3_close(connection);
  return done;
}

gint64 tn_row_get_integer(sqlite3_stmt *row, int column) {
  const gint64 limit = G_GINT64_CONSTANT(1) << 56;
  gint64 value = sqlite3_column_type(row, column) != SQLITE_NULL ? sqlite3_column_int64(row, column)
                                                                 : TN_UNKNOWN;
  return value >= -limit && value <= limit ? value : TN_UNKNOWN;
}

char *tn_row_dup_text(sqlite3_stmt *row, int column, const char *fallback) {
  const char *text = (const char *)sqlite3_column_text(row, column);
  return text != NULL ? tn_text_cut(g_utf8_make_valid(text, -1), TN_MAX_TEXT_BYTES)
                      : g_strdup(fallback);
}

const char *tn_recording_keep_text(TnRecording *self, sqlite3_stmt *row, int column,
                                   const char *fallback) {
  g_autofree char *text = tn_row_dup_text(row, column, NULL);
  return text != NULL ? g_string_chunk_insert(self->texts, text) : fallback;
}

gconstpointer tn_recording_keep_array(TnRecording *self, GArray **array, guint32 *out_length) {
  GArray *kept = g_steal_pointer(array);
  g_ptr_array_add(self->arrays, kept);
  if (out_length != NULL)
    *out_length = kept->len;
  return kept->data;
}
