/* tenure-cli, which has every command. */
#include <glib/gi18n.h>
#include <stdio.h>

#include "cli/command.h"
#include "config.h"

static void print_help(void) {
  printf("%s\n\n  tenure [FILE...]\n      %s\n", _("Tenure, a heap and GC analyzer for .NET"),
         _("Open the window"));
  for (const TnCommand *const *command = tn_commands_get_all(); *command != NULL; command++) {
    const char *name = (*command)->name;
    printf("  tenure %s%s%s\n      %s\n", name != NULL ? name : "", name != NULL ? " " : "",
           (*command)->synopsis != NULL ? (*command)->synopsis : "", _((*command)->summary));
  }
  printf("\n%s\n", _("“tenure COMMAND --help” lists a command's options."));
}

static int open_window(char **argv, GError **error) {
  for (char **argument = argv + 1; *argument != NULL; argument++) {
    if (g_file_test(*argument, G_FILE_TEST_EXISTS) || g_uri_peek_scheme(*argument) != NULL)
      continue;
    if (strpbrk(*argument, "./") != NULL && **argument != '-')
      return tn_fail(error, TN_ERROR_FAILED, _("there is no file %s"), *argument);
    return tn_fail(error, TN_ERROR_USAGE,
                   _("“%s” is neither a command nor a file; see “tenure --help”"), *argument);
  }
  tn_command_exec_gui(argv + 1, error);
  return TN_EXIT_FAILED;
}

static int dispatch(int argc, char **argv, GError **error) {
  const char *first = argc > 1 ? argv[1] : "";
  if (g_strv_contains((const char *[]){"--help", "help", NULL}, first) ||
      (argc == 2 && g_str_equal(first, "-h"))) {
    print_help();
    return TN_EXIT_DONE;
  }
  if (g_str_equal(first, "--version")) {
    printf("tenure %s\n", TN_VERSION);
    return TN_EXIT_DONE;
  }
  const TnCommand *named = tn_command_find(first);
  if (named != NULL)
    return named->run(argc - 1, argv + 1, error);
  for (const TnCommand *const *command = tn_commands_get_all(); *command != NULL; command++)
    if ((*command)->claims != NULL && (*command)->claims(argc, argv))
      return (*command)->run(argc, argv, error);
  return open_window(argv, error);
}

int main(int argc, char **argv) {
  return tn_command_main(dispatch, argc, argv);
}
