/* `tenure` itself. A recorded program waits while Tenure loads, so this has only what `run` needs,
 * which is under a third of the libraries, and leaves every other command to tenure-cli. */
#include "cli/command.h"
#include "readers/registry.h"

extern const TnCommand tn_command_run;
extern const TnReader tn_reader_journal;

const TnReader *const tn_readers[] = {&tn_reader_journal, NULL};

static int dispatch(int argc, char **argv, GError **error) {
  if (argc > 1 && g_str_equal(argv[1], tn_command_run.name))
    return tn_command_run.run(argc - 1, argv + 1, error);
  tn_command_exec_cli(argv + 1, error);
  return TN_EXIT_FAILED;
}

int main(int argc, char **argv) {
  return tn_command_main(dispatch, argc, argv);
}
