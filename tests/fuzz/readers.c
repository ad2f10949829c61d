/* The readers with the model behind them, and the parsers that they lean on. */
#include "journal/format.h"
#include "journal/segments.h"
#include "readers/clr-events/decoder.h"
#include "readers/etl/xpress.h"
#include "readers/import.h"
#include "readers/registry.h"
#include "readers/symbols/portable-pdb.h"
#include "store/block.h"
#include "store/event-layout.h"
#include "target.h"

#define INPUT_NAME "input"

static gboolean trickles;

/* A reader gets a copy of just the size, so that going past its end is seen, and of some inputs
 * little more than it asks for, as at the end of a full buffer. */
FUZZ_WRAP(gboolean, tn_source_peek, TnSource *self, gsize wanted, const guint8 **out_bytes,
          gsize *out_length, GError **error) {
  enum { TRICKLE_BYTES = 200 };
  static guint8 *copy;
  if (!__real_tn_source_peek(self, wanted, out_bytes, out_length, error))
    return FALSE;
  if (trickles && *out_length > wanted)
    *out_length = MIN(*out_length, wanted + TRICKLE_BYTES);
  g_free(copy);
  *out_bytes = copy = memcpy(g_malloc(MAX(*out_length, 1)), *out_bytes, *out_length);
  return TRUE;
}

/* An input cannot name any other file. */
FUZZ_WRAP(GBytes *, tn_bounded_file_read, const char *path, gsize max_file_size, guint64 offset,
          gsize size) {
  return g_str_equal(path, INPUT_NAME)
             ? __real_tn_bounded_file_read(path, max_file_size, offset, size)
             : NULL;
}

/* Its size decides how an input arrives. */
static void run_reader(const guint8 *data, gsize size, gconstpointer reader) {
  if (tn_reader_recognize(data, MIN(size, TN_READER_HEAD_BYTES), NULL) != reader)
    return;
  trickles = size % 2 == 1;
  g_autoptr(GError) error = NULL;
  g_autoptr(GInputStream) stream = g_memory_input_stream_new_from_data(data, (gssize)size, NULL);
  g_autoptr(TnImport) import = tn_import_new("unused.tenure", 0, &error);
  tn_import_trace_calls(import, "/dev/null", NULL, FALSE, &error);
  g_assert_no_error(error);
  gboolean done = size % 3 == 1 ? tn_import_read_stream(import, stream, INPUT_NAME, NULL, &error)
                                : tn_import_read_file(import, fuzz_save(INPUT_NAME, data, size),
                                                      FALSE, NULL, &error);
  done = done && tn_import_finish(import, &error);
  g_assert_cmpint(done, ==, error == NULL);
  g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
  tn_import_explain_calls(import, sentences);
}

/* The header's last byte has the decoder's flags. A record's kind is an event's id, and its payload
 * starts with the event's version, its thread and the microseconds since the one before. */
static void run_clr_events(const guint8 *data, gsize size, gconstpointer unused) {
  enum { IS_32_BIT = 8, SETTLE = 1000, GAP, FORCE };
  if (size < TN_JOURNAL_HEADER_SIZE)
    return;
  guint8 flags = data[TN_JOURNAL_HEADER_SIZE - 1];
  TnModel *model = tn_model_new(tn_store_writer_new("unused.tenure", 0, NULL), 1, "");
  TnClrDecoder *decoder = tn_clr_decoder_new(model, flags % IS_32_BIT);
  for (guint64 i = 0; i < 8 && (flags & TN_CLR_FOLLOW_OBJECTS); i++)
    tn_model_allocate(model, 0, tn_model_intern_site(model, 0, 32, 0), 0x10000 + 32 * i);
  TnClrEvent event = {.pointer_size = flags & IS_32_BIT ? 4 : 8};
  TnPayload rest = {data + TN_JOURNAL_HEADER_SIZE, data + size}, record;
  for (guint64 id; tn_journal_get_record(&rest, &id, &record);) {
    event.id = (guint16)id;
    event.version = (guint8)tn_payload_varint(&record);
    event.thread = tn_model_intern_thread(model, tn_payload_varint(&record));
    event.time_ns += 1000 * (gint64)(guint32)tn_payload_varint(&record);
    event.size = record.end - record.next;
    g_autofree guint8 *payload = memcpy(g_malloc(MAX(event.size, 1)), record.next, event.size);
    event.payload = payload;
    if (id == SETTLE)
      tn_clr_decoder_settle(decoder);
    else if (id == GAP)
      tn_clr_decoder_note_gap(decoder);
    else if (id == FORCE)
      tn_clr_decoder_set_forcing(decoder, event.version);
    else
      tn_clr_decoder_feed(decoder, &event);
  }
  tn_clr_decoder_free(decoder);
  g_assert_true(tn_model_finish(model, NULL));
  tn_model_free(model);
}

/* A layout, a zero byte and a payload. */
static void run_event_payload(const guint8 *data, gsize size, gconstpointer unused) {
  TnPayload payload = tn_payload_over(data, size);
  g_autofree char *text =
      g_utf8_make_valid((const char *)data, (gssize)strnlen((const char *)data, size));
  tn_payload_text(&payload, 1);
  TnEventLayout *layout = tn_event_layout_new(text, size % 2 == 0 ? 8 : 4);
  g_autoptr(GString) json = g_string_new(NULL);
  tn_event_layout_write_json(layout, payload, json);
  g_assert_true(g_utf8_validate(json->str, (gssize)json->len, NULL));
  tn_event_layout_free(layout);
}

