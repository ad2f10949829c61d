#pragma once

#include "analysis/table.h"

/* What the selected collections show, in plain words, by the pause time that each accounts for.
 * docs/gc.md gives the thresholds. */
TnTable *tn_gc_findings_new_table(const TnQuery *query, GError **error);
