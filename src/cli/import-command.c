#include <glib/gi18n.h>

#include "cli/query-options.h"
#include "collector/console.h"
#include "readers/import.h"

extern const TnCommand tn_command_import;

static void stop_following(GCancellable *interrupt, gpointer import) {
  tn_import_stop(import);
}

static gboolean follow_input(TnImport *import, const char *path, GError **error) {
  GCancellable *interrupt = tn_command_get_interrupt();
  gulong handler = g_cancellable_connect(interrupt, G_CALLBACK(stop_following), import, NULL);
  fprintf(stderr, _("tenure: following %s; press Ctrl+C to finish\n"), path);
  gboolean done = tn_import_read_file(import, path, TRUE, NULL, error);
  g_cancellable_disconnect(interrupt, handler);
  return done;
}

static gboolean print_losses(TnImport *import, GError **error) {
  g_autoptr(TnRecording) recording = tn_import_open_recording(import, TN_UNKNOWN, error);
  if (recording != NULL)
    tn_print_losses(recording);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  tn_import_explain_calls(import, builder);
  g_auto(GStrv) warnings = g_strv_builder_end(builder);
  for (char **warning = warnings; *warning != NULL; warning++)
    tn_console_say("tenure", "%s", *warning);
  return recording != NULL;
}

static int run_import(int argc, char **argv, GError **error) {
  g_autofree char *output = NULL;
  g_autofree char *trace_path = NULL;
  g_autofree char *trace_command = NULL;
  gboolean force = FALSE, follow = FALSE;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The file to write"), "OUT"},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &force, N_("Replace an existing file")},
      {"follow", 0, 0, G_OPTION_ARG_NONE, &follow, N_("Read on as one input grows")},
      {"trace-to", 0, 0, G_OPTION_ARG_FILENAME, &trace_path,
       N_("Write a journal's traced calls to FILE"), "FILE"},
      {"trace-command", 0, 0, G_OPTION_ARG_FILENAME, &trace_command,
       N_("Feed them to a shell command"), "COMMAND"},
      {NULL},
  };
  g_auto(GStrv) arguments = g_strdupv(argv);
  if (!tn_command_parse(&tn_command_import, entries, &arguments, 1, G_MAXUINT, error) ||
      !tn_check_output_is_no_input(output, arguments + 1, error) ||
      (trace_path != NULL && !tn_check_output_is_no_input(trace_path, arguments + 1, error)))
    return TN_EXIT_USAGE;
  if (follow && arguments[2] != NULL)
    return tn_fail(error, TN_ERROR_USAGE, _("--follow takes one input"));
  tn_command_get_interrupt();
  g_autoptr(TnImport) import =
      tn_import_new(output, (force ? TN_STORE_REPLACE : 0) | (follow ? TN_STORE_LIVE : 0), error);
  gboolean done =
      import != NULL && tn_import_trace_calls(import, trace_path, trace_command, force, error) &&
      (follow ? follow_input(import, arguments[1], error)
              : tn_import_read_files(import, arguments + 1, tn_command_get_interrupt(), error)) &&
      tn_import_finish(import, error) && print_losses(import, error);
  return done ? TN_EXIT_DONE : TN_EXIT_FAILED;
}

const TnCommand tn_command_import = {"import", "INPUT... -o OUT",
                                     N_("Store logs, traces or journals as one recording"), NULL,
                                     run_import};
