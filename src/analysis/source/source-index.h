/* Where the functions of a recording stand in their source. */
#pragma once

#include "analysis/table.h"

typedef struct {
  const char *function;
  const char *path;     /* as the compiler wrote it */
  const char *checksum; /* NULL if unknown */
  guint first_line, last_line;
} TnSourcePlace;

typedef struct {
  GArray *places; /* by path, then first line */

  /* Private. */
  GHashTable *first_by_function, *gaps_by_module;
  GStringChunk *texts;
  guint n_explained;
} TnSourceIndex;

TnSourceIndex *tn_source_index_new(const TnQuery *query, GError **error);
void tn_source_index_free(TnSourceIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSourceIndex, tn_source_index_free)

/* The first of its overloads; NULL if it has no lines. */
const TnSourcePlace *tn_source_index_find(const TnSourceIndex *self, const char *function);

/* Notes why a module has no lines, once, and only for the first few. `module` may be NULL. */
void tn_source_index_explain(TnSourceIndex *self, const char *module, TnTable *table);

/* Columns for a function's place: "file" and "line", and both together for people. A recording
 * without any lines has none. */
#define TN_N_PLACE_COLUMNS 3
void tn_source_index_append_columns(const TnSourceIndex *self, gboolean for_people,
                                    GArray *columns);
/* `function` may be NULL. Returns text that the cells use, to be freed afterwards. */
char *tn_source_index_fill_cells(const TnSourceIndex *self, const char *function, TnCell *cells);
