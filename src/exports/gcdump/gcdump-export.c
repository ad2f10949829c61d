/* Writes a snapshot as PerfView, Visual Studio and dotnet-gcdump read it. The file's nodes are the
 * graph's own, and then one that gathers the static fields, as those tools expect. */
#include <glib/gi18n.h>

#include "analysis/heap/heap-graph.h"
#include "analysis/heap/heap-memory.h"
#include "exports/export.h"
#include "readers/gcdump/gcdump-file.h"

#define MAX_FILE_BYTES G_MAXINT32
#define CHUNK_BYTES (1 << 20)

typedef struct {
  const TnHeapGraph *graph;
  GArray *types;         /* of TnGcdumpType */
  guint32 *type_numbers; /* by the recording's type; 0 until used */
  GStringChunk *texts;
  guint32 *offsets;     /* by node */
  GString *definitions; /* of all nodes */
  guint64 total_bytes;
  gboolean is_32_bit; /* a recording does not say, but its sizes do */

  GOutputStream *out;
  GCancellable *cancellable;
  GString *pending;
  guint64 n_written;
  guint32 segment_type_offset; /* 0 until written */
  GError *error;
} Writer;

static void define_number(Writer *self, gint32 value) {
  int shift = 0;
  while (shift < 28 && (value >> shift < -64 || value >> shift > 63))
    shift += 7;
  for (; shift > 0; shift -= 7)
    g_string_append_c(self->definitions, (char)(value >> shift | 0x80));
  g_string_append_c(self->definitions, (char)(value & 0x7f));
}

static guint32 add_type(Writer *self, const char *name, const char *module, gint32 size_bytes) {
  TnGcdumpType type = {g_string_chunk_insert(self->texts, name), module, size_bytes};
  g_array_append_val(self->types, type);
  return self->types->len - 1;
}

static void begin_definition(Writer *self, guint32 node, guint32 type, gint32 size_bytes,
                             guint32 n_children) {
  gboolean own_size = size_bytes != g_array_index(self->types, TnGcdumpType, type).size_bytes;
  self->offsets[node] = self->definitions->len;
  self->total_bytes += size_bytes;
  self->is_32_bit |= size_bytes % 8 == 4;
  define_number(self, (gint32)(type * 2 + own_size));
  if (own_size)
    define_number(self, size_bytes);
  define_number(self, (gint32)n_children);
}

static char *label_root(const TnHeapRoot *root) {
  if (root->name != NULL)
    return g_strdup_printf(root->kind == TN_ROOT_STATIC  ? "[static var %s]"
                           : root->kind == TN_ROOT_STACK ? "[local var %s]"
                                                         : "[%s]",
                           root->name);
  switch (root->kind) {
  case TN_ROOT_STATIC:
    return g_strdup("[static vars]");
  case TN_ROOT_STACK:
    return g_strdup("[local vars]");
  case TN_ROOT_FINALIZER_QUEUE:
    return g_strdup("[finalizer Handles]");
  case TN_ROOT_HANDLE:
    return g_strdup(root->flags & TN_ROOT_PINNING ? "[pinning Handles]" : "[strong Handles]");
  default:
    return g_strdup("[other roots]");
  }
}

static void define_node(Writer *self, guint32 node) {
  const TnHeapGraph *graph = self->graph;
  gint32 size_bytes = (gint32)MIN(tn_heap_graph_get_size(graph, node), G_MAXINT32);
  guint32 type = 0;
  if (tn_heap_graph_is_object(graph, node)) {
    TnTypeId id = tn_heap_graph_get_site(graph, node)->type;
    const TnType *named = &graph->names->types[id];
    if (self->type_numbers[id] == 0)
      self->type_numbers[id] = add_type(self, named->name, named->module, size_bytes);
    type = self->type_numbers[id];
  } else {
    g_autofree char *label = label_root(tn_heap_graph_get_root(graph, node));
    type = add_type(self, label, NULL, 0);
  }
  begin_definition(self, node, type, size_bytes, tn_heap_graph_count_edges(graph, node));
  for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++)
    define_number(self, (gint32)(graph->targets[edge] - node));
}

static void define_label(Writer *self, guint32 node, const char *label, const GArray *children) {
  begin_definition(self, node, add_type(self, label, NULL, 0), 0, children->len);
  for (guint i = 0; i < children->len; i++)
    define_number(self, (gint32)(g_array_index(children, guint32, i) - node));
}

