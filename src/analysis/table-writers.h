/* The two sides of tn_table_write. */
#pragma once

#include "analysis/table-output.h"

/* The rows in the order that they are written. */
typedef struct {
  guint row;
  guint depth;
} TnListedRow;

void tn_table_write_for_people(const TnTable *table, const GArray *rows, FILE *out);
void tn_table_write_csv(const TnTable *table, const GArray *rows, FILE *out);
void tn_table_write_json(const TnTable *table, const GArray *rows, FILE *out);
