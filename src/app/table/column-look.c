#include "app/table/column-look.h"

#include "analysis/units.h"

enum {
  ROWS_SAMPLED = 60,
  PROSE_BREAKS = 9,
  MAX_PROSE_ROWS = 2000,
  SHORT_CHARS = 14,
  LONG_CHARS = 24,
  INDENT_CHARS = 10,
  BAR_CHARS = 10,
  MAX_CHARS = 100
};

static gboolean is_words(TnCellKind kind) {
  return kind == TN_CELL_TEXT || kind == TN_CELL_STACK || kind == TN_CELL_TEXTS ||
         kind == TN_CELL_TABLE || kind == TN_CELL_DYNAMIC;
}

gboolean tn_column_is_listed(const TnColumn *column) {
  return !(column->flags & TN_COLUMN_HIDDEN) && !g_str_equal(column->key, "opens") &&
         !g_str_equal(column->key, "hot_path");
}

int tn_table_find_name_column(const TnTable *table) {
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    const TnColumn *info = tn_table_get_column(table, column);
    if (is_words(info->kind) && !(info->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL)))
      return column;
  }
  return -1;
}

static gboolean is_sentence(const char *text) {
  guint breaks = 0; /* Chinese has no spaces, and a line may break at any character. */
  if (!g_utf8_validate(text, -1, NULL))
    return FALSE;
  for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at))
    breaks += *at == ' ' || g_unichar_iswide(g_utf8_get_char(at));
  return breaks >= PROSE_BREAKS && tn_has_full_stop(text);
}

static gboolean is_prose(const TnTable *table, guint column) {
  const TnColumn *info = tn_table_get_column(table, column);
  guint n_rows = tn_table_get_n_rows(table);
  if (info->kind != TN_CELL_TEXT ||
      (info->flags & (TN_COLUMN_HIDDEN | TN_COLUMN_DETAIL | TN_COLUMN_CODE)) || n_rows == 0 ||
      n_rows > MAX_PROSE_ROWS || tn_table_is_tree(table))
    return FALSE;
  const char *first = tn_table_get_row(table, 0)[column].text;
  return first != NULL && is_sentence(first);
}

gboolean tn_table_has_prose(const TnTable *table) {
  for (guint column = 0; column < tn_table_get_n_columns(table); column++)
    if (is_prose(table, column))
      return TRUE;
  return FALSE;
}

static int count_chars(const TnTable *table, guint column, gboolean *out_varies) {
  guint n_rows = tn_table_get_n_rows(table);
  int chars = 3;
  *out_varies = n_rows < 2;
  for (guint i = 0; i < MIN(n_rows, ROWS_SAMPLED); i++) {
    gboolean is_spread = n_rows > ROWS_SAMPLED && i >= ROWS_SAMPLED / 2;
    guint row = is_spread ? (guint64)(n_rows - 1) * (2 * i + 2 - ROWS_SAMPLED) / ROWS_SAMPLED : i;
    g_autofree char *text = tn_table_format_cell(table, row, column);
    chars = MAX(chars, MIN(tn_count_text_cells(text), MAX_CHARS));
    *out_varies |= tn_table_compare_rows(table, column, 0, row) != 0;
  }
  return chars;
}

/* Whether the column tells rows apart, and so gets room first. */
static gboolean is_main(const TnTable *table, guint column, int chars) {
  return chars > LONG_CHARS && ((int)column == tn_table_find_name_column(table) ||
                                g_str_equal(tn_table_get_column(table, column)->key, "name") ||
                                tn_table_get_column(table, column)->kind == TN_CELL_STACK);
}

static TnColumnWorth rate(const TnTable *table, guint column, int chars, gboolean varies) {
  const TnColumn *info = tn_table_get_column(table, column);
  if (column == 0 || (int)column == tn_table_find_name_column(table) ||
      g_str_equal(info->key, "name") || info->kind == TN_CELL_STACK ||
      (info->flags & (TN_COLUMN_WEIGHT | TN_COLUMN_CODE)) || tn_table_has_prose(table))
    return TN_WORTH_ALL;
  if (!varies || info->kind == TN_CELL_ADDRESS || g_str_equal(info->key, "kind"))
    return TN_WORTH_LITTLE;
  static const char *const answers[] = {"route", "field", "max_ms", NULL};
  if (g_strv_contains(answers, info->key))
    return TN_WORTH_ANSWER;
  return is_words(info->kind) && chars > SHORT_CHARS ? TN_WORTH_WORDS : TN_WORTH_FIGURE;
}

static int find_row_name(const TnTable *table) {
  gboolean is_numbered = tn_table_get_column(table, 0)->kind == TN_CELL_ID;
  return is_numbered ? 0 : MAX(tn_table_find_name_column(table), 0);
}

TnColumnLook tn_column_look_for(const TnTable *table, guint column) {
  const TnColumn *info = tn_table_get_column(table, column);
  gboolean varies;
  int chars = count_chars(table, column, &varies) + !is_words(info->kind); /* M and % are wide */
  TnColumnLook look = {
      .column = column,
      .is_figure = !is_words(info->kind) && info->kind != TN_CELL_BOOLEAN &&
                   info->kind != TN_CELL_GENERATION,
      .is_tree = tn_table_is_tree(table) && (int)column == MAX(tn_table_find_name_column(table), 0),
      .names_row = (int)column == find_row_name(table),
      .has_bar = (info->flags & TN_COLUMN_WEIGHT) != 0,
      .is_code = (info->flags & TN_COLUMN_CODE) != 0,
      .is_detail = (info->flags & TN_COLUMN_DETAIL) != 0,
      .text_chars = chars,
      .worth = rate(table, column, chars, varies),
  };
  if (!is_words(info->kind)) {
    look.fair_chars = look.min_chars = chars + (look.has_bar ? BAR_CHARS / 2 : 0);
    look.natural_chars = chars + (look.has_bar ? BAR_CHARS : 0);
    return look;
  }
  look.is_heading =
      !is_prose(table, column) && tn_table_has_prose(table) && is_main(table, column, chars);
  look.wraps = look.is_heading || is_prose(table, column);
  look.expands = (chars > LONG_CHARS && !look.is_heading) || look.is_tree || look.is_code;
  look.min_chars = look.fair_chars =
      MIN(chars - chars / 10, is_main(table, column, chars) ? 26 : 17);
  if (look.is_tree || look.is_code) {
    look.fair_chars = look.is_tree ? MIN(chars + INDENT_CHARS, 42) : MIN(chars, 48);
    look.min_chars = MIN(look.fair_chars, 26);
  }
  look.natural_chars = look.is_heading ? 30 : look.is_tree || look.is_code ? MAX_CHARS : chars;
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

  if (info->facet == TN_FACET_TYPE || g_str_equal(info->key, "type"))
    return tn_shorten_type_name(text);
  static const char *const of_names[] = {"name",   "function", "allocated_by", "root",
                                         "holder", "from",     "to",           NULL};
  if (info->facet != TN_FACET_FUNCTION && !g_strv_contains(of_names, info->key))
    return NULL;
  gboolean is_type = g_str_has_suffix(text, ">") || g_str_has_suffix(text, "]");
  return is_type ? tn_shorten_type_name(text) : tn_shorten_function_name(text);
}
