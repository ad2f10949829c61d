/* The records of what the program and its runtime did. */
#include "readers/clr-events/event-ids.h"
#include "readers/journal/journal.h"

static void read_jump(TnJournal *self, TnJournalThread *thread, TnPayload *entries) {
  thread->next_address =
      tn_journal_unfold_address(tn_payload_varint(entries) >> 1, thread->next_address);
  thread->time_us += tn_payload_varint(entries);
  entries->overrun |= thread->time_us > G_MAXINT64 / 2000 || thread->next_address > G_MAXINT64;
  if (!entries->overrun)
    tn_model_set_time(self->model, (gint64)thread->time_us * 1000 - self->origin_ns);
}

static void read_size(TnJournal *self, TnJournalSite *site, TnPayload *entries) {
  guint64 size_words = tn_journal_get_below(entries, TN_JOURNAL_MAX_WORDS);
  entries->overrun |= size_words == 0;
  if (size_words == site->size_words || entries->overrun)
    return;
  site->size_words = size_words;
  site->id =
      tn_model_intern_site(self->model, site->type, size_words * TN_JOURNAL_WORD_SIZE, site->stack);
}

void tn_journal_read_allocations(TnJournal *self, TnPayload *payload) {
  TnJournalThread *thread = tn_journal_get_thread(self, payload);
  TnPayload entries = tn_journal_get_bytes(payload);
  while (tn_journal_has_more(&entries)) {
    guint64 step = tn_payload_varint(&entries);
    thread->last_site += (guint64)tn_journal_unfold_sign(step >> 1);
    entries.overrun |= thread->last_site == 0 || thread->last_site >= self->sites->len;
    if (entries.overrun)
      break;
    TnJournalSite *site = &g_array_index(self->sites, TnJournalSite, thread->last_site);
    if (step & 1)
      read_jump(self, thread, &entries);
    if (site->size_varies)
      read_size(self, site, &entries);
    if (!entries.overrun)
      tn_model_allocate(self->model, thread->id, site->id, thread->next_address);
    thread->next_address += site->size_words * TN_JOURNAL_WORD_SIZE;
  }
  payload->overrun |= entries.overrun;
}

/* Returns the provider. */
static guint64 read_event_kind(TnJournal *self, TnPayload *payload, TnClrEvent *event) {
  guint64 provider = tn_journal_get_below(payload, self->providers->len);
  event->id = (guint16)tn_payload_varint(payload);
  event->version = (guint8)tn_payload_varint(payload);
  return provider;
}

static gpointer get_metadata_key(guint64 provider, const TnClrEvent *event) {
  return GSIZE_TO_POINTER(provider << 24 | (gsize)event->version << 16 | event->id);
}

void tn_journal_read_event_metadata(TnJournal *self, TnPayload *payload) {
  TnClrEvent event;
  guint64 provider = read_event_kind(self, payload, &event);
  TnPayload bytes = tn_journal_get_bytes(payload);
  g_hash_table_insert(self->event_metadata, get_metadata_key(provider, &event),
                      g_bytes_new(bytes.next, (gsize)(bytes.end - bytes.next)));
}

static void keep_event(TnJournal *self, guint64 provider, const TnClrEvent *event) {
  GBytes *metadata = g_hash_table_lookup(self->event_metadata, get_metadata_key(provider, event));
  gsize size = 0;
  const guint8 *data = metadata != NULL ? g_bytes_get_data(metadata, &size) : NULL;
  tn_event_recorder_add(self->recorder, g_array_index(self->providers, const char *, provider),
                        data, size, event);
}

/* The journal has records of its own for methods and modules, which must not count twice. */
static gboolean is_about_code(const TnClrEvent *event) {
  return event->id >= TN_CLR_METHOD_DC_START && event->id <= TN_CLR_ASSEMBLY_LOAD;
}

static void read_event(TnJournal *self, TnPayload *payload, gboolean counts_twice) {
  TnClrEvent event = {.time_ns = tn_journal_get_time(self, payload),
                      .pointer_size = 8,
                      .counts_twice = counts_twice};
  event.thread = tn_journal_get_thread(self, payload)->id;
  guint64 provider = read_event_kind(self, payload, &event);
  self->event_type = TN_JOURNAL_GET(TnJournalType, self->types, payload)->id;
  event.stack = *TN_JOURNAL_GET(TnStackId, self->stacks, payload);
  TnPayload bytes = tn_journal_get_bytes(payload);
  event.payload = bytes.next;
  event.size = (gsize)(bytes.end - bytes.next);
  if (payload->overrun)
    return;
  keep_event(self, provider, &event);
  if (provider != TN_JOURNAL_PROVIDER_RUNTIME || is_about_code(&event))
    return;
  if (self->in_snapshot)
    tn_journal_watch_snapshot_event(self, &event);
  tn_clr_decoder_feed(self->decoder, &event);
}

