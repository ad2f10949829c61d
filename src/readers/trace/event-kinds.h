/* The kinds of event that one input has, each kept once. */
#pragma once

#include "readers/trace/clr-catalog.h"
#include "store/event-log.h"

#define TN_KERNEL_PROVIDER "Windows Kernel"

typedef struct {
  TnEventKind stored;
  TnProvider provider;
  gsize kept_bytes;   /* so much of a payload is logged: ranges and heap dumps lose their arrays */
  gboolean is_sample; /* of an allocation or a thread, so of little use without its stack */
  gboolean is_kernel;
} TnTraceKind;

typedef struct TnEventKinds TnEventKinds;

TnEventKinds *tn_event_kinds_new(void);
void tn_event_kinds_free(TnEventKinds *self);

/* Copies `description`, but for its id. Its provider may be a GUID, and its name NULL. The
 * runtime's own events get their names and layouts from the catalog. A pointer size of 0 says
 * that the payload is not the provider's own, but text from a report. */
const TnTraceKind *tn_event_kinds_intern(TnEventKinds *self, const TnEventKind *description);

/* `metadata` is EventPipe's description before version 6, from the event's id on. */
const TnTraceKind *tn_event_kinds_intern_event_pipe(TnEventKinds *self, const char *provider,
                                                    TnPayload metadata, guint pointer_size);

/* EventPipe's codes for the types of fields, where they need more than a look-up. */
enum {
  TN_TYPE_CODE_OBJECT = 1,
  TN_TYPE_CODE_TIME = 16,
  TN_TYPE_CODE_ARRAY = 19,
  TN_TYPE_CODE_FIXED_ARRAY = 22,
  TN_TYPE_CODE_UTF8 = 23,
};

/* The layout's word for one of EventPipe's type codes; "?" if it has none. */
const char *tn_event_pipe_get_type(guint code);
