/* Writes a recording with about one fact for every two allocations, as a busy service with many
 * sites gives, and as many facts of calls. It needs no runtime, so 100 million take seconds. */
#include "model/model.h"

#define N_FUNCTIONS 2000
#define N_STACKS 20000
#define N_SITES 32768
#define N_TYPES 300
#define N_THREADS 4
#define PER_TICK 400
#define PER_COLLECTION 60000
#define PER_KEPT 2000 /* objects that each collection keeps, until the next full one */
#define FULL_EVERY 50
#define YOUNG ((guint64)1 << 40)
#define OLD ((guint64)1 << 41)

typedef struct {
  TnModel *model;
  TnSiteId sites[N_SITES], call_sites[N_SITES];
  guint32 sizes[N_SITES];
  guint64 dice;
  guint64 young_bytes, old_bytes;
  gint64 n_collections;
} Run;

static guint32 roll(Run *self, guint32 limit) {
  self->dice = self->dice * 6364136223846793005U + 1442695040888963407U;
  return (self->dice >> 32) * limit >> 32;
}

static void add_names(Run *self) {
  g_autofree TnStackId *stacks = g_new0(TnStackId, N_STACKS);
  for (guint i = 1; i < N_STACKS; i++) {
    guint number = roll(self, N_FUNCTIONS);
    g_autofree char *class_name = g_strdup_printf("Service.Class%u", number / 10);
    g_autofree char *method = g_strdup_printf("Method%u", number % 10);
    g_autofree char *module = g_strdup_printf("Module%u.dll", number / 200);
    stacks[i] = tn_model_intern_stack(
        self->model, stacks[i / 2 + roll(self, i - i / 2)],
        tn_model_intern_function(self->model, class_name, method, "()", module));
  }
  TnTypeId types[N_TYPES];
  for (guint i = 0; i < N_TYPES; i++) {
    g_autofree char *name = g_strdup_printf("%s.Type%u", i % 3 == 0 ? "System" : "Service", i);
    types[i] = tn_model_add_type(self->model, name, NULL, 0);
  }
  for (guint i = 0; i < N_SITES; i++) {
    TnStackId stack = stacks[1 + roll(self, N_STACKS - 1)];
    self->sizes[i] = 24 + 8 * roll(self, 12);
    self->sites[i] =
        tn_model_intern_site(self->model, types[roll(self, N_TYPES)], self->sizes[i], stack);
    self->call_sites[i] = tn_model_intern_site(self->model, 0, 0, stack);
  }
}

static void set_ranges(Run *self) {
  TnHeapRange ranges[] = {{YOUNG, self->young_bytes, YOUNG, TN_GENERATION_0},
                          {OLD, self->old_bytes, YOUNG, TN_GENERATION_2}};
  tn_model_set_heap_ranges(self->model, ranges, G_N_ELEMENTS(ranges));
}

/* The `kept_bytes` allocated last survive. */
static void collect(Run *self, gint64 time_ns, guint64 kept_bytes) {
  TnCollection figures = tn_collection_unknown();
  figures.number = ++self->n_collections;
  figures.generation = figures.number % FULL_EVERY == 0 ? 2 : 0;
  figures.start_ns = time_ns;
  figures.pause_ns = 100000 + roll(self, 800000);
  figures.end_ns = time_ns + figures.pause_ns;
  figures.before_bytes = (gint64)(self->young_bytes + self->old_bytes);
  set_ranges(self);
  tn_model_begin_collection(self->model, (int)figures.generation);
  self->old_bytes = figures.generation == 2 ? 0 : self->old_bytes;
  tn_model_add_survivors(self->model, YOUNG + self->young_bytes - kept_bytes, OLD + self->old_bytes,
                         kept_bytes);
  tn_model_end_collection(self->model, TN_SWEEP_CONDEMNED);
  self->old_bytes += kept_bytes;
  self->young_bytes = 0;
  figures.after_bytes = (gint64)self->old_bytes;
  set_ranges(self);
  tn_model_add_collection(self->model, &figures);
}

static void allocate(Run *self, guint64 n_allocations) {
  guint64 kept_from = 0;
  TnThreadId thread = 0;
  for (guint64 i = 0; i < n_allocations; i++) {
    gint64 time_ns = (gint64)(i / PER_TICK) * 1000000;
    if (i % PER_TICK == 0) {
      tn_model_set_time(self->model, time_ns);
      thread = tn_model_intern_thread(self->model, 100 + roll(self, N_THREADS));
    }
    if (i % PER_COLLECTION == PER_COLLECTION - PER_KEPT)
      kept_from = self->young_bytes;
    if (i % PER_COLLECTION == 0 && i > 0)
      collect(self, time_ns, self->young_bytes - kept_from);
    guint32 site = roll(self, N_SITES >> roll(self, 16)); /* a few are far busier than the rest */
    tn_model_allocate(self->model, thread, self->sites[site], YOUNG + self->young_bytes);
    tn_model_add_fact(self->model, TN_FACT_CALL, thread, self->call_sites[site], 1, 0);
    self->young_bytes += self->sizes[site];
  }
}

static gboolean write_recording(const char *path, guint64 n_allocations, GError **error) {
  g_autoptr(TnStoreWriter) store = tn_store_writer_new(path, TN_STORE_REPLACE, error);
  if (store == NULL)
    return FALSE;
  g_autoptr(TnModel) model = tn_model_new(store, 1, "service");
  g_autofree Run *run = g_new0(Run, 1);
  run->model = model;
  tn_model_declare(model, TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL | TN_CONTENTS_COLLECTIONS |
                              TN_CONTENTS_CALLS);
  add_names(run);
  allocate(run, n_allocations);
  return tn_model_finish(model, error) && tn_store_writer_finish(store, error);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  if (argc == 3 && write_recording(argv[2], g_ascii_strtoull(argv[1], NULL, 10), &error))
    return 0;
  g_printerr("%s\n", error != NULL ? error->message : "Usage: dense-recording ALLOCATIONS FILE");
  return 1;
}
