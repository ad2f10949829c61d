/* Loads the small tables when a recording opens. */
#include <glib/gi18n.h>

#include "store/core-tables.h"
#include "store/recording-private.h"

/* Leaves room to add and subtract times without overflow. */
#define MAX_TIME_NS (G_MAXINT64 / 4)

static gint64 get_time(sqlite3_stmt *row, int column) {
  return CLAMP(sqlite3_column_int64(row, column), 0, MAX_TIME_NS);
}

static gboolean add_process(sqlite3_stmt *row, gpointer data, GError **error) {
  TnLoad *load = data;
  TnProcess process = {sqlite3_column_int(row, 0), tn_row_get_integer(row, 1),
                       tn_recording_keep_text(load->recording, row, 2, ""),
                       sqlite3_column_int64(row, 3)};
  g_array_append_val(load->items, process);
  return TRUE;
}

static gboolean read_state(sqlite3_stmt *row, gpointer data, GError **error) {
  TnRecording *self = data;
  self->outline.contents = sqlite3_column_int(row, 0);
  self->outline.duration_ns = get_time(row, 1);
  self->outline.under_way = !sqlite3_column_int(row, 2);
  self->last_block = sqlite3_column_int64(row, 3);
  return TRUE;
}

static gboolean add_property(sqlite3_stmt *row, gpointer data, GError **error) {
  TnRecording *self = data;
  g_hash_table_insert(self->properties, (char *)tn_recording_keep_text(self, row, 0, ""),
                      (char *)tn_recording_keep_text(self, row, 1, NULL));
  return TRUE;
}

static gboolean add_block(sqlite3_stmt *row, gpointer data, GError **error) {
  TnRecording *self = data;
  gsize length = sqlite3_column_bytes(row, 3);
  TnProvisionalBlock block = {tn_recording_keep_text(self, row, 0, ""), sqlite3_column_int(row, 1),
                              sqlite3_column_int64(row, 2),
                              g_memdup2(sqlite3_column_blob(row, 3), length), length};
  g_array_append_val(self->provisional_blocks, block);
  return TRUE;
}

static gboolean add_loss(sqlite3_stmt *row, gpointer data, GError **error) {
  TnLoad *load = data;
  const char *text = tn_recording_keep_text(load->recording, row, 0, "");
  g_array_append_val(load->items, text);
  return TRUE;
}

static gboolean add_thread(sqlite3_stmt *row, gpointer data, GError **error) {
  TnLoad *load = data;
  TnThread thread = {tn_row_get_integer(row, 0),
                     tn_recording_keep_text(load->recording, row, 1, NULL)};
  g_array_append_val(load->items, thread);
  return TRUE;
}

static gboolean add_mark(sqlite3_stmt *row, gpointer data, GError **error) {
  TnLoad *load = data;
  TnMark mark = {sqlite3_column_int64(row, 0), get_time(row, 1),
                 tn_recording_keep_text(load->recording, row, 2, "")};
  if (mark.tick < load->recording->outline.n_ticks)
    g_array_append_val(load->items, mark);
  return TRUE;
}

static gboolean add_collection(sqlite3_stmt *row, gpointer data, GError **error) {
  TnLoad *load = data;
  TnCollection collection = {
      .number = sqlite3_column_int64(row, 1),
      .generation = CLAMP(sqlite3_column_int(row, 2), 0, TN_GENERATION_2),
      .background = sqlite3_column_int(row, 3) != 0,
      .induced = tn_row_get_integer(row, 4),
      .reason = tn_recording_keep_text(load->recording, row, 5, NULL),
      .for_snapshot = sqlite3_column_int(row, 6) != 0,
      .start_ns = tn_row_get_integer(row, 7),
      .end_ns = tn_row_get_integer(row, 8),
      .pause_ns = tn_row_get_integer(row, 9),
      .before_bytes = tn_row_get_integer(row, 10),
      .after_bytes = tn_row_get_integer(row, 11),
      .promoted_bytes = tn_row_get_integer(row, 12),
  };
  for (int i = 0; i < TN_N_COLLECTED_GENERATIONS; i++) {
    collection.generation_before_bytes[i] = tn_row_get_integer(row, 13 + i);
    collection.generation_after_bytes[i] = tn_row_get_integer(row, 18 + i);
  }
  g_array_append_val(load->items, collection);
  return TRUE;
}

