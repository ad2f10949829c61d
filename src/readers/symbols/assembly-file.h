/* What an assembly's file says of its PDB: the PE format, and .NET's addendum to its debug
 * directory. Only the parts that are asked for are read. */
#pragma once

#include "readers/symbols/metadata.h"

#define TN_PDB_ID_SIZE 20
#define TN_MAX_SYMBOL_FILE_SIZE (512 << 20)

typedef struct {
  guint32 offset, size;
} TnFileSpan;

typedef struct {
  const char *path; /* borrowed */
  TnFileSpan metadata, embedded_pdb;
  char *pdb_path; /* where the compiler wrote it; NULL if it wrote none */
  gboolean pdb_is_portable;
  guint8 pdb_id[TN_PDB_ID_SIZE];
} TnAssemblyFile;

gboolean tn_assembly_file_init(TnAssemblyFile *self, const char *path);
void tn_assembly_file_clear(TnAssemblyFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnAssemblyFile, tn_assembly_file_clear)

/* Whether it is the build that has this MVID. */
gboolean tn_assembly_file_has_version(const TnAssemblyFile *self, const guint8 *version_id);
/* NULL if it has none, or that is damaged. */
GBytes *tn_assembly_file_dup_embedded_pdb(const TnAssemblyFile *self);
