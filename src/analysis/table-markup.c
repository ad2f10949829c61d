/* Tables for people, as HTML and Markdown. */
#include <glib/gi18n.h>

#include "analysis/table-writers.h"
#include "analysis/units.h"

#define MAX_ITEMS_SHOWN 4
#define MAX_INDENT_DEPTH 20

typedef struct {
  char *(*escape)(const char *text);
  const char *table_start, *table_end, *row_start, *row_end, *note_start, *note_end;
  const char *cell_start[2], *cell_end;   /* for text, and for a figure */
  const char *title_start[2], *title_end; /* likewise */
  const char *rule[2];                    /* under a title; NULL if there is none */
} Syntax;

static char *escape_html(const char *text) {
  return g_markup_escape_text(text, -1);
}

/* A code span is the only place where GitHub makes no link or mention of a name. */
char *tn_escape_markdown(const char *text) {
  if (strpbrk(text, "\\`*_[]<>|&#@:$!") == NULL && strstr(text, "www.") == NULL &&
      strchr(text, '~') == strrchr(text, '~'))
    return g_strdup(text);
  gsize longest_run = 0;
  for (const char *run = text; (run = strchr(run, '`')) != NULL; run += strspn(run, "`"))
    longest_run = MAX(longest_run, strspn(run, "`"));
  g_autofree char *fence = g_strnfill(longest_run + 1, '`');
  g_autoptr(GString) inner = g_string_new(text);
  g_string_replace(inner, "|", "\\|", 0);
  const char *space = longest_run > 0 ? " " : "";
  return g_strconcat(fence, space, inner->str, space, fence, NULL);
}

static const Syntax html = {
    escape_html,  "<table>\n",
    "</table>\n", "<tr>",
    "</tr>\n",    "<p class=\"note\">",
    "</p>\n",     {"<td>", "<td class=\"figure\">"},
    "</td>",      {"<th>", "<th class=\"figure\">"},
    "</th>",
};
static const Syntax markdown = {
    tn_escape_markdown, "", "", "|", "\n", "\n", "\n", {" ", " "}, " |", {" ", " "}, " |",
    {"---|", "--:|"},
};

static void append_escaped(GString *out, const Syntax *syntax, const char *start, const char *text,
                           const char *end) {
  g_autofree char *line = tn_dup_one_line(text);
  g_autofree char *escaped = syntax->escape(line);
  g_string_append_printf(out, "%s%s%s", start, escaped, end);
}

void tn_html_append_line(GString *page, const char *start, const char *text, const char *end) {
  append_escaped(page, &html, start, text, end);
}

static gboolean is_figure(const TnColumn *column) {
  return (column->kind >= TN_CELL_ID && column->kind <= TN_CELL_ADDRESS) ||
         column->kind == TN_CELL_REAL || column->kind == TN_CELL_SHARE;
}

static char *format_cell(const TnTable *table, guint row, guint column) {
  if (tn_table_get_column(table, column)->kind != TN_CELL_STACK)
    return tn_table_format_cell(table, row, column);
  g_auto(GStrv) frames = tn_table_dup_cell_items(table, row, column);
  GString *text = g_string_new(NULL);
  for (guint i = 0; frames[i] != NULL && i <= MAX_ITEMS_SHOWN; i++) {
    g_autofree char *name = tn_shorten_function_name(frames[i]);
    g_string_append_printf(text, "%s%s", i > 0 ? " ← " : "", i < MAX_ITEMS_SHOWN ? name : "…");
  }
  return g_string_free(text, FALSE);
}

static void append_titles(GString *out, const Syntax *syntax, const TnColumn *const *columns) {
  g_autoptr(GString) rule = g_string_new(syntax->row_start);
  g_string_append(out, syntax->row_start);
  for (; *columns != NULL; columns++) {
    gboolean figure = is_figure(*columns);
    append_escaped(out, syntax, syntax->title_start[figure], _((*columns)->title),
                   syntax->title_end);
    g_string_append(rule, syntax->rule[figure] != NULL ? syntax->rule[figure] : "");
  }
  g_string_append(out, syntax->row_end);
  if (syntax->rule[0] != NULL)
    g_string_append_printf(out, "%s%s", rule->str, syntax->row_end);
}

static void append_record(GString *out, const Syntax *syntax, const TnTable *table) {
  append_titles(out, syntax,
                (const TnColumn *[]){&(TnColumn){.title = N_("Figure")},
                                     &(TnColumn){.title = N_("Value")}, NULL});
  for (guint i = 0; i < tn_table_get_n_columns(table); i++) {
    const TnColumn *column = tn_table_get_column(table, i);
    if (!tn_column_is_for_people(column))
      continue;
    g_autofree char *value = format_cell(table, 0, i);
    g_string_append(out, syntax->row_start);
    append_escaped(out, syntax, syntax->cell_start[0], _(column->title), syntax->cell_end);
    append_escaped(out, syntax, syntax->cell_start[0], value, syntax->cell_end);
    g_string_append(out, syntax->row_end);
  }
}

static void append_rows(GString *out, const Syntax *syntax, const TnTable *table,
                        const GArray *rows) {
  g_autofree const TnColumn **shown = g_new0(const TnColumn *, tn_table_get_n_columns(table) + 1);
  for (guint i = 0, n_shown = 0; i < tn_table_get_n_columns(table); i++)
    if (tn_column_is_for_people(tn_table_get_column(table, i)))
      shown[n_shown++] = tn_table_get_column(table, i);
  append_titles(out, syntax, shown);
  for (guint i = 0; i < rows->len; i++) {
    TnListedRow listed = g_array_index(rows, TnListedRow, i);
    g_string_append(out, syntax->row_start);
    for (const TnColumn **column = shown; *column != NULL; column++) {
      g_autofree char *text =
          format_cell(table, listed.row, *column - tn_table_get_column(table, 0));
      g_string_append(out, syntax->cell_start[is_figure(*column)]);
      for (guint depth = 0; column == shown && depth < MIN(listed.depth, MAX_INDENT_DEPTH); depth++)
        g_string_append(out, "&emsp;");
      append_escaped(out, syntax, "", text, syntax->cell_end);
    }
    g_string_append(out, syntax->row_end);
  }
}

static void append_table(GString *out, const Syntax *syntax, const TnTable *table,
                         const GArray *rows) {
  if (rows->len > 0) {
    g_string_append(out, syntax->table_start);
    if (tn_table_is_record(table))
      append_record(out, syntax, table);
    else
      append_rows(out, syntax, table, rows);
    g_string_append(out, syntax->table_end);
  }
  if (rows->len > 0 && rows->len < tn_table_get_n_rows(table)) {
    g_autofree char *n_rows = tn_format_count(tn_table_get_n_rows(table));
    g_autofree char *note = g_strdup_printf(_("Showing %u of %s rows."), rows->len, n_rows);
    append_escaped(out, syntax, syntax->note_start, note, syntax->note_end);
  }
  g_auto(GStrv) notes = tn_table_dup_notes(table);
  for (char **note = notes; *note != NULL; note++)
    append_escaped(out, syntax, syntax->note_start, *note, syntax->note_end);
}

void tn_table_append_html(const TnTable *self, guint max_rows, GString *page) {
  g_autoptr(GArray) rows = tn_table_list_rows(self, max_rows);
  append_table(page, &html, self, rows);
}

void tn_table_write_markdown(const TnTable *table, const GArray *rows, FILE *out) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_table(text, &markdown, table, rows);
  fputs(text->str, out);
}
