/* Each generation's memory runs in rows, as text does. The y span is a share of the whole picture:
 * zooming in makes more rows, of fewer bytes each. */
#include <glib/gi18n.h>
#include <math.h>

#include "analysis/population/heap-layout.h"
#include "analysis/units.h"
#include "charts/base/axis.h"
#include "charts/base/chart-ops.h"
#include "charts/population/object-detail.h"
#include "charts/population/population-charts.h"
#include "charts/population/type-colors.h"

#define CELL_WIDTH 3 /* of the narrowest piece */
#define MAX_PIXELS_PER_BYTE 8

typedef struct {
  TnGeneration generation;
  guint64 offset; /* in the generation's map */
  double y;
  guint first_piece, end_piece;
} Row;

/* An object, or the one that stands for all in its few pixels. */
typedef struct {
  guint object;
  gint16 left, right; /* from the plot's edge */
  guint8 series;
} Piece;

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
} LayoutChart;

static const TnLaidObject *get_object(const TnHeapPart *part, guint index) {
  return &g_array_index(part->objects, TnLaidObject, index);
}

static TnTypeId get_type(const LayoutChart *self, const TnLaidObject *object) {
  return self->layout->names->types[self->layout->names->sites[object->site].type].group;
}

static TnGeneration get_generation(const LayoutChart *self, gint64 item) {
  TnGeneration generation = 0;
  while (item >= self->first_items[generation + 1])
    generation++;
  return generation;
}

/* The last object at or before the address, searching outwards from `from`. */
static guint find_object(const TnHeapPart *part, guint from, guint64 address) {
  guint step = 1;
  for (; step < part->objects->len - from && get_object(part, from + step)->address <= address;
       step *= 2)
    from += step;
  for (; step > 0; step /= 2) {
    if (step < part->objects->len - from && get_object(part, from + step)->address <= address)
      from += step;
  }
  return from;
}

static double to_screen_y(const LayoutChart *self, double picture_y) {
  return round(self->chart.plot.y + picture_y - self->chart.y.start * self->picture_height);
}

static double get_bytes_per_pixel(const LayoutChart *self) {
  return (double)self->row_bytes / self->chart.plot.width;
}

static guint64 get_address_at(const LayoutChart *self, const Row *row, double column) {
  const GArray *map = self->layout->parts[row->generation].map;
  guint64 offset = row->offset + (guint64)(column * get_bytes_per_pixel(self));
  return tn_address_map_to_address(map, MIN(offset, tn_address_map_get_length(map)));
}

static double get_row_width(const LayoutChart *self, const Row *row) {
  guint64 length = tn_address_map_get_length(self->layout->parts[row->generation].map);
  return ceil((double)MIN(length - row->offset, self->row_bytes) / get_bytes_per_pixel(self));
}

/* A piece shows the object at its left edge or, in a gap, the first that starts within it. */
static void cut_pieces(LayoutChart *self, Row *row, guint *object) {
  const TnHeapPart *part = &self->layout->parts[row->generation];
  double scale = 1 / get_bytes_per_pixel(self);
  double width = fmin(get_row_width(self, row), G_MAXINT16);
  double cell = scale >= 0.125 ? 1 : CELL_WIDTH;
  row->first_piece = self->pieces->len;
  for (double left = 0; left < width;) {
    guint64 address = get_address_at(self, row, left + fmin(0.5, (width - left - 1) / 2));
    *object = find_object(part, *object, address);
    guint index = *object;
    guint64 extent = tn_heap_layout_get_extent(self->layout, part, index);
    if (get_object(part, index)->address + extent <= address) {
      if (++index == part->objects->len)
        break;
      extent = tn_heap_layout_get_extent(self->layout, part, index);
    }
    double start = (double)tn_address_map_to_offset(part->map, get_object(part, index)->address) -
                   (double)row->offset;
    left = fmax(left, floor(start * scale));
    double right = fmin(fmax(round((start + (double)extent) * scale), left + cell), width);
    Piece piece = {index, (gint16)fmin(left, width), (gint16)right,
                   self->colors.series_by_type[get_type(self, get_object(part, index))]};
    if (left < width)
      g_array_append_val(self->pieces, piece);
    left = right;
  }
  row->end_piece = self->pieces->len;
}

static void add_rows(LayoutChart *self, TnGeneration generation, double n_rows) {
  TnRect plot = self->chart.plot;
  double hidden = self->chart.y.start * self->picture_height - self->tops[generation];
  guint object = 0;
  for (guint64 i = (guint64)fmax(hidden / self->pitch, 0); (double)i < n_rows; i++) {
    Row row = {generation, i * self->row_bytes,
               to_screen_y(self, self->tops[generation] + (double)i * self->pitch)};
    if (row.y >= plot.y + plot.height)
      break;
    cut_pieces(self, &row, &object);
    g_array_append_val(self->rows, row);
  }
}

