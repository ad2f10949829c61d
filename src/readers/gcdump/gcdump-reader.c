/* A .gcdump is one graph. Its nodes are objects, placeholders for objects that were referred to but
 * never listed, and labels such as "[static vars]", which have no size and lead to the roots. */
#include <glib/gi18n.h>

#include "model/heap/snapshot-builder.h"
#include "readers/gcdump/gcdump-file.h"
#include "readers/reader.h"

#define MAX_FILE_BYTES ((gsize)G_MAXUINT32)
#define TOOL_NODE_LIMIT 10000000
#define MADE_UP_ADDRESSES ((guint64)1 << 62)
#define PLACEHOLDER_TYPE 0

typedef enum { NODE_PLACEHOLDER, NODE_OBJECT, NODE_LABEL, NODE_VISITED_LABEL } NodeKind;

typedef struct {
  TnSource *source;
  const TnGcdumpFile *file;
  TnModel *model;
  TnSnapshotBuilder *builder;
  gboolean of_dotnet;
  guint8 *kinds;   /* by node */
  TnTypeId *types; /* by the file's type; 0 until used */
  GHashTable *types_by_name;
  guint32 n_placeholders;
  gboolean damaged;
} Reader;

typedef struct {
  guint32 node;
  TnRootKind kind;
  TnRootFlags flags;
  const char *name;
} Label;

static const char *get_type_name(const Reader *self, guint32 type) {
  return g_array_index(self->file->types, TnGcdumpType, type).name;
}

/* The tools split a type by size, as in "System.Byte[] (Bytes > 1K)". */
static char *clean_type_name(const char *name) {
  static const char *const suffixes[] = {" (Bytes > ", " (NoPtrs", " (Ptrs"};
  GString *text = g_string_new(name);
  for (gsize i = 0; i < G_N_ELEMENTS(suffixes); i++) {
    const char *suffix = strstr(text->str, suffixes[i]);
    if (suffix != NULL)
      g_string_truncate(text, suffix - text->str);
  }
  for (char *open = text->str; (open = strstr(open, "<,")) != NULL; open++) {
    char *close = open + 1 + strspn(open + 1, ",");
    if (*close == '>') {
      *open = '[';
      *close = ']';
    }
  }
  g_strdelimit(text->str, "+", '.');
  return g_string_free(text, FALSE);
}

static TnTypeId find_type(Reader *self, guint32 index) {
  if (self->types[index] != 0)
    return self->types[index];
  const TnGcdumpType *type = &g_array_index(self->file->types, TnGcdumpType, index);
  g_autofree char *name = self->of_dotnet ? clean_type_name(type->name) : g_strdup(type->name);
  g_autofree char *key = g_strconcat(name, "\n", type->module, NULL);
  TnTypeId id = GPOINTER_TO_UINT(g_hash_table_lookup(self->types_by_name, key));
  if (id == 0) {
    id = tn_model_add_type(self->model, name, type->module,
                           g_str_has_suffix(name, "]") ? TN_TYPE_ARRAY : 0);
    g_hash_table_insert(self->types_by_name, g_steal_pointer(&key), GUINT_TO_POINTER(id));
  }
  return self->types[index] = id;
}

static guint64 get_object_address(const Reader *self, guint32 node) {
  if (self->kinds[node] != NODE_OBJECT)
    return 0;
  guint64 address = tn_gcdump_file_get_address(self->file, node);
  return address != 0 ? address : MADE_UP_ADDRESSES + (guint64)node * 8;
}

static void classify_nodes(Reader *self) {
  const TnGcdumpFile *file = self->file;
  for (guint32 index = 0; index < file->n_nodes; index++) {
    TnGcdumpNode node;
    if (!tn_gcdump_file_read_node(file, index, file->definitions_length, &node))
      self->damaged = TRUE;
    else if (node.type == PLACEHOLDER_TYPE && node.size_bytes == 0)
      self->n_placeholders++;
    else if (node.size_bytes == 0 && tn_gcdump_file_get_address(file, index) == 0)
      self->kinds[index] = NODE_LABEL;
    else
      self->kinds[index] = NODE_OBJECT;
    if (index == file->root && self->kinds[index] == NODE_LABEL)
      self->of_dotnet = g_str_equal(get_type_name(self, node.type), TN_GCDUMP_DOTNET_ROOT);
  }
}

/* Objects were defined in the order of the heap walk, which suits the store, but numbered when
 * first mentioned. Ranking the offsets in a bitmap restores that order without sorting. */
