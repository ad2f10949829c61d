#include <glib/gi18n.h>
#include <math.h>

#include "analysis/units.h"
#include "charts/base/detail.h"
#include "charts/population/heap-rows.h"
#include "charts/population/population-charts.h"

static TnGeneration get_generation(const TnHeapRows *self, gint64 item) {
  TnGeneration generation = 0;
  while (item >= self->first_items[generation + 1])
    generation++;
  return generation;
}

static TnRect get_piece_rect(const TnHeapRows *self, const TnHeapRow *row, guint index) {
  const TnHeapPiece *piece = &g_array_index(self->pieces, TnHeapPiece, index);
  int width = piece->right - piece->left;
  return (TnRect){self->chart.plot.x + piece->left, row->y,
                  width - (width > 2 * TN_MIN_PIECE_WIDTH), self->pitch - 2};
}

static TnColor get_series_color(const TnHeapRows *self, const TnPalette *palette, int series) {
  TnColor color = tn_palette_get_ink(palette, self->colors.inks[series]);
  int hot = self->chart.hot_legend_entry;
  return hot >= 0 && hot != series ? tn_color_mix(color, palette->background, 0.85) : color;
}

static void fill_pieces(const TnHeapRows *self, const TnPainter *painter, const TnHeapRow *row) {
  for (guint series = 0; series < self->colors.n_series; series++) {
    for (guint i = row->first_piece; i < row->end_piece; i++) {
      if (g_array_index(self->pieces, TnHeapPiece, i).series != series)
        continue;
      TnRect rect = get_piece_rect(self, row, i);
      cairo_rectangle(painter->cr, rect.x, rect.y, rect.width, rect.height);
    }
    tn_paint_set_color(painter, get_series_color(self, painter->palette, series));
    cairo_fill(painter->cr);
  }
}

static void draw_row(const TnHeapRows *self, const TnPainter *painter, const TnHeapRow *row) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  const TnHeapPart *part = &self->layout->parts[row->generation];
  double middle = row->y + (self->pitch - 2) / 2;
  if (row->offset / self->row_bytes % 3 == 0) {
    g_autofree char *address = tn_format_address(tn_heap_rows_get_address(self, row, 0));
    tn_paint_text(painter, address, chart->area.x, middle, G_MAXDOUBLE, 0, palette->dim_text);
  }
  tn_paint_rect(painter,
                (TnRect){chart->plot.x, row->y, tn_heap_rows_get_width(self, row), self->pitch - 2},
                tn_color_mix(palette->grid, palette->background, 0.5));
  fill_pieces(self, painter, row);
  for (guint i = row->first_piece; i < row->end_piece; i++) {
    const TnHeapPiece *piece = &g_array_index(self->pieces, TnHeapPiece, i);
    TnRect rect = get_piece_rect(self, row, i);
    if (rect.width > 4 * chart->line_height) {
      g_autofree char *name = tn_shorten_type_name(
          self->layout->names
              ->types[tn_heap_rows_get_type(self, tn_heap_part_get_object(part, piece->object))]
              .name);
      tn_paint_text(painter, name, rect.x + 4, middle, rect.width - 8, 0,
                    tn_color_for_text_on(get_series_color(self, palette, piece->series)));
    }
    if (self->first_items[row->generation] + piece->object == chart->highlight)
      tn_paint_outline(painter, tn_rect_inset(rect, -1, -1, -1, -1), 1, 2, palette->text);
  }
}

