/* What the collector on this machine and the stand-in for a remote one have in common. */
#pragma once

#include "collector/collector.h"

/* As the functions of collector.h. */
typedef struct {
  void (*free)(TnCollector *self);
  bool (*wait)(TnCollector *self, TnFailure *failure);
  void (*stop)(TnCollector *self);
  void (*terminate)(TnCollector *self, bool force);
  bool (*choose)(TnCollector *self, uint32_t pid, TnTarget *target, TnFailure *failure);
  bool (*get_status)(TnCollector *self, const TnTarget *target, TnTargetStatus *status,
                     TnChannel cancel, TnFailure *failure);
  bool (*take_snapshot)(TnCollector *self, const TnTarget *target, TnSnapshotTaken *taken,
                        TnChannel cancel, TnFailure *failure);
  bool (*send)(TnCollector *self, const char *command, const char *text, TnChannel cancel,
               TnFailure *failure);
} TnCollectorOps;

struct TnCollector {
  const TnCollectorOps *ops;

  /* Known from the start. */
  uint32_t pid;
  bool launched;
  TnTarget attached;
  bool is_delayed;
  char why_events[256];

  /* Known at the end. */
  bool was_stopped;
  bool attached_exited;

  TnStreams streams; /* Its lock and condition also serve the rest. */
  bool exited;
  TnExit exit;
  bool lost;
  TnFailure loss;
};

TnCollector *tn_collector_start_locally(const TnRecordOptions *options, TnStreamReader read,
                                        void *data, TnChannel cancel, TnFailure *failure);
