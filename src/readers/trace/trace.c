#include "readers/trace/trace.h"

#include <glib/gi18n.h>

#include "readers/clr-events/event-ids.h"
#include "readers/clr-events/type-names.h"
#include "store/event-tables.h"
#include "util/payload-text.h"

#define MAX_PROCESSES 8192
#define MAX_LOSSES 20
#define N_RECENT_PROCESSES 61

typedef struct {
  guint32 pid;
  TnCodeMap *code;
  char *name, *command, *runtime;
  TnModel *model; /* NULL, as are the rest, until it has an event */
  TnClrDecoder *decoder;
  TnEventLog *log;
  guint64 last_os_thread;
  TnThreadId last_thread;
  TnFunctionId waiting;
  gboolean is_managed, has_samples;
} Process;

struct TnTrace {
  TnSource *source;
  const char *names_remedy;
  TnEventKinds *kinds;
  GHashTable *processes; /* by pid */
  GPtrArray *started;    /* those with models */
  GPtrArray *losses;
  gboolean skimmed;
  Process *recent[N_RECENT_PROCESSES];
  Process *last; /* with the next, of the event fed last */
  TnStackId last_stack;
};

static void free_process(gpointer data) {
  Process *process = data;
  tn_code_map_free(process->code);
  g_free(process->name);
  g_free(process->command);
  g_free(process->runtime);
  g_free(process);
}

static Process *get_process(TnTrace *self, guint32 pid) {
  Process *process = g_hash_table_lookup(self->processes, GUINT_TO_POINTER(pid));
  if (process != NULL)
    return process;
  if (g_hash_table_size(self->processes) > MAX_PROCESSES) {
    tn_trace_note_loss(self, _("The trace has more than %u processes; the rest count as one."),
                       MAX_PROCESSES);
    return get_process(self, TN_NO_PID);
  }
  process = g_new0(Process, 1);
  process->pid = pid;
  process->code = tn_code_map_new();
  if (pid != TN_NO_PID)
    tn_code_map_set_fallback(process->code, get_process(self, TN_NO_PID)->code);
  g_hash_table_insert(self->processes, GUINT_TO_POINTER(pid), process);
  return process;
}

TnTrace *tn_trace_new(TnSource *source, const char *names_remedy) {
  TnTrace *self = g_new(TnTrace, 1);
  *self = (TnTrace){source,
                    names_remedy,
                    tn_event_kinds_new(),
                    g_hash_table_new_full(NULL, NULL, NULL, free_process),
                    g_ptr_array_new(),
                    g_ptr_array_new_with_free_func(g_free)};
  return self;
}

static char *dup_name(const Process *process) {
  const char *name = process->name != NULL ? process->name : tn_code_map_get_program(process->code);
  if (name != NULL)
    return g_strdup(name);
  return process->pid == TN_NO_PID ? g_strdup("System-wide")
                                   : g_strdup_printf("Process %u", process->pid);
}

static void describe(const Process *process) {
  g_autofree char *name = dup_name(process);
  tn_model_set_name(process->model, name);
  if (process->command != NULL)
    tn_model_set_property(process->model, "command", process->command);
  if (process->runtime != NULL)
    tn_model_set_property(process->model, "runtime", process->runtime);
}

void tn_trace_free(TnTrace *self) {
  for (guint i = 0; i < self->started->len; i++) {
    Process *process = self->started->pdata[i];
    for (guint loss = 0; loss < self->losses->len; loss++)
      tn_model_note_loss(process->model, "%s", (const char *)self->losses->pdata[loss]);
    describe(process);
    g_clear_pointer(&process->decoder, tn_clr_decoder_free);
    if (process->is_managed && process->has_samples)
      tn_code_map_note_missing_names(process->code, self->names_remedy);
    tn_event_log_free(process->log);
  }
  g_ptr_array_unref(self->started);
  g_ptr_array_unref(self->losses);
  g_hash_table_unref(self->processes);
  tn_event_kinds_free(self->kinds);
  g_free(self);
}

static Process *start_process(TnTrace *self, guint32 pid) {
  Process *process = get_process(self, pid);
  if (process->model != NULL)
    return process;
  g_autofree char *name = dup_name(process);
  process->model =
      tn_source_add_process(self->source, process->pid == TN_NO_PID ? TN_UNKNOWN : pid, name);
  process->log =
      tn_event_log_new(tn_model_get_store(process->model), tn_model_get_process(process->model));
  tn_code_map_set_model(process->code, process->model);
  tn_model_declare(process->model, TN_CONTENTS_EVENTS);
  g_ptr_array_add(self->started, process);
  return process;
}

void tn_trace_ensure_process(TnTrace *self, guint32 pid) {
  if (self->started->len == 0)
    start_process(self, pid);
}

TnEventKinds *tn_trace_get_kinds(TnTrace *self) {
  return self->kinds;
}

