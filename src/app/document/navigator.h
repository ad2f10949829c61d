/* Where the user is: a view and the selection that every view obeys, with their history. Emits
 * "changed". */
#pragma once

#include "reports/report.h"

#define TN_TYPE_NAVIGATOR (tn_navigator_get_type())
G_DECLARE_FINAL_TYPE(TnNavigator, tn_navigator, TN, NAVIGATOR, GObject)

/* NULL until the first move. */
const TnReport *tn_navigator_get_report(TnNavigator *self);
const TnSelection *tn_navigator_get_selection(TnNavigator *self);
/* The selection, narrowed by `link`, which may be NULL. */
TnSelection *tn_navigator_dup_selection(TnNavigator *self, const TnSelection *link);

/* Either may be NULL, to keep what is there. */
void tn_navigator_go(TnNavigator *self, const TnReport *report, const TnSelection *selection);
void tn_navigator_narrow(TnNavigator *self, const TnReport *report, const TnSelection *link);
/* Forgets the history and the selection. */
void tn_navigator_restart(TnNavigator *self, const TnReport *report);

/* -1 is back, and 1 forward. */
gboolean tn_navigator_can_step(TnNavigator *self, int step);
void tn_navigator_step(TnNavigator *self, int step);
