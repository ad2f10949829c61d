#include "charts/stacks/flame-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/stacks/label.h"
#include "base/order.h"
#include "charts/base/chart-ops.h"
#include "charts/base/detail.h"

#define MAX_LEGEND_MODULES 6
#define MIN_LABEL_WIDTH 34

/* Items are the table's rows. */
typedef struct {
  double start, width; /* as shares of the whole */
  guint depth;
  TnInk ink;
} Box;

typedef struct {
  TnChart chart;
  TnTable *table;
  int name_column, width_column, kind_column, module_column, change_column;
  Box *boxes;
  guint *by_depth;    /* the rows, each depth from left to right */
  guint *depth_start; /* in `by_depth`, with one more for the end */
  guint n_depths;
  guint trunk_depth; /* how many depths have one box of the full width */
  double row_height;
} Flame;

static const char *get_text(const Flame *self, guint row, int column) {
  return column >= 0 ? tn_table_get_row(self->table, row)[column].text : NULL;
}

static TnLabelKind get_kind(const Flame *self, guint row) {
  const char *name = get_text(self, row, self->kind_column);
  for (TnLabelKind kind = TN_LABEL_OTHER; kind <= TN_LABEL_THREAD; kind++) {
    if (g_strcmp0(name, tn_label_kind_get_name(kind)) == 0)
      return kind;
  }
  return TN_LABEL_OTHER;
}

static const char *get_name(TnChart *chart, gint64 row) {
  return get_text((Flame *)chart, row, ((Flame *)chart)->name_column);
}

static void find_columns(Flame *self) {
  self->name_column = tn_table_find_text_column(self->table);
  self->width_column = tn_table_find_column(self->table, "width");
  self->kind_column = tn_table_find_column(self->table, "kind");
  self->module_column = tn_table_find_column(self->table, "module");
  self->change_column = tn_table_find_column(self->table, "change");
  if (self->width_column < 0)
    self->width_column = tn_table_find_weight_column(self->table);
}

/* Returns the whole weight. */
static double place_boxes(Flame *self) {
  guint n_rows = self->chart.n_items;
  g_autofree double *used = g_new0(double, n_rows);
  double whole = 0;
  self->boxes = g_new0(Box, n_rows);
  for (guint row = 0; row < n_rows; row++) {
    Box *box = &self->boxes[row];
    guint parent = tn_table_get_parent(self->table, row);
    box->width = MAX(tn_table_get_row(self->table, row)[self->width_column].integer, 0);
    if (parent == TN_NO_ROW) {
      box->start = whole;
      whole += box->width;
    } else {
      box->width = fmin(box->width, self->boxes[parent].width - used[parent]);
      box->start = self->boxes[parent].start + used[parent];
      box->depth = self->boxes[parent].depth + 1;
      used[parent] += box->width;
    }
    self->n_depths = MAX(self->n_depths, box->width > 0 ? box->depth + 1 : 0);
  }
  for (guint row = 0; row < n_rows && whole > 0; row++) {
    self->boxes[row].start /= whole;
    self->boxes[row].width /= whole;
  }
  return whole;
}

static int compare_boxes(gconstpointer a, gconstpointer b, gpointer boxes) {
  const Box *one = (const Box *)boxes + *(const guint *)a;
  const Box *other = (const Box *)boxes + *(const guint *)b;
  if (one->depth != other->depth)
    return TN_COMPARE(one->depth, other->depth);
  return TN_COMPARE(one->start, other->start);
}

static void index_depths(Flame *self) {
  guint n_boxes = 0;
  self->by_depth = g_new(guint, self->chart.n_items);
  self->depth_start = g_new0(guint, self->n_depths + 1);
  for (guint row = 0; row < self->chart.n_items; row++) {
    if (self->boxes[row].width > 0)
      self->by_depth[n_boxes++] = row;
  }
  g_qsort_with_data(self->by_depth, n_boxes, sizeof(guint), compare_boxes, self->boxes);
  for (guint i = 0; i < n_boxes; i++)
    self->depth_start[self->boxes[self->by_depth[i]].depth + 1] = i + 1;
  while (self->trunk_depth < self->n_depths &&
         self->boxes[self->by_depth[self->depth_start[self->trunk_depth]]].width > 0.999)
    self->trunk_depth++;
}