TnCodeMap *tn_trace_get_code(TnTrace *self, guint32 pid) {
  return get_process(self, pid)->code;
}

/* The first word of a command, or with `dotnet` the first that is an assembly. */
static char *dup_program(const char *command) {
  g_autofree char *host = NULL;
  for (const char *at = command + strspn(command, " "); *at != '\0'; at += strspn(at, "\" ")) {
    gboolean quoted = *at == '"' || (at > command && at[-1] == '"');
    at += *at == '"';
    g_autofree char *word = g_strndup(at, strcspn(at, quoted ? "\"" : " "));
    at += strlen(word);
    if (host != NULL && g_str_has_suffix(word, ".dll"))
      return tn_module_name_from_path(word);
    if (host == NULL)
      host = tn_module_name_from_path(word);
    if (g_ascii_strcasecmp(host, "dotnet") != 0 && g_ascii_strcasecmp(host, "corerun") != 0)
      break;
  }
  return g_steal_pointer(&host);
}

void tn_trace_name_process(TnTrace *self, guint32 pid, const char *image, const char *command) {
  Process *process = get_process(self, pid);
  gboolean has_command = command != NULL && *command != '\0';
  g_autofree char *name = image != NULL && *image != '\0' ? tn_module_name_from_path(image) : NULL;
  if (has_command && (name == NULL ? process->name == NULL : g_str_equal(name, "dotnet"))) {
    g_free(name);
    name = dup_program(command);
  }
  if (name != NULL) {
    g_free(process->name);
    process->name = g_steal_pointer(&name);
  }
  if (has_command && process->command == NULL)
    process->command = g_strdup(command);
  if (process->model != NULL)
    describe(process);
}

void tn_trace_name_thread(TnTrace *self, guint32 pid, guint64 thread, const char *name) {
  TnModel *model = start_process(self, pid)->model;
  tn_model_name_thread(model, tn_model_intern_thread(model, thread), name);
}

/* A shared framework's folder is named after its version; the event's own numbers are a build's. */
static void note_runtime(TnTrace *self, Process *process, TnPayload payload) {
  enum { FRAMEWORK = 1 };
  tn_payload_skip(&payload, 2);
  guint16 sku = tn_payload_u16(&payload), major = tn_payload_u16(&payload);
  guint16 minor = tn_payload_u16(&payload);
  tn_payload_skip(&payload, 17);
  g_autofree char *command = tn_payload_dup_utf16(&payload);
  tn_payload_skip(&payload, 16);
  g_autofree char *path = tn_payload_dup_utf16(&payload);
  g_autofree char *folder = g_path_get_dirname(g_strdelimit(path, "\\", '/'));
  g_autofree char *version = g_path_get_basename(folder);
  if (payload.overrun || process->runtime != NULL)
    return;
  process->runtime = sku == FRAMEWORK            ? g_strdup_printf(".NET Framework %u", major)
                     : g_ascii_isdigit(*version) ? g_strconcat(".NET ", version, NULL)
                                                 : g_strdup_printf(".NET %u.%u", major, minor);
  tn_trace_name_process(self, process->pid, NULL, command);
}

gboolean tn_trace_kind_has_names(const TnTraceKind *kind) {
  guint id = kind->stored.event_id;
  if (kind->provider != TN_PROVIDER_RUNTIME && kind->provider != TN_PROVIDER_RUNDOWN)
    return kind->provider == TN_PROVIDER_EVENT_PIPE && id == 1;
  return id == TN_CLR_RUNTIME_INFORMATION ||
         tn_code_map_wants(kind->provider == TN_PROVIDER_RUNDOWN, id);
}

static TnClrEvent to_clr_event(const TnTraceEvent *event) {
  const TnEventKind *kind = &event->kind->stored;
  return (TnClrEvent){.time_ns = event->time_ns,
                      .id = (guint16)MIN(kind->event_id, G_MAXUINT16),
                      .version = kind->version,
                      .pointer_size = kind->pointer_size,
                      .payload = event->payload,
                      .size = event->size};
}

static void take_names(TnTrace *self, const TnTraceEvent *event) {
  Process *process = get_process(self, event->pid);
  TnPayload payload = tn_payload_over(event->payload, event->size);
  TnClrEvent clr_event = to_clr_event(event);
  if (event->kind->provider == TN_PROVIDER_EVENT_PIPE) {
    g_autofree char *command = tn_payload_dup_utf16(&payload);
    tn_trace_name_process(self, event->pid, NULL, command);
  } else if (clr_event.id == TN_CLR_RUNTIME_INFORMATION) {
    note_runtime(self, process, payload);
  } else {
    tn_code_map_feed(process->code, event->kind->provider == TN_PROVIDER_RUNDOWN, &clr_event);
  }
}

void tn_trace_skim(TnTrace *self, const TnTraceEvent *event) {
  self->skimmed = TRUE;
  if (tn_trace_kind_has_names(event->kind))
    take_names(self, event);
}

