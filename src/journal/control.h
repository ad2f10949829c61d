/* The control socket: a Unix stream socket in the profiled process that only its owner (and root)
 * can use. It exists from the moment the profiler is loaded (when an attach is answered, it is
 * already listening) until the process ends. The profiler never unloads: between recordings it is
 * idle, and `record` starts the next one. So try this socket first, and attach only if it is
 * absent.
 *
 * A client connects, sends one line and reads one line, both UTF-8 and ended by '\n':
 *
 *   COMMAND[ ARGUMENT]
 *   ok[ KEY=NUMBER]...      or      error CODE SENTENCE
 *
 * Commands are served one at a time. Clients ignore keys that they do not know. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TN_CONTROL_LINE_SIZE = 16384, TN_CONTROL_REPLY_SIZE = 512 };

/* record SETTINGS: starts a recording. SETTINGS are separated by tabs (tn_settings_format). If
 * they name no socket and no file, the journal follows the reply's '\n' on this same connection,
 * and closing the connection stops the recording. Fails with `busy` while another is under way. */
#define TN_CONTROL_RECORD "record"
/* Answers once the snapshot is taken and queued for sending, with `snapshot` (its number in this
 * recording, from 1), `pause_ns` and `objects`. Keep reading the journal meanwhile. */
#define TN_CONTROL_SNAPSHOT "snapshot"
/* Stop and restart the recording of allocations and calls; collections are still recorded. */
#define TN_CONTROL_PAUSE "pause"
#define TN_CONTROL_RESUME "resume"
/* allocations on|off, and calls on|off: the same for one of the two. */
#define TN_CONTROL_ALLOCATIONS "allocations"
#define TN_CONTROL_CALLS "calls"
/* mark TEXT. The text runs to the end of the line, so it can hold no line break. */
#define TN_CONTROL_MARK "mark"
/* Ends the journal as complete and answers; the journal's connection closes once all is sent. */
#define TN_CONTROL_STOP "stop"
/* Works when idle too. Answers with `pid` (as the process sees it), `recording`, `paused`,
 * `allocations` (a TnRecordAllocations), `calls` (a TnCallState), `snapshots`, `resident_bytes`
 * and, once a collection has been seen, `heap_bytes` (after the last one). */
#define TN_CONTROL_STATUS "status"

typedef enum { TN_CALLS_ABSENT, TN_CALLS_OFF, TN_CALLS_ON } TnCallState;

#define TN_CONTROL_ERROR_BUSY "busy"     /* `record` while recording */
#define TN_CONTROL_ERROR_IDLE "idle"     /* the command needs a recording, and there is none */
#define TN_CONTROL_ERROR_USAGE "usage"   /* unknown command, or a bad setting */
#define TN_CONTROL_ERROR_FAILED "failed" /* anything else */

/* What a refused attach returns as its HRESULT. At launch there is nobody to answer, so the
 * journal holds a TN_RECORD_FAILURE instead (see format.h). */
#define TN_ATTACH_UNSUPPORTED_RUNTIME 0xA0540001U /* older than .NET 8 */
#define TN_ATTACH_BAD_SETTINGS 0xA0540002U
#define TN_ATTACH_NO_CONTROL_SOCKET 0xA0540003U /* the temporary directory is not writable */
#define TN_ATTACH_NO_OUTPUT 0xA0540004U         /* the socket or file could not be opened */

/* Writes DIRECTORY/tenure-PID-START-socket, which lies beside the runtime's diagnostics socket and
 * is named like it. `directory` is the process's TMPDIR, or /tmp if that is unset or empty; from
 * outside, put /proc/PID/root before it. `pid` is the id inside the process's own namespace, and
 * `start_ticks` field 22 of its /proc/PID/stat. Returns false if `size` is too small. */
bool tn_control_format_path(char *out, size_t size, const char *directory, uint64_t pid,
                            uint64_t start_ticks);

/* Finds KEY=NUMBER in an `ok` reply. */
bool tn_control_get_number(const char *reply, const char *key, uint64_t *out);
