/* tracerpt's dumpfile.csv: fixed columns, then an event's fields without names. */
#include <glib/gi18n.h>

#include "readers/text-reports/numbers.h"
#include "readers/text-reports/text-events.h"
#include "readers/text-reports/text.h"

enum { NAME, TYPE, ID, VERSION, PID, TID, TIME, DATA, N_COLUMNS };

static const char *const keys[N_COLUMNS + 1] = {"eventname", "type", "eventid",   "version",
                                                "pid",       "tid",  "clocktime", "userdata"};

/* The place of the count of lost events among the fields of the log's header. */
#define EVENTS_LOST_FIELD 11

static gboolean recognize(const guint8 *head, gsize length) {
  g_autofree char *text = tn_text_dup_head(head, length);
  g_autofree char *key = tn_text_dup_key(text);
  return (strstr(key, keys[NAME]) != NULL && strstr(key, keys[TIME]) != NULL) ||
         strstr(key, "totalbuffersprocessed") != NULL;
}

static gboolean is_heading(const char *key) {
  return g_strv_contains(keys, key);
}

static gboolean read_numbers(const TnRows *rows, const int *columns, guint64 *numbers,
                             GError **error) {
  static const char *const titles[] = {[ID] = "Event ID", "Version", "PID", "TID", "Clock-Time"};
  for (int column = ID; column <= TIME; column++) {
    const char *text = tn_rows_get(rows, columns[column]);
    if (!tn_number_parse_integer(text, &numbers[column]))
      return tn_fail(error, TN_ERROR_DAMAGED,
                     _("Line %lu has “%.40s” for %s, which is not a whole number; a spreadsheet "
                       "may have changed it, so open the file as tracerpt wrote it"),
                     (gulong)rows->line, text, titles[column]);
  }
  return TRUE;
}

/* Spreadsheets take a quote after padding as part of the text, and split that text at its commas.
 */
static GPtrArray *list_values(const TnRows *rows, guint first, guint end) {
  GPtrArray *values = g_ptr_array_new_full(end - first + 1, g_free);
  for (guint i = first; i < end; i++) {
    GString *value = g_string_new(rows->cells->pdata[i]);
    if (value->str[0] == '"') {
      g_string_erase(value, 0, 1);
      while ((value->len == 0 || value->str[value->len - 1] != '"') && i + 1 < end)
        g_string_append(g_string_append_c(value, ','), rows->cells->pdata[++i]);
      g_string_truncate(value, value->len - (value->len > 0 && value->str[value->len - 1] == '"'));
    }
    g_ptr_array_add(values, g_strstrip(g_string_free(value, FALSE)));
  }
  return values;
}

static void add_row(TnTextEvents *events, const TnRows *rows, const int *columns,
                    const guint64 *numbers) {
  const char *provider = tn_rows_get(rows, columns[NAME]), *type = tn_rows_get(rows, columns[TYPE]);
  guint first = MIN((guint)columns[DATA], rows->cells->len), end = rows->cells->len;
  gboolean is_known = tn_provider_find(provider) != TN_PROVIDER_OTHER;
  while (!is_known && end > first && *tn_rows_get(rows, (int)end - 1) == '\0')
    end--;
  if (g_ascii_strcasecmp(provider, "EventTrace") == 0 && g_ascii_strcasecmp(type, "Header") == 0)
    tn_text_events_note_lost(events, tn_rows_get(rows, columns[DATA] + EVENTS_LOST_FIELD));
  g_autofree char *name = numbers[ID] != 0 && !is_known
                              ? g_strdup_printf("Event %u/%s", (guint)numbers[ID], type)
                              : g_strdup(type);
  g_autoptr(GPtrArray) values = list_values(rows, first, end);
  tn_text_events_add(events, &(TnTextEvent){provider, name, numbers[ID], numbers[PID],
                                            numbers[VERSION], numbers[TID], (gint64)numbers[TIME],
                                            NULL, (const char *const *)values->pdata, values->len});
}

static gboolean read_rows(TnRows *rows, const int *columns, GError **error) {
  g_auto(TnTextEvents) events;
  tn_text_events_init(&events, rows->source);
  guint64 numbers[N_COLUMNS], latest = 0;
  while (tn_rows_next(rows, error)) {
    if (rows->cells->len == 0) {
      tn_trace_ensure_process(events.trace, TN_NO_PID);
      return TRUE;
    }
    g_autofree char *key = tn_text_dup_key(tn_rows_get(rows, columns[TIME]));
    if (g_str_equal(key, keys[TIME]))
      continue;
    if (rows->is_cut && rows->cells->len < (guint)columns[DATA]) {
      tn_trace_note_cut(events.trace, tn_source_get_offset(rows->source));
      continue;
    }
    if (!read_numbers(rows, columns, numbers, error))
      return FALSE;
    if (numbers[TIME] < latest && tn_provider_find(tn_rows_get(rows, columns[NAME])) != 0)
      return tn_fail(error, TN_ERROR_DAMAGED,
                     _("Line %lu is earlier than one before it; sort the rows by Clock-Time"),
                     (gulong)rows->line);
    if (tn_provider_find(tn_rows_get(rows, columns[NAME])) == TN_PROVIDER_RUNTIME)
      latest = numbers[TIME];
    add_row(&events, rows, columns, numbers);
  }
  return FALSE;
}

static gboolean read_dump(TnSource *source, GError **error) {
  const guint8 *head;
  gsize length;
  if (!tn_source_peek(source, TN_READER_HEAD_BYTES, &head, &length, error))
    return FALSE;
  g_autofree char *start = tn_text_dup_head(head, MIN(length, TN_READER_HEAD_BYTES));
  if (strstr(start, "total buffers processed") != NULL)
    return tn_fail(error, TN_ERROR_FORMAT,
                   _("This is tracerpt's summary, which only counts events; open the .etl file, "
                     "dumpfile.xml or dumpfile.csv"));

  g_auto(TnRows) rows;
  g_auto(GStrv) found =
      tn_rows_init(&rows, source, error) ? tn_rows_find_header(&rows, is_heading, error) : NULL;
  if (found == NULL)
    return FALSE;
  int columns[N_COLUMNS];
  for (int column = 0; column < N_COLUMNS; column++) {
    columns[column] = tn_keys_find(found, keys[column]);
    if (columns[column] < 0)
      return tn_fail(error, TN_ERROR_FORMAT,
                     _("It has no column “%s”, as in tracerpt's layout from before Windows Vista; "
                       "open the .etl file, or convert it again with `tracerpt FILE.etl -of CSV`"),
                     keys[column]);
  }
  for (char **key = found + columns[DATA] + 1; *key != NULL; key++)
    if (**key != '\0')
      return tn_fail(error, TN_ERROR_DAMAGED,
                     _("“User Data” must be the last column, since an event's fields follow it"));
  return read_rows(&rows, columns, error);
}

const TnReader tn_reader_tracerpt_csv = {"tracerpt CSV", recognize, read_dump};
