#include "readers/clr-log/log-text.h"

#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffd

static gboolean starts_with(const char *at, const char *end, const char *pair) {
  return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

/* `*at` is a "\u". */
static gunichar take_utf16_unit(const char **at, const char *end) {
  const char *limit = end - *at > 6 ? *at + 6 : end;
  gunichar unit = 0;
  for (*at += 2; *at < limit && g_ascii_isxdigit(**at) && !g_ascii_isupper(**at); (*at)++)
    unit = unit * 16 + g_ascii_xdigit_value(**at);
  return unit;
}

static gunichar take_escaped_character(const char **at, const char *end) {
  gunichar high = take_utf16_unit(at, end);
  const char *after = *at;
  if ((high & 0xfc00) != 0xd800 || !starts_with(after, end, "\\u"))
    return high;
  gunichar low = take_utf16_unit(&after, end);
  if ((low & 0xfc00) != 0xdc00)
    return high;
  *at = after;
  return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

char *tn_log_text_decode(TnLogSpan text, TnLogTextFlags flags) {
  gsize length = text.end - text.start;
  gboolean utf8 = (flags & TN_LOG_TEXT_UTF8) && g_utf8_validate_len(text.start, length, NULL);
  gboolean escaped = (flags & TN_LOG_TEXT_ESCAPED) != 0;
  GString *out = g_string_sized_new(length);
  for (const char *at = text.start; at < text.end;) {
    gunichar character;
    if (escaped && starts_with(at, text.end, "\\u")) {
      character = take_escaped_character(&at, text.end);
    } else {
      at += escaped && *at == '\\' && at + 1 < text.end;
      character = utf8 ? g_utf8_get_char(at) : (guint8)*at;
      at = utf8 ? g_utf8_next_char(at) : at + 1;
    }
    gboolean valid = character != 0 && g_unichar_validate(character);
    g_string_append_unichar(out, valid ? character : REPLACEMENT_CHARACTER);
  }
  return g_string_free(out, FALSE);
}

char *tn_log_text_close_up_arrays(char *name) {
  char *out = name;
  for (const char *at = name; *at != '\0'; at++)
    if (at[0] != ' ' || at[1] != '[' || at[2 + strspn(at + 2, ",")] != ']')
      *out++ = *at;
  *out = '\0';
  return name;
}

/* Finds the end of the name and its first "::". With `nesting`, neither is inside <...>. */
static gboolean split_name(TnLogSpan text, gboolean nesting, TnLogFunctionText *out) {
  out->class_name = (TnLogSpan){text.start, text.start};
  out->method.start = text.start;
  gsize depth = 0;
  for (const char *at = text.start; at < text.end; at++) {
    if (*at == '\\') {
      at++;
    } else if (*at == '<') {
      depth += nesting;
    } else if (depth > 0) {
      depth -= *at == '>';
    } else if (out->method.start == text.start && starts_with(at, text.end, "::")) {
      out->class_name.end = at;
      out->method.start = at + 2;
    } else if (tn_log_is_blank(*at)) {
      out->method.end = at;
      return TRUE;
    }
  }
  return FALSE;
}

static const char *skip_blanks(const char *at, const char *end) {
  while (at < end && tn_log_is_blank(*at))
    at++;
  return at;
}

gboolean tn_log_text_split_function(TnLogSpan text, TnLogFunctionText *out) {
  const char *close = memrchr(text.start, ')', text.end - text.start);
  if (close == NULL)
    return FALSE;
  /* A name such as "operator<" never closes its bracket. */
  TnLogSpan words = {text.start, close};
  if (!split_name(words, TRUE, out) && !split_name(words, FALSE, out))
    return FALSE;
  out->signature = (TnLogSpan){skip_blanks(out->method.end, close), close + 1};
  out->numbers = (TnLogSpan){skip_blanks(close + 1, text.end), text.end};
  return TRUE;
}

gboolean tn_log_text_find_module_name(TnLogSpan text, TnLogSpan *out) {
  const char *end = text.end;
  while (end > text.start && !(tn_log_is_blank(end[-1]) && starts_with(end, text.end, "0x")))
    end--;
  if (end == text.start && !starts_with(end, text.end, "0x"))
    return FALSE;
  while (end > text.start && tn_log_is_blank(end[-1]))
    end--;
  const char *start = end;
  while (start > text.start && start[-1] != '\\' && start[-1] != '/')
    start--;
  *out = (TnLogSpan){start, end};
  return TRUE;
}
