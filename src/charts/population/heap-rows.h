/* Each generation's memory runs in rows, as text does. The y span is a share of the whole picture:
 * zooming in makes more rows, of fewer bytes each. */
#pragma once

#include "analysis/population/heap-layout.h"
#include "charts/base/chart-ops.h"
#include "charts/population/type-colors.h"

#define TN_MIN_PIECE_WIDTH 3 /* of the narrowest piece */

typedef struct {
  TnGeneration generation;
  guint64 offset; /* in the generation's map */
  double y;
  guint first_piece, end_piece;
} TnHeapRow;

/* An object, or the one that stands for all in its few pixels. */
typedef struct {
  guint object;
  gint16 left, right; /* from the plot's edge */
  guint8 series;
} TnHeapPiece;

/* The items are the objects, a generation at a time. */
typedef struct {
  TnChart chart;
  TnTable *table;
  const TnHeapLayout *layout;
  TnTypeColors colors;
  char *title;
  gint64 first_items[TN_N_HEAP_PARTS + 1];
  guint n_parts;
  double total_bytes;

  double pitch, heading_height;
  guint64 row_bytes;
  double tops[TN_N_HEAP_PARTS]; /* of the generations' first rows, from the top of the picture */
  double picture_height;
  GArray *rows, *pieces;
  gint64 stepped_to; /* is found at its point, though it may be too small to show */
} TnHeapRows;

TnTypeId tn_heap_rows_get_type(const TnHeapRows *self, const TnLaidObject *object);
double tn_heap_rows_to_y(const TnHeapRows *self, double picture_y);
double tn_heap_rows_get_bytes_per_pixel(const TnHeapRows *self);
guint64 tn_heap_rows_get_address(const TnHeapRows *self, const TnHeapRow *row, double column);
double tn_heap_rows_get_width(const TnHeapRows *self, const TnHeapRow *row);
double tn_heap_rows_count(const TnHeapRows *self, TnGeneration generation, double row_bytes);
void tn_heap_rows_lay_out(TnChart *chart);
