#pragma once

#include <stdio.h>

#include "analysis/table.h"
#include "util/json-text.h"

typedef enum { TN_FORMAT_TABLE, TN_FORMAT_CSV, TN_FORMAT_JSON, TN_FORMAT_MARKDOWN } TnFormat;

/* A table for people shows at most `max_rows`, and its notes; CSV and JSON give every row. A tree's
 * rows come depth first, each with a `depth`. The caller checks `out` for errors. */
void tn_table_write(const TnTable *self, TnFormat format, guint max_rows, FILE *out);

/* The same for a web page, with the classes "figure" and "note". */
void tn_table_append_html(const TnTable *self, guint max_rows, GString *page);

/* `text`, escaped and on one line, between two pieces of markup. */
void tn_html_append_line(GString *page, const char *start, const char *text, const char *end);

/* `text` is one line. */
char *tn_escape_markdown(const char *text);

/* The text with control characters made visible, so that it stays on its line. */
char *tn_dup_one_line(const char *text);

/* Quoted where needed, and never taken for a formula by a spreadsheet. */
void tn_csv_write_text(const char *text, FILE *out);
