#include "readers/etl/xpress.h"

/* 26 literals; and 3 literals, then a match 3 back whose length of 297 takes every extension. */
static const char alphabet[] = "\x3f\0\0\0abcdefghijklmnopqrstuvwxyz";
static const char repeats[] = "\xff\xff\xff\x1f"
                              "abc\x17\0\x0f\xff\x26\x01";

static void test_examples(void) {
  guint8 out[300];
  g_assert_cmpuint(tn_xpress_decompress((const guint8 *)alphabet, sizeof alphabet - 1, out, 300),
                   ==, 26);
  g_assert_cmpmem(out, 26, alphabet + 4, 26);
  g_assert_cmpuint(tn_xpress_decompress((const guint8 *)repeats, sizeof repeats - 1, out, 300), ==,
                   300);
  for (gsize i = 0; i < sizeof out; i++)
    g_assert_cmpint(out[i], ==, "abc"[i % 3]);
}

static void test_noise_stays_within_its_room(void) {
  for (int round = 0; round < 20000; round++) {
    guint8 in[96], out[256];
    for (gsize i = 0; i < sizeof in; i++)
      in[i] = g_test_rand_bit() ? 0 : (guint8)g_test_rand_int();
    gsize room = g_test_rand_int_range(0, 200);
    memset(out, 0xaa, sizeof out);
    g_assert_cmpuint(tn_xpress_decompress(in, g_test_rand_int_range(0, sizeof in), out, room), <=,
                     room);
    g_assert_cmpuint(out[room], ==, 0xaa);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/xpress/examples", test_examples);
  g_test_add_func("/xpress/noise-stays-within-its-room", test_noise_stays_within_its_room);
  return g_test_run();
}