static double count_rows(const LayoutChart *self, TnGeneration generation, double row_bytes) {
  return ceil((double)tn_address_map_get_length(self->layout->parts[generation].map) / row_bytes);
}

static void layout(TnChart *chart) {
  LayoutChart *self = (LayoutChart *)chart;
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
    double own_rows = count_rows(self, generation, (double)self->row_bytes);
    if (own_rows == 0)
      continue;
    self->tops[generation] = y + self->heading_height;
    add_rows(self, generation, own_rows);
    y = self->tops[generation] + own_rows * self->pitch;
  }
}

static TnRect get_piece_rect(const LayoutChart *self, const Row *row, guint index) {
  const Piece *piece = &g_array_index(self->pieces, Piece, index);
  int width = piece->right - piece->left;
  return (TnRect){self->chart.plot.x + piece->left, row->y, width - (width > 2 * CELL_WIDTH),
                  self->pitch - 2};
}

static TnColor get_series_color(const LayoutChart *self, const TnPalette *palette, int series) {
  TnColor color = tn_palette_get_ink(palette, self->colors.inks[series]);
  int hot = self->chart.hot_legend_entry;
  return hot >= 0 && hot != series ? tn_color_mix(color, palette->background, 0.85) : color;
}

static void fill_pieces(const LayoutChart *self, const TnPainter *painter, const Row *row) {
  for (guint series = 0; series < self->colors.n_series; series++) {
    for (guint i = row->first_piece; i < row->end_piece; i++) {
      if (g_array_index(self->pieces, Piece, i).series != series)
        continue;
      TnRect rect = get_piece_rect(self, row, i);
      cairo_rectangle(painter->cr, rect.x, rect.y, rect.width, rect.height);
    }
    tn_paint_set_color(painter, get_series_color(self, painter->palette, series));
    cairo_fill(painter->cr);
  }
}

static void draw_row(const LayoutChart *self, const TnPainter *painter, const Row *row) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  const TnHeapPart *part = &self->layout->parts[row->generation];
  double middle = row->y + (self->pitch - 2) / 2;
  if (row->offset / self->row_bytes % 3 == 0) {
    g_autofree char *address =
        g_strdup_printf("0x%" G_GINT64_MODIFIER "x", get_address_at(self, row, 0));
    tn_paint_text(painter, address, chart->area.x, middle, G_MAXDOUBLE, 0, palette->dim_text);
  }
  tn_paint_rect(painter, (TnRect){chart->plot.x, row->y, get_row_width(self, row), self->pitch - 2},
                tn_color_mix(palette->grid, palette->background, 0.5));
  fill_pieces(self, painter, row);
  for (guint i = row->first_piece; i < row->end_piece; i++) {
    const Piece *piece = &g_array_index(self->pieces, Piece, i);
    TnRect rect = get_piece_rect(self, row, i);
    if (rect.width > 4 * chart->line_height) {
      g_autofree char *name = tn_shorten_type_name(
          self->layout->names->types[get_type(self, get_object(part, piece->object))].name);
      tn_paint_text(painter, name, rect.x + 4, middle, rect.width - 8, 0,
                    tn_color_for_text_on(get_series_color(self, palette, piece->series)));
    }
    if (self->first_items[row->generation] + piece->object == chart->highlight)
      tn_paint_outline(painter, tn_rect_inset(rect, -1, -1, -1, -1), 1, 2, palette->text);
  }
}

/* A heading stays in view while its generation does. */
static void draw_heading(const LayoutChart *self, const TnPainter *painter,
                         TnGeneration generation) {
  const TnChart *chart = &self->chart;
  const TnWeight *total = &self->layout->parts[generation].total;
  double top = to_screen_y(self, self->tops[generation]);
  double bottom = top + count_rows(self, generation, (double)self->row_bytes) * self->pitch;
  top = fmin(fmax(top, chart->plot.y + self->heading_height), bottom) - self->heading_height;
  if (top + self->heading_height < chart->plot.y || top > chart->plot.y + chart->plot.height)
    return;
  tn_paint_rect(painter,
                (TnRect){chart->area.x, top, chart->area.width + 2, self->heading_height - 2},
                painter->palette->background);
  double middle = top + self->heading_height - 4 - chart->line_height / 2;
  double width = tn_paint_text(painter, tn_generation_get_title(generation), chart->plot.x, middle,
                               chart->plot.width, TN_TEXT_BOLD, painter->palette->text);
  const char *mark = total->samples > 0 ? "~" : "";
  g_autofree char *bytes = tn_format_bytes((gint64)total->amount);
  g_autofree char *count = tn_format_count((gint64)total->count);
  g_autofree char *figures =
      g_strdup_printf(ngettext("%s%s in %s%s object", "%s%s in %s%s objects", total->count), mark,
                      bytes, mark, count);
  tn_paint_text(painter, figures, chart->plot.x + width + 10, middle,
                chart->plot.width - width - 10, 0, painter->palette->dim_text);
}

