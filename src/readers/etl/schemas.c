#include "readers/etl/schemas.h"

#include "readers/etl/descriptions.h"
#include "readers/etl/kernel.h"
#include "util/payload-text.h"

#define MANIFEST_EVENT 0xfffe
#define MAX_MANIFEST_BYTES (16 << 20)
#define EVENT_INFO_TYPE 32
#define RECENT_BITS 9

/* The first four bytes of GUIDs. */
#define RUNTIME_DATA1 0xe13c0d23
#define RUNDOWN_DATA1 0xa669021c
#define METADATA_DATA1 0xbbccf6c1

/* What merging a trace adds to it. */
static const struct {
  guint32 data1;
  guint8 type;
  const char *name, *layout;
} merged_events[] = {
    {0xb3e675d7, 0, "ImageID",
     "ImageBase:ptr ImageSize:ptr ProcessID:u32 TimeDateStamp:u32 OriginalFileName:s16"},
    {0xb3e675d7, 32, "ImageID/None"},
    {0xb3e675d7, 36, "ImageID/DbgID_RSDS",
     "ImageBase:ptr ProcessID:u32 GuidSig:guid Age:u32 PdbFileName:s8"},
    {0xb3e675d7, 37, "ImageID/DbgID_ILRSDS",
     "ImageBase:ptr ProcessID:u32 GuidSig:guid Age:u32 PdbFileName:s8"},
    {0xb3e675d7, 64, "ImageID/FileVersion",
     "ImageSize:u32 TimeDateStamp:u32 OrigFileName:s16 FileDescription:s16 FileVersion:s16"},
    {METADATA_DATA1, EVENT_INFO_TYPE, "MetaData/EventInfo"},
    {METADATA_DATA1, 33, "MetaData/EventMapInfo"},
};

typedef struct {
  guint8 guid[16];
  guint16 id;
  guint8 style, version, pointer_size, unused[3];
} Identity;

typedef struct {
  Identity identity;
  TnPayload schema; /* a copy follows, in those that are kept */
} Key;

typedef struct {
  guint64 guid[2], rest;
  const TnTraceKind *kind;
} Recent;

struct TnEtlSchemas {
  TnEventKinds *kinds;
  GHashTable *by_key;
  GHashTable *descriptions; /* a name and a layout, by "GUID id version" */
  GHashTable *providers;    /* names, by GUID */
  GHashTable *manifests;    /* those not yet whole, by "GUID pid" */
  Recent recent[1 << RECENT_BITS];
};

static guint hash_key(gconstpointer data) {
  const Key *key = data;
  const Identity *identity = &key->identity;
  guint hash = (guint)tn_load_uint(identity->guid, 4) + identity->id * 131 + identity->version;
  for (const guint8 *byte = key->schema.next; byte < key->schema.end; byte++)
    hash = hash * 31 + *byte;
  return hash;
}

static gboolean equal_keys(gconstpointer a, gconstpointer b) {
  const Key *first = a, *second = b;
  gsize size = tn_payload_left(&first->schema);
  return memcmp(&first->identity, &second->identity, sizeof(Identity)) == 0 &&
         size == tn_payload_left(&second->schema) &&
         (size == 0 || memcmp(first->schema.next, second->schema.next, size) == 0);
}

TnEtlSchemas *tn_etl_schemas_new(TnEventKinds *kinds) {
  TnEtlSchemas *self = g_new(TnEtlSchemas, 1);
  *self = (TnEtlSchemas){
      kinds,
      g_hash_table_new_full(hash_key, equal_keys, g_free, NULL),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_byte_array_unref),
  };
  return self;
}

void tn_etl_schemas_free(TnEtlSchemas *self) {
  g_hash_table_unref(self->by_key);
  g_hash_table_unref(self->descriptions);
  g_hash_table_unref(self->providers);
  g_hash_table_unref(self->manifests);
  g_free(self);
}

TnProvider tn_etl_get_provider(const TnEtlRecord *record) {
  guint32 data1 = record->style == TN_ETL_MANIFEST ? (guint32)tn_load_uint(record->guid, 4) : 0;
  return data1 == RUNTIME_DATA1   ? TN_PROVIDER_RUNTIME
         : data1 == RUNDOWN_DATA1 ? TN_PROVIDER_RUNDOWN
                                  : TN_PROVIDER_OTHER;
}

static char *make_name(const char *guid, guint id, guint version) {
  return g_strdup_printf("%s %u %u", guid, id, version);
}

static void describe(const char *guid, guint id, guint version, const char *provider,
                     const char *name, const char *layout, gpointer data) {
  TnEtlSchemas *self = data;
  const char *texts[] = {name != NULL ? name : "", layout != NULL ? layout : "", NULL};
  g_hash_table_insert(self->descriptions, make_name(guid, id, version), g_strdupv((char **)texts));
  if (provider != NULL && *provider != '\0')
    g_hash_table_insert(self->providers, g_strdup(guid), g_strdup(provider));
}

