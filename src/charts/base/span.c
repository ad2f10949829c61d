#include "charts/base/span.h"

#include <math.h>

TnSpan tn_span_new(double min, double max, double min_length) {
  max = fmax(max, min + min_length);
  return (TnSpan){min, max, min, max, min_length};
}

gboolean tn_span_is_zoomed(const TnSpan *self) {
  return self->start > self->min || self->end < self->max;
}

void tn_span_set_extent(TnSpan *self, double min, double max) {
  TnSpan before = *self;
  *self = tn_span_new(min, max, self->min_length);
  if (tn_span_is_zoomed(&before))
    tn_span_show(self, before.start, before.end);
}

void tn_span_show(TnSpan *self, double start, double end) {
  double length = fmax(end - start, self->min_length);
  if (!(length < (self->max - self->min) * (1 - 1e-9))) {
    self->start = self->min;
    self->end = self->max;
    return;
  }
  self->start = fmax(fmin(start, self->max - length), self->min);
  self->end = fmin(self->start + length, self->max);
}

void tn_span_zoom(TnSpan *self, double factor, double anchor) {
  double length = fmax(tn_span_get_length(self) / factor, self->min_length);
  double start = anchor - (anchor - self->start) * length / tn_span_get_length(self);
  tn_span_show(self, start, start + length);
}

void tn_span_shift(TnSpan *self, double distance) {
  tn_span_show(self, self->start + distance, self->end + distance);
}

void tn_span_reveal(TnSpan *self, double start, double end) {
  if (end > self->end)
    tn_span_shift(self, end - self->end);
  if (start < self->start)
    tn_span_shift(self, start - self->start);
}

void tn_span_set_scrolling(TnSpan *self, double content_length, double visible_length) {
  double start = self->start;
  *self = tn_span_new(0, content_length, visible_length);
  tn_span_show(self, start, start + visible_length);
}
