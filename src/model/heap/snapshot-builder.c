/* Everything goes to the store as it arrives, still as addresses, so that a snapshot of any size
 * is taken in constant memory and the stalled program does not wait for lookups. */
#include "model/heap/snapshot-builder.h"

#include <glib/gi18n.h>

/* Either an object that waits for `count` references, or a reference that waits for its object. */
typedef struct {
  guint64 address;
  union {
    guint64 count;
    guint32 slot;
  };
} Waiting;

typedef struct {
  Waiting *items;
  gsize head, tail, capacity;
} Queue;

struct TnSnapshotBuilder {
  TnModel *model;
  TnStoreWriter *store;
  guint process;
  guint number;
  TnBulkWriter *references, *roots, *dependent_handles, *strings, *arrays;
  GHashTable *root_names;
  Queue waiting_objects, waiting_references; /* at least one is empty */
  guint64 last_address;
};

static gboolean queue_is_empty(const Queue *self) {
  return self->head == self->tail;
}

static void queue_push(Queue *self, Waiting item) {
  if (queue_is_empty(self))
    self->head = self->tail = 0;
  if (self->tail == self->capacity) {
    if (self->head > self->capacity / 2) {
      self->tail -= self->head;
      memmove(self->items, self->items + self->head, self->tail * sizeof *self->items);
      self->head = 0;
    } else {
      self->capacity = MAX(self->capacity * 2, 256);
      self->items = g_renew(Waiting, self->items, self->capacity);
    }
  }
  self->items[self->tail++] = item;
}

/* As in the source: the compiler stores the property Total in "<Total>k__BackingField", and a
 * primary constructor's parameter in "<total>P". */
static char *clean_field_name(const char *name) {
  char *text = g_utf8_make_valid(name, -1);
  for (char *open = strchr(text, '<'); open != NULL; open = strchr(open + 1, '<')) {
    gsize length = strcspn(open + 1, "<>");
    char *close = open + 1 + length, *rest = close + strcspn(close, ".");
    if ((open == text || open[-1] == '.') && length > 0 &&
        (g_str_has_prefix(close, ">k__BackingField") || (rest == close + 2 && close[1] == 'P'))) {
      memmove(open, open + 1, length);
      memmove(open + length, rest, strlen(rest) + 1);
    }
  }
  return text;
}

void tn_model_add_field(TnModel *model, TnTypeId type, guint32 offset_bytes, const char *name) {
  g_autofree char *text = clean_field_name(name);
  tn_store_write(tn_model_get_store(model), "INSERT OR REPLACE INTO fields VALUES (?, ?, ?, ?)",
                 "iiis", tn_model_get_process(model), type, offset_bytes, text);
}

static TnBulkWriter *open_table(TnSnapshotBuilder *self, const TnBulkTable *table) {
  return tn_bulk_writer_new(self->store, self->process, table, self->number);
}

