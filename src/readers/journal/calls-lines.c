#include "readers/journal/calls-lines.h"

#include <math.h>

#include "readers/journal/journal.h"
#include "util/json-text.h"

enum { FLUSH_BYTES = 64 << 10 };

typedef struct {
  TnElement type;
  const char *key; /* in quotes, with its colon */
} Parameter;

typedef struct {
  const char *quoted_name;
  TnElement result;
  GArray *parameters; /* those that are traced; NULL without values */
} Method;

struct TnCallLines {
  TnCallTrace *trace;
  guint64 pid;
  GString *text;
  GArray *methods; /* by id */
  GStringChunk *texts;
  gboolean is_heard;
};

static void clear_method(gpointer method) {
  g_clear_pointer(&((Method *)method)->parameters, g_array_unref);
}

TnCallLines *tn_call_lines_new(TnCallTrace *trace, gint64 pid) {
  TnCallLines *self = g_new(TnCallLines, 1);
  *self = (TnCallLines){trace,
                        MAX(pid, 0),
                        g_string_new(NULL),
                        g_array_new(FALSE, TRUE, sizeof(Method)),
                        g_string_chunk_new(4096),
                        TRUE};
  g_array_set_clear_func(self->methods, clear_method);
  return self;
}

void tn_call_lines_flush(TnCallLines *self) {
  if (self->text->len > 0)
    self->is_heard = tn_call_trace_write(self->trace, self->text->str, self->text->len);
  g_string_truncate(self->text, 0);
}

static void append_number(GString *text, const char *key, guint64 value) {
  g_string_append(text, key);
  tn_json_append_number(text, value);
}

static void begin_line(TnCallLines *self, const char *event) {
  g_string_append(self->text, "{\"event\":\"");
  g_string_append(self->text, event);
  append_number(self->text, "\",\"pid\":", self->pid);
}

void tn_call_lines_finish(TnCallLines *self, gboolean complete) {
  begin_line(self, "end");
  g_string_append(self->text, complete ? ",\"complete\":true}\n" : ",\"complete\":false}\n");
  tn_call_lines_flush(self);
  g_string_free(self->text, TRUE);
  g_array_unref(self->methods);
  g_string_chunk_free(self->texts);
  g_free(self);
}

void tn_call_lines_add_switch(TnCallLines *self, gint64 time_ns, gboolean on) {
  begin_line(self, on ? "on" : "off");
  append_number(self->text, ",\"time_ns\":", time_ns);
  g_string_append(self->text, "}\n");
}

static Method *get_method(TnCallLines *self, guint64 id) {
  if (id >= self->methods->len)
    g_array_set_size(self->methods, id + 1);
  return &g_array_index(self->methods, Method, id);
}

static const char *quote(TnCallLines *self, const char *name, const char *suffix) {
  g_autoptr(GString) quoted = g_string_new(NULL);
  tn_json_append_text(quoted, name);
  return g_string_chunk_insert_const(self->texts, g_string_append(quoted, suffix)->str);
}

void tn_call_lines_read_signature(TnCallLines *self, guint64 method, TnPayload *payload) {
  Method *known = get_method(self, method);
  clear_method(known);
  known->result = (TnElement)tn_payload_varint(payload);
  known->parameters = g_array_new(FALSE, FALSE, sizeof(Parameter));
  TnPayload entries = tn_journal_get_bytes(payload);
  for (guint position = 0; tn_journal_has_more(&entries); position++) {
    Parameter parameter = {(TnElement)tn_payload_varint(&entries)};
    g_autofree char *name = tn_journal_dup_label(&entries);
    g_autofree char *number = g_strdup_printf("%u", position);
    parameter.key = quote(self, *name != '\0' ? name : number, ":");
    if (tn_element_is_traced(parameter.type))
      g_array_append_val(known->parameters, parameter);
  }
  payload->overrun |= entries.overrun;
}