static gboolean add_snapshot(sqlite3_stmt *row, gpointer data, GError **error) {
  TnLoad *load = data;
  TnSnapshotInfo snapshot = {
      sqlite3_column_int(row, 0),     sqlite3_column_int64(row, 1), get_time(row, 2),
      tn_row_get_integer(row, 3),     sqlite3_column_int64(row, 4), sqlite3_column_int64(row, 5),
      sqlite3_column_int(row, 6) != 0};
  if (snapshot.number != load->items->len + 1 || snapshot.tick >= load->recording->outline.n_ticks)
    return tn_recording_fail_damaged(load->recording, error);
  g_array_append_val(load->items, snapshot);
  return TRUE;
}

static gboolean add_ticks(const TnBulkBlock *block, gpointer data, GError **error) {
  TnLoad *load = data;
  g_array_set_size(load->items, block->first_row + block->n_rows);
  TnTickInfo *tick = &g_array_index(load->items, TnTickInfo, block->first_row);
  for (guint row = 0; row < block->n_rows; row++, tick++) {
    guint64 time_ns = block->columns[TN_TICKS_TIME][row];
    if (time_ns > MAX_TIME_NS ||
        (block->first_row + row > 0 && (gint64)time_ns <= tick[-1].time_ns))
      return tn_recording_fail_damaged(load->recording, error);
    *tick = (TnTickInfo){(gint64)time_ns, block->columns[TN_TICKS_ALLOCATED][row],
                         block->columns[TN_TICKS_HEAP][row]};
  }
  return TRUE;
}

static gboolean load_ticks(TnRecording *self, GError **error) {
  g_autoptr(GArray) ticks = g_array_new(FALSE, FALSE, sizeof(TnTickInfo));
  if (!tn_recording_check_length(self, &tn_table_ticks, error) ||
      !tn_bulk_scan(self, &tn_table_ticks, 0, TN_BULK_ALL_COLUMNS, add_ticks,
                    &(TnLoad){self, ticks}, NULL, error))
    return FALSE;
  if (ticks->len == 0)
    return tn_recording_fail_damaged(self, error);
  self->outline.ticks = tn_recording_keep_array(self, &ticks, &self->outline.n_ticks);
  return TRUE;
}

static gboolean add_pauses(const TnBulkBlock *block, gpointer data, GError **error) {
  TnLoad *load = data;
  TnTick n_ticks = load->recording->outline.n_ticks;
  for (guint row = 0; row < block->n_rows; row++) {
    TnPause *last =
        load->items->len > 0 ? &g_array_index(load->items, TnPause, load->items->len - 1) : NULL;
    guint64 tick = block->columns[TN_PAUSES_TICK][row];
    gboolean was_paused = last != NULL && last->end == n_ticks;
    if (tick >= n_ticks || (last != NULL && tick <= (was_paused ? last->start : last->end)))
      return tn_recording_fail_damaged(load->recording, error);
    if (block->columns[TN_PAUSES_PAUSED][row] != 0 && !was_paused)
      g_array_append_val(load->items, ((TnPause){tick, n_ticks}));
    else if (block->columns[TN_PAUSES_PAUSED][row] == 0 && was_paused)
      last->end = tick;
  }
  return TRUE;
}

/* After the losses, to which it adds. */
static gboolean load_pauses(TnRecording *self, GError **error) {
  TnOutline *outline = &self->outline;
  g_autoptr(GArray) pauses = g_array_new(FALSE, FALSE, sizeof(TnPause));
  if (!tn_bulk_scan(self, &tn_table_pauses, 0, TN_BULK_ALL_COLUMNS, add_pauses,
                    &(TnLoad){self, pauses}, NULL, error))
    return FALSE;
  outline->pauses = tn_recording_keep_array(self, &pauses, &outline->n_pauses);
  if (outline->n_pauses == 0)
    return TRUE;
  outline->pause_loss = _("Recording was paused for a time, as the marks show. Only snapshots "
                          "have what was allocated meanwhile.");
  GArray *losses = g_array_new(TRUE, FALSE, sizeof(char *));
  g_array_append_vals(losses, outline->losses, g_strv_length((char **)outline->losses));
  g_array_append_val(losses, outline->pause_loss);
  outline->losses = (const char **)tn_recording_keep_array(self, &losses, NULL);
  return TRUE;
}

guint32 tn_outline_count_paused_ticks(const TnOutline *self, TnTick start, TnTick end) {
  guint32 n_ticks = 0;
  for (guint32 i = 0; i < self->n_pauses; i++) {
    TnTick from = MAX(self->pauses[i].start, start);
    n_ticks += MAX(MIN(self->pauses[i].end, end), from) - from;
  }
  return n_ticks;
}

