/* The records that give names and ids to things. */
#include "journal/settings.h"
#include "readers/journal/journal.h"

/* As the name of a root or of a traced call. */
enum { MAX_METHOD_NAME_BYTES = 4096 };

char *tn_journal_dup_text(TnPayload *payload) {
  TnPayload text = tn_journal_get_bytes(payload);
  return g_utf8_make_valid((const char *)text.next, text.end - text.next);
}

char *tn_journal_dup_label(TnPayload *payload) {
  return tn_text_cut(tn_journal_dup_text(payload), TN_MAX_LABEL_BYTES);
}

static GArray *new_table(guint element_size) {
  return g_array_set_size(g_array_new(FALSE, TRUE, element_size), 1);
}

static void free_thread(gpointer data) {
  TnJournalThread *thread = data;
  g_clear_pointer(&thread->call_paths, g_array_unref);
  g_free(thread);
}

void tn_journal_init_definitions(TnJournal *self) {
  self->modules = new_table(sizeof(const char *));
  self->module_symbols = g_ptr_array_new_with_free_func((GDestroyNotify)tn_module_symbols_free);
  self->builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_ptr_array_add(self->module_symbols, tn_module_symbols_new(NULL, NULL, NULL, NULL));
  self->types = new_table(sizeof(TnJournalType));
  self->methods = new_table(sizeof(TnJournalMethod));
  self->stacks = new_table(sizeof(TnStackId));
  self->sites = new_table(sizeof(TnJournalSite));
  self->providers = new_table(sizeof(const char *));
  g_array_index(self->providers, const char *, 0) = TN_JOURNAL_RUNTIME_PROVIDER_NAME;
  self->event_metadata =
      g_hash_table_new_full(tn_hash_pointer, NULL, NULL, (GDestroyNotify)g_bytes_unref);
  self->texts = g_string_chunk_new(1 << 16);
  self->threads = g_hash_table_new_full(tn_hash_pointer, NULL, NULL, free_thread);
  self->managed_threads = g_hash_table_new(tn_hash_pointer, NULL);
  self->thread_names = g_hash_table_new_full(tn_hash_pointer, NULL, NULL, g_free);
}

void tn_journal_clear_definitions(TnJournal *self) {
  g_array_unref(self->modules);
  g_ptr_array_unref(self->module_symbols);
  g_hash_table_unref(self->builds);
  g_array_unref(self->types);
  g_array_unref(self->methods);
  g_array_unref(self->stacks);
  g_array_unref(self->sites);
  g_array_unref(self->providers);
  g_hash_table_unref(self->event_metadata);
  g_string_chunk_free(self->texts);
  g_hash_table_unref(self->threads);
  g_hash_table_unref(self->managed_threads);
  g_hash_table_unref(self->thread_names);
}

void tn_journal_read_module(TnJournal *self, TnPayload *payload) {
  tn_payload_varint(payload);
  g_autofree char *name = tn_journal_dup_label(payload);
  const char *kept = *name != '\0' ? g_string_chunk_insert_const(self->texts, name) : NULL;
  tn_call_filters_offer(self->call_filters, TN_ASSEMBLY_PREFIX, name);
  g_array_append_val(self->modules, kept);
  g_autofree char *path = tn_journal_dup_text(payload);
  g_ptr_array_add(self->module_symbols,
                  tn_module_symbols_new(self->model, self->builds, name, path));
}

void tn_journal_read_module_version(TnJournal *self, TnPayload *payload) {
  guint64 module = tn_journal_get_below(payload, self->modules->len);
  TnPayload version = tn_journal_get_bytes(payload);
  tn_module_symbols_set_version(self->module_symbols->pdata[module], version.next,
                                version.end - version.next);
}

void tn_journal_read_provider(TnJournal *self, TnPayload *payload) {
  g_autofree char *name = tn_journal_dup_label(payload);
  const char *kept = g_string_chunk_insert_const(self->texts, name);
  g_array_append_val(self->providers, kept);
}

void tn_journal_read_type(TnJournal *self, TnPayload *payload) {
  const char *module = *TN_JOURNAL_GET(const char *, self->modules, payload);
  TnJournalType type = {.flags = (TnJournalFlags)tn_payload_varint(payload)};
  g_autofree char *name = tn_journal_dup_text(payload);
  type.id = tn_model_add_type(self->model, name, module,
                              (type.flags & TN_JOURNAL_ARRAY ? TN_TYPE_ARRAY : 0) |
                                  (type.flags & TN_JOURNAL_FINALIZABLE ? TN_TYPE_FINALIZABLE : 0) |
                                  (type.flags & TN_JOURNAL_COLLECTIBLE ? TN_TYPE_COLLECTIBLE : 0));
  g_array_append_val(self->types, type);
}

/* Native code before .NET 10, and no answer to who allocated: stacks leave these out. */
static gboolean is_allocator(const char *name) {
  return g_str_equal(name, "System.Runtime.CompilerServices.CastHelpers.Box") ||
         (g_str_has_prefix(name, "System.RuntimeTypeHandle.") &&
          strstr(name, "InternalAllocNoChecks") != NULL);
}

