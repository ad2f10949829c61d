#include "collector/host.h"

#include "collector/collector-private.h"

static bool list(TnHost *self, TnTarget **targets, size_t *count, TnChannel cancel,
                 TnFailure *failure) {
  *targets = tn_target_list(count);
  return true;
}

static bool find(TnHost *self, uint32_t pid, TnTarget *target, TnChannel cancel,
                 TnFailure *failure) {
  return tn_target_find(pid, target, failure);
}

static bool get_status(TnHost *self, const TnTarget *target, TnTargetStatus *status,
                       TnChannel cancel, TnFailure *failure) {
  return tn_control_get_status(target, status, cancel, failure);
}

static bool take_snapshot(TnHost *self, const TnTarget *target, TnSnapshotTaken *taken,
                          TnChannel cancel, TnFailure *failure) {
  return tn_control_take_snapshot(target, taken, cancel, failure);
}

static bool send_command(TnHost *self, const TnTarget *target, const char *command,
                         const char *text, TnChannel cancel, TnFailure *failure) {
  return tn_control_send(target, command, text, cancel, failure);
}

TnHost tn_host_local = {list,          find,         get_status,
                        take_snapshot, send_command, tn_collector_start_locally};
