/* The bytes in the heap over time, for the types that fill it most. */
#pragma once

#include "analysis/facts.h"
#include "analysis/population/curve.h"

#define TN_MAX_TYPE_CURVES 10

typedef struct {
  const TnNames *names;
  double *scores;                      /* by group: bytes times the time that they stayed */
  TnWeight *live;                      /* by group, at one instant */
  TnCurve *curves[TN_MAX_TYPE_CURVES]; /* by falling score; NULL past the last */
} TnTypeCurves;

/* Of the selected allocations, which must have been followed. */
TnTypeCurves *tn_type_curves_new(const TnQuery *query, gint64 instant_ns, GError **error);
void tn_type_curves_free(TnTypeCurves *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTypeCurves, tn_type_curves_free)
