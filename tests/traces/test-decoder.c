/* Orders of events that a real runtime gives only now and then. */
#include "analysis/facts.h"
#include "readers/clr-events/decoder.h"
#include "readers/clr-events/event-ids.h"
#include "support/scratch-recording.h"

enum { USER = 1, COLLECTOR, SAMPLER };
enum { BLOCKING, BACKGROUND, FOREGROUND };
enum { FOR_OTHER, FOR_GC, FOR_BACKGROUND_GC = 6 };
enum { YOUNG = 0x10000, OLD = 0x20000, SIZE = 32 };

typedef struct {
  TnModel *model;
  TnClrDecoder *decoder;
} Run;

static Run start_run(void) {
  TnModel *model = scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
  for (guint64 thread = USER; thread <= SAMPLER; thread++)
    tn_model_intern_thread(model, thread);
  return (Run){model, tn_clr_decoder_new(model, TN_CLR_FOLLOW_OBJECTS | TN_CLR_TAKE_SNAPSHOTS)};
}

static TnRecording *finish_run(Run run) {
  tn_clr_decoder_free(run.decoder);
  return scratch_model_finish(run.model);
}

/* `sizes` has a digit for each value: its size in bytes. */
static void feed(Run run, gint64 time_ns, TnThreadId thread, guint16 id, const char *sizes,
                 const guint64 *values) {
  guint8 payload[128] = {0};
  gsize size = 0;
  for (; *sizes != '\0'; size += *sizes++ - '0')
    memcpy(payload + size, values++, *sizes - '0');
  tn_clr_decoder_feed(run.decoder, &(TnClrEvent){time_ns, thread, 0, id, 1, 8, payload, size});
}

#define FEED(run, time, thread, id, sizes, ...)                                                    \
  feed(run, time, thread, id, sizes, (const guint64[]){__VA_ARGS__})

static void suspend(Run run, gint64 time_ns, TnThreadId thread, guint reason) {
  FEED(run, time_ns, thread, TN_CLR_SUSPEND_BEGIN, "442", reason, 0, 0);
  FEED(run, time_ns + 10, thread, TN_CLR_SUSPEND_END, "2", 0);
}

static void restart(Run run, gint64 time_ns, TnThreadId thread) {
  FEED(run, time_ns, thread, TN_CLR_RESTART_BEGIN, "2", 0);
  FEED(run, time_ns, thread, TN_CLR_RESTART_END, "2", 0);
}

static void report_ranges(Run run, gint64 time_ns) {
  FEED(run, time_ns, USER, TN_CLR_GENERATION_RANGE, "18882", 2, OLD, 0x1000, 0x1000, 0);
  FEED(run, time_ns, USER, TN_CLR_GENERATION_RANGE, "18882", 0, YOUNG, 0x1000, 0x1000, 0);
}

static void start(Run run, gint64 time_ns, guint number, guint generation, guint type) {
  FEED(run, time_ns, USER, TN_CLR_GC_START, "44442", number, generation, 1, type, 0);
  report_ranges(run, time_ns);
}

static void end(Run run, gint64 time_ns, guint number, guint generation) {
  report_ranges(run, time_ns);
  FEED(run, time_ns, USER, TN_CLR_GC_END, "442", number, generation, 0);
  FEED(run, time_ns, USER, TN_CLR_HEAP_STATS, "88888888884442", number, 0, 0, 0, 0, 0, 0, 0, 0, 0,
       0, 0, 0, 0);
}

static void survive(Run run, gint64 time_ns, guint64 address) {
  FEED(run, time_ns, COLLECTOR, TN_CLR_SURVIVING_RANGES, "44288", 0, 1, 0, address, SIZE);
}

static void allocate(Run run, const char *name, guint64 address) {
  TnTypeId type = tn_model_add_type(run.model, name, NULL, 0);
  tn_model_allocate(run.model, USER, tn_model_intern_site(run.model, type, SIZE, 0), address);
}

static void assert_alive(TnRecording *recording, const char *expected) {
  g_autoptr(TnSelection) everything = tn_selection_new();
  g_autoptr(TnWeights) weights =
      tn_weights_new(&(TnQuery){recording, NULL, everything}, TN_MEASURE_LIVE, NULL);
  g_autofree TnWeight *by_type = tn_weights_sum_by_type(weights);
  g_autoptr(GString) alive = g_string_new(NULL);
  for (TnTypeId type = 0; type < weights->names->n_types; type++)
    if (by_type[type].count > 0)
      g_string_append_printf(alive, "%s ", weights->names->types[type].name);
  g_assert_cmpstr(g_strchomp(alive->str), ==, expected);
}

/* A foreground collection moves an object while the background one runs, and its restart is
 * reported only in the midst of the background one's survivors. */
