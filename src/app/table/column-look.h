/* How a column of a table is laid out, judged from its kind and a sample of its rows. */
#pragma once

#include "analysis/table.h"

/* Where room is short, those worth least go first, from the right. */
typedef enum {
  TN_WORTH_LITTLE, /* addresses, kinds, and what is the same in every row */
  TN_WORTH_FIGURE,
  TN_WORTH_WORDS,
  TN_WORTH_ANSWER, /* what its view is opened for */
  TN_WORTH_ALL,    /* never goes */
} TnColumnWorth;

typedef struct {
  guint column;
  gboolean is_figure; /* aligned to the right, and sorted largest first */
  gboolean wraps;
  gboolean is_heading; /* the title of a row of prose */
  gboolean is_tree;    /* carries the indent and the arrow */
  gboolean names_row;  /* for screen readers */
  gboolean has_bar;
  gboolean expands;
  int text_chars; /* of the longest cell seen */
  int min_chars, natural_chars;
  int fair_chars; /* worth having before another column is shown */
  gboolean is_code;
  gboolean is_detail; /* shows only on request */
  TnColumnWorth worth;
} TnColumnLook;

TnColumnLook tn_column_look_for(const TnTable *table, guint column);

/* Whether people ever see it. */
gboolean tn_column_is_listed(const TnColumn *column);
/* Whether its rows explain themselves in sentences. */
gboolean tn_table_has_prose(const TnTable *table);
/* The first column that names a row, or -1. */
int tn_table_find_name_column(const TnTable *table);
/* The same text without namespaces, for a narrow place; NULL if the cell holds no names. */
char *tn_table_dup_short_cell(const TnTable *table, guint row, guint column);
