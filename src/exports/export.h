/* A recording in another tool's format: `tenure export NAME`. */
#pragma once

#include "analysis/selection.h"

typedef struct {
  const char *name;
  const char *title;  /* translatable */
  const char *suffix; /* ".log" */
  TnContents needs;   /* any of these, or 0 */
  gboolean (*write)(const TnQuery *query, GOutputStream *out, GError **error);
} TnExport;

/* NULL-terminated. */
const TnExport *const *tn_exports_get_all(void);
const TnExport *tn_export_find(const char *name);

/* The file appears whole or not at all. An existing one is an error unless `replace`. */
gboolean tn_export_save(const TnExport *self, const TnQuery *query, const char *path,
                        gboolean replace, GError **error);

/* For the formats' own use. */

gboolean tn_export_write(GOutputStream *out, const char *bytes, gsize length,
                         GCancellable *cancellable, GError **error);
/* Writes `text` and empties it. */
gboolean tn_export_drain(const TnQuery *query, GString *text, GOutputStream *out, GError **error);
/* The program's name and `subject`, which may be NULL, marked if estimated or incomplete. */
char *tn_export_dup_title(TnRecording *recording, const char *subject, gboolean estimated);
