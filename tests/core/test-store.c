#include <glib/gstdio.h>

#include "analysis/facts.h"
#include "store/block.h"
#include "support/scratch-recording.h"
#include "system/draft.h"

#define N_ROWS (5 * TN_BULK_BLOCK_ROWS + 17)

static const TnBulkTable table = {"trial", "zero +rising wide +wide_differences runs +rising_runs "
                                           "patternless"};

#define N_COLUMNS 7

static void make_row(guint64 number, guint64 row[N_COLUMNS]) {
  guint64 mixed = number * 0x9e3779b97f4a7c15U, noise = (mixed ^ mixed >> 31) * mixed;
  memcpy(row,
         (guint64[]){0, number * 24, mixed >> number % 64, mixed, number / 9 % 5 << 60,
                     number / 40000, noise >> 61},
         N_COLUMNS * sizeof *row);
}

static gboolean check_block(const TnBulkBlock *block, gpointer n_rows, GError **error) {
  g_assert_cmpuint(block->first_row, ==, *(guint64 *)n_rows);
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 expected[N_COLUMNS + 1] = {0};
    make_row(block->first_row + i, expected);
    for (guint column = 0; column < G_N_ELEMENTS(expected); column++)
      g_assert_cmpuint(block->columns[column][i], ==, expected[column]);
  }
  *(guint64 *)n_rows += block->n_rows;
  return TRUE;
}

static void test_bulk_round_trip(void) {
  TnModel *model = scratch_model_new(0);
  TnBulkWriter *writer =
      tn_bulk_writer_new(tn_model_get_store(model), tn_model_get_process(model), &table, 3);
  for (guint64 number = 0, row[N_COLUMNS]; number < N_ROWS; number++) {
    make_row(number, row);
    tn_bulk_writer_append(writer, row);
  }
  tn_bulk_writer_free(writer);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  guint64 n_scanned = 0, n_counted = 0;
  g_assert_true(
      tn_bulk_scan(recording, &table, 3, TN_BULK_ALL_COLUMNS, check_block, &n_scanned, NULL, NULL));
  g_assert_true(tn_bulk_count_rows(recording, &table, 3, &n_counted, NULL));
  g_assert_cmpuint(n_scanned, ==, N_ROWS);
  g_assert_cmpuint(n_counted, ==, N_ROWS);
}

static void test_damaged_block(gconstpointer rows_a_run) {
  guint64 values[300];
  for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
    guint64 run = i / GPOINTER_TO_UINT(rows_a_run);
    values[i] = run * run * 7919;
  }
  g_autofree guint64 *copy = g_memdup2(values, sizeof values);
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  tn_block_encode_column(bytes, copy, G_N_ELEMENTS(values), FALSE, NULL);
  g_autoptr(TnBlockDecoder) decoder = tn_block_decoder_new();
  TnBulkBlock block;
  for (guint length = 0; length < bytes->len; length++)
    g_assert_false(tn_block_decode(decoder, bytes->data, length, G_N_ELEMENTS(values), 1, &block));
  for (guint i = 1; i < bytes->len; i++) {
    bytes->data[i] ^= 0x10;
    if (tn_block_decode(decoder, bytes->data, bytes->len, G_N_ELEMENTS(values), 1, &block))
      g_assert_cmpmem(block.columns[0], sizeof values, values, sizeof values);
    bytes->data[i] ^= 0x10;
  }
}

static guint64 count_live(TnRecording *recording) {
  g_autoptr(TnSelection) selection = tn_selection_new();
  g_autoptr(TnWeights) weights =
      tn_weights_new(&(TnQuery){recording, NULL, selection}, TN_MEASURE_LIVE, NULL);
  g_assert_nonnull(weights);
  return weights->total.count;
}