/* A heading stays in view while its generation does. */
static void draw_heading(const TnHeapRows *self, const TnPainter *painter,
                         TnGeneration generation) {
  const TnChart *chart = &self->chart;
  const TnWeight *total = &self->layout->parts[generation].total;
  double top = tn_heap_rows_to_y(self, self->tops[generation]);
  double bottom = top + tn_heap_rows_count(self, generation, (double)self->row_bytes) * self->pitch;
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
  TnHeapRows *self = (TnHeapRows *)chart;
  g_autofree char *row_bytes = tn_format_bytes((gint64)self->row_bytes);
  g_autofree char *scale = g_strdup_printf(_("%s a row"), row_bytes);
  double middle = chart->area.y + chart->line_height / 2;
  double width = tn_paint_text(painter, scale, chart->area.x + chart->area.width, middle,
                               chart->area.width, TN_TEXT_RIGHT, painter->palette->dim_text);
  tn_paint_text(painter, self->title, chart->area.x, middle, chart->area.width - width - 12,
                TN_TEXT_BOLD, painter->palette->text);
  tn_paint_push_clip(painter, (TnRect){0, chart->plot.y, chart->width, chart->plot.height});
  for (guint i = 0; i < self->rows->len; i++)
    draw_row(self, painter, &g_array_index(self->rows, TnHeapRow, i));
  for (TnGeneration generation = 0; generation < TN_N_HEAP_PARTS; generation++) {
    if (self->layout->parts[generation].objects->len > 0)
      draw_heading(self, painter, generation);
  }
  cairo_restore(painter->cr);
}

/* The last row that starts at or above `y`, or else the first; NULL if none shows. */
static const TnHeapRow *find_row(const TnHeapRows *self, double y) {
  const TnHeapRow *found = NULL;
  for (guint i = 0;
       i < self->rows->len && (i == 0 || g_array_index(self->rows, TnHeapRow, i).y <= y); i++)
    found = &g_array_index(self->rows, TnHeapRow, i);
  return found;
}

static void get_point(const TnHeapRows *self, gint64 item, double *out_x, double *out_picture_y) {
  TnGeneration generation = get_generation(self, item);
  const TnHeapPart *part = &self->layout->parts[generation];
  guint64 offset = tn_address_map_to_offset(
      part->map, tn_heap_part_get_object(part, item - self->first_items[generation])->address);
  guint64 row = offset / self->row_bytes;
  *out_x = self->chart.plot.x +
           (double)(offset % self->row_bytes) / tn_heap_rows_get_bytes_per_pixel(self);
  *out_picture_y = self->tops[generation] + ((double)row + 0.4) * self->pitch;
}

static gint64 hit(TnChart *chart, double x, double y) {
  TnHeapRows *self = (TnHeapRows *)chart;
  if (self->stepped_to != TN_NO_ITEM) {
    double stepped_x = 0;
    double stepped_y = 0;
    get_point(self, self->stepped_to, &stepped_x, &stepped_y);
    if (x == stepped_x && y == tn_heap_rows_to_y(self, stepped_y))
      return self->stepped_to;
  }
  const TnHeapRow *row = find_row(self, y);
  if (row == NULL || y < row->y || y >= row->y + self->pitch ||
      !tn_rect_contains(chart->plot, x, y))
    return TN_NO_ITEM;
  for (guint i = row->first_piece; i < row->end_piece; i++) {
    const TnHeapPiece *piece = &g_array_index(self->pieces, TnHeapPiece, i);
    if (x >= chart->plot.x + piece->left && x < chart->plot.x + piece->right)
      return self->first_items[row->generation] + piece->object;
  }
  return TN_NO_ITEM;
}

static gboolean locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  TnHeapRows *self = (TnHeapRows *)chart;
  double y = 0;
  get_point(self, item, out_x, &y);
  tn_span_reveal(&chart->y, (y - self->pitch - self->heading_height) / self->picture_height,
                 (y + self->pitch) / self->picture_height);
  *out_y = tn_heap_rows_to_y(self, y);
  self->stepped_to = item;
  return TRUE;
}

