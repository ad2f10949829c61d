#include "charts/population/heap-rows.h"

#include <math.h>

#define MAX_PIXELS_PER_BYTE 8

TnTypeId tn_heap_rows_get_type(const TnHeapRows *self, const TnLaidObject *object) {
  return self->layout->names->types[self->layout->names->sites[object->site].type].group;
}

/* The last object at or before the address, or else the first, searching outwards from `from`. */
static guint find_object(const TnHeapPart *part, guint from, guint64 address) {
  for (guint back = 1; from > 0 && tn_heap_part_get_object(part, from)->address > address;
       back *= 2)
    from -= MIN(back, from);
  guint step = 1;
  for (; step < part->objects->len - from &&
         tn_heap_part_get_object(part, from + step)->address <= address;
       step *= 2)
    from += step;
  for (; step > 0; step /= 2) {
    if (step < part->objects->len - from &&
        tn_heap_part_get_object(part, from + step)->address <= address)
      from += step;
  }
  return from;
}

double tn_heap_rows_to_y(const TnHeapRows *self, double picture_y) {
  return round(self->chart.plot.y + picture_y - self->chart.y.start * self->picture_height);
}

double tn_heap_rows_get_bytes_per_pixel(const TnHeapRows *self) {
  return (double)self->row_bytes / self->chart.plot.width;
}

guint64 tn_heap_rows_get_address(const TnHeapRows *self, const TnHeapRow *row, double column) {
  const GArray *map = self->layout->parts[row->generation].map;
  guint64 offset = row->offset + (guint64)(column * tn_heap_rows_get_bytes_per_pixel(self));
  return tn_address_map_to_address(map, MIN(offset, tn_address_map_get_length(map)));
}

double tn_heap_rows_get_width(const TnHeapRows *self, const TnHeapRow *row) {
  guint64 length = tn_address_map_get_length(self->layout->parts[row->generation].map);
  return ceil((double)MIN(length - row->offset, self->row_bytes) /
              tn_heap_rows_get_bytes_per_pixel(self));
}

/* A piece shows the object at its left edge or, in a gap, the first that starts within it. */
static void cut_pieces(TnHeapRows *self, TnHeapRow *row, guint *object) {
  const TnHeapPart *part = &self->layout->parts[row->generation];
  double scale = 1 / tn_heap_rows_get_bytes_per_pixel(self);
  double width = fmin(tn_heap_rows_get_width(self, row), G_MAXINT16);
  double cell = scale >= 0.125 ? 1 : TN_MIN_PIECE_WIDTH;
  guint jump = 0;
  row->first_piece = self->pieces->len;
  for (double left = 0; left < width;) {
    guint64 address = tn_heap_rows_get_address(self, row, left + fmin(0.5, (width - left - 1) / 2));
    /* Neighbouring pieces hold about as many objects, and a good guess saves cache misses. */
    guint index = find_object(part, MIN(*object + jump, part->objects->len - 1), address);
    jump = index > *object && left > 0 ? index - *object : 0;
    *object = index;
    guint64 extent = tn_heap_layout_get_extent(self->layout, part, index);
    if (tn_heap_part_get_object(part, index)->address + extent <= address) {
      if (++index == part->objects->len)
        break;
      extent = tn_heap_layout_get_extent(self->layout, part, index);
    }
    double start =
        (double)tn_address_map_to_offset(part->map, tn_heap_part_get_object(part, index)->address) -
        (double)row->offset;
    left = fmax(left, floor(start * scale));
    double right = fmin(fmax(round((start + (double)extent) * scale), left + cell), width);
    TnHeapPiece piece = {
        index, (gint16)fmin(left, width), (gint16)right,
        self->colors
            .series_by_type[tn_heap_rows_get_type(self, tn_heap_part_get_object(part, index))]};
    if (left < width)
      g_array_append_val(self->pieces, piece);
    left = right;
  }
  row->end_piece = self->pieces->len;
}

static void add_rows(TnHeapRows *self, TnGeneration generation, double n_rows) {
  TnRect plot = self->chart.plot;
  double hidden = self->chart.y.start * self->picture_height - self->tops[generation];
  guint object = 0;
  for (guint64 i = (guint64)fmax(hidden / self->pitch, 0); (double)i < n_rows; i++) {
    TnHeapRow row = {generation, i * self->row_bytes,
                     tn_heap_rows_to_y(self, self->tops[generation] + (double)i * self->pitch)};
    if (row.y >= plot.y + plot.height)
      break;
    cut_pieces(self, &row, &object);
    g_array_append_val(self->rows, row);
  }
}

double tn_heap_rows_count(const TnHeapRows *self, TnGeneration generation, double row_bytes) {
  return ceil((double)tn_address_map_get_length(self->layout->parts[generation].map) / row_bytes);
}

void tn_heap_rows_lay_out(TnChart *chart) {
  TnHeapRows *self = (TnHeapRows *)chart;
  double line = chart->line_height;
  double labels = tn_font_measure(chart->font, "0x7f0000000000", 0) + 12;
  TnRect plot = tn_rect_inset(chart->area, line + 6, 0, 0, labels);
  chart->plot = plot = (TnRect){round(plot.x), round(plot.y), ceil(plot.width), plot.height};
  self->pitch = line + 2;
  self->heading_height = line + 12;

  /* Each generation has a heading, and wastes up to a row. */
  double overhead = self->n_parts * (self->heading_height + self->pitch);
  double min_row_bytes = ceil(plot.width / MAX_PIXELS_PER_BYTE);
  double tallest = self->total_bytes / min_row_bytes * self->pitch + overhead;
  chart->y.min_length = fmin(plot.height / tallest, 1);
  tn_span_show(&chart->y, chart->y.start,
               fmin(chart->y.end, chart->y.start + plot.height / (overhead + self->pitch)));
  self->picture_height = plot.height / tn_span_get_length(&chart->y);
  double n_rows = fmax((self->picture_height - overhead) / self->pitch, 1);
  double row_bytes = fmin(fmax(self->total_bytes / n_rows, min_row_bytes), 1e18);
  double grain = fmax(exp2(floor(log2(row_bytes)) - 4), 8);
  self->row_bytes = (guint64)(ceil(row_bytes / grain) * grain);

  g_array_set_size(self->rows, 0);
  g_array_set_size(self->pieces, 0);
  double y = 0;
  for (TnGeneration generation = 0; generation < TN_N_HEAP_PARTS; generation++) {
    double own_rows = tn_heap_rows_count(self, generation, (double)self->row_bytes);
    if (own_rows == 0)
      continue;
    self->tops[generation] = y + self->heading_height;
    add_rows(self, generation, own_rows);
    y = self->tops[generation] + own_rows * self->pitch;
  }
}
