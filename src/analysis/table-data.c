/* Tables as CSV and JSON. Both stream, as a table of stacks can be gigabytes of text. */
#include "analysis/table-writers.h"

#define FLUSH_BYTES 65536

static void flush_text(GString *text, gsize threshold, FILE *out) {
  if (text->len < threshold)
    return;
  fwrite(text->str, 1, text->len, out);
  g_string_truncate(text, 0);
}

static gboolean is_written(const TnTable *table, guint column) {
  return !(tn_table_get_column(table, column)->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DERIVED));
}

static gboolean is_number(const char *text) {
  return (g_ascii_isdigit(*text) || *text == '-') &&
         g_regex_match_simple("^-?(0|[1-9][0-9]*)(\\.[0-9]+)?([eE][-+]?[0-9]+)?$", text,
                              G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0);
}

/* Appends a cell that both formats write alike, and tells whether it was one. */
static gboolean append_figure(GString *text, TnCell cell, TnCellKind kind) {
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  switch (kind) {
  case TN_CELL_ID:
  case TN_CELL_COUNT:
  case TN_CELL_BYTES:
  case TN_CELL_GENERATION:
    g_snprintf(buffer, sizeof buffer, "%" G_GINT64_FORMAT, cell.integer);
    break;
  case TN_CELL_TIME:
    g_ascii_formatd(buffer, sizeof buffer, "%.15g", (double)cell.integer / 1e6);
    break;
  case TN_CELL_REAL:
  case TN_CELL_SHARE:
    g_ascii_formatd(buffer, sizeof buffer, "%.15g", cell.real);
    break;
  case TN_CELL_BOOLEAN:
    g_strlcpy(buffer, cell.integer != 0 ? "true" : "false", sizeof buffer);
    break;
  case TN_CELL_DYNAMIC:
    return is_number(cell.text) && g_string_append(text, cell.text) != NULL;
  default:
    return FALSE;
  }
  g_string_append(text, buffer);
  return TRUE;
}

static void append_csv_text(GString *text, const char *value) {
  gboolean is_formula = *value != '\0' && strchr("=+-@\t\r", *value) != NULL;
  if (!is_formula && strpbrk(value, ",;\"\r\n") == NULL) {
    g_string_append(text, value);
    return;
  }
  g_string_append(text, is_formula ? "\"'" : "\"");
  for (const char *quote; (quote = strchr(value, '"')) != NULL; value = quote + 1)
    g_string_append_c(g_string_append_len(text, value, quote + 1 - value), '"');
  g_string_append_c(g_string_append(text, value), '"');
}

void tn_csv_write_text(const char *text, FILE *out) {
  g_autoptr(GString) field = g_string_new(NULL);
  append_csv_text(field, text);
  flush_text(field, 0, out);
}

static void append_csv_cell(GString *text, const TnTable *table, guint row, guint column) {
  TnCellKind kind = tn_table_get_column(table, column)->kind;
  TnCell cell = tn_table_get_row(table, row)[column];
  if (tn_cell_is_unknown(cell, kind) || append_figure(text, cell, kind))
    return;
  if (kind == TN_CELL_TEXT || kind == TN_CELL_DYNAMIC) {
    append_csv_text(text, cell.text);
  } else if (kind == TN_CELL_ADDRESS) {
    g_string_append_printf(text, "0x%" G_GINT64_MODIFIER "x", cell.integer);
  } else if (kind == TN_CELL_TABLE && tn_table_get_n_columns(cell.table) == 1) {
    g_autoptr(GString) values = g_string_new(NULL);
    for (guint i = 0; i < tn_table_get_n_rows(cell.table); i++)
      append_csv_cell(g_string_append(values, i > 0 ? ";" : ""), cell.table, i, 0);
    append_csv_text(text, values->str);
  } else {
    g_auto(GStrv) items = tn_table_dup_cell_items(table, row, column);
    g_autofree char *joined = g_strjoinv(";", items);
    append_csv_text(text, joined);
  }
}

