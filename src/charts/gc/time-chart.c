#include "charts/gc/time-chart.h"

#include <math.h>

TnSelection *tn_time_chart_select(const TnChart *chart, double x0, double x1) {
  if (fabs(x1 - x0) < 2)
    return NULL;
  TnSelection *selection = tn_selection_new();
  tn_selection_set(selection, TN_FACET_START_NS, llround(tn_chart_from_x(chart, fmin(x0, x1))));
  tn_selection_set(selection, TN_FACET_END_NS, llround(tn_chart_from_x(chart, fmax(x0, x1))) + 1);
  return selection;
}

void tn_time_chart_draw_marks(const TnChart *chart, const TnPainter *painter,
                              const TnOutline *outline) {
  TnRect plot = chart->plot;
  double free_x = plot.x + plot.width + 4;
  for (guint i = outline->n_marks; i-- > 0;) {
    double x = round(tn_chart_to_x(chart, (double)outline->marks[i].time_ns));
    if (x < plot.x || x > free_x - 4)
      continue;
    tn_paint_line(painter, x, plot.y - chart->line_height, x, plot.y + plot.height,
                  tn_color_with_alpha(painter->palette->text, 0.45));
    tn_paint_text(painter, outline->marks[i].text, x + 4, plot.y - chart->line_height / 2,
                  free_x - x - 8, 0, painter->palette->dim_text);
    free_x = x;
  }
}
