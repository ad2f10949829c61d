#include "readers/text-reports/text-events.h"

#include <glib/gi18n.h>

#include "readers/clr-events/event-ids.h"
#include "readers/text-reports/numbers.h"
#include "readers/trace/clock.h"

/* The display texts of the enumerations that the decoder needs; each list counts from 0. */
static const char *const enumerations[] = {
    "AllocSmall Induced LowMemory Empty AllocLarge OutOfSpaceSmallObjectHeap "
    "OutOfSpaceLargeObjectHeap InducedNoForce Stress InducedLowMemory",
    "NonConcurrentGC BackgroundGC ForegroundGC",
    "SuspendOther SuspendForGC SuspendForAppDomainShutdown SuspendForCodePitching "
    "SuspendForShutdown SuspendForDebugger SuspendForGCPrep SuspendForDebuggerSweep",
    "Small Large Pinned",
    "Managed Native",
    "false true",
};

typedef struct {
  const TnTextEvent *event;
  const TnField *fields;
  GByteArray *payload;
  guint next;
  gboolean ended, failed;
  guint64 values[TN_LAYOUT_MAX_FIELDS];
} Encoder;

void tn_text_events_init(TnTextEvents *self, TnSource *source) {
  *self =
      (TnTextEvents){tn_trace_new(source, ""),
                     g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tn_event_layout_free),
                     g_byte_array_new(), TN_UNKNOWN, 8};
}

void tn_text_events_clear(TnTextEvents *self) {
  tn_trace_free(self->trace);
  g_hash_table_unref(self->layouts);
  g_byte_array_unref(self->payload);
}

static gboolean parse_enumeration(const char *text, guint64 *out_value) {
  for (gsize i = 0; i < G_N_ELEMENTS(enumerations); i++) {
    const char *word = enumerations[i];
    for (*out_value = 0; *word != '\0'; ++*out_value) {
      gsize length = strcspn(word, " ");
      if (g_ascii_strncasecmp(word, text, length) == 0 && text[length] == '\0')
        return TRUE;
      word += length + (word[length] == ' ');
    }
  }
  return FALSE;
}

static void put(GByteArray *payload, guint64 value, guint size) {
  value = GUINT64_TO_LE(value);
  g_byte_array_append(payload, (const guint8 *)&value, size);
}

static void put_hexadecimal(GByteArray *payload, const char *text) {
  for (; *text != '\0'; text++) {
    if (g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1])) {
      put(payload, g_ascii_xdigit_value(text[0]) << 4 | g_ascii_xdigit_value(text[1]), 1);
      text++;
    }
  }
}

static void put_text(GByteArray *payload, const char *text, guint unit) {
  if (unit == 1) {
    g_byte_array_append(payload, (const guint8 *)text, strlen(text) + 1);
    return;
  }
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree gunichar2 *wide = g_utf8_to_utf16(valid, -1, NULL, NULL, NULL);
  for (const gunichar2 *at = wide; *at != 0; at++)
    put(payload, *at, 2);
  put(payload, 0, 2);
}

/* Its first three groups are little-endian. */
static gboolean put_guid(GByteArray *payload, const char *text) {
  static const guint8 order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
  g_autoptr(GByteArray) bytes = g_byte_array_new();
  put_hexadecimal(bytes, text);
  for (gsize i = 0; bytes->len == sizeof order && i < sizeof order; i++)
    put(payload, bytes->data[order[i]], 1);
  return bytes->len == sizeof order;
}

static const char *take_value(Encoder *self, const TnField *field) {
  const TnTextEvent *event = self->event;
  if (event->field_names == NULL)
    return self->next < event->n_values ? event->values[self->next++] : NULL;
  for (guint i = 0; i < event->n_values; i++)
    if (g_str_equal(event->field_names[i], field->name))
      return event->values[i];
  return NULL;
}

static void encode_value(Encoder *self, guint index) {
  const TnField *field = &self->fields[index];
  const char *text = take_value(self, field);
  guint64 *value = &self->values[index];
  if (text == NULL || (*text == '\0' && field->type != TN_FIELD_TEXT)) {
    self->ended = TRUE;
  } else if (field->type == TN_FIELD_TEXT) {
    put_text(self->payload, text, field->size);
  } else if (field->type == TN_FIELD_GUID) {
    self->failed |= !put_guid(self->payload, text);
  } else if (field->type == TN_FIELD_REAL) {
    double real;
    char decimal = tn_number_find_decimal(text, FALSE);
    self->failed |= tn_number_parse(text, decimal, &real) != TN_NUMBER_GOOD;
    memcpy(value, &real, sizeof real);
    put(self->payload, *value, sizeof real);
  } else {
    self->failed |= !tn_number_parse_integer(text, value) && !parse_enumeration(text, value);
    put(self->payload, *value, field->size);
  }
}

