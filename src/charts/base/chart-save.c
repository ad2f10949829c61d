#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib/gi18n.h>

#include "charts/base/chart-ops.h"
#include "util/output-file.h"

#define MAX_SIDE 16384

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned length) {
  g_byte_array_append(bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *new_surface(const char *path, int width, int height, GByteArray *bytes) {
  g_autofree char *name = g_ascii_strdown(path, -1);
  if (g_str_has_suffix(name, ".png"))
    return cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
  if (g_str_has_suffix(name, ".pdf"))
    return cairo_pdf_surface_create_for_stream(append, bytes, width, height);
  if (!g_str_has_suffix(name, ".svg"))
    return NULL;
  cairo_surface_t *surface = cairo_svg_surface_create_for_stream(append, bytes, width, height);
  cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
  return surface;
}

/* Leaves the chart at the size that it had. */
static void draw_on(TnChart *self, cairo_surface_t *surface, int width, int height,
                    const TnPalette *palette) {
  double shown_width = self->width;
  double shown_height = self->height;
  cairo_t *cr = cairo_create(surface);
  tn_chart_set_size(self, width, height);
  tn_chart_draw(self, cr, palette);
  tn_chart_set_size(self, shown_width, shown_height);
  cairo_destroy(cr);
}

cairo_surface_t *tn_chart_record(TnChart *self, int width, int height, const TnPalette *palette) {
  cairo_surface_t *recorded = cairo_recording_surface_create(
      CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, width, height});
  draw_on(self, recorded, width, height, palette);
  return recorded;
}

gboolean tn_chart_save_recorded(cairo_surface_t *recorded, const char *path, GError **error) {
  cairo_rectangle_t extents = {0};
  cairo_recording_surface_get_extents(recorded, &extents);
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  cairo_surface_t *surface = new_surface(path, (int)extents.width, (int)extents.height, bytes);
  if (surface == NULL) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_FILENAME,
                _("%s: a picture's name must end in .svg, .png or .pdf"), path);
    return FALSE;
  }

  cairo_t *cr = cairo_create(surface);
  cairo_set_source_surface(cr, recorded, 0, 0);
  cairo_paint(cr);
  cairo_status_t status = cairo_status(cr);
  cairo_destroy(cr);
  if (status == CAIRO_STATUS_SUCCESS && cairo_surface_get_type(surface) == CAIRO_SURFACE_TYPE_IMAGE)
    status = cairo_surface_write_to_png_stream(surface, append, bytes);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status(surface);
  cairo_surface_destroy(surface);

  if (status != CAIRO_STATUS_SUCCESS) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("Cannot draw %s: %s"), path,
                cairo_status_to_string(status));
    return FALSE;
  }
  return tn_write_private_file(path, bytes->data, bytes->len, error);
}

gboolean tn_chart_save(TnChart *self, const char *path, int width, int height,
                       const TnPalette *palette, GError **error) {
  if (MIN(width, height) < 1 || MAX(width, height) > MAX_SIDE) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("A picture's width and height must be from 1 to %d"), MAX_SIDE);
    return FALSE;
  }
  cairo_surface_t *recorded = tn_chart_record(self, width, height, palette);
  gboolean saved = tn_chart_save_recorded(recorded, path, error);
  cairo_surface_destroy(recorded);
  return saved;
}

GByteArray *tn_chart_dup_png(TnChart *self, int width, int height, int scale,
                             const TnPalette *palette) {
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * scale, height * scale);
  cairo_surface_set_device_scale(surface, scale, scale);
  draw_on(self, surface, width, height, palette);
  GByteArray *png = g_byte_array_new();
  cairo_surface_write_to_png_stream(surface, append, png);
  cairo_surface_destroy(surface);
  return png;
}
