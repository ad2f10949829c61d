#include "cli/command.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/language.h"
#include "analysis/table-output.h"
#include "collector/background.h"
#include "collector/launch.h"
#include "system/installed.h"

gboolean tn_command_parse(const TnCommand *self, const GOptionEntry *entries, GStrv *arguments,
                          guint min_operands, guint max_operands, GError **error) {
  g_autofree char *program = g_strjoin(" ", "tenure", self->name, NULL);
  g_autoptr(GOptionContext) context = g_option_context_new(self->synopsis);
  g_set_prgname(program);
  g_option_context_set_summary(context, _(self->summary));
  if (entries != NULL)
    g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv(context, arguments, error))
    return FALSE;
  guint n_operands = g_strv_length(*arguments) - 1;
  return (n_operands >= min_operands && n_operands <= max_operands) ||
         tn_fail(error, TN_ERROR_USAGE, _("usage: %s %s"), program, self->synopsis);
}

static GCancellable *interrupt;

static gpointer cancel_when_interrupted(gpointer channel) {
  while (g_poll(&(GPollFD){GPOINTER_TO_INT(channel), G_IO_IN}, 1, -1) <= 0)
    continue;
  g_cancellable_cancel(interrupt);
  return NULL;
}

GCancellable *tn_command_get_interrupt(void) {
  if (interrupt == NULL) {
    interrupt = g_cancellable_new();
    /* Without the thread, it takes the third interrupt to end the command. */
    tn_background_start(cancel_when_interrupted, GINT_TO_POINTER(tn_launch_catch_interrupts()));
  }
  return interrupt;
}

static void exec_installed(const char *name, char *const *arguments) {
  static const char *const folders[] = {".", "../app" /* as built */, NULL};
  char path[TN_PATH_SIZE];
  if (!tn_installed_find(folders, name, path))
    return;
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, path);
  g_strv_builder_addv(builder, (const char **)arguments);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  execv(path, argv);
}

void tn_command_exec_cli(char *const *arguments, GError **error) {
  exec_installed("tenure-cli", arguments);
  tn_fail(error, TN_ERROR_FAILED, _("cannot start tenure-cli, which belongs beside tenure: %s"),
          g_strerror(errno));
}

void tn_command_exec_gui(char *const *arguments, GError **error) {
  exec_installed("tenure-gui", arguments);
  tn_fail(
      error, TN_ERROR_FAILED,
      _("the window, tenure-gui, is not installed; “tenure --help” lists what works without it"));
}

int tn_command_main(int (*dispatch)(int, char **, GError **), int argc, char **argv) {
  tn_language_init();

  g_autoptr(GError) error = NULL;
  int status = dispatch(argc, argv, &error);
  if (error == NULL && (fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
    tn_fail(&error, TN_ERROR_FAILED, _("cannot write the output: %s"), g_strerror(errno));
  if (error == NULL)
    return status;
  g_autofree char *line = tn_dup_one_line(error->message);
  fprintf(stderr, "tenure: %s\n", line);
  gboolean is_usage =
      error->domain == G_OPTION_ERROR || g_error_matches(error, TN_ERROR, TN_ERROR_USAGE);
  return is_usage ? TN_EXIT_USAGE : TN_EXIT_FAILED;
}
