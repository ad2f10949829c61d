/* The little text handling that libc lacks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TN_QUANTITY_SIZE = 32, TN_COUNT_SIZE = 48 };

bool tn_text_has_suffix(const char *text, const char *suffix);

/* Copies as much as fits, without splitting a UTF-8 sequence. Returns whether all of it did. */
bool tn_text_copy(char *out, size_t size, const char *text);

/* The columns that it takes in a terminal. */
int tn_text_get_width(const char *text);

/* ASCII letters only. */
void tn_text_lower(char *text);

/* Replaces control characters and what is not UTF-8, so that any text stays text, on one line. */
void tn_text_flatten(char *text);

/* Copies what tn_program_find_name finds. */
void tn_text_name_program(const char *arguments, size_t size, char *out, size_t out_size);

/* "500MB", "1.5 GiB", "4096". */
bool tn_text_parse_bytes(const char *text, uint64_t *bytes);

/* "30", "0.5", "250ms", "10m", "1h": seconds unless it says otherwise. Both give less than 10^18.
 */
bool tn_text_parse_duration(const char *text, uint64_t *nanoseconds);

/* "1,024", "512 B", "12.3 MB", "250 µs", "4.50 s". Each returns `out`. */
const char *tn_text_format_count(uint64_t count, char out[TN_COUNT_SIZE]);
const char *tn_text_format_bytes(uint64_t bytes, char out[TN_QUANTITY_SIZE]);
const char *tn_text_format_duration(uint64_t nanoseconds, char out[TN_QUANTITY_SIZE]);