static void test_read_while_written(void) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "live #1?.tenure", NULL);
  g_autoptr(TnStoreWriter) store = tn_store_writer_new(path, TN_STORE_LIVE, NULL);
  g_autoptr(TnModel) model = tn_model_new(store, 7, "program");
  tn_model_declare(model, TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  TnSiteId site = tn_model_intern_site(model, 0, 24, 0);
  tn_model_allocate(model, 0, site, 0x1000);
  g_assert_true(tn_model_checkpoint(model, NULL));
  g_autoptr(TnRecording) early = tn_recording_open(path, 7, NULL);
  g_assert_nonnull(tn_recording_get_outline(early)->losses[0]);

  tn_model_allocate(model, 0, site, 0x2000);
  g_assert_true(tn_model_checkpoint(model, NULL));
  g_assert_cmpuint(count_live(early), ==, 1);
  g_assert_true(tn_model_finish(model, NULL));
  g_assert_true(tn_store_writer_finish(store, NULL));
  g_autoptr(TnRecording) whole = tn_recording_open(path, 7, NULL);
  g_assert_null(tn_recording_get_outline(whole)->losses[0]);
  g_assert_cmpuint(count_live(whole), ==, 2);
  g_assert_cmpuint(count_live(early), ==, 1);

  g_assert_cmpint(g_unlink(path), ==, 0);
  g_assert_cmpint(g_rmdir(folder), ==, 0); /* nothing was left beside it */
}

/* Closing any descriptor of a file drops the process's POSIX locks on it. Another program's SQLite
 * would then take itself for the last user, and remove the log. */
static void test_log_outlasts_other_users(void) {
  if (g_test_subprocess()) {
    sqlite3 *other = NULL;
    sqlite3_open_v2(g_getenv("TENURE_TEST_FILE"), &other, SQLITE_OPEN_READWRITE, NULL);
    g_assert_cmpint(sqlite3_exec(other, "SELECT * FROM processes", NULL, NULL, NULL), ==,
                    SQLITE_OK);
    sqlite3_close(other);
    return;
  }
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "live.tenure", NULL);
  g_autofree char *log = g_strconcat(path, "-wal", NULL);
  g_autoptr(TnStoreWriter) store = tn_store_writer_new(path, TN_STORE_LIVE, NULL);
  g_assert_true(tn_store_writer_commit(store, NULL));
  g_assert_true(tn_draft_is_being_written(path));
  g_setenv("TENURE_TEST_FILE", path, TRUE);
  g_test_trap_subprocess(NULL, 0, 0);
  g_test_trap_assert_passed();
  g_assert_true(g_file_test(log, G_FILE_TEST_EXISTS));

  g_assert_true(tn_store_writer_finish(store, NULL));
  g_assert_cmpint(g_unlink(path), ==, 0);
  g_assert_cmpint(g_rmdir(folder), ==, 0);
}

/* A reader keeps the writer from moving its later checkpoint out of the log. */
static void test_copy_with_log(void) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *path = g_build_filename(folder, "killed.tenure", NULL);
  g_autofree char *copy_path = g_build_filename(folder, "copy.tenure", NULL);
  g_autofree char *stale_log = g_strconcat(copy_path, "-wal", NULL);
  TnStoreWriter *store = tn_store_writer_new(path, TN_STORE_LIVE, NULL);
  TnModel *model = tn_model_new(store, 7, "program");
  tn_model_declare(model, TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  g_assert_true(tn_model_checkpoint(model, NULL));
  sqlite3 *reader = NULL;
  sqlite3_open_v2(path, &reader, SQLITE_OPEN_READONLY, NULL);
  sqlite3_exec(reader, "BEGIN; SELECT * FROM processes", NULL, NULL, NULL);
  tn_model_allocate(model, 0, tn_model_intern_site(model, 0, 24, 0), 0x1000);
  g_assert_true(tn_model_checkpoint(model, NULL));

  TnRecording *original = tn_recording_open(path, 7, NULL);
  int permille = 0;
  g_assert_true(g_file_set_contents(stale_log, "another file's", -1, NULL));
  g_assert_true(tn_recording_save_copy(original, copy_path, &permille, NULL, NULL));
  g_assert_cmpint(permille, ==, 1000);
  g_autoptr(TnRecording) copy = tn_recording_open(copy_path, 7, NULL);
  g_assert_cmpuint(count_live(copy), ==, 1);

  tn_model_free(model);
  tn_store_writer_free(store);
  sqlite3_close(reader);
  tn_recording_mark_temporary(original, FALSE);
  tn_recording_unref(original);
  g_assert_cmpint(g_unlink(copy_path), ==, 0);
  g_assert_cmpint(g_rmdir(folder), ==, 0); /* no log of either remains */
}