void tn_table_write_csv(const TnTable *table, const GArray *rows, FILE *out) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint line = 0; line <= rows->len; line++) {
    const TnListedRow *listed = line > 0 ? &g_array_index(rows, TnListedRow, line - 1) : NULL;
    if (tn_table_is_tree(table) && listed != NULL)
      g_string_append_printf(text, "%u,", listed->depth);
    else if (tn_table_is_tree(table))
      g_string_append(text, "depth,");
    for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
      if (!is_written(table, column))
        continue;
      if (listed != NULL)
        append_csv_cell(text, table, listed->row, column);
      else
        append_csv_text(text, tn_table_get_column(table, column)->key);
      g_string_append_c(text, ',');
    }
    if (text->len > 0)
      text->str[text->len - 1] = '\n';
    flush_text(text, FLUSH_BYTES, out);
  }
  flush_text(text, 0, out);
}

static void append_json_members(GString *text, const TnTable *table, guint row,
                                const char *separator);

static void append_json_cell(GString *text, const TnTable *table, guint row, guint column) {
  TnCellKind kind = tn_table_get_column(table, column)->kind;
  TnCell cell = tn_table_get_row(table, row)[column];
  if (tn_cell_is_unknown(cell, kind)) {
    g_string_append(text, "null");
  } else if (append_figure(text, cell, kind)) {
    return;
  } else if (kind == TN_CELL_TEXT || kind == TN_CELL_DYNAMIC) {
    tn_json_append_text(text, cell.text);
  } else if (kind == TN_CELL_ADDRESS) {
    g_string_append_printf(text, "\"0x%" G_GINT64_MODIFIER "x\"", cell.integer);
  } else if (kind == TN_CELL_TABLE) {
    gboolean bare = tn_table_get_n_columns(cell.table) == 1;
    g_string_append_c(text, '[');
    for (guint i = 0; i < tn_table_get_n_rows(cell.table); i++) {
      g_string_append(g_string_append(text, i > 0 ? ", " : ""), bare ? "" : "{");
      if (bare)
        append_json_cell(text, cell.table, i, 0);
      else
        append_json_members(text, cell.table, i, ", ");
      g_string_append(text, bare ? "" : "}");
    }
    g_string_append_c(text, ']');
  } else {
    g_auto(GStrv) items = tn_table_dup_cell_items(table, row, column);
    g_string_append_c(text, '[');
    for (char **item = items; *item != NULL; item++)
      tn_json_append_text(g_string_append(text, item > items ? ", " : ""), *item);
    g_string_append_c(text, ']');
  }
}

static void append_json_members(GString *text, const TnTable *table, guint row,
                                const char *separator) {
  const char *before = "";
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    if (!is_written(table, column))
      continue;
    tn_json_append_text(g_string_append(text, before), tn_table_get_column(table, column)->key);
    append_json_cell(g_string_append(text, ": "), table, row, column);
    before = separator;
  }
}

void tn_table_write_json(const TnTable *table, const GArray *rows, FILE *out) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (tn_table_is_record(table) && rows->len == 1) {
    append_json_members(text, table, 0, ",\n  ");
    fprintf(out, "{\n  %s\n}\n", text->str);
    return;
  }
  g_string_append_c(text, '[');
  for (guint i = 0; i < rows->len; i++) {
    TnListedRow listed = g_array_index(rows, TnListedRow, i);
    g_string_append(text, i > 0 ? ",\n  {" : "\n  {");
    if (tn_table_is_tree(table))
      g_string_append_printf(text, "\"depth\": %u, ", listed.depth);
    append_json_members(text, table, listed.row, ", ");
    g_string_append_c(text, '}');
    flush_text(text, FLUSH_BYTES, out);
  }
  g_string_append(text, rows->len > 0 ? "\n]\n" : "]\n");
  flush_text(text, 0, out);
}
