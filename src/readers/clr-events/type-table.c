#include "readers/clr-events/type-table.h"

#include "readers/clr-events/type-names.h"
#include "util/input-limits.h"
#include "util/payload-text.h"

#define MAX_NAME_BYTES 16384

typedef struct {
  guint64 id;
  TnTypeId type;
  char *name;       /* NULL until it is named */
  GBytes *spelling; /* as an allocation last gave it, since an id can be used again */
} Entry;

static void free_entry(gpointer data) {
  Entry *entry = data;
  g_free(entry->name);
  g_bytes_unref(entry->spelling);
  g_free(entry);
}

void tn_type_table_init(TnTypeTable *self, TnModel *model) {
  *self = (TnTypeTable){
      model,
      .by_id = g_hash_table_new_full(tn_hash_number, g_int64_equal, NULL, free_entry),
      .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
  };
}

void tn_type_table_clear(TnTypeTable *self) {
  g_clear_pointer(&self->by_id, g_hash_table_unref);
  g_clear_pointer(&self->by_name, g_hash_table_unref);
}

static Entry *get_entry(TnTypeTable *self, guint64 id) {
  Entry *entry = g_hash_table_lookup(self->by_id, &id);
  if (entry == NULL) {
    entry = g_new0(Entry, 1);
    entry->id = id;
    g_hash_table_add(self->by_id, entry);
  }
  return entry;
}

static char *dup_csharp_name(TnPayload utf16) {
  g_autoptr(GString) text = g_string_new(NULL);
  tn_append_utf16(text, utf16);
  return tn_clr_name_to_csharp(text->str);
}

/* Takes `name`. */
static void set_name(TnTypeTable *self, Entry *entry, char *name, const char *module,
                     TnTypeFlags flags) {
  if (g_str_has_suffix(name, "]"))
    flags |= TN_TYPE_ARRAY;
  if (entry->type == 0 || (entry->name != NULL && !g_str_equal(entry->name, name)))
    entry->type = tn_model_add_type(self->model, name, module, flags);
  else
    tn_model_rename_type(self->model, entry->type, name, module, flags);
  g_free(entry->name);
  entry->name = name;
}

static void describe_one(TnTypeTable *self, TnPayload *payload) {
  enum { FINALIZABLE = 2, ARRAY = 8 };
  guint64 id = tn_payload_u64(payload), module_id = tn_payload_u64(payload);
  tn_payload_skip(payload, 4);
  guint32 flags = tn_payload_u32(payload);
  tn_payload_skip(payload, 1);
  TnPayload spelling = tn_payload_utf16(payload);
  TnPayload arguments = tn_payload_take(payload, (guint64)tn_payload_u32(payload) * 8);
  if (payload->overrun)
    return;

  /* .NET Framework names an array only through its element. */
  const char *element = flags & ARRAY ? get_entry(self, tn_payload_u64(&arguments))->name : NULL;
  char *name = NULL;
  if (tn_payload_left(&spelling) > 0)
    name = dup_csharp_name(spelling);
  else if (element != NULL && strlen(element) < MAX_NAME_BYTES)
    name = g_strconcat(element, "[]", NULL);
  if (name != NULL)
    set_name(self, get_entry(self, id), name,
             self->code != NULL ? tn_code_map_get_module(self->code, module_id) : NULL,
             flags & FINALIZABLE ? TN_TYPE_FINALIZABLE : 0);
}

void tn_type_table_describe(TnTypeTable *self, TnPayload *payload) {
  guint32 count = tn_payload_u32(payload);
  tn_payload_skip(payload, 2);
  for (; count > 0 && !payload->overrun; count--)
    describe_one(self, payload);
}

TnTypeId tn_type_table_get(TnTypeTable *self, guint64 type_id) {
  TnTypeId found = self->find != NULL ? self->find(type_id, self->find_data) : 0;
  if (found != 0 || type_id == 0)
    return found;
  Entry *entry = get_entry(self, type_id);
  if (entry->type == 0) {
    g_autofree char *name = g_strdup_printf("Type 0x%" G_GINT64_MODIFIER "x", type_id);
    entry->type = tn_model_add_type(self->model, name, NULL, 0);
  }
  return entry->type;
}

static TnTypeId get_by_name(TnTypeTable *self, TnPayload spelling) {
  char *name = dup_csharp_name(spelling);
  TnTypeId type = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_name, name));
  if (type == 0)
    type = tn_model_add_type(self->model, name, NULL, 0);
  g_hash_table_insert(self->by_name, name, GUINT_TO_POINTER(type));
  return type;
}

TnTypeId tn_type_table_get_named(TnTypeTable *self, guint64 type_id, TnPayload name) {
  static const char UNNAMED[] = "N\0U\0L\0L"; /* What Native AOT calls every type. */
  gsize size = tn_payload_left(&name);
  if (size == 0 || (size == sizeof UNNAMED && memcmp(name.next, UNNAMED, size) == 0))
    return tn_type_table_get(self, type_id);
  if (type_id == 0)
    return get_by_name(self, name);
  TnTypeId found = self->find != NULL ? self->find(type_id, self->find_data) : 0;
  if (found != 0)
    return found;

  Entry *entry = get_entry(self, type_id);
  if (entry->spelling != NULL && g_bytes_get_size(entry->spelling) == size &&
      memcmp(g_bytes_get_data(entry->spelling, NULL), name.next, size) == 0)
    return entry->type;
  if (entry->name == NULL || entry->spelling != NULL)
    set_name(self, entry, dup_csharp_name(name), NULL, 0);
  g_bytes_unref(entry->spelling);
  entry->spelling = g_bytes_new(name.next, size);
  return entry->type;
}
