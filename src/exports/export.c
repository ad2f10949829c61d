#include "exports/export.h"

#include <fcntl.h>
#include <gio/gfiledescriptorbased.h>
#include <glib/gi18n.h>

#include "config.h"
#include "util/output-file.h"

#define DECLARE(name) extern const TnExport tn_export_##name;
#define LIST(name) &tn_export_##name,
TN_EACH_EXPORT(DECLARE)

#define BUFFER_BYTES 262144
#define BYTES_BETWEEN_RELEASES (16 << 20)

const TnExport *const *tn_exports_get_all(void) {
  static const TnExport *const exports[] = {TN_EACH_EXPORT(LIST) NULL};
  return exports;
}

const TnExport *tn_export_find(const char *name) {
  const TnExport *const *export = tn_exports_get_all();
  while (*export != NULL && !g_str_equal((*export)->name, name))
    export ++;
  return *export;
}

gboolean tn_export_save(const TnExport *self, const TnQuery *query, const char *path,
                        gboolean replace, GError **error) {
  if (!tn_recording_require(query->recording, self->needs, error))
    return FALSE;
  g_autoptr(TnOutputFile) output = tn_output_file_new(path, replace ? TN_DRAFT_REPLACE : 0, error);
  if (output == NULL)
    return FALSE;
  g_autoptr(GFile) file = g_file_new_for_path(output->path);
  g_autoptr(GFileOutputStream) stream = g_file_append_to(file, 0, query->cancellable, error);
  if (stream == NULL)
    return FALSE;
  g_autoptr(GOutputStream) out =
      g_buffered_output_stream_new_sized(G_OUTPUT_STREAM(stream), BUFFER_BYTES);
  return self->write(query, out, error) && g_output_stream_close(out, query->cancellable, error) &&
         tn_output_file_commit(output, error);
}

/* A long export would fill the page cache with what nobody reads, and fresh pages can cost more
 * than the writing. This starts the latest on their way to the disk, and frees those that are
 * there. */
static void release_pages(GOutputStream *out, gsize last_length) {
  GOutputStream *file =
      G_IS_FILTER_OUTPUT_STREAM(out) ? G_FILTER_OUTPUT_STREAM(out)->base_stream : NULL;
  if (!G_IS_FILE_DESCRIPTOR_BASED(file) || !G_IS_SEEKABLE(out))
    return;
  gsize n_written = g_seekable_tell(G_SEEKABLE(out));
  if (n_written % BYTES_BETWEEN_RELEASES < last_length)
    posix_fadvise(g_file_descriptor_based_get_fd(G_FILE_DESCRIPTOR_BASED(file)), 0, 0,
                  POSIX_FADV_DONTNEED);
}

gboolean tn_export_write(GOutputStream *out, const char *bytes, gsize length,
                         GCancellable *cancellable, GError **error) {
  if (!g_output_stream_write_all(out, bytes, length, NULL, cancellable, error))
    return FALSE;
  release_pages(out, length);
  return TRUE;
}

gboolean tn_export_drain(const TnQuery *query, GString *text, GOutputStream *out, GError **error) {
  gboolean written = tn_export_write(out, text->str, text->len, query->cancellable, error);
  g_string_truncate(text, 0);
  return written;
}

char *tn_export_dup_title(TnRecording *recording, const char *subject, gboolean estimated) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  return g_strconcat(outline->process.name, subject != NULL ? ": " : "",
                     subject != NULL ? subject : "", estimated ? _(" (estimate)") : "",
                     outline->losses[0] != NULL ? _(" (incomplete)") : "", NULL);
}
