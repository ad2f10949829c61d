/* The records of an ETL buffer, whichever of the headers each has. */
#pragma once

#include <glib.h>

#include "base/payload.h"

typedef enum {
  TN_ETL_KERNEL,   /* `id` is the group and the type */
  TN_ETL_CLASSIC,  /* `guid` names the class of event, and `id` is its type */
  TN_ETL_MANIFEST, /* `guid` names the provider */
  TN_ETL_OTHER,
} TnEtlStyle;

typedef struct {
  TnEtlStyle style;
  const guint8 *guid;
  guint16 id;
  guint8 version, pointer_size;
  guint32 pid, thread; /* G_MAXUINT32 and 0 if the header has none */
  guint64 ticks;
  TnPayload payload;
  TnPayload schema, traits; /* TraceLogging's description of the event, and of its provider */
  TnPayload stack;
  guint8 stack_pointer_size;
} TnEtlRecord;

/* At the end, `buffer` is overrun if a record was damaged. */
gboolean tn_etl_next_record(TnPayload *buffer, TnEtlRecord *out_record);
