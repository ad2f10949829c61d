/* Works out which collection each event belongs to, and how long each stopped the program. A pause
 * runs from the request to suspend until the end of the restart, as in PerfView's GCStats. */
#pragma once

#include "readers/clr-events/gc-record.h"
#include "readers/clr-events/span-writer.h"

typedef struct TnGcTracker TnGcTracker;

TnGcTracker *tn_gc_tracker_new(TnModel *model, TnSpanWriter *spans);
/* Reports the collections that are still open. */
void tn_gc_tracker_free(TnGcTracker *self);

void tn_gc_tracker_feed(TnGcTracker *self, const TnClrEvent *event, TnPayload *payload);
void tn_gc_tracker_set_forcing(TnGcTracker *self, gboolean forcing);

/* The blocking collection that has started and whose pause has not ended, or NULL. */
TnCollection *tn_gc_tracker_get_blocking(TnGcTracker *self);
/* When the pause that is under way began, or TN_UNKNOWN. */
gint64 tn_gc_tracker_get_pause_start(TnGcTracker *self);
