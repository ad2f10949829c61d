/* For writing a kind of chart: a struct that starts with a TnChart, and a TnChartOps. The base does
 * the background, the legend, zoom and pan, the highlight, the drag band, find and saving. */
#pragma once

#include "charts/base/legend.h"
#include "charts/base/span.h"

/* An item is any number from 0 by which a chart names something that can be picked. */
#define TN_NO_ITEM (-1)

/* Only `draw` is required. */
typedef struct {
  TnChartAbilities abilities;
  /* Runs before the others whenever the size, the font or a span has changed. `plot` starts equal
   * to `area`: take room for axes from it, and reduce the data to pixels here. */
  void (*layout)(TnChart *chart);
  void (*draw)(TnChart *chart, const TnPainter *painter);
  gint64 (*hit)(TnChart *chart, double x, double y);
  void (*describe)(TnChart *chart, gint64 item, TnPick *out_pick);
  /* Brings the item into view by changing the spans, then gives a point at which `hit` finds it. */
  gboolean (*locate)(TnChart *chart, gint64 item, double *out_x, double *out_y);
  /* The item that the keyboard moves to; `item` may be TN_NO_ITEM. By default, the next in
   * [0, n_items) that `locate` accepts. */
  gint64 (*step)(TnChart *chart, gint64 item, int step);
  /* For find, of the items in [0, n_items); NULL if it has none. */
  const char *(*get_name)(TnChart *chart, gint64 item);
  /* `band` comes as the points' box, at the plot's full height, and is drawn as it is left. */
  TnSelection *(*drag)(TnChart *chart, double x0, double y0, double x1, double y1, TnRect *band);
  /* Frees what the subclass owns. */
  void (*clear)(TnChart *chart);
  /* Of an `area` that would just show everything. */
  double (*measure_height)(TnChart *chart);
} TnChartOps;

struct TnChart {
  const TnChartOps *ops;

  /* The subclass sets these. */
  TnSpan x, y;         /* in any units; zoom and pan change them */
  gboolean y_upwards;  /* y.start is at the bottom of the plot */
  gboolean zooms_both; /* even when the pointer is over an axis */
  double margin;       /* around everything; 12 unless changed */
  gint64 n_items;
  TnLegend legend;
  TnRect plot;         /* where the spans show */
  char *empty_message; /* if set, it is shown instead of the chart */

  /* The subclass reads these. */
  double width, height;
  TnRect area; /* all but the margin and the legend */
  TnFont *font;
  double line_height;
  gint64 highlight;     /* the item picked last, or TN_NO_ITEM */
  int hot_legend_entry; /* the one under the pointer, or -1 */
  guint8 *found;        /* by item, or NULL when nothing is searched for */

  /* Private. */
  gboolean laid_out;
  TnRect band;
  char *find_text;
  gint64 find_item;
};

/* Zeroed, `size` bytes long. */
gpointer tn_chart_new(const TnChartOps *ops, gsize size);
/* Asks for `layout` again. */
void tn_chart_invalidate(TnChart *self);

/* From a span's units to the surface's, and back. */
static inline double tn_chart_to_x(const TnChart *self, double value) {
  return self->plot.x + (value - self->x.start) / tn_span_get_length(&self->x) * self->plot.width;
}

static inline double tn_chart_from_x(const TnChart *self, double x) {
  return self->x.start + (x - self->plot.x) / self->plot.width * tn_span_get_length(&self->x);
}

static inline double tn_chart_to_y(const TnChart *self, double value) {
  double share = (value - self->y.start) / tn_span_get_length(&self->y);
  return self->plot.y + (self->y_upwards ? 1 - share : share) * self->plot.height;
}

static inline double tn_chart_from_y(const TnChart *self, double y) {
  double share = (y - self->plot.y) / self->plot.height;
  return self->y.start + (self->y_upwards ? 1 - share : share) * tn_span_get_length(&self->y);
}

static inline gboolean tn_chart_is_found(const TnChart *self, gint64 item) {
  return self->found != NULL && item >= 0 && item < self->n_items && self->found[item];
}
