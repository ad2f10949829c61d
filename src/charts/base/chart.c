#include <math.h>

#include "charts/base/chart-ops.h"

gpointer tn_chart_new(const TnChartOps *ops, gsize size) {
  TnChart *self = g_malloc0(size);
  self->ops = ops;
  self->x = self->y = tn_span_new(0, 1, 1e-9);
  self->margin = 12;
  self->width = 960;
  self->height = 540;
  self->highlight = self->find_item = TN_NO_ITEM;
  self->hot_legend_entry = -1;
  tn_legend_init(&self->legend);
  return self;
}

void tn_chart_free(TnChart *self) {
  if (self == NULL)
    return;
  if (self->ops->clear != NULL)
    self->ops->clear(self);
  tn_legend_clear(&self->legend);
  g_clear_pointer(&self->font, tn_font_free);
  g_free(self->empty_message);
  g_free(self->found);
  g_free(self->find_text);
  g_free(self);
}

void tn_pick_clear(TnPick *self) {
  g_clear_pointer(&self->title, g_free);
  g_clear_pointer(&self->detail, g_free);
  g_clear_pointer(&self->link, tn_selection_free);
  g_clear_pointer(&self->copy_text, g_free);
}

void tn_chart_invalidate(TnChart *self) {
  self->laid_out = FALSE;
}

static void set_font(TnChart *self, const char *description) {
  if (self->font != NULL && g_str_equal(tn_font_get_description(self->font), description))
    return;
  g_clear_pointer(&self->font, tn_font_free);
  self->font = tn_font_new(description);
  self->line_height = tn_font_get_line_height(self->font);
  tn_chart_invalidate(self);
}

/* Lays the chart out if need be, and says whether it has anything to show. */
static gboolean prepare(TnChart *self) {
  if (self->font == NULL)
    set_font(self, tn_palette_for_style(FALSE).font);
  if (self->empty_message != NULL)
    return FALSE;
  if (!self->laid_out) {
    double margin = self->margin;
    TnRect bounds =
        tn_rect_inset((TnRect){0, 0, self->width, self->height}, margin, margin, margin, margin);
    self->plot = self->area = tn_legend_layout(&self->legend, self->font, bounds);
    if (self->ops->layout != NULL)
      self->ops->layout(self);
    self->laid_out = TRUE;
  }
  return TRUE;
}

void tn_chart_set_size(TnChart *self, double width, double height) {
  if (width != self->width || height != self->height)
    tn_chart_invalidate(self);
  self->width = width;
  self->height = height;
}

TnChartAbilities tn_chart_get_abilities(const TnChart *self) {
  return self->ops->abilities;
}

double tn_chart_measure_height(TnChart *self) {
  if (self->ops->measure_height == NULL || !prepare(self))
    return INFINITY;
  return self->ops->measure_height(self) + 2 * self->margin;
}

/* Thin scroll bars say that there is more to see. */
static void draw_position(const TnChart *self, const TnPainter *painter) {
  TnColor color = tn_color_with_alpha(painter->palette->text, 0.3);
  if (tn_span_is_zoomed(&self->x)) {
    double extent = self->x.max - self->x.min;
    double length = fmax(tn_span_get_length(&self->x) / extent * self->plot.width, 16);
    double share = (self->x.start - self->x.min) / (extent - tn_span_get_length(&self->x));
    TnRect bar = {self->plot.x + share * (self->plot.width - length), self->height - 6, length, 3};
    tn_paint_rounded_rect(painter, bar, 1.5, color);
  }
  if (tn_span_is_zoomed(&self->y)) {
    double extent = self->y.max - self->y.min;
    double length = fmax(tn_span_get_length(&self->y) / extent * self->plot.height, 16);
    double share = (self->y.start - self->y.min) / (extent - tn_span_get_length(&self->y));
    double top = (self->y_upwards ? 1 - share : share) * (self->plot.height - length);
    double left = fmin(self->area.x + self->area.width + 5, self->width - 6);
    tn_paint_rounded_rect(painter, (TnRect){left, self->plot.y + top, 3, length}, 1.5, color);
  }
}

