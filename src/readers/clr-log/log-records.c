#include "readers/clr-log/log-records.h"

#include <glib/gi18n.h>

#include "readers/clr-log/log-extension.h"
#include "readers/clr-log/log-heap.h"
#include "readers/clr-log/log-pipeline.h"
#include "readers/clr-log/log-stacks.h"

#define N_RECENT_THREADS 61

typedef struct {
  guint64 os_id;
  TnThreadId id;
} RecentThread;

typedef struct {
  TnModel *model;
  TnContents declared;
  TnContents implied; /* what records may imply; nothing once the log has said what it holds */
  TnLogTextFlags encoding;
  TnLogDamage damage;
  TnLogNames *names;
  TnLogStacks stacks;
  TnLogHeap heap;
  RecentThread recent_threads[N_RECENT_THREADS];
  /* By thread, a GArray of the assemblies that wait for its next stack. */
  GHashTable *loading;
  guint n_loading;
  gboolean cut;
} Reader;

static inline void declare(Reader *self, TnContents contents) {
  if (G_UNLIKELY((contents & self->implied & ~self->declared) != 0))
    tn_model_declare(self->model, self->declared |= contents);
}

static inline TnThreadId get_thread(Reader *self, guint64 os_id) {
  RecentThread *recent = &self->recent_threads[(guint32)os_id % N_RECENT_THREADS];
  if (G_UNLIKELY(recent->os_id != os_id)) {
    guint64 unsigned_id = (gint64)os_id < 0 ? (guint32)os_id : os_id;
    *recent =
        (RecentThread){os_id, os_id != 0 ? tn_model_intern_thread(self->model, unsigned_id) : 0};
  }
  return recent->id;
}

static void count(Reader *self, TnFactKind kind, TnThreadId thread, TnSite site) {
  TnSiteId id = tn_model_intern_site(self->model, site.type, site.size_bytes, site.stack);
  tn_model_add_fact(self->model, kind, thread, id, 1, site.size_bytes);
}

static void count_assemblies(Reader *self, TnThreadId thread, GArray *labels, TnStackId stack) {
  for (guint i = 0; i < labels->len; i++)
    count(self, TN_FACT_ASSEMBLY_LOAD, thread, (TnSite){g_array_index(labels, TnTypeId, i), stack});
}

static void charge_assemblies(Reader *self, TnThreadId thread, TnSiteId site) {
  GArray *labels = g_hash_table_lookup(self->loading, GUINT_TO_POINTER(thread));
  if (labels == NULL)
    return;
  count_assemblies(self, thread, labels, tn_model_get_site(self->model, site).stack);
  g_hash_table_remove(self->loading, GUINT_TO_POINTER(thread));
  self->n_loading--;
}

static void count_uncharged_assemblies(gpointer thread, gpointer labels, gpointer self) {
  count_assemblies(self, GPOINTER_TO_UINT(thread), labels, 0);
}

static gboolean load_assembly(Reader *self, TnLogSpan text) {
  guint64 os_id, assembly_id;
  if (!tn_log_take_number(&text, &os_id) || !tn_log_take_number(&text, &assembly_id))
    return FALSE;
  declare(self, TN_CONTENTS_ASSEMBLIES);
  g_autofree char *name = tn_log_text_decode(text, self->encoding);
  TnTypeId label = tn_model_add_type(self->model, name, NULL, TN_TYPE_LABEL);
  gpointer thread = GUINT_TO_POINTER(get_thread(self, os_id));
  GArray *labels = g_hash_table_lookup(self->loading, thread);
  if (labels == NULL) {
    labels = g_array_new(FALSE, FALSE, sizeof label);
    g_hash_table_insert(self->loading, thread, labels);
    self->n_loading++;
  }
  g_array_append_val(labels, label);
  return TRUE;
}

static gboolean allocate_with_care(Reader *self, TnThreadId thread, guint64 address,
                                   guint64 stack_id) {
  const TnLogStack *stack = tn_log_stacks_get_allocation(&self->stacks, stack_id);
  if (stack == NULL || address + stack->size_bytes < address)
    return FALSE;
  if (self->heap.watches_allocations) {
    declare(self, TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL);
    tn_log_heap_prepare_allocation(&self->heap, address, stack->size_bytes);
  }
  if (self->n_loading > 0)
    charge_assemblies(self, thread, stack->allocation_site);
  if (stack->size_bytes >= TN_LOG_MIN_FOLLOWED_BYTES)
    tn_model_allocate(self->model, thread, stack->allocation_site, address);
  else
    tn_model_allocate_unfollowed(self->model, thread, stack->allocation_site);
  return TRUE;
}