/* The size of the result, in two bytes, and then what is compressed. */
static void run_xpress(const guint8 *data, gsize size, gconstpointer unused) {
  TnPayload packed = tn_payload_over(data, size);
  gsize room = tn_payload_u16(&packed);
  g_autofree guint8 *out = g_malloc(MAX(room, 1));
  g_assert_cmpuint(tn_xpress_decompress(packed.next, tn_payload_left(&packed), out, room), <=,
                   room);
}

/* A frame is its bytes, again and again. */
FUZZ_WRAP(size_t, ZSTD_decompressDCtx, void *context, guint8 *out, size_t room, const guint8 *frame,
          size_t size) {
  for (gsize done = 0; size > 0 && done < room; done += size)
    memcpy(out + done, frame, MIN(size, room - done));
  return size > 0 ? room : 0;
}

/* The number of rows, in two bytes, and a block. Its runs must agree with its rows. */
static void run_block(const guint8 *data, gsize size, gconstpointer unused) {
  static TnBlockDecoder *by_rows, *by_runs;
  if (by_rows == NULL) {
    by_rows = tn_block_decoder_new();
    by_runs = tn_block_decoder_new();
  }
  TnPayload bytes = tn_payload_over(data, size);
  guint n_rows = tn_payload_u16(&bytes);
  TnBulkBlock block;
  if (!tn_block_decode(by_rows, bytes.next, tn_payload_left(&bytes), n_rows, TN_BULK_ALL_COLUMNS,
                       &block))
    return;
  g_assert_true(tn_block_open(by_runs, bytes.next, tn_payload_left(&bytes), n_rows));
  for (guint column = 0; column < TN_BULK_MAX_COLUMNS; column++) {
    TnColumnRuns runs;
    g_assert_true(tn_block_read_runs(by_runs, column, &runs));
    for (guint row = 0; row < n_rows && !tn_block_is_zero(by_runs, column); row++)
      g_assert_cmpuint(tn_column_runs_take(&runs, row + 1), ==, block.columns[column][row]);
  }
}

static void read_pdb(GBytes *bytes) {
  enum { FIRST_METHOD = 0x06000001, N_METHODS = 8 };
  g_autoptr(TnPortablePdb) pdb = tn_portable_pdb_new(bytes);
  for (guint32 token = FIRST_METHOD; pdb != NULL && token < FIRST_METHOD + N_METHODS; token++) {
    TnMethodLines lines;
    if (tn_portable_pdb_has_id(pdb, (guint8[TN_PDB_ID_SIZE]){0}) ||
        !tn_portable_pdb_find_lines(pdb, token, &lines))
      continue;
    g_assert_cmpuint(lines.first_line, <=, lines.last_line);
    g_free(tn_portable_pdb_dup_path(pdb, lines.document));
    g_free(tn_portable_pdb_dup_checksum(pdb, lines.document));
  }
}

static void run_pdb(const guint8 *data, gsize size, gconstpointer unused) {
  g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
  read_pdb(bytes);
}

static void run_assembly(const guint8 *data, gsize size, gconstpointer unused) {
  g_auto(TnAssemblyFile) assembly = {0};
  if (!tn_assembly_file_init(&assembly, fuzz_save(INPUT_NAME, data, size)))
    return;
  tn_assembly_file_has_version(&assembly, (guint8[TN_GUID_SIZE]){0});
  g_autoptr(GBytes) pdb = tn_assembly_file_dup_embedded_pdb(&assembly);
  read_pdb(pdb);
}

static intptr_t create_segment(const char *path, bool *exists) {
  return 1;
}

static bool write_segment(intptr_t file, const void *data, size_t size) {
  g_free(g_memdup2(data, size));
  return true;
}

static void close_segment(intptr_t file) {}

static void remove_segment(const char *path) {}

/* The cap is far below what users may give, so that a short journal is cut often. */
static void run_segments(const guint8 *data, gsize size, gconstpointer unused) {
  enum { PIECE_BYTES = 97 };
  static const TnSegmentFiles files = {create_segment, write_segment, close_segment,
                                       remove_segment};
  bool exists = false;
  TnSegments *segments = tn_segments_new("a.tjournal", 1024 << size % 6, &files, &exists);
  for (gsize done = 0; done < size; done += PIECE_BYTES)
    if (!tn_segments_write(segments, data + done, MIN(PIECE_BYTES, size - done)))
      break;
  tn_segments_free(segments);
}

extern const TnReader tn_reader_journal, tn_reader_clr_log, tn_reader_gcdump, tn_reader_nettrace,
    tn_reader_etl, tn_reader_cvtrace, tn_reader_tracerpt_xml, tn_reader_tracerpt_csv,
    tn_reader_vsperf, tn_reader_archive;

const FuzzTarget fuzz_targets[] = {
    {"journal", run_reader, &tn_reader_journal, fuzz_mutate_records},
    {"clr-log", run_reader, &tn_reader_clr_log},
    {"gcdump", run_reader, &tn_reader_gcdump},
    {"nettrace", run_reader, &tn_reader_nettrace},
    {"etl", run_reader, &tn_reader_etl},
    {"cvtrace", run_reader, &tn_reader_cvtrace},
    {"tracerpt-xml", run_reader, &tn_reader_tracerpt_xml},
    {"tracerpt-csv", run_reader, &tn_reader_tracerpt_csv},
    {"vsperf", run_reader, &tn_reader_vsperf},
    {"archive", run_reader, &tn_reader_archive},
    {"clr-events", run_clr_events, NULL, fuzz_mutate_records},
    {"event-payload", run_event_payload},
    {"xpress", run_xpress},
    {"block", run_block},
    {"pdb", run_pdb},
    {"assembly", run_assembly},
    {"segments", run_segments, NULL, fuzz_mutate_records},
    {NULL},
};
