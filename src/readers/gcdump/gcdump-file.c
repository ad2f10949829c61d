#include "readers/gcdump/gcdump-file.h"

#include <glib/gi18n.h>

#define NEWEST_VERSION 10

/* Reading past the end, or something impossible, gives zeros and sets `failed`. */
typedef struct {
  const guint8 *start, *next, *end;
  gboolean failed;
  GStringChunk *texts;
} Cursor;

typedef struct {
  gint32 version, min_reader_version;
} Versions;

static const guint8 *take(Cursor *self, guint64 length) {
  if (self->failed || length > (guint64)(self->end - self->next)) {
    self->failed = TRUE;
    return NULL;
  }
  self->next += length;
  return self->next - length;
}

static guint64 get_little_endian(const guint8 *bytes, gsize length) {
  guint64 value = 0;
  if (bytes != NULL)
    memcpy(&value, bytes, length);
  return GUINT64_FROM_LE(value);
}

static guint64 take_number(Cursor *self, gsize length) {
  return get_little_endian(take(self, length), length);
}

static void expect_tag(Cursor *self, TnGcdumpTag tag) {
  if (take_number(self, 1) != tag)
    self->failed = TRUE;
}

/* A count of UTF-16 units, or -1 for null; then each unit as UTF-8, surrogates one by one. */
static const char *take_text(Cursor *self) {
  gint32 length = (gint32)take_number(self, 4);
  if (length > self->end - self->next)
    self->failed = TRUE;
  if (length < 0 || self->failed)
    return NULL;
  g_autofree gunichar2 *units = g_new(gunichar2, length + 1);
  for (gint32 i = 0; i < length; i++) {
    guint unit = take_number(self, 1);
    guint n_more = unit < 0x80 ? 0 : unit < 0xe0 ? 1 : 2;
    for (unit &= n_more > 0 ? 0x3f >> n_more : 0x7f; n_more > 0; n_more--)
      unit = unit << 6 | (take_number(self, 1) & 0x3f);
    units[i] = unit;
  }
  g_autofree char *text = g_utf16_to_utf8(units, length, NULL, NULL, NULL);
  return g_string_chunk_insert(self->texts, text != NULL ? text : "\xef\xbf\xbd");
}

/* FALSE for null. An object whose type came earlier leaves `versions` as they are. */
static gboolean begin_object(Cursor *self, Versions *versions) {
  guint tag = take_number(self, 1);
  if (tag == TN_GCDUMP_TAG_NULL)
    return FALSE;
  if (tag != TN_GCDUMP_TAG_BEGIN && tag != TN_GCDUMP_TAG_BEGIN_PRIVATE)
    self->failed = TRUE;
  if (take_number(self, 1) == TN_GCDUMP_TAG_REFERENCE) {
    take(self, 4);
  } else {
    expect_tag(self, TN_GCDUMP_TAG_NULL);
    versions->version = (gint32)take_number(self, 4);
    versions->min_reader_version = (gint32)take_number(self, 4);
    take_text(self);
    expect_tag(self, TN_GCDUMP_TAG_END);
  }
  return !self->failed;
}

static void parse_graph(TnGcdumpFile *self, Cursor *cursor) {
  take(cursor, 8);
  self->root = take_number(cursor, 4);
  for (guint32 left = take_number(cursor, 4); left > 0 && !cursor->failed; left--) {
    TnGcdumpType type = {take_text(cursor)};
    type.size_bytes = (gint32)take_number(cursor, 4);
    type.module = take_text(cursor);
    if (type.name == NULL)
      type.name = "";
    g_array_append_val(self->types, type);
  }
  self->n_nodes = take_number(cursor, 4);
  self->offsets = take(cursor, (guint64)self->n_nodes * 4);
  self->definitions_length = take_number(cursor, 4);
  self->definitions = take(cursor, self->definitions_length);
  if (take_number(cursor, 4) != self->n_nodes || self->root >= self->n_nodes)
    cursor->failed = TRUE;
  self->addresses = take(cursor, (guint64)self->n_nodes * 8);
}

