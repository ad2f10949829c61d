/* What the files of the graph chart share. */
#pragma once

#include "charts/base/chart-ops.h"
#include "charts/stacks/graph-layout.h"

#define TN_BAR_WIDTH 10

/* The x span is in columns and the y span in the layout's pixels. The first items are all the
 * graph's listed nodes, those that show first; the sketch's edges follow, from `chart.n_items`. */
typedef struct {
  TnChart chart;
  TnGraph *graph;
  TnSelection *common_link;
  GArray *chosen; /* of guint: the nodes that matter, then any that was searched for */
  guint n_important;
  TnGraphLayout *layout;
  guint *item_nodes;
  TnInk *inks; /* by the sketch's node */
  double placed_height, placed_line_height;
} TnGraphChart;

/* Among the sketch's nodes; -1 if the item is hidden, or is no node. */
int tn_graph_chart_find_shown(const TnGraphChart *self, gint64 item);
gint64 tn_graph_chart_get_item(const TnGraphChart *self, guint shown);

static inline const TnGraphNode *tn_graph_chart_get_node(const TnGraphChart *self, guint shown) {
  return tn_graph_get_node(self->graph, tn_sketch_get_node(self->layout->sketch, shown)->node);
}

/* Of a slot, on the surface. */
TnRect tn_graph_chart_get_bar(const TnGraphChart *self, guint index);
TnRect tn_graph_chart_get_label_room(const TnGraphChart *self, guint index);

/* The middle line of a segment is a curve that is level at both ends. */
typedef struct {
  double x0, y0, x1, y1;
  double thickness;
} TnRibbon;

TnRibbon tn_graph_chart_get_ribbon(const TnGraphChart *self, const TnSegment *segment);

void tn_graph_chart_draw(TnChart *chart, const TnPainter *painter);
void tn_graph_chart_describe(TnChart *chart, gint64 item, TnPick *out_pick);