static void define_nodes(Writer *self) {
  const TnHeapGraph *graph = self->graph;
  g_autoptr(GArray) statics = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(guint32));
  guint32 top = tn_heap_graph_get_top(graph), statics_node = graph->n_nodes;
  /* Readers take whatever is defined at offset 0 for a placeholder. */
  begin_definition(self, 0, add_type(self, "UNDEFINED", NULL, 0), 0, 0);
  g_array_append_val(others, statics_node);
  for (guint32 node = 0; node < top; node++) {
    if (tn_poll_cancelled(node, self->cancellable, &self->error))
      return;
    define_node(self, node);
    if (!tn_heap_graph_is_object(graph, node))
      g_array_append_val(
          tn_heap_graph_get_root(graph, node)->kind == TN_ROOT_STATIC ? statics : others, node);
  }
  define_label(self, top, TN_GCDUMP_DOTNET_ROOT, others);
  define_label(self, statics_node, "[static vars]", statics);
}

static void write_through(Writer *self, GString *bytes) {
  self->n_written += bytes->len;
  if (self->error == NULL && self->n_written > MAX_FILE_BYTES)
    tn_fail(&self->error, TN_ERROR_LIMIT, _("The snapshot is too large for a .gcdump (2 GiB)"));
  if (self->error == NULL)
    tn_export_write(self->out, bytes->str, bytes->len, self->cancellable, &self->error);
  g_string_truncate(bytes, 0);
}

static guint32 get_offset(const Writer *self) {
  return self->n_written + self->pending->len;
}

static void put_number(Writer *self, guint64 value, gssize length) {
  value = GUINT64_TO_LE(value);
  g_string_append_len(self->pending, (const char *)&value, length);
  if (self->pending->len >= CHUNK_BYTES)
    write_through(self, self->pending);
}

static void put_text(Writer *self, const char *text) {
  glong length = -1;
  g_autofree gunichar2 *units =
      text != NULL ? g_utf8_to_utf16(text, -1, NULL, &length, NULL) : NULL;
  put_number(self, length, 4);
  for (glong i = 0; units != NULL && i < length; i++)
    g_string_append_unichar(self->pending, units[i]);
}

/* Returns the offset of the object's type, by which later objects name it. */
static guint32 begin_object(Writer *self, const char *type, int version, int min_reader_version) {
  put_number(self, TN_GCDUMP_TAG_BEGIN, 1);
  guint32 type_offset = get_offset(self);
  put_number(self, TN_GCDUMP_TAG_BEGIN, 1);
  put_number(self, TN_GCDUMP_TAG_NULL, 1);
  put_number(self, version, 4);
  put_number(self, min_reader_version, 4);
  put_text(self, type);
  put_number(self, TN_GCDUMP_TAG_END, 1);
  return type_offset;
}

static void put_graph(Writer *self) {
  const TnHeapGraph *graph = self->graph;
  guint32 n_nodes = graph->n_nodes + 1;
  begin_object(self, "Graphs.MemoryGraph", 1, 0);
  put_number(self, self->total_bytes, 8);
  put_number(self, tn_heap_graph_get_top(graph), 4);
  put_number(self, self->types->len, 4);
  for (guint i = 0; i < self->types->len; i++) {
    const TnGcdumpType *type = &g_array_index(self->types, TnGcdumpType, i);
    put_text(self, type->name);
    put_number(self, type->size_bytes, 4);
    put_text(self, type->module);
  }
  put_number(self, n_nodes, 4);
  for (guint32 node = 0; node < n_nodes; node++)
    put_number(self, self->offsets[node], 4);
  put_number(self, self->definitions->len, 4);
  write_through(self, self->pending);
  write_through(self, self->definitions);
  put_number(self, n_nodes, 4);
  for (guint32 node = 0; node < n_nodes; node++)
    put_number(self, node < graph->n_objects ? tn_heap_graph_get_address(graph, node) : 0, 8);
  put_number(self, TN_GCDUMP_TAG_BYTE, 1);
  put_number(self, !self->is_32_bit, 1);
  put_number(self, TN_GCDUMP_TAG_END, 1);
}

