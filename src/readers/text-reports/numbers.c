#include "readers/text-reports/numbers.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define MAX_LENGTH 64

/* Drops spaces of any width, apostrophes and the percent sign. */
static gboolean tidy(const char *text, char out[MAX_LENGTH]) {
  gsize length = 0;
  for (; *text != '\0'; text = g_utf8_next_char(text)) {
    gunichar letter = g_utf8_get_char_validated(text, -1);
    if (letter >= 0xff01 && letter <= 0xff5e) /* the wide forms of ASCII */
      letter -= 0xff01 - '!';
    if (letter == 0x2212 || letter == 0x2013 || letter == 0x2014)
      letter = '-';
    if (g_unichar_isspace(letter) || letter == '\'' || letter == 0x2019 || letter == '%')
      continue;
    if (letter >= 0x80 || length + 1 == MAX_LENGTH)
      break;
    out[length++] = (char)letter;
  }
  out[length] = '\0';
  return *text == '\0';
}

static char get_other(char separator) {
  return separator == '.' ? ',' : '.';
}

char tn_number_find_decimal(const char *text, gboolean is_whole) {
  char number[MAX_LENGTH];
  if (!tidy(text, number) || number[strspn(number, DIGITS ".,+-eE")] != '\0')
    return 0;
  const char *first = strpbrk(number, ".,"), *last = first;
  for (const char *next = first; next != NULL; next = strpbrk(next + 1, ".,"))
    last = next;
  if (first == NULL)
    return 0;
  if (first != last)
    return *first == *last ? get_other(*last) : *last;
  const char *digits = number + strspn(number, "+-");
  if (strspn(last + 1, DIGITS) != 3 || last[4] != '\0' || last == digits || last - digits > 3 ||
      *digits == '0')
    return *last;
  return is_whole ? get_other(*last) : 0;
}

TnNumberResult tn_number_parse(const char *text, char decimal, double *out_value) {
  static const char *const blanks[] = {"", "-", "n/a", "na", "nan", "null", "none", "#n/a", NULL};
  char number[MAX_LENGTH], *out = number, *end;
  *out_value = NAN;
  if (!tidy(text, number))
    return TN_NUMBER_BAD;
  for (const char *const *blank = blanks; *blank != NULL; blank++)
    if (g_ascii_strcasecmp(number, *blank) == 0)
      return TN_NUMBER_GOOD;
  if (number[strspn(number, DIGITS ".,+-eE")] != '\0')
    return TN_NUMBER_BAD;
  for (const char *at = number; *at != '\0'; at++) {
    gboolean is_separator = *at == '.' || *at == ',';
    if (is_separator && decimal == 0)
      return TN_NUMBER_AMBIGUOUS;
    if (is_separator && *at != decimal && strspn(at + 1, DIGITS) != 3 &&
        !(strspn(at + 1, DIGITS) == 2 && at[3] == *at)) /* as India groups */
      return TN_NUMBER_BAD;
    if (!is_separator || *at == decimal)
      *out++ = is_separator ? '.' : *at;
  }
  *out = '\0';
  *out_value = g_ascii_strtod(number, &end);
  return *end == '\0' && isfinite(*out_value) ? TN_NUMBER_GOOD : TN_NUMBER_BAD;
}

gboolean tn_number_parse_integer(const char *text, guint64 *out_value) {
  char number[MAX_LENGTH] = "";
  if (!tidy(text, number))
    return FALSE;
  if (number[0] == '0' && g_ascii_tolower(number[1]) == 'x')
    return g_ascii_string_to_unsigned(number + 2, 16, 0, G_MAXUINT64, out_value, NULL);
  const char *at = number + (*number == '-' || *number == '+');
  guint64 value = 0;
  if (!g_ascii_isdigit(*at))
    return FALSE;
  for (; *at != '\0'; at++) {
    gboolean is_separator = *at == '.' || *at == ',';
    gsize n_digits = is_separator ? strspn(at + 1, DIGITS) : 0;
    if (is_separator && n_digits != 3 && at[1 + strspn(at + 1, "0")] == '\0')
      break; /* a spreadsheet's "12.00" */
    if (is_separator ? n_digits != 3 && !(n_digits == 2 && at[3] == *at)
                     : !g_ascii_isdigit(*at) || !g_uint64_checked_mul(&value, value, 10) ||
                           !g_uint64_checked_add(&value, value, *at - '0'))
      return FALSE;
  }
  *out_value = *number == '-' ? 0 - value : value;
  return TRUE;
}
