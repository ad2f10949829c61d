#include "analysis/population/curve.h"

#include <math.h>

#define BLOCK_POINTS 64

typedef struct {
  gint64 min, max;
} Extremes;

struct TnCurve {
  TnCurvePoint *points;
  gsize n_points;
  gint64 ramp_ns;
  Extremes *blocks;
};

static void widen(Extremes *extremes, gint64 min, gint64 max) {
  extremes->min = MIN(extremes->min, min);
  extremes->max = MAX(extremes->max, max);
}

TnCurve *tn_curve_new(GArray *points, gint64 ramp_ns) {
  if (points->len == 0) {
    g_array_unref(points);
    return NULL;
  }
  TnCurve *self = g_new0(TnCurve, 1);
  self->n_points = points->len;
  self->points = (TnCurvePoint *)g_array_free(points, FALSE);
  self->ramp_ns = ramp_ns;
  self->blocks = g_new(Extremes, self->n_points / BLOCK_POINTS + 1);
  for (gsize i = 0; i < self->n_points; i++) {
    if (i % BLOCK_POINTS == 0)
      self->blocks[i / BLOCK_POINTS] = (Extremes){G_MAXINT64, G_MININT64};
    widen(&self->blocks[i / BLOCK_POINTS], self->points[i].value, self->points[i].value);
  }
  return self;
}

void tn_curve_free(TnCurve *self) {
  if (self == NULL)
    return;
  g_free(self->points);
  g_free(self->blocks);
  g_free(self);
}

gint64 tn_curve_get_start_ns(const TnCurve *self) {
  return self->points[0].time_ns;
}

/* The last point at or before the time, or else the first. */
static gsize find_point(const TnCurve *self, double time_ns) {
  gsize first = 0;
  for (gsize length = self->n_points; length > 1; length -= length / 2) {
    gsize middle = first + length / 2;
    first = (double)self->points[middle].time_ns <= time_ns ? middle : first;
  }
  return first;
}

static double get_value_after(const TnCurve *self, gsize index, double time_ns) {
  const TnCurvePoint *point = &self->points[index];
  if (self->ramp_ns == TN_CURVE_STEPS || index + 1 == self->n_points)
    return (double)point->value;
  double ramp_ns = fmin((double)self->ramp_ns, (double)point[1].time_ns - (double)point->time_ns);
  double share = CLAMP((time_ns - (double)point->time_ns) / fmax(ramp_ns, 1), 0, 1);
  return (double)point->value + share * ((double)point[1].value - (double)point->value);
}

double tn_curve_get_value(const TnCurve *self, double time_ns) {
  return get_value_after(self, find_point(self, time_ns), time_ns);
}

void tn_curve_get_extremes(const TnCurve *self, double start_ns, double end_ns, double *out_min,
                           double *out_max) {
  double last_ns = fmax(end_ns - 0.5, start_ns);
  gsize first = find_point(self, start_ns);
  gsize last = find_point(self, last_ns);
  Extremes inside = {G_MAXINT64, G_MININT64};
  for (gsize i = first + 1; i <= last;) {
    if (i % BLOCK_POINTS == 0 && i + BLOCK_POINTS <= last) {
      widen(&inside, self->blocks[i / BLOCK_POINTS].min, self->blocks[i / BLOCK_POINTS].max);
      i += BLOCK_POINTS;
    } else {
      widen(&inside, self->points[i].value, self->points[i].value);
      i++;
    }
  }
  double start = get_value_after(self, first, start_ns);
  double end = get_value_after(self, last, last_ns);
  *out_min = fmin(fmin(start, end), (double)inside.min);
  *out_max = fmax(fmax(start, end), (double)inside.max);
}
