/* A picture of an analysis, drawn with cairo. One widget hosts any chart, and exports and tests
 * draw the same chart on other surfaces. A chart is built on a worker, then used by one thread. */
#pragma once

#include <cairo.h>

#include "analysis/table.h"

typedef struct TnChart TnChart;

typedef struct {
  double red, green, blue, alpha;
} TnColor;

#define TN_N_SERIES_COLORS 10

typedef struct {
  gboolean dark;
  const char *font; /* a Pango description */
  TnColor background, text, dim_text, grid, accent, other;
  TnColor series[TN_N_SERIES_COLORS];
  TnColor generations[TN_GENERATION_UNKNOWN + 1];
} TnPalette;

TnPalette tn_palette_for_style(gboolean dark);

/* What lies under the pointer. */
typedef struct {
  char *title; /* plain text, as is `detail`, which may have several lines */
  char *detail;
  TnSelection *link; /* what choosing it selects, or NULL */
  char *copy_text;   /* for Copy as Text, or NULL for the title and detail */
} TnPick;

void tn_pick_clear(TnPick *self);

typedef enum {
  TN_CHART_ZOOMS_X = 1 << 0,
  TN_CHART_ZOOMS_Y = 1 << 1,
  TN_CHART_SELECTS_RANGE = 1 << 2, /* dragging selects; otherwise it pans */
  TN_CHART_FINDS = 1 << 3,
} TnChartAbilities;

/* Coordinates are those of the surface, at the size last set. */
void tn_chart_set_size(TnChart *self, double width, double height);
void tn_chart_draw(TnChart *self, cairo_t *cr, const TnPalette *palette);
TnChartAbilities tn_chart_get_abilities(const TnChart *self);
/* Any more than this would stay blank. Infinite for a chart that fills what it is given. */
double tn_chart_measure_height(TnChart *self);

/* Also highlights what it finds, until the next pick. `out_pick` starts zeroed. */
gboolean tn_chart_pick(TnChart *self, double x, double y, TnPick *out_pick);
/* For the keyboard: moves the highlight by `step` items, and gives a point to pick it at. */
gboolean tn_chart_step(TnChart *self, int step, double *out_x, double *out_y);
/* Shows a drag from one point to another as a band, and returns what it selects, or NULL. */
TnSelection *tn_chart_drag(TnChart *self, double x0, double y0, double x1, double y1);
/* Removes the band and the highlight. */
void tn_chart_clear_pointer(TnChart *self);

/* A `factor` above 1 zooms in. Over an axis of a chart that zooms both ways, only that one zooms.
 */
void tn_chart_zoom(TnChart *self, double factor, double x, double y);
/* The content follows the pointer: a positive `dy` moves it down. */
void tn_chart_pan(TnChart *self, double dx, double dy);
void tn_chart_reset_view(TnChart *self);
/* Keeps the user's zoom when a chart is built again from newer data. */
void tn_chart_copy_view(TnChart *self, const TnChart *older);

/* Highlights the items whose names contain `text`, and returns how many. Asked again with the same
 * text, brings the next into view. */
guint tn_chart_find(TnChart *self, const char *text);

/* A cairo recording surface of the chart, which no longer depends on it. */
cairo_surface_t *tn_chart_record(TnChart *self, int width, int height, const TnPalette *palette);
/* Any thread may call. The format follows the name: .svg, .png or .pdf. */
gboolean tn_chart_save_recorded(cairo_surface_t *recorded, const char *path, GError **error);
/* Both steps at once. */
gboolean tn_chart_save(TnChart *self, const char *path, int width, int height,
                       const TnPalette *palette, GError **error);
/* With `scale` pixels to a unit of `width` and `height`. */
GByteArray *tn_chart_dup_png(TnChart *self, int width, int height, int scale,
                             const TnPalette *palette);

void tn_chart_free(TnChart *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnChart, tn_chart_free)