/* With the fewest digits that give the same number back. JSON has no infinity. */
static void append_real(GString *text, gint64 bits, gboolean is_single) {
  static const char *const formats[] = {"%.7g", "%.9g", "%.15g", "%.17g"};
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  if (!isfinite(value)) {
    tn_json_append_text(text, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    return;
  }
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
    double back = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, formats[i], value), NULL);
    if ((is_single ? (float)back : back) == value)
      break;
  }
  g_string_append(text, digits);
}

static void append_character(GString *text, gunichar character) {
  char bytes[6];
  tn_json_append_bytes(
      text, bytes, g_unichar_to_utf8(g_unichar_validate(character) ? character : 0xfffd, bytes));
}

/* Zero bytes are valid here, though not to GLib. */
static void append_string(GString *text, TnPayload *values) {
  TnPayload bytes = tn_journal_get_bytes(values);
  const char *end = (const char *)bytes.end;
  for (const char *at = (const char *)bytes.next; !g_utf8_validate_len(at, end - at, &at); at++)
    values->overrun |= *at != '\0';
  tn_json_append_bytes(text, (const char *)bytes.next, bytes.end - bytes.next);
}

static void append_value(GString *text, TnElement type, TnPayload *values) {
  gint64 value = tn_journal_unfold_sign(tn_payload_varint(values));
  if (type == TN_ELEMENT_STRING && value >= 0)
    append_string(text, values);
  else if (type == TN_ELEMENT_STRING)
    g_string_append(text, "null");
  else if (type == TN_ELEMENT_SINGLE || type == TN_ELEMENT_DOUBLE)
    append_real(text, value, type == TN_ELEMENT_SINGLE);
  else if (type == TN_ELEMENT_BOOLEAN)
    g_string_append(text, value != 0 ? "true" : "false");
  else if (type == TN_ELEMENT_CHAR)
    append_character(text, (guint16)value);
  else if (type == TN_ELEMENT_UINT32)
    append_number(text, "", (guint32)value);
  else if (value >= 0 || type == TN_ELEMENT_UINT64 || type == TN_ELEMENT_NATIVE_UINT)
    append_number(text, "", value);
  else
    append_number(text, "-", 0 - (guint64)value);
}

static void append_arguments(GString *text, const GArray *parameters, TnPayload *values) {
  g_string_append(text, ",\"arguments\":{");
  for (guint i = 0; i < parameters->len && !values->overrun; i++) {
    const Parameter *parameter = &g_array_index(parameters, Parameter, i);
    g_string_append(text, i > 0 ? "," : "");
    g_string_append(text, parameter->key);
    append_value(text, parameter->type, values);
  }
  g_string_append_c(text, '}');
}

void tn_call_lines_add_call(TnCallLines *self, const TnTracedCall *call, TnPayload *values) {
  static const char *const events[TN_N_CALL_EVENTS] = {"enter", "leave", "unwind", "leave"};
  if (!self->is_heard)
    return;
  GString *text = self->text;
  gsize start = text->len;
  Method *method = get_method(self, call->method);
  if (method->quoted_name == NULL)
    method->quoted_name = quote(self, call->name, "");
  begin_line(self, events[call->event]);
  append_number(text, ",\"thread\":", call->thread);
  append_number(text, ",\"time_ns\":", call->time_ns);
  append_number(text, ",\"depth\":", call->depth);
  g_string_append(g_string_append(text, ",\"method\":"), method->quoted_name);
  if (call->event == TN_CALL_TAIL_CALL)
    g_string_append(text, ",\"tail_call\":true");
  else if (call->event == TN_CALL_ENTER && method->parameters != NULL)
    append_arguments(text, method->parameters, values);
  else if (call->event == TN_CALL_LEAVE && tn_element_is_traced(method->result))
    append_value(g_string_append(text, ",\"result\":"), method->result, values);
  g_string_append(text, "}\n");
  if (values->overrun)
    g_string_truncate(text, start);
  if (text->len >= FLUSH_BYTES)
    tn_call_lines_flush(self);
}
