/* An hour of a steady service, told to a model, whose memory must not follow the time. */
#include <malloc.h>

#include "support/scratch-recording.h"

#define HOUR_MS 3600000
#define STEP_MS 4
#define COLLECTION_MS 200
#define FULL_COLLECTION_MS 60000
#define CHECKPOINT_MS 20000
#define THREAD_MS 1000
#define N_STACKS 16
#define N_THREADS 8
#define N_HANDLES 100
#define OLD ((guint64)1 << 40)
#define YOUNG (2 * OLD)
#define REGION_BYTES ((guint64)1 << 28)

/* What is kept for ever, with the spare room of tables that double. */
#define BYTES_A_SITE 128
#define BYTES_A_THREAD 48
#define SLACK_BYTES 200000

typedef struct {
  TnModel *model;
  GRand *dice;
  gint32 max_length;
  TnTypeId type;
  TnStackId stacks[N_STACKS];
  TnThreadId threads[N_THREADS], last_thread;
  TnSiteId last_site;
  guint64 young, young_bytes, last_bytes, old_bytes, total_bytes;
} Service;

static gint64 get_used_bytes(void) {
#ifdef __GLIBC__
  struct mallinfo2 usage = mallinfo2();
  return (gint64)(usage.uordblks + usage.hblkhd);
#else
  return 0;
#endif
}

/* The last object survives, and the young generation goes on in a region never used before. */
static void collect(Service *self, gint64 ms) {
  TnCollection figures = tn_collection_unknown();
  figures.number = ms / COLLECTION_MS;
  figures.generation = ms % FULL_COLLECTION_MS == 0 ? 2 : 0;
  TnHeapRange ranges[] = {{self->young, self->young_bytes, REGION_BYTES, TN_GENERATION_0},
                          {OLD, self->old_bytes, OLD, TN_GENERATION_2}};
  tn_model_set_heap_ranges(self->model, ranges, G_N_ELEMENTS(ranges));
  tn_model_begin_collection(self->model, (int)figures.generation);
  self->old_bytes = figures.generation == 2 ? 0 : self->old_bytes;
  tn_model_add_survivors(self->model, self->young + self->young_bytes - self->last_bytes,
                         OLD + self->old_bytes, self->last_bytes);
  tn_model_end_collection(self->model, TN_SWEEP_CONDEMNED);
  tn_model_add_collection(self->model, &figures);
  self->old_bytes += self->last_bytes;
  self->young += REGION_BYTES;
  self->young_bytes = 0;
}

static void serve(Service *self, guint64 request) {
  TnThreadId thread = self->threads[request % N_THREADS];
  TnStackId stack = self->stacks[g_rand_int_range(self->dice, 0, N_STACKS)];
  self->last_bytes = 24 + 8 * (guint64)g_rand_int_range(self->dice, 0, self->max_length);
  TnSiteId site = tn_model_intern_site(self->model, self->type, self->last_bytes, stack);
  self->last_site = MAX(self->last_site, site);
  tn_model_allocate(self->model, thread, site, self->young + self->young_bytes);
  tn_model_finalize(self->model, self->young + self->young_bytes, FALSE);
  tn_model_add_fact(self->model, TN_FACT_CPU_SAMPLE, thread, 0, 1, 0);
  tn_model_create_handle(self->model, thread, stack, request + N_HANDLES);
  tn_model_destroy_handle(self->model, thread, stack, request);
  self->young_bytes += self->last_bytes;
  self->total_bytes += self->last_bytes;
}

static void run(Service *self, gint64 start_ms, gint64 end_ms) {
  for (gint64 ms = start_ms + STEP_MS; ms <= end_ms; ms += STEP_MS) {
    tn_model_set_time(self->model, ms * 1000000);
    if (ms % THREAD_MS == 0)
      self->threads[ms / THREAD_MS % N_THREADS] = self->last_thread =
          tn_model_intern_thread(self->model, ms);
    serve(self, ms / STEP_MS);
    if (ms % COLLECTION_MS == 0)
      collect(self, ms);
    if (ms % CHECKPOINT_MS == 0)
      g_assert_true(tn_model_checkpoint(self->model, NULL));
  }
}

static void test_an_hour(gconstpointer max_length) {
  if (get_used_bytes() == 0) {
    g_test_skip("this allocator gives no figures");
    return;
  }
  g_autoptr(GRand) dice = g_rand_new_with_seed(1);
  Service self = {scratch_model_new(TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL), dice,
                  GPOINTER_TO_INT(max_length), .young = YOUNG};
  self.type = tn_model_add_type(self.model, "System.Int64[]", NULL, 0);
  TnFunctionId function = tn_model_intern_function(self.model, "Service", "Serve", NULL, NULL);
  for (guint i = 1; i < N_STACKS; i++)
    self.stacks[i] = tn_model_intern_stack(self.model, self.stacks[i - 1], function);

  run(&self, 0, HOUR_MS / 2); /* in which SQLite's cache fills */
  Service earlier = self;
  gint64 earlier_bytes = get_used_bytes();
  run(&self, HOUR_MS / 2, HOUR_MS);
  gint64 growth = get_used_bytes() - earlier_bytes;
  gint64 n_sites = self.last_site - earlier.last_site;
  gint64 n_threads = self.last_thread - earlier.last_thread;
  g_test_message("%ld bytes grew by %ld, with %ld more sites and %ld more threads",
                 (long)earlier_bytes, (long)growth, (long)n_sites, (long)n_threads);
  g_assert_cmpint(growth, <, SLACK_BYTES + BYTES_A_SITE * n_sites + BYTES_A_THREAD * n_threads);

  g_autoptr(TnRecording) recording = scratch_model_finish(self.model);
  g_assert_cmpuint(tn_recording_get_outline(recording)->process.allocated_bytes, ==,
                   self.total_bytes);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_data_func("/steady/arrays-up-to-4-kb", GINT_TO_POINTER(512), test_an_hour);
  g_test_add_data_func("/steady/arrays-up-to-1-mb", GINT_TO_POINTER(131072), test_an_hour);
  return g_test_run();
}
