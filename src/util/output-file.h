/* A file that appears under its name whole or not at all, and that only its owner can read. */
#pragma once

#include "system/draft.h"
#include "util/error.h"

/* Its `path` is an empty file, to be written. */
typedef TnDraft TnOutputFile;

TnOutputFile *tn_output_file_new(const char *final_path, TnDraftFlags flags, GError **error);
gboolean tn_output_file_commit(TnOutputFile *self, GError **error);
gboolean tn_output_file_fail(const TnOutputFile *self, const char *cause, GError **error);
void tn_output_file_free(TnOutputFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnOutputFile, tn_output_file_free)

/* The same for contents that are at hand. It replaces an existing file. */
gboolean tn_write_private_file(const char *path, const void *bytes, gsize length, GError **error);
