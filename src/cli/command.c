#include "cli/command.h"

#include <glib-unix.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "config.h"

#define DECLARE(name) extern const TnCommand tn_command_##name;
#define LIST(name) &tn_command_##name,
TN_EACH_COMMAND(DECLARE)

const TnCommand *const *tn_commands_get_all(void) {
  static const TnCommand *const commands[] = {TN_EACH_COMMAND(LIST) NULL};
  return commands;
}

const TnCommand *tn_command_find(const char *name) {
  const TnCommand *const *command = tn_commands_get_all();
  while (*command != NULL && g_strcmp0((*command)->name, name) != 0)
    command++;
  return *command;
}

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

static gboolean cancel(gpointer cancellable) {
  g_cancellable_cancel(cancellable);
  return G_SOURCE_REMOVE; /* so that a second signal ends the program at once */
}

static gpointer iterate_forever(gpointer context) {
  for (;;)
    g_main_context_iteration(context, TRUE);
  return NULL;
}

GCancellable *tn_command_get_interrupt(void) {
  static GCancellable *interrupt;
  if (interrupt != NULL)
    return interrupt;
  interrupt = g_cancellable_new();
  GMainContext *context = g_main_context_new();
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  int unless_nohup = hangup.sa_handler != SIG_IGN ? SIGHUP : 0;
  for (const int *number = (int[]){SIGINT, SIGTERM, unless_nohup, 0}; *number != 0; number++) {
    g_autoptr(GSource) source = g_unix_signal_source_new(*number);
    g_source_set_callback(source, cancel, interrupt, NULL);
    g_source_attach(source, context);
  }
  /* A reader that has gone is met as a failed write, after which we still clean up. */
  signal(SIGPIPE, SIG_IGN);
  g_thread_unref(g_thread_new("signals", iterate_forever, context));
  return interrupt;
}

void tn_command_exec_gui(char *const *arguments, GError **error) {
  static const char *const places[] = {"tenure-gui", "../app/tenure-gui"}; /* installed, built */
  g_autofree char *program = g_file_read_link("/proc/self/exe", error);
  if (program == NULL)
    return;
  g_autofree char *folder = g_path_get_dirname(program);
  for (gsize i = 0; i < G_N_ELEMENTS(places); i++) {
    g_autofree char *path = g_build_filename(folder, places[i], NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, path);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    execv(path, argv);
  }
  tn_fail(
      error, TN_ERROR_FAILED,
      _("the window, tenure-gui, is not installed; “tenure --help” lists what works without it"));
}