static guint32 *order_objects(Reader *self, guint32 *out_length) {
  const TnGcdumpFile *file = self->file;
  gsize n_words = file->definitions_length / 64 + 1;
  g_autofree guint64 *starts = g_new0(guint64, n_words);
  g_autofree guint32 *ranks = g_new0(guint32, n_words + 1);
  for (guint32 node = 0; node < file->n_nodes; node++) {
    guint32 offset = tn_gcdump_file_get_offset(file, node);
    if (self->kinds[node] != NODE_OBJECT)
      continue;
    if ((starts[offset / 64] >> offset % 64) & 1)
      self->damaged = TRUE;
    starts[offset / 64] |= (guint64)1 << offset % 64;
  }
  for (gsize i = 0; i < n_words; i++)
    ranks[i + 1] = ranks[i] + __builtin_popcountll(starts[i]);
  guint32 *order = g_new(guint32, *out_length = ranks[n_words]);
  for (guint32 node = 0; node < file->n_nodes; node++) {
    guint32 offset = tn_gcdump_file_get_offset(file, node);
    guint64 earlier = ((guint64)1 << offset % 64) - 1;
    if (self->kinds[node] == NODE_OBJECT)
      order[ranks[offset / 64] + __builtin_popcountll(starts[offset / 64] & earlier)] = node;
  }
  return order;
}

static void add_object(Reader *self, guint32 index, guint32 end) {
  TnGcdumpNode node;
  if (!tn_gcdump_file_read_node(self->file, index, end, &node)) {
    self->damaged = TRUE;
    return;
  }
  guint64 padding = !self->of_dotnet ? 0 : self->file->is_64_bit ? 7 : 3;
  tn_snapshot_builder_add_object(self->builder, get_object_address(self, index),
                                 find_type(self, node.type), (node.size_bytes + padding) & ~padding,
                                 node.n_children);
  for (guint32 i = 0; i < node.n_children; i++) {
    guint32 child = 0;
    gboolean ok = tn_gcdump_file_read_child(self->file, &node, &child);
    self->damaged |= !ok;
    tn_snapshot_builder_add_reference(self->builder, ok ? get_object_address(self, child) : 0,
                                      TN_SLOT_UNKNOWN);
  }
}

static gboolean add_objects(Reader *self, GError **error) {
  guint32 n_objects = 0;
  g_autofree guint32 *order = order_objects(self, &n_objects);
  for (guint32 i = 0; i < n_objects; i++) {
    if (i % 65536 == 0) {
      tn_source_set_progress(self->source, (double)i / n_objects);
      if (g_cancellable_set_error_if_cancelled(tn_source_get_cancellable(self->source), error))
        return FALSE;
    }
    add_object(self, order[i],
               i + 1 < n_objects ? tn_gcdump_file_get_offset(self->file, order[i + 1])
                                 : self->file->definitions_length);
  }
  return TRUE;
}

/* Makes `label`, which is as its parent was, say what `text` adds. */
static void read_label(Reader *self, Label *label, const char *text) {
  static const struct {
    const char *start; /* if it ends in a space, a name follows */
    TnRootKind kind;
    TnRootFlags flags;
  } known[] = {
      {"[static var ", TN_ROOT_STATIC},
      {"[static vars]", TN_ROOT_STATIC},
      {"[thread static vars]", TN_ROOT_STATIC},
      {"[local var ", TN_ROOT_STACK},
      {"[local vars]", TN_ROOT_STACK},
      {"[finalizer Handles]", TN_ROOT_FINALIZER_QUEUE},
      {"[pinning Handles]", TN_ROOT_HANDLE, TN_ROOT_PINNING},
      {"[strong Handles]", TN_ROOT_HANDLE},
      {"[other Handles]", TN_ROOT_HANDLE},
      {"[other roots]", TN_ROOT_OTHER},
      {TN_GCDUMP_DOTNET_ROOT, TN_ROOT_OTHER},
  };
  const char *name = text[0] == '[' ? text + 1 : text;
  *label = (Label){label->node, TN_ROOT_OTHER};
  for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
    if (g_str_has_prefix(text, known[i].start)) {
      *label = (Label){label->node, known[i].kind, known[i].flags};
      name = text + strlen(known[i].start);
      break;
    }
  }
  gssize length = (gssize)strlen(name) - g_str_has_suffix(name, "]");
  label->name = g_string_chunk_insert_len(self->file->texts, name, length);
}

/* dotnet-gcdump writes the type of a static field's value where its class should be. */
static const char *name_root(const Reader *self, const Label *label, guint32 object) {
  TnGcdumpNode node;
  if (label->kind != TN_ROOT_STATIC || self->file->tool == NULL ||
      !g_str_has_prefix(self->file->tool, "dotnet-") ||
      !tn_gcdump_file_read_node(self->file, object, self->file->definitions_length, &node))
    return label->name;
  const char *type = get_type_name(self, node.type);
  gsize length = strcspn(type, " ");
  return strncmp(label->name, type, length) == 0 && label->name[length] == '.' &&
                 strchr(label->name + length + 1, '.') == NULL
             ? label->name + length + 1
             : label->name;
}

