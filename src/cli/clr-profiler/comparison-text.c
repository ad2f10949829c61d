/* -diff */

#include <glib/gi18n.h>
#include <stdio.h>

#include "analysis/stacks/comparison.h"
#include "cli/clr-profiler/actions.h"
#include "cli/command.h"
#include "exports/clr-log/log-spelling.h"
#include "util/output-file.h"

/* CLR Profiler prints the difference in times called twice, and scripts count columns. */
static const struct {
  const char *title;
  const char *key;
} columns[] = {
    {"Inclusive", "new_inclusive_bytes"}, {"Diff inclusive", "inclusive_bytes_delta"},
    {"Times called", "new_calls"},        {"Diff times called", "calls_delta"},
    {"Diff times called", "calls_delta"}, {"Diff calls made", "calls_made_delta"},
};

static void index_functions(GHashTable *functions, TnRecording *recording) {
  const TnNames *names = tn_recording_get_names(recording, NULL);
  for (guint32 i = 0; i < names->n_functions; i++)
    g_hash_table_insert(functions, (gpointer)names->functions[i].name,
                        (gpointer)&names->functions[i]);
}

static GString *format_rows(const TnTable *table, GHashTable *functions) {
  GString *out = g_string_new("Name");
  int indexes[G_N_ELEMENTS(columns)], name_index = tn_table_find_column(table, "name");
  for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
    g_string_append_printf(out, "\t%s", columns[i].title);
    indexes[i] = tn_table_find_column(table, columns[i].key);
  }
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    const TnCell *cells = tn_table_get_row(table, row);
    const TnFunction *function = g_hash_table_lookup(functions, cells[name_index].text);
    g_autofree char *name = function != NULL ? tn_log_spell_function(function)
                                             : tn_log_spell_type(cells[name_index].text);
    g_string_append_printf(out, "\n%s", g_strdelimit(name, "\t\r\n", ' '));
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
      g_string_append_c(out, '\t');
      if (indexes[i] >= 0 && cells[indexes[i]].integer != TN_UNKNOWN)
        g_string_append_printf(out, "%" G_GINT64_FORMAT, cells[indexes[i]].integer);
    }
  }
  return g_string_append_c(out, '\n');
}

static GString *compare(TnRecording *old, TnRecording *new, GError **error) {
  g_autoptr(TnSelection) selection = tn_selection_new();
  TnQuery query = {new, old, selection, tn_command_get_interrupt()};
  g_autoptr(TnTable) table =
      tn_comparison_new_table(&query, TN_COMPARE_FUNCTIONS | TN_COMPARE_TYPES, error);
  if (table == NULL)
    return NULL;
  int growth = tn_table_find_column(table, "inclusive_bytes_delta");
  if (growth >= 0)
    tn_table_sort(table, growth, TRUE);
  g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
  index_functions(functions, old);
  index_functions(functions, new);
  return format_rows(table, functions);
}

static int open_window(const TnSwitches *switches, GError **error) {
  const char *old = tn_switches_require(switches, TN_SWITCH_OLD_LOG, error);
  const char *new = old != NULL ? tn_switches_require(switches, TN_SWITCH_NEW_LOG, error) : NULL;
  if (new != NULL)
    tn_command_exec_gui((char *[]){"--baseline", (char *)old, (char *)new, NULL}, error);
  return TN_EXIT_FAILED;
}

int tn_action_compare(const TnSwitches *switches, GError **error) {
  const char *path = switches->values[TN_SWITCH_DIFF_OUTPUT];
  if (switches->values[TN_SWITCH_WINDOW] != NULL)
    return open_window(switches, error);
  if (path != NULL && tn_action_is_recording(path))
    return tn_fail(error, TN_ERROR_FAILED, _("%s is a recording; give -ld another name"), path);
  g_autoptr(TnRecording) old = tn_switches_open_log(switches, TN_SWITCH_OLD_LOG, error);
  g_autoptr(TnRecording) new =
      old != NULL ? tn_switches_open_log(switches, TN_SWITCH_NEW_LOG, error) : NULL;
  g_autoptr(GString) text = new != NULL ? compare(old, new, error) : NULL;
  if (text == NULL)
    return TN_EXIT_FAILED;
  if (path != NULL)
    return tn_write_private_file(path, text->str, text->len, error) ? TN_EXIT_DONE : TN_EXIT_FAILED;
  fputs(text->str, stdout);
  return TN_EXIT_DONE;
}
