/* A machine whose processes can be recorded: this one, or one behind a link (session/remote.h). */
#pragma once

#include "collector/collector.h"

/* As tn_target_list, tn_target_find, the functions of control-client.h and tn_collector_start. */
struct TnHost {
  bool (*list)(TnHost *self, TnTarget **targets, size_t *count, TnChannel cancel,
               TnFailure *failure);
  bool (*find)(TnHost *self, uint32_t pid, TnTarget *target, TnChannel cancel, TnFailure *failure);
  bool (*get_status)(TnHost *self, const TnTarget *target, TnTargetStatus *status, TnChannel cancel,
                     TnFailure *failure);
  bool (*take_snapshot)(TnHost *self, const TnTarget *target, TnSnapshotTaken *taken,
                        TnChannel cancel, TnFailure *failure);
  bool (*send)(TnHost *self, const TnTarget *target, const char *command, const char *text,
               TnChannel cancel, TnFailure *failure);
  /* A link carries one recording. */
  TnCollector *(*start)(const TnRecordOptions *options, TnStreamReader read, void *data,
                        TnChannel cancel, TnFailure *failure);
};

extern TnHost tn_host_local;

static inline TnHost *tn_host_of(const TnRecordOptions *options) {
  return options->host != NULL ? options->host : &tn_host_local;
}