void tn_chart_draw(TnChart *self, cairo_t *cr, const TnPalette *palette) {
  set_font(self, palette->font);
  TnPainter painter = {cr, palette, self->font};
  TnRect bounds = {0, 0, self->width, self->height};
  tn_paint_push_clip(&painter, bounds);
  tn_paint_rect(&painter, bounds, palette->background);
  if (prepare(self)) {
    cairo_save(cr);
    self->ops->draw(self, &painter);
    cairo_restore(cr);
    tn_legend_draw(&self->legend, &painter, self->hot_legend_entry);
    draw_position(self, &painter);
    if (self->band.width > 0) {
      tn_paint_rect(&painter, self->band, tn_color_with_alpha(palette->accent, 0.2));
      tn_paint_outline(&painter, self->band, 0, 1, palette->accent);
    }
  } else {
    tn_paint_text(&painter, self->empty_message, self->width / 2, self->height / 2,
                  self->width - 24, TN_TEXT_CENTER, palette->dim_text);
  }
  cairo_restore(cr);
}

gboolean tn_chart_pick(TnChart *self, double x, double y, TnPick *out_pick) {
  if (!prepare(self))
    return FALSE;
  self->highlight = TN_NO_ITEM;
  self->hot_legend_entry = tn_legend_hit(&self->legend, x, y);
  if (self->hot_legend_entry >= 0) {
    const TnPick *pick =
        &g_array_index(self->legend.entries, TnLegendEntry, self->hot_legend_entry).pick;
    *out_pick = (TnPick){g_strdup(pick->title), g_strdup(pick->detail),
                         pick->link != NULL ? tn_selection_copy(pick->link) : NULL,
                         g_strdup(pick->copy_text)};
    return TRUE;
  }
  if (self->ops->hit != NULL)
    self->highlight = self->ops->hit(self, x, y);
  if (self->highlight == TN_NO_ITEM)
    return FALSE;
  self->ops->describe(self, self->highlight, out_pick);
  return TRUE;
}

static gboolean go_to(TnChart *self, gint64 item, double *out_x, double *out_y) {
  TnSpan before[] = {self->x, self->y};
  if (self->ops->locate == NULL || !self->ops->locate(self, item, out_x, out_y))
    return FALSE;
  if (before[0].start != self->x.start || before[0].end != self->x.end ||
      before[1].start != self->y.start || before[1].end != self->y.end) {
    /* The new layout may move the point. */
    tn_chart_invalidate(self);
    prepare(self);
    self->ops->locate(self, item, out_x, out_y);
  }
  self->highlight = item;
  self->hot_legend_entry = -1;
  return TRUE;
}

gboolean tn_chart_step(TnChart *self, int step, double *out_x, double *out_y) {
  if (!prepare(self))
    return FALSE;
  gint64 from = self->highlight;
  if (self->ops->step != NULL) {
    gint64 item = self->ops->step(self, from, step);
    return item != TN_NO_ITEM && go_to(self, item, out_x, out_y);
  }
  int direction = step < 0 ? -1 : 1;
  gint64 last = self->n_items - 1;
  gint64 item = from == TN_NO_ITEM ? (step < 0 ? last : 0) : CLAMP(from + step, 0, last);
  for (; item >= 0 && item <= last; item += direction) {
    if (go_to(self, item, out_x, out_y))
      return TRUE;
  }
  return from != TN_NO_ITEM && go_to(self, from, out_x, out_y);
}

