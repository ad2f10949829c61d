/* What the charts of collections and of threads share. Their x is in nanoseconds. */
#pragma once

#include "charts/base/axis.h"
#include "charts/base/chart-ops.h"

/* The time between two points of a drag, or NULL if it is hardly any. */
TnSelection *tn_time_chart_select(const TnChart *chart, double x0, double x1);
/* The recording's marks, as lines across the plot with their texts above it. */
void tn_time_chart_draw_marks(const TnChart *chart, const TnPainter *painter,
                              const TnOutline *outline);
