#include "charts/base/legend.h"

#include <math.h>

#include "analysis/units.h"

#define SWATCH 10
#define PADDING 6
#define LABEL_OFFSET (PADDING + SWATCH + 6)
#define GAP 10

static void clear_entry(gpointer data) {
  TnLegendEntry *entry = data;
  g_free(entry->label);
  g_free(entry->value);
  tn_pick_clear(&entry->pick);
}

static TnLegendEntry *get_entry(const TnLegend *self, guint index) {
  return &g_array_index(self->entries, TnLegendEntry, index);
}

void tn_legend_init(TnLegend *self) {
  *self = (TnLegend){.entries = g_array_new(FALSE, FALSE, sizeof(TnLegendEntry))};
  g_array_set_clear_func(self->entries, clear_entry);
}

void tn_legend_clear(TnLegend *self) {
  g_array_unref(self->entries);
  g_free(self->heading);
}

TnLegendEntry *tn_legend_add(TnLegend *self, TnInk ink, const char *label, const char *value) {
  TnLegendEntry entry = {
      .ink = ink, .label = g_strdup(label), .value = g_strdup(value), .share = NAN};
  g_array_append_val(self->entries, entry);
  return get_entry(self, self->entries->len - 1);
}

static TnRect layout_column(TnLegend *self, double line, TnRect bounds) {
  double width = round(CLAMP(bounds.width * 0.3, 16 * line, 24 * line));
  self->column = (TnRect){bounds.x + bounds.width - width, bounds.y, width, bounds.height};
  double height = CLAMP(floor(bounds.height / (self->entries->len + 1)), line, line + 8);
  for (guint i = 0; i < self->entries->len; i++) {
    double top = height * (i + 1);
    gboolean fits = top + height <= bounds.height;
    get_entry(self, i)->rect = (TnRect){self->column.x, bounds.y + top, fits ? width : 0, height};
  }
  return tn_rect_inset(bounds, 0, width + 2 * GAP, 0, 0);
}

static TnRect layout_rows(TnLegend *self, TnFont *font, TnRect bounds) {
  double line = tn_font_get_line_height(font);
  double height = line + 6;
  double x = 0;
  int row = 0;
  /* In a short chart, the data needs the room more. */
  int max_rows = (int)fmin(bounds.height / (9 * line), 2);
  for (guint i = 0; i < self->entries->len; i++) {
    TnLegendEntry *entry = get_entry(self, i);
    double width = LABEL_OFFSET + fmin(tn_font_measure(font, entry->label, 0), 12 * line) + PADDING;
    if (entry->value != NULL && self->heading == NULL)
      width += GAP + tn_font_measure(font, entry->value, 0);
    if (x > 0 && x + width > bounds.width) {
      x = 0;
      row++;
    }
    entry->rect =
        (TnRect){bounds.x + x, bounds.y + row * height, row < max_rows ? width : 0, height};
    x += width + 2;
  }
  return tn_rect_inset(bounds, max_rows > 0 ? MIN(row + 1, max_rows) * height + 4 : 0, 0, 0, 0);
}

TnRect tn_legend_layout(TnLegend *self, TnFont *font, TnRect bounds) {
  double line = tn_font_get_line_height(font);
  self->column = (TnRect){0};
  if (self->entries->len == 0)
    return bounds;
  if (self->heading != NULL && bounds.width >= 40 * line && bounds.height >= 8 * line)
    return layout_column(self, line, bounds);
  return layout_rows(self, font, bounds);
}

void tn_legend_draw(const TnLegend *self, const TnPainter *painter, int hot_entry) {
  const TnPalette *palette = painter->palette;
  gboolean in_column = self->column.width > 0;
  if (in_column)
    tn_paint_text(painter, self->heading, self->column.x + PADDING,
                  self->column.y + tn_font_get_line_height(painter->font) / 2,
                  self->column.width - PADDING, TN_TEXT_BOLD, palette->text);

  for (guint i = 0; i < self->entries->len; i++) {
    const TnLegendEntry *entry = get_entry(self, i);
    TnRect rect = entry->rect;
    if (rect.width == 0)
      continue;
    if ((int)i == hot_entry)
      tn_paint_rounded_rect(painter, rect, 6, tn_color_with_alpha(palette->text, 0.08));
    double middle = rect.y + rect.height / 2;
    TnRect swatch = {round(rect.x + PADDING), round(middle - SWATCH / 2.0), SWATCH, SWATCH};
    tn_paint_rounded_rect(painter, swatch, 3, tn_palette_get_ink(palette, entry->ink));
    double room = rect.width - LABEL_OFFSET - PADDING;
    if (in_column && !isnan(entry->share)) {
      g_autofree char *share = tn_format_share(entry->share);
      tn_paint_text(painter, share, rect.x + LABEL_OFFSET + room, middle, room, TN_TEXT_RIGHT,
                    palette->dim_text);
      room -= 3.3 * tn_font_get_line_height(painter->font);
    }
    if (entry->value != NULL && (in_column || self->heading == NULL))
      room -= GAP + tn_paint_text(painter, entry->value, rect.x + LABEL_OFFSET + room, middle, room,
                                  TN_TEXT_RIGHT, palette->dim_text);
    tn_paint_text(painter, entry->label, rect.x + LABEL_OFFSET, middle, room + 1,
                  TN_TEXT_CUT_MIDDLE, palette->text);
  }
}

int tn_legend_hit(const TnLegend *self, double x, double y) {
  for (guint i = 0; i < self->entries->len; i++) {
    if (get_entry(self, i)->pick.title != NULL && tn_rect_contains(get_entry(self, i)->rect, x, y))
      return (int)i;
  }
  return -1;
}
