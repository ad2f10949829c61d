#include "readers/clr-events/thread-activity.h"

#include "readers/clr-events/event-ids.h"
#include "readers/clr-events/type-names.h"
#include "util/payload-text.h"

/* Compiling a method can run a static constructor, which compiles more. */
#define MAX_NESTED_COMPILATIONS 8

typedef struct {
  gboolean waiting;
  gint64 wait_start_ns;
  TnStackId wait_stack;
  guint n_compilations;
  struct {
    guint64 method_id;
    gint64 start_ns;
    TnStackId stack;
  } compilations[MAX_NESTED_COMPILATIONS];
} Thread;

void tn_thread_activity_init(TnThreadActivity *self, TnTypeTable *types, TnSpanWriter *spans) {
  *self = (TnThreadActivity){types, spans, g_array_new(FALSE, TRUE, sizeof(Thread))};
}

void tn_thread_activity_clear(TnThreadActivity *self) {
  g_clear_pointer(&self->threads, g_array_unref);
}

static Thread *get_thread(TnThreadActivity *self, const TnClrEvent *event) {
  if (event->thread >= self->threads->len)
    g_array_set_size(self->threads, event->thread + 1);
  return &g_array_index(self->threads, Thread, event->thread);
}

static void note_contention(TnThreadActivity *self, const TnClrEvent *event) {
  Thread *thread = get_thread(self, event);
  if (event->id == TN_CLR_CONTENTION_STOP && thread->waiting)
    tn_span_writer_add(self->spans, TN_SPAN_CONTENTION, event->thread, thread->wait_start_ns,
                       event->time_ns, 0, thread->wait_stack);
  thread->waiting = event->id == TN_CLR_CONTENTION_START;
  thread->wait_start_ns = event->time_ns;
  thread->wait_stack = event->stack;
}

static void note_exception(TnThreadActivity *self, const TnClrEvent *event, TnPayload *payload) {
  TnTypeId type =
      event->version > 0 ? tn_type_table_get_named(self->types, 0, tn_payload_utf16(payload)) : 0;
  tn_span_writer_add(self->spans, TN_SPAN_EXCEPTION, event->thread, event->time_ns, event->time_ns,
                     type, event->stack);
}

static void begin_compilation(TnThreadActivity *self, const TnClrEvent *event, TnPayload *payload) {
  Thread *thread = get_thread(self, event);
  guint depth = thread->n_compilations % MAX_NESTED_COMPILATIONS;
  thread->compilations[depth].method_id = tn_payload_u64(payload);
  thread->compilations[depth].start_ns = event->time_ns;
  thread->compilations[depth].stack = event->stack;
  thread->n_compilations = depth + 1;
}

static void end_compilation(TnThreadActivity *self, const TnClrEvent *event, TnPayload *payload) {
  enum { JITTED = 8 };
  TnModel *model = self->types->model;
  TnCodeMap *code = self->types->code;
  guint64 method_id = tn_payload_u64(payload), module_id = tn_payload_u64(payload);
  tn_payload_skip(payload, 8);
  guint32 size_bytes = tn_payload_u32(payload);
  tn_payload_skip(payload, 4);
  guint32 flags = tn_payload_u32(payload);
  g_autofree char *spelling = tn_payload_dup_utf16(payload);
  g_autofree char *name = tn_payload_dup_utf16(payload);
  g_autofree char *signature = tn_payload_dup_utf16(payload);
  if (payload->overrun || !(flags & JITTED))
    return;
  g_autofree char *class_name = tn_clr_name_to_csharp(spelling);
  TnFunctionId function =
      tn_model_intern_function(model, class_name, name, signature,
                               code != NULL ? tn_code_map_get_module(code, module_id) : NULL);

  Thread *thread = get_thread(self, event);
  gint64 start_ns = event->time_ns;
  TnStackId stack = event->stack;
  for (guint depth = thread->n_compilations; depth-- > 0;) {
    if (thread->compilations[depth].method_id == method_id) {
      start_ns = thread->compilations[depth].start_ns;
      stack = thread->compilations[depth].stack;
      thread->n_compilations = depth;
      break;
    }
  }
  tn_span_writer_add(self->spans, TN_SPAN_COMPILATION, event->thread, start_ns, event->time_ns,
                     function, stack);
  if (code == NULL)
    return;
  stack = tn_model_intern_stack(model, stack, function);
  tn_model_declare(model, TN_CONTENTS_COMPILATIONS);
  tn_model_add_fact(model, TN_FACT_COMPILATION, event->thread,
                    tn_model_intern_site(model, 0, size_bytes, stack), 1, size_bytes);
}

static void count_assembly(TnModel *model, const TnClrEvent *event, TnPayload *payload) {
  tn_payload_skip(payload, event->version > 0 ? 28 : 20);
  g_autofree char *name = tn_payload_dup_utf16(payload);
  if (payload->overrun)
    return;
  name[strcspn(name, ",")] = '\0';
  TnTypeId label = tn_model_add_type(model, name, NULL, TN_TYPE_LABEL);
  tn_model_declare(model, TN_CONTENTS_ASSEMBLIES);
  tn_model_add_fact(model, TN_FACT_ASSEMBLY_LOAD, event->thread,
                    tn_model_intern_site(model, label, 0, event->stack), 1, 0);
}

void tn_thread_activity_feed(TnThreadActivity *self, const TnClrEvent *event, TnPayload *payload) {
  switch (event->id) {
  case TN_CLR_CONTENTION_START:
  case TN_CLR_CONTENTION_STOP:
    note_contention(self, event);
    break;
  case TN_CLR_EXCEPTION:
    note_exception(self, event, payload);
    break;
  case TN_CLR_JITTING_STARTED:
    begin_compilation(self, event, payload);
    break;
  case TN_CLR_METHOD_LOAD:
    end_compilation(self, event, payload);
    break;
  case TN_CLR_ASSEMBLY_LOAD:
    if (self->types->code != NULL)
      count_assembly(self->types->model, event, payload);
    break;
  default:
    break;
  }
}