void tn_journal_read_event(TnJournal *self, TnPayload *payload) {
  read_event(self, payload, FALSE);
}

void tn_journal_read_doubled_sample(TnJournal *self, TnPayload *payload) {
  read_event(self, payload, TRUE);
}

static TnThreadId read_time_and_thread(TnJournal *self, TnPayload *payload) {
  tn_model_set_time(self->model, tn_journal_get_time(self, payload));
  return tn_journal_get_thread(self, payload)->id;
}

void tn_journal_read_finalization(TnJournal *self, TnPayload *payload) {
  TnThreadId thread = read_time_and_thread(self, payload);
  const TnJournalType *type = TN_JOURNAL_GET(TnJournalType, self->types, payload);
  guint64 size_bytes = tn_journal_get_below(payload, TN_JOURNAL_MAX_WORDS) * TN_JOURNAL_WORD_SIZE;
  guint64 address = tn_payload_varint(payload);
  gboolean critical = (type->flags & TN_JOURNAL_CRITICAL) != 0;
  if (self->follows_every_object)
    tn_model_finalize(self->model, address, critical);
  else
    tn_model_add_fact(self->model, critical ? TN_FACT_CRITICAL_FINALIZATION : TN_FACT_FINALIZATION,
                      thread, tn_model_intern_site(self->model, type->id, size_bytes, 0), 1,
                      size_bytes);
}

/* The runtime reports every store to a handle, and the first is its creation. Without the start
 * of the journal there is no telling which is the first. */
void tn_journal_read_handle_set(TnJournal *self, TnPayload *payload) {
  TnThreadId thread = read_time_and_thread(self, payload);
  TnStackId stack = *TN_JOURNAL_GET(TnStackId, self->stacks, payload);
  guint64 handle = tn_payload_varint(payload);
  if (!self->lacks_start && g_hash_table_add(self->live_handles, GSIZE_TO_POINTER(handle)))
    tn_model_create_handle(self->model, thread, stack, handle);
}

void tn_journal_read_handle_free(TnJournal *self, TnPayload *payload) {
  TnThreadId thread = read_time_and_thread(self, payload);
  TnStackId stack = *TN_JOURNAL_GET(TnStackId, self->stacks, payload);
  guint64 handle = tn_payload_varint(payload);
  g_hash_table_remove(self->live_handles, GSIZE_TO_POINTER(handle));
  if (!self->lacks_start)
    tn_model_destroy_handle(self->model, thread, stack, handle);
}

void tn_journal_read_compilation(TnJournal *self, TnPayload *payload) {
  TnThreadId thread = read_time_and_thread(self, payload);
  TnStackId caller = *TN_JOURNAL_GET(TnStackId, self->stacks, payload);
  TnFunctionId function = TN_JOURNAL_GET(TnJournalMethod, self->methods, payload)->id;
  guint64 code_bytes = tn_journal_get_below(payload, G_MAXUINT32);
  TnStackId stack = tn_model_intern_stack(self->model, caller, function);
  tn_model_add_fact(self->model, TN_FACT_COMPILATION, thread,
                    tn_model_intern_site(self->model, 0, code_bytes, stack), 1, code_bytes);
}

void tn_journal_read_watched_module(TnJournal *self, TnPayload *payload) {
  const char *name = *TN_JOURNAL_GET(const char *, self->modules, payload);
  g_autofree char *key = g_strconcat(TN_PROPERTY_WATCHED_PREFIX, name, NULL);
  if (name != NULL)
    tn_model_set_property(self->model, key, "1");
}

void tn_journal_read_hidden_frame(TnJournal *self, TnPayload *payload) {
  TnFunctionId function = TN_JOURNAL_GET(TnJournalMethod, self->methods, payload)->id;
  tn_model_note_hidden_frame(self->model, function,
                             TN_JOURNAL_GET(TnJournalMethod, self->methods, payload)->id);
}

void tn_journal_read_module_load(TnJournal *self, TnPayload *payload) {
  TnThreadId thread = read_time_and_thread(self, payload);
  TnStackId stack = *TN_JOURNAL_GET(TnStackId, self->stacks, payload);
  const char *name = *TN_JOURNAL_GET(const char *, self->modules, payload);
  if (name == NULL)
    return;
  TnTypeId label = tn_model_add_type(self->model, name, name, TN_TYPE_LABEL);
  tn_model_add_fact(self->model, TN_FACT_ASSEMBLY_LOAD, thread,
                    tn_model_intern_site(self->model, label, 0, stack), 1, 0);
}