/* A segment lists where each generation ends; the older ones lie lower. */
static void parse_segment(TnGcdumpFile *self, Cursor *cursor, gint32 version) {
  guint64 start = take_number(cursor, 8), ends[TN_N_COLLECTED_GENERATIONS] = {0};
  take(cursor, 8);
  for (guint i = 0; i < (version >= 1 ? 5U : 4U); i++)
    ends[i] = take_number(cursor, 8);
  expect_tag(cursor, TN_GCDUMP_TAG_END);
  for (int generation = TN_GENERATION_PINNED; generation >= 0 && !cursor->failed; generation--) {
    if (ends[generation] <= start)
      continue;
    TnHeapRange range = {start, ends[generation] - start, ends[generation] - start, generation};
    g_array_append_val(self->ranges, range);
    start = ends[generation];
  }
}

static void parse_heaps(TnGcdumpFile *self, Cursor *cursor) {
  Versions versions = {0};
  guint32 multiplier = take_number(cursor, 4);
  memcpy(&self->count_multiplier, &multiplier, sizeof multiplier);
  take(cursor, 4);
  if (begin_object(cursor, &versions)) /* JavaScript's heap, which has no fields */
    expect_tag(cursor, TN_GCDUMP_TAG_END);
  if (!begin_object(cursor, &versions))
    return;
  take(cursor, 8);
  for (guint32 left = take_number(cursor, 4); left > 0 && begin_object(cursor, &versions); left--)
    parse_segment(self, cursor, versions.version);
  expect_tag(cursor, TN_GCDUMP_TAG_END);
}

static void parse_process(TnGcdumpFile *self, Cursor *cursor) {
  take_text(cursor); /* the tool's log */
  take(cursor, 8);   /* when */
  take_text(cursor); /* the machine */
  self->process_name = take_text(cursor);
  gint64 pid = (gint32)take_number(cursor, 4);
  take(cursor, 8); /* committed */
  gint64 resident_bytes = (gint64)take_number(cursor, 8);
  /* Without a process, PerfView writes the figures of Windows' idle process. */
  self->pid = pid > 0 ? pid : TN_UNKNOWN;
  self->resident_bytes = pid > 0 && resident_bytes > 0 ? resident_bytes : TN_UNKNOWN;
}

static gboolean take_tag(Cursor *self, TnGcdumpTag tag) {
  return self->next < self->end && *self->next == tag && take(self, 1) != NULL;
}

/* The tool's name follows the COM objects, of which the tools that matter here list none. */
static void parse_tool(TnGcdumpFile *self, Cursor *cursor) {
  take(cursor, 4 * take_number(cursor, 4)); /* multipliers by type */
  if (take_tag(cursor, TN_GCDUMP_TAG_REGION)) {
    take(cursor, 4);
    take_tag(cursor, TN_GCDUMP_TAG_NULL);
  }
  if (take_tag(cursor, TN_GCDUMP_TAG_STRING))
    self->tool = take_text(cursor);
}

static void parse_rest(TnGcdumpFile *self, Cursor *cursor, gint32 version) {
  if (take_tag(cursor, TN_GCDUMP_TAG_BYTE))
    take(cursor, 1);
  expect_tag(cursor, TN_GCDUMP_TAG_END);
  if (version > 8) {
    self->is_64_bit = take_number(cursor, 1) != 0;
    parse_heaps(self, cursor);
  } else {
    take(cursor, 25); /* three totals and a flag */
  }
  if (version >= 5)
    parse_process(self, cursor);
  if (version > 8)
    parse_tool(self, cursor);
  self->cut = cursor->failed;
}