typedef struct {
  const char *name;
  double area;
  TnInk ink;
} Module;

static int compare_modules(gconstpointer a, gconstpointer b) {
  return TN_COMPARE((*(Module *const *)b)->area, (*(Module *const *)a)->area);
}

/* The modules that cover most of the picture get a colour each, and types get one together. */
static void color_by_module(Flame *self) {
  static const TnInk inks[MAX_LEGEND_MODULES] = {0, 2, 4, 7, 5, 6};
  const TnInk type_ink = TN_INK_SERIES + 1;
  g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) modules = g_ptr_array_new_with_free_func(g_free);
  g_autofree Module **of_row = g_new0(Module *, self->chart.n_items);
  for (guint row = 0; row < self->chart.n_items; row++) {
    const char *name = get_text(self, row, self->module_column);
    if (name == NULL || self->boxes[row].width == 0)
      continue;
    if ((of_row[row] = g_hash_table_lookup(by_name, name)) == NULL) {
      of_row[row] = g_memdup2(&(Module){name, 0, TN_INK_OTHER}, sizeof(Module));
      g_ptr_array_add(modules, of_row[row]);
      g_hash_table_insert(by_name, (gpointer)name, of_row[row]);
    }
    of_row[row]->area += self->boxes[row].width;
  }
  g_ptr_array_sort(modules, compare_modules);
  for (guint i = 0; i < MIN(modules->len, MAX_LEGEND_MODULES); i++) {
    Module *module = modules->pdata[i];
    module->ink = TN_INK_SERIES + inks[i];
    tn_legend_add(&self->chart.legend, module->ink, module->name, NULL);
  }
  gboolean has_types = FALSE;
  for (guint row = 0; row < self->chart.n_items; row++) {
    TnLabelKind kind = get_kind(self, row);
    has_types |= kind == TN_LABEL_TYPE;
    self->boxes[row].ink = of_row[row] != NULL                              ? of_row[row]->ink
                           : kind == TN_LABEL_TYPE                          ? type_ink
                           : kind == TN_LABEL_FUNCTION && modules->len == 0 ? TN_INK_SERIES
                                                                            : TN_INK_OTHER;
  }
  if (has_types)
    tn_legend_add(&self->chart.legend, type_ink, _("Types"), NULL);
}

static void choose_colors(Flame *self) {
  if (self->change_column >= 0) {
    tn_legend_add(&self->chart.legend, TN_INK_GROWTH, _("Grew"), NULL);
    tn_legend_add(&self->chart.legend, TN_INK_SHRINKAGE, _("Shrank"), NULL);
    tn_legend_add(&self->chart.legend, TN_INK_OTHER, _("Same; width is old plus new"), NULL);
  } else if (self->module_column >= 0) {
    color_by_module(self);
  } else {
    for (guint row = 0; row < self->chart.n_items; row++) {
      const char *name = get_name(&self->chart, row);
      self->boxes[row].ink = name != NULL && name[0] != '[' ? tn_ink_for_name(name) : TN_INK_OTHER;
    }
  }
}

/* The y span is in pixels from the top rows. It opens where the trunk ends. */
static void layout(TnChart *chart) {
  Flame *self = (Flame *)chart;
  gboolean is_first = self->row_height == 0 && !tn_span_is_zoomed(&chart->y);
  self->row_height = chart->line_height + 5;
  tn_span_set_scrolling(&chart->y, self->n_depths * self->row_height, chart->plot.height);
  if (is_first && self->trunk_depth * self->row_height > chart->plot.height / 3)
    tn_span_shift(&chart->y, (self->trunk_depth - 3.0) * self->row_height);
}

static TnRect get_rect(const Flame *self, const Box *box) {
  const TnChart *chart = &self->chart;
  double left = round(fmax(tn_chart_to_x(chart, box->start), chart->plot.x));
  double right =
      round(fmin(tn_chart_to_x(chart, box->start + box->width), chart->plot.x + chart->plot.width));
  double top = tn_chart_to_y(chart, (box->depth + (chart->y_upwards ? 1 : 0)) * self->row_height);
  return (TnRect){left, round(top), right - left - (right - left > 2 ? 1 : 0),
                  self->row_height - 1};
}