/* Goes by the pieces that show and, past them, by objects. */
static gint64 step(TnChart *chart, gint64 item, int step) {
  TnHeapRows *self = (TnHeapRows *)chart;
  g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(gint64));
  gint64 position = -1;
  for (guint i = 0; i < self->rows->len; i++) {
    const TnHeapRow *row = &g_array_index(self->rows, TnHeapRow, i);
    for (guint j = row->first_piece; j < row->end_piece; j++) {
      gint64 other =
          self->first_items[row->generation] + g_array_index(self->pieces, TnHeapPiece, j).object;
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

static TnSelection *new_link(const TnHeapRows *self, guint64 start, guint64 end) {
  TnSelection *link = tn_selection_new();
  tn_selection_set(link, TN_FACET_MEASURE, self->layout->measure);
  tn_selection_set(link, TN_FACET_MIN_ADDRESS, (gint64)start);
  tn_selection_set(link, TN_FACET_MAX_ADDRESS, (gint64)end);
  return link;
}

static void describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  TnHeapRows *self = (TnHeapRows *)chart;
  const TnHeapLayout *heap = self->layout;
  TnGeneration generation = get_generation(self, item);
  const TnHeapPart *part = &heap->parts[generation];
  guint index = item - self->first_items[generation];
  const TnLaidObject *object = tn_heap_part_get_object(part, index);
  GString *detail = g_string_new(NULL);
  tn_detail_add_object(detail, heap->names, object->site, object->address, generation,
                       tn_heap_layout_get_age_ns(heap, object));
  if (part->weights != NULL)
    tn_detail_add(detail, _("A sample that stands for"),
                  tn_format_bytes((gint64)tn_heap_layout_get_extent(heap, part, index)));
  out_pick->title = g_strdup(heap->names->types[tn_heap_rows_get_type(self, object)].name);
  out_pick->detail = g_string_free(detail, FALSE);
  out_pick->link = new_link(self, object->address, object->address + 1);
  if (heap->measure == TN_MEASURE_SNAPSHOT)
    tn_selection_set(out_pick->link, TN_FACET_OBJECT, (gint64)object->address);
}

/* A drag stays in the generation where it began. Over several rows, it takes them whole. */
static TnSelection *drag(TnChart *chart, double x0, double y0, double x1, double y1, TnRect *band) {
  TnHeapRows *self = (TnHeapRows *)chart;
  const TnHeapRow *anchor = find_row(self, y0);
  const TnHeapRow *other = find_row(self, y1);
  if (anchor == NULL)
    return NULL;
  while (other->generation != anchor->generation)
    other += other < anchor ? 1 : -1;
  const TnHeapRow *first = MIN(anchor, other);
  const TnHeapRow *last = MAX(anchor, other);
  if (first != last) {
    band->x = chart->plot.x;
    band->width = chart->plot.width;
  }
  band->y = fmax(first->y - 1, chart->plot.y);
  band->height = last->y + self->pitch - 1 - band->y;
  guint64 start = tn_heap_rows_get_address(self, first, band->x - chart->plot.x);
  guint64 end = tn_heap_rows_get_address(self, last, band->x + band->width - chart->plot.x);
  if (start >= end)
    return NULL;
  TnSelection *link = new_link(self, start, end);
  tn_selection_set(link, TN_FACET_GENERATION, anchor->generation);
  return link;
}

static void clear(TnChart *chart) {
  TnHeapRows *self = (TnHeapRows *)chart;
  g_array_unref(self->rows);
  g_array_unref(self->pieces);
  g_free(self->title);
  tn_type_colors_clear(&self->colors);
  tn_table_unref(self->table);
}

static const TnChartOps layout_ops = {
    .abilities = TN_CHART_ZOOMS_Y | TN_CHART_SELECTS_RANGE,
    .layout = tn_heap_rows_lay_out,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = locate,
    .step = step,
    .drag = drag,
    .clear = clear,
};

static char *dup_title(const TnHeapLayout *heap, const TnQuery *query) {
  g_autofree char *time = tn_format_time(heap->now_ns);
  if (heap->measure == TN_MEASURE_SNAPSHOT)
    return g_strdup_printf(_("Snapshot %u"), tn_query_get_snapshot(query, NULL)->number);
  return g_strdup_printf(heap->total.samples > 0 ? _("The heap at %s, estimated from a sample")
                                                 : _("The heap at %s"),
                         time);
}

TnChart *tn_heap_layout_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  TnHeapRows *self = tn_chart_new(&layout_ops, sizeof *self);
  const TnHeapLayout *heap = tn_heap_layout_from_table(table);
  self->table = tn_table_ref(table);
  self->layout = heap;
  self->title = dup_title(heap, query);
  self->rows = g_array_new(FALSE, FALSE, sizeof(TnHeapRow));
  self->pieces = g_array_new(FALSE, FALSE, sizeof(TnHeapPiece));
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
