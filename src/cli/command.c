#include "cli/command.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "collector/launch.h"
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
    g_thread_unref(g_thread_new("signals", cancel_when_interrupted,
                                GINT_TO_POINTER(tn_launch_catch_interrupts())));
  }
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
