#include "readers/text-reports/text.h"

#include <errno.h>
#include <glib/gi18n.h>

#define CHUNK_BYTES (256 << 10)
#define MAX_ROW_BYTES (4 << 20)
#define MAX_TITLE_ROWS 100
#define SEPARATORS ",;\t|"

char *tn_text_dup_head(const guint8 *head, gsize length) {
  GString *text = g_string_new(NULL);
  for (gsize i = 0; i < length; i++)
    if (head[i] != 0 && head[i] < 0x80)
      g_string_append_c(text, g_ascii_tolower((char)head[i]));
  return g_string_free(text, FALSE);
}

char *tn_text_dup_key(const char *heading) {
  GString *key = g_string_new(NULL);
  g_autofree char *plain =
      g_str_is_ascii(heading) ? NULL : g_utf8_normalize(heading, -1, G_NORMALIZE_NFKC);
  for (const char *at = plain != NULL ? plain : heading; *at != '\0'; at++)
    if (g_ascii_isalnum(*at) || *at == '%')
      g_string_append_c(key, g_ascii_tolower(*at));
  return g_string_free(key, FALSE);
}

int tn_keys_find(GStrv keys, const char *key) {
  for (int i = 0; keys[i] != NULL; i++)
    if (g_str_equal(keys[i], key))
      return i;
  return -1;
}

gboolean tn_rows_init(TnRows *self, TnSource *source, GError **error) {
  *self = (TnRows){source, .text = g_string_new(NULL), .next_line = 1, .cells = g_ptr_array_new()};
  const guint8 *head;
  gsize length;
  if (!tn_source_peek(source, 3, &head, &length, error))
    return FALSE;
  if (length >= 3 && memcmp(head, "\xef\xbb\xbf", 3) == 0)
    tn_source_consume(source, 3);
  else if (length >= 2 && (memcmp(head, "\xff\xfe", 2) == 0 || memcmp(head, "\xfe\xff", 2) == 0))
    self->converter = g_iconv_open("UTF-8", "UTF-16");
  return TRUE;
}

void tn_rows_clear(TnRows *self) {
  if (self->converter != NULL)
    g_iconv_close(self->converter);
  g_string_free(self->text, TRUE);
  g_ptr_array_unref(self->cells);
}

/* Returns how many bytes it has used. */
static gsize append_converted(TnRows *self, const guint8 *bytes, gsize length) {
  gsize start = self->text->len, in_left = length, out_left = 2 * length;
  char *in = (char *)bytes, *out = g_string_set_size(self->text, start + out_left)->str + start;
  gboolean is_invalid =
      g_iconv(self->converter, &in, &in_left, &out, &out_left) == (gsize)-1 && errno == EILSEQ;
  g_string_truncate(self->text, out - self->text->str);
  if (is_invalid)
    g_string_append_unichar(self->text, 0xfffd);
  return is_invalid || in_left == length ? MIN(length - in_left + 2, length) : length - in_left;
}

static gboolean read_more(TnRows *self, GError **error) {
  g_string_erase(self->text, 0, (gssize)self->position);
  self->position = 0;
  if (self->text->len > MAX_ROW_BYTES)
    return tn_fail(error, TN_ERROR_LIMIT, _("Line %lu is longer than 4 MB; is a quote left open?"),
                   (gulong)self->next_line);
  for (gsize goal = self->text->len + CHUNK_BYTES; self->text->len < goal && !self->ended;) {
    const guint8 *bytes;
    gsize length;
    if (!tn_source_peek(self->source, 4, &bytes, &length, error))
      return FALSE;
    length = MIN(length, CHUNK_BYTES);
    self->ended = length == 0;
    if (self->converter != NULL && length > 0)
      length = append_converted(self, bytes, length);
    else
      g_string_append_len(self->text, (const char *)bytes, (gssize)length);
    tn_source_consume(self->source, length);
  }
  return TRUE;
}

static char *skip_padding(const TnRows *self, char *at) {
  while (*at == ' ' || (*at == '\t' && self->separator != '\t'))
    at++;
  return at;
}

