/* Keeps the events of a program that Tenure is recording, for the events view and for SQL. */
#pragma once

#include "readers/clr-events/decoder.h"

typedef struct TnEventRecorder TnEventRecorder;

TnEventRecorder *tn_event_recorder_new(TnModel *model);
/* Call it before the model is finished. */
void tn_event_recorder_free(TnEventRecorder *self);

/* `metadata` is what the runtime gives a profiler with the event. It is read only with the first
 * event of a provider, id and version, and may be NULL. */
void tn_event_recorder_add(TnEventRecorder *self, const char *provider, const guint8 *metadata,
                           gsize metadata_size, const TnClrEvent *event);