void tn_journal_read_method(TnJournal *self, TnPayload *payload) {
  guint64 module_id = tn_journal_get_below(payload, self->modules->len);
  const char *module = g_array_index(self->modules, const char *, module_id);
  guint32 token = (guint32)tn_payload_varint(payload);
  g_autofree char *class_name = tn_journal_dup_text(payload);
  g_autofree char *name = tn_journal_dup_text(payload);
  gboolean has_class = *class_name != '\0';
  g_autofree char *full_name =
      tn_text_cut(g_strconcat(class_name, has_class ? "." : "", name, NULL), MAX_METHOD_NAME_BYTES);
  TnJournalMethod method = {
      tn_model_intern_function(self->model, has_class ? class_name : NULL, name, NULL, module),
      g_string_chunk_insert_const(self->texts, full_name), is_allocator(full_name)};
  g_array_append_val(self->methods, method);
  if (module != NULL)
    tn_module_symbols_add_method(self->module_symbols->pdata[module_id], token, method.id);
}

void tn_journal_read_stack(TnJournal *self, TnPayload *payload) {
  guint64 distance = tn_journal_get_below(payload, (guint64)self->stacks->len + 1);
  const TnJournalMethod *method = TN_JOURNAL_GET(TnJournalMethod, self->methods, payload);
  payload->overrun |= distance == 0;
  if (payload->overrun)
    return;
  TnStackId caller = g_array_index(self->stacks, TnStackId, self->stacks->len - distance);
  TnStackId stack =
      method->is_allocator ? caller : tn_model_intern_stack(self->model, caller, method->id);
  g_array_append_val(self->stacks, stack);
}

void tn_journal_read_site(TnJournal *self, TnPayload *payload) {
  TnJournalSite site = {.type = TN_JOURNAL_GET(TnJournalType, self->types, payload)->id};
  site.stack = *TN_JOURNAL_GET(TnStackId, self->stacks, payload);
  site.size_words = tn_journal_get_below(payload, TN_JOURNAL_MAX_WORDS);
  site.size_varies = site.size_words == 0;
  if (!site.size_varies)
    site.id = tn_model_intern_site(self->model, site.type, site.size_words * TN_JOURNAL_WORD_SIZE,
                                   site.stack);
  g_array_append_val(self->sites, site);
}

TnJournalThread *tn_journal_get_thread(TnJournal *self, TnPayload *payload) {
  guint64 os_id = tn_payload_varint(payload);
  TnJournalThread *thread = g_hash_table_lookup(self->threads, GSIZE_TO_POINTER(os_id));
  if (thread == NULL) {
    thread = g_new0(TnJournalThread, 1);
    thread->id = os_id != 0 ? tn_model_intern_thread(self->model, os_id) : 0;
    g_hash_table_insert(self->threads, GSIZE_TO_POINTER(os_id), thread);
  }
  return thread;
}

/* A thread may be named before it starts or at any time after. */
static void apply_thread_name(TnJournal *self, gpointer managed_id) {
  TnThreadId thread = GPOINTER_TO_UINT(g_hash_table_lookup(self->managed_threads, managed_id));
  const char *name = g_hash_table_lookup(self->thread_names, managed_id);
  if (thread != 0 && name != NULL)
    tn_model_name_thread(self->model, thread, name);
}

void tn_journal_read_thread(TnJournal *self, TnPayload *payload) {
  TnJournalThread *thread = tn_journal_get_thread(self, payload);
  *thread = (TnJournalThread){.id = thread->id, .call_paths = thread->call_paths};
  gpointer managed_id = GSIZE_TO_POINTER(tn_payload_varint(payload));
  if (tn_journal_has_more(payload)) {
    thread->last_site = tn_payload_varint(payload);
    thread->next_address = tn_journal_get_below(payload, G_MAXINT64);
    thread->time_us = tn_journal_get_below(payload, G_MAXINT64 / 2000);
  }
  g_hash_table_insert(self->managed_threads, managed_id, GUINT_TO_POINTER(thread->id));
  apply_thread_name(self, managed_id);
}

void tn_journal_read_thread_end(TnJournal *self, TnPayload *payload) {
  g_hash_table_remove(self->threads, GSIZE_TO_POINTER(tn_payload_varint(payload)));
}

/* An empty name also says that the thread has ended, and its id may be used again. */
void tn_journal_read_thread_name(TnJournal *self, TnPayload *payload) {
  gpointer managed_id = GSIZE_TO_POINTER(tn_payload_varint(payload));
  g_autofree char *name = tn_journal_dup_label(payload);
  if (*name == '\0') {
    g_hash_table_remove(self->thread_names, managed_id);
    g_hash_table_remove(self->managed_threads, managed_id);
    return;
  }
  g_hash_table_insert(self->thread_names, managed_id, g_steal_pointer(&name));
  apply_thread_name(self, managed_id);
}
