#include "cli/clr-profiler/switches.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "readers/import.h"

static const struct {
  const char *name;
  const char *value; /* NULL if it takes none */
} switches[TN_N_SWITCHES] = {
    [TN_SWITCH_ALLOCATED] = {"a"},
    [TN_SWITCH_RELOCATED] = {"r"},
    [TN_SWITCH_FINALIZED] = {"f"},
    [TN_SWITCH_CRITICAL_FINALIZED] = {"cf"},
    [TN_SWITCH_SURVIVORS] = {"s"},
    [TN_SWITCH_SURVIVOR_DIFFERENCE] = {"sd"},
    [TN_SWITCH_HEAP_DUMPS] = {"h"},
    [TN_SWITCH_COMMENTS] = {"c"},
    [TN_SWITCH_LEAKS] = {"lr"},
    [TN_SWITCH_DIFF] = {"diff"},
    [TN_SWITCH_PROGRAM] = {"p", "PROGRAM"},
    [TN_SWITCH_URL] = {"u", "URL"},
    [TN_SWITCH_ATTACH] = {"attach", "PID"},
    [TN_SWITCH_DUMP_HEAP] = {"dumpheap", "PID"},
    [TN_SWITCH_DETACH] = {"detach", "PID"},
    [TN_SWITCH_USAGE] = {"?"},
    [TN_SWITCH_LOG] = {"l", "LOG"},
    [TN_SWITCH_BEGIN] = {"b", "MARK"},
    [TN_SWITCH_END] = {"e", "MARK"},
    [TN_SWITCH_TIMES] = {"t", "MARK"},
    [TN_SWITCH_OLD_LOG] = {"lo", "LOG"},
    [TN_SWITCH_NEW_LOG] = {"ln", "LOG"},
    [TN_SWITCH_DIFF_OUTPUT] = {"ld", "FILE"},
    [TN_SWITCH_WINDOW] = {"w"},
    [TN_SWITCH_OUTPUT] = {"o", "LOG"},
    [TN_SWITCH_NO_ALLOCATIONS] = {"na"},
    [TN_SWITCH_NO_CALLS] = {"nc"},
    [TN_SWITCH_NO_STACKS] = {"ns"},
    [TN_SWITCH_PAUSED] = {"np"},
    [TN_SWITCH_TARGET] = {"target", "RUNTIME"},
    [TN_SWITCH_COLLECT_AT_COMMENTS] = {"gc"},
};

TnSwitch tn_switch_find(const char *argument) {
  if (argument[0] == '-' || argument[0] == '/')
    for (TnSwitch which = 0; which < TN_N_SWITCHES; which++)
      if (g_ascii_strcasecmp(argument + 1, switches[which].name) == 0)
        return which;
  return TN_N_SWITCHES;
}

gboolean tn_switches_parse(TnSwitches *self, char **arguments, GError **error) {
  *self = (TnSwitches){TN_N_ACTIONS};
  for (char **at = arguments; *at != NULL && self->command == NULL; at++) {
    TnSwitch which = tn_switch_find(*at);
    if (which == TN_N_SWITCHES)
      return tn_fail(error, TN_ERROR_USAGE,
                     _("“%s” is not a switch of CLR Profiler; -? lists them"), *at);
    if (which < TN_N_ACTIONS && self->action != TN_N_ACTIONS && self->action != which)
      return tn_fail(error, TN_ERROR_USAGE, _("-%s and %s cannot be used together"),
                     switches[self->action].name, *at);
    if (which < TN_N_ACTIONS)
      self->action = which;
    self->values[which] = switches[which].value != NULL ? *++at : "";
    if (self->values[which] == NULL)
      return tn_fail(error, TN_ERROR_USAGE, _("%s must be followed by %s"), at[-1],
                     switches[which].value);
    if (which == TN_SWITCH_PROGRAM)
      self->command = at;
    if (which == TN_SWITCH_TIMES)
      for (self->times = at, self->n_times = 1;
           at[1] != NULL && tn_switch_find(at[1]) == TN_N_SWITCHES; at++)
        self->n_times++;
  }
  return TRUE;
}

const char *tn_switches_require(const TnSwitches *self, TnSwitch which, GError **error) {
  if (self->values[which] == NULL)
    tn_fail(error, TN_ERROR_USAGE, _("-%s needs -%s %s"), switches[self->action].name,
            switches[which].name, switches[which].value);
  return self->values[which];
}

TnRecording *tn_switches_open_log(const TnSwitches *self, TnSwitch which, GError **error) {
  const char *path = tn_switches_require(self, which, error);
  TnRecording *recording =
      path != NULL ? tn_input_open(path, TN_UNKNOWN, tn_command_get_interrupt(), error) : NULL;
  if (recording == NULL)
    return NULL;
  const TnOutline *outline = tn_recording_get_outline(recording);
  for (const char **loss = outline->losses; *loss != NULL; loss++)
    g_printerr(_("tenure: %s is incomplete: %s\n"), path, *loss);
  if ((outline->contents & TN_CONTENTS_SAMPLED_ALLOCATIONS) &&
      !(outline->contents & TN_CONTENTS_ALLOCATIONS))
    g_printerr(_("tenure: the allocations of %s are estimated from samples\n"), path);
  return recording;
}
