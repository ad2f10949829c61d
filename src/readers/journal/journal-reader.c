/* Reads the journal that the profiler library writes: see docs/journal.md. */
#include "journal/program.h"
#include "journal/settings.h"
#include "readers/journal/journal.h"
#include "readers/reader.h"
#include "util/error.h"

#include <glib/gi18n.h>

enum { MAX_RECORD_SIZE = TN_JOURNAL_MAX_PAYLOAD_SIZE + 2 * TN_MAX_VARINT_SIZE };

typedef enum {
  STATE_READING,
  STATE_ENDED,
  STATE_DAMAGED,
  STATE_REFUSED,
  STATE_BETWEEN_SEGMENTS,
  STATE_STRAY_SEGMENT,
  STATE_OUT_OF_ROOM,
} State;

typedef struct {
  TnJournal journal;
  TnSource *source;
  State state;
  char *name;
  char *command;
  char *refusal;
  guint64 start_us;
  guint64 segment;
  gboolean in_recap; /* of a segment that follows the one before, and so tells nothing new */
} Reader;

static gboolean recognize(const guint8 *head, gsize length) {
  return length >= 8 && memcmp(head, TN_JOURNAL_MAGIC, MIN(length, TN_JOURNAL_MAGIC_SIZE)) == 0;
}

static void read_property(TnJournal *self, TnPayload *payload) {
  g_autofree char *key = tn_journal_dup_text(payload);
  g_autofree char *value = tn_journal_dup_text(payload);
  tn_model_set_property(self->model, key, value);
}

static void read_time(TnJournal *self, TnPayload *payload) {
  tn_model_set_time(self->model, tn_journal_get_time(self, payload));
}

static void read_mark(TnJournal *self, TnPayload *payload) {
  read_time(self, payload);
  g_autofree char *text = tn_journal_dup_text(payload);
  tn_model_add_mark(self->model, text);
}

static void read_pause(TnJournal *self, TnPayload *payload) {
  read_time(self, payload);
  gboolean paused = tn_payload_varint(payload) != 0;
  self->follows_every_object = FALSE;
  tn_model_set_paused(self->model, paused, paused ? _("Recording paused") : _("Recording resumed"));
}

static TnJournalRecordReader *const record_readers[] = {
    [TN_RECORD_END] = read_time,
    [TN_RECORD_SEGMENT_END] = read_time,
    [TN_RECORD_PROPERTY] = read_property,
    [TN_RECORD_TIME] = read_time,
    [TN_RECORD_MARK] = read_mark,
    [TN_RECORD_PAUSE] = read_pause,
    [TN_RECORD_MODULE] = tn_journal_read_module,
    [TN_RECORD_MODULE_VERSION] = tn_journal_read_module_version,
    [TN_RECORD_TYPE] = tn_journal_read_type,
    [TN_RECORD_METHOD] = tn_journal_read_method,
    [TN_RECORD_STACK] = tn_journal_read_stack,
    [TN_RECORD_SITE] = tn_journal_read_site,
    [TN_RECORD_THREAD] = tn_journal_read_thread,
    [TN_RECORD_THREAD_NAME] = tn_journal_read_thread_name,
    [TN_RECORD_THREAD_END] = tn_journal_read_thread_end,
    [TN_RECORD_PROVIDER] = tn_journal_read_provider,
    [TN_RECORD_EVENT_METADATA] = tn_journal_read_event_metadata,
    [TN_RECORD_ALLOCATIONS] = tn_journal_read_allocations,
    [TN_RECORD_EVENT] = tn_journal_read_event,
    [TN_RECORD_DOUBLED_SAMPLE] = tn_journal_read_doubled_sample,
    [TN_RECORD_FINALIZATION] = tn_journal_read_finalization,
    [TN_RECORD_HANDLE_SET] = tn_journal_read_handle_set,
    [TN_RECORD_HANDLE_FREE] = tn_journal_read_handle_free,
    [TN_RECORD_COMPILATION] = tn_journal_read_compilation,
    [TN_RECORD_WATCHED_MODULE] = tn_journal_read_watched_module,
    [TN_RECORD_HIDDEN_FRAME] = tn_journal_read_hidden_frame,
    [TN_RECORD_MODULE_LOAD] = tn_journal_read_module_load,
    [TN_RECORD_SNAPSHOT_BEGIN] = tn_journal_read_snapshot_begin,
    [TN_RECORD_LAYOUT] = tn_journal_read_layout,
    [TN_RECORD_FROZEN_RANGE] = tn_journal_read_frozen_range,
    [TN_RECORD_SNAPSHOT_END] = tn_journal_read_snapshot_end,
    [TN_RECORD_CALL_MODE] = tn_journal_read_call_mode,
    [TN_RECORD_CALL_SWITCH] = tn_journal_read_call_switch,
    [TN_RECORD_CALL_PATTERN] = tn_journal_read_call_pattern,
    [TN_RECORD_CALL_NAMES] = tn_journal_read_call_names,
    [TN_RECORD_CALL_PATHS] = tn_journal_read_call_paths,
    [TN_RECORD_CALLS] = tn_journal_read_calls,
    [TN_RECORD_CALL_THREAD_END] = tn_journal_read_call_thread_end,
    [TN_RECORD_CALL_EVENT] = tn_journal_read_call_event,
    [TN_RECORD_SIGNATURE] = tn_journal_read_signature,
    [TN_RECORD_UNCOUNTED_METHOD] = tn_journal_read_uncounted_method,
};

