/* The life of a recording. A process has at most one at a time, and any number in turn. */
#pragma once

#include "journal/settings.h"
#include "profiler/core/os.h"
#include "profiler/snapshot.h"

/* Before anything else. Exact allocations can be asked for only while the runtime starts. */
void tn_recorder_init(bool at_launch, bool allows_exact);

/* These are for one thread at a time: the one that loads the library, and then the control thread.
 * `stream` is taken over. A failure to start is written to it. */
bool tn_recorder_start(const TnSettings *settings, TnOsStream stream, bool at_launch);
void tn_recorder_refuse(TnOsStream stream, const char *reason);
void tn_recorder_stop(void);
void tn_recorder_set_paused(bool paused);
void tn_recorder_mark(const char *text);
bool tn_recorder_take_snapshot(TnSnapshotResult *out);
uint64_t tn_recorder_get_snapshot_count(void);
/* Stops a recording whose reader has gone, takes the snapshots that are due, and finishes if a
 * signal is ending the process. Returns the milliseconds until the next snapshot, or -1. */
int tn_recorder_catch_up(void);

/* For any thread. The current recording has a number that no other has had, or is 0. */
uint32_t tn_recorder_get_current(void);
TnRecordAllocations tn_recorder_get_allocations(void);
bool tn_recorder_is_paused(void);
/* Whether a signal is held, and any snapshot under way is the last. */
bool tn_recorder_is_ending(void);
void tn_recorder_note_heap_size(uint64_t size_bytes);
/* A changed method of the core library is about to be compiled. */
void tn_recorder_note_changed_method(void);
/* The program is about to exit. Returns once any snapshot for that has been taken. */
void tn_recorder_note_exit(void);
/* Completes the journal as the process ends, without calling the runtime. */
void tn_recorder_finish(void);
