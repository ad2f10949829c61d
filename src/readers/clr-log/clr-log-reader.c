/* The text log of CLR Profiler: how to know one, and how it is encoded. */

#include <glib/gi18n.h>

#include "readers/clr-log/log-extension.h"
#include "readers/clr-log/log-records.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define FIRST_LINE_START "f 0 NATI"

static gboolean has_prefix(const guint8 *bytes, gsize length, const char *prefix) {
  return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

/* PowerShell's redirection and Notepad can save a log as UTF-16. */
static const char *find_wide_charset(const guint8 *head, gsize length) {
  if (has_prefix(head, length, "\xff\xfe"))
    return "UTF-16LE";
  return has_prefix(head, length, "\xfe\xff") ? "UTF-16BE" : NULL;
}

static gboolean read_converted(TnSource *source, const char *charset, GError **error) {
  if (tn_source_get_path(source) == NULL)
    return tn_fail(error, TN_ERROR_FORMAT, _("a log in UTF-16 can be read only from a file"));
  g_autoptr(GFile) file = g_file_new_for_path(tn_source_get_path(source));
  g_autoptr(GCharsetConverter) converter = g_charset_converter_new("UTF-8", charset, error);
  g_autoptr(GFileInputStream) wide = converter != NULL ? g_file_read(file, NULL, error) : NULL;
  if (wide == NULL)
    return FALSE;
  g_autoptr(GInputStream) narrow =
      g_converter_input_stream_new(G_INPUT_STREAM(wide), G_CONVERTER(converter));
  return tn_source_read_member(source, narrow, tn_source_get_name(source), error);
}

/* Tenure's own logs give it near their start; the profiler's have it in their default name. */
static gint64 find_pid(const char *name, const guint8 *head, gsize length) {
  static const char opening[] = "\n~ " TN_LOG_EXTENSION_WORD " 0 ";
  g_autofree char *start = g_strndup((const char *)head, MIN(length, 128));
  const char *line = strstr(start, opening);
  gint64 pid = 0;
  if (line != NULL)
    pid = g_ascii_strtoll(line + strlen(opening), NULL, 10);
  else if (g_str_has_prefix(name, "pipe_"))
    pid = g_ascii_strtoll(name + strlen("pipe_"), NULL, 10);
  return pid > 0 ? pid : TN_UNKNOWN;
}

static gboolean read_log(TnSource *source, GError **error) {
  const guint8 *head;
  gsize length;
  if (!tn_source_peek(source, strlen(UTF8_MARK), &head, &length, error))
    return FALSE;
  const char *charset = find_wide_charset(head, length);
  if (charset != NULL)
    return read_converted(source, charset, error);
  const guint8 *line_end = memchr(head, '\r', length);
  if (line_end != NULL && line_end + 1 < head + length && memchr(head, '\n', length) == NULL)
    return tn_fail(error, TN_ERROR_FORMAT,
                   _("its lines end in carriage returns alone; convert them to LF or CRLF"));
  gboolean marked = has_prefix(head, length, UTF8_MARK);
  g_autofree char *name = g_path_get_basename(tn_source_get_name(source));
  TnModel *model = tn_source_add_process(source, find_pid(name, head, length), name);
  tn_source_consume(source, marked ? strlen(UTF8_MARK) : 0);
  return tn_log_records_read(source, model, marked ? TN_LOG_TEXT_UTF8 : 0, error);
}

/* The format has no header, and debuggers do not write the profiler's first line. */
static gboolean is_mostly_records(const char *text, gsize length) {
  const char *last = memrchr(text, '\n', length);
  if (last == NULL)
    return FALSE;
  g_autofree guint64 *words = g_new(guint64, tn_log_count_max_words(length, 0));
  const guint64 *end = tn_log_tokenize((TnLogSpan){text, last + 1}, words);
  int balance = 0;
  for (const guint64 *at = words; at < end;) {
    TnLogRecord record;
    at = tn_log_record_read(&record, at);
    if (record.letter == TN_LOG_MALFORMED) {
      balance--;
    } else if (record.letter != TN_LOG_SKIPPED && strchr("dfmty", record.letter) != NULL) {
      TnLogSpan fields = tn_log_record_get_text(&record);
      guint64 id;
      balance += tn_log_take_number(&fields, &id) ? 1 : -1;
    } else {
      balance += strchr("z~", record.letter) == NULL && record.n_values > 0;
    }
  }
  return balance > 0;
}

static gboolean recognize(const guint8 *head, gsize length) {
  const char *charset = find_wide_charset(head, length);
  g_autofree char *narrow = NULL;
  if (charset != NULL) {
    gsize n_read;
    narrow = g_convert((const char *)head, length, "UTF-8", charset, &n_read, &length, NULL);
    if ((head = (const guint8 *)narrow) == NULL)
      return FALSE;
  }
  gsize skipped = has_prefix(head, length, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
  return has_prefix(head + skipped, length - skipped, FIRST_LINE_START) ||
         is_mostly_records((const char *)head + skipped, length - skipped);
}

const TnReader tn_reader_clr_log = {N_("CLR Profiler log"), recognize, read_log};