/* The place in `by_depth` of the first box that ends after `position`. */
static guint search(const Flame *self, guint depth, double position) {
  const guint *order = self->by_depth;
  return TN_BISECT(i, self->depth_start[depth], self->depth_start[depth + 1],
                   self->boxes[order[i]].start + self->boxes[order[i]].width <= position);
}

static TnColor get_fill(const Flame *self, const TnPalette *palette, guint row) {
  TnColor color = tn_palette_get_ink(palette, self->boxes[row].ink);
  const char *name = get_text(self, row, self->name_column);
  if (self->chart.found != NULL)
    return tn_chart_is_found(&self->chart, row)
               ? palette->accent
               : tn_color_mix(palette->other, palette->background, 0.45);
  if (self->change_column >= 0) {
    double change = tn_table_get_row(self->table, row)[self->change_column].real;
    color = tn_palette_get_ink(palette, change > 0 ? TN_INK_GROWTH : TN_INK_SHRINKAGE);
    return tn_color_mix(tn_color_mix(palette->other, palette->background, 0.35), color,
                        0.65 * sqrt(fabs(change)));
  }
  /* Neighbours of one colour differ a little, by name. */
  double shade = name != NULL ? g_str_hash(name) % 8 * 0.02 : 0;
  return tn_color_mix(color, palette->background, 0.42 + shade);
}

static void draw_box(const Flame *self, const TnPainter *painter, guint row, TnRect rect) {
  const TnChart *chart = &self->chart;
  TnColor fill = get_fill(self, painter->palette, row);
  const char *name = get_text(self, row, self->name_column);
  if (chart->highlight != TN_NO_ITEM && name != NULL &&
      g_strcmp0(name, get_text(self, chart->highlight, self->name_column)) == 0)
    fill = tn_color_mix(fill, painter->palette->text, 0.22);
  tn_paint_rect(painter, rect, fill);
  if (rect.width < MIN_LABEL_WIDTH || name == NULL)
    return;
  TnLabelKind kind = get_kind(self, row);
  g_autofree char *label = tn_label_shorten(kind, name);
  const char *text = label;
  /* Where room is short, the method says more than its class. */
  if (kind == TN_LABEL_FUNCTION && strlen(label) * chart->line_height * 0.42 > rect.width)
    text = tn_label_find_method(label);
  tn_paint_text(painter, text, rect.x + 4, rect.y + rect.height / 2, rect.width - 6, 0,
                tn_color_for_text_on(fill));
}

static void draw(TnChart *chart, const TnPainter *painter) {
  Flame *self = (Flame *)chart;

  tn_paint_push_clip(painter, chart->plot);
  for (guint depth = chart->y.start / self->row_height;
       depth < self->n_depths && depth * self->row_height < chart->y.end; depth++) {
    for (guint i = search(self, depth, chart->x.start); i < self->depth_start[depth + 1]; i++) {
      guint row = self->by_depth[i];
      const Box *box = &self->boxes[row];
      if (box->start >= chart->x.end)
        break;
      /* Of the boxes that share a pixel, one covers its middle. */
      TnRect rect = get_rect(self, box);
      if (rect.width < 1 && !tn_chart_is_found(chart, row)) {
        if (chart->found == NULL)
          i = fmax(i, search(self, depth, tn_chart_from_x(chart, rect.x + 0.5)) - 1.0);
        continue;
      }
      rect.width = fmax(rect.width, 1);
      draw_box(self, painter, row, rect);
    }
  }
  if (chart->highlight != TN_NO_ITEM)
    tn_paint_outline(painter, get_rect(self, &self->boxes[chart->highlight]), 0, 2,
                     painter->palette->text);
  cairo_restore(painter->cr);
}