static inline gboolean allocate(Reader *self, TnThreadId thread, guint64 address,
                                guint64 stack_id) {
  TnSiteId site = tn_log_stacks_find_followed_site(&self->stacks, stack_id);
  if (G_UNLIKELY(site == 0 || self->heap.watches_allocations || self->n_loading > 0 ||
                 address > G_MAXUINT64 - TN_LOG_MAX_OBJECT_BYTES))
    return allocate_with_care(self, thread, address, stack_id);
  tn_model_allocate(self->model, thread, site, address);
  return TRUE;
}

static inline gboolean call(Reader *self, TnThreadId thread, guint64 stack_id) {
  const TnLogStack *stack = tn_log_stacks_get_call(&self->stacks, stack_id);
  if (G_UNLIKELY(stack == NULL))
    return FALSE;
  declare(self, TN_CONTENTS_CALLS);
  if (G_UNLIKELY(self->n_loading > 0))
    charge_assemblies(self, thread, stack->call_site);
  tn_model_add_fact(self->model, TN_FACT_CALL, thread, stack->call_site, 1, 0);
  return TRUE;
}

static gboolean compile(Reader *self, TnLogSpan text) {
  TnLogCompilation compilation;
  if (!tn_log_names_define_function(self->names, text, &compilation))
    return FALSE;
  if (compilation.stack != TN_LOG_MISSING) {
    declare(self, TN_CONTENTS_COMPILATIONS);
    TnStackId caller = tn_log_stacks_get_frames(&self->stacks, compilation.stack);
    TnStackId stack = tn_model_intern_stack(self->model, caller, compilation.function);
    count(self, TN_FACT_COMPILATION, 0, (TnSite){0, stack, compilation.code_bytes});
  }
  return TRUE;
}

static void change_handle(Reader *self, const TnLogRecord *record) {
  gboolean created = record->letter == 'h';
  gsize at = created ? 3 : 2;
  TnThreadId thread = get_thread(self, record->values[0]);
  TnStackId stack =
      at < record->n_values ? tn_log_stacks_get_frames(&self->stacks, record->values[at]) : 0;
  if (created) {
    declare(self, TN_CONTENTS_HANDLES | TN_CONTENTS_FINALIZATION);
    tn_model_create_handle(self->model, thread, stack, record->values[1]);
  } else {
    tn_model_destroy_handle(self->model, thread, stack, record->values[1]);
  }
}

static void add_mark(Reader *self, TnLogSpan text) {
  g_autofree char *words = tn_log_text_decode(text, self->encoding);
  tn_log_heap_prepare_mark(&self->heap);
  tn_model_add_mark(self->model, words);
}

static gboolean add_fact(Reader *self, const gint64 *figures) {
  enum { KIND, THREAD, STACK, COUNT, AMOUNT };
  gboolean typed = tn_log_extension_fact_is_typed(figures[KIND]);
  const TnLogStack *stack = typed ? tn_log_stacks_get_allocation(&self->stacks, figures[STACK])
                                  : tn_log_stacks_get_call(&self->stacks, figures[STACK]);
  if (stack == NULL || figures[COUNT] < 0 || figures[AMOUNT] < 0)
    return FALSE;
  TnThreadId thread = get_thread(self, figures[THREAD]);
  TnSiteId site = typed ? stack->allocation_site : stack->call_site;
  if (figures[KIND] == TN_FACT_ASSEMBLY_LOAD)
    charge_assemblies(self, thread, site);
  else if (typed || figures[KIND] == TN_FACT_CALL || figures[KIND] == TN_FACT_CPU_SAMPLE ||
           figures[KIND] == TN_FACT_BLOCKED)
    tn_model_add_fact(self->model, figures[KIND], thread, site, figures[COUNT], figures[AMOUNT]);
  return TRUE;
}

static gboolean set_property(Reader *self, const char *assignment) {
  g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
  if (g_strv_length(parts) == 2)
    tn_model_set_property(self->model, parts[0], parts[1]);
  return g_strv_length(parts) == 2;
}

static gboolean apply_extension(Reader *self, TnLogSpan text) {
  TnLogExtensionLine line;
  if (!tn_log_extension_parse(text, &line))
    return FALSE;
  g_autofree char *words = tn_log_text_decode(line.text, self->encoding | TN_LOG_TEXT_ESCAPED);
  const gint64 *figures = line.figures;
  switch (line.kind) {
  case TN_LOG_EXTENSION_PROCESS:
    self->implied = 0;
    tn_model_declare(self->model, MAX(figures[1], 0));
    tn_log_names_name_program(self->names, words);
    return TRUE;
  case TN_LOG_EXTENSION_LOSS:
    tn_model_note_loss(self->model, "%s", words);
    return TRUE;
  case TN_LOG_EXTENSION_PROPERTY:
    return set_property(self, words);
  case TN_LOG_EXTENSION_COLLECTION:
    return tn_log_heap_describe_collection(&self->heap, figures, words);
  case TN_LOG_EXTENSION_FACT:
    return add_fact(self, figures);
  case TN_LOG_EXTENSION_ROOT:
    return self->heap.dump != NULL && tn_log_dump_describe_root(self->heap.dump, figures[0], words);
  case TN_LOG_EXTENSION_SNAPSHOT:
    tn_log_heap_end_dump(&self->heap, figures[0] == 1, figures[1]);
    return TRUE;
  default:
    return TRUE;
  }
}

