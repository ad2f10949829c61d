/* Hosts any TnChart, and gives it the pointer and the keyboard. Signals:
 *   picked        the current pick may have changed
 *   chosen        the current pick was clicked, or Enter pressed
 *   dragged       a range was dragged; it is the current pick's link
 *   menu (x, y)   a context menu is wanted for the current pick */
#pragma once

#include <gtk/gtk.h>

#include "charts/chart.h"

#define TN_TYPE_CHART_VIEW (tn_chart_view_get_type())
G_DECLARE_FINAL_TYPE(TnChartView, tn_chart_view, TN, CHART_VIEW, GtkWidget)

/* Takes over `chart`, which may be NULL. With `is_update`, keeps the zoom and the pointer. */
void tn_chart_view_set_chart(TnChartView *self, TnChart *chart, gboolean is_update);
TnChart *tn_chart_view_get_chart(TnChartView *self);

/* What is under the pointer or the keyboard's highlight; all NULL if nothing is. */
const TnPick *tn_chart_view_get_pick(TnChartView *self);
gboolean tn_chart_view_is_dragging(TnChartView *self);
/* While held, as for a menu, the pick stays whatever the pointer does. */
void tn_chart_view_hold_pick(TnChartView *self, gboolean held);

/* About the middle. A factor of 0 fits the whole chart. */
void tn_chart_view_zoom(TnChartView *self, double factor);
guint tn_chart_view_find(TnChartView *self, const char *text);
GdkTexture *tn_chart_view_new_texture(TnChartView *self);
