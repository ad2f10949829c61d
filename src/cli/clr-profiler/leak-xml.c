/* -lr */

#include <glib/gi18n.h>
#include <stdio.h>

#include "cli/clr-profiler/actions.h"
#include "cli/command.h"
#include "exports/clr-log/log-spelling.h"
#include "reports/clr-log/leak-paths.h"

/* XML 1.0 has no way to write most control characters. */
static void print_named(const char *opening, const char *name, const char *closing) {
  g_autofree char *plain = g_strdup(name);
  for (char *at = plain; *at != '\0'; at++)
    if (g_ascii_iscntrl(*at))
      *at = ' ';
  g_autofree char *escaped = g_markup_escape_text(plain, -1);
  printf("%s Name=\"%s\"%s\n", opening, escaped, closing);
}

static void print_type(const char *opening, const char *name, const char *closing) {
  g_autofree char *spelled = tn_log_spell_type(name);
  print_named(opening, spelled, closing);
}

static void print_example(const TnCell *cells, const TnNames *names) {
  printf("    <Object Address=\"0x%" G_GINT64_MODIFIER "x\">\n",
         cells[TN_LEAK_EXAMPLE_ADDRESS].integer);
  if (cells[TN_LEAK_EXAMPLE_DIVERGES_AT].text != NULL)
    print_type("      <DivergesAt", cells[TN_LEAK_EXAMPLE_DIVERGES_AT].text, "/>");
  puts("      <RootPath>");
  for (const char *const *step = cells[TN_LEAK_EXAMPLE_PATH].texts; *step != NULL; step++)
    print_type("        <Step", *step, "/>");
  puts("      </RootPath>\n      <AllocationStack>");
  for (TnStackId stack = cells[TN_LEAK_EXAMPLE_FRAMES].integer; stack != 0;
       stack = names->frames[stack].parent) {
    g_autofree char *name = tn_log_spell_function(tn_names_get_function(names, stack));
    print_named("        <Frame", name, "/>");
  }
  puts("      </AllocationStack>\n    </Object>");
}

/* `cells` are a count and its bytes. */
static void print_figures(const char *opening, const TnCell *cells) {
  printf("    %s Instances=\"%" G_GINT64_FORMAT "\" Size=\"%" G_GINT64_FORMAT "\"/>\n", opening,
         cells[0].integer, cells[1].integer);
}

static void print_leaks(const TnTable *table, const TnNames *names, const guint64 *numbers) {
  g_autofree char *old = g_strdup_printf("<HeapDump Number=\"%u\"", (guint)numbers[0]);
  g_autofree char *new = g_strdup_printf("<HeapDump Number=\"%u\"", (guint)numbers[1]);
  puts("<LeakReport>");
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    const TnCell *cells = tn_table_get_row(table, row);
    print_type("  <Type", cells[TN_LEAKS_TYPE].text, ">");
    print_figures(old, &cells[TN_LEAKS_OLD_OBJECTS]);
    print_figures(new, &cells[TN_LEAKS_NEW_OBJECTS]);
    print_figures("<Difference", &cells[TN_LEAKS_OBJECTS_DELTA]);
    const TnTable *examples = cells[TN_LEAKS_EXAMPLES].table;
    for (guint i = 0; i < tn_table_get_n_rows(examples); i++)
      print_example(tn_table_get_row(examples, i), names);
    puts("  </Type>");
  }
  puts("</LeakReport>");
}

int tn_action_print_leaks(const TnSwitches *switches, GError **error) {
  const char *bounds[] = {switches->values[TN_SWITCH_BEGIN], switches->values[TN_SWITCH_END]};
  guint64 numbers[] = {1, 2};
  for (guint i = 0; i < 2; i++)
    if (bounds[i] != NULL &&
        !g_ascii_string_to_unsigned(bounds[i], 10, 1, G_MAXINT, &numbers[i], NULL))
      return tn_fail(error, TN_ERROR_USAGE,
                     _("with -lr, “%s” must be the number of a heap dump, from 1"), bounds[i]);
  g_autoptr(TnRecording) recording = tn_switches_open_log(switches, TN_SWITCH_LOG, error);
  if (recording == NULL)
    return TN_EXIT_FAILED;
  g_autoptr(TnSelection) selection = tn_selection_new();
  tn_selection_set(selection, TN_FACET_NEW_SINCE, numbers[0]);
  tn_selection_set(selection, TN_FACET_SNAPSHOT, numbers[1]);
  g_autoptr(TnTable) table = tn_leak_paths_new_table(
      &(TnQuery){recording, NULL, selection, tn_command_get_interrupt()}, error);
  if (table == NULL)
    return TN_EXIT_FAILED;
  print_leaks(table, tn_recording_get_names(recording, NULL), numbers);
  return TN_EXIT_DONE;
}
