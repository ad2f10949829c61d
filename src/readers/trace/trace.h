/* What the readers of event traces share: one model, decoder and event log for each process. A
 * reader that can go through its input twice first skims it for names, then feeds every event in
 * the order of time. */
#pragma once

#include "readers/clr-events/code-map.h"
#include "readers/reader.h"
#include "readers/trace/event-kinds.h"

/* The process of events that belong to none. */
#define TN_NO_PID G_MAXUINT32

typedef struct TnTrace TnTrace;

/* Addresses, innermost first. The rest is the trace's own, and starts zeroed. */
typedef struct {
  const guint8 *addresses;
  guint32 n_addresses;
  guint8 pointer_size;
  const void *named_for;
  TnStackId id;
} TnRawStack;

typedef struct {
  gint64 time_ns;
  const TnTraceKind *kind;
  const guint8 *payload;
  TnRawStack *stack; /* or NULL */
  guint64 thread;    /* the system's id */
  guint32 pid;
  guint32 size;
} TnTraceEvent;

/* `names_remedy` says how to record a trace with method names. */
TnTrace *tn_trace_new(TnSource *source, const char *names_remedy);
/* Writes what remains. */
void tn_trace_free(TnTrace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTrace, tn_trace_free)

TnEventKinds *tn_trace_get_kinds(TnTrace *self);
/* The images of TN_NO_PID are the kernel's, which every process sees. */
TnCodeMap *tn_trace_get_code(TnTrace *self, guint32 pid);
/* Either text may be NULL or empty. */
void tn_trace_name_process(TnTrace *self, guint32 pid, const char *image, const char *command);
void tn_trace_name_thread(TnTrace *self, guint32 pid, guint64 thread, const char *name);

/* Whether skimming has any use for this kind. */
gboolean tn_trace_kind_has_names(const TnTraceKind *kind);
void tn_trace_skim(TnTrace *self, const TnTraceEvent *event);

/* `inner`, which may be NULL, holds the frames within those of the event's stack. */
void tn_trace_feed(TnTrace *self, const TnTraceEvent *event, const TnRawStack *inner);
/* The event fed last was a sample of the processor. */
void tn_trace_count_sample(TnTrace *self);
/* Makes the events so far reach the store. */
void tn_trace_flush(TnTrace *self);

/* Events are missing at this point. */
void tn_trace_note_gap(TnTrace *self);
/* Marks every process incomplete. */
void tn_trace_note_loss(TnTrace *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
void tn_trace_note_cut(TnTrace *self, guint64 offset);
/* So that a trace without events still opens. */
void tn_trace_ensure_process(TnTrace *self, guint32 pid);
