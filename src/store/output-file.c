#include "store/output-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

gboolean tn_output_file_fail(const TnOutputFile *self, const char *cause, GError **error) {
  return tn_fail(error, TN_ERROR_FAILED, _("cannot write %s: %s"), self->final_path, cause);
}

static gboolean create(TnOutputFile *self, gboolean early, GError **error) {
  gboolean exists = g_file_test(self->final_path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
  if (exists && !g_file_test(self->final_path, G_FILE_TEST_IS_REGULAR))
    return tn_output_file_fail(self, _("it is not an ordinary file"), error);
  if (exists && !self->replace)
    return tn_fail(error, TN_ERROR_FAILED, _("%s exists; choose another name, or pass --force"),
                   self->final_path);

  /* The temporary name ends as the final one does, since some writers go by that. */
  g_autofree char *folder = g_path_get_dirname(self->final_path);
  g_autofree char *name = g_path_get_basename(self->final_path);
  const char *suffix = strrchr(name, '.');
  gboolean in_place = early && !exists;
  g_autofree char *path = in_place ? g_strdup(self->final_path)
                                   : g_strconcat(folder, "/unfinished-XXXXXX", suffix, NULL);
  int file = in_place ? g_open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                      : g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (file < 0)
    return tn_output_file_fail(self, g_strerror(errno), error);
  close(file);
  self->path = g_steal_pointer(&path);
  return TRUE;
}

TnOutputFile *tn_output_file_new(const char *final_path, gboolean replace, gboolean early,
                                 GError **error) {
  g_autoptr(TnOutputFile) self = g_new(TnOutputFile, 1);
  *self = (TnOutputFile){.final_path = g_strdup(final_path), .replace = replace};
  return create(self, early, error) ? g_steal_pointer(&self) : NULL;
}

/* What was made may be a snapshot that cannot be taken again. */
static gboolean fail_as_overtaken(TnOutputFile *self, GError **error) {
  self->keep = TRUE;
  return tn_fail(error, TN_ERROR_FAILED, _("%s has appeared meanwhile, so the result is in %s"),
                 self->final_path, self->path);
}

gboolean tn_output_file_commit(TnOutputFile *self, GError **error) {
  g_autoptr(GFile) from = g_file_new_for_path(self->path);
  g_autoptr(GFile) to = g_file_new_for_path(self->final_path);
  g_autoptr(GError) cause = NULL;
  if (!g_file_equal(from, to) &&
      !g_file_move(from, to, self->replace ? G_FILE_COPY_OVERWRITE : G_FILE_COPY_NONE, NULL, NULL,
                   NULL, &cause))
    return cause->code == G_IO_ERROR_EXISTS ? fail_as_overtaken(self, error)
                                            : tn_output_file_fail(self, cause->message, error);
  g_free(self->path);
  self->path = g_strdup(self->final_path);
  self->keep = TRUE;
  return TRUE;
}

void tn_output_file_free(TnOutputFile *self) {
  if (self->path != NULL && !self->keep)
    g_unlink(self->path);
  g_free(self->path);
  g_free(self->final_path);
  g_free(self);
}

gboolean tn_write_private_file(const char *path, const void *bytes, gsize length, GError **error) {
  return g_file_set_contents_full(
      path, bytes, (gssize)length,
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, error);
}
