#include "cli/command.h"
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
