/* Uses a chart as the window does: by points, keys and pixels. */
#pragma once

#include "charts/base/chart-ops.h"

#define PROBE_WIDTH 1000
#define PROBE_HEIGHT 600

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnPick, tn_pick_clear)

/* Draws it in the light style, which also lays it out. */
void probe_show(TnChart *chart);
void probe_assert_color(TnChart *chart, double x, double y, TnInk ink);
/* Something must be there. */
TnPick probe_pick(TnChart *chart, double x, double y);
/* Steps from the start until a pick has this title and, in its detail, this text. */
TnPick probe_step_to(TnChart *chart, const char *title, const char *detail);
const TnLegendEntry *probe_get_legend_entry(TnChart *chart, guint index);
TnPick probe_pick_legend(TnChart *chart, guint index);
void probe_assert_contains(const char *text, const char *part);
