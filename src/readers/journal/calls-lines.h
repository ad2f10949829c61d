/* Turns one process's traced calls into JSON Lines: see docs/calls.md. */
#pragma once

#include "journal/format.h"
#include "readers/call-trace.h"

typedef struct TnCallLines TnCallLines;

typedef struct {
  gint64 time_ns;
  guint64 thread;
  TnCallEvent event;
  guint64 depth;
  guint64 method; /* its id in the journal */
  const char *name;
} TnTracedCall;

TnCallLines *tn_call_lines_new(TnCallTrace *trace, gint64 pid);
/* Writes the last line, and frees. */
void tn_call_lines_finish(TnCallLines *self, gboolean complete);

/* `payload` is the rest of a TN_RECORD_SIGNATURE. */
void tn_call_lines_read_signature(TnCallLines *self, guint64 method, TnPayload *payload);
void tn_call_lines_add_call(TnCallLines *self, const TnTracedCall *call, TnPayload *values);
void tn_call_lines_add_switch(TnCallLines *self, gint64 time_ns, gboolean on);
void tn_call_lines_flush(TnCallLines *self);
