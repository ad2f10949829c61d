/* What is the same on every system. */
#include "collector/launch.h"

#include "collector/text.h"
#include "journal/path.h"

void tn_launch_explain(const char *program, const char *cause, TnFailure *failure) {
  if (tn_text_has_suffix(program, ".dll"))
    tn_failure_set(failure, TN_FAILURE_NO_SUCH_COMMAND, "Cannot run %s by itself; use: dotnet %s",
                   program, program);
  else if (cause == NULL)
    tn_failure_set(failure, TN_FAILURE_NO_SUCH_COMMAND,
                   "Cannot run %s: command not found; check its %s", program,
                   tn_path_get_base_name(program) != program ? "path" : "name and PATH");
  else
    tn_failure_set(failure, TN_FAILURE_OTHER, "Cannot run %s: %s", program, cause);
}
