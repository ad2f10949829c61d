/* The journal: TN_JOURNAL_MAGIC, a version byte, then records. docs/journal.md has every layout.
 *
 * A record is its kind and its payload's length, both as numbers, then the payload. A number is
 * unsigned LEB128; a text is a number of bytes and that much UTF-8. Readers skip kinds that they
 * do not know and bytes after the fields that they know, so both can be added within a version. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TN_JOURNAL_MAGIC "\x89TenureJ\r\n\x1a"
#define TN_JOURNAL_EXTENSION ".tenure-journal"

enum {
  TN_JOURNAL_MAGIC_SIZE = sizeof TN_JOURNAL_MAGIC - 1,
  TN_JOURNAL_HEADER_SIZE = TN_JOURNAL_MAGIC_SIZE + 1,
  TN_JOURNAL_VERSION = 1,
  TN_JOURNAL_MAX_PAYLOAD_SIZE = 1 << 20,
  TN_JOURNAL_MAX_NUMBER_SIZE = 10,
};

typedef enum {
  /* Always first: pid, name (text), command line (text), start (microseconds since 1970). */
  TN_RECORD_PROCESS = 1,
  /* A sentence (text) that says why recording could not start, such as an unsupported runtime.
   * It comes second, and nothing follows. The program runs on. */
  TN_RECORD_FAILURE = 2,
  /* Time. The last record of a complete journal. */
  TN_RECORD_END = 3,
} TnRecordKind;

/* Reads fields from a payload. Reading past the end gives zeros and sets `overrun`. */
typedef struct {
  const uint8_t *next;
  const uint8_t *end;
  bool overrun;
} TnJournalCursor;

static inline uint8_t *tn_journal_put_number(uint8_t *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (uint8_t)(value | 0x80);
  *out++ = (uint8_t)value;
  return out;
}

static inline uint64_t tn_journal_get_number(TnJournalCursor *cursor) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
    uint8_t byte = *cursor->next++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  cursor->overrun = true;
  return 0;
}

/* Reads a text or a run of bytes, and returns a cursor over it. */
static inline TnJournalCursor tn_journal_get_bytes(TnJournalCursor *cursor) {
  uint64_t size = tn_journal_get_number(cursor);
  if (size > (uint64_t)(cursor->end - cursor->next)) {
    cursor->overrun = true;
    size = 0;
  }
  cursor->next += size;
  return (TnJournalCursor){cursor->next - size, cursor->next, false};
}

/* Reads one record. If it is not all there, returns false and leaves `stream` as it was. */
static inline bool tn_journal_get_record(TnJournalCursor *stream, uint64_t *kind,
                                         TnJournalCursor *payload) {
  TnJournalCursor ahead = *stream;
  *kind = tn_journal_get_number(&ahead);
  *payload = tn_journal_get_bytes(&ahead);
  if (!ahead.overrun)
    *stream = ahead;
  return !ahead.overrun;
}

/* Differences are stored so that small ones of either sign are small numbers. */
static inline uint64_t tn_journal_fold_sign(int64_t value) {
  return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t tn_journal_unfold_sign(uint64_t value) {
  return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}
