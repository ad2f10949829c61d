/* What is the same on every system. */
#include "collector/launch.h"

#include "base/path.h"
#include "system/text.h"
#include "system/words.h"

void tn_launch_explain(const char *program, const char *cause, TnFailure *failure) {
  if (tn_text_has_suffix(program, ".dll"))
    tn_failure_set(failure, TN_FAILURE_NO_SUCH_COMMAND,
                   _("Cannot run %s by itself; use: dotnet %s"), program, program);
  else if (cause == NULL)
    tn_failure_set(failure, TN_FAILURE_NO_SUCH_COMMAND,
                   tn_path_get_base_name(program) != program
                       ? _("Cannot run %s: command not found; check its path")
                       : _("Cannot run %s: command not found; check its name and PATH"),
                   program);
  else
    tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot run %s: %s"), program, cause);
}
