/* Scales with round numbers. */
#pragma once

#include "charts/base/painter.h"
#include "charts/base/span.h"

typedef enum {
  TN_UNIT_COUNT,
  TN_UNIT_BYTES,
  TN_UNIT_TIME, /* nanoseconds */
  TN_UNIT_BYTES_PER_SECOND,
  TN_UNIT_SHARE, /* from 0 to 1 */
  TN_UNIT_ADDRESS,
} TnUnit;

/* One value, as tables show it. */
char *tn_unit_format(TnUnit unit, double value);

/* The smallest round step that is at least `min_step`. */
double tn_axis_choose_step(TnUnit unit, double min_step);
/* The label of a tick, in a unit that suits `largest` and with the digits that `step` needs. */
char *tn_axis_format_tick(TnUnit unit, double value, double step, double largest);
/* From 0 to a round number at or above `max`, if one is near, for an axis `height` pixels tall. */
TnSpan tn_axis_span_to(TnUnit unit, double max, double height);

/* The room that labels take left of a plot, and below it. */
double tn_axis_get_y_width(TnFont *font);
double tn_axis_get_x_height(TnFont *font);

/* Labels below `plot`, with grid lines across it if asked. Draw axes before the data. */
void tn_axis_draw_x(const TnPainter *painter, TnRect plot, const TnSpan *span, TnUnit unit,
                    gboolean grid);
/* Labels left of `plot`, rising from the bottom, with grid lines across it. */
void tn_axis_draw_y(const TnPainter *painter, TnRect plot, const TnSpan *span, TnUnit unit);
