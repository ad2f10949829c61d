#include "readers/etl/descriptions.h"

#include "util/payload-text.h"

/* By TDH_IN_TYPE, which TraceLogging shares up to 21. */
static const struct {
  const char *manifest_name, *word;
} types[] = {
    {"", "?"},
    {"UnicodeString", "s16"},
    {"AnsiString", "s8"},
    {"Int8", "i8"},
    {"UInt8", "u8"},
    {"Int16", "i16"},
    {"UInt16", "u16"},
    {"Int32", "i32"},
    {"UInt32", "u32"},
    {"Int64", "i64"},
    {"UInt64", "u64"},
    {"Float", "f32"},
    {"Double", "f64"},
    {"Boolean", "b32"},
    {"Binary", "u8"},
    {"GUID", "guid"},
    {"Pointer", "ptr"},
    {"FILETIME", "filetime"},
    {"SYSTEMTIME", "systemtime"},
    {"SID", "?"},
    {"HexInt32", "x32"},
    {"HexInt64", "x64"},
    {"CountedUnicodeString", "n16"},
    {"CountedAnsiString", "n8"},
};

enum {
  TYPE_UTF16 = 1,
  TYPE_UTF8,
  TYPE_BYTE = 4,
  TYPE_UINT16 = 6,
  TYPE_BINARY = 14,
  TYPE_STRUCT = 24
};

static const char *get_word(guint type, gboolean has_length) {
  if (has_length && (type == TYPE_UTF16 || type == TYPE_UTF8))
    return type == TYPE_UTF16 ? "c16" : "c8";
  return type < G_N_ELEMENTS(types) ? types[type].word : "?";
}

/* "Task/Opcode", as PerfView names events. */
static char *join_name(const char *task, const char *opcode) {
  if (opcode != NULL && g_str_has_prefix(opcode, "win:"))
    opcode += 4;
  if (task == NULL || *task == '\0' || opcode == NULL || *opcode == '\0' ||
      g_str_equal(opcode, "Info"))
    return g_strdup(task);
  return g_strconcat(task, "/", opcode, NULL);
}

static TnPayload at(TnPayload info, guint64 offset) {
  tn_payload_skip(&info, offset);
  return info;
}

static guint32 get_uint(TnPayload info, guint64 offset, guint size) {
  TnPayload field = at(info, offset);
  return (guint32)tn_payload_uint(&field, size);
}

/* The text whose offset lies at `offset`. */
static char *dup_text(TnPayload info, guint64 offset) {
  guint32 start = get_uint(info, offset, 4);
  TnPayload text = at(info, start != 0 ? start : G_MAXUINT64);
  return g_strstrip(tn_payload_dup_utf16(&text));
}

enum { PROPERTIES = 112, PROPERTY_BYTES = 24 };

static void append_properties(TnPayload info, guint first, guint count, gboolean are_members,
                              GString *layout) {
  enum { IS_STRUCT = 1, LENGTH_IS_FIELD = 2, COUNT_IS_FIELD = 4 };
  for (guint i = first; i < first + MIN(count, TN_LAYOUT_MAX_FIELDS); i++) {
    guint64 entry = PROPERTIES + (guint64)i * PROPERTY_BYTES;
    guint32 flags = get_uint(info, entry, 4), type = get_uint(info, entry + 8, 2);
    guint32 n_items = get_uint(info, entry + 16, 2), length = get_uint(info, entry + 18, 2);
    gboolean is_sized = !(flags & IS_STRUCT) && (type <= TYPE_UTF8 || type == TYPE_BINARY) &&
                        (length > 0 || flags & LENGTH_IS_FIELD);
    guint32 size = is_sized ? length : n_items;
    g_autofree char *name = dup_text(info, entry + 4);
    g_autofree char *extent = NULL;
    if (flags & (is_sized ? LENGTH_IS_FIELD : COUNT_IS_FIELD))
      extent = dup_text(info, PROPERTIES + (guint64)size * PROPERTY_BYTES + 4);
    else if (is_sized || size > 1)
      extent = g_strdup_printf("%u", size);

    gboolean opens = flags & IS_STRUCT && !are_members;
    tn_layout_append(layout, name, extent,
                     opens ? "{" : get_word(flags & IS_STRUCT ? 0 : type, is_sized));
    if (opens) {
      append_properties(info, type, get_uint(info, entry + 10, 2), TRUE, layout);
      g_string_append(layout, " }");
    }
    if (layout->len > G_MAXUINT16)
      return;
  }
}

void tn_etl_read_event_info(TnPayload info, TnEtlDescribe describe, gpointer data) {
  if (tn_payload_left(&info) < PROPERTIES)
    return;
  char guid[37];
  tn_format_guid(info.next, guid);
  g_autofree char *provider = dup_text(info, 52);
  g_autofree char *task = dup_text(info, 68);
  g_autofree char *opcode = dup_text(info, 72);
  g_autofree char *name = join_name(task, opcode);
  g_autoptr(GString) layout = g_string_new(NULL);
  append_properties(info, 0, get_uint(info, 104, 4), FALSE, layout);
  describe(guid, get_uint(info, 32, 2), info.next[34], provider, name, layout->str, data);
}

typedef struct {
  char *guid, *provider;
  GHashTable *layouts; /* by template */
  GString *layout;     /* of the template being read */
  gboolean has_templates;
  TnEtlDescribe describe;
  gpointer data;
} Manifest;

static const char *get_attribute(const char **names, const char **values, const char *name) {
  for (; *names != NULL; names++, values++)
    if (g_str_equal(*names, name))
      return *values;
  return NULL;
}

