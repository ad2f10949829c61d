#include "util/output-file.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "system/descriptor.h"

gboolean tn_output_file_fail(const TnOutputFile *self, const char *cause, GError **error) {
  return tn_fail(error, TN_ERROR_FAILED, _("cannot write %s: %s"), self->final_path, cause);
}

TnOutputFile *tn_output_file_new(const char *final_path, TnDraftFlags flags, GError **error) {
  g_autoptr(TnOutputFile) self = g_new(TnOutputFile, 1);
  TnFailure failure;
  if (tn_draft_open(self, final_path, flags, &failure))
    return g_steal_pointer(&self);
  tn_fail(error, TN_ERROR_FAILED, "%s", failure.message);
  return NULL;
}

gboolean tn_output_file_commit(TnOutputFile *self, GError **error) {
  TnFailure failure;
  return tn_draft_commit(self, &failure) || tn_fail(error, TN_ERROR_FAILED, "%s", failure.message);
}

void tn_output_file_free(TnOutputFile *self) {
  tn_draft_close(self);
  g_free(self);
}

gboolean tn_write_private_file(const char *path, const void *bytes, gsize length, GError **error) {
  g_autoptr(TnOutputFile) self = tn_output_file_new(path, TN_DRAFT_REPLACE, error);
  return self != NULL && (tn_write_all(self->file, bytes, length)
                              ? tn_output_file_commit(self, error)
                              : tn_output_file_fail(self, g_strerror(errno), error));
}
