/* Documents and lines, by the Portable PDB v1.0 format specification. */
#pragma once

#include "readers/symbols/assembly-file.h"

typedef struct TnPortablePdb TnPortablePdb;

typedef struct {
  guint32 document; /* from 1 */
  guint32 first_line, last_line;
} TnMethodLines;

/* NULL if the bytes are NULL or no portable PDB. */
TnPortablePdb *tn_portable_pdb_new(GBytes *bytes);
void tn_portable_pdb_free(TnPortablePdb *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnPortablePdb, tn_portable_pdb_free)

gboolean tn_portable_pdb_has_id(const TnPortablePdb *self, const guint8 id[TN_PDB_ID_SIZE]);

/* The lines of the method's code in the first document that has any. FALSE if it has none. */
gboolean tn_portable_pdb_find_lines(const TnPortablePdb *self, guint32 token, TnMethodLines *out);

/* These take a document that tn_portable_pdb_find_lines gave. */
char *tn_portable_pdb_dup_path(const TnPortablePdb *self, guint32 document);
/* "sha1:" or "sha256:" and hexadecimal digits; NULL for any other kind. */
char *tn_portable_pdb_dup_checksum(const TnPortablePdb *self, guint32 document);
