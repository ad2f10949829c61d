#include "app/table/column-look.h"

#include "analysis/units.h"

enum {
  ROWS_SAMPLED = 60,
  PROSE_SPACES = 9,
  MAX_PROSE_ROWS = 2000,
  LONG_CHARS = 24,
  BAR_CHARS = 9
};

static gboolean is_words(TnCellKind kind) {
  return kind == TN_CELL_TEXT || kind == TN_CELL_STACK || kind == TN_CELL_TEXTS ||
         kind == TN_CELL_TABLE || kind == TN_CELL_DYNAMIC;
}

int tn_table_find_name_column(const TnTable *table) {
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    const TnColumn *info = tn_table_get_column(table, column);
    if (is_words(info->kind) && !(info->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL)))
      return column;
  }
  return -1;
}

/* Spaces after commas do not count: they part type arguments too. */
static gboolean is_sentence(const char *text) {
  guint spaces = 0;
  for (const char *at = text; *at != '\0'; at++)
    spaces += *at != ',' && at[1] == ' ';
  return spaces >= PROSE_SPACES;
}

TnColumnLook tn_column_look_for(const TnTable *table, guint column) {
  const TnColumn *info = tn_table_get_column(table, column);
  guint n_rows = tn_table_get_n_rows(table);
  TnColumnLook look = {
      .column = column,
      .is_figure = !is_words(info->kind) && info->kind != TN_CELL_BOOLEAN &&
                   info->kind != TN_CELL_GENERATION,
      .is_tree = tn_table_is_tree(table) && (int)column == MAX(tn_table_find_name_column(table), 0),
      .has_bar = (info->flags & TN_COLUMN_WEIGHT) != 0,
  };
  gboolean may_wrap =
      info->kind == TN_CELL_TEXT && info->facet == TN_FACET_NONE && n_rows <= MAX_PROSE_ROWS;
  int chars = 3;
  for (guint i = 0; i < MIN(n_rows, ROWS_SAMPLED); i++) {
    guint row = i + 1 == ROWS_SAMPLED ? n_rows - 1 : i;
    g_autofree char *text = tn_table_format_cell(table, row, column);
    chars = MAX(chars, g_utf8_strlen(text, 200));
    look.is_prose |= may_wrap && !look.is_tree && is_sentence(text);
  }
  if (is_words(info->kind)) {
    look.expands = chars > LONG_CHARS || look.is_tree;
    look.min_chars = look.is_tree ? 30 : MIN(chars, 16);
    look.natural_chars = look.is_tree ? 100 : MIN(chars, 100);
  } else {
    look.min_chars = chars + 1;
    look.natural_chars = chars + 1 + (look.has_bar ? BAR_CHARS : 0);
  }
  return look;
}

static char *dup_short_items(const TnTable *table, guint row, guint column) {
  gboolean is_stack = tn_table_get_column(table, column)->kind == TN_CELL_STACK;
  g_auto(GStrv) items = tn_table_dup_cell_items(table, row, column);
  if (items == NULL || items[0] == NULL)
    return NULL;
  GString *text = g_string_new(NULL);
  for (char **item = items; *item != NULL && text->len < 400; item++) {
    g_autofree char *name =
        is_stack ? tn_shorten_function_name(*item) : tn_shorten_type_name(*item);
    g_string_append_printf(text, "%s%s", item == items ? "" : is_stack ? " ← " : " → ", name);
  }
  return g_string_free(text, FALSE);
}

char *tn_table_dup_short_cell(const TnTable *table, guint row, guint column) {
  const TnColumn *info = tn_table_get_column(table, column);
  if (info->kind == TN_CELL_STACK ||
      (info->kind == TN_CELL_TEXTS && g_str_equal(info->key, "path")))
    return dup_short_items(table, row, column);
  const char *text = info->kind == TN_CELL_TEXT ? tn_table_get_row(table, row)[column].text : NULL;
  if (text == NULL)
    return NULL;
  if (info->facet == TN_FACET_FUNCTION || g_str_equal(info->key, "function"))
    return tn_shorten_function_name(text);
  if (info->facet == TN_FACET_TYPE || g_str_equal(info->key, "type"))
    return tn_shorten_type_name(text);
  return NULL;
}