static gint64 hit(TnChart *chart, double x, double y) {
  Flame *self = (Flame *)chart;
  double position = tn_chart_from_x(chart, x);
  double depth = floor(tn_chart_from_y(chart, y) / self->row_height);
  if (!tn_rect_contains(chart->plot, x, y) || depth < 0 || depth >= self->n_depths)
    return TN_NO_ITEM;
  guint place = search(self, depth, position);
  if (place == self->depth_start[(guint)depth + 1] ||
      self->boxes[self->by_depth[place]].start > position)
    return TN_NO_ITEM;
  return self->by_depth[place];
}

static void describe(TnChart *chart, gint64 row, TnPick *out_pick) {
  Flame *self = (Flame *)chart;
  GString *detail = g_string_new(get_text(self, row, self->module_column));
  for (guint i = 0; i < tn_table_get_n_columns(self->table); i++) {
    const TnColumn *column = tn_table_get_column(self->table, i);
    if ((int)i == self->name_column || column->kind == TN_CELL_ID ||
        (column->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL)) != 0)
      continue;
    tn_detail_add_cell(detail, self->table, row, i);
  }
  const char *name = get_name(chart, row);
  out_pick->title = g_strdup(name != NULL ? name : "");
  GString *copy = g_string_new(NULL);
  g_string_printf(copy, "%s\n%s\n\n", out_pick->title, detail->str);
  for (guint step = row; step != TN_NO_ROW; step = tn_table_get_parent(self->table, step)) {
    name = get_name(chart, step);
    g_string_append_printf(copy, "  %s\n", name != NULL ? name : "");
  }
  out_pick->detail = g_string_free(detail, FALSE);
  out_pick->copy_text = g_string_free(copy, FALSE);
  out_pick->link = tn_table_dup_link(self->table, row);
  if (tn_selection_equal(out_pick->link, tn_table_get_common_link(self->table)))
    g_clear_pointer(&out_pick->link, tn_selection_free);
}

static gboolean locate(TnChart *chart, gint64 row, double *out_x, double *out_y) {
  Flame *self = (Flame *)chart;
  const Box *box = &self->boxes[row];
  if (box->width == 0)
    return FALSE;
  double middle = box->start + box->width / 2;
  double readable_length = box->width * chart->plot.width / 120;
  if (tn_span_get_length(&chart->x) > 30 * readable_length)
    tn_span_show(&chart->x, middle - readable_length / 2, middle + readable_length / 2);
  else if (box->start >= chart->x.end || box->start + box->width <= chart->x.start)
    tn_span_reveal(&chart->x, box->start, box->start + box->width);
  tn_span_reveal(&chart->y, (box->depth - 2.0) * self->row_height,
                 (box->depth + 5.0) * self->row_height);
  *out_x = tn_chart_to_x(
      chart, (fmax(box->start, chart->x.start) + fmin(box->start + box->width, chart->x.end)) / 2);
  *out_y = tn_chart_to_y(chart, (box->depth + 0.5) * self->row_height);
  return TRUE;
}

static void clear(TnChart *chart) {
  Flame *self = (Flame *)chart;
  tn_table_unref(self->table);
  g_free(self->boxes);
  g_free(self->by_depth);
  g_free(self->depth_start);
}

static const TnChartOps ops = {
    .abilities = TN_CHART_ZOOMS_X | TN_CHART_FINDS,
    .layout = layout,
    .draw = draw,
    .hit = hit,
    .describe = describe,
    .locate = locate,
    .get_name = get_name,
    .clear = clear,
};

TnChart *tn_flame_chart_new(const TnQuery *query, TnTable *table, GError **error) {
  Flame *self = tn_chart_new(&ops, sizeof *self);
  self->table = tn_table_ref(table);
  self->chart.n_items = tn_table_get_n_rows(table);
  find_columns(self);
  if (self->width_column < 0 || place_boxes(self) == 0) {
    self->chart.empty_message = g_strdup(_("Nothing matches the selection"));
    return &self->chart;
  }
  index_depths(self);
  choose_colors(self);
  return &self->chart;
}

TnChart *tn_flame_chart_new_rising(const TnQuery *query, TnTable *table, GError **error) {
  TnChart *chart = tn_flame_chart_new(query, table, error);
  chart->y_upwards = TRUE;
  return chart;
}