static void draw(TnChart *chart, const TnPainter *painter) {
  LayoutChart *self = (LayoutChart *)chart;
  g_autofree char *row_bytes = tn_format_bytes((gint64)self->row_bytes);
  g_autofree char *scale = g_strdup_printf(_("%s a row"), row_bytes);
  double middle = chart->area.y + chart->line_height / 2;
  double width = tn_paint_text(painter, scale, chart->area.x + chart->area.width, middle,
                               chart->area.width, TN_TEXT_RIGHT, painter->palette->dim_text);
  tn_paint_text(painter, self->title, chart->area.x, middle, chart->area.width - width - 12,
                TN_TEXT_BOLD, painter->palette->text);
  tn_paint_push_clip(painter, (TnRect){0, chart->plot.y, chart->width, chart->plot.height});
  for (guint i = 0; i < self->rows->len; i++)
    draw_row(self, painter, &g_array_index(self->rows, Row, i));
  for (TnGeneration generation = 0; generation < TN_N_HEAP_PARTS; generation++) {
    if (self->layout->parts[generation].objects->len > 0)
      draw_heading(self, painter, generation);
  }
  cairo_restore(painter->cr);
}

/* The last row that starts at or above `y`, or else the first; NULL if none shows. */
static const Row *find_row(const LayoutChart *self, double y) {
  const Row *found = NULL;
  for (guint i = 0; i < self->rows->len && (i == 0 || g_array_index(self->rows, Row, i).y <= y);
       i++)
    found = &g_array_index(self->rows, Row, i);
  return found;
}

static void get_point(const LayoutChart *self, gint64 item, double *out_x, double *out_picture_y) {
  TnGeneration generation = get_generation(self, item);
  const TnHeapPart *part = &self->layout->parts[generation];
  guint64 offset = tn_address_map_to_offset(
      part->map, get_object(part, item - self->first_items[generation])->address);
  guint64 row = offset / self->row_bytes;
  *out_x = self->chart.plot.x + (double)(offset % self->row_bytes) / get_bytes_per_pixel(self);
  *out_picture_y = self->tops[generation] + ((double)row + 0.4) * self->pitch;
}

static gint64 hit(TnChart *chart, double x, double y) {
  LayoutChart *self = (LayoutChart *)chart;
  if (self->stepped_to != TN_NO_ITEM) {
    double stepped_x = 0;
    double stepped_y = 0;
    get_point(self, self->stepped_to, &stepped_x, &stepped_y);
    if (x == stepped_x && y == to_screen_y(self, stepped_y))
      return self->stepped_to;
  }
  const Row *row = find_row(self, y);
  if (row == NULL || y < row->y || y >= row->y + self->pitch ||
      !tn_rect_contains(chart->plot, x, y))
    return TN_NO_ITEM;
  for (guint i = row->first_piece; i < row->end_piece; i++) {
    const Piece *piece = &g_array_index(self->pieces, Piece, i);
    if (x >= chart->plot.x + piece->left && x < chart->plot.x + piece->right)
      return self->first_items[row->generation] + piece->object;
  }
  return TN_NO_ITEM;
}

static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  LayoutChart *self = (LayoutChart *)chart;
  double y = 0;
  get_point(self, item, out_x, &y);
  tn_span_reveal(&chart->y, (y - self->pitch - self->heading_height) / self->picture_height,
                 (y + self->pitch) / self->picture_height);
  *out_y = to_screen_y(self, y);
  self->stepped_to = item;
  return TRUE;
}

/* Goes by the pieces that show and, past them, by objects. */
static gint64 step(TnChart *chart, gint64 item, int step) {
  LayoutChart *self = (LayoutChart *)chart;
  g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(gint64));
  gint64 position = -1;
  for (guint i = 0; i < self->rows->len; i++) {
    const Row *row = &g_array_index(self->rows, Row, i);
    for (guint j = row->first_piece; j < row->end_piece; j++) {
      gint64 other =
          self->first_items[row->generation] + g_array_index(self->pieces, Piece, j).object;
      if (other == item ||
          (shown->len > 0 && other == g_array_index(shown, gint64, shown->len - 1)))
        continue;
      position += other < item;
      g_array_append_val(shown, other);
    }
  }
  position += step + (step < 0);
  if (position >= 0 && position < shown->len)
    return g_array_index(shown, gint64, position);
  return CLAMP(item + step, 0, chart->n_items - 1);
}