static void test_names_span_blocks(void) {
  enum { N_TYPES = 3000 };
  g_autofree char *padding = g_strnfill(1000, 'x');
  TnModel *model = scratch_model_new(0);
  for (guint id = 1; id <= N_TYPES; id++) {
    g_autofree char *name = g_strdup_printf("%u%s", id, padding);
    g_assert_cmpuint(tn_model_add_type(model, name, id % 2 ? "" : NULL, 0), ==, id);
  }
  tn_model_rename_type(model, 1, "Late\xff", "Lib", TN_TYPE_LABEL);
  tn_model_intern_function(model, "Cart", "Add", "(int)", NULL);
  tn_model_intern_function(model, "Cart", "Add", NULL, padding);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  const TnNames *names = tn_recording_get_names(recording, NULL);
  g_assert_cmpuint(names->n_types, ==, N_TYPES + 1);
  g_assert_cmpstr(names->types[1].name, ==, "Late\uFFFD");
  g_assert_cmpstr(names->types[1].module, ==, "Lib");
  g_assert_cmpuint(names->types[1].flags, ==, TN_TYPE_LABEL);
  for (guint id = 2; id <= N_TYPES; id++) {
    g_autofree char *name = g_strdup_printf("%u%s", id, padding);
    g_assert_cmpstr(names->types[id].name, ==, name);
    g_assert_cmpstr(names->types[id].module, ==, id % 2 ? "" : NULL);
  }
  g_assert_cmpstr(names->functions[1].name, ==, "Cart.Add");
  g_assert_cmpuint(names->functions[1].class_length, ==, 4);
  g_assert_cmpstr(names->functions[1].signature, ==, "(int)");
  g_assert_null(names->functions[1].module);
  g_assert_cmpuint(strlen(names->functions[2].module), <=, 512);
  g_assert_true(g_str_has_suffix(names->functions[2].module, "x…"));
}

/* Each is a zstd frame, most with one raw block. */
static void test_damaged_names(void) {
#define RAW(size, header, bytes) "28b52ffd20" size header "0000" bytes
  static const struct {
    const char *sql;
    int code;
  } cases[] = {
#define ADD(hex) "INSERT INTO name_blocks VALUES (NULL, 1, 0, x'" hex "')"
      {ADD(RAW("08", "41", "00004100ff00ff00")), -1},
      {ADD(RAW("08", "41", "01004100ff00ff00")), TN_ERROR_DAMAGED}, /* renames no type */
      {ADD(RAW("08", "41", "0000ff00ff00ff00")), TN_ERROR_DAMAGED}, /* has no name */
      {ADD(RAW("08", "41", "0000c000ff00ff00")), TN_ERROR_DAMAGED}, /* is not UTF-8 */
      {ADD(RAW("07", "39", "00004100ff00ff")), TN_ERROR_DAMAGED},   /* is cut short */
      {ADD("00"), TN_ERROR_DAMAGED},
      {ADD("28b52ffda000000040"), TN_ERROR_LIMIT}, /* claims 1 GiB */
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    TnModel *model = scratch_model_new(0);
    tn_store_write(tn_model_get_store(model), cases[i].sql, "");
    g_autoptr(TnRecording) recording = scratch_model_finish(model);
    g_autoptr(GError) error = NULL;
    tn_recording_get_names(recording, &error);
    g_assert_cmpint(error != NULL ? error->code : -1, ==, cases[i].code);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  /* First, because it sets a variable, which is safe only before there are threads. */
  g_test_add_func("/store/log-outlasts-other-users", test_log_outlasts_other_users);
  g_test_add_func("/store/bulk-round-trip", test_bulk_round_trip);
  g_test_add_data_func("/store/damaged-block", GUINT_TO_POINTER(1), test_damaged_block);
  g_test_add_data_func("/store/damaged-runs", GUINT_TO_POINTER(11), test_damaged_block);
  g_test_add_func("/store/names-span-blocks", test_names_span_blocks);
  g_test_add_func("/store/damaged-names", test_damaged_names);
  g_test_add_func("/store/read-while-written", test_read_while_written);
  g_test_add_func("/store/copy-with-log", test_copy_with_log);
  return g_test_run();
}
