#include <glib/gstdio.h>
#include <unistd.h>

#include "collector/providers.h"

#define RUNTIME "Microsoft-Windows-DotNETRuntime"

static void test_specifications(void) {
  static const char *const cases[][2] = {
      {"Shop", "Shop:0xffffffffffffffff:5"},
      {"*Shop:10:Warning", "Shop:0x10:3"},
      {"clr", RUNTIME ":0x1c019:5"},
      {"{E13C0D23-CCBC-4E12-931B-D9CC2EEE27E4}:GC+ContentionKeyword|0x10:4", RUNTIME ":0x4011:4"},
      {"A::0xff, B:0x2", "A:0xffffffffffffffff:5,B:0x2:5"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    char list[256] = "";
    g_assert_true(tn_providers_add(list, sizeof list, cases[i][0], NULL));
    g_assert_cmpstr(list, ==, cases[i][1]);
  }
}

static void test_mistakes(void) {
  static const char *const cases[][2] = {
      {"", "not a provider"},
      {"clr:colections", "“colections” is not a keyword"},
      {"Shop:gc", "“gc” is not a keyword"},
      {"Shop:1:loud", "“loud” is not a level"},
      {"12345678-1234-1234-1234-123456789abc", "name instead"},
      {"A,B,C", "give fewer"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    char list[64] = "";
    TnFailure failure;
    g_assert_false(tn_providers_add(list, sizeof list, cases[i][0], &failure));
    g_assert_nonnull(strstr(failure.message, cases[i][1]));
  }
}

static void test_logman_file(void) {
  g_autofree char *path = NULL;
  close(g_file_open_tmp(NULL, &path, NULL));
  g_file_set_contents(path,
                      "\xef\xbb\xbf# The runtime\r\n\r\n"
                      "\".NET Common Language Runtime\"\t(GCKeyword, JitKeyword)  win:Verbose\r\n"
                      "{2e5dba47-a3d2-4d16-8ee0-6671ffdcd7b5} 0x2 0x4",
                      -1, NULL);
  char list[256] = "";
  g_assert_true(tn_providers_add_file(list, sizeof list, path, NULL));
  g_assert_cmpstr(list, ==, RUNTIME ":0x11:5,System.Threading.Tasks.TplEventSource:0x2:4");

  TnFailure failure;
  g_file_set_contents(path, "A 1 4\nB what 4\n", -1, NULL);
  g_assert_false(tn_providers_add_file(list, sizeof list, path, &failure));
  g_assert_nonnull(strstr(failure.message, "line 2"));
  g_unlink(path);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/providers/specifications", test_specifications);
  g_test_add_func("/providers/mistakes", test_mistakes);
  g_test_add_func("/providers/logman-file", test_logman_file);
  return g_test_run();
}