static TnSelection *new_link(const LayoutChart *self, guint64 start, guint64 end) {
  TnSelection *link = tn_selection_new();
  tn_selection_set(link, TN_FACET_MEASURE, self->layout->measure);
  tn_selection_set(link, TN_FACET_MIN_ADDRESS, (gint64)start);
  tn_selection_set(link, TN_FACET_MAX_ADDRESS, (gint64)end);
  return link;
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  LayoutChart *self = (LayoutChart *)chart;
  const TnHeapLayout *heap = self->layout;
  TnGeneration generation = get_generation(self, item);
  const TnHeapPart *part = &heap->parts[generation];
  guint index = item - self->first_items[generation];
  const TnLaidObject *object = get_object(part, index);
  GString *detail = g_string_new(NULL);
  tn_detail_add_object(detail, heap->names, object->site, object->address, generation,
                       tn_heap_layout_get_age_ns(heap, object));
  if (part->weights != NULL)
    tn_detail_add(detail, _("A sample that stands for"),
                  tn_format_bytes((gint64)tn_heap_layout_get_extent(heap, part, index)));
  out_pick->title = g_strdup(heap->names->types[get_type(self, object)].name);
  out_pick->detail = g_string_free(detail, FALSE);
  out_pick->link = new_link(self, object->address, object->address + 1);
  if (heap->measure == TN_MEASURE_SNAPSHOT)
    tn_selection_set(out_pick->link, TN_FACET_OBJECT, (gint64)object->address);
}

/* A drag stays in the generation where it began. Over several rows, it takes them whole. */
static TnSelection *drag(TnChart *chart, double x0, double y0, double x1, double y1, TnRect *band) {
  LayoutChart *self = (LayoutChart *)chart;
  const Row *anchor = find_row(self, y0);
  const Row *other = find_row(self, y1);
  if (anchor == NULL)
    return NULL;
  while (other->generation != anchor->generation)
    other += other < anchor ? 1 : -1;
  const Row *first = MIN(anchor, other);
  const Row *last = MAX(anchor, other);
  if (first != last) {
    band->x = chart->plot.x;
    band->width = chart->plot.width;
  }
  band->y = fmax(first->y - 1, chart->plot.y);
  band->height = last->y + self->pitch - 1 - band->y;
  guint64 start = get_address_at(self, first, band->x - chart->plot.x);
  guint64 end = get_address_at(self, last, band->x + band->width - chart->plot.x);
  if (start >= end)
    return NULL;
  TnSelection *link = new_link(self, start, end);
  tn_selection_set(link, TN_FACET_GENERATION, anchor->generation);
  return link;
}

static void clear(TnChart *chart) {
  LayoutChart *self = (LayoutChart *)chart;
  g_array_unref(self->rows);
  g_array_unref(self->pieces);
  g_free(self->title);
  tn_type_colors_clear(&self->colors);
  tn_table_unref(self->table);
}

static const TnChartOps layout_ops = {
    .abilities = TN_CHART_ZOOMS_Y | TN_CHART_SELECTS_RANGE,
    .layout = layout,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = locate,
    .step = step,
    .drag = drag,
    .clear = clear,
};

static char *dup_title(const TnHeapLayout *heap) {
  g_autofree char *time = tn_format_time(heap->now_ns);
  if (heap->measure == TN_MEASURE_SNAPSHOT)
    return g_strdup_printf(_("The snapshot at %s"), time);
  return g_strdup_printf(heap->total.samples > 0 ? _("The heap at %s, estimated from a sample")
                                                 : _("The heap at %s"),
                         time);
}

TnChart *tn_heap_layout_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  LayoutChart *self = tn_chart_new(&layout_ops, sizeof *self);
  const TnHeapLayout *heap = tn_heap_layout_from_table(table);
  self->table = tn_table_ref(table);
  self->layout = heap;
  self->title = dup_title(heap);
  self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
  self->pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
  self->stepped_to = TN_NO_ITEM;
  for (TnGeneration i = 0; i < TN_N_HEAP_PARTS; i++) {
    self->first_items[i + 1] = self->first_items[i] + heap->parts[i].objects->len;
    self->n_parts += heap->parts[i].objects->len > 0;
    self->total_bytes += (double)tn_address_map_get_length(heap->parts[i].map);
  }
  TnChart *chart = &self->chart;
  chart->n_items = self->first_items[TN_N_HEAP_PARTS];
  if (chart->n_items == 0)
    chart->empty_message = g_strdup(_("Nothing matches the selection"));
  tn_type_colors_init(&self->colors, heap->names, heap->by_type, NULL);
  chart->legend.heading = g_strdup(_("Types"));
  tn_type_colors_fill_legend(&self->colors, heap->by_type, query->selection, heap->measure,
                             &chart->legend);
  return chart;
}
