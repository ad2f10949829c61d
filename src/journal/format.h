/* The journal: TN_JOURNAL_MAGIC, a version byte, then records. docs/journal.md has every layout.
 *
 * A record is its kind and its payload's length, both as numbers, then the payload. A number is
 * unsigned LEB128; a text is a number of bytes and that much UTF-8. Readers skip kinds that they
 * do not know and bytes after the fields that they know, so both can be added within a version. */
#pragma once

#include "base/payload.h"

#define TN_JOURNAL_MAGIC "\x89TenureJ\r\n\x1a"
#define TN_JOURNAL_EXTENSION ".tjournal"

enum {
  TN_JOURNAL_MAGIC_SIZE = sizeof TN_JOURNAL_MAGIC - 1,
  TN_JOURNAL_HEADER_SIZE = TN_JOURNAL_MAGIC_SIZE + 1,
  TN_JOURNAL_VERSION = 1,
  TN_JOURNAL_MAX_PAYLOAD_SIZE = 1 << 20,
};

/* Fields are numbers unless marked. A time is nanoseconds since the recording began. Modules,
 * types, methods, stacks, sites and providers take ids from 1 in the order of their records, which
 * come before any use; 0 is none. A thread is its operating-system id. */
typedef enum {
  /* Always first: pid, name (text), command line (text), start (microseconds since 1970). */
  TN_RECORD_PROCESS = 1,
  /* A sentence (text) that says why recording could not start, such as an unsupported runtime.
   * It comes second, and nothing follows. The program runs on. */
  TN_RECORD_FAILURE = 2,
  TN_RECORD_END = 3, /* time; the last record of a complete journal */
  /* TnRecordAllocations, 1 if the recording began with the process; in a segment after the first,
   * also its number and the time at which it begins */
  TN_RECORD_MODE = 4,
  TN_RECORD_PROPERTY = 5, /* key (text), value (text) */
  TN_RECORD_TIME = 6,     /* time; all that was allocated before it is in earlier records */
  TN_RECORD_MARK = 7,     /* time, text */
  TN_RECORD_PAUSE = 8,    /* time, 1 to pause or 0 to resume */

  TN_RECORD_MODULE = 10,      /* TnJournalFlags, assembly name (text), path (text) */
  TN_RECORD_TYPE = 11,        /* module, TnJournalFlags, name (text) */
  TN_RECORD_METHOD = 12,      /* module, token, class (text), name (text) */
  TN_RECORD_STACK = 13,       /* this id minus the calling stack's, method */
  TN_RECORD_SITE = 14,        /* type, stack, size in words or 0 if it varies */
  TN_RECORD_THREAD = 15,      /* thread, the runtime's id for it; restarts its allocations */
  TN_RECORD_THREAD_NAME = 16, /* the runtime's id, name (text) */

  TN_RECORD_PROVIDER = 17,       /* name (text) */
  TN_RECORD_EVENT_METADATA = 18, /* provider, event id, version, metadata (bytes) */

  TN_RECORD_MODULE_VERSION = 19, /* module, its MVID (bytes) */

  TN_RECORD_ALLOCATIONS = 20, /* thread, entries (bytes) */
  TN_RECORD_EVENT = 21, /* time, thread, provider, id, version, type, stack, payload (bytes) */
  TN_RECORD_FINALIZATION = 22,   /* time, thread, type, size in words, address */
  TN_RECORD_HANDLE_SET = 23,     /* time, thread, stack, handle */
  TN_RECORD_HANDLE_FREE = 24,    /* time, thread, stack, handle */
  TN_RECORD_COMPILATION = 25,    /* time, thread, stack, method, code bytes, nanoseconds */
  TN_RECORD_MODULE_LOAD = 26,    /* time, thread, stack, module */
  TN_RECORD_THREAD_END = 27,     /* thread; its id may come again, for another */
  TN_RECORD_WATCHED_MODULE = 28, /* module, whose hidden frames are all reported */
  TN_RECORD_HIDDEN_FRAME = 29,   /* method, the method that may inline it; 0 for a tail call */

  TN_RECORD_SNAPSHOT_BEGIN = 30, /* time */
  /* type, TnLayoutKind, size in bytes (of an array: the offset of its elements), then fields
   * (bytes): each an offset and a name (text) */
  TN_RECORD_LAYOUT = 31,
  TN_RECORD_OBJECTS = 32,           /* entries (bytes) */
  TN_RECORD_ROOTS = 33,             /* entries (bytes): address, kind, flags, method */
  TN_RECORD_STATICS = 34,           /* entries (bytes): address, class (text), field (text) */
  TN_RECORD_DEPENDENT_HANDLES = 35, /* entries (bytes): key, value */
  TN_RECORD_FROZEN_RANGE = 36,      /* address, length */
  TN_RECORD_SNAPSHOT_END = 37,      /* time, pause, resident bytes, those of the GC; 0 is unknown */

  TN_RECORD_DOUBLED_SAMPLE = 39, /* as an event: a sample that stands for two */

  TN_RECORD_CALL_MODE = 40,        /* 1 if calls are traced, 1 if blocked time is unknown */
  TN_RECORD_CALL_SWITCH = 41,      /* time, 1 for on or 0 for off */
  TN_RECORD_CALL_PATTERN = 42,     /* 1 if it excludes, 1 if it has matched, pattern (text) */
  TN_RECORD_CALL_NAMES = 43,       /* entries (bytes): a name (text) that a pattern could match */
  TN_RECORD_CALL_PATHS = 44,       /* thread, entries (bytes) */
  TN_RECORD_CALLS = 45,            /* thread, entries (bytes) */
  TN_RECORD_CALL_THREAD_END = 46,  /* thread */
  TN_RECORD_CALL_EVENT = 47,       /* time, thread, TnCallEvent, depth, method, values (bytes) */
  TN_RECORD_SIGNATURE = 48,        /* method, TnElement, parameters (bytes): TnElement, name */
  TN_RECORD_UNCOUNTED_METHOD = 49, /* method */

  TN_RECORD_SEGMENT_END = 60, /* time; the journal goes on in the next segment */
  TN_RECORD_OMISSION = 61,    /* TnOmission: what a size cap had no room for */
} TnRecordKind;

