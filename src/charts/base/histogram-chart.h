/* Upright bars for consecutive classes, each a stack of series, with a legend of the series. */
#pragma once

#include "charts/base/axis.h"

typedef struct {
  TnUnit unit;             /* of the bars' heights */
  const char *title;       /* above the bars, as "Bytes by object size"; copied, as are the next */
  const char *legend;      /* its heading, as "Types" */
  const char *count_title; /* names the counts in hover details, as "Objects"; NULL if unused */
  gboolean estimated;
  gboolean labels_centered; /* labels name their bars, and not the bars' left edges */
  gboolean
      labels_double; /* where not all fit, every 2nd, 4th or 8th shows, not every 5th or 10th */
} TnHistogramStyle;

TnChart *tn_histogram_chart_new(const TnHistogramStyle *style);

/* Both return an index, copy the texts and take over `link`, which may be NULL. A part of a bar
 * selects what its bar and its series do; a drag, from the first bar's start to the last's end. */
guint tn_histogram_chart_add_series(TnChart *chart, const char *label, const char *title, TnInk ink,
                                    TnSelection *link);
guint tn_histogram_chart_add_bar(TnChart *chart, const char *label, const char *title,
                                 TnSelection *link);

/* After every series and bar. */
void tn_histogram_chart_add(TnChart *chart, guint bar, guint series, double value, double count);
/* Makes the legend. Call it last. */
void tn_histogram_chart_finish(TnChart *chart);
