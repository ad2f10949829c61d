#include "store/event-layout.h"

#include "util/json-text.h"
#include "util/payload-text.h"

#include <math.h>

static const struct {
  const char *word;
  TnFieldType type;
  guint size;
} types[] = {
    {"u8", TN_FIELD_UNSIGNED, 1},       {"u16", TN_FIELD_UNSIGNED, 2},
    {"u32", TN_FIELD_UNSIGNED, 4},      {"u64", TN_FIELD_UNSIGNED, 8},
    {"uv", TN_FIELD_UNSIGNED, 0},       {"i8", TN_FIELD_SIGNED, 1},
    {"i16", TN_FIELD_SIGNED, 2},        {"i32", TN_FIELD_SIGNED, 4},
    {"i64", TN_FIELD_SIGNED, 8},        {"iv", TN_FIELD_SIGNED, 0},
    {"x32", TN_FIELD_HEX, 4},           {"x64", TN_FIELD_HEX, 8},
    {"ptr", TN_FIELD_HEX, 0},           {"f32", TN_FIELD_REAL, 4},
    {"f64", TN_FIELD_REAL, 8},          {"b8", TN_FIELD_BOOLEAN, 1},
    {"b32", TN_FIELD_BOOLEAN, 4},       {"c8", TN_FIELD_LETTER, 1},
    {"c16", TN_FIELD_LETTER, 2},        {"s8", TN_FIELD_TEXT, 1},
    {"s16", TN_FIELD_TEXT, 2},          {"n8", TN_FIELD_COUNTED, 1},
    {"n16", TN_FIELD_COUNTED, 2},       {"guid", TN_FIELD_GUID, 16},
    {"filetime", TN_FIELD_FILETIME, 8}, {"systemtime", TN_FIELD_SYSTEMTIME, 16},
    {"sid", TN_FIELD_SID, 0},           {"{", TN_FIELD_STRUCT, 0},
};

static void append_name(GString *text, const char *name) {
  for (; *name != '\0'; name++)
    g_string_append_c(text, strchr(" :[]{}", *name) != NULL ? '_' : *name);
}

void tn_layout_append(GString *text, const char *name, const char *length, const char *type) {
  if (text->len > 0)
    g_string_append_c(text, ' ');
  append_name(text, name);
  if (length != NULL) {
    g_string_append_c(text, '[');
    append_name(text, length);
    g_string_append_c(text, ']');
  }
  g_string_append_printf(text, ":%s", type);
}

static gboolean parse_length(const GArray *earlier, TnField *field, const char *length) {
  field->arity = *length == '\0'            ? TN_ARITY_PREFIXED
                 : g_ascii_isdigit(*length) ? TN_ARITY_FIXED
                                            : TN_ARITY_FIELD;
  if (field->arity != TN_ARITY_FIELD) {
    field->count = (guint)g_ascii_strtoull(length, NULL, 10);
    return TRUE;
  }
  for (field->count = earlier->len; field->count-- > 0;)
    if (g_str_equal(g_array_index(earlier, TnField, field->count).name, length))
      return TRUE;
  return FALSE;
}

static gboolean parse_field(GArray *fields, char *word, guint pointer_size) {
  char *type = strchr(word, ':'), *length = strchr(word, '[');
  gsize known = 0;
  while (type != NULL && known < G_N_ELEMENTS(types) && !g_str_equal(type + 1, types[known].word))
    known++;
  if (type == NULL || known == G_N_ELEMENTS(types))
    return FALSE;
  TnField field = {NULL, types[known].type, types[known].size, .end = fields->len + 1};
  if (field.size == 0 && (field.type == TN_FIELD_HEX || field.type == TN_FIELD_SID))
    field.size = pointer_size == 4 ? 4 : 8;
  word[strcspn(word, "]:")] = '\0';
  if (length != NULL && !parse_length(fields, &field, length + 1))
    return FALSE;
  field.name = g_strndup(word, strcspn(word, "["));
  g_array_append_val(fields, field);
  return TRUE;
}

