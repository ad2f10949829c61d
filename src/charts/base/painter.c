#include "charts/base/painter.h"

#include <math.h>

/* Longer than any line that fits a screen; shaping the rest of a huge name would be wasted. */
#define MAX_TEXT_BYTES 1000

struct TnFont {
  char *description;
  PangoLayout *regular, *bold;
  double line_height;
};

TnRect tn_rect_inset(TnRect rect, double top, double right, double bottom, double left) {
  return (TnRect){rect.x + left, rect.y + top, fmax(rect.width - left - right, 1),
                  fmax(rect.height - top - bottom, 1)};
}

static PangoLayout *new_layout(PangoContext *context, const char *description, PangoWeight weight) {
  PangoLayout *layout = pango_layout_new(context);
  PangoFontDescription *font = pango_font_description_from_string(description);
  pango_font_description_set_weight(font, weight);
  pango_layout_set_font_description(layout, font);
  pango_font_description_free(font);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_auto_dir(layout, FALSE);
  return layout;
}

TnFont *tn_font_new(const char *description) {
  PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
  pango_cairo_context_set_font_options(context, options);
  cairo_font_options_destroy(options);

  TnFont *self = g_new0(TnFont, 1);
  self->description = g_strdup(description);
  self->regular = new_layout(context, description, PANGO_WEIGHT_NORMAL);
  self->bold = new_layout(context, description, PANGO_WEIGHT_BOLD);
  g_object_unref(context);
  int height = 0;
  pango_layout_set_text(self->regular, "X", -1);
  pango_layout_get_pixel_size(self->regular, NULL, &height);
  self->line_height = MAX(height, 1);
  return self;
}

void tn_font_free(TnFont *self) {
  g_object_unref(self->regular);
  g_object_unref(self->bold);
  g_free(self->description);
  g_free(self);
}

const char *tn_font_get_description(const TnFont *self) {
  return self->description;
}

double tn_font_get_line_height(const TnFont *self) {
  return self->line_height;
}

static PangoLayout *shape(TnFont *self, const char *text, double max_width, TnTextStyle style) {
  PangoLayout *layout = style & TN_TEXT_BOLD ? self->bold : self->regular;
  const char *end = NULL;
  g_utf8_validate_len(text, strnlen(text, MAX_TEXT_BYTES), &end);
  pango_layout_set_text(layout, text, end - text);
  pango_layout_set_width(layout, max_width < 1e5 ? pango_units_from_double(max_width) : -1);
  pango_layout_set_ellipsize(layout, style & TN_TEXT_CUT_START    ? PANGO_ELLIPSIZE_START
                                     : style & TN_TEXT_CUT_MIDDLE ? PANGO_ELLIPSIZE_MIDDLE
                                                                  : PANGO_ELLIPSIZE_END);
  return layout;
}

double tn_font_measure(TnFont *self, const char *text, TnTextStyle style) {
  int width = 0;
  pango_layout_get_pixel_size(shape(self, text, G_MAXDOUBLE, style), &width, NULL);
  return width;
}

double tn_paint_text(const TnPainter *self, const char *text, double x, double y, double max_width,
                     TnTextStyle style, TnColor color) {
  if (max_width < self->font->line_height / 3)
    return 0;
  PangoLayout *layout = shape(self->font, text, max_width, style);
  int width = 0;
  int height = 0;
  pango_layout_get_pixel_size(layout, &width, &height);
  if (max_width < 1.5 * self->font->line_height && pango_layout_is_ellipsized(layout))
    return 0;
  x -= style & TN_TEXT_RIGHT ? width : style & TN_TEXT_CENTER ? width / 2.0 : 0;
  tn_paint_set_color(self, color);
  cairo_move_to(self->cr, round(x), round(y - height / 2.0));
  pango_cairo_show_layout(self->cr, layout);
  cairo_new_path(self->cr);
  return width;
}

void tn_paint_set_color(const TnPainter *self, TnColor color) {
  cairo_set_source_rgba(self->cr, color.red, color.green, color.blue, color.alpha);
}

/* Cairo's coordinates overflow at 2^23, which deep zoom passes. */
static double limit(double coordinate) {
  return CLAMP(coordinate, -1e6, 1e6);
}

static void trace_rect(cairo_t *cr, TnRect rect, double radius) {
  double left = limit(rect.x);
  double top = limit(rect.y);
  double right = limit(rect.x + rect.width);
  double bottom = limit(rect.y + rect.height);
  radius = fmin(radius, fmin(right - left, bottom - top) / 2);
  if (radius < 1) {
    cairo_rectangle(cr, left, top, right - left, bottom - top);
    return;
  }
  cairo_new_sub_path(cr);
  cairo_arc(cr, right - radius, top + radius, radius, -G_PI_2, 0);
  cairo_arc(cr, right - radius, bottom - radius, radius, 0, G_PI_2);
  cairo_arc(cr, left + radius, bottom - radius, radius, G_PI_2, G_PI);
  cairo_arc(cr, left + radius, top + radius, radius, G_PI, 3 * G_PI_2);
  cairo_close_path(cr);
}

void tn_paint_rect(const TnPainter *self, TnRect rect, TnColor color) {
  tn_paint_rounded_rect(self, rect, 0, color);
}

void tn_paint_rounded_rect(const TnPainter *self, TnRect rect, double radius, TnColor color) {
  tn_paint_set_color(self, color);
  trace_rect(self->cr, rect, radius);
  cairo_fill(self->cr);
}

void tn_paint_outline(const TnPainter *self, TnRect rect, double radius, double line_width,
                      TnColor color) {
  tn_paint_set_color(self, color);
  cairo_set_line_width(self->cr, line_width);
  trace_rect(self->cr, rect, radius);
  cairo_stroke(self->cr);
}

void tn_paint_line(const TnPainter *self, double x0, double y0, double x1, double y1,
                   TnColor color) {
  if (x0 == x1) {
    tn_paint_rect(self, (TnRect){floor(x0), round(fmin(y0, y1)), 1, round(fabs(y1 - y0))}, color);
  } else if (y0 == y1) {
    tn_paint_rect(self, (TnRect){round(fmin(x0, x1)), floor(y0), round(fabs(x1 - x0)), 1}, color);
  } else {
    tn_paint_set_color(self, color);
    cairo_set_line_width(self->cr, 1);
    cairo_move_to(self->cr, limit(x0), limit(y0));
    cairo_line_to(self->cr, limit(x1), limit(y1));
    cairo_stroke(self->cr);
  }
}

void tn_paint_push_clip(const TnPainter *self, TnRect rect) {
  cairo_save(self->cr);
  cairo_rectangle(self->cr, floor(rect.x), floor(rect.y), ceil(rect.width), ceil(rect.height));
  cairo_clip(self->cr);
}
