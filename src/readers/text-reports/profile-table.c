#include "readers/text-reports/profile-table.h"

#include <glib/gi18n.h>
#include <math.h>

#include "readers/text-reports/numbers.h"
#include "store/event-layout.h"

#define MAX_CELLS (64 << 20)

static const char *const subjects[] = {"functionname", "modulename", "classname", "markname",
                                       "uniqueid",     "linename",   "level",     NULL};
static const char *const measures[] = {
    "inclusive", "exclusive", "numberofcalls", "instances", "begintime", "markid", NULL};
static const char *const whole_numbers[] = {"level",       "samples",    "calls",
                                            "allocations", "bytes",      "instances",
                                            "processid",   "linenumber", NULL};

static gboolean has_any(const char *key, const char *const *parts) {
  for (; *parts != NULL; parts++)
    if (strstr(key, *parts) != NULL)
      return TRUE;
  return FALSE;
}

/* Some line has both, among separators. */
gboolean tn_profile_table_recognize(const guint8 *head, gsize length) {
  g_autofree char *text = tn_text_dup_head(head, length);
  g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    g_autofree char *key = tn_text_dup_key(*line);
    if (has_any(key, subjects) && has_any(key, measures) && strpbrk(*line, ",;\t|") != NULL &&
        strpbrk(*line, "{<") == NULL)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_heading(const char *key) {
  return g_strv_contains(subjects, key) || has_any(key, measures);
}

void tn_profile_table_clear(TnProfileTable *self) {
  g_strfreev(self->headings);
  g_strfreev(self->keys);
  g_free(self->is_numeric);
  g_clear_pointer(&self->cells, g_array_unref);
  g_clear_pointer(&self->lines, g_array_unref);
  g_clear_pointer(&self->texts, g_string_chunk_free);
}

static TnProfileCell *get_cell(const TnProfileTable *self, guint row, guint column) {
  return &g_array_index(self->cells, TnProfileCell, (gsize)row * self->n_columns + column);
}

TnProfileCell tn_profile_table_get(const TnProfileTable *self, guint row, int column) {
  return column >= 0 ? *get_cell(self, row, column) : (TnProfileCell){"", NAN};
}

/* What people add in a spreadsheet: units or the headings again, and a total. */
static gboolean is_added_row(const TnProfileTable *self, const TnRows *rows, const int *places) {
  g_autofree char *first = tn_text_dup_key(tn_rows_get(rows, places[0]));
  if (g_str_equal(first, self->keys[0]) || g_str_equal(first, "grandtotal") ||
      (g_str_equal(first, "total") && strstr(self->keys[0], "name") == NULL))
    return TRUE;
  for (guint i = 0; i < self->n_columns; i++)
    if (strpbrk(tn_rows_get(rows, places[i]), "0123456789") != NULL)
      return FALSE;
  return TRUE;
}

static gboolean read_cells(TnProfileTable *self, TnRows *rows, const int *places, GError **error) {
  while (tn_rows_next(rows, error)) {
    if (rows->cells->len == 0)
      return TRUE;
    if (is_added_row(self, rows, places))
      continue;
    if (self->cells->len > MAX_CELLS)
      return tn_fail(error, TN_ERROR_LIMIT, _("It has more than 64 million cells"));
    for (guint i = places[self->n_columns - 1] + 1; i < rows->cells->len; i++)
      if (*tn_rows_get(rows, (int)i) != '\0')
        return tn_fail(error, TN_ERROR_DAMAGED,
                       _("Line %lu has more cells than there are headings; a name or a number "
                         "with “%c” in it needs quotes"),
                       (gulong)rows->line, rows->separator);
    for (guint i = 0; i < self->n_columns; i++) {
      g_autofree char *text = g_utf8_make_valid(tn_rows_get(rows, places[i]), -1);
      TnProfileCell cell = {g_string_chunk_insert(self->texts, text), NAN};
      g_array_append_val(self->cells, cell);
    }
    g_array_append_val(self->lines, rows->line);
    self->n_rows++;
  }
  return FALSE;
}

static gboolean is_whole(const char *key) {
  return strchr(key, '%') == NULL && has_any(key, whole_numbers);
}

static gboolean is_measure(const char *key) {
  return has_any(key, measures) || has_any(key, whole_numbers);
}

/* The first number that proves it decides for the whole file. */
static char find_decimal(const TnProfileTable *self, gboolean in_whole_numbers) {
  for (guint column = 0; column < self->n_columns; column++) {
    const char *key = self->keys[column];
    if (!is_measure(key) || is_whole(key) != in_whole_numbers)
      continue;
    for (guint row = 0; row < self->n_rows; row++) {
      const char *text = get_cell(self, row, column)->text;
      char decimal = tn_number_find_decimal(text, in_whole_numbers);
      if (decimal == 0 && strchr(key, '%') != NULL)
        decimal = text[strcspn(text, ".,")];
      if (decimal != 0)
        return decimal;
    }
  }
  return in_whole_numbers ? 0 : find_decimal(self, TRUE);
}

/* A column that Tenure does not know is of numbers if all its cells are. */
static gboolean read_column(TnProfileTable *self, guint column, char decimal, GError **error) {
  const char *key = self->keys[column];
  if (strstr(key, "name") != NULL || g_str_equal(key, "type"))
    return TRUE;
  for (guint row = 0; row < self->n_rows; row++) {
    TnProfileCell *cell = get_cell(self, row, column);
    guint64 whole;
    if (is_whole(key) && tn_number_parse_integer(cell->text, &whole)) {
      cell->number = (double)(gint64)whole;
      continue;
    }
    TnNumberResult result = tn_number_parse(cell->text, decimal, &cell->number);
    if (result == TN_NUMBER_GOOD)
      continue;
    return !is_measure(key) ||
           tn_fail(error, TN_ERROR_DAMAGED,
                   result == TN_NUMBER_AMBIGUOUS
                       ? _("Line %lu has “%.40s” for %s, and nothing in the file tells whether "
                           "that has a fraction; export it with a percentage column")
                       : _("Line %lu has “%.40s” for %s, which is not a number written as the "
                           "file's others are"),
                   (gulong)g_array_index(self->lines, guint64, row), cell->text,
                   self->headings[column]);
  }
  self->is_numeric[column] = TRUE;
  return TRUE;
}

gboolean tn_profile_table_read(TnProfileTable *self, TnSource *source, GError **error) {
  g_auto(TnRows) rows;
  g_auto(GStrv) keys =
      tn_rows_init(&rows, source, error) ? tn_rows_find_header(&rows, is_heading, error) : NULL;
  if (keys == NULL)
    return FALSE;
  int places[TN_LAYOUT_MAX_FIELDS] = {0};
  *self = (TnProfileTable){g_new0(char *, TN_LAYOUT_MAX_FIELDS + 1),
                           g_new0(char *, TN_LAYOUT_MAX_FIELDS + 1),
                           g_new0(gboolean, TN_LAYOUT_MAX_FIELDS),
                           .cells = g_array_new(FALSE, FALSE, sizeof(TnProfileCell)),
                           .lines = g_array_new(FALSE, FALSE, sizeof(guint64)),
                           .texts = g_string_chunk_new(65536)};
  for (int i = 0; keys[i] != NULL; i++) {
    if (*keys[i] == '\0')
      continue;
    if (self->n_columns == TN_LAYOUT_MAX_FIELDS)
      return tn_fail(error, TN_ERROR_LIMIT, _("It has more than %u columns"), TN_LAYOUT_MAX_FIELDS);
    places[self->n_columns] = i;
    self->headings[self->n_columns] = g_utf8_make_valid(tn_rows_get(&rows, i), -1);
    self->keys[self->n_columns++] = g_strdup(keys[i]);
  }
  if (self->n_columns < 2 || !read_cells(self, &rows, places, error))
    return FALSE;
  char decimal = find_decimal(self, FALSE);
  for (guint column = 0; column < self->n_columns; column++)
    if (!read_column(self, column, decimal, error))
      return FALSE;
  return TRUE;
}
