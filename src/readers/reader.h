/* A reader turns one format into calls on the model. */
#pragma once

#include "model/model.h"
#include "readers/call-filters.h"
#include "readers/call-trace.h"

/* One input on its way into a store. */
typedef struct TnSource TnSource;

#define TN_READER_HEAD_BYTES 4096

typedef struct {
  const char *title; /* "CLR Profiler log" */
  /* `head` is the first TN_READER_HEAD_BYTES of a file, or all of a shorter one; of a stream that
   * is still being written, at least 8 bytes. */
  gboolean (*recognize)(const guint8 *head, gsize length);
  /* Reads to the end. Damage that leaves something to show is a loss noted on the model, and not a
   * failure. The source's name is put before an error's message. */
  gboolean (*read)(TnSource *source, GError **error);
} TnReader;

/* The source finishes and frees the model after `read`. */
TnModel *tn_source_add_process(TnSource *self, gint64 pid, const char *name);

/* Points at the unread bytes: at least `wanted` of them unless the input ends first, and often
 * many more. They stay valid until the next peek. It waits for a live input, and may checkpoint
 * the models meanwhile. Fails when cancelled, and when the input or the store has failed.
 * `wanted` may come from the input: memory grows only as bytes arrive. */
gboolean tn_source_peek(TnSource *self, gsize wanted, const guint8 **out_bytes, gsize *out_length,
                        GError **error);
void tn_source_consume(TnSource *self, gsize length);
guint64 tn_source_get_offset(TnSource *self);
/* Whether it is still being written. Reading such a source checkpoints its models. */
gboolean tn_source_is_live(TnSource *self);

/* Files can be read more than once; sockets and pipes cannot. */
gboolean tn_source_can_seek(TnSource *self);
gboolean tn_source_seek(TnSource *self, guint64 offset, GError **error);

/* For messages. */
const char *tn_source_get_name(TnSource *self);
/* NULL unless the source is a file. */
const char *tn_source_get_path(TnSource *self);
GCancellable *tn_source_get_cancellable(TnSource *self);
TnCallFilters *tn_source_get_call_filters(TnSource *self);
/* NULL if nobody listens to traced calls. */
TnCallTrace *tn_source_get_call_trace(TnSource *self);
/* For a reader that does not go through peek: the part done, from 0 to 1. */
void tn_source_set_progress(TnSource *self, double fraction);

/* Reads a member of an archive with whichever reader recognises it. */
gboolean tn_source_read_member(TnSource *self, GInputStream *member, const char *name,
                               GError **error);