typedef enum { TN_OMITTED_SNAPSHOT, TN_OMITTED_REST } TnOmission;

/* Whether later records depend on it, so that every later segment must repeat it. Those about
 * threads are recap.c's concern. */
static inline bool tn_journal_record_lasts(uint64_t kind) {
  return (kind >= TN_RECORD_MODULE && kind <= TN_RECORD_SITE) ||
         (kind >= TN_RECORD_PROVIDER && kind <= TN_RECORD_MODULE_VERSION) ||
         kind == TN_RECORD_PROPERTY || kind == TN_RECORD_LAYOUT || kind == TN_RECORD_CALL_MODE ||
         kind == TN_RECORD_CALL_PATTERN || kind == TN_RECORD_CALL_NAMES ||
         kind == TN_RECORD_SIGNATURE || kind == TN_RECORD_UNCOUNTED_METHOD;
}

enum {
  TN_JOURNAL_WORD_SIZE = 8,
  TN_JOURNAL_PROVIDER_RUNTIME = 0,
};

#define TN_JOURNAL_RUNTIME_PROVIDER_NAME "Microsoft-Windows-DotNETRuntime"

typedef enum {
  TN_JOURNAL_COLLECTIBLE = 1 << 0,
  TN_JOURNAL_ARRAY = 1 << 1,
  TN_JOURNAL_STRING = 1 << 2,
  TN_JOURNAL_FINALIZABLE = 1 << 3,
  TN_JOURNAL_CRITICAL = 1 << 4,
} TnJournalFlags;

typedef enum { TN_LAYOUT_OBJECT, TN_LAYOUT_ARRAY, TN_LAYOUT_STRING } TnLayoutKind;

typedef enum {
  TN_CALL_ENTER,
  TN_CALL_LEAVE,
  TN_CALL_UNWIND,
  TN_CALL_TAIL_CALL,
  TN_N_CALL_EVENTS,
} TnCallEvent;

/* The first byte of a type in a signature, as ECMA-335 numbers them. */
typedef enum {
  TN_ELEMENT_VOID = 0x01,
  TN_ELEMENT_BOOLEAN = 0x02,
  TN_ELEMENT_CHAR = 0x03,
  TN_ELEMENT_INT32 = 0x08,
  TN_ELEMENT_UINT32 = 0x09,
  TN_ELEMENT_INT64 = 0x0a,
  TN_ELEMENT_UINT64 = 0x0b,
  TN_ELEMENT_SINGLE = 0x0c,
  TN_ELEMENT_DOUBLE = 0x0d,
  TN_ELEMENT_STRING = 0x0e,
  TN_ELEMENT_NATIVE_INT = 0x18,
  TN_ELEMENT_NATIVE_UINT = 0x19,
} TnElement;

static inline bool tn_element_is_traced(TnElement type) {
  return (type >= TN_ELEMENT_BOOLEAN && type <= TN_ELEMENT_STRING) ||
         type == TN_ELEMENT_NATIVE_INT || type == TN_ELEMENT_NATIVE_UINT;
}

/* The low bits of the number that starts an entry of TN_RECORD_OBJECTS. */
enum { TN_OBJECTS_IS_OBJECT = 1, TN_OBJECTS_HAS_GAP = 2, TN_OBJECTS_TYPE_SHIFT = 2 };

static inline uint64_t tn_journal_round_to_words(uint64_t size_bytes) {
  return (size_bytes + TN_JOURNAL_WORD_SIZE - 1) / TN_JOURNAL_WORD_SIZE;
}

/* Reads a text or a run of bytes, and returns a cursor over it. */
static inline TnPayload tn_journal_get_bytes(TnPayload *cursor) {
  uint64_t size = tn_payload_varint(cursor);
  if (size > (uint64_t)(cursor->end - cursor->next)) {
    cursor->overrun = true;
    size = 0;
  }
  cursor->next += size;
  return (TnPayload){cursor->next - size, cursor->next, false};
}

/* Reads one record. If it is not all there, returns false and leaves `stream` as it was. */
static inline bool tn_journal_get_record(TnPayload *stream, uint64_t *kind, TnPayload *payload) {
  TnPayload ahead = *stream;
  *kind = tn_payload_varint(&ahead);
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

/* An address is stored as its distance in words from one that the reader already has. */
static inline uint64_t tn_journal_fold_address(uint64_t address, uint64_t from) {
  return tn_journal_fold_sign((int64_t)(address - from) / TN_JOURNAL_WORD_SIZE);
}

static inline uint64_t tn_journal_unfold_address(uint64_t distance, uint64_t from) {
  return from + (uint64_t)tn_journal_unfold_sign(distance) * TN_JOURNAL_WORD_SIZE;
}