static void read_process(Reader *self, TnPayload *payload) {
  self->journal.pid = (gint64)tn_journal_get_below(payload, G_MAXINT64);
  self->name = tn_journal_dup_text(payload);
  self->command = tn_journal_dup_text(payload);
  self->start_us = tn_journal_has_more(payload) ? tn_payload_varint(payload) : 0;
}

static void add_process(Reader *self) {
  TnModel *model =
      tn_source_add_process(self->source, self->journal.pid, self->name ? self->name : "");
  if (self->command != NULL)
    tn_model_set_property(model, "command", self->command);
  if (self->name != NULL && tn_program_is_build_tool(self->name))
    tn_model_set_property(model, TN_PROPERTY_BUILD_TOOL, "1");
  self->journal.model = model;
}

static TnTypeId find_event_type(guint64 class_id, gpointer data) {
  return ((TnJournal *)data)->event_type;
}

static void read_segment_start(Reader *self, TnPayload *payload) {
  TnJournal *journal = &self->journal;
  self->segment = tn_payload_varint(payload);
  journal->origin_ns = tn_journal_get_duration(payload);
  journal->lacks_start = TRUE;
  tn_model_set_property(journal->model, TN_PROPERTY_JOINED_LATE, "1");
  tn_model_note_loss(
      journal->model,
      _("This starts with segment %llu of a journal with a size cap. The first %.3f s of the "
        "recording are left out, with who allocated the objects made in them."),
      (unsigned long long)self->segment, (double)journal->origin_ns / 1e9);
}

static void read_mode(Reader *self, TnPayload *payload) {
  TnJournal *journal = &self->journal;
  guint64 allocations = tn_payload_varint(payload);
  gboolean exact = allocations == TN_RECORD_ALLOCATIONS_EXACT;
  gboolean sampled = allocations == TN_RECORD_ALLOCATIONS_SAMPLED;
  gboolean at_launch = tn_journal_has_more(payload) && tn_payload_varint(payload) != 0;
  add_process(self);
  if (tn_journal_has_more(payload))
    read_segment_start(self, payload);
  tn_model_declare(journal->model, TN_CONTENTS_COLLECTIONS | TN_CONTENTS_SURVIVAL |
                                       TN_CONTENTS_FINALIZATION | TN_CONTENTS_ASSEMBLIES |
                                       TN_CONTENTS_SNAPSHOTS);
  if (exact)
    tn_model_declare(journal->model, TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_COMPILATIONS |
                                         (journal->lacks_start ? 0 : TN_CONTENTS_HANDLES));
  if (sampled)
    tn_model_declare(journal->model, TN_CONTENTS_SAMPLED_ALLOCATIONS);
  tn_model_adopt_snapshot_objects(journal->model);
  journal->follows_every_object = exact && at_launch;
  journal->decoder = tn_clr_decoder_new(
      journal->model, TN_CLR_FOLLOW_OBJECTS | (sampled ? TN_CLR_SAMPLE_ALLOCATIONS : 0));
  journal->recorder = tn_event_recorder_new(journal->model);
  tn_clr_decoder_set_type_finder(journal->decoder, find_event_type, journal);
}

