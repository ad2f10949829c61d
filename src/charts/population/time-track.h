/* What the charts with time across share: collections, marks and snapshots, the selected range, and
 * choosing another. The events, in order of time, are the chart's items from 0 to n_items; it
 * numbers its own from TN_ITEM_INSTANT. */
#pragma once

#include "charts/base/chart-ops.h"

/* Plus a time in nanoseconds. */
#define TN_ITEM_INSTANT ((gint64)1 << 61)

/* Starts the struct of such a chart. */
typedef struct {
  TnChart chart;
  TnTable *table;
  const TnOutline *outline;
  GArray *events;
  gint64 selected_start_ns, selected_end_ns;
  gboolean selects_instant;
  gboolean has_flags;
  gint64 longest_pause_ns; /* 0 if none is known */
  gint64 stepped_to;       /* wins over the events that share its pixel */

  TnRect flags; /* above the plot: the names of marks and snapshots */
  TnRect lane;  /* at the plot's foot: collections */
  TnSpan pause_scale;
  GArray *columns; /* for each pixel of the lane and each generation, the event that shows there, or
                      TN_NO_ITEM */
} TnTimeTrack;

void tn_time_track_init(TnTimeTrack *self, const TnQuery *query, TnTable *table, gint64 end_ns);
void tn_time_track_clear(TnTimeTrack *self);

/* Sets the plot, the flags and the lane, with `left` pixels for labels beside them. */
void tn_time_track_layout(TnTimeTrack *self, double left, double lane_height);
/* The time axis goes before the chart's own data, and the rest after it. */
void tn_time_track_draw_axis(const TnTimeTrack *self, const TnPainter *painter);
void tn_time_track_draw(const TnTimeTrack *self, const TnPainter *painter);

/* An event, or else an instant, or TN_NO_ITEM outside the plot. */
gint64 tn_time_track_hit(TnChart *chart, double x, double y);
/* An instant gets only its title and link. */
void tn_time_track_describe(TnChart *chart, gint64 item, TnPick *out_pick);
/* The latest mark before the time, or NULL. */
const char *tn_time_track_find_mark(const TnTimeTrack *self, gint64 time_ns);

/* These fit TnChartOps. */
gboolean tn_time_track_locate(TnChart *chart, gint64 item, double *out_x, double *out_y);
gint64 tn_time_track_step(TnChart *chart, gint64 item, int step);
const char *tn_time_track_get_name(TnChart *chart, gint64 item);
TnSelection *tn_time_track_drag(TnChart *chart, double x0, double y0, double x1, double y1,
                                TnRect *band);
