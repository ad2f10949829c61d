#include "system/text.h"

#include "journal/program.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
  const char *suffix;
  double scale;
} Unit;

bool tn_text_has_suffix(const char *text, const char *suffix) {
  size_t length = strlen(text);
  return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool tn_text_copy(char *out, size_t size, const char *text) {
  size_t length = strnlen(text, size - 1);
  while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80)
    length--;
  bool whole = text[length] == '\0';
  memmove(out, text, length);
  out[length] = '\0';
  return whole;
}

/* The length of the well-formed sequence at `text`, or 0: table 3-7 of the Unicode standard. */
static size_t measure_sequence(const uint8_t *text) {
  uint8_t lead = text[0];
  if (lead < 0x80)
    return 1;
  uint8_t lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (lead < 0xC2 || lead > 0xF4 || text[1] < lowest || text[1] > highest)
    return 0;
  size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
  for (size_t index = 2; index < length; index++)
    if ((text[index] & 0xC0U) != 0x80)
      return 0;
  return length;
}

/* Terminals obey U+0080 to U+009F too. */
static bool is_control(const uint8_t *text) {
  return text[0] < ' ' || text[0] == 0x7F || (text[0] == 0xC2 && text[1] < 0xA0);
}

void tn_text_flatten(char *text) {
  for (size_t length; *text != '\0'; text += length) {
    length = measure_sequence((const uint8_t *)text);
    if (length == 0)
      memset(text, '?', length = 1);
    else if (is_control((const uint8_t *)text))
      memset(text, ' ', length);
  }
}

/* By code point, since libc knows widths only in a UTF-8 locale. Those that start with these
 * bytes, from U+3000 to U+DFFF, are nearly all the wide ones of East Asia. */
int tn_text_get_width(const char *text) {
  int width = 0;
  for (const uint8_t *next = (const uint8_t *)text; *next != 0; next++)
    width += ((*next & 0xC0U) != 0x80) + (*next >= 0xE3 && *next <= 0xED);
  return width;
}

void tn_text_lower(char *text) {
  for (; *text != '\0'; text++)
    if (*text >= 'A' && *text <= 'Z')
      *text = (char)(*text - 'A' + 'a');
}

void tn_text_name_program(const char *arguments, size_t size, char *out, size_t out_size) {
  size_t length;
  tn_text_copy(out, out_size, tn_program_find_name(arguments, size, &length));
  if (length < strlen(out))
    out[length] = '\0';
}

static bool is_decimal_mark(char character) {
  return character == '.' || (character == ',' && *localeconv()->decimal_point == ',');
}

/* Not strtod: "0.5" must be read in every locale. The smallest unit takes no fraction, or the
 * German "85.000" would be 85 bytes. */
static bool parse_quantity(const char *text, const Unit *units, uint64_t *out) {
  double value = 0;
  double divisor = 1;
  bool in_fraction = false;
  size_t digits = 0;
  for (; (*text >= '0' && *text <= '9') || (is_decimal_mark(*text) && !in_fraction); text++) {
    if (is_decimal_mark(*text)) {
      in_fraction = true;
      continue;
    }
    value = value * 10 + (*text - '0');
    divisor *= in_fraction ? 10 : 1;
    digits++;
  }
  text += *text == ' ';
  while (units->suffix != NULL && strcasecmp(units->suffix, text) != 0)
    units++;
  value = value * units->scale / divisor + 0.5;
  if (digits == 0 || units->suffix == NULL || !(value < 1e18) || (in_fraction && units->scale == 1))
    return false;
  *out = (uint64_t)value;
  return true;
}

bool tn_text_parse_bytes(const char *text, uint64_t *bytes) {
  static const Unit UNITS[] = {{"", 1},         {"B", 1},        {"kB", 1e3},     {"MB", 1e6},
                               {"GB", 1e9},     {"TB", 1e12},    {"k", 1e3},      {"M", 1e6},
                               {"G", 1e9},      {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30},
                               {"TiB", 0x1p40}, {NULL, 0}};
  return parse_quantity(text, UNITS, bytes);
}

bool tn_text_parse_duration(const char *text, uint64_t *nanoseconds) {
  static const Unit UNITS[] = {{"", 1e9},  {"ns", 1},   {"us", 1e3},   {"µs", 1e3},   {"ms", 1e6},
                               {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {NULL, 0}};
  return parse_quantity(text, UNITS, nanoseconds);
}

const char *tn_text_format_count(uint64_t count, char out[TN_COUNT_SIZE]) {
  const char *separator = localeconv()->thousands_sep;
  if (*separator == '\0')
    separator = *localeconv()->decimal_point == ',' ? " " : ",";
  uint64_t scale = 1;
  while (count / scale >= 1000)
    scale *= 1000;
  int length = snprintf(out, TN_COUNT_SIZE, "%u", (unsigned)(count / scale));
  for (scale /= 1000; scale > 0; scale /= 1000)
    length += snprintf(out + length, TN_COUNT_SIZE - (size_t)length, "%.4s%03u", separator,
                       (unsigned)(count / scale % 1000));
  return out;
}

/* Three digits, in the smallest of `units` that needs no more. */
static const char *format_quantity(uint64_t value, const Unit *units, char *out) {
  while (units[1].suffix != NULL && (double)value / units->scale >= 999.5)
    units++;
  double scaled = (double)value / units->scale;
  int decimals = units->scale > 1 ? (scaled < 9.995) + (scaled < 99.95) : 0;
  snprintf(out, TN_QUANTITY_SIZE, "%.*f %s", decimals, scaled, units->suffix);
  return out;
}

const char *tn_text_format_bytes(uint64_t bytes, char out[TN_QUANTITY_SIZE]) {
  static const Unit UNITS[] = {{"B", 1},    {"kB", 1e3},  {"MB", 1e6},
                               {"GB", 1e9}, {"TB", 1e12}, {NULL, 0}};
  return format_quantity(bytes, UNITS, out);
}

const char *tn_text_format_duration(uint64_t nanoseconds, char out[TN_QUANTITY_SIZE]) {
  static const Unit UNITS[] = {{"ns", 1},     {"µs", 1e3},   {"ms", 1e6}, {"s", 1e9},
                               {"min", 60e9}, {"h", 3600e9}, {NULL, 0}};
  return format_quantity(nanoseconds, UNITS, out);
}
