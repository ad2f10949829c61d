/* A libFuzzer target: opens its input as any file that Tenure reads, and makes every report. */
#include <glib/gstdio.h>

#include "analysis/table-output.h"
#include "readers/import.h"
#include "reports/report.h"
#include "store/block.h"
#include "store/statement.h"
#include "store/store-file.h"

enum { SHOWN_ROWS = 20, CHART_WIDTH = 400, CHART_HEIGHT = 300, MAX_CHANGES = 12 };

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t max_size);

static void show(const TnReport *report, const TnQuery *query, FILE *out, cairo_t *canvas) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnTable) table = tn_report_run(report, query, &error);
  if (table == NULL)
    return;
  tn_table_write(table, TN_FORMAT_TABLE, SHOWN_ROWS, out);
  g_autoptr(TnChart) chart = report->new_chart ? report->new_chart(query, table, &error) : NULL;
  if (chart == NULL)
    return;
  TnPalette palette = tn_palette_for_style(FALSE);
  tn_chart_set_size(chart, CHART_WIDTH, CHART_HEIGHT);
  tn_chart_draw(chart, canvas, &palette);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
  g_autoptr(GError) error = NULL;
  g_autoptr(GFileIOStream) stream = NULL;
  g_autoptr(GFile) file = g_file_new_tmp("fuzz-XXXXXX", &stream, NULL);
  g_output_stream_write_all(g_io_stream_get_output_stream(G_IO_STREAM(stream)), data, size, NULL,
                            NULL, NULL);
  g_autoptr(TnRecording) recording =
      tn_input_open(g_file_peek_path(file), TN_UNKNOWN, NULL, &error);
  g_file_delete(file, NULL, NULL);
  if (recording == NULL)
    return 0;
  g_autoptr(TnSelection) selection = tn_selection_new();
  FILE *out = g_fopen("/dev/null", "we");
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
  cairo_t *canvas = cairo_create(surface);
  for (const TnReport *const *report = tn_reports_get_all(); *report != NULL; report++) {
    TnRecording *baseline = (*report)->flags & TN_REPORT_NEEDS_BASELINE ? recording : NULL;
    show(*report, &(TnQuery){recording, baseline, selection}, out, canvas);
  }
  cairo_destroy(canvas);
  cairo_surface_destroy(surface);
  fclose(out);
  return 0;
}

static guint64 choose_number(GRand *chance) {
  guint64 power = G_GUINT64_CONSTANT(1) << g_rand_int_range(chance, 0, 64);
  guint64 near[] = {0, 0, power, G_MAXINT64, G_MAXUINT32, g_rand_int_range(chance, 0, 300)};
  return near[g_rand_int_range(chance, 0, G_N_ELEMENTS(near))] + g_rand_int_range(chance, -1, 2);
}

static sqlite3_stmt *step(sqlite3 *store, const char *sql) {
  sqlite3_stmt *row = NULL;
  sqlite3_prepare_v2(store, sql, -1, &row, NULL);
  if (sqlite3_step(row) != SQLITE_ROW)
    g_clear_pointer(&row, sqlite3_finalize);
  return row;
}

static void change_cells(sqlite3 *store, GRand *chance) {
  g_autoptr(sqlite3_stmt) column =
      step(store, "SELECT t.name, c.name FROM sqlite_schema AS t, pragma_table_info(t.name) AS c"
                  " WHERE t.name NOT IN ('bulk_blocks', 'processes') ORDER BY random()");
  if (column == NULL)
    return;
  g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, (gint64)choose_number(chance));
  const char *values[] = {number, number, number, "NULL", "''", "x'ff3c'"};
  g_autofree char *sql = g_strdup_printf(
      "UPDATE OR IGNORE %s SET \"%s\" = %s WHERE random() %% 2", sqlite3_column_text(column, 0),
      sqlite3_column_text(column, 1), values[g_rand_int_range(chance, 0, G_N_ELEMENTS(values))]);
  sqlite3_exec(store, sql, NULL, NULL, NULL);
}

static void change_block(sqlite3 *store, GRand *chance) {
  g_autoptr(sqlite3_stmt) row =
      step(store, "SELECT id, n_rows, data FROM bulk_blocks ORDER BY random()");
  g_autoptr(TnBlockDecoder) decoder = tn_block_decoder_new();
  TnBulkBlock block;
  if (row == NULL ||
      !tn_block_decode(decoder, sqlite3_column_blob(row, 2), sqlite3_column_bytes(row, 2),
                       sqlite3_column_int(row, 1), TN_BULK_ALL_COLUMNS, &block))
    return;
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS; column++) {
    g_autofree guint64 *values = g_memdup2(block.columns[column], block.n_rows * sizeof *values);
    if (g_rand_int_range(chance, 0, 4) == 0)
      values[g_rand_int(chance) % block.n_rows] = choose_number(chance);
    tn_block_encode_column(bytes, values, block.n_rows, TRUE);
  }
  g_autoptr(sqlite3_stmt) update = NULL;
  sqlite3_prepare_v2(store, "UPDATE bulk_blocks SET data = ? WHERE id = ?", -1, &update, NULL);
  sqlite3_bind_blob(update, 1, bytes->data, (int)bytes->len, SQLITE_TRANSIENT);
  sqlite3_bind_int(update, 2, sqlite3_column_int(row, 0));
  sqlite3_step(update);
}

/* Changed bytes of a .tenure file would stop at its checksums, so its values are changed. */
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t max_size, unsigned seed) {
  if (!tn_store_file_recognize(data, size))
    return LLVMFuzzerMutate(data, size, max_size);
  g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
  sqlite3 *store = NULL;
  sqlite3_open(":memory:", &store);
  sqlite3_deserialize(store, "main", data, (gint64)size, (gint64)max_size, 0);
  for (int left = g_rand_int_range(chance, 1, MAX_CHANGES); left > 0; left--)
    (g_rand_boolean(chance) ? change_cells : change_block)(store, chance);
  sqlite3_int64 new_size = 0;
  sqlite3_serialize(store, "main", &new_size, SQLITE_SERIALIZE_NOCOPY);
  sqlite3_close(store);
  return new_size > 0 ? (size_t)new_size : size;
}
