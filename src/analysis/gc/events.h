/* A trace's events, in the selected time and thread. `search` may be NULL; otherwise it must be
 * part of an event's "Provider/Name" or of its fields, in any letter case. */
#pragma once

#include "analysis/table.h"

TnTable *tn_events_new_counts(const TnQuery *query, const char *search, GError **error);
/* At most `limit` events; if that is TN_UNKNOWN, all of them unless they are too many. */
TnTable *tn_events_new_list(const TnQuery *query, const char *search, gint64 limit, GError **error);

/* The rows of a Visual Studio summary, under its own headings. */
TnTable *tn_events_new_summary_table(const TnQuery *query, GError **error);
