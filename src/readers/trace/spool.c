#include "readers/trace/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "system/descriptor.h"

int tn_spool_open(GError **error) {
  g_autofree char *path = NULL;
  int spool = g_file_open_tmp("tenure-spool-XXXXXX", &path, error);
  if (spool >= 0)
    g_unlink(path);
  return spool;
}

gboolean tn_spool_write(int spool, const void *bytes, gsize size, GError **error) {
  return tn_write_all(spool, bytes, size) ||
         tn_fail(error, TN_ERROR_FAILED,
                 _("Cannot write a temporary file in %s: %s; set TMPDIR to another folder"),
                 g_get_tmp_dir(), g_strerror(errno));
}

int tn_spool_source(TnSource *source, GError **error) {
  int spool = tn_spool_open(error);
  const guint8 *bytes;
  gsize length;
  while (spool >= 0 && tn_source_peek(source, 1, &bytes, &length, error) &&
         tn_spool_write(spool, bytes, length, error)) {
    if (length == 0)
      return spool;
    tn_source_consume(source, length);
  }
  if (spool >= 0)
    close(spool);
  return -1;
}

static void close_descriptor(gpointer element) {
  close(*(int *)element);
}

GArray *tn_descriptors_new(void) {
  GArray *descriptors = g_array_new(FALSE, FALSE, sizeof(int));
  g_array_set_clear_func(descriptors, close_descriptor);
  return descriptors;
}

gboolean tn_descriptors_open(GArray *descriptors, const char *path, GError **error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return tn_fail(error, TN_ERROR_FAILED, _("Cannot read %s: %s"), path, g_strerror(errno));
  g_array_append_val(descriptors, descriptor);
  return TRUE;
}

gboolean tn_descriptors_open_source(GArray *descriptors, TnSource *source, GError **error) {
  if (tn_source_get_path(source) != NULL && tn_source_can_seek(source))
    return tn_descriptors_open(descriptors, tn_source_get_path(source), error);
  int spool = tn_spool_source(source, error);
  if (spool >= 0)
    g_array_append_val(descriptors, spool);
  return spool >= 0;
}
