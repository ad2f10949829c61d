#include "readers/symbols/symbols.h"

#include "base/path.h"
#include "readers/symbols/portable-pdb.h"
#include "util/bounded-file.h"
#include "util/payload-text.h"

struct TnModuleSymbols {
  TnModel *model;
  GHashTable *builds; /* those that have a PDB, by MVID */
  char *name, *path;
  guint8 version_id[TN_GUID_SIZE];
  TnModuleSymbols *source; /* itself, or the same build as loaded before; NULL until needed */
  TnPortablePdb *pdb;      /* NULL if there is none to use */
  GHashTable *files;       /* from a document to its row of source_files */
};

TnModuleSymbols *tn_module_symbols_new(TnModel *model, GHashTable *builds, const char *name,
                                       const char *path) {
  TnModuleSymbols *self = g_new(TnModuleSymbols, 1);
  *self = (TnModuleSymbols){model, builds, g_strdup(name), g_strdup(path),
                            .files = g_hash_table_new(NULL, NULL)};
  return self;
}

void tn_module_symbols_free(TnModuleSymbols *self) {
  g_clear_pointer(&self->pdb, tn_portable_pdb_free);
  g_hash_table_unref(self->files);
  g_free(self->name);
  g_free(self->path);
  g_free(self);
}

void tn_module_symbols_set_version(TnModuleSymbols *self, const guint8 *bytes, gsize size) {
  if (size == TN_GUID_SIZE)
    memcpy(self->version_id, bytes, size);
}

/* Takes over the bytes. Leaves `gap` alone if there are none. */
static void try_pdb(TnModuleSymbols *self, const TnAssemblyFile *assembly, GBytes *taken,
                    TnSymbolsGap *gap) {
  g_autoptr(GBytes) bytes = taken;
  g_autoptr(TnPortablePdb) pdb = tn_portable_pdb_new(bytes);
  if (pdb != NULL && tn_portable_pdb_has_id(pdb, assembly->pdb_id))
    self->pdb = g_steal_pointer(&pdb);
  else if (bytes != NULL)
    *gap = pdb != NULL ? TN_SYMBOLS_OTHER_PDB : TN_SYMBOLS_UNREADABLE_PDB;
}

/* Returns why there is no PDB, if it finds none. */
static TnSymbolsGap find_pdb(TnModuleSymbols *self) {
  g_auto(TnAssemblyFile) assembly = {0};
  if (!tn_assembly_file_init(&assembly, self->path))
    return TN_SYMBOLS_NO_ASSEMBLY;
  TnSymbolsGap gap = TN_SYMBOLS_NO_PDB;
  if (assembly.pdb_path == NULL)
    return gap;
  g_autofree char *folder = g_path_get_dirname(self->path);
  g_autofree char *beside = g_build_filename(folder, tn_path_find_name(assembly.pdb_path), NULL);
  try_pdb(self, &assembly, tn_assembly_file_dup_embedded_pdb(&assembly), &gap);
  if (self->pdb == NULL)
    try_pdb(self, &assembly, tn_bounded_file_read(beside, TN_MAX_SYMBOL_FILE_SIZE, 0, G_MAXSIZE),
            &gap);
  if (gap == TN_SYMBOLS_NO_PDB && self->pdb == NULL)
    return gap;
  if (tn_assembly_file_has_version(&assembly, self->version_id))
    return gap;
  g_clear_pointer(&self->pdb, tn_portable_pdb_free);
  return TN_SYMBOLS_OTHER_ASSEMBLY;
}

static TnModuleSymbols *find_source(TnModuleSymbols *self) {
  char build[37];
  tn_format_guid(self->version_id, build);
  TnModuleSymbols *earlier = g_hash_table_lookup(self->builds, build);
  if (earlier != NULL)
    return earlier;
  TnSymbolsGap gap = find_pdb(self);
  if (self->pdb != NULL)
    g_hash_table_insert(self->builds, g_strdup(build), self);
  else
    tn_store_write(tn_model_get_store(self->model),
                   "INSERT OR IGNORE INTO symbol_gaps VALUES (?, ?, ?)", "isi",
                   tn_model_get_process(self->model), self->name, gap);
  return self;
}

static gint64 intern_file(TnModuleSymbols *self, guint32 document) {
  gint64 id =
      (gint64)GPOINTER_TO_SIZE(g_hash_table_lookup(self->files, GUINT_TO_POINTER(document)));
  if (id != 0)
    return id;
  g_autofree char *path = tn_portable_pdb_dup_path(self->pdb, document);
  g_autofree char *checksum = tn_portable_pdb_dup_checksum(self->pdb, document);
  id = tn_store_write(tn_model_get_store(self->model),
                      "INSERT INTO source_files VALUES (?, NULL, ?, ?)", "iss",
                      tn_model_get_process(self->model), path, checksum);
  g_hash_table_insert(self->files, GUINT_TO_POINTER(document), GSIZE_TO_POINTER(id));
  return id;
}

void tn_module_symbols_add_method(TnModuleSymbols *self, guint32 token, TnFunctionId function) {
  TnStoreWriter *store = tn_model_get_store(self->model);
  guint process = tn_model_get_process(self->model);
  if (self->source == NULL)
    self->source = find_source(self);
  self = self->source;
  TnMethodLines lines;
  if (self->pdb != NULL && tn_portable_pdb_find_lines(self->pdb, token, &lines))
    tn_store_write(store, "INSERT OR IGNORE INTO function_lines VALUES (?, ?, ?, ?, ?)", "iilii",
                   process, function, intern_file(self, lines.document), lines.first_line,
                   lines.last_line);
}