/* The layouts are the catalog's, which nest one deep and have no arrays with a prefix. */
static void encode_fields(Encoder *self, guint start, guint end) {
  for (guint i = start; i < end && !self->ended; i = self->fields[i].end) {
    const TnField *field = &self->fields[i];
    guint64 count = field->arity == TN_ARITY_FIELD ? self->values[field->count] : 1;
    self->ended = field->arity != TN_ARITY_ONE && self->event->field_names != NULL;
    for (; count > 0 && !self->ended; count--) {
      if (field->type == TN_FIELD_STRUCT)
        encode_fields(self, i + 1, field->end);
      else
        encode_value(self, i);
    }
  }
}

static const TnTraceKind *intern(TnTextEvents *self, const TnTextEvent *event, const char *layout,
                                 guint8 pointer_size) {
  return tn_event_kinds_intern(tn_trace_get_kinds(self->trace),
                               &(TnEventKind){0, event->provider, event->name, layout, event->id,
                                              event->version, pointer_size});
}

static const TnTraceKind *encode(TnTextEvents *self, const TnTextEvent *event) {
  TnProvider provider = tn_provider_find(event->provider);
  const TnKnownEvent *known = tn_provider_find_event(provider, event->id, event->version);
  if (known == NULL || known->layout == NULL || event->is_unreliable)
    return NULL;
  TnEventLayout *layout = g_hash_table_lookup(self->layouts, known);
  if (layout == NULL) {
    layout = tn_event_layout_new(known->layout, 8);
    g_hash_table_insert(self->layouts, (gpointer)known, layout);
  }
  Encoder encoder = {event, layout->fields, self->payload};
  encode_fields(&encoder, 0, layout->n_fields);
  if (encoder.failed && provider == TN_PROVIDER_RUNTIME && event->id <= TN_CLR_ALLOCATION_TICK)
    tn_trace_note_loss(self->trace,
                       _("Some %s events have values that are not numbers, and count "
                         "in no collection."),
                       known->name);
  return encoder.failed ? NULL : intern(self, event, NULL, 8);
}

static const TnTraceKind *keep_as_text(TnTextEvents *self, const TnTextEvent *event) {
  g_autoptr(GString) layout = g_string_new(NULL);
  g_byte_array_set_size(self->payload, 0);
  for (guint i = 0; i < MIN(event->n_values, TN_LAYOUT_MAX_FIELDS); i++) {
    char numbered[16];
    g_snprintf(numbered, sizeof numbered, "Field%u", i + 1);
    tn_layout_append(layout, event->field_names != NULL ? event->field_names[i] : numbered, NULL,
                     "s8");
    put_text(self->payload, event->values[i], 1);
  }
  return intern(self, event, layout->str, 0);
}

void tn_text_events_add(TnTextEvents *self, const TnTextEvent *event) {
  g_byte_array_set_size(self->payload, 0);
  if (event->hexadecimal != NULL)
    put_hexadecimal(self->payload, event->hexadecimal);
  const TnTraceKind *kind = event->hexadecimal != NULL
                                ? intern(self, event, NULL, self->pointer_size)
                                : encode(self, event);
  if (kind == NULL)
    kind = keep_as_text(self, event);
  if (self->origin_100ns == TN_UNKNOWN)
    self->origin_100ns = event->time_100ns;
  gint64 time_ns = tn_clock_to_ns(&(TnClock){self->origin_100ns, 100}, event->time_100ns);
  tn_trace_feed(self->trace,
                &(TnTraceEvent){time_ns, kind, self->payload->data, NULL,
                                event->thread != G_MAXUINT32 ? event->thread : 0, event->pid,
                                self->payload->len},
                NULL);
}

void tn_text_events_note_lost(TnTextEvents *self, const char *count) {
  guint64 n_lost;
  if (tn_number_parse_integer(count, &n_lost) && n_lost > 0)
    tn_trace_note_loss(self->trace, _("Windows lost %lu events while recording."), (gulong)n_lost);
}
