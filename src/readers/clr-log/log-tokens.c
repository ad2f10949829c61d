#include "readers/clr-log/log-tokens.h"

#include "base/payload.h"

#define TEXT 0xff

/* By letter: one more than the numbers that the record must have, or TEXT; 0 if it is unknown. */
static const guint8 shapes[256] = {
    ['!'] = 4,    ['a'] = 3,    ['b'] = 4,    ['c'] = 3,    ['e'] = 4,    ['g'] = 1,
    ['h'] = 4,    ['i'] = 2,    ['j'] = 3,    ['l'] = 3,    ['n'] = 3,    ['o'] = 4,
    ['r'] = 1,    ['s'] = 2,    ['u'] = 4,    ['v'] = 3,    ['d'] = TEXT, ['f'] = TEXT,
    ['m'] = TEXT, ['t'] = TEXT, ['y'] = TEXT, ['z'] = TEXT, ['~'] = TEXT,
};

/* Each digit's value, plus one. */
static const guint8 hex_digits[256] = {
    ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,  ['6'] = 7,  ['7'] = 8,
    ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12, ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16,
    ['A'] = 11, ['B'] = 12, ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

static gboolean ends_field(char c) {
  return tn_log_is_blank(c) || c == '\n';
}

static gboolean overflows(const char *digits, const char *end, const char *largest) {
  while (*digits == '0')
    digits++;
  gsize length = end - digits, limit = strlen(largest);
  return length > limit || (length == limit && memcmp(digits, largest, limit) > 0);
}

/* Returns the end of the number, or NULL if there is none. A line feed stops every loop here. */
G_ALWAYS_INLINE static inline const char *scan_number(const char *at, guint64 *out_value) {
  gboolean negative = *at == '-';
  const char *digits = at += negative;
  guint64 value = 0;
  guint digit;
  if (at[0] == '0' && (at[1] | 0x20) == 'x') {
    for (digits = at += 2; (digit = hex_digits[(guint8)*at]) != 0; at++)
      value = value * 16 + (digit - 1);
    if (G_UNLIKELY(at - digits > 16) && overflows(digits, at, "ffffffffffffffff"))
      return NULL;
  } else {
    for (; (digit = (guint8)*at - '0') < 10; at++)
      value = value * 10 + digit;
    if (G_UNLIKELY(at - digits > 19) && overflows(digits, at, "18446744073709551615"))
      return NULL;
  }
  *out_value = negative ? -value : value;
  return at != digits && ends_field(*at) ? at : NULL;
}

gboolean tn_log_take_number(TnLogSpan *text, guint64 *out_value) {
  const char *at = text->start < text->end ? scan_number(text->start, out_value) : NULL;
  if (at == NULL || at > text->end)
    return FALSE;
  while (at < text->end && tn_log_is_blank(*at))
    at++;
  text->start = at;
  return TRUE;
}

#define EACH_BYTE(value) (0x0101010101010101U * (value))

/* Reads up to seven decimal digits at once, since their number cannot be predicted. Returns that
 * number, or 0 if there are none or more. */
static inline guint scan_short_decimal(const char *at, guint64 *out_value) {
  guint64 digits = tn_load_uint((const guint8 *)at, 8) ^ EACH_BYTE('0');
  guint64 others = ((digits + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
  guint length = others != 0 ? __builtin_ctzll(others) / 8 : 0;
  digits <<= (64 - 8 * length) % 64;
  digits = (digits * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ffU;
  digits = (digits * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffffU;
  *out_value = (digits * (10000ULL << 32 | 1)) >> 32;
  return length;
}

/* Returns the line feed, or NULL if anything but numbers comes before it. */
static inline const char *scan_numbers(const char *at, const char *end, guint64 **values) {
  for (;;) {
    if (G_LIKELY(end - at > 8 && *at == ' ') && at[2] != 'x') {
      guint length = scan_short_decimal(at + 1, *values);
      char next = at[1 + length];
      if (G_LIKELY(length != 0 && (next == ' ' || next == '\n' || next == '\r'))) {
        at += 1 + length;
        ++*values;
        continue;
      }
    }
    while (tn_log_is_blank(*at))
      at++;
    if (*at == '\n')
      return at;
    guint64 value;
    if ((at = scan_number(at, &value)) == NULL)
      return NULL;
    *(*values)++ = value;
  }
}

static guint64 *tokenize_other(const char *line, const char *end, guint64 *words) {
  guint8 letter = g_ascii_tolower(*line);
  gboolean stands_alone = line < end && g_ascii_isgraph(letter) && ends_field(line[1]);
  if (line == end || (stands_alone && shapes[letter] == 0)) {
    *words++ = TN_LOG_SKIPPED;
  } else if (stands_alone && shapes[letter] == TEXT) {
    for (line++; line < end && tn_log_is_blank(*line);)
      line++;
    while (end > line && tn_log_is_blank(end[-1]))
      end--;
    *words++ = 2 << 8 | letter;
    *words++ = (guintptr)line;
    *words++ = (guintptr)end;
  } else {
    *words++ = 1 << 8 | TN_LOG_MALFORMED;
    *words++ = letter;
  }
  return words;
}

guint64 *tn_log_tokenize(TnLogSpan lines, guint64 *words) {
  for (const char *line = lines.start, *end; line < lines.end; line = end + 1) {
    while (G_UNLIKELY(tn_log_is_blank(*line)))
      line++;
    guint8 letter = *line >= 'A' && *line <= 'Z' ? *line | 0x20 : *line;
    guint shape = shapes[letter];
    guint64 *next = words + 1;
    if (G_LIKELY(shape != 0 && shape != TEXT &&
                 (end = scan_numbers(line + 1, lines.end, &next)) != NULL &&
                 (gsize)(next - words) >= shape)) {
      *words = (guint64)(next - words - 1) << 8 | letter;
      words = next;
    } else {
      end = memchr(line, '\n', lines.end - line);
      words = tokenize_other(line, end, words);
    }
  }
  return words;
}
