/* UTF-8 to UTF-16, which libc does only in a UTF-8 locale, and a container seldom has one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Moves `*text` past one character, and returns the number of units that it wrote for it: never
 * more than the bytes that it took, even if they are not UTF-8. */
static inline size_t tn_utf16_take_character(const char **text, uint16_t out[2]) {
  uint32_t point = (uint8_t) * (*text)++;
  int following = (point >= 0xC0) + (point >= 0xE0) + (point >= 0xF0);
  if (following > 0)
    point &= 0x3FU >> following;
  for (; following > 0 && ((uint8_t) * *text & 0xC0U) == 0x80; following--)
    point = point << 6 | ((uint8_t) * (*text)++ & 0x3FU);
  if (point <= 0xFFFF) {
    out[0] = (uint16_t)point;
    return 1;
  }
  out[0] = (uint16_t)(0xD800 + ((point - 0x10000) >> 10));
  out[1] = (uint16_t)(0xDC00 + (point & 0x3FF));
  return 2;
}
