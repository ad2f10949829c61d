/* What the parts of the journal reader share. Each tn_journal_read_* takes one record's payload,
 * and marks that as overrun if it is too short or holds something impossible. */
#pragma once

#include "journal/format.h"
#include "readers/call-filters.h"
#include "readers/clr-events/decoder.h"
#include "readers/journal/calls-lines.h"
#include "readers/symbols/symbols.h"
#include "readers/trace/event-recorder.h"
#include "util/input-limits.h"

/* No object or range is this large, so sums of addresses and sizes cannot overflow. */
#define TN_JOURNAL_MAX_WORDS (G_GUINT64_CONSTANT(1) << 40)

typedef struct {
  TnTypeId id;
  TnJournalFlags flags;
  gboolean has_layout;
  TnLayoutKind layout_kind;
  guint64 layout_size_bytes;
} TnJournalType;

typedef struct {
  TnFunctionId id;
  const char *full_name;
  gboolean is_allocator;
} TnJournalMethod;

/* The model's sites have one size each, so of one whose size varies this is the last. */
typedef struct {
  TnSiteId id;
  TnTypeId type;
  TnStackId stack;
  guint32 size_varies;
  guint64 size_words;
} TnJournalSite;

typedef struct {
  TnThreadId id;
  guint64 last_site;
  guint64 next_address;
  guint64 time_us;
  GArray *call_paths; /* NULL until it has any */
} TnJournalThread;

typedef struct {
  TnModel *model;
  TnClrDecoder *decoder;
  TnEventRecorder *recorder;
  gboolean follows_every_object;
  gboolean lacks_start; /* it begins with a later segment */
  gint64 origin_ns;     /* when that begins, which is our time 0 */
  TnTypeId event_type;  /* of the event that the decoder has in hand */

  /* By their ids in the journal. Each has an element 0, which stands for none. */
  GArray *modules; /* const char *: the assembly's name */
  GPtrArray *module_symbols;
  GHashTable *builds; /* which those share */
  GArray *types;
  GArray *methods;
  GArray *stacks; /* TnStackId */
  GArray *sites;
  GArray *providers; /* const char *; element 0 is the runtime */
  GStringChunk *texts;

  GHashTable *event_metadata; /* provider, id and version to GBytes */

  GHashTable *threads;         /* operating-system id to TnJournalThread */
  GHashTable *managed_threads; /* the runtime's id to TnThreadId */
  GHashTable *thread_names;    /* the runtime's id to a name */
  GHashTable *live_handles;

  gint64 pid;
  TnCallFilters *call_filters;
  TnCallTrace *call_trace; /* NULL if nobody listens */
  TnCallLines *call_lines; /* NULL unless calls are traced, too */

  /* A snapshot's records come before the end of its collection, and wait here for that. */
  gboolean in_snapshot;
  GQueue snapshot_records;
  GArray *snapshot_ranges; /* TnHeapRange */
  guint64 n_inner_words;   /* that have been named after the field that they lie in */
} TnJournal;

typedef void TnJournalRecordReader(TnJournal *self, TnPayload *payload);

/* Reads an id, and gives that element of one of the journal's arrays. */
#define TN_JOURNAL_GET(type, array, payload)                                                       \
  (&g_array_index(array, type, tn_journal_get_below(payload, (array)->len)))

static inline guint64 tn_journal_get_below(TnPayload *payload, guint64 limit) {
  guint64 value = tn_payload_varint(payload);
  payload->overrun |= value >= limit;
  return value < limit ? value : 0;
}

static inline gint64 tn_journal_get_duration(TnPayload *payload) {
  return (gint64)tn_journal_get_below(payload, G_MAXINT64 / 2);
}

static inline gint64 tn_journal_get_time(const TnJournal *self, TnPayload *payload) {
  gint64 time_ns = tn_journal_get_duration(payload) - self->origin_ns;
  return MAX(time_ns, 0);
}

static inline gboolean tn_journal_has_more(const TnPayload *entries) {
  return entries->next < entries->end && !entries->overrun;
}

char *tn_journal_dup_text(TnPayload *payload);
/* The same, cut to TN_MAX_LABEL_BYTES. */
char *tn_journal_dup_label(TnPayload *payload);

/* journal-definitions.c */
void tn_journal_init_definitions(TnJournal *self);
void tn_journal_clear_definitions(TnJournal *self);
TnJournalRecordReader tn_journal_read_module, tn_journal_read_module_version, tn_journal_read_type,
    tn_journal_read_method, tn_journal_read_stack, tn_journal_read_site, tn_journal_read_thread,
    tn_journal_read_thread_name, tn_journal_read_thread_end, tn_journal_read_provider;
TnJournalThread *tn_journal_get_thread(TnJournal *self, TnPayload *payload);

/* journal-activity.c */
TnJournalRecordReader tn_journal_read_allocations, tn_journal_read_event,
    tn_journal_read_doubled_sample, tn_journal_read_event_metadata, tn_journal_read_finalization,
    tn_journal_read_handle_set, tn_journal_read_handle_free, tn_journal_read_compilation,
    tn_journal_read_module_load, tn_journal_read_watched_module, tn_journal_read_hidden_frame;

/* calls.c */
TnJournalRecordReader tn_journal_read_call_mode, tn_journal_read_call_switch,
    tn_journal_read_call_pattern, tn_journal_read_call_names, tn_journal_read_call_paths,
    tn_journal_read_calls, tn_journal_read_call_thread_end, tn_journal_read_call_event,
    tn_journal_read_signature, tn_journal_read_uncounted_method;

/* journal-snapshot.c */
TnJournalRecordReader tn_journal_read_snapshot_begin, tn_journal_read_snapshot_end,
    tn_journal_read_layout, tn_journal_read_frozen_range;
void tn_journal_keep_snapshot_record(TnJournal *self, TnRecordKind kind, TnPayload *payload);
void tn_journal_watch_snapshot_event(TnJournal *self, const TnClrEvent *event);
void tn_journal_drop_snapshot(TnJournal *self);