gboolean tn_gcdump_file_parse(TnGcdumpFile *self, const guint8 *bytes, gsize length,
                              GError **error) {
  *self = (TnGcdumpFile){
      .types = g_array_new(FALSE, FALSE, sizeof(TnGcdumpType)),
      .ranges = g_array_new(FALSE, FALSE, sizeof(TnHeapRange)),
      .texts = g_string_chunk_new(4096),
      .pid = TN_UNKNOWN,
      .resident_bytes = TN_UNKNOWN,
  };
  Cursor cursor = {bytes, bytes, bytes + length, FALSE, self->texts};
  Versions dump = {0}, graph = {0};
  take_text(&cursor);
  if (!begin_object(&cursor, &dump) || !begin_object(&cursor, &graph))
    cursor.failed = TRUE;
  else if (dump.version < 4 || dump.version == 8 || dump.min_reader_version > NEWEST_VERSION)
    return tn_fail(error, TN_ERROR_FORMAT, _("Version %d of the .gcdump format is not supported"),
                   dump.version);
  else if (graph.min_reader_version > 0)
    return tn_fail(error, TN_ERROR_FORMAT,
                   _("This .gcdump is of a .NET Native program and holds no type names; open it "
                     "in PerfView with the program's symbols"));
  parse_graph(self, &cursor);
  if (cursor.failed)
    return tn_fail(error, TN_ERROR_DAMAGED, _("The .gcdump is cut short or damaged after byte %zu"),
                   (gsize)(cursor.next - cursor.start));
  parse_rest(self, &cursor, dump.version);
  return TRUE;
}

void tn_gcdump_file_clear(TnGcdumpFile *self) {
  g_clear_pointer(&self->types, g_array_unref);
  g_clear_pointer(&self->ranges, g_array_unref);
  g_clear_pointer(&self->texts, g_string_chunk_free);
}

guint32 tn_gcdump_file_get_offset(const TnGcdumpFile *self, guint32 node) {
  return get_little_endian(self->offsets + (gsize)node * 4, 4);
}

guint64 tn_gcdump_file_get_address(const TnGcdumpFile *self, guint32 node) {
  return get_little_endian(self->addresses + (gsize)node * 8, 8);
}

/* Seven bits a byte, highest first and signed. */
static inline gboolean read_number(TnGcdumpNode *node, guint32 *out_value) {
  if (node->next == node->end)
    return FALSE;
  guint32 value = (*node->next & 0x40) != 0 ? G_MAXUINT32 : 0;
  while (node->next < node->end) {
    guint8 byte = *node->next++;
    value = value << 7 | (byte & 0x7f);
    if (byte < 0x80) {
      *out_value = value;
      return TRUE;
    }
  }
  return FALSE;
}

gboolean tn_gcdump_file_read_node(const TnGcdumpFile *self, guint32 node, guint32 end,
                                  TnGcdumpNode *out_node) {
  guint32 offset = tn_gcdump_file_get_offset(self, node), tagged_type = 0;
  if (offset >= end)
    return FALSE;
  *out_node = (TnGcdumpNode){
      .index = node, .next = self->definitions + offset, .end = self->definitions + end};
  if (!read_number(out_node, &tagged_type) || tagged_type / 2 >= self->types->len)
    return FALSE;
  out_node->type = tagged_type / 2;
  out_node->size_bytes = g_array_index(self->types, TnGcdumpType, out_node->type).size_bytes;
  return (tagged_type % 2 == 0 || read_number(out_node, &out_node->size_bytes)) &&
         read_number(out_node, &out_node->n_children) && out_node->size_bytes <= G_MAXINT32 &&
         out_node->n_children <= out_node->end - out_node->next;
}

gboolean tn_gcdump_file_read_child(const TnGcdumpFile *self, TnGcdumpNode *node,
                                   guint32 *out_child) {
  if (!read_number(node, out_child))
    return FALSE;
  *out_child += node->index;
  return *out_child < self->n_nodes;
}
