/* A figure over time, which gives its extremes in any span quickly. */
#pragma once

#include <glib.h>

typedef struct {
  gint64 time_ns;
  gint64 value;
} TnCurvePoint;

typedef struct TnCurve TnCurve;

#define TN_CURVE_STEPS 0
#define TN_CURVE_LINES G_MAXINT64

/* Takes over `points`, a GArray of TnCurvePoint in order of time; NULL if there are none. The value
 * moves from each point to the next within `ramp_ns`, or else waits for the next and jumps. */
TnCurve *tn_curve_new(GArray *points, gint64 ramp_ns);
/* Takes NULL. */
void tn_curve_free(TnCurve *self);

gint64 tn_curve_get_start_ns(const TnCurve *self);
/* Outside its points, that of the nearest. */
double tn_curve_get_value(const TnCurve *self, double time_ns);
/* Over [start_ns, end_ns). */
void tn_curve_get_extremes(const TnCurve *self, double start_ns, double end_ns, double *out_min,
                           double *out_max);
