/* Gets a stream out of a process that is already running: a journal from the profiler library or,
 * where that cannot be loaded, a nettrace from the runtime's own EventPipe. */
#pragma once

#include "collector/control-client.h"
#include "collector/diagnostics.h"
#include "collector/options.h"

typedef struct {
  TnTarget target;
  TnChannel stream;
  bool uses_events;
  bool can_dump;
  bool names_come_last; /* Samples from EventPipe can be read only once the stream has ended. */
  uint64_t event_session;
  char why_events[256]; /* A clause; empty if the options asked for EventPipe. */
} TnAttachment;

/* For the verbs attach and snapshot. The caller reads and closes the stream. */
bool tn_attach(const TnRecordOptions *options, TnAttachment *self, TnChannel cancel,
               TnFailure *failure);

/* With EventPipe: makes the runtime dump its heap into the stream. */
bool tn_attachment_dump_heap(const TnAttachment *self, TnChannel cancel, TnFailure *failure);
