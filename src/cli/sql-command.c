#include <glib/gi18n.h>

#include "analysis/user-query.h"
#include "cli/query-options.h"
#include "readers/import.h"

extern const TnCommand tn_command_sql;

static int run_sql(int argc, char **argv, GError **error) {
  g_autofree char *format_name = NULL;
  gint64 pid = TN_UNKNOWN;
  const GOptionEntry entries[] = {
      {"format", 0, 0, G_OPTION_ARG_STRING, &format_name, N_("table, csv or json"), "FORMAT"},
      {"pid", 0, 0, G_OPTION_ARG_INT64, &pid, N_("The process whose stacks stack_text names"),
       "PID"},
      {NULL},
  };
  g_auto(GStrv) arguments = g_strdupv(argv);
  TnFormat format;
  if (!tn_command_parse(&tn_command_sql, entries, &arguments, 2, 2, error) ||
      !tn_parse_format(format_name, &format, error))
    return TN_EXIT_USAGE;
  GCancellable *interrupt = tn_command_get_interrupt();
  g_autoptr(TnRecording) recording = tn_input_open(arguments[1], pid, interrupt, error);
  g_autoptr(TnTable) table =
      recording != NULL ? tn_user_query_run(recording, arguments[2], interrupt, error) : NULL;
  if (table == NULL)
    return TN_EXIT_FAILED;
  tn_print_table(table, format, 0);
  return TN_EXIT_DONE;
}

const TnCommand tn_command_sql = {"sql", "INPUT QUERY [--format table|csv|json]",
                                  N_("Query a recording's tables"), NULL, run_sql};