TnSnapshotBuilder *tn_snapshot_builder_new(TnModel *model) {
  TnSnapshotBuilder *self = g_new0(TnSnapshotBuilder, 1);
  self->model = model;
  self->store = tn_model_get_store(model);
  self->process = tn_model_get_process(model);
  self->number = tn_model_begin_census(model);
  self->references = open_table(self, &tn_table_references);
  self->roots = open_table(self, &tn_table_roots);
  self->dependent_handles = open_table(self, &tn_table_dependent_handles);
  self->strings = open_table(self, &tn_table_strings);
  self->arrays = open_table(self, &tn_table_arrays);
  self->root_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

static guint intern_root_name(TnSnapshotBuilder *self, const char *name) {
  if (name == NULL || *name == '\0')
    return 0;
  guint id = GPOINTER_TO_UINT(g_hash_table_lookup(self->root_names, name));
  if (id == 0) {
    id = g_hash_table_size(self->root_names) + 1;
    g_hash_table_insert(self->root_names, g_strdup(name), GUINT_TO_POINTER(id));
    g_autofree char *text = clean_field_name(name);
    tn_store_write(self->store, "INSERT INTO root_names VALUES (?, ?, ?, ?)", "iiis", self->process,
                   self->number, id, text);
  }
  return id;
}

void tn_snapshot_builder_add_root(TnSnapshotBuilder *self, guint64 address, TnRootKind kind,
                                  TnRootFlags flags, const char *name) {
  if (address != 0)
    tn_bulk_writer_append(self->roots,
                          (guint64[]){address, kind, flags, intern_root_name(self, name)});
}

void tn_snapshot_builder_add_dependent_handle(TnSnapshotBuilder *self, guint64 key, guint64 value) {
  if (key != 0 && value != 0)
    tn_bulk_writer_append(self->dependent_handles, (guint64[]){key, value});
}

static void write_reference(TnSnapshotBuilder *self, guint64 source, guint64 target, guint32 slot) {
  if (target != 0)
    tn_bulk_writer_append(self->references, (guint64[]){source, target, (guint32)(slot + 1)});
}

void tn_snapshot_builder_add_object(TnSnapshotBuilder *self, guint64 address, TnTypeId type,
                                    guint64 size_bytes, guint64 n_references) {
  tn_model_count_object(self->model, address, type, size_bytes);
  self->last_address = address;
  Queue *early = &self->waiting_references;
  for (; n_references > 0 && !queue_is_empty(early); n_references--, early->head++)
    write_reference(self, address, early->items[early->head].address,
                    early->items[early->head].slot);
  if (n_references > 0)
    queue_push(&self->waiting_objects, (Waiting){address, .count = n_references});
}

void tn_snapshot_builder_add_reference(TnSnapshotBuilder *self, guint64 target, guint32 slot) {
  if (queue_is_empty(&self->waiting_objects)) {
    queue_push(&self->waiting_references, (Waiting){target, .slot = slot});
    return;
  }
  Waiting *source = &self->waiting_objects.items[self->waiting_objects.head];
  write_reference(self, source->address, target, slot);
  if (--source->count == 0)
    self->waiting_objects.head++;
}

void tn_snapshot_builder_describe_string(TnSnapshotBuilder *self, guint64 hash, const char *value) {
  hash &= G_MAXINT64; /* so that SQL sees the same positive number in both tables */
  tn_bulk_writer_append(self->strings, (guint64[]){self->last_address, hash});
  if (value != NULL) {
    g_autofree char *text = g_utf8_make_valid(value, -1);
    tn_store_write(self->store, "INSERT OR IGNORE INTO string_values VALUES (?, ?, ?)", "ils",
                   self->process, hash, text);
  }
}

void tn_snapshot_builder_describe_array(TnSnapshotBuilder *self, guint64 length, guint64 n_used) {
  tn_bulk_writer_append(self->arrays, (guint64[]){self->last_address, length, MIN(n_used, length)});
}

void tn_snapshot_builder_set_memory(TnSnapshotBuilder *self, gint64 resident_bytes,
                                    gint64 committed_bytes) {
  tn_store_write(self->store, "INSERT OR REPLACE INTO snapshot_memory VALUES (?, ?, ?, ?)", "iill",
                 self->process, self->number, resident_bytes, committed_bytes);
}

void tn_snapshot_builder_finish(TnSnapshotBuilder *self, gint64 pause_ns, gboolean complete) {
  gboolean matched =
      queue_is_empty(&self->waiting_objects) && queue_is_empty(&self->waiting_references);
  if (complete && !matched)
    tn_model_note_loss(self->model, _("The references of snapshot %u do not match its objects."),
                       self->number);
  tn_bulk_writer_free(self->references);
  tn_bulk_writer_free(self->roots);
  tn_bulk_writer_free(self->dependent_handles);
  tn_bulk_writer_free(self->strings);
  tn_bulk_writer_free(self->arrays);
  tn_model_end_census(self->model, pause_ns, complete && matched);
  g_hash_table_unref(self->root_names);
  g_free(self->waiting_objects.items);
  g_free(self->waiting_references.items);
  g_free(self);
}
