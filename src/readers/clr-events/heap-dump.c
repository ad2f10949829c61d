#include "readers/clr-events/heap-dump.h"

#include <zstd.h>

#include "model/heap/snapshot-builder.h"
#include "readers/clr-events/event-ids.h"
#include "util/payload-text.h"

typedef struct {
  guint16 id;
  guint8 pointer_size;
  gsize size, packed_size;
  guint8 packed[];
} Held;

struct TnHeapDump {
  GPtrArray *held;
  ZSTD_CCtx *packer;
  gsize largest;
  gboolean has_objects;
};

typedef struct {
  TnSnapshotBuilder *builder;
  TnTypeTable *types;
  guint32 next_node_event, next_edge_event;
  guint64 references_owed;
  gboolean objects_broken, references_broken;
} Replay;

TnHeapDump *tn_heap_dump_new(void) {
  TnHeapDump *self = g_new0(TnHeapDump, 1);
  self->held = g_ptr_array_new_with_free_func(g_free);
  self->packer = ZSTD_createCCtx();
  return self;
}

void tn_heap_dump_free(TnHeapDump *self) {
  g_ptr_array_unref(self->held);
  ZSTD_freeCCtx(self->packer);
  g_free(self);
}

void tn_heap_dump_add(TnHeapDump *self, const TnClrEvent *event) {
  gsize capacity = ZSTD_compressBound(event->size);
  g_autofree guint8 *packed = g_malloc(capacity);
  gsize size = ZSTD_compressCCtx(self->packer, packed, capacity, event->payload, event->size, -3);
  if (ZSTD_isError(size))
    size = 0;
  Held *held = g_malloc(sizeof *held + size);
  *held = (Held){event->id, event->pointer_size, event->size, size};
  memcpy(held->packed, packed, size);
  g_ptr_array_add(self->held, held);
  self->largest = MAX(self->largest, event->size);
  self->has_objects |= event->id == TN_CLR_BULK_NODE;
}

/* Reads the head that the bulk events share, and returns their entries. */
static TnPayload take_entries(TnPayload *payload, gsize entry_size, guint32 *out_index) {
  *out_index = tn_payload_u32(payload);
  guint32 count = tn_payload_u32(payload);
  tn_payload_skip(payload, 2);
  return tn_payload_take(payload, (guint64)count * entry_size);
}

static void replay_roots(Replay *self, TnPayload *payload, guint pointer_size) {
  static const TnRootKind kinds[] = {TN_ROOT_STACK, TN_ROOT_FINALIZER_QUEUE, TN_ROOT_HANDLE};
  guint32 index;
  TnPayload entries = take_entries(payload, 2 * pointer_size + 5, &index);
  while (tn_payload_left(&entries) > 0) {
    guint64 address = tn_payload_uint(&entries, pointer_size);
    guint8 code = tn_payload_u8(&entries);
    TnRootKind kind = code < G_N_ELEMENTS(kinds) ? kinds[code] : TN_ROOT_OTHER;
    TnRootFlags flags = tn_payload_u32(&entries) & 0xf;
    guint64 id = tn_payload_uint(&entries, pointer_size);
    g_autofree char *method = kind == TN_ROOT_STACK && self->types->code != NULL
                                  ? tn_code_map_dup_method_name(self->types->code, id)
                                  : NULL;
    tn_snapshot_builder_add_root(self->builder, address, kind, flags, method);
  }
}

static void replay_dependent_handles(Replay *self, TnPayload *payload, guint pointer_size) {
  guint32 index;
  TnPayload entries = take_entries(payload, (gsize)3 * pointer_size, &index);
  while (tn_payload_left(&entries) > 0) {
    guint64 key = tn_payload_uint(&entries, pointer_size);
    tn_snapshot_builder_add_dependent_handle(self->builder, key,
                                             tn_payload_uint(&entries, pointer_size));
    tn_payload_skip(&entries, pointer_size);
  }
}

