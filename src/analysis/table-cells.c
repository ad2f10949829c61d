/* Cells as people read them. */
#include <glib/gi18n.h>

#include "analysis/table-output.h"
#include "analysis/units.h"

char *tn_dup_one_line(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *line = g_string_sized_new(strlen(valid));
  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_iscntrl(character))
      character = character < ' ' ? 0x2400 + character : 0xfffd;
    g_string_append_unichar(line, character);
  }
  return g_string_free(line, FALSE);
}

static char *format_nested_row(const TnTable *table, guint row) {
  GString *text = g_string_new(NULL);
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    const TnColumn *spec = tn_table_get_column(table, column);
    if (tn_cell_is_unknown(tn_table_get_row(table, row)[column], spec->kind) ||
        (spec->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL)))
      continue;
    g_autofree char *cell = tn_table_format_cell(table, row, column);
    g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", cell);
  }
  return g_string_free(text, FALSE);
}

GStrv tn_table_dup_cell_items(const TnTable *self, guint row, guint column) {
  TnCellKind kind = tn_table_get_column(self, column)->kind;
  TnCell cell = tn_table_get_row(self, row)[column];
  if (tn_cell_is_unknown(cell, kind))
    return g_new0(char *, 1);
  if (kind == TN_CELL_TEXTS)
    return g_strdupv((char **)cell.texts);
  GPtrArray *items = g_ptr_array_new();
  const TnNames *names =
      kind == TN_CELL_STACK ? tn_recording_get_names(tn_table_get_recording(self), NULL) : NULL;
  if (names != NULL && (guint64)cell.integer < names->n_frames)
    for (TnStackId stack = cell.integer; stack != 0; stack = names->frames[stack].parent)
      g_ptr_array_add(items, g_strdup(tn_names_get_function(names, stack)->name));
  for (guint i = 0; kind == TN_CELL_TABLE && i < tn_table_get_n_rows(cell.table); i++)
    g_ptr_array_add(items, format_nested_row(cell.table, i));
  g_ptr_array_add(items, NULL);
  return (GStrv)g_ptr_array_free(items, FALSE);
}

static char *format_items(const TnTable *self, guint row, guint column, TnCellKind kind) {
  g_auto(GStrv) items = tn_table_dup_cell_items(self, row, column);
  if (kind == TN_CELL_STACK && items[0] == NULL)
    return g_strdup(_("(no stack)"));
  g_autofree char *joined = g_strjoinv(kind == TN_CELL_STACK   ? " ← "
                                       : kind == TN_CELL_TEXTS ? " → "
                                                               : ", ",
                                       items);
  return tn_dup_one_line(joined);
}

static char *format_figure(TnCell cell, TnCellKind kind) {
  switch (kind) {
  case TN_CELL_COUNT:
    return tn_format_count(cell.integer);
  case TN_CELL_BYTES:
    return tn_format_bytes(cell.integer);
  case TN_CELL_TIME:
    return tn_format_time(cell.integer);
  case TN_CELL_ADDRESS:
    return tn_format_address(cell.integer);
  case TN_CELL_BOOLEAN:
    return g_strdup(cell.integer != 0 ? _("yes") : _("no"));
  case TN_CELL_GENERATION:
    return g_strdup(tn_generation_get_title(cell.integer));
  case TN_CELL_REAL:
    return g_strdup_printf("%.2f", cell.real);
  case TN_CELL_SHARE:
    return tn_format_share(cell.real);
  default:
    return g_strdup_printf("%" G_GINT64_FORMAT, cell.integer);
  }
}

char *tn_table_format_cell(const TnTable *self, guint row, guint column) {
  const TnColumn *spec = tn_table_get_column(self, column);
  TnCellKind kind = spec->kind;
  TnCell cell = tn_table_get_row(self, row)[column];
  if (tn_cell_is_unknown(cell, kind))
    return g_strdup(spec->flags & TN_COLUMN_SPARSE ? ""
                    : tn_table_is_record(self)     ? _("unknown")
                                                   : "–");
  if (kind == TN_CELL_TEXT || kind == TN_CELL_DYNAMIC)
    return tn_dup_one_line((spec->flags & TN_COLUMN_KEYWORD) && *cell.text != '\0' ? _(cell.text)
                                                                                   : cell.text);
  if (kind == TN_CELL_STACK || kind == TN_CELL_TEXTS || kind == TN_CELL_TABLE)
    return format_items(self, row, column, kind);
  gboolean positive =
      kind == TN_CELL_REAL || kind == TN_CELL_SHARE ? cell.real > 0 : cell.integer > 0;
  g_autofree char *figure = spec->flags & TN_COLUMN_BINARY ? tn_format_binary_bytes(cell.integer)
                                                           : format_figure(cell, kind);
  return g_strconcat(tn_table_is_estimated(self) && (spec->flags & TN_COLUMN_ESTIMATE) ? "~" : "",
                     positive && (spec->flags & TN_COLUMN_SIGNED) ? "+" : "", figure, NULL);
}
