/* A fuzz target gives bytes to one parser. A program has several, and $TENURE_FUZZ_TARGET names the
 * one to run. See docs/contributing.md. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name;
  void (*run)(const guint8 *data, gsize size, gconstpointer detail);
  gconstpointer detail;
  /* Changes an input in place, and returns its new size. NULL to change any bytes. */
  gsize (*mutate)(guint8 *data, gsize size, gsize max_size, GRand *chance);
} FuzzTarget;

/* Each program defines this. It ends with a NULL name. */
extern const FuzzTarget fuzz_targets[];

/* Writes a file in the current folder, which is the program's own, and returns `name`. */
const char *fuzz_save(const char *name, const void *data, gsize size);
/* A socket that gives these bytes and then ends. Its other end closes with the next one's. */
int fuzz_open_socket(const void *data, gsize size);

/* One that is likely to lie at a boundary. */
guint64 fuzz_choose_number(GRand *chance);
/* Changes one of the records, framed as in a journal, that follow a journal's header. */
gsize fuzz_mutate_records(guint8 *data, gsize size, gsize max_size, GRand *chance);

/* libFuzzer's interface. */
int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t max_size);

/* Declares the two sides of the linker's --wrap, and begins the stand-in. */
#define FUZZ_WRAP(type, name, ...)                                                                 \
  type __real_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__)

/* Defines a function of the product's that is not linked in. */
#define FUZZ_STAND_IN(declaration, result)                                                         \
  declaration {                                                                                    \
    return result;                                                                                 \
  }
