/* Stands in for libFuzzer in an ordinary build: `PROGRAM COUNT FILE...` runs each file whole, cut
 * in COUNT places and changed in COUNT ways, which are the same each time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

enum { ROOM = 16384, CHANGES_IN_A_ROW = 4 };

static GRand *chance;

size_t LLVMFuzzerMutate(guint8 *data, size_t size, size_t max_size) {
  guint64 number = fuzz_choose_number(chance);
  gsize start = g_rand_int(chance) % (size + 1);
  gsize length = 1U << g_rand_int_range(chance, 0, 4);
  memcpy(data + start, &number, MIN(length, size - start));
  return size;
}

static void run(const guint8 *data, gsize size) {
  g_autofree guint8 *copy = memcpy(g_malloc(MAX(size, 1)), data, size);
  LLVMFuzzerTestOneInput(copy, size);
}

int main(int argc, char **argv) {
  chance = g_rand_new_with_seed(1);
  guint count = strtoul(argv[1], NULL, 10);
  for (char **path = argv + 2; *path != NULL; path++) {
    g_autofree guint8 *whole = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(*path, (char **)&whole, &size, NULL));
    g_printerr("%s\n", *path);
    run(whole, size);
    g_autofree guint8 *changed = g_malloc(size + ROOM);
    for (gsize i = 0, changed_size = 0; i < count; i++) {
      run(whole, size * i / count);
      if (i % CHANGES_IN_A_ROW == 0)
        memcpy(changed, whole, changed_size = size);
      changed_size =
          LLVMFuzzerCustomMutator(changed, changed_size, size + ROOM, g_rand_int(chance));
      run(changed, changed_size);
    }
  }
  return 0;
}
