/* Tables for a terminal: figures first and aligned, then the names, which may be long. */
#include <glib/gi18n.h>

#include "analysis/table-writers.h"
#include "analysis/units.h"

#define MAX_PADDED_WIDTH 60
#define MAX_ITEMS_SHOWN 12
#define MAX_INDENT_DEPTH 40
#define PROSE_WIDTH 100

static gboolean is_list(const TnColumn *column) {
  return column->kind == TN_CELL_STACK || column->kind == TN_CELL_TEXTS;
}

static gboolean is_text(const TnColumn *column) {
  return column->kind == TN_CELL_TEXT || column->kind == TN_CELL_DYNAMIC ||
         column->kind == TN_CELL_TABLE;
}

static void write_record(const TnTable *table, FILE *out) {
  int width = 0;
  for (guint i = 0; i < tn_table_get_n_columns(table); i++)
    if (tn_column_is_for_people(tn_table_get_column(table, i)))
      width = MAX(width, tn_count_text_cells(_(tn_table_get_column(table, i)->title)));
  for (guint i = 0; i < tn_table_get_n_columns(table); i++) {
    const TnColumn *column = tn_table_get_column(table, i);
    if (!tn_column_is_for_people(column))
      continue;
    g_autofree char *value = tn_table_format_cell(table, 0, i);
    fprintf(out, "%s%*s  %s\n", _(column->title), width - tn_count_text_cells(_(column->title)), "",
            value);
  }
}

typedef struct {
  int width;
  gboolean left_aligned, is_prose;
  GPtrArray *texts; /* the title, then one for each row */
} Field;

static void clear_field(gpointer field) {
  g_ptr_array_unref(((Field *)field)->texts);
}

static Field make_field(const TnTable *table, const GArray *rows, guint column, gboolean indented) {
  const TnColumn *spec = tn_table_get_column(table, column);
  Field field = {0, is_text(spec) || spec->kind == TN_CELL_GENERATION,
                 (spec->flags & TN_COLUMN_PROSE) != 0, g_ptr_array_new_with_free_func(g_free)};
  g_ptr_array_add(field.texts, tn_dup_one_line(*spec->title != '\0' ? _(spec->title) : ""));
  for (guint i = 0; i < rows->len; i++) {
    TnListedRow listed = g_array_index(rows, TnListedRow, i);
    g_autofree char *text = tn_table_format_cell(table, listed.row, column);
    int indent = indented ? (int)MIN(listed.depth, MAX_INDENT_DEPTH) * 2 : 0;
    g_ptr_array_add(field.texts, g_strdup_printf("%*s%s", indent, "", text));
  }
  for (guint i = 0; i < field.texts->len; i++)
    field.width = MAX(field.width, tn_count_text_cells(field.texts->pdata[i]));
  return field;
}

static gboolean is_long(const Field *field) {
  return field->width > MAX_PADDED_WIDTH || field->is_prose;
}

static int compare_placement(gconstpointer left, gconstpointer right) {
  const Field *a = left, *b = right;
  return is_long(a) - is_long(b);
}

static GArray *make_fields(const TnTable *table, const GArray *rows) {
  GArray *fields = g_array_new(FALSE, FALSE, sizeof(Field));
  g_array_set_clear_func(fields, clear_field);
  gboolean named = FALSE;
  for (guint i = 0; i < tn_table_get_n_columns(table); i++) {
    const TnColumn *column = tn_table_get_column(table, i);
    if (!tn_column_is_for_people(column) || is_list(column))
      continue;
    Field field = make_field(table, rows, i, is_text(column) && !named);
    named |= is_text(column);
    g_array_append_val(fields, field);
  }
  g_array_sort(fields, compare_placement);
  return fields;
}

static void write_wrapped(const char *text, FILE *out) {
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  int position = PROSE_WIDTH;
  for (char **word = words; *word != NULL; word++) {
    gboolean breaks = position + tn_count_text_cells(*word) >= PROSE_WIDTH;
    fprintf(out, "%s%s", breaks ? "\n    " : " ", *word);
    position = (breaks ? 4 : position + 1) + tn_count_text_cells(*word);
  }
}

/* Only the first long field fits on the line. The others, and prose, follow as paragraphs. */
static void write_line(const GArray *fields, guint line, FILE *out) {
  gboolean is_full = FALSE;
  for (guint i = 0; i < fields->len; i++) {
    const Field *field = &g_array_index(fields, Field, i);
    const char *text = field->texts->pdata[line];
    if (is_full || field->is_prose) {
      g_autofree char *labelled = g_strdup_printf("%s: %s", (char *)field->texts->pdata[0], text);
      if (line > 0)
        write_wrapped(field->is_prose ? text : labelled, out);
      continue;
    }
    is_full = is_long(field);
    int padding = field->width - tn_count_text_cells(text);
    gboolean ends_line = is_full || i + 1 == fields->len || field[1].is_prose;
    fprintf(out, "%s%*s%s%*s", i > 0 ? "  " : "", field->left_aligned ? 0 : padding, "", text,
            field->left_aligned && !ends_line ? padding : 0, "");
  }
  fputc('\n', out);
}

static void write_lists(const TnTable *table, guint row, FILE *out) {
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    const TnColumn *spec = tn_table_get_column(table, column);
    if (!tn_column_is_for_people(spec) || !is_list(spec))
      continue;
    g_auto(GStrv) items = tn_table_dup_cell_items(table, row, column);
    guint n_items = g_strv_length(items);
    for (guint i = 0; i < MIN(n_items, MAX_ITEMS_SHOWN); i++) {
      g_autofree char *item = tn_dup_one_line(items[i]);
      fprintf(out, "    %s %s\n", spec->kind == TN_CELL_STACK ? _("at") : "→", item);
    }
    if (n_items > MAX_ITEMS_SHOWN)
      fprintf(out, _("    and %u more\n"), n_items - MAX_ITEMS_SHOWN);
  }
}

static void write_rows(const TnTable *table, const GArray *rows, FILE *out) {
  g_autoptr(GArray) fields = make_fields(table, rows);
  write_line(fields, 0, out);
  for (guint i = 0; i < rows->len; i++) {
    write_line(fields, i + 1, out);
    write_lists(table, g_array_index(rows, TnListedRow, i).row, out);
  }
  if (rows->len < tn_table_get_n_rows(table)) {
    g_autofree char *n_rows = tn_format_count(tn_table_get_n_rows(table));
    fprintf(out, _("Showing %u of %s rows; --top or --format gives more.\n"), rows->len, n_rows);
  }
}

void tn_table_write_for_people(const TnTable *table, const GArray *rows, FILE *out) {
  if (rows->len == 0)
    fprintf(out, "%s\n", _("Nothing to show."));
  else if (tn_table_is_record(table))
    write_record(table, out);
  else
    write_rows(table, rows, out);
  g_auto(GStrv) notes = tn_table_dup_notes(table);
  for (char **note = notes; *note != NULL; note++) {
    g_autofree char *line = tn_dup_one_line(*note);
    fprintf(out, "%s\n", line);
  }
}