/* The array starts with `first`, if there is one, and ends with a zeroed item. */
static gconstpointer load_rows(TnRecording *self, gsize item_size, gconstpointer first,
                               TnRowVisit add, guint32 *out_length, GError **error,
                               const char *sql) {
  g_autoptr(GArray) items = g_array_new(TRUE, FALSE, item_size);
  g_array_append_vals(items, first, first != NULL);
  if (!tn_recording_select(self, add, &(TnLoad){self, items}, NULL, error, sql, ""))
    return NULL;
  return tn_recording_keep_array(self, &items, out_length);
}

static gboolean choose_process(TnRecording *self, gint64 pid, GError **error) {
  TnOutline *outline = &self->outline;
  outline->processes = load_rows(
      self, sizeof(TnProcess), NULL, add_process, &outline->n_processes, error,
      "SELECT id, pid, name, allocated_bytes FROM processes WHERE last_block > 0"
      " ORDER BY EXISTS (SELECT 1 FROM properties WHERE process = processes.id"
      "  AND key = '" TN_PROPERTY_BUILD_TOOL "'), allocated_bytes DESC, last_snapshot DESC,"
      " (SELECT count(*) FROM collections WHERE process = processes.id) DESC,"
      " EXISTS (SELECT 1 FROM properties WHERE process = processes.id"
      "  AND key = 'runtime') DESC, ifnull(pid, 0) > 0 DESC,"
      " (SELECT sum(count) FROM event_kinds WHERE process = processes.id) DESC, id");
  if (outline->processes == NULL)
    return FALSE;
  for (guint i = 0; i < outline->n_processes; i++) {
    if (pid == TN_UNKNOWN || outline->processes[i].pid == pid) {
      outline->process = outline->processes[i];
      return TRUE;
    }
  }
  if (pid == TN_UNKNOWN)
    return tn_fail(error, TN_ERROR_ABSENT, _("Nothing has been recorded."));
  return tn_fail(error, TN_ERROR_FAILED,
                 _("the recording has no process %ld; its summary lists those that it has"),
                 (long)pid);
}

static gboolean load_lists(TnRecording *self, GError **error) {
  TnOutline *outline = &self->outline;
  const char *unfinished = _("The recording is still under way, or Tenure was stopped during it.");
  outline->losses = (const char **)load_rows(
      self, sizeof(char *), outline->under_way ? &unfinished : NULL, add_loss, NULL, error,
      "SELECT text FROM losses WHERE process = ?1 ORDER BY rowid");
  if (outline->losses == NULL)
    return FALSE;
  outline->threads =
      load_rows(self, sizeof(TnThread), &(TnThread){TN_UNKNOWN}, add_thread, &outline->n_threads,
                error, "SELECT os_id, name FROM threads WHERE process = ?1 ORDER BY id");
  if (outline->threads == NULL)
    return FALSE;
  outline->marks =
      load_rows(self, sizeof(TnMark), NULL, add_mark, &outline->n_marks, error,
                "SELECT tick, time_ns, text FROM marks WHERE process = ?1 ORDER BY tick");
  if (outline->marks == NULL)
    return FALSE;
  outline->collections =
      load_rows(self, sizeof(TnCollection), NULL, add_collection, &outline->n_collections, error,
                "SELECT * FROM collections WHERE process = ?1 ORDER BY start_ns, number");
  if (outline->collections == NULL)
    return FALSE;
  outline->snapshots = load_rows(
      self, sizeof(TnSnapshotInfo), NULL, add_snapshot, &outline->n_snapshots, error,
      "SELECT number, tick, time_ns, pause_ns, objects, bytes, complete FROM snapshots"
      " WHERE process = ?1 AND number <= (SELECT last_snapshot FROM processes WHERE id = ?1)"
      " ORDER BY number");
  if (outline->n_snapshots == 0)
    outline->contents &= ~TN_CONTENTS_SNAPSHOTS;
  return outline->snapshots != NULL;
}

gboolean tn_recording_load_outline(TnRecording *self, gint64 pid, GError **error) {
  return choose_process(self, pid, error) &&
         tn_recording_select(
             self, read_state, self, NULL, error,
             "SELECT contents, duration_ns, finished, last_block FROM processes WHERE id = ?1",
             "") &&
         tn_recording_select(self, add_property, self, NULL, error,
                             "SELECT key, value FROM properties WHERE process = ?1", "") &&
         tn_recording_select(self, add_block, self, NULL, error,
                             "SELECT name, part, n_rows, data FROM bulk_blocks"
                             " WHERE process = ?1 AND provisional = 1 ORDER BY id",
                             "") &&
         load_ticks(self, error) && load_lists(self, error) && load_pauses(self, error);
}