static void test_foreground_within_background(void) {
  Run run = start_run();
  allocate(run, "OldKept", OLD);
  allocate(run, "OldDead", OLD + SIZE);
  allocate(run, "Moved", YOUNG);
  allocate(run, "YoungDead", YOUNG + SIZE);
  suspend(run, 1000, USER, FOR_GC);
  start(run, 1020, 1, 2, BACKGROUND);
  restart(run, 1100, USER);

  suspend(run, 2000, USER, FOR_GC);
  start(run, 2020, 2, 0, FOREGROUND);
  FEED(run, 2030, USER, TN_CLR_MOVED_RANGES, "442888", 0, 1, 0, YOUNG, OLD + 4 * SIZE, SIZE);
  end(run, 2040, 2, 0);
  FEED(run, 2050, USER, TN_CLR_RESTART_BEGIN, "2", 0);
  allocate(run, "Meanwhile", YOUNG);

  suspend(run, 2100, COLLECTOR, FOR_BACKGROUND_GC);
  survive(run, 2120, OLD);
  FEED(run, 2200, USER, TN_CLR_RESTART_END, "2", 0);
  survive(run, 2210, OLD + 4 * SIZE);
  survive(run, 2220, YOUNG);
  restart(run, 2500, COLLECTOR);
  allocate(run, "Afterwards", YOUNG + 8 * SIZE);
  end(run, 2600, 1, 2);

  g_autoptr(TnRecording) recording = finish_run(run);
  assert_alive(recording, "OldKept Moved Meanwhile Afterwards");
  const TnCollection *collections = tn_recording_get_outline(recording)->collections;
  g_assert_cmpint(collections[0].pause_ns, ==, 100 + 300);
  g_assert_cmpint(collections[0].after_bytes, ==, 1);
  g_assert_cmpint(collections[1].pause_ns, ==, 200);
  g_assert_cmpint(collections[1].after_bytes, ==, 2);
}

static void test_two_collections_share_a_pause(void) {
  Run run = start_run();
  suspend(run, 500, SAMPLER, FOR_OTHER);
  FEED(run, 1000, USER, TN_CLR_SUSPEND_BEGIN, "442", FOR_GC, 0, 0);
  restart(run, 1005, SAMPLER);
  FEED(run, 1010, USER, TN_CLR_SUSPEND_END, "2", 0);
  start(run, 1020, 1, 2, BACKGROUND);
  start(run, 1030, 2, 1, BLOCKING);
  end(run, 1200, 2, 1);
  restart(run, 1330, USER);
  suspend(run, 2000, SAMPLER, FOR_OTHER);
  restart(run, 2900, SAMPLER);
  end(run, 3000, 1, 2);

  g_autoptr(TnRecording) recording = finish_run(run);
  const TnCollection *collections = tn_recording_get_outline(recording)->collections;
  g_assert_cmpint(collections[0].pause_ns, ==, 30);
  g_assert_cmpint(collections[1].pause_ns, ==, 300);
}

static void test_background_that_turns_out_blocking(void) {
  Run run = start_run();
  allocate(run, "Moved", YOUNG);
  allocate(run, "Dead", OLD);
  suspend(run, 1000, USER, FOR_GC);
  start(run, 1020, 1, 2, BACKGROUND);
  FEED(run, 1030, USER, TN_CLR_MOVED_RANGES, "442888", 0, 1, 0, YOUNG, OLD, SIZE);
  end(run, 1040, 1, 2);
  restart(run, 1500, USER);

  g_autoptr(TnRecording) recording = finish_run(run);
  assert_alive(recording, "Moved");
  const TnCollection *collection = tn_recording_get_outline(recording)->collections;
  g_assert_false(collection->background);
  g_assert_cmpint(collection->pause_ns, ==, 500);
}

static void test_a_cut_collection_frees_nothing(void) {
  Run run = start_run();
  allocate(run, "Reported", YOUNG);
  allocate(run, "NotYet", YOUNG + SIZE);
  tn_clr_decoder_set_forcing(run.decoder, TRUE);
  suspend(run, 1000, USER, FOR_GC);
  start(run, 1020, 1, 2, BLOCKING);
  survive(run, 1030, YOUNG);

  g_autoptr(TnRecording) recording = finish_run(run);
  assert_alive(recording, "Reported NotYet");
  const TnCollection *collection = tn_recording_get_outline(recording)->collections;
  g_assert_true(collection->for_snapshot);
  g_assert_cmpint(collection->pause_ns, ==, TN_UNKNOWN);
}

static void test_heap_dump(gconstpointer second_index) {
  Run run = start_run();
  suspend(run, 1000, USER, FOR_GC);
  start(run, 1020, 1, 2, BLOCKING);
  FEED(run, 1030, USER, TN_CLR_BULK_EDGE, "44284", 0, 1, 0, OLD + SIZE, 0);
  FEED(run, 1030, USER, TN_CLR_BULK_NODE, "4428888", 0, 1, 0, OLD, SIZE, 7, 1);
  FEED(run, 1030, USER, TN_CLR_BULK_NODE, "4428888", GPOINTER_TO_UINT(second_index), 1, 0,
       OLD + SIZE, 25, 7, 0);
  end(run, 1040, 1, 2);
  restart(run, 1500, USER);

  g_autoptr(TnRecording) recording = finish_run(run);
  const TnOutline *outline = tn_recording_get_outline(recording);
  g_assert_cmpuint(outline->n_snapshots, ==, 1);
  g_assert_cmpuint(outline->snapshots->bytes, ==, SIZE + 32);
  g_assert_cmpint(outline->snapshots->pause_ns, ==, 500);
  g_assert_cmpint(outline->snapshots->complete, ==, GPOINTER_TO_UINT(second_index) == 1);
  g_assert_cmpint(outline->losses[0] == NULL, ==, outline->snapshots->complete);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/decoder/foreground-within-background", test_foreground_within_background);
  g_test_add_func("/decoder/two-collections-share-a-pause", test_two_collections_share_a_pause);
  g_test_add_func("/decoder/background-that-turns-out-blocking",
                  test_background_that_turns_out_blocking);
  g_test_add_func("/decoder/a-cut-collection-frees-nothing", test_a_cut_collection_frees_nothing);
  g_test_add_data_func("/decoder/heap-dump", GUINT_TO_POINTER(1), test_heap_dump);
  g_test_add_data_func("/decoder/heap-dump-with-a-gap", GUINT_TO_POINTER(2), test_heap_dump);
  return g_test_run();
}
