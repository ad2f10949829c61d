/* The objects of each type at several points of a recording: marks, say, or snapshots. */
#pragma once

#include "analysis/facts.h"

#define TN_TYPE_SERIES_MAX_POINTS 1000

typedef struct {
  TnTypeId type;
  gint64 rank;        /* rows are in falling order of this */
  TnWeight weights[]; /* by point */
} TnTypeRow;

typedef struct {
  const TnNames *names;
  guint n_points;
  TnTypeRow *total;
  GPtrArray
      *rows; /* of the types that have objects at some point; at first, by the first's bytes */
} TnTypeSeries;

/* Views show types of one name as one; CLR Profiler's text reports do not. */
typedef enum { TN_TYPES_BY_NAME, TN_TYPES_BY_ID } TnTypeGrouping;

/* One point: the selected facts of `measure`. */
TnTypeSeries *tn_type_series_new_total(const TnQuery *query, TnMeasure measure,
                                       TnTypeGrouping grouping, GError **error);
/* The selected allocations that are alive as each of `ticks` begins; n_ticks is the end. */
TnTypeSeries *tn_type_series_new_live(const TnQuery *query, const TnTick *ticks, guint n_points,
                                      TnTypeGrouping grouping, GError **error);
/* The selected objects of each of the snapshots with these numbers. */
TnTypeSeries *tn_type_series_new_snapshots(const TnQuery *query, const guint *numbers,
                                           guint n_points, TnTypeGrouping grouping, GError **error);
void tn_type_series_free(TnTypeSeries *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTypeSeries, tn_type_series_free)

/* By the growth in bytes from the first point to the second. */
void tn_type_series_sort_by_growth(TnTypeSeries *self);