/* A process that could not be recorded is not added. */
static void read_opening_record(Reader *self, guint64 kind, TnPayload *payload) {
  if (kind == TN_RECORD_PROCESS && self->name == NULL) {
    read_process(self, payload);
  } else if (kind == TN_RECORD_MODE) {
    read_mode(self, payload);
  } else if (kind == TN_RECORD_FAILURE) {
    self->refusal = tn_journal_dup_text(payload);
    self->state = STATE_REFUSED;
  }
}

/* Makes sure that this is the next segment of the same journal. */
static void check_recap(Reader *self, guint64 kind, TnPayload *payload) {
  gboolean fits = TRUE;
  if (kind == TN_RECORD_PROCESS) {
    fits = tn_payload_varint(payload) == (guint64)self->journal.pid;
    tn_journal_get_bytes(payload);
    tn_journal_get_bytes(payload);
    fits &= tn_payload_varint(payload) == self->start_us;
  } else if (kind == TN_RECORD_MODE) {
    tn_payload_varint(payload);
    tn_payload_varint(payload);
    fits = tn_payload_varint(payload) == self->segment + 1;
  }
  self->in_recap = kind != TN_RECORD_TIME;
  self->segment += kind == TN_RECORD_TIME;
  if (!fits)
    self->state = STATE_STRAY_SEGMENT;
}

static void read_omission(Reader *self, TnPayload *payload) {
  if (tn_payload_varint(payload) != TN_OMITTED_SNAPSHOT) {
    self->state = STATE_OUT_OF_ROOM;
    return;
  }
  tn_journal_drop_snapshot(&self->journal);
  tn_clr_decoder_set_forcing(self->journal.decoder, FALSE);
  tn_model_note_loss(self->journal.model,
                     _("A snapshot was too large for the size cap, and is left out."));
}

static void read_record(Reader *self, guint64 kind, TnPayload *payload) {
  if (self->in_recap) {
    check_recap(self, kind, payload);
    return;
  }
  if (self->journal.model == NULL)
    read_opening_record(self, kind, payload);
  else if (kind == TN_RECORD_OMISSION)
    read_omission(self, payload);
  else if (kind >= TN_RECORD_OBJECTS && kind <= TN_RECORD_DEPENDENT_HANDLES)
    tn_journal_keep_snapshot_record(&self->journal, (TnRecordKind)kind, payload);
  else if (kind < G_N_ELEMENTS(record_readers) && record_readers[kind] != NULL)
    record_readers[kind](&self->journal, payload);
  if (payload->overrun)
    self->state = STATE_DAMAGED;
  else if (kind == TN_RECORD_END)
    self->state = STATE_ENDED;
  else if (kind == TN_RECORD_SEGMENT_END && self->journal.model != NULL)
    self->state = STATE_BETWEEN_SEGMENTS;
}

static gboolean read_records(Reader *self, GError **error) {
  for (gsize wanted = 1; self->state == STATE_READING;) {
    const guint8 *bytes = NULL;
    gsize length = 0;
    if (!tn_source_peek(self->source, wanted, &bytes, &length, error))
      return FALSE;
    if (length < wanted)
      break;
    TnPayload stream = {bytes, bytes + length};
    TnPayload payload;
    guint64 kind = 0;
    while (self->state == STATE_READING && tn_journal_get_record(&stream, &kind, &payload))
      read_record(self, kind, &payload);
    if (self->journal.call_lines != NULL)
      tn_call_lines_flush(self->journal.call_lines);
    tn_source_consume(self->source, (gsize)(stream.next - bytes));
    wanted = (gsize)(stream.end - stream.next) + 1;
    if (self->state == STATE_READING && wanted > MAX_RECORD_SIZE)
      self->state = STATE_DAMAGED;
  }
  return TRUE;
}

