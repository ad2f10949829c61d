/* The part of one dimension that shows, in the chart's own units. */
#pragma once

#include <glib.h>

typedef struct {
  double min, max;   /* all that there is */
  double start, end; /* what shows */
  double min_length; /* the deepest zoom */
} TnSpan;

/* Shows everything. */
TnSpan tn_span_new(double min, double max, double min_length);
/* Changes what there is, and keeps the zoom if there is any. */
void tn_span_set_extent(TnSpan *self, double min, double max);
gboolean tn_span_is_zoomed(const TnSpan *self);

static inline double tn_span_get_length(const TnSpan *self) {
  return self->end - self->start;
}

/* All of these stay within the extent. */
void tn_span_show(TnSpan *self, double start, double end);
void tn_span_zoom(TnSpan *self, double factor, double anchor);
void tn_span_shift(TnSpan *self, double distance);
/* Shifts as little as brings [start, end] into view. */
void tn_span_reveal(TnSpan *self, double start, double end);

/* For a dimension that scrolls instead of zooming: call it from `layout`. Units are then pixels. */
void tn_span_set_scrolling(TnSpan *self, double content_length, double visible_length);
