/* The client of the profiler's control pipe, whose protocol is in journal/control.h. */
#pragma once

#include "collector/target.h"
#include "journal/control.h"
#include "journal/settings.h"

typedef struct {
  bool loaded; /* The profiler is in the process; if not, only the last three are filled in. */
  bool recording;
  bool paused;
  TnRecordAllocations allocations;
  TnCallState calls;
  uint32_t snapshots;
  uint64_t resident_bytes;
  uint64_t heap_bytes;        /* 0 if unknown. */
  uint64_t expected_pause_ns; /* Of a snapshot: a high estimate, as for a heap of small objects. */
} TnTargetStatus;

typedef struct {
  uint32_t number;   /* In its recording, from 1. */
  uint64_t objects;  /* 0 through EventPipe, where `pause_ns` is only an upper bound. */
  uint64_t pause_ns; /* How long the program stood still. */
} TnSnapshotTaken;

/* Succeeds for a process without the profiler too. */
bool tn_control_get_status(const TnTarget *target, TnTargetStatus *status, TnChannel cancel,
                           TnFailure *failure);

/* Sends pause, resume, stop, or mark with its `text`, which is otherwise NULL. */
bool tn_control_send(const TnTarget *target, const char *command, const char *text,
                     TnChannel cancel, TnFailure *failure);

/* Adds a snapshot to the recording that is under way. */
bool tn_control_take_snapshot(const TnTarget *target, TnSnapshotTaken *taken, TnChannel cancel,
                              TnFailure *failure);

/* Starts a recording, and returns the channel on which its journal comes. */
TnChannel tn_control_record(const TnTarget *target, const TnSettings *settings, TnChannel cancel,
                            TnFailure *failure);
