/* Events that tracerpt has turned into text, turned back so that the one decoder can read them. */
#pragma once

#include "readers/trace/trace.h"

typedef struct {
  const char *provider, *name; /* `name` may be NULL */
  guint32 id, pid;
  guint8 version;
  guint64 thread;
  gint64 time_100ns;              /* from any origin */
  const char *const *field_names; /* NULL if the values are in the order of the event's layout */
  const char *const *values;
  guint n_values;
  gboolean is_unreliable;  /* values may be under the wrong names, so they stay text */
  const char *hexadecimal; /* the payload itself, in place of values; or NULL */
} TnTextEvent;

typedef struct {
  TnTrace *trace;
  GHashTable *layouts; /* by kind */
  GByteArray *payload;
  gint64 origin_100ns;
  guint8 pointer_size; /* of payloads in hexadecimal */
} TnTextEvents;

void tn_text_events_init(TnTextEvents *self, TnSource *source);
void tn_text_events_clear(TnTextEvents *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnTextEvents, tn_text_events_clear)

void tn_text_events_add(TnTextEvents *self, const TnTextEvent *event);
/* Takes a count from the log's header. */
void tn_text_events_note_lost(TnTextEvents *self, const char *count);