static void add_manifest_chunk(TnEtlSchemas *self, const TnEtlRecord *record) {
  TnPayload chunk = record->payload;
  tn_payload_skip(&chunk, 4);
  guint16 n_chunks = tn_payload_u16(&chunk), number = tn_payload_u16(&chunk);
  char guid[37];
  tn_format_guid(record->guid, guid);
  g_autofree char *key = make_name(guid, record->pid, 0);
  if (number == 0)
    g_hash_table_insert(self->manifests, g_strdup(key), g_byte_array_new());
  GByteArray *xml = g_hash_table_lookup(self->manifests, key);
  if (xml == NULL || xml->len > MAX_MANIFEST_BYTES)
    return;
  g_byte_array_append(xml, chunk.next, tn_payload_left(&chunk));
  if (number + 1 == n_chunks && xml->len > 0) {
    tn_etl_read_manifest((const char *)xml->data, xml->len, describe, self);
    g_hash_table_remove(self->manifests, key);
  }
}

void tn_etl_schemas_skim(TnEtlSchemas *self, const TnEtlRecord *record) {
  if (record->style == TN_ETL_MANIFEST && record->id == MANIFEST_EVENT)
    add_manifest_chunk(self, record);
  else if (record->style == TN_ETL_CLASSIC && record->id == EVENT_INFO_TYPE &&
           tn_load_uint(record->guid, 4) == METADATA_DATA1)
    tn_etl_read_event_info(record->payload, describe, self);
}

static void name_merged_event(const TnEtlRecord *record, TnEventKind *kind) {
  for (gsize i = 0; i < G_N_ELEMENTS(merged_events); i++) {
    if (merged_events[i].data1 != tn_load_uint(record->guid, 4))
      continue;
    kind->provider = "KernelTraceControl";
    if (merged_events[i].type == record->id) {
      kind->name = merged_events[i].name;
      kind->layout = merged_events[i].layout;
    }
  }
}

static const TnTraceKind *make_kind(TnEtlSchemas *self, const TnEtlRecord *record) {
  TnEventKind kind = {
      0, TN_KERNEL_PROVIDER, NULL, NULL, record->id, record->version, record->pointer_size};
  g_autofree char *name = NULL;
  if (record->guid == NULL) {
    name = tn_kernel_describe(record->id, record->version, &kind.layout);
    kind.name = name;
    return tn_event_kinds_intern(self->kinds, &kind);
  }

  char guid[37];
  tn_format_guid(record->guid, guid);
  g_autofree char *key = make_name(guid, record->id, record->version);
  g_autofree char *provider = record->style == TN_ETL_CLASSIC
                                  ? g_strconcat("Class ", guid, NULL)
                                  : g_strdup(g_hash_table_lookup(self->providers, guid));
  char **described = g_hash_table_lookup(self->descriptions, key);
  g_autoptr(GString) layout = g_string_new(NULL);
  if (tn_payload_left(&record->traits) > 2) {
    g_free(provider);
    provider =
        g_strndup((const char *)record->traits.next + 2, tn_payload_left(&record->traits) - 2);
  }
  kind.provider = provider != NULL ? provider : guid;
  if (record->style == TN_ETL_CLASSIC) {
    name_merged_event(record, &kind);
  } else if (tn_payload_left(&record->schema) > 0) {
    name = tn_etl_read_schema(record->schema, layout);
    kind.name = name;
    kind.layout = layout->str;
  } else if (record->id == MANIFEST_EVENT) {
    kind.name = "ManifestData";
    kind.layout = "Format:u8 Major:u8 Minor:u8 Magic:u8 TotalChunks:u16 Chunk:u16 Text:s8";
  } else if (described != NULL) {
    kind.name = described[0];
    kind.layout = described[1];
  }
  return tn_event_kinds_intern(self->kinds, &kind);
}

static const TnTraceKind *look_up_kind(TnEtlSchemas *self, const TnEtlRecord *record) {
  Key key = {{{0}, record->id, record->style, record->version, record->pointer_size},
             record->schema};
  if (record->guid != NULL)
    memcpy(key.identity.guid, record->guid, sizeof key.identity.guid);
  const TnTraceKind *kind = g_hash_table_lookup(self->by_key, &key);
  if (kind != NULL)
    return kind;

  kind = make_kind(self, record);
  gsize size = tn_payload_left(&key.schema);
  Key *kept = g_malloc(sizeof key + size);
  *kept = key;
  if (size > 0)
    kept->schema = tn_payload_over(memcpy(kept + 1, key.schema.next, size), size);
  g_hash_table_insert(self->by_key, kept, (gpointer)kind);
  return kind;
}

const TnTraceKind *tn_etl_schemas_get_kind(TnEtlSchemas *self, const TnEtlRecord *record) {
  if (tn_payload_left(&record->schema) > 0)
    return look_up_kind(self, record);
  guint64 guid[2] = {0};
  if (record->guid != NULL)
    memcpy(guid, record->guid, sizeof guid);
  guint64 rest = (guint64)record->style << 32 | (guint64)record->id << 16 | record->version << 8 |
                 record->pointer_size;
  Recent *recent = &self->recent[(guid[0] + rest) * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
  if (recent->rest != rest || recent->guid[0] != guid[0] || recent->guid[1] != guid[1])
    *recent = (Recent){{guid[0], guid[1]}, rest, look_up_kind(self, record)};
  return recent->kind;
}
