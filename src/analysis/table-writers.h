/* The formats behind tn_table_write. */
#pragma once

#include "analysis/table-output.h"

/* The rows in the order that they are written. */
typedef struct {
  guint row;
  guint depth;
} TnListedRow;

GArray *tn_table_list_rows(const TnTable *table, guint max_rows);

static inline gboolean tn_column_is_for_people(const TnColumn *column) {
  return !(column->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL));
}

void tn_table_write_markdown(const TnTable *table, const GArray *rows, FILE *out);
void tn_table_write_for_people(const TnTable *table, const GArray *rows, FILE *out);
void tn_table_write_csv(const TnTable *table, const GArray *rows, FILE *out);
void tn_table_write_json(const TnTable *table, const GArray *rows, FILE *out);