static void put_segment(Writer *self, const TnHeapRange *range) {
  if (self->segment_type_offset == 0) {
    self->segment_type_offset = begin_object(self, "GCHeapDumpSegment", 1, 1);
  } else {
    put_number(self, TN_GCDUMP_TAG_BEGIN, 1);
    put_number(self, TN_GCDUMP_TAG_REFERENCE, 1);
    put_number(self, self->segment_type_offset, 4);
  }
  guint64 end = range->address + range->used_bytes;
  put_number(self, range->address, 8);
  put_number(self, end, 8);
  for (guint generation = 0; generation < TN_N_COLLECTED_GENERATIONS; generation++)
    put_number(self, generation == range->generation ? end : 0, 8);
  put_number(self, TN_GCDUMP_TAG_END, 1);
}

static void put_heaps(Writer *self, const GArray *ranges) {
  guint64 used_bytes = 0;
  for (guint i = 0; i < ranges->len; i++)
    used_bytes += g_array_index(ranges, TnHeapRange, i).used_bytes;
  put_number(self, TN_GCDUMP_TAG_NULL, 1); /* JavaScript's */
  begin_object(self, "DotNetHeapInfo", 0, 0);
  put_number(self, used_bytes, 8);
  put_number(self, ranges->len, 4);
  for (guint i = 0; i < ranges->len; i++)
    put_segment(self, &g_array_index(ranges, TnHeapRange, i));
  put_number(self, TN_GCDUMP_TAG_END, 1);
}

static void put_dump(Writer *self, const TnOutline *outline, const TnHeapMemory *memory) {
  static const guint32 float_one = 0x3f800000;
  g_autofree char *losses = g_strjoinv("\n", (char **)outline->losses);
  put_text(self, TN_GCDUMP_SIGNATURE);
  begin_object(self, "GCHeapDump", 10, 8);
  put_graph(self);
  put_number(self, !self->is_32_bit, 1);
  put_number(self, float_one, 4); /* neither counts nor sizes are scaled */
  put_number(self, float_one, 4);
  put_heaps(self, memory->ranges);
  put_text(self, losses); /* as the tool's log */
  put_number(self, 0, 8); /* when */
  put_text(self, NULL);   /* the machine */
  put_text(self, outline->process.name);
  put_number(self, MAX(outline->process.pid, 0), 4);
  put_number(self, 0, 8); /* committed */
  put_number(self, MAX(memory->resident_bytes, 0), 8);
  put_number(self, 0, 4); /* multipliers by type */
  put_number(self, TN_GCDUMP_TAG_STRING, 1);
  put_text(self, "Tenure");
  put_number(self, TN_GCDUMP_TAG_END, 1);

  /* The stream ends with an empty table of forward references, and a trailer that leads to it. */
  put_number(self, TN_GCDUMP_TAG_END, 1);
  guint32 table_offset = get_offset(self);
  put_number(self, 0, 4);
  put_number(self, table_offset, 4);
  put_number(self, table_offset + 4, 4);
  write_through(self, self->pending);
}

static gboolean write_gcdump(const TnQuery *query, GOutputStream *out, GError **error) {
  const TnSnapshotInfo *snapshot = tn_query_get_snapshot(query, error);
  g_auto(TnHeapMemory) memory = {0};
  if (snapshot == NULL || !tn_heap_memory_load(&memory, query, snapshot, error))
    return FALSE;
  g_autoptr(TnHeapGraph) graph =
      tn_heap_graph_open(query->recording, snapshot->number, query->cancellable, error);
  if (graph == NULL)
    return FALSE;
  g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(TnGcdumpType));
  g_autofree guint32 *type_numbers = g_new0(guint32, graph->names->n_types);
  g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
  g_autofree guint32 *offsets = g_new0(guint32, (gsize)graph->n_nodes + 1);
  g_autoptr(GString) definitions = g_string_new(NULL);
  g_autoptr(GString) pending = g_string_new(NULL);
  Writer self = {graph,       types,      type_numbers,       texts,  offsets,
                 definitions, .out = out, query->cancellable, pending};
  define_nodes(&self);
  put_dump(&self, tn_recording_get_outline(query->recording), &memory);
  if (self.error != NULL)
    g_propagate_error(error, self.error);
  return self.error == NULL;
}

const TnExport tn_export_gcdump = {"gcdump", N_("Heap snapshot for PerfView and Visual Studio"),
                                   ".gcdump", TN_CONTENTS_SNAPSHOTS, write_gcdump};
