#include "readers/clr-log/log-dump.h"

#include "model/heap/snapshot-builder.h"
#include "readers/clr-log/log-stacks.h"

typedef struct {
  guint64 address;
  const char *name;
  TnRootKind kind;
  TnRootFlags flags;
} Root;

typedef struct {
  guint64 address;
  guint64 size_bytes;
  TnTypeId type;
  guint32 n_references;
} Object;

struct TnLogDump {
  TnLogDamage *damage;
  TnLogNames *names;
  guint64 n_damaged_before;
  GArray *roots;
  GArray *objects;
  GArray *references;
  GStringChunk *root_names;
};

TnLogDump *tn_log_dump_new(TnLogDamage *damage, TnLogNames *names) {
  TnLogDump *self = g_new(TnLogDump, 1);
  *self = (TnLogDump){damage,
                      names,
                      damage->n_damaged_lines,
                      g_array_new(FALSE, FALSE, sizeof(Root)),
                      g_array_new(FALSE, FALSE, sizeof(Object)),
                      g_array_new(FALSE, FALSE, sizeof(guint64)),
                      g_string_chunk_new(4096)};
  return self;
}

void tn_log_dump_free(TnLogDump *self) {
  g_array_unref(self->roots);
  g_array_unref(self->objects);
  g_array_unref(self->references);
  g_string_chunk_free(self->root_names);
  g_free(self);
}

static void add_root(TnLogDump *self, Root root) {
  if (root.address != 0)
    g_array_append_val(self->roots, root);
}

static void add_detailed_root(TnLogDump *self, const TnLogRecord *record) {
  static const TnRootKind kinds[] = {TN_ROOT_OTHER, TN_ROOT_STACK, TN_ROOT_FINALIZER_QUEUE,
                                     TN_ROOT_HANDLE};
  const guint64 *values = record->values;
  /* TnRootFlags has the runtime's own four bits, as the log does. */
  Root root = {values[0], NULL, values[1] < G_N_ELEMENTS(kinds) ? kinds[values[1]] : TN_ROOT_OTHER,
               values[2] & 0xf};
  if (root.kind == TN_ROOT_STACK && record->n_values > 3)
    root.name = tn_log_names_get_function_name(self->names, values[3]);
  add_root(self, root);
}

static void add_object(TnLogDump *self, const TnLogRecord *record) {
  const guint64 *values = record->values;
  if (values[2] > TN_LOG_MAX_OBJECT_BYTES || values[0] + values[2] < values[0]) {
    tn_log_damage_report_malformed(self->damage);
    return;
  }
  Object object = {values[0], values[2], tn_log_names_get_type(self->names, values[1])};
  for (gsize i = 3; i < record->n_values && values[i] != TN_LOG_MISSING; i++) {
    if (values[i] != 0) {
      g_array_append_vals(self->references, &values[i], 1);
      object.n_references++;
    }
  }
  g_array_append_val(self->objects, object);
}

void tn_log_dump_add(TnLogDump *self, const TnLogRecord *record) {
  if (record->letter == 'o')
    add_object(self, record);
  else if (record->letter == 'e')
    add_detailed_root(self, record);
  else
    for (gsize i = 0; i < record->n_values && record->values[i] != TN_LOG_MISSING; i++)
      add_root(self, (Root){record->values[i], NULL, TN_ROOT_OTHER});
}

gboolean tn_log_dump_describe_root(TnLogDump *self, gint64 kind, const char *name) {
  if (self->roots->len == 0 || kind < 0 || kind > TN_ROOT_FINALIZER_QUEUE)
    return FALSE;
  Root *root = &g_array_index(self->roots, Root, self->roots->len - 1);
  root->kind = kind;
  root->name = g_string_chunk_insert_const(self->root_names, name);
  return TRUE;
}

gboolean tn_log_dump_has_objects(const TnLogDump *self) {
  return self->objects->len > 0;
}

void tn_log_dump_finish(TnLogDump *self, gboolean complete, gint64 pause_ns) {
  tn_model_declare(self->damage->model, TN_CONTENTS_SNAPSHOTS);
  TnSnapshotBuilder *builder = tn_snapshot_builder_new(self->damage->model);
  for (guint i = 0; i < self->roots->len; i++) {
    const Root *root = &g_array_index(self->roots, Root, i);
    tn_snapshot_builder_add_root(builder, root->address, root->kind, root->flags, root->name);
  }
  const guint64 *reference = (const guint64 *)self->references->data;
  for (guint i = 0; i < self->objects->len; i++) {
    const Object *object = &g_array_index(self->objects, Object, i);
    tn_snapshot_builder_add_object(builder, object->address, object->type, object->size_bytes,
                                   object->n_references);
    for (guint32 k = 0; k < object->n_references; k++)
      tn_snapshot_builder_add_reference(builder, *reference++, TN_SLOT_UNKNOWN);
  }
  complete = complete && self->damage->n_damaged_lines == self->n_damaged_before;
  tn_log_dump_free(self);
  tn_snapshot_builder_finish(builder, pause_ns, complete);
}
