#include "analysis/source/source-text.h"

#include <glib/gi18n.h>

#include "util/bounded-file.h"

#define MAX_ENDINGS 32

static gboolean has_checksum(const GString *text, const char *checksum) {
  gboolean is_sha1 = g_str_has_prefix(checksum, "sha1:");
  g_autofree char *digits = g_compute_checksum_for_data(
      is_sha1 ? G_CHECKSUM_SHA1 : G_CHECKSUM_SHA256, (const guchar *)text->str, text->len);
  g_autofree char *own = g_strconcat(is_sha1 ? "sha1:" : "sha256:", digits, NULL);
  return g_str_equal(own, checksum);
}

/* Git gives the same file other line ends on another system. */
static gboolean has_checksum_with(const GString *text, const char *line_end, const char *checksum) {
  g_autoptr(GString) other = g_string_sized_new(text->len);
  for (const char *at = text->str; at < text->str + text->len; at++) {
    if (*at == '\n')
      g_string_append(other, line_end);
    else if (*at != '\r' || at[1] != '\n')
      g_string_append_c(other, *at);
  }
  return has_checksum(other, checksum);
}

static GString *read_if_same(const char *path, const char *checksum, gboolean *found_other) {
  g_autoptr(GBytes) bytes = tn_bounded_file_read(path, TN_MAX_SOURCE_FILE_SIZE, 0, G_MAXSIZE);
  if (bytes == NULL)
    return NULL;
  g_autoptr(GString) text =
      g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  if (has_checksum(text, checksum) || has_checksum_with(text, "\r\n", checksum) ||
      has_checksum_with(text, "\n", checksum))
    return g_steal_pointer(&text);
  *found_other = TRUE;
  return NULL;
}

static GString *find_file(const TnSourcePlace *place, const char *const *folders,
                          gboolean *found_other) {
  g_autofree char *path = g_strdelimit(g_strdup(place->path), "\\", '/');
  GString *text = read_if_same(path, place->checksum, found_other);
  for (; text == NULL && *folders != NULL; folders++) {
    guint n_tried = 0;
    for (const char *at = path + strlen(path);
         text == NULL && at > path && n_tried < MAX_ENDINGS;) {
      if (--at > path && at[-1] != '/')
        continue;
      g_autofree char *moved = g_build_filename(*folders, at, NULL);
      text = read_if_same(moved, place->checksum, found_other);
      n_tried++;
    }
  }
  return text;
}

/* Lines end where C# ends them. */
static GPtrArray *split_lines(const char *text) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  const char *start = g_str_has_prefix(text, "\ufeff") ? g_utf8_next_char(text) : text;
  for (const char *at = start; *at != '\0'; at = g_utf8_next_char(at)) {
    gunichar next = g_utf8_get_char(at);
    if (next == '\n' || next == '\r' || next == 0x85 || next == 0x2028 || next == 0x2029) {
      g_ptr_array_add(lines, g_strndup(start, at - start));
      at += next == '\r' && at[1] == '\n';
      start = g_utf8_next_char(at);
    }
  }
  if (*start != '\0')
    g_ptr_array_add(lines, g_strdup(start));
  return lines;
}

GPtrArray *tn_source_text_read(const TnSourcePlace *place, const char *const *folders,
                               TnTable *table) {
  gboolean found_other = FALSE;
  g_autoptr(GString) text =
      place->checksum != NULL ? find_file(place, folders, &found_other) : NULL;
  if (text == NULL) {
    tn_table_add_note(table,
                      place->checksum == NULL
                          ? _("%s is not shown: its PDB has no checksum for it.")
                      : found_other ? _("%s is not shown: it has changed since it was compiled.")
                                    : _("%s was not found; give the folder that holds the source."),
                      place->path);
    return NULL;
  }
  gboolean is_utf16 =
      g_str_has_prefix(text->str, "\xff\xfe") || g_str_has_prefix(text->str, "\xfe\xff");
  g_autofree char *decoded =
      is_utf16 ? g_convert(text->str, (gssize)text->len, "UTF-8", "UTF-16", NULL, NULL, NULL)
               : g_utf8_make_valid(text->str, (gssize)text->len);
  return split_lines(decoded != NULL ? decoded : "");
}
