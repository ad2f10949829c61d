#include "charts/base/axis.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/units.h"

#define SECOND 1e9
#define MINUTE (60 * SECOND)
#define Y_TICK_SPACING 44
#define MAX_TICKS 1000

static gint64 to_integer(double value) {
  return llround(CLAMP(value, -9e18, 9e18));
}

char *tn_unit_format(TnUnit unit, double value) {
  switch (unit) {
  case TN_UNIT_COUNT:
    return tn_format_count(to_integer(value));
  case TN_UNIT_BYTES:
    return tn_format_bytes(to_integer(value));
  case TN_UNIT_TIME:
    return tn_format_time(to_integer(value));
  case TN_UNIT_SHARE:
    return tn_format_share(value);
  case TN_UNIT_ADDRESS:
    return tn_format_address(to_integer(value));
  default: {
    g_autofree char *bytes = tn_format_bytes(to_integer(value));
    return g_strdup_printf(_("%s/s"), bytes);
  }
  }
}

static double round_up_to_1_2_5(double value) {
  double power = pow(10, floor(log10(value)));
  double digit = value / power * (1 - 1e-9);
  return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

double tn_axis_choose_step(TnUnit unit, double min_step) {
  min_step = fmax(min_step, unit == TN_UNIT_SHARE ? 1e-6 : 1);
  if (unit == TN_UNIT_ADDRESS)
    return exp2(ceil(log2(min_step)));
  if (unit != TN_UNIT_TIME || min_step <= 20 * SECOND)
    return round_up_to_1_2_5(min_step);
  static const double minutes[] = {0.5, 1, 2, 5, 10, 15, 30};
  for (gsize i = 0; i < G_N_ELEMENTS(minutes); i++) {
    if (minutes[i] * MINUTE >= min_step)
      return minutes[i] * MINUTE;
  }
  return round_up_to_1_2_5(min_step / (60 * MINUTE)) * 60 * MINUTE;
}

typedef struct {
  double size;
  const char *suffix;
} Scale;

static Scale choose_scale(TnUnit unit, double step, double largest) {
  static const char *const counts[] = {"", " k", " M", " G", " T"};
  static const char *const bytes[] = {" B", " kB", " MB", " GB", " TB"};
  static const char *const times[] = {" ns", " µs", " ms", " s", " s"};
  if (unit == TN_UNIT_SHARE)
    return (Scale){0.01, "%"};
  if (unit == TN_UNIT_TIME && step >= MINUTE)
    return step >= 60 * MINUTE ? (Scale){60 * MINUTE, " h"} : (Scale){MINUTE, " min"};
  int power = (int)CLAMP(floor(log10(fmax(largest, 1)) / 3), 0, unit == TN_UNIT_TIME ? 3 : 4);
  const char *const *suffixes = unit == TN_UNIT_COUNT  ? counts
                                : unit == TN_UNIT_TIME ? times
                                                       : bytes;
  return (Scale){pow(1000, power), suffixes[power]};
}

char *tn_axis_format_tick(TnUnit unit, double value, double step, double largest) {
  if (unit == TN_UNIT_ADDRESS)
    return tn_unit_format(unit, value);
  if (value == 0)
    return g_strdup("0");
  Scale scale = choose_scale(unit, step, largest);
  int digits = (int)fmax(ceil(-log10(step / scale.size) - 1e-9), 0);
  char *label = g_strdup_printf("%.*f%s", digits, value / scale.size, scale.suffix);
  if (unit != TN_UNIT_BYTES_PER_SECOND)
    return label;
  g_autofree char *bytes = label;
  return g_strdup_printf(_("%s/s"), bytes);
}

static double choose_y_step(TnUnit unit, double length, double height) {
  return tn_axis_choose_step(
      unit, length / fmax(floor(height / Y_TICK_SPACING), height >= Y_TICK_SPACING ? 2 : 1));
}

TnSpan tn_axis_span_to(TnUnit unit, double max, double height) {
  double step = choose_y_step(unit, max, height);
  double end = ceil(max / step) * step;
  return tn_span_new(0, step < max && end > 1.3 * max ? 1.05 * max : end, step);
}

double tn_axis_get_y_width(TnFont *font) {
  return tn_font_measure(font, "500 MB/s", 0) + 10;
}

double tn_axis_get_x_height(TnFont *font) {
  return tn_font_get_line_height(font) + 8;
}

static TnColor get_base_color(const TnPalette *palette) {
  return tn_color_mix(palette->grid, palette->dim_text, 0.45);
}

void tn_axis_draw_x(const TnPainter *painter, TnRect plot, const TnSpan *span, TnUnit unit,
                    gboolean grid) {
  const TnPalette *palette = painter->palette;
  double line = tn_font_get_line_height(painter->font);
  double scale = plot.width / tn_span_get_length(span);
  double step = tn_axis_choose_step(unit, (unit == TN_UNIT_ADDRESS ? 9 : 5.5) * line / scale);
  double bottom = plot.y + plot.height;
  double largest = fmax(fabs(span->start), fabs(span->end));
  tn_paint_line(painter, plot.x, bottom, plot.x + plot.width, bottom, get_base_color(palette));
  for (int i = 0; i < MAX_TICKS; i++) {
    double value = (ceil(span->start / step) + i) * step;
    if (value > span->end)
      break;
    double x = plot.x + (value - span->start) * scale;
    if (grid)
      tn_paint_line(painter, x, plot.y, x, bottom, palette->grid);
    tn_paint_line(painter, x, bottom, x, bottom + 4, get_base_color(palette));
    g_autofree char *label = tn_axis_format_tick(unit, value, step, largest);
    double overhang = x + tn_font_measure(painter->font, label, 0) / 2 - (plot.x + plot.width + 8);
    tn_paint_text(painter, label, x - fmax(overhang, 0), bottom + 6 + line / 2, G_MAXDOUBLE,
                  TN_TEXT_CENTER, palette->dim_text);
  }
}

void tn_axis_draw_y(const TnPainter *painter, TnRect plot, const TnSpan *span, TnUnit unit) {
  const TnPalette *palette = painter->palette;
  double step = choose_y_step(unit, tn_span_get_length(span), plot.height);
  double largest = fmax(fabs(span->start), fabs(span->end));
  for (int i = 0; i < MAX_TICKS; i++) {
    double value = (ceil(span->start / step) + i) * step;
    if (value > span->end + step * 1e-6)
      break;
    double y = round(plot.y + (span->end - value) / tn_span_get_length(span) * plot.height);
    tn_paint_line(painter, plot.x, y, plot.x + plot.width, y,
                  value == 0 ? get_base_color(palette) : palette->grid);
    g_autofree char *label = tn_axis_format_tick(unit, value, step, largest);
    tn_paint_text(painter, label, plot.x - 8, y, G_MAXDOUBLE, TN_TEXT_RIGHT, palette->dim_text);
  }
}
