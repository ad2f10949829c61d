/* Turns lines of a log into words that need no more parsing. It keeps no state, so any thread may
 * run it. Each line becomes a header word, then its values. */
#pragma once

#include <glib.h>

/* Letters of our own. The value of a malformed line is its first byte. */
enum { TN_LOG_SKIPPED = 0, TN_LOG_MALFORMED = 1 };

/* A number that a line lacks reads as -1. */
#define TN_LOG_MISSING G_MAXUINT64

typedef struct {
  char letter; /* in lower case */
  gsize n_values;
  const guint64 *values;
} TnLogRecord;

typedef struct {
  const char *start;
  const char *end;
} TnLogSpan;

/* Returns the words of the next record. */
static inline const guint64 *tn_log_record_read(TnLogRecord *self, const guint64 *words) {
  *self = (TnLogRecord){(char)(*words & 0xff), *words >> 8, words + 1};
  return self->values + self->n_values;
}

/* What follows the letter of a `t`, `f`, `m`, `y`, `d`, `z` or `~`, in the tokenized text. */
static inline TnLogSpan tn_log_record_get_text(const TnLogRecord *self) {
  return (TnLogSpan){(const char *)(guintptr)self->values[0],
                     (const char *)(guintptr)self->values[1]};
}

static inline gboolean tn_log_is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

/* The most words that `short_bytes` of any lines, and `long_bytes` more of the last, can become. */
static inline gsize tn_log_count_max_words(gsize short_bytes, gsize long_bytes) {
  return 2 * short_bytes + long_bytes / 2 + 4;
}

/* `lines` ends with a line feed. Returns the end of the words written. */
guint64 *tn_log_tokenize(TnLogSpan lines, guint64 *words);

/* Takes the number that `text`, a part of a tokenized line, starts with, and the blanks after it.
 */
gboolean tn_log_take_number(TnLogSpan *text, guint64 *out_value);