static void add_roots(Reader *self) {
  const TnGcdumpFile *file = self->file;
  if (self->kinds[file->root] != NODE_LABEL) {
    tn_snapshot_builder_add_root(self->builder, get_object_address(self, file->root), TN_ROOT_OTHER,
                                 0, NULL);
    return;
  }
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Label));
  g_array_append_val(labels, ((Label){file->root}));
  self->kinds[file->root] = NODE_VISITED_LABEL;
  guint32 budget = file->definitions_length; /* only overlapping definitions can exceed it */
  for (guint i = 0; i < labels->len; i++) {
    Label label = g_array_index(labels, Label, i);
    TnGcdumpNode node;
    tn_gcdump_file_read_node(file, label.node, file->definitions_length, &node);
    read_label(self, &label, get_type_name(self, node.type));
    for (guint32 left = node.n_children, child = 0; left > 0; left--) {
      if (budget-- == 0 || !tn_gcdump_file_read_child(file, &node, &child)) {
        self->damaged = TRUE;
        return;
      }
      if (self->kinds[child] == NODE_OBJECT) {
        tn_snapshot_builder_add_root(self->builder, get_object_address(self, child), label.kind,
                                     label.flags, name_root(self, &label, child));
      } else if (self->kinds[child] == NODE_LABEL) {
        self->kinds[child] = NODE_VISITED_LABEL;
        g_array_append_val(labels, ((Label){child}));
      }
    }
  }
}

/* Returns whether the graph is whole. */
static gboolean note_losses(Reader *self) {
  const TnGcdumpFile *file = self->file;
  gboolean sampled = file->count_multiplier > 1.001;
  gboolean capped = file->n_nodes >= TOOL_NODE_LIMIT && self->n_placeholders > 0;
  if (file->cut)
    tn_model_note_loss(self->model, _("The .gcdump is cut short after its objects."));
  if (self->damaged)
    tn_model_note_loss(self->model, _("Damaged objects of the .gcdump were left out."));
  if (sampled)
    tn_model_note_loss(self->model,
                       _("The .gcdump is a sample, of about one object in %.1f; figures count only "
                         "the objects in it."),
                       file->count_multiplier);
  if (capped)
    tn_model_note_loss(self->model, _("dotnet-gcdump stopped at 10 million objects. "
                                      "`tenure snapshot` takes a heap whole."));
  return !self->damaged && !sampled && !capped;
}

static gboolean read_gcdump(TnSource *source, GError **error) {
  const guint8 *bytes = NULL;
  gsize length = 0;
  g_auto(TnGcdumpFile) file = {0};
  if (!tn_source_peek(source, MAX_FILE_BYTES, &bytes, &length, error))
    return FALSE;
  if (length >= MAX_FILE_BYTES)
    return tn_fail(error, TN_ERROR_LIMIT, _("A .gcdump cannot be larger than 4 GiB"));
  if (!tn_gcdump_file_parse(&file, bytes, length, error))
    return FALSE;

  g_autofree char *file_name = g_path_get_basename(tn_source_get_name(source));
  g_autofree guint8 *kinds = g_new0(guint8, file.n_nodes);
  g_autofree TnTypeId *types = g_new0(TnTypeId, file.types->len);
  g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Reader self = {source, &file, .kinds = kinds, .types = types, .types_by_name = by_name};
  gboolean named = file.pid != TN_UNKNOWN && file.process_name != NULL;
  self.model = tn_source_add_process(source, file.pid, named ? file.process_name : file_name);
  tn_model_declare(self.model, TN_CONTENTS_SNAPSHOTS);
  tn_model_set_heap_ranges(self.model, (const TnHeapRange *)file.ranges->data, file.ranges->len);
  self.builder = tn_snapshot_builder_new(self.model);
  tn_snapshot_builder_set_memory(self.builder, file.resident_bytes, TN_UNKNOWN);
  classify_nodes(&self);
  add_roots(&self);
  gboolean ok = add_objects(&self, error);
  tn_snapshot_builder_finish(self.builder, TN_UNKNOWN, note_losses(&self) && ok);
  tn_source_consume(source, length);
  return ok;
}

static gboolean recognize_gcdump(const guint8 *head, gsize length) {
  static const char start[] = "\x14\0\0\0" TN_GCDUMP_SIGNATURE, type[] = "GCHeapDump";
  return length >= sizeof start && memcmp(head, start, sizeof start - 1) == 0 &&
         memmem(head, MIN(length, 128), type, sizeof type - 1) != NULL;
}

const TnReader tn_reader_gcdump = {".gcdump heap snapshot", recognize_gcdump, read_gcdump};
