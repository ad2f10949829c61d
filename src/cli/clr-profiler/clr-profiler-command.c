/* Takes CLR Profiler's command lines as they are typed, so that its users' scripts run. */

#include <glib/gi18n.h>

#include "analysis/language.h"
#include "cli/clr-profiler/actions.h"
#include "cli/command.h"

static int print_usage(const TnSwitches *switches, GError **error) {
  g_print("%s",
          _("The switches of CLR Profiler, each with - or /. For Tenure's own: tenure --help\n"
            "\n"
            "  tenure -a|-r|-f|-cf -l LOG [-b MARK] [-e MARK]\n"
            "      objects allocated, relocated, finalized or critical finalized\n"
            "  tenure -s -l LOG [-b MARK] [-e MARK] [-t MARK...]\n"
            "      objects allocated in the range and alive at each -t\n"
            "  tenure -sd -l LOG [-b MARK] [-e MARK]   live objects at -b against those at -e\n"
            "  tenure -h -l LOG [-b MARK] [-e MARK]    heap dumps\n"
            "  tenure -c -l LOG                        comments\n"
            "  tenure -lr -l LOG [-b DUMP] [-e DUMP]   leaks between two heap dumps, as XML\n"
            "  tenure -diff -lo OLD -ln NEW [-ld OUT] [-w]\n"
            "  tenure [-o LOG] [-na] [-nc] [-ns] [-np] -p PROGRAM [ARGUMENT...]\n"
            "  tenure -attach PID [-o LOG] [-t MS]\n"
            "  tenure -dumpheap PID\n"
            "  tenure -detach PID\n"
            "\n"
            "A MARK is the text of a comment, or seconds.\n"));
  return TN_EXIT_DONE;
}

static int refuse_url(const TnSwitches *switches, GError **error) {
  return tn_fail(
      error, TN_ERROR_FAILED,
      _("Tenure does not record through a browser; start the server with -p, or use -attach"));
}

static int open_log(const TnSwitches *switches, GError **error) {
  if (switches->values[TN_SWITCH_LOG] == NULL)
    return tn_fail(error, TN_ERROR_USAGE, _("no switch says what to do; -? lists them"));
  tn_command_exec_gui((char *[]){(char *)switches->values[TN_SWITCH_LOG], NULL}, error);
  return TN_EXIT_FAILED;
}

/* A lone -h asks for help, and /a may be a file. */
static gboolean claims(int argc, char **argv) {
  TnSwitch first = argc > 1 ? tn_switch_find(argv[1]) : TN_N_SWITCHES;
  if (first == TN_N_SWITCHES)
    return FALSE;
  return argc > 2 || (argv[1][0] == '-' ? first != TN_SWITCH_HEAP_DUMPS
                                        : !g_file_test(argv[1], G_FILE_TEST_EXISTS));
}

static int run(int argc, char **argv, GError **error) {
  static int (*const actions[TN_N_ACTIONS + 1])(const TnSwitches *, GError **) = {
      [TN_SWITCH_LEAKS] = tn_action_print_leaks,
      [TN_SWITCH_DIFF] = tn_action_compare,
      [TN_SWITCH_PROGRAM] = tn_action_run,
      [TN_SWITCH_URL] = refuse_url,
      [TN_SWITCH_ATTACH] = tn_action_attach,
      [TN_SWITCH_DUMP_HEAP] = tn_action_dump_heap,
      [TN_SWITCH_DETACH] = tn_action_detach,
      [TN_SWITCH_USAGE] = print_usage,
      [TN_N_ACTIONS] = open_log,
  };
  TnSwitches switches;
  if (!tn_switches_parse(&switches, argv + 1, error))
    return TN_EXIT_USAGE;
  if (switches.action != TN_SWITCH_USAGE)
    tn_language_use_plain();
  return (actions[switches.action] != NULL ? actions[switches.action]
                                           : tn_action_print_table)(&switches, error);
}

const TnCommand tn_command_clr_profiler = {
    NULL, "-?", N_("List the switches of CLR Profiler, which work as typed"), claims, run};
