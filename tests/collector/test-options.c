#include <glib.h>

#include "collector/environment.h"
#include "collector/options.h"
#include "system/text.h"

static TnRecordOptions parse(GStrv arguments) {
  TnRecordOptions options;
  TnFailure failure = {0};
  tn_record_options_parse(&options, arguments, &failure);
  g_assert_cmpstr(failure.message, ==, "");
  return options;
}

static void test_run(void) {
  g_auto(GStrv) arguments = g_strsplit("run -oa.tenure --allocations=sampled --snapshot-every 1.5 "
                                       "--snapshot-at-heap 2GiB -f dotnet --force",
                                       " ", 0);
  TnRecordOptions options = parse(arguments);
  g_assert_cmpstr(options.output, ==, "a.tenure");
  g_assert_true(options.force);
  g_assert_cmpint(options.settings.allocations, ==, TN_RECORD_ALLOCATIONS_SAMPLED);
  g_assert_cmpuint(options.settings.snapshot_interval_ms, ==, 1500);
  g_assert_cmpuint(options.settings.snapshot_heap_bytes, ==, 2ULL << 30);
  g_assert_cmpstrv(options.command, ((const char *[]){"dotnet", "--force", NULL}));
}

static void test_options_around_the_pid(void) {
  g_auto(GStrv) arguments = g_strsplit("attach --duration 2min 12 -o x", " ", 0);
  TnRecordOptions options = parse(arguments);
  g_assert_cmpuint(options.pid, ==, 12);
  g_assert_cmpuint(options.duration_ms, ==, 120000);
  g_assert_cmpstr(options.output, ==, "x");
}

static void test_wrong_usage(void) {
  static const char *const cases[][2] = {
      {"run", "No command"},
      {"run -o -- x", "-o needs OUT"},
      {"run --allocations most x", "exact|sampled|off"},
      {"run --force=no x", "no value"},
      {"run --out x", "no option --out"},
      {"attach 1 --allocations exact", "sampled|off"},
      {"attach 1 --duration 0", "SECONDS"},
      {"attach 1 --duration 1e9", "SECONDS"},
      {"attach 1 --snapshot-at-heap 99999999999999GB", "SIZE"},
      {"attach", "No process id"},
      {"attach 1 2", "Too many"},
      {"snapshot 12x", "not a process id"},
      {"snapshot 4294967297", "not a process id"},
      {"control 1", "No such action"},
      {"control 1 pause|resume", "No such action"},
      {"control 1 mark", "needs a text"},
      {"ps --format xml", "table|json"},
  };
  for (gsize index = 0; index < G_N_ELEMENTS(cases); index++) {
    g_auto(GStrv) arguments = g_strsplit(cases[index][0], " ", 0);
    TnRecordOptions options;
    TnFailure failure;
    g_assert_false(tn_record_options_parse(&options, arguments, &failure));
    g_assert_cmpint(failure.cause, ==, TN_FAILURE_USAGE);
    g_assert_nonnull(strstr(failure.message, cases[index][1]));
  }
}

static void assert_program(const char *command, const char *expected) {
  g_autofree char *arguments = g_strdelimit(g_strdup(command), " ", '\0');
  char name[32];
  tn_text_name_program(arguments, strlen(command) + 1, name, sizeof name);
  g_assert_cmpstr(name, ==, expected);
}

static void test_program_names(void) {
  assert_program("/opt/Shop x.dll", "Shop");
  assert_program("dotnet", "dotnet");
  assert_program("/usr/bin/dotnet /opt/Shop.Web.dll x.dll", "Shop.Web");
  assert_program("dotnet exec --depsfile a.json testhost.dll", "testhost");
  assert_program("dotnet test Tests.dll", "dotnet");
}

static void test_quantities(void) {
  char text[TN_QUANTITY_SIZE];
  g_assert_cmpstr(tn_text_format_bytes(999, text), ==, "999 B");
  g_assert_cmpstr(tn_text_format_bytes(9996, text), ==, "10.0 kB");
  g_assert_cmpstr(tn_text_format_bytes(999600, text), ==, "1.00 MB");
  g_assert_cmpstr(tn_text_format_duration(250000, text), ==, "250 µs");
  g_assert_cmpstr(tn_text_format_duration(1200000000000, text), ==, "20.0 min");
  uint64_t nanoseconds;
  g_assert_true(tn_text_parse_duration("1.5 µs", &nanoseconds));
  g_assert_cmpuint(nanoseconds, ==, 1500);
}

static void test_flattening_agrees_with_glib(void) {
  for (int round = 0; round < 200000; round++) {
    char text[5] = {0};
    for (int index = g_test_rand_int_range(0, 4); index >= 0; index--)
      text[index] = (char)g_test_rand_int_range(0x80, 0x100);
    g_autofree char *flat = g_strdup(text);
    tn_text_flatten(flat);
    g_assert_true(g_utf8_validate(flat, -1, NULL));
    gboolean is_plain = g_utf8_validate(text, -1, NULL);
    for (const char *next = text; is_plain && *next != '\0'; next = g_utf8_next_char(next))
      is_plain = !g_unichar_iscntrl(g_utf8_get_char(next));
    g_assert_cmpint(g_str_equal(flat, text), ==, is_plain);
  }
}

static void test_diagnostics_switches(void) {
  char *overruled[] = {"COMPlus_EnableDiagnostics=0", "DOTNET_EnableDiagnostics=1", NULL};
  char *partly[] = {"DOTNET_EnableDiagnostics_IPC=0x0", NULL};
  g_assert_null(tn_environment_find_diagnostics_off(overruled, "IPC"));
  g_assert_null(tn_environment_find_diagnostics_off(partly, "Profiler"));
  g_assert_cmpstr(tn_environment_find_diagnostics_off(partly, "IPC"), ==, partly[0]);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/options/run", test_run);
  g_test_add_func("/options/around-the-pid", test_options_around_the_pid);
  g_test_add_func("/options/wrong-usage", test_wrong_usage);
  g_test_add_func("/text/program-names", test_program_names);
  g_test_add_func("/text/quantities", test_quantities);
  g_test_add_func("/text/flattening", test_flattening_agrees_with_glib);
  g_test_add_func("/environment/diagnostics-switches", test_diagnostics_switches);
  return g_test_run();
}