TnSelection *tn_chart_drag(TnChart *self, double x0, double y0, double x1, double y1) {
  if (!prepare(self) || self->ops->drag == NULL)
    return NULL;
  x0 = CLAMP(x0, self->plot.x, self->plot.x + self->plot.width);
  x1 = CLAMP(x1, self->plot.x, self->plot.x + self->plot.width);
  TnRect band = {fmin(x0, x1), self->plot.y, fabs(x1 - x0), self->plot.height};
  TnSelection *selection = self->ops->drag(self, x0, y0, x1, y1, &band);
  tn_chart_clear_pointer(self);
  if (selection != NULL)
    self->band = band;
  return selection;
}

void tn_chart_clear_pointer(TnChart *self) {
  self->highlight = TN_NO_ITEM;
  self->hot_legend_entry = -1;
  self->band = (TnRect){0};
}

void tn_chart_zoom(TnChart *self, double factor, double x, double y) {
  if (!prepare(self) || !(factor > 0))
    return;
  gboolean zooms_x = (self->ops->abilities & TN_CHART_ZOOMS_X) != 0;
  gboolean zooms_y = (self->ops->abilities & TN_CHART_ZOOMS_Y) != 0;
  TnRect plot = self->plot;
  if (zooms_x && zooms_y && !self->zooms_both) {
    zooms_x = x >= plot.x;
    zooms_y = !zooms_x || y < plot.y + plot.height;
  }
  if (zooms_x)
    tn_span_zoom(&self->x, factor, tn_chart_from_x(self, CLAMP(x, plot.x, plot.x + plot.width)));
  if (zooms_y)
    tn_span_zoom(&self->y, factor, tn_chart_from_y(self, CLAMP(y, plot.y, plot.y + plot.height)));
  tn_chart_invalidate(self);
}

void tn_chart_pan(TnChart *self, double dx, double dy) {
  if (!prepare(self))
    return;
  tn_span_shift(&self->x, tn_chart_from_x(self, 0) - tn_chart_from_x(self, dx));
  tn_span_shift(&self->y, tn_chart_from_y(self, 0) - tn_chart_from_y(self, dy));
  tn_chart_invalidate(self);
}

void tn_chart_reset_view(TnChart *self) {
  tn_span_show(&self->x, self->x.min, self->x.max);
  tn_span_show(&self->y, self->y.min, self->y.max);
  tn_chart_invalidate(self);
}

static void copy_span(TnSpan *span, const TnSpan *older) {
  if (!tn_span_is_zoomed(older))
    return;
  /* The extent may not be known until the first layout. */
  TnSpan own = *span;
  *span = *older;
  span->min_length = own.min_length;
  if (own.max != 1)
    tn_span_set_extent(span, own.min, own.max);
}

void tn_chart_copy_view(TnChart *self, const TnChart *older) {
  if (self->ops != older->ops)
    return;
  copy_span(&self->x, &older->x);
  copy_span(&self->y, &older->y);
  tn_chart_invalidate(self);
}

static void mark_found(TnChart *self, const char *text) {
  g_free(self->find_text);
  self->find_text = g_strdup(text);
  self->find_item = TN_NO_ITEM;
  g_clear_pointer(&self->found, g_free);
  if (text == NULL || text[0] == '\0' || self->ops->get_name == NULL)
    return;
  self->found = g_malloc0(self->n_items + 1);
  for (gint64 item = 0; item < self->n_items; item++) {
    const char *name = self->ops->get_name(self, item);
    self->found[item] = name != NULL && strcasestr(name, text) != NULL;
  }
}

guint tn_chart_find(TnChart *self, const char *text) {
  if (!prepare(self))
    return 0;
  if (g_strcmp0(text, self->find_text) != 0)
    mark_found(self, text);
  guint n_found = 0;
  gboolean shown = FALSE;
  gint64 first = self->find_item + 1;
  for (gint64 i = 0; self->found != NULL && i < self->n_items; i++) {
    gint64 item = (first + i) % self->n_items;
    double x = 0;
    double y = 0;
    n_found += self->found[item];
    if (self->found[item] && !shown && go_to(self, item, &x, &y)) {
      self->find_item = item;
      shown = TRUE;
    }
  }
  return n_found;
}
