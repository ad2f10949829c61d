#include "analysis/source/source-index.h"

#include <glib/gi18n.h>

#include "base/path.h"

#define MAX_EXPLAINED_MODULES 3

static const char *keep_text(TnSourceIndex *self, sqlite3_stmt *row, int column) {
  g_autofree char *valid = tn_row_dup_text(row, column, NULL);
  return valid != NULL ? g_string_chunk_insert_const(self->texts, valid) : NULL;
}

typedef struct {
  TnSourceIndex *index;
  const TnNames *names;
} Load;

static gboolean add_place(sqlite3_stmt *row, gpointer data, GError **error) {
  const Load *load = data;
  guint64 function = sqlite3_column_int64(row, 0);
  int first_line = sqlite3_column_int(row, 3);
  TnSourcePlace place = {NULL, keep_text(load->index, row, 1), keep_text(load->index, row, 2),
                         first_line, MAX(first_line, sqlite3_column_int(row, 4))};
  /* A recording that is under way may have grown since its names were read. */
  if (function < load->names->n_functions && place.path != NULL && first_line > 0) {
    place.function =
        g_string_chunk_insert_const(load->index->texts, load->names->functions[function].name);
    g_array_append_val(load->index->places, place);
  }
  return TRUE;
}

static gboolean add_gap(sqlite3_stmt *row, gpointer data, GError **error) {
  TnSourceIndex *self = data;
  const char *module = keep_text(self, row, 0);
  if (module != NULL)
    g_hash_table_insert(self->gaps_by_module, (char *)module,
                        GINT_TO_POINTER(sqlite3_column_int(row, 1)));
  return TRUE;
}

void tn_source_index_free(TnSourceIndex *self) {
  g_array_unref(self->places);
  g_hash_table_unref(self->first_by_function);
  g_hash_table_unref(self->gaps_by_module);
  g_string_chunk_free(self->texts);
  g_free(self);
}

TnSourceIndex *tn_source_index_new(const TnQuery *query, GError **error) {
  TnRecording *recording = query->recording;
  GCancellable *cancellable = query->cancellable;
  g_autoptr(TnSourceIndex) self = g_new(TnSourceIndex, 1);
  *self = (TnSourceIndex){g_array_new(FALSE, FALSE, sizeof(TnSourcePlace)),
                          g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new(g_str_hash, g_str_equal), g_string_chunk_new(4096)};
  Load load = {self, tn_recording_get_names(recording, error)};
  if (load.names == NULL ||
      !tn_recording_select(recording, add_place, &load, cancellable, error,
                           "SELECT function, path, checksum, first_line, last_line"
                           " FROM function_lines AS l JOIN source_files AS f ON f.id = l.file"
                           " WHERE l.process = ?1 ORDER BY path, first_line, last_line DESC",
                           "") ||
      !tn_recording_select(recording, add_gap, self, cancellable, error,
                           "SELECT module, reason FROM symbol_gaps WHERE process = ?1", ""))
    return NULL;
  for (guint i = self->places->len; i > 0; i--) {
    TnSourcePlace *place = &g_array_index(self->places, TnSourcePlace, i - 1);
    g_hash_table_insert(self->first_by_function, (char *)place->function, place);
  }
  return g_steal_pointer(&self);
}

const TnSourcePlace *tn_source_index_find(const TnSourceIndex *self, const char *function) {
  return function != NULL ? g_hash_table_lookup(self->first_by_function, function) : NULL;
}

static const char *describe_gap(TnSymbolsGap gap) {
  switch (gap) {
  case TN_SYMBOLS_NO_ASSEMBLY:
    return _("its file could not be read when this was recorded");
  case TN_SYMBOLS_OTHER_ASSEMBLY:
    return _("its file was replaced by another build");
  case TN_SYMBOLS_OTHER_PDB:
    return _("the PDB beside it is of another build");
  case TN_SYMBOLS_UNREADABLE_PDB:
    return _("its PDB is damaged, or is not a portable one");
  default:
    return _("it had no PDB, embedded or beside it");
  }
}

void tn_source_index_explain(TnSourceIndex *self, const char *module, TnTable *table) {
  gpointer gap = NULL;
  if (module != NULL && self->n_explained < MAX_EXPLAINED_MODULES &&
      g_hash_table_steal_extended(self->gaps_by_module, module, NULL, &gap)) {
    self->n_explained++;
    tn_table_add_note(table, _("%1$s has no line numbers: %2$s."), module,
                      describe_gap(GPOINTER_TO_INT(gap)));
  }
}

void tn_source_index_append_columns(const TnSourceIndex *self, gboolean for_people,
                                    GArray *columns) {
  const TnColumn all[TN_N_PLACE_COLUMNS] = {
      {"place", N_("Source"), TN_CELL_TEXT,
       TN_COLUMN_DERIVED | TN_COLUMN_SPARSE | (for_people ? 0 : TN_COLUMN_HIDDEN)},
      {"file", N_("File"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
      {"line", N_("Line"), TN_CELL_ID, TN_COLUMN_DETAIL},
  };
  if (self->places->len > 0)
    g_array_append_vals(columns, all, G_N_ELEMENTS(all));
}

char *tn_source_index_fill_cells(const TnSourceIndex *self, const char *function, TnCell *cells) {
  const TnSourcePlace *place = tn_source_index_find(self, function);
  char *both = place != NULL
                   ? g_strdup_printf("%s:%u", tn_path_find_name(place->path), place->first_line)
                   : NULL;
  cells[0].text = both;
  cells[1].text = place != NULL ? place->path : NULL;
  cells[2].integer = place != NULL ? place->first_line : TN_UNKNOWN;
  return both;
}