static void read_datum(Manifest *self, const char **names, const char **values) {
  const char *name = get_attribute(names, values, "name");
  const char *in_type = get_attribute(names, values, "inType");
  const char *length = get_attribute(names, values, "length");
  if (self->layout == NULL || name == NULL || in_type == NULL)
    return;
  guint type = 0;
  while (type < G_N_ELEMENTS(types) && !(g_str_has_prefix(in_type, "win:") &&
                                         g_str_equal(in_type + 4, types[type].manifest_name)))
    type++;
  tn_layout_append(self->layout, name,
                   length != NULL ? length : get_attribute(names, values, "count"),
                   get_word(type, length != NULL));
}

static void read_event(Manifest *self, const char **names, const char **values) {
  const char *id = get_attribute(names, values, "value");
  const char *version = get_attribute(names, values, "version");
  const char *template = get_attribute(names, values, "template");
  const char *task = get_attribute(names, values, "task");
  const GString *layout = template != NULL ? g_hash_table_lookup(self->layouts, template) : NULL;
  g_autofree char *name = task != NULL ? join_name(task, get_attribute(names, values, "opcode"))
                                       : g_strdup(get_attribute(names, values, "symbol"));
  if (id != NULL && self->guid != NULL)
    self->describe(self->guid, (guint)g_ascii_strtoull(id, NULL, 0),
                   version != NULL ? (guint)g_ascii_strtoull(version, NULL, 0) : 0, self->provider,
                   name, layout != NULL ? layout->str : NULL, self->data);
}

static void start_element(GMarkupParseContext *context, const char *element, const char **names,
                          const char **values, gpointer data, GError **error) {
  Manifest *self = data;
  const char *guid = get_attribute(names, values, "guid");
  const char *template = get_attribute(names, values, "tid");
  if (g_str_equal(element, "provider") && guid != NULL) {
    g_free(self->guid);
    g_free(self->provider);
    self->guid = g_ascii_strdown(guid + (*guid == '{'), -1);
    self->guid[strcspn(self->guid, "}")] = '\0';
    self->provider = g_strdup(get_attribute(names, values, "name"));
  } else if (self->has_templates) {
    if (g_str_equal(element, "event"))
      read_event(self, names, values);
  } else if (g_str_equal(element, "template") && template != NULL) {
    self->layout = g_string_new(NULL);
    g_hash_table_insert(self->layouts, g_strdup(template), self->layout);
  } else if (g_str_equal(element, "data")) {
    read_datum(self, names, values);
  }
}

static void free_string(gpointer string) {
  g_string_free(string, TRUE);
}

/* Events come before the templates that they use, so it is read twice. */
void tn_etl_read_manifest(const char *xml, gsize length, TnEtlDescribe describe, gpointer data) {
  static const GMarkupParser parser = {start_element};
  g_autoptr(GHashTable) layouts =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string);
  Manifest manifest = {.layouts = layouts, .describe = describe, .data = data};
  for (int round = 0; round < 2; round++) {
    g_autoptr(GMarkupParseContext) context =
        g_markup_parse_context_new(&parser, 0, &manifest, NULL);
    g_markup_parse_context_parse(context, xml, (gssize)length, NULL);
    manifest.has_templates = TRUE;
  }
  g_free(manifest.guid);
  g_free(manifest.provider);
}

static void skip_tags(TnPayload *schema) {
  while (tn_payload_u8(schema) & 0x80)
    continue;
}

static char *dup_name(TnPayload *schema) {
  TnPayload name = tn_payload_text(schema, 1);
  return g_strndup((const char *)name.next, tn_payload_left(&name));
}

static void append_schema_fields(TnPayload *schema, guint count, guint depth, GString *layout) {
  enum { FIXED_COUNT = 0x20, PREFIXED_COUNT = 0x40, CHAINED = 0x80 };
  enum { AS_TEXT = 2, AS_BOOLEAN };
  for (; count > 0 && tn_payload_left(schema) > 0; count--) {
    g_autofree char *name = dup_name(schema);
    guint8 in = tn_payload_u8(schema), out = in & CHAINED ? tn_payload_u8(schema) : 0;
    if (out & CHAINED)
      skip_tags(schema);
    guint type = in & 0x1f, style = out & 0x7f;
    g_autofree char *extent = in & FIXED_COUNT ? g_strdup_printf("%u", tn_payload_u16(schema))
                              : in & PREFIXED_COUNT || type == TYPE_BINARY ? g_strdup("")
                                                                           : NULL;
    gboolean opens = type == TYPE_STRUCT && depth < TN_LAYOUT_MAX_DEPTH;
    const char *word = opens ? "{" : get_word(type, FALSE);
    if (type == TYPE_BYTE && (style == AS_TEXT || style == AS_BOOLEAN))
      word = style == AS_TEXT ? "c8" : "b8";
    if (type == TYPE_UINT16 && style == AS_TEXT)
      word = "c16";
    tn_layout_append(layout, name, extent, in & FIXED_COUNT && in & PREFIXED_COUNT ? "?" : word);
    if (opens) {
      append_schema_fields(schema, style, depth + 1, layout);
      g_string_append(layout, " }");
    }
  }
}

char *tn_etl_read_schema(TnPayload schema, GString *layout) {
  tn_payload_skip(&schema, 2);
  skip_tags(&schema);
  char *name = dup_name(&schema);
  append_schema_fields(&schema, TN_LAYOUT_MAX_FIELDS, 0, layout);
  return name;
}