/* The events name the field, but not the class that declares it. */
static void replay_statics(Replay *self, TnPayload *payload) {
  guint32 count = tn_payload_u32(payload);
  tn_payload_skip(payload, 10);
  for (; count > 0 && !payload->overrun; count--) {
    tn_payload_skip(payload, 8);
    guint64 address = tn_payload_u64(payload);
    tn_payload_skip(payload, 12);
    g_autofree char *field = tn_payload_dup_utf16(payload);
    if (!payload->overrun)
      tn_snapshot_builder_add_root(self->builder, address, TN_ROOT_STATIC, 0, field);
  }
}

/* References are matched to objects by counting, so after a missing event of either kind the rest
 * would go to the wrong objects, and are left out. */
static void replay_objects(Replay *self, TnPayload *payload, guint pointer_size) {
  guint32 index;
  TnPayload entries = take_entries(payload, pointer_size + 24, &index);
  self->objects_broken |= index != self->next_node_event++ || payload->overrun;
  guint64 last_type_id = 0;
  TnTypeId type = 0;
  while (tn_payload_left(&entries) > 0) {
    guint64 address = tn_payload_uint(&entries, pointer_size);
    guint64 size_bytes = (tn_payload_u64(&entries) + pointer_size - 1) & ~(pointer_size - 1ULL);
    guint64 type_id = tn_payload_u64(&entries);
    guint64 n_references = tn_payload_u64(&entries);
    if (type_id != last_type_id)
      type = tn_type_table_get(self->types, last_type_id = type_id);
    if (self->objects_broken)
      n_references = 0;
    self->references_owed += n_references;
    tn_snapshot_builder_add_object(self->builder, address, type, size_bytes, n_references);
  }
}

static void replay_references(Replay *self, TnPayload *payload, guint pointer_size) {
  guint32 index;
  TnPayload entries = take_entries(payload, pointer_size + 4, &index);
  self->references_broken |= index != self->next_edge_event++ || payload->overrun;
  for (; !self->references_broken && entries.next < entries.end; entries.next += pointer_size + 4) {
    self->references_owed--;
    tn_snapshot_builder_add_reference(self->builder, tn_load_uint(entries.next, pointer_size),
                                      TN_SLOT_UNKNOWN);
  }
}

static gboolean replay(Replay *self, const Held *held, guint8 *buffer) {
  if (ZSTD_decompress(buffer, held->size, held->packed, held->packed_size) != held->size)
    return FALSE;
  TnPayload payload = tn_payload_over(buffer, held->size);
  if (held->id == TN_CLR_BULK_NODE)
    replay_objects(self, &payload, held->pointer_size);
  else if (held->id == TN_CLR_BULK_EDGE)
    replay_references(self, &payload, held->pointer_size);
  else if (held->id == TN_CLR_BULK_ROOT)
    replay_roots(self, &payload, held->pointer_size);
  else if (held->id == TN_CLR_BULK_DEPENDENT_HANDLE)
    replay_dependent_handles(self, &payload, held->pointer_size);
  else
    replay_statics(self, &payload);
  return !payload.overrun;
}

gboolean tn_heap_dump_store(TnHeapDump *self, TnTypeTable *types, gint64 pause_ns,
                            gboolean complete) {
  if (!self->has_objects)
    return TRUE;
  tn_model_declare(types->model, TN_CONTENTS_SNAPSHOTS);
  Replay state = {tn_snapshot_builder_new(types->model), types};
  g_autofree guint8 *buffer = g_malloc(self->largest + 1);
  for (guint i = 0; i < self->held->len; i++) {
    complete &= replay(&state, self->held->pdata[i], buffer);
    g_clear_pointer(&self->held->pdata[i], g_free);
  }
  complete &= !state.objects_broken && !state.references_broken && state.references_owed == 0;
  tn_snapshot_builder_finish(state.builder, pause_ns, complete);
  return complete;
}
