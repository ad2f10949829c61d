/* What is the same about processes on every system. */
#include "collector/target.h"

#include "system/text.h"
#include "system/words.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { SLICE_MS = 500, SUSPENDED_PATIENCE_MS = 2000 };

void tn_target_set_command(TnTarget *target, char *arguments, size_t size) {
  if (size > 0)
    tn_text_name_program(arguments, size, target->name, sizeof target->name);
  for (size_t index = 0; index + 1 < size; index++)
    if (arguments[index] == '\0')
      arguments[index] = ' ';
  tn_text_copy(target->command, sizeof target->command, arguments);
  tn_text_flatten(target->command);
  tn_text_flatten(target->name);
}

void tn_target_append(TnTarget **targets, size_t *count, const TnTarget *target) {
  TnTarget *grown = realloc(*targets, (*count + 1) * sizeof *grown);
  if (grown == NULL)
    return;
  grown[(*count)++] = *target;
  *targets = grown;
}

const char *tn_target_describe_access(const TnTarget *target) {
  static const char *const WORDS[] = {
      [TN_TARGET_READY] = N_("ready"),
      [TN_TARGET_NOT_DOTNET] = N_("not .NET"),
      [TN_TARGET_NO_PERMISSION] = N_("no permission"),
      [TN_TARGET_DIAGNOSTICS_OFF] = N_("diagnostics off"),
      [TN_TARGET_SOCKET_MISSING] = N_("socket missing"),
  };
  return WORDS[target->access];
}

static bool fail_for_permission(const TnTarget *target, TnFailure *failure) {
  return tn_failure_set(
      failure, TN_FAILURE_NO_PERMISSION,
      _("No permission to reach process %u (%s), which belongs to %s; run Tenure as that "
        "user or as root"),
      target->pid, target->name, target->user);
}

bool tn_target_find(uint32_t pid, TnTarget *target, TnFailure *failure) {
  if (!tn_target_describe(pid, target))
    return tn_failure_set(failure, TN_FAILURE_NO_SUCH_PROCESS,
                          _("There is no process %u; \"tenure ps\" lists the .NET processes"), pid);
  switch (target->access) {
  case TN_TARGET_READY:
    break;
  case TN_TARGET_NOT_DOTNET:
    return tn_failure_set(
        failure, TN_FAILURE_NOT_DOTNET,
        _("Process %u (%s) is not a .NET process; \"tenure ps\" lists those that are"), pid,
        target->name);
  case TN_TARGET_NO_PERMISSION:
    return fail_for_permission(target, failure);
  case TN_TARGET_DIAGNOSTICS_OFF:
    return tn_failure_set(failure, TN_FAILURE_DIAGNOSTICS_OFF,
                          _("Process %u (%s) has diagnostics turned off; restart it without "
                            "DOTNET_EnableDiagnostics=0 or the like"),
                          pid, target->name);
  case TN_TARGET_SOCKET_MISSING:
    if (target->may_be_native)
      return tn_failure_set(
          failure, TN_FAILURE_NO_SOCKET,
          _("Process %u (%s) has no diagnostics socket in %s; if it is Native AOT, publish it "
            "with EventSourceSupport, and otherwise restart it with a writable TMPDIR"),
          pid, target->name, target->temp_folder);
    return tn_failure_set(
        failure, TN_FAILURE_NO_SOCKET,
        _("Process %u (%s) has no diagnostics socket in %s, which was cleaned or is not "
          "writable; restart it with a writable TMPDIR"),
        pid, target->name, target->temp_folder);
  }
  return true;
}

bool tn_target_read(const TnTarget *target, TnChannel channel, void *data, size_t size,
                    TnWait wait) {
  int waited_ms = 0;
  int suspended_ms = 0;
  for (size_t done = 0; done < size;) {
    ptrdiff_t got =
        tn_channel_read(channel, (char *)data + done, size - done, (TnWait){SLICE_MS, wait.cancel});
    if (got > 0) {
      done += (size_t)got;
      continue;
    }
    if (got == 0)
      errno = ECONNRESET;
    if (errno != ETIMEDOUT)
      return false;
    waited_ms += SLICE_MS;
    suspended_ms = tn_target_is_suspended(target) ? suspended_ms + SLICE_MS : 0;
    errno = ETIMEDOUT;
    if (suspended_ms >= SUSPENDED_PATIENCE_MS ||
        (wait.timeout_ms != TN_WAIT_FOREVER && waited_ms >= wait.timeout_ms))
      return false;
  }
  return true;
}

bool tn_target_fail_as_starting(const TnTarget *target, TnFailure *failure) {
  return tn_failure_set(failure, TN_FAILURE_STARTING,
                        _("The runtime of process %u (%s) has not finished starting; try again"),
                        target->pid, target->name);
}

bool tn_target_fail(const TnTarget *target, int error_number, TnFailure *failure) {
  if (error_number == ECANCELED)
    return tn_failure_set(failure, TN_FAILURE_CANCELLED, _("Cancelled"));
  if (error_number == EACCES || error_number == EPERM)
    return fail_for_permission(target, failure);
  if (error_number == ETIMEDOUT || error_number == EAGAIN)
    return tn_failure_set(failure, TN_FAILURE_TIMED_OUT,
                          _("Process %u (%s) does not answer; it may be stopped or in a debugger"),
                          target->pid, target->name);
  if (tn_target_is_ending(target))
    return tn_failure_set(failure, TN_FAILURE_EXITED,
                          _("Process %u (%s) exited before it could answer"), target->pid,
                          target->name);
  return tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot talk to process %u (%s): %s"),
                        target->pid, target->name, strerror(error_number));
}
