/* How the profiler library is switched on and told what to record.
 *
 * Settings are NAME=VALUE strings. The same strings serve as environment variables at launch, as
 * the client data of an attach (each ended by a zero byte) and as the arguments of the `record`
 * command (see control.h). Unknown names are ignored. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TN_PROFILER_CLSID "{7E4E0B5A-3C1D-4F6B-9A27-54656E757265}"
/* The same as a GUID lies in memory, and in the diagnostics socket's attach message. */
#define TN_PROFILER_CLSID_BYTES                                                                    \
  { 0x5a, 0x0b, 0x4e, 0x7e, 0x1d, 0x3c, 0x6b, 0x4f, 0x9a, 0x27, 0x54, 0x65, 0x6e, 0x75, 0x72, 0x65 }
#ifdef _WIN32
#define TN_PROFILER_LIBRARY "tenure-profiler.dll"
#else
#define TN_PROFILER_LIBRARY "libtenure-profiler.so"
#endif

/* A listening Unix stream socket. Each process connects once and sends its journal. */
#define TN_SETTING_SOCKET "TENURE_SOCKET"
/* A journal file, used when there is no socket. "%p" stands for the process id. An existing file
 * is never replaced: ".PID" goes before the extension instead. With neither setting the profiler
 * loads, opens its control socket and waits for a `record` command. */
#define TN_SETTING_OUTPUT "TENURE_OUTPUT"
/* With a file: write segments, and remove the oldest to stay under this many bytes. 0 is no cap. */
#define TN_SETTING_MAX_BYTES "TENURE_MAX_BYTES"
/* exact (the default), sampled or off. In a process that was not launched with exact allocations,
 * exact means sampled. */
#define TN_SETTING_ALLOCATIONS "TENURE_ALLOCATIONS"
/* 1: record no allocations or calls until `resume`. */
#define TN_SETTING_PAUSED "TENURE_PAUSED"
/* 1: take a snapshot when the program begins an orderly exit. */
#define TN_SETTING_SNAPSHOT_AT_EXIT "TENURE_SNAPSHOT_AT_EXIT"
/* Milliseconds from the end of one timed snapshot to the start of the next. */
#define TN_SETTING_SNAPSHOT_INTERVAL_MS "TENURE_SNAPSHOT_INTERVAL_MS"
/* Take one snapshot after the first collection that leaves the heap larger than this. */
#define TN_SETTING_SNAPSHOT_HEAP_BYTES "TENURE_SNAPSHOT_HEAP_BYTES"
/* 1: snapshots keep the text of strings, and not only hashes. */
#define TN_SETTING_STRING_VALUES "TENURE_STRING_VALUES"
/* 1: compare every cached stack with the runtime's own walk, and record the counts. Slow. */
#define TN_SETTING_CHECK_STACKS "TENURE_CHECK_STACKS"
/* Further events to record: NAME:0xKEYWORDS:LEVEL, with commas between. */
#define TN_SETTING_PROVIDERS "TENURE_PROVIDERS"
/* 1: count and time calls. It works only at launch, like the four that follow. */
#define TN_SETTING_CALLS "TENURE_CALLS"
/* Patterns of the methods whose calls count, with semicolons between. */
#define TN_SETTING_INCLUDE "TENURE_INCLUDE"
#define TN_SETTING_EXCLUDE "TENURE_EXCLUDE"
#define TN_PATTERN_SEPARATOR ";"
#define TN_ASSEMBLY_PREFIX "assembly:"
/* 1: also put every call into the journal; and its arguments and result. */
#define TN_SETTING_TRACE_CALLS "TENURE_TRACE_CALLS"
#define TN_SETTING_TRACE_VALUES "TENURE_TRACE_VALUES"

enum { TN_SETTINGS_PATH_SIZE = 4096, TN_SETTINGS_TEXT_SIZE = 5 * TN_SETTINGS_PATH_SIZE + 1024 };

typedef enum {
  TN_RECORD_ALLOCATIONS_EXACT,
  TN_RECORD_ALLOCATIONS_SAMPLED,
  TN_RECORD_ALLOCATIONS_OFF,
} TnRecordAllocations;

/* All zeros are the defaults. */
typedef struct {
  char socket_path[TN_SETTINGS_PATH_SIZE];
  char output_path[TN_SETTINGS_PATH_SIZE];
  char providers[TN_SETTINGS_PATH_SIZE];
  char include[TN_SETTINGS_PATH_SIZE];
  char exclude[TN_SETTINGS_PATH_SIZE];
  TnRecordAllocations allocations;
  bool paused;
  bool snapshot_at_exit;
  bool string_values;
  bool check_stacks;
  bool calls, trace_calls, trace_values;
  uint64_t snapshot_interval_ms;
  uint64_t snapshot_heap_bytes;
  uint64_t max_bytes;
} TnSettings;

/* Applies one NAME=VALUE. Returns false if the name is known and the value is not valid for it. */
bool tn_settings_apply(TnSettings *self, const char *assignment);

/* Writes every setting, defaults too (so that they override inherited variables), each followed by
 * `separator`: '\0' for an environment or client data, '\t' for `record`. Returns the length; a
 * zero byte follows. */
size_t tn_settings_format(const TnSettings *self, char separator, char out[TN_SETTINGS_TEXT_SIZE]);

/* "exact", "sampled" or "off". */
const char *tn_record_allocations_get_name(TnRecordAllocations allocations);
