/* tracerpt's dumpfile.xml, as a stream, since it can be gigabytes long. */
#include <glib/gi18n.h>
#include <libxml/parser.h>

#include "readers/text-reports/numbers.h"
#include "readers/text-reports/text-events.h"
#include "readers/text-reports/text.h"

#define CHUNK_BYTES (64 << 10)
#define MAX_TEXT_BYTES (1 << 20)

typedef enum { IN_NOTHING, IN_SYSTEM, IN_EVENT_DATA, IN_USER_DATA, IN_RENDERING } Section;

typedef struct {
  TnTextEvents events;
  guint depth, event_depth; /* the second is 0 outside an event */
  Section section;
  gboolean is_leaf, has_user_data;
  GString *text;
  GStringChunk *strings; /* of this event */
  GPtrArray *names, *values;
  const char *field, *task, *opcode;
  TnTextEvent event;
  guint64 n_events;
  int error_line;
} Dump;

static gboolean recognize(const guint8 *head, gsize length) {
  g_autofree char *text = tn_text_dup_head(head, length);
  return strstr(text, "<event") != NULL &&
         strstr(text, "schemas.microsoft.com/win/2004/08/events/event") != NULL;
}

/* The runtime's manifest puts the wrong values under the names of most other events. */
static gboolean has_reliable_names(guint id) {
  static const guint16 ids[] = {1,  2,  3,  4,  7,  8,   9,   10,  13,
                                14, 35, 80, 81, 91, 143, 145, 202, 205};
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++)
    if (ids[i] == id)
      return TRUE;
  return FALSE;
}

static guint32 parse_number(const char *text, guint32 fallback) {
  guint64 value;
  return text != NULL && tn_number_parse_integer(text, &value) ? (guint32)value : fallback;
}

/* ISO 8601 with up to nine digits of fraction, more than GLib keeps; or raw ticks. */
static gint64 parse_time(const char *text) {
  guint64 ticks = 0;
  if (text == NULL || tn_number_parse_integer(text, &ticks))
    return text != NULL ? (gint64)ticks : TN_UNKNOWN;
  g_autoptr(GString) whole = g_string_new(text);
  const char *fraction = text + strcspn(text, ".,");
  gsize n_digits = *fraction != '\0' ? strspn(fraction + 1, "0123456789") : 0;
  if (*fraction != '\0')
    g_string_erase(whole, fraction - text, (gssize)n_digits + 1);
  for (gsize i = 1; i <= 7; i++)
    ticks = ticks * 10 + (i <= n_digits ? fraction[i] - '0' : 0);
  g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole->str, utc);
  return time != NULL ? g_date_time_to_unix(time) * 10000000 + (gint64)ticks : TN_UNKNOWN;
}

static const char *get_attribute(Dump *self, int n_attributes, const xmlChar **attributes,
                                 const char *name) {
  for (; n_attributes > 0; n_attributes--, attributes += 5)
    if (g_str_equal((const char *)attributes[0], name))
      return g_string_chunk_insert_len(self->strings, (const char *)attributes[3],
                                       attributes[4] - attributes[3]);
  return NULL;
}

static void read_system(Dump *self, const char *element, int count, const xmlChar **attributes) {
  TnTextEvent *event = &self->event;
  if (g_str_equal(element, "Provider")) {
    event->provider = get_attribute(self, count, attributes, "Name");
    if (event->provider == NULL || *event->provider == '\0')
      event->provider = get_attribute(self, count, attributes, "Guid");
  } else if (g_str_equal(element, "TimeCreated")) {
    const char *time = get_attribute(self, count, attributes, "SystemTime");
    event->time_100ns =
        parse_time(time != NULL ? time : get_attribute(self, count, attributes, "RawTime"));
  } else if (g_str_equal(element, "Execution")) {
    event->pid = parse_number(get_attribute(self, count, attributes, "ProcessID"), TN_NO_PID);
    event->thread = parse_number(get_attribute(self, count, attributes, "ThreadID"), 0);
  }
}

static void start_element(void *data, const xmlChar *local_name, const xmlChar *prefix,
                          const xmlChar *uri, int n_namespaces, const xmlChar **namespaces,
                          int n_attributes, int n_defaulted, const xmlChar **attributes) {
  Dump *self = data;
  const char *element = (const char *)local_name;
  self->depth++;
  self->is_leaf = TRUE;
  g_string_truncate(self->text, 0);
  if (self->event_depth == 0) {
    if (g_str_equal(element, "Event"))
      self->event_depth = self->depth;
  } else if (self->depth == self->event_depth + 1) {
    self->section = g_str_equal(element, "System")          ? IN_SYSTEM
                    : g_str_equal(element, "EventData")     ? IN_EVENT_DATA
                    : g_str_equal(element, "UserData")      ? IN_USER_DATA
                    : g_str_equal(element, "RenderingInfo") ? IN_RENDERING
                                                            : IN_NOTHING;
    self->has_user_data |= self->section == IN_USER_DATA;
  } else if (self->section == IN_SYSTEM) {
    read_system(self, element, n_attributes, attributes);
  } else if (self->section == IN_EVENT_DATA) {
    self->field = get_attribute(self, n_attributes, attributes, "Name");
  }
}

static void add_text(void *data, const xmlChar *text, int length) {
  Dump *self = data;
  if (self->text->len < MAX_TEXT_BYTES)
    g_string_append_len(self->text, (const char *)text, length);
}