static TnStackId name_stack(Process *process, const TnTraceEvent *event, const TnRawStack *inner) {
  TnRawStack *stack = event->stack;
  if (stack != NULL && stack->named_for != process) {
    stack->named_for = process;
    stack->id = tn_code_map_intern_stack(process->code, 0, stack->addresses, stack->n_addresses,
                                         stack->pointer_size, event->time_ns);
  }
  TnStackId id = stack != NULL ? stack->id : 0;
  if (inner != NULL)
    id = tn_code_map_intern_stack(process->code, id, inner->addresses, inner->n_addresses,
                                  inner->pointer_size, event->time_ns);
  return id;
}

static void decode(Process *process, const TnClrEvent *event) {
  if (process->decoder == NULL) {
    process->decoder =
        tn_clr_decoder_new(process->model, TN_CLR_SAMPLE_ALLOCATIONS | TN_CLR_TAKE_SNAPSHOTS);
    tn_clr_decoder_set_code_map(process->decoder, process->code);
  }
  tn_clr_decoder_feed(process->decoder, event);
}

/* EventPipe samples every thread, whether or not it is running. */
static void count_thread_sample(TnTrace *self, const TnTraceEvent *event) {
  enum { OUTSIDE_MANAGED_CODE = 1 };
  Process *process = self->last;
  if (event->size >= 4 && tn_load_uint(event->payload, 4) == OUTSIDE_MANAGED_CODE) {
    if (process->waiting == 0)
      process->waiting =
          tn_model_intern_function(process->model, NULL, TN_WAITING_FRAME, NULL, NULL);
    self->last_stack = tn_model_intern_stack(process->model, self->last_stack, process->waiting);
  }
  tn_trace_count_sample(self);
}

void tn_trace_feed(TnTrace *self, const TnTraceEvent *event, const TnRawStack *inner) {
  enum { PRIVATE_PER_HEAP_HISTORY = 4, PRIVATE_GLOBAL_HISTORY };
  Process **recent = &self->recent[event->pid % N_RECENT_PROCESSES];
  if (*recent == NULL || (*recent)->pid != event->pid)
    *recent = start_process(self, event->pid);
  Process *process = self->last = *recent;
  const TnTraceKind *kind = event->kind;
  if (!self->skimmed && tn_trace_kind_has_names(kind))
    take_names(self, event);
  if (process->last_os_thread != event->thread) {
    process->last_os_thread = event->thread;
    process->last_thread =
        event->thread != 0 ? tn_model_intern_thread(process->model, event->thread) : 0;
  }

  process->is_managed |= kind->provider != TN_PROVIDER_OTHER;
  process->has_samples |= kind->is_sample;

  TnClrEvent clr_event = to_clr_event(event);
  clr_event.thread = process->last_thread;
  clr_event.stack = self->last_stack = name_stack(process, event, inner);
  tn_event_log_append(process->log, &kind->stored, event->time_ns, clr_event.thread,
                      clr_event.stack, event->payload, MIN(event->size, kind->kept_bytes));
  if (kind->provider == TN_PROVIDER_RUNTIME) {
    decode(process, &clr_event);
    return;
  }
  tn_model_set_time(process->model, event->time_ns);
  if (kind->provider == TN_PROVIDER_SAMPLER) {
    count_thread_sample(self, event);
  } else if (kind->provider == TN_PROVIDER_PRIVATE &&
             (clr_event.id == PRIVATE_PER_HEAP_HISTORY || clr_event.id == PRIVATE_GLOBAL_HISTORY)) {
    clr_event.id += TN_CLR_PER_HEAP_HISTORY - PRIVATE_PER_HEAP_HISTORY;
    decode(process, &clr_event);
  }
}

void tn_trace_count_sample(TnTrace *self) {
  TnModel *model = self->last->model;
  self->last->has_samples = TRUE;
  tn_model_declare(model, TN_CONTENTS_CPU_SAMPLES);
  tn_model_add_fact(model, TN_FACT_CPU_SAMPLE, self->last->last_thread,
                    tn_model_intern_site(model, 0, 0, self->last_stack), 1, 0);
}

void tn_trace_flush(TnTrace *self) {
  for (guint i = 0; i < self->started->len; i++)
    tn_event_log_flush(((Process *)self->started->pdata[i])->log);
}

void tn_trace_note_gap(TnTrace *self) {
  if (self->last != NULL && self->last->decoder != NULL)
    tn_clr_decoder_note_gap(self->last->decoder);
}

void tn_trace_note_loss(TnTrace *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (self->losses->len < MAX_LOSSES &&
      !g_ptr_array_find_with_equal_func(self->losses, text, g_str_equal, NULL))
    g_ptr_array_add(self->losses, g_steal_pointer(&text));
}

void tn_trace_note_cut(TnTrace *self, guint64 offset) {
  tn_trace_note_loss(self, _("The trace breaks off at byte %lu; what happened later is missing."),
                     (gulong)offset);
}
