#pragma once

#include "analysis/heap/heap-graph.h"

/* Reads the graph of `graph->snapshot` from the store. `error` may not be NULL. */
gboolean tn_heap_loader_fill(TnHeapGraph *graph, TnRecording *recording, GCancellable *cancellable,
                             GError **error);
