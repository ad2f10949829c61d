#include "readers/trace/event-kinds.h"

#include "readers/clr-events/event-ids.h"
#include "util/input-limits.h"
#include "util/payload-text.h"

/* Past this, further kinds are counted as one. Busy machines have a few thousand. */
#define MAX_KINDS 65536

struct TnEventKinds {
  GHashTable *by_key;
  GStringChunk *texts;
};

TnEventKinds *tn_event_kinds_new(void) {
  TnEventKinds *self = g_new(TnEventKinds, 1);
  self->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  self->texts = g_string_chunk_new(1024);
  return self;
}

void tn_event_kinds_free(TnEventKinds *self) {
  g_hash_table_unref(self->by_key);
  g_string_chunk_free(self->texts);
  g_free(self);
}

static const char *keep(TnEventKinds *self, const char *text) {
  g_autofree char *valid = text != NULL ? g_utf8_make_valid(text, -1) : NULL;
  return valid != NULL ? g_string_chunk_insert_const(self->texts, valid) : NULL;
}

static char *make_key(const TnEventKind *kind) {
  return g_strdup_printf("%u %u %u %s\n%s\n%s", kind->event_id, kind->version, kind->pointer_size,
                         kind->provider, kind->name != NULL ? kind->name : "",
                         kind->layout != NULL ? kind->layout : "");
}

const TnTraceKind *tn_event_kinds_intern(TnEventKinds *self, const TnEventKind *description) {
  static const TnEventKind overflow = {0, "Others", "Others"};
  TnTraceKind kind = {*description, tn_provider_find(description->provider), G_MAXSIZE};
  TnEventKind *stored = &kind.stored;
  const TnKnownEvent *known =
      tn_provider_find_event(kind.provider, stored->event_id, stored->version);
  if (kind.provider != TN_PROVIDER_OTHER)
    stored->provider = tn_provider_get_name(kind.provider);
  if (known != NULL)
    stored->name = known->name;
  if (stored->pointer_size == 0)
    kind.provider = TN_PROVIDER_OTHER;
  else if (known != NULL)
    stored->layout = known->layout;
  g_autofree char *key = make_key(stored);
  const TnTraceKind *found = g_hash_table_lookup(self->by_key, key);
  stored->id = g_hash_table_size(self->by_key);
  if (found != NULL)
    return found;
  if (stored->id >= MAX_KINDS && description != &overflow)
    return tn_event_kinds_intern(self, &overflow);

  guint id = stored->event_id;
  g_autofree char *number = g_strdup_printf("Event %u", id);
  g_autofree char *provider = g_utf8_make_valid(stored->provider, -1);
  stored->provider = keep(self, tn_text_cut(provider, TN_MAX_LABEL_BYTES));
  stored->name = keep(self, stored->name != NULL && *stored->name != '\0' ? stored->name : number);
  stored->layout = keep(self, stored->layout);
  if (kind.provider == TN_PROVIDER_RUNTIME &&
      (id == TN_CLR_BULK_NODE || id == TN_CLR_BULK_EDGE || id == TN_CLR_SURVIVING_RANGES ||
       id == TN_CLR_MOVED_RANGES))
    kind.kept_bytes = 10;
  kind.is_sample = kind.provider == TN_PROVIDER_SAMPLER ||
                   (kind.provider == TN_PROVIDER_RUNTIME &&
                    (id == TN_CLR_ALLOCATION_TICK || id == TN_CLR_ALLOCATION_SAMPLED ||
                     id == TN_CLR_SAMPLED_OBJECTS_HIGH || id == TN_CLR_SAMPLED_OBJECTS_LOW));
  kind.is_kernel = g_str_equal(stored->provider, TN_KERNEL_PROVIDER);
  TnTraceKind *copy = g_memdup2(&kind, sizeof kind);
  g_hash_table_insert(self->by_key, g_steal_pointer(&key), copy);
  return copy;
}

const char *tn_event_pipe_get_type(guint code) {
  /* EventSource writes a DateTime, code 16, as a FILETIME, and a decimal, 15, as a double. */
  static const char *const words[] = {NULL,  "{",   NULL,       "b32",  "c16", "i8",  "u8",
                                      "i16", "u16", "i32",      "u32",  "i64", "u64", "f32",
                                      "f64", "f64", "filetime", "guid", "s16", NULL,  "iv",
                                      "uv",  NULL,  "c8",       "x32",  "x32", "b8"};
  return code < G_N_ELEMENTS(words) && words[code] != NULL ? words[code] : "?";
}

/* An object without a name only groups the fields of a self-describing event. */
static void append_object(GString *layout, const char *name, const char *length,
                          const GString *members) {
  gboolean named = *name != '\0' || length != NULL;
  if (named)
    tn_layout_append(layout, name, length, "{");
  g_string_append_printf(layout, "%s%s%s", layout->len > 0 && members->len > 0 ? " " : "",
                         members->str, named ? " }" : "");
}

/* The second form puts a size and the name first, and has arrays. */
static void read_fields(TnPayload *metadata, gboolean second_form, guint depth, GString *layout) {
  guint32 count = tn_payload_u32(metadata);
  metadata->overrun |= depth > TN_LAYOUT_MAX_DEPTH;
  for (; count > 0 && !metadata->overrun; count--) {
    TnPayload own, *field = metadata;
    g_autofree char *name = NULL;
    if (second_form) {
      own = tn_payload_take(metadata, (guint64)tn_payload_u32(metadata) - 4);
      field = &own;
      name = tn_payload_dup_utf16(field);
    }
    guint32 code = tn_payload_u32(field);
    const char *length = second_form && code == TN_TYPE_CODE_ARRAY ? "" : NULL;
    if (length != NULL)
      code = tn_payload_u32(field);
    g_autoptr(GString) members = g_string_new(NULL);
    if (code == TN_TYPE_CODE_OBJECT)
      read_fields(field, second_form, depth + 1, members);
    if (!second_form)
      name = tn_payload_dup_utf16(field);
    if (code == TN_TYPE_CODE_OBJECT)
      append_object(layout, name, length, members);
    else
      tn_layout_append(layout, name, length, tn_event_pipe_get_type(code));
  }
}

const TnTraceKind *tn_event_kinds_intern_event_pipe(TnEventKinds *self, const char *provider,
                                                    TnPayload metadata, guint pointer_size) {
  enum { TAG_PARAMETERS = 2 };
  guint32 id = tn_payload_u32(&metadata);
  g_autofree char *name = tn_payload_dup_utf16(&metadata);
  tn_payload_skip(&metadata, 8);
  guint32 version = tn_payload_u32(&metadata);
  tn_payload_skip(&metadata, 4);
  g_autoptr(GString) layout = g_string_new(NULL);
  read_fields(&metadata, FALSE, 0, layout);
  while (tn_payload_left(&metadata) >= 5 && !metadata.overrun) {
    guint32 size = tn_payload_u32(&metadata);
    guint8 tag = tn_payload_u8(&metadata);
    TnPayload content = tn_payload_take(&metadata, size);
    if (tag == TAG_PARAMETERS)
      read_fields(&content, TRUE, 0, g_string_truncate(layout, 0));
  }
  return tn_event_kinds_intern(
      self, &(TnEventKind){0, provider, name, layout->str, id, version, pointer_size});
}
