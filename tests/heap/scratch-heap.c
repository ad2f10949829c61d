#include "heap/scratch-heap.h"

#include "base/order.h"

typedef struct {
  guint64 address, size_bytes;
  TnTypeId type;
} Object;

typedef struct {
  guint64 source, target;
  guint32 slot;
} Reference;

ScratchHeap *scratch_heap_new(TnContents contents) {
  ScratchHeap *self = g_new0(ScratchHeap, 1);
  self->model = scratch_model_new(contents | TN_CONTENTS_SNAPSHOTS);
  self->types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->objects = g_array_new(FALSE, FALSE, sizeof(Object));
  self->references = g_array_new(FALSE, FALSE, sizeof(Reference));
  self->next_address = 0x7f00ffff0000; /* so that addresses cross a multiple of 4 GiB */
  return self;
}

TnRecording *scratch_heap_finish(ScratchHeap *self) {
  if (self->objects->len > 0)
    scratch_heap_take(self);
  TnRecording *recording = scratch_model_finish(self->model);
  g_hash_table_unref(self->types);
  g_array_unref(self->objects);
  g_array_unref(self->references);
  g_free(self);
  return recording;
}

TnTypeId scratch_heap_type(ScratchHeap *self, const char *name) {
  TnTypeId type = GPOINTER_TO_UINT(g_hash_table_lookup(self->types, name));
  if (type == 0) {
    type = tn_model_add_type(self->model, name, NULL, 0);
    g_hash_table_insert(self->types, g_strdup(name), GUINT_TO_POINTER(type));
  }
  return type;
}

void scratch_heap_add_at(ScratchHeap *self, guint64 address, const char *type, guint64 size_bytes) {
  g_array_append_val(self->objects, ((Object){address, size_bytes, scratch_heap_type(self, type)}));
}

guint64 scratch_heap_add(ScratchHeap *self, const char *type, guint64 size_bytes) {
  scratch_heap_add_at(self, self->next_address, type, size_bytes);
  self->next_address += size_bytes;
  return self->next_address - size_bytes;
}

void scratch_heap_link(ScratchHeap *self, guint64 source, guint64 target, guint32 slot) {
  g_array_append_val(self->references, ((Reference){source, target, slot}));
}

static TnSnapshotBuilder *get_builder(ScratchHeap *self) {
  if (self->builder == NULL)
    self->builder = tn_snapshot_builder_new(self->model);
  return self->builder;
}

void scratch_heap_root(ScratchHeap *self, guint64 object, TnRootKind kind, TnRootFlags flags,
                       const char *name) {
  tn_snapshot_builder_add_root(get_builder(self), object, kind, flags, name);
}

void scratch_heap_depend(ScratchHeap *self, guint64 key, guint64 value) {
  tn_snapshot_builder_add_dependent_handle(get_builder(self), key, value);
}

static int compare_sources(gconstpointer a, gconstpointer b) {
  guint64 left = ((const Reference *)a)->source, right = ((const Reference *)b)->source;
  return TN_COMPARE(left, right);
}

static guint find_first_reference(const GArray *references, guint64 source) {
  return TN_BISECT(i, 0, references->len, g_array_index(references, Reference, i).source < source);
}

/* References come before their object and after it by turns, as a reader may give them. */
void scratch_heap_take(ScratchHeap *self) {
  TnSnapshotBuilder *builder = get_builder(self);
  g_array_sort(self->references, compare_sources);
  for (guint i = 0; i < self->objects->len; i++) {
    Object object = g_array_index(self->objects, Object, i);
    guint first = find_first_reference(self->references, object.address);
    guint end = find_first_reference(self->references, object.address + 1);
    if (i % 2 == 0)
      tn_snapshot_builder_add_object(builder, object.address, object.type, object.size_bytes,
                                     end - first);
    for (guint at = first; at < end; at++)
      tn_snapshot_builder_add_reference(builder,
                                        g_array_index(self->references, Reference, at).target,
                                        g_array_index(self->references, Reference, at).slot);
    if (i % 2 == 1)
      tn_snapshot_builder_add_object(builder, object.address, object.type, object.size_bytes,
                                     end - first);
  }
  tn_snapshot_builder_finish(g_steal_pointer(&self->builder), 1000, TRUE);
  g_array_set_size(self->objects, 0);
  g_array_set_size(self->references, 0);
}