/* A quote closes its cell only at the cell's end, since tracerpt does not double those within. */
static char *find_closing_quote(const TnRows *self, char *at, char *end) {
  for (; (at = memchr(at, '"', end - at)) != NULL; at++) {
    char *after = skip_padding(self, at + 1);
    if (after == end || *after == self->separator || *after == '\r' || *after == '\n')
      return at;
    at += at[1] == '"';
  }
  return end;
}

/* Returns the end of the row that starts at `position`, and lists the start and end of each cell.
 */
static char *scan_row(TnRows *self) {
  char *at = self->text->str + self->position, *end = self->text->str + self->text->len;
  g_ptr_array_set_size(self->cells, 0);
  for (;; at++) {
    at = skip_padding(self, at);
    g_ptr_array_add(self->cells, at);
    if (*at == '"')
      at = find_closing_quote(self, at + 1, end);
    while (at < end && *at != self->separator && *at != '\n' && *at != '\r')
      at++;
    g_ptr_array_add(self->cells, at);
    if (at == end || *at != self->separator)
      return at;
  }
}

static char *clean_cell(TnRows *self, char *start, char *end) {
  *end = '\0';
  g_strchomp(start);
  if (*start != '"')
    return start;
  char *out = start;
  for (const char *at = start + 1; *at != '\0' && !(*at == '"' && at[1] == '\0'); at++) {
    self->next_line += *at == '\n';
    *out++ = *at;
    at += at[0] == '"' && at[1] == '"';
  }
  *out = '\0';
  return g_strstrip(start);
}

/* Leaves `cells` empty only at the end. */
static gboolean read_row(TnRows *self, GError **error) {
  char *end;
  while ((end = scan_row(self)) + 1 >= self->text->str + self->text->len && !self->ended)
    if (!read_more(self, error))
      return FALSE;
  guint n_cells = self->position < self->text->len ? self->cells->len / 2 : 0;
  self->is_cut = end == self->text->str + self->text->len;
  self->position =
      end - self->text->str + (self->is_cut ? 0 : 1 + (end[0] == '\r' && end[1] == '\n'));
  self->line = self->next_line++;
  gpointer *cells = self->cells->pdata;
  for (gsize i = 0; i < n_cells; i++)
    cells[i] = clean_cell(self, cells[2 * i], cells[2 * i + 1]);
  g_ptr_array_set_size(self->cells, (int)n_cells);
  return TRUE;
}

gboolean tn_rows_next(TnRows *self, GError **error) {
  for (guint n_filled = 0; n_filled < 2;) {
    if (!read_row(self, error))
      return FALSE;
    n_filled = self->cells->len == 0 ? 2 : 0;
    for (guint i = 0; i < self->cells->len && n_filled < 2; i++)
      n_filled += *tn_rows_get(self, (int)i) != '\0';
  }
  return TRUE;
}

const char *tn_rows_get(const TnRows *self, int column) {
  return column >= 0 && (guint)column < self->cells->len ? self->cells->pdata[column] : "";
}

GStrv tn_rows_find_header(TnRows *self, gboolean (*is_heading)(const char *key), GError **error) {
  if (!read_more(self, error))
    return NULL;
  for (guint row = 0; row < MAX_TITLE_ROWS; row++) {
    const char *line = self->text->str + self->position;
    const char *separator = line + strcspn(line, SEPARATORS "\r\n");
    self->separator = *separator != '\0' && strchr(SEPARATORS, *separator) ? *separator : ',';
    if (!read_row(self, error))
      return NULL;
    g_auto(GStrv) keys = g_new0(char *, self->cells->len + 1);
    guint n_headings = 0;
    for (guint i = 0; i < self->cells->len; i++)
      n_headings += is_heading(keys[i] = tn_text_dup_key(self->cells->pdata[i]));
    if (n_headings >= 2)
      return g_steal_pointer(&keys);
  }
  tn_fail(error, TN_ERROR_FORMAT,
          _("No row of column headings was found; they must be in English, with commas, "
            "semicolons or tabs between them"));
  return NULL;
}