TnEventLayout *tn_event_layout_new(const char *text, guint pointer_size) {
  GArray *fields = g_array_new(FALSE, FALSE, sizeof(TnField));
  g_auto(GStrv) words = g_strsplit(text != NULL ? text : "", " ", 2 * TN_LAYOUT_MAX_FIELDS);
  guint open[TN_LAYOUT_MAX_DEPTH], depth = 0;
  for (char **word = words; *word != NULL && fields->len < TN_LAYOUT_MAX_FIELDS; word++) {
    if (depth > 0 && g_str_equal(*word, "}")) {
      depth--;
      continue;
    }
    gboolean opens = g_str_has_suffix(*word, ":{");
    if ((opens && depth == TN_LAYOUT_MAX_DEPTH) || !parse_field(fields, *word, pointer_size))
      break;
    for (guint i = 0; i < depth; i++)
      g_array_index(fields, TnField, open[i]).end = fields->len;
    if (g_array_index(fields, TnField, fields->len - 1).type == TN_FIELD_STRUCT &&
        depth < TN_LAYOUT_MAX_DEPTH)
      open[depth++] = fields->len - 1;
  }
  TnEventLayout *self = g_new(TnEventLayout, 1);
  self->n_fields = fields->len;
  self->fields = (TnField *)(gpointer)g_array_free(fields, FALSE);
  return self;
}

void tn_event_layout_free(TnEventLayout *self) {
  for (guint i = 0; i < self->n_fields; i++)
    g_free(self->fields[i].name);
  g_free(self->fields);
  g_free(self);
}

/* Past this, the next item of an array ends the event: each may repeat many names. */
enum { MAX_JSON_BYTES = 1 << 20 };

typedef struct {
  const TnField *fields;
  TnPayload payload;
  GString *out;
  guint64 values[TN_LAYOUT_MAX_FIELDS];
} Writer;

static void write_text(GString *out, TnPayload bytes, guint unit) {
  TnPayload text = tn_payload_text(&bytes, unit);
  g_autoptr(GString) utf8 =
      g_string_new_len((const char *)text.next, unit == 1 ? (gssize)tn_payload_left(&text) : 0);
  if (unit == 2)
    tn_append_utf16(utf8, text);
  g_autofree char *valid = g_utf8_make_valid(utf8->str, -1);
  tn_json_append_text(out, valid);
}

static void write_real(GString *out, guint64 bits, guint size) {
  union {
    guint64 bits;
    double value;
  } wide = {bits};
  union {
    guint32 bits;
    float value;
  } narrow = {(guint32)bits};
  double value = size == 8 ? wide.value : narrow.value;
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(text, sizeof text, size == 8 ? "%.15g" : "%.7g", value);
  if (isfinite(value))
    g_string_append(out, text);
  else
    tn_json_append_text(out, text);
}

static void write_filetime(GString *out, guint64 ticks) {
  g_autoptr(GDateTime) time =
      g_date_time_new_from_unix_utc((gint64)(ticks / 10000000) - 11644473600);
  g_autofree char *text = time != NULL ? g_date_time_format(time, "%FT%T") : NULL;
  if (text != NULL)
    g_string_append_printf(out, "\"%s.%07uZ\"", text, (guint)(ticks % 10000000));
  else
    g_string_append(out, "null");
}

static void write_systemtime(GString *out, TnPayload bytes) {
  guint parts[8];
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    parts[i] = tn_payload_u16(&bytes);
  g_string_append_printf(out, "\"%04u-%02u-%02uT%02u:%02u:%02u.%03u\"", parts[0], parts[1],
                         parts[3], parts[4], parts[5], parts[6], parts[7]);
}

static void write_number(Writer *self, guint index) {
  const TnField *field = &self->fields[index];
  guint64 value = self->values[index] = field->size > 0
                                            ? tn_payload_uint(&self->payload, field->size)
                                            : tn_payload_varint(&self->payload);
  guint64 sign = field->size > 0 ? (guint64)1 << (8 * field->size - 1) : 0;
  if (field->type == TN_FIELD_UNSIGNED)
    g_string_append_printf(self->out, "%" G_GUINT64_FORMAT, value);
  else if (field->type == TN_FIELD_SIGNED)
    g_string_append_printf(self->out, "%" G_GINT64_FORMAT,
                           (gint64)(sign ? (value ^ sign) - sign : value >> 1 ^ (0 - (value & 1))));
  else if (field->type == TN_FIELD_HEX)
    g_string_append_printf(self->out, "\"0x%" G_GINT64_MODIFIER "x\"", value);
  else if (field->type == TN_FIELD_REAL)
    write_real(self->out, value, field->size);
  else if (field->type == TN_FIELD_FILETIME)
    write_filetime(self->out, value);
  else
    g_string_append(self->out, value != 0 ? "true" : "false");
}

