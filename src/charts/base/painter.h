/* Shapes and text. */
#pragma once

#include <pango/pangocairo.h>

#include "charts/base/palette.h"

typedef struct {
  double x, y, width, height;
} TnRect;

static inline gboolean tn_rect_contains(TnRect rect, double x, double y) {
  return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

/* Never smaller than a pixel. */
TnRect tn_rect_inset(TnRect rect, double top, double right, double bottom, double left);

typedef enum {
  TN_TEXT_CENTER = 1 << 0, /* `x` is the left edge, unless this or the next is set */
  TN_TEXT_RIGHT = 1 << 1,
  TN_TEXT_BOLD = 1 << 2,
  TN_TEXT_CUT_START = 1 << 3, /* the ellipsis goes at the end, unless this or the next is set */
  TN_TEXT_CUT_MIDDLE = 1 << 4,
} TnTextStyle;

/* One font, which measures the same on every surface. It stays on the thread that made it. */
typedef struct TnFont TnFont;

TnFont *tn_font_new(const char *description);
void tn_font_free(TnFont *self);
const char *tn_font_get_description(const TnFont *self);
double tn_font_get_line_height(const TnFont *self);
double tn_font_measure(TnFont *self, const char *text, TnTextStyle style);

typedef struct {
  cairo_t *cr;
  const TnPalette *palette;
  TnFont *font;
} TnPainter;

void tn_paint_set_color(const TnPainter *self, TnColor color);
void tn_paint_rect(const TnPainter *self, TnRect rect, TnColor color);
void tn_paint_rounded_rect(const TnPainter *self, TnRect rect, double radius, TnColor color);
void tn_paint_outline(const TnPainter *self, TnRect rect, double radius, double line_width,
                      TnColor color);
/* A pixel wide, and sharp if it is level or upright. */
void tn_paint_line(const TnPainter *self, double x0, double y0, double x1, double y1,
                   TnColor color);
/* Saves the context, then clips; undo it with cairo_restore. */
void tn_paint_push_clip(const TnPainter *self, TnRect rect);

/* One line of plain text, with its middle at `y`, cut with an ellipsis to `max_width`, which may be
 * G_MAXDOUBLE. Draws nothing where hardly a letter would fit. Returns the width drawn. */
double tn_paint_text(const TnPainter *self, const char *text, double x, double y, double max_width,
                     TnTextStyle style, TnColor color);
