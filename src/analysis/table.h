/* The answer of an analysis. The command line prints it, the window lists it, and charts draw it,
 * so a figure is worked out once. */
#pragma once

#include "analysis/selection.h"

typedef struct TnTable TnTable;

typedef enum {
  TN_CELL_TEXT,
  TN_CELL_ID, /* an integer shown without grouping */
  TN_CELL_COUNT,
  TN_CELL_BYTES,
  TN_CELL_TIME, /* held in nanoseconds; milliseconds in CSV and JSON */
  TN_CELL_ADDRESS,
  TN_CELL_BOOLEAN,
  TN_CELL_GENERATION,
  TN_CELL_STACK,   /* a TnStackId, shown as its functions, innermost first */
  TN_CELL_REAL,    /* `real`; NAN if unknown */
  TN_CELL_SHARE,   /* `real` from 0 to 1, shown as a percentage */
  TN_CELL_TEXTS,   /* `texts` */
  TN_CELL_TABLE,   /* `table`: in JSON a list of its rows, or of its values if it has one column */
  TN_CELL_DYNAMIC, /* `text`, which JSON gives as a number if it is one */
} TnCellKind;

/* Unknown is TN_UNKNOWN, NAN or NULL. */
typedef union {
  gint64 integer;
  double real;
  const char *text;
  const char *const *texts; /* NULL-terminated */
  TnTable *table;
} TnCell;

gboolean tn_cell_is_unknown(TnCell cell, TnCellKind kind);

typedef enum {
  TN_COLUMN_HIDDEN = 1 << 0,   /* only for links and charts */
  TN_COLUMN_DETAIL = 1 << 1,   /* in CSV and JSON, but not in tables for people */
  TN_COLUMN_SIGNED = 1 << 2,   /* a difference, shown with its sign */
  TN_COLUMN_WEIGHT = 1 << 3,   /* the table's main figure, which the window draws as a bar */
  TN_COLUMN_ESTIMATE = 1 << 4, /* marked "~" when the table is an estimate */
  TN_COLUMN_DERIVED =
      1 << 5, /* a help to people that follows from other cells: not in CSV or JSON */
  TN_COLUMN_SPARSE = 1 << 6,    /* most rows have nothing to say here, so unknown is left blank */
  TN_COLUMN_CODE = 1 << 7,      /* a line of source code */
  TN_COLUMN_KEYWORD = 1 << 8,   /* fixed words, marked N_(): only people see them translated */
  TN_COLUMN_PROSE = 1 << 9,     /* sentences: in a terminal, a paragraph under the row */
  TN_COLUMN_BINARY = 1 << 10,   /* bytes that are round in KiB and MiB */
  TN_COLUMN_UNLINKED = 1 << 11, /* its facet says what it names, but selects nothing */
} TnColumnFlags;

typedef struct {
  const char *key;   /* in CSV and JSON */
  const char *title; /* translatable: N_() */
  TnCellKind kind;
  TnColumnFlags flags;
  TnFacet facet; /* what choosing a row selects, from this cell unless it is unknown */
} TnColumn;

#define TN_NO_ROW G_MAXUINT

/* The table copies its columns, and keeps the recording, which may be NULL, for the names of
 * stacks and to say whether the data is complete. */
TnTable *tn_table_new(TnRecording *recording, const TnColumn *columns, guint n_columns);
TnTable *tn_table_ref(TnTable *self);
void tn_table_unref(TnTable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTable, tn_table_unref)

/* One cell for each column. Text and lists are copied, and a table is taken over. */
guint tn_table_add_row(TnTable *self, const TnCell *cells);
/* Makes the table a tree. `parent` is an earlier row, or TN_NO_ROW. */
guint tn_table_add_child(TnTable *self, guint parent, const TnCell *cells);
void tn_table_set_column_flags(TnTable *self, guint column, TnColumnFlags flags);
/* A table of one row, shown as a list of figures and written as a JSON object. */
void tn_table_set_record(TnTable *self);
void tn_table_set_estimated(TnTable *self);
/* A sentence shown with the table. */
void tn_table_add_note(TnTable *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* What every row's link selects besides its own cells, for the analysis to fill in. */
TnSelection *tn_table_get_common_link(TnTable *self);
/* Reorders a table that is not a tree. Equal rows keep their order. */
void tn_table_sort(TnTable *self, guint column, gboolean descending);
/* The largest gain or loss first, in a column of known integers. */
void tn_table_sort_by_magnitude(TnTable *self, guint column);

/* Lets a chart reuse what the analysis of its table worked out. */
void tn_table_set_data(TnTable *self, const char *key, gpointer data, GDestroyNotify destroy);
gpointer tn_table_get_data(const TnTable *self, const char *key);

TnRecording *tn_table_get_recording(const TnTable *self);
guint tn_table_get_n_rows(const TnTable *self);
guint tn_table_get_n_columns(const TnTable *self);
const TnColumn *tn_table_get_column(const TnTable *self, guint column);
/* -1 if there is none. */
int tn_table_find_column(const TnTable *self, const char *key);
/* The first of kind TN_CELL_TEXT, and the first with TN_COLUMN_WEIGHT; or -1. */
int tn_table_find_text_column(const TnTable *self);
int tn_table_find_weight_column(const TnTable *self);
const TnCell *tn_table_get_row(const TnTable *self, guint row);
gboolean tn_table_is_tree(const TnTable *self);
guint tn_table_get_parent(const TnTable *self, guint row);
gboolean tn_table_is_record(const TnTable *self);
gboolean tn_table_is_estimated(const TnTable *self);
/* Its own notes, after those that say it is an estimate or the recording incomplete. */
GStrv tn_table_dup_notes(const TnTable *self);

/* What choosing the row selects; empty if nothing. */
TnSelection *tn_table_dup_link(const TnTable *self, guint row);
/* Unknown cells are the smallest. */
int tn_table_compare_rows(const TnTable *self, guint column, guint row, guint other_row);
/* For people, on one line: "1.5 MB", "12,000", "unknown". */
char *tn_table_format_cell(const TnTable *self, guint row, guint column);
/* The items of a stack or list cell. */
GStrv tn_table_dup_cell_items(const TnTable *self, guint row, guint column);