static void write_fields(Writer *self, guint start, guint end);

static void write_value(Writer *self, guint index) {
  const TnField *field = &self->fields[index];
  TnPayload *payload = &self->payload, bytes;
  char guid[37] = "";
  switch (field->type) {
  case TN_FIELD_STRUCT:
    write_fields(self, index + 1, field->end);
    break;
  case TN_FIELD_TEXT:
    write_text(self->out, tn_payload_text(payload, field->size), field->size);
    payload->overrun = FALSE; /* the last text of an event often lacks its zero */
    break;
  case TN_FIELD_COUNTED:
    write_text(self->out, tn_payload_take(payload, tn_payload_u16(payload)), field->size);
    break;
  case TN_FIELD_GUID:
    bytes = tn_payload_take(payload, 16);
    if (!bytes.overrun)
      tn_format_guid(bytes.next, guid);
    tn_json_append_text(self->out, guid);
    break;
  case TN_FIELD_SYSTEMTIME:
    write_systemtime(self->out, tn_payload_take(payload, 16));
    break;
  case TN_FIELD_SID:
    tn_payload_skip_sid(payload, field->size);
    g_string_append(self->out, "null");
    break;
  case TN_FIELD_LETTER:
    write_text(self->out, tn_payload_take(payload, field->size), field->size);
    break;
  default:
    write_number(self, index);
  }
}

static void write_array(Writer *self, guint index) {
  const TnField *field = &self->fields[index];
  guint64 count = field->arity == TN_ARITY_PREFIXED ? tn_payload_u16(&self->payload)
                  : field->arity == TN_ARITY_FIELD  ? self->values[field->count]
                                                    : field->count;
  if (field->type == TN_FIELD_LETTER) {
    write_text(self->out, tn_payload_take(&self->payload, count * field->size), field->size);
    return;
  }
  g_string_append_c(self->out, '[');
  const guint8 *before = NULL;
  for (; count > 0 && tn_payload_left(&self->payload) > 0 && self->payload.next != before;
       count--) {
    if (before != NULL)
      g_string_append(self->out, ", ");
    if (self->out->len > MAX_JSON_BYTES) {
      tn_json_append_text(self->out, "…");
      self->payload.next = self->payload.end;
      break;
    }
    before = self->payload.next;
    write_value(self, index);
  }
  g_string_append_c(self->out, ']');
}

/* Recurses no deeper than TN_LAYOUT_MAX_DEPTH. */
static void write_fields(Writer *self, guint start, guint end) {
  g_string_append_c(self->out, '{');
  for (guint i = start; i < end && tn_payload_left(&self->payload) > 0; i = self->fields[i].end) {
    gsize length = self->out->len;
    if (i > start)
      g_string_append(self->out, ", ");
    tn_json_append_text(self->out, self->fields[i].name);
    g_string_append(self->out, ": ");
    if (self->fields[i].arity == TN_ARITY_ONE)
      write_value(self, i);
    else
      write_array(self, i);
    if (self->payload.overrun)
      g_string_truncate(self->out, length);
  }
  g_string_append_c(self->out, '}');
}

void tn_event_layout_write_json(const TnEventLayout *self, TnPayload payload, GString *out) {
  if (self->n_fields == 0 && tn_payload_left(&payload) > 0) {
    g_string_append(out, "{\"Data\": \"");
    for (; payload.next < payload.end; payload.next++) {
      g_string_append_c(out, "0123456789abcdef"[*payload.next >> 4]);
      g_string_append_c(out, "0123456789abcdef"[*payload.next & 15]);
    }
    g_string_append(out, "\"}");
    return;
  }
  Writer writer = {self->fields, payload, out};
  write_fields(&writer, 0, self->n_fields);
}
