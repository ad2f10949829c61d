/* Keeps a scan's result with the recording, for whoever next asks with the same selection. */
#pragma once

#include "analysis/selection.h"

typedef gboolean (*TnScanFill)(const TnQuery *query, gpointer zeroed, GError **error);

/* One result is kept for each `name`, always of the same size. It must not be changed. Release it
 * with g_atomic_rc_box_release. */
gpointer tn_last_scan_open(const TnQuery *query, const char *name, gsize size_bytes,
                           TnScanFill fill, GError **error);