/* Fails if the record is malformed. */
static inline gboolean apply_record(Reader *self, const TnLogRecord *record) {
  const guint64 *values = record->values;
  if (record->letter == '!')
    return allocate(self, get_thread(self, values[0]), values[1], values[2]);
  switch (record->letter) {
  case 'c':
    return call(self, get_thread(self, values[0]), values[1]);
  case 'a':
    return allocate(self, 0, values[0], values[1]);
  case 't':
    return tn_log_names_define_type(self->names, tn_log_record_get_text(record));
  case 'm':
    return tn_log_names_define_module(self->names, tn_log_record_get_text(record));
  case 'f':
    return compile(self, tn_log_record_get_text(record));
  case 'y':
    return load_assembly(self, tn_log_record_get_text(record));
  case 'n':
  case 's':
    tn_log_stacks_define(&self->stacks, record);
    return TRUE;
  case 'h':
  case 'j':
    change_handle(self, record);
    return TRUE;
  case 'l':
    declare(self, TN_CONTENTS_FINALIZATION);
    tn_model_finalize(self->model, values[1], values[0] != 0);
    return TRUE;
  case 'z':
    add_mark(self, tn_log_record_get_text(record));
    return TRUE;
  case TN_LOG_EXTENSION_LETTER:
    return apply_extension(self, tn_log_record_get_text(record));
  case 'd':
  case TN_LOG_SKIPPED:
    return TRUE;
  case TN_LOG_MALFORMED:
    return FALSE;
  default:
    declare(self, record->letter == 'b' ? TN_CONTENTS_COLLECTIONS | TN_CONTENTS_FINALIZATION
                                        : TN_CONTENTS_COLLECTIONS);
    tn_log_heap_apply(&self->heap, record);
    return TRUE;
  }
}

/* An editor may drop the last line break, or the writer may have stopped in mid-line. The line
 * counts only if no longer one that starts the same way could change a figure. */
static gboolean is_whole(Reader *self, const TnLogRecord *record) {
  static const guint8 stack_fields[128] = {['a'] = 2, ['c'] = 2, ['!'] = 3, ['j'] = 3, ['h'] = 4};
  guint stack_field = stack_fields[(guint8)record->letter];
  if (stack_field != 0)
    return record->n_values == stack_field &&
           record->values[stack_field - 1] > self->stacks.largest_id / 10;
  if (record->letter == 'b' || record->letter == 'g')
    return tn_log_heap_is_whole(&self->heap, record);
  return record->letter == 'z' || record->letter == 'i' || record->letter == TN_LOG_SKIPPED;
}

static void apply_records(const guint64 *words, const guint64 *end, gboolean unterminated,
                          gpointer data) {
  Reader *self = data;
  while (words < end) {
    TnLogRecord record;
    words = tn_log_record_read(&record, words);
    self->damage.line++;
    if (G_UNLIKELY(unterminated) && !is_whole(self, &record)) {
      tn_model_note_loss(self->model, _("The log is cut short in line %llu, which was left out."),
                         (unsigned long long)self->damage.line);
      self->cut = TRUE;
    } else if (!apply_record(self, &record)) {
      tn_log_damage_report_malformed(&self->damage);
    }
  }
}

gboolean tn_log_records_read(TnSource *source, TnModel *model, TnLogTextFlags encoding,
                             GError **error) {
  Reader self = {.model = model, .encoding = encoding};
  self.damage.model = self.model;
  self.names = tn_log_names_new(&self.damage, encoding);
  self.loading = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  tn_log_stacks_init(&self.stacks, &self.damage, self.names);
  tn_log_heap_init(&self.heap, &self.damage, self.names);
  self.implied = G_MAXUINT;
  tn_model_adopt_snapshot_objects(self.model);

  gboolean done = tn_log_pipeline_run(source, apply_records, &self, error);
  if (done) {
    declare(&self, TN_CONTENTS_COLLECTIONS);
    g_hash_table_foreach(self.loading, count_uncharged_assemblies, &self);
    tn_log_heap_finish(&self.heap, self.cut);
    tn_log_damage_finish(&self.damage);
  }

  tn_log_heap_clear(&self.heap);
  tn_log_stacks_clear(&self.stacks);
  g_hash_table_unref(self.loading);
  tn_log_names_free(self.names);
  return done;
}
