/* The records of counted and traced calls. */
#include <glib/gi18n.h>

#include "readers/journal/journal.h"

#define MAX_AMOUNT (G_GUINT64_CONSTANT(1) << 48)

typedef struct {
  TnStackId stack;
  TnSiteId site;
} Path;

void tn_journal_read_call_mode(TnJournal *self, TnPayload *payload) {
  tn_model_declare(self->model,
                   TN_CONTENTS_CALLS | TN_CONTENTS_FILTERED_CALLS | TN_CONTENTS_CALL_TIMES);
  if (tn_payload_varint(payload) != 0 && self->call_trace != NULL && self->call_lines == NULL)
    self->call_lines = tn_call_lines_new(self->call_trace, self->pid);
  if (payload->next == payload->end || tn_payload_varint(payload) == 0)
    tn_model_declare(self->model, TN_CONTENTS_BLOCKED_TIMES);
}

void tn_journal_read_call_switch(TnJournal *self, TnPayload *payload) {
  gint64 time_ns = tn_journal_get_time(self, payload);
  gboolean on = tn_payload_varint(payload) != 0;
  tn_model_set_time(self->model, time_ns);
  tn_model_add_mark(self->model, on ? _("Calls switched on") : _("Calls switched off"));
  if (self->call_lines != NULL)
    tn_call_lines_add_switch(self->call_lines, time_ns, on);
}

void tn_journal_read_call_pattern(TnJournal *self, TnPayload *payload) {
  gboolean excludes = tn_payload_varint(payload) != 0;
  gboolean matched = tn_payload_varint(payload) != 0;
  g_autofree char *pattern = tn_journal_dup_text(payload);
  tn_call_filters_note_pattern(self->call_filters, pattern, excludes, matched);
}

void tn_journal_read_call_names(TnJournal *self, TnPayload *payload) {
  TnPayload entries = tn_journal_get_bytes(payload);
  while (tn_journal_has_more(&entries)) {
    g_autofree char *name = tn_journal_dup_text(&entries);
    tn_call_filters_offer(self->call_filters, "", name);
  }
  payload->overrun |= entries.overrun;
}

void tn_journal_read_uncounted_method(TnJournal *self, TnPayload *payload) {
  const char *name = TN_JOURNAL_GET(TnJournalMethod, self->methods, payload)->full_name;
  if (name != NULL)
    tn_model_note_loss(self->model, _("The calls of %s could not be counted."), name);
}

/* Element 0 is the root. */
static GArray *get_paths(TnJournalThread *thread) {
  if (thread->call_paths == NULL)
    thread->call_paths = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Path)), 1);
  return thread->call_paths;
}

static TnFunctionId get_overflow_function(TnJournal *self) {
  tn_model_note_loss(self->model,
                     _("There were too many call paths to keep. Later ones are under “[more "
                       "paths]”, and are missing from their callers' time. Narrow the filter with "
                       "--include or --exclude."));
  return tn_model_intern_function(self->model, NULL, _("[more paths]"), NULL, NULL);
}

void tn_journal_read_call_paths(TnJournal *self, TnPayload *payload) {
  GArray *paths = get_paths(tn_journal_get_thread(self, payload));
  TnPayload entries = tn_journal_get_bytes(payload);
  while (tn_journal_has_more(&entries)) {
    guint64 distance = tn_journal_get_below(&entries, (guint64)paths->len + 1);
    TnFunctionId function = TN_JOURNAL_GET(TnJournalMethod, self->methods, &entries)->id;
    entries.overrun |= distance == 0;
    if (entries.overrun)
      break;
    TnStackId caller = g_array_index(paths, Path, paths->len - distance).stack;
    Path path = {tn_model_intern_stack(self->model, caller,
                                       function != 0 ? function : get_overflow_function(self))};
    path.site = tn_model_intern_site(self->model, 0, 0, path.stack);
    g_array_append_val(paths, path);
  }
  payload->overrun |= entries.overrun;
}

void tn_journal_read_calls(TnJournal *self, TnPayload *payload) {
  TnJournalThread *thread = tn_journal_get_thread(self, payload);
  const GArray *paths = get_paths(thread);
  TnPayload entries = tn_journal_get_bytes(payload);
  for (guint64 index = 0; tn_journal_has_more(&entries);) {
    guint64 step = tn_journal_get_below(&entries, 2 * (paths->len - index));
    guint64 count = tn_journal_get_below(&entries, MAX_AMOUNT);
    guint64 running_ns = tn_journal_get_below(&entries, MAX_AMOUNT);
    guint64 waits = step & 1 ? tn_journal_get_below(&entries, MAX_AMOUNT) : 0;
    guint64 blocked_ns = step & 1 ? tn_journal_get_below(&entries, MAX_AMOUNT) : 0;
    if (entries.overrun)
      break;
    index += step >> 1;
    TnSiteId site = g_array_index(paths, Path, index).site;
    tn_model_add_fact(self->model, TN_FACT_CALL, thread->id, site, count, running_ns + blocked_ns);
    if (blocked_ns > 0)
      tn_model_add_fact(self->model, TN_FACT_BLOCKED, thread->id, site, waits, blocked_ns);
  }
  payload->overrun |= entries.overrun;
}

void tn_journal_read_call_thread_end(TnJournal *self, TnPayload *payload) {
  TnJournalThread *thread = tn_journal_get_thread(self, payload);
  g_clear_pointer(&thread->call_paths, g_array_unref);
}

void tn_journal_read_signature(TnJournal *self, TnPayload *payload) {
  guint64 method = tn_journal_get_below(payload, self->methods->len);
  if (self->call_lines != NULL && !payload->overrun)
    tn_call_lines_read_signature(self->call_lines, method, payload);
}

void tn_journal_read_call_event(TnJournal *self, TnPayload *payload) {
  if (self->call_lines == NULL)
    return;
  TnTracedCall call = {tn_journal_get_time(self, payload)};
  call.thread = tn_payload_varint(payload);
  call.event = (TnCallEvent)tn_journal_get_below(payload, TN_N_CALL_EVENTS);
  call.depth = tn_payload_varint(payload);
  call.method = tn_journal_get_below(payload, self->methods->len);
  call.name = g_array_index(self->methods, TnJournalMethod, call.method).full_name;
  TnPayload values = tn_journal_get_bytes(payload);
  payload->overrun |= call.name == NULL;
  if (!payload->overrun)
    tn_call_lines_add_call(self->call_lines, &call, &values);
  payload->overrun |= values.overrun;
}
