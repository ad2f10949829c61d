/* Descriptions of events in a nettrace of version 6. */
#pragma once

#include "readers/trace/event-kinds.h"

/* A string of version 6: a varint and so many bytes. */
char *tn_nettrace_dup_string(TnPayload *payload);

/* `row` starts at the provider's name. */
const TnTraceKind *tn_nettrace_read_metadata(TnEventKinds *kinds, TnPayload row,
                                             guint pointer_size);