static gboolean read_header(TnSource *source, GError **error) {
  const guint8 *bytes = NULL;
  gsize length = 0;
  if (!tn_source_peek(source, TN_JOURNAL_HEADER_SIZE, &bytes, &length, error))
    return FALSE;
  if (length >= TN_JOURNAL_HEADER_SIZE && bytes[TN_JOURNAL_MAGIC_SIZE] > TN_JOURNAL_VERSION)
    return tn_fail(error, TN_ERROR_FORMAT,
                   _("This journal has format %u, and this Tenure reads up to %u. Update Tenure."),
                   bytes[TN_JOURNAL_MAGIC_SIZE], TN_JOURNAL_VERSION);
  tn_source_consume(source, MIN(length, TN_JOURNAL_HEADER_SIZE));
  return TRUE;
}

/* Segments that are put end to end are read as the one journal that they were. */
static gboolean read_segments(Reader *self, GError **error) {
  for (;;) {
    const guint8 *bytes = NULL;
    gsize length = 0;
    if (!read_header(self->source, error) || !read_records(self, error))
      return FALSE;
    if (self->state != STATE_BETWEEN_SEGMENTS)
      return TRUE;
    if (!tn_source_peek(self->source, TN_JOURNAL_HEADER_SIZE, &bytes, &length, error))
      return FALSE;
    if (!recognize(bytes, length))
      return TRUE;
    self->state = STATE_READING;
    self->in_recap = TRUE;
  }
}

static gboolean conclude(Reader *self, GError **error) {
  if (self->state == STATE_REFUSED)
    return tn_fail(error, TN_ERROR_FAILED, "%s", self->refusal);
  if (self->journal.model == NULL)
    add_process(self);
  TnModel *model = self->journal.model;
  if (self->state == STATE_DAMAGED)
    tn_model_note_loss(model, _("The journal is damaged near byte %llu; the rest was not read."),
                       (unsigned long long)tn_source_get_offset(self->source));
  else if (self->state == STATE_BETWEEN_SEGMENTS || self->state == STATE_STRAY_SEGMENT)
    tn_model_note_loss(model, _("The recording goes on in segment %llu, which is left out."),
                       (unsigned long long)self->segment + 1);
  else if (self->state == STATE_OUT_OF_ROOM)
    tn_model_note_loss(model, _("The recording stops early: its names and stacks, or one "
                                "collection, needed a larger size cap."));
  else if (self->state == STATE_READING)
    tn_model_note_loss(model, _("The recording breaks off: the program was interrupted, killed or "
                                "crashed, or its journal was cut short."));
  if (!g_queue_is_empty(&self->journal.snapshot_records))
    tn_model_note_loss(model, _("A snapshot was cut short, and is left out."));
  return TRUE;
}

static gboolean read_journal(TnSource *source, GError **error) {
  Reader self = {.source = source, .journal.pid = TN_UNKNOWN, .segment = 1};
  TnJournal *journal = &self.journal;
  tn_journal_init_definitions(journal);
  journal->call_filters = tn_source_get_call_filters(source);
  journal->call_trace = tn_source_get_call_trace(source);
  journal->live_handles = g_hash_table_new(tn_hash_pointer, NULL);
  journal->snapshot_ranges = g_array_new(FALSE, FALSE, sizeof(TnHeapRange));
  gboolean done = read_segments(&self, error) && conclude(&self, error);
  if (journal->call_lines != NULL)
    tn_call_lines_finish(journal->call_lines, self.state == STATE_ENDED);
  g_clear_pointer(&journal->decoder, tn_clr_decoder_free);
  g_clear_pointer(&journal->recorder, tn_event_recorder_free);
  tn_journal_drop_snapshot(journal);
  g_array_unref(journal->snapshot_ranges);
  g_hash_table_unref(journal->live_handles);
  tn_journal_clear_definitions(journal);
  g_free(self.name);
  g_free(self.command);
  g_free(self.refusal);
  return done;
}

const TnReader tn_reader_journal = {"Tenure journal", recognize, read_journal};
