/* What is stored comes back the same, for seeded random contents. */
#include "store/block.h"
#include "store/event-log.h"
#include "support/scratch-recording.h"

static guint64 choose_bits(GRand *chance, guint n_bits) {
  guint64 bits = (guint64)g_rand_int(chance) << 32 | g_rand_int(chance);
  return n_bits > 0 ? bits >> (64 - n_bits) : 0;
}

/* Of every width, with runs of every length, rising or not. */
static void test_columns(void) {
  enum { N_TRIALS = 520 };
  g_autoptr(GRand) chance = g_rand_new_with_seed(1);
  g_autoptr(TnBlockDecoder) decoder = tn_block_decoder_new();
  TnColumnHabits habits = {0};
  for (guint trial = 0; trial < N_TRIALS; trial++) {
    guint n_rows = trial % 16 == 0 ? TN_BULK_BLOCK_ROWS : 1 + choose_bits(chance, trial % 13);
    guint run_bits = g_rand_int_range(chance, 0, 17);
    gboolean rises = g_rand_boolean(chance);
    g_autofree guint64 *values = g_new(guint64, n_rows);
    for (guint64 row = 0, value = 0; row < n_rows; values[row++] = value)
      if (row == 0 || choose_bits(chance, run_bits) == 0)
        value = (rises ? value : 0) + choose_bits(chance, trial % 65);
    g_autofree guint64 *copy = g_memdup2(values, n_rows * sizeof *values);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    tn_block_encode_column(bytes, copy, n_rows, g_rand_boolean(chance), &habits);
    TnBulkBlock block;
    g_assert_true(tn_block_decode(decoder, bytes->data, bytes->len, n_rows, 1, &block));
    g_assert_cmpmem(block.columns[0], n_rows * sizeof *values, values, n_rows * sizeof *values);
  }
}

enum { N_EVENTS = 3000, N_KINDS = 3, NOISE_BYTES = 1 << 13 };

typedef struct {
  GRand *chance;
  gint64 time_ns;
  guint count;
  guint8 noise[NOISE_BYTES];
} Story;

static TnLoggedEvent tell_next(Story *self) {
  GRand *chance = self->chance;
  TnLoggedEvent event = {self->count++ % N_KINDS};
  event.thread = choose_bits(chance, self->count % 33);
  event.stack = choose_bits(chance, self->count % 31);
  event.time_ns = self->time_ns += (gint64)choose_bits(chance, self->count % 41);
  const guint8 *start = self->noise + choose_bits(chance, 12);
  event.payload = tn_payload_over(start, choose_bits(chance, self->count % 13));
  return event;
}

static gboolean check_events(sqlite3_stmt *row, gpointer story, GError **error) {
  g_auto(TnEventBlock) block = {0};
  tn_event_block_load(&block, row, 0);
  for (TnLoggedEvent read; tn_event_block_next(&block, &read);) {
    TnLoggedEvent told = tell_next(story);
    g_assert_true(read.kind == told.kind && read.thread == told.thread &&
                  read.stack == told.stack && read.time_ns == told.time_ns);
    g_assert_cmpmem(read.payload.next, tn_payload_left(&read.payload), told.payload.next,
                    tn_payload_left(&told.payload));
  }
  return !block.rest.overrun;
}

/* They fill more than one block. */
static void test_events(void) {
  static const TnEventKind kinds[N_KINDS] = {{0, "A", "a"}, {1, "B", "b"}, {2, "C", "c"}};
  g_autoptr(GRand) chance = g_rand_new_with_seed(1);
  Story story = {chance};
  for (guint i = 0; i < NOISE_BYTES; i++)
    story.noise[i] = g_rand_int(chance);
  g_autoptr(GRand) same_chance = g_rand_copy(chance);
  Story retold = story;
  retold.chance = same_chance;

  TnModel *model = scratch_model_new(0);
  TnEventLog *log = tn_event_log_new(tn_model_get_store(model), tn_model_get_process(model));
  while (story.count < N_EVENTS) {
    TnLoggedEvent event = tell_next(&story);
    tn_event_log_append(log, &kinds[event.kind], event.time_ns, event.thread, event.stack,
                        event.payload.next, tn_payload_left(&event.payload));
  }
  tn_event_log_free(log);
  g_autoptr(TnRecording) recording = scratch_model_finish(model);
  g_assert_true(tn_recording_select(
      recording, check_events, &retold, NULL, NULL,
      "SELECT first_ns, data FROM event_blocks WHERE process = ?1 ORDER BY first_event", ""));
  g_assert_cmpuint(retold.count, ==, N_EVENTS);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/round-trips/columns", test_columns);
  g_test_add_func("/round-trips/events", test_events);
  return g_test_run();
}
