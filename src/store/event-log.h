/* Every event of a process, with its payload as it came. A row of `event_blocks` is a zstd frame of
 * events, each being five unsigned LEB128 numbers and then the payload: its kind, the nanoseconds
 * since the event before (or since `first_ns`), its thread, its stack and the payload's size. */
#pragma once

#include <sqlite3.h>

#include "store/event-layout.h"
#include "store/store-writer.h"
#include "store/vocabulary.h"

typedef struct {
  guint id; /* small, and different for each kind that one log is given */
  const char *provider, *name;
  const char *layout; /* may be NULL */
  guint32 event_id;
  guint8 version, pointer_size;
} TnEventKind;

typedef struct TnEventLog TnEventLog;

TnEventLog *tn_event_log_new(TnStoreWriter *store, guint process);
/* `kind` must outlive the log. An earlier time than the last counts as the last. */
void tn_event_log_append(TnEventLog *self, const TnEventKind *kind, gint64 time_ns,
                         TnThreadId thread, TnStackId stack, const guint8 *payload, gsize size);
void tn_event_log_flush(TnEventLog *self);
/* Flushes first. */
void tn_event_log_free(TnEventLog *self);

/* Reading. Ids come from a file: check them before they index anything. */

typedef struct {
  guint64 kind, thread, stack;
  gint64 time_ns;
  TnPayload payload;
} TnLoggedEvent;

typedef struct {
  guint8 *bytes;
  TnPayload rest; /* overrun if the block is damaged */
  gint64 time_ns;
} TnEventBlock;

/* Takes `first_ns` and `data` from this column of a row and the next. `self` starts zeroed. */
void tn_event_block_load(TnEventBlock *self, sqlite3_stmt *row, int column);
gboolean tn_event_block_next(TnEventBlock *self, TnLoggedEvent *out_event);
void tn_event_block_clear(TnEventBlock *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnEventBlock, tn_event_block_clear)

/* Gives a connection the table `events`. Returns an SQLite status. */
int tn_events_register(sqlite3 *db);