static void end_leaf(Dump *self, const char *element) {
  const char *text = g_string_chunk_insert(self->strings, g_strstrip(self->text->str));
  guint level = self->depth - self->event_depth;
  if (g_str_equal(element, "BinaryEventData") || g_str_equal(element, "EventPayload")) {
    self->event.hexadecimal = text;
  } else if (self->section == IN_SYSTEM && g_str_equal(element, "EventID")) {
    self->event.id = parse_number(text, 0);
  } else if (self->section == IN_SYSTEM && g_str_equal(element, "Version")) {
    self->event.version = (guint8)parse_number(text, 0);
  } else if (self->section == IN_RENDERING && g_str_equal(element, "Opcode")) {
    self->opcode = text;
  } else if (self->section == IN_RENDERING &&
             (g_str_equal(element, "Task") || g_str_equal(element, "EventName"))) {
    self->task = text;
  } else if (((self->section == IN_EVENT_DATA && level > 1) ||
              (self->section == IN_USER_DATA && level > 2)) &&
             self->names->len < TN_LAYOUT_MAX_FIELDS) {
    const char *name = self->field != NULL ? self->field : element;
    g_ptr_array_add(self->names, g_string_chunk_insert(self->strings, name));
    g_ptr_array_add(self->values, (gpointer)text);
    if (self->event.id == 0 && g_str_equal(name, "EventsLost"))
      tn_text_events_note_lost(&self->events, text);
    if (self->event.id == 0 && g_str_equal(name, "PointerSize"))
      self->events.pointer_size = parse_number(text, 8) == 4 ? 4 : 8;
  }
}

static void reset_event(Dump *self) {
  g_string_chunk_clear(self->strings);
  g_ptr_array_set_size(self->names, 0);
  g_ptr_array_set_size(self->values, 0);
  self->event = (TnTextEvent){.pid = TN_NO_PID, .time_100ns = TN_UNKNOWN};
  self->field = self->task = self->opcode = NULL;
  self->event_depth = 0;
  self->has_user_data = FALSE;
}

static void end_event(Dump *self) {
  TnTextEvent *event = &self->event;
  gboolean has_opcode = self->opcode != NULL && *self->opcode != '\0';
  g_autofree char *name = self->task != NULL
                              ? g_strjoin("/", self->task, has_opcode ? self->opcode : NULL, NULL)
                              : NULL;
  event->name = name;
  event->field_names = (const char *const *)self->names->pdata;
  event->values = (const char *const *)self->values->pdata;
  event->n_values = self->names->len;
  event->is_unreliable = self->has_user_data && !has_reliable_names(event->id);
  if (event->provider != NULL && event->time_100ns != TN_UNKNOWN) {
    tn_text_events_add(&self->events, event);
    self->n_events++;
  } else {
    tn_trace_note_loss(self->events.trace,
                       _("Events without a provider or a time in ISO 8601 were skipped."));
  }
  reset_event(self);
}

static void end_element(void *data, const xmlChar *local_name, const xmlChar *prefix,
                        const xmlChar *uri) {
  Dump *self = data;
  if (self->event_depth == self->depth)
    end_event(self);
  else if (self->event_depth != 0 && self->is_leaf)
    end_leaf(self, (const char *)local_name);
  self->depth--;
  self->is_leaf = FALSE;
}

/* The error's type is constant in some versions of libxml2, and not in others. */
static void note_error(Dump *self, const xmlError *error) {
  if (error->level == XML_ERR_FATAL && self->error_line == 0)
    self->error_line = MAX(error->line, 1);
}

static gboolean parse(Dump *self, TnSource *source, GError **error) {
  xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                           .startElementNs = start_element,
                           .endElementNs = end_element,
                           .characters = add_text,
                           .cdataBlock = add_text,
                           .serror = (xmlStructuredErrorFunc)note_error};
  xmlParserCtxt *parser = xmlCreatePushParserCtxt(&handler, self, NULL, 0, NULL);
  xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_RECOVER | XML_PARSE_IGNORE_ENC);
  const guint8 *bytes;
  gsize length = 1;
  gboolean going = TRUE;
  while (length > 0 && (going = tn_source_peek(source, 4, &bytes, &length, error))) {
    length = MIN(length, CHUNK_BYTES);
    xmlParseChunk(parser, (const char *)bytes, (int)length, length == 0);
    tn_source_consume(source, length);
  }
  if (parser->myDoc != NULL)
    xmlFreeDoc(parser->myDoc);
  xmlFreeParserCtxt(parser);
  return going;
}

static gboolean read_dump(TnSource *source, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
  g_autoptr(GPtrArray) names = g_ptr_array_sized_new(16);
  g_autoptr(GPtrArray) values = g_ptr_array_sized_new(16);
  Dump self = {.text = text, .strings = strings, .names = names, .values = values};
  tn_text_events_init(&self.events, source);
  reset_event(&self);
  gboolean done = parse(&self, source, error);
  if (self.error_line != 0)
    tn_trace_note_loss(self.events.trace,
                       _("The XML is cut short or damaged at line %d; events may be missing."),
                       self.error_line);
  tn_text_events_clear(&self.events);
  return done && (self.n_events > 0 ||
                  tn_fail(error, TN_ERROR_DAMAGED,
                          _("It holds no whole event with a provider and a time in ISO 8601")));
}

const TnReader tn_reader_tracerpt_xml = {"tracerpt XML", recognize, read_dump};
