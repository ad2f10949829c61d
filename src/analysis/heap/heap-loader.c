/* Turns stored addresses into node numbers. A reference to something that the snapshot does not
 * list is dropped: that is a frozen object, or else the snapshot is already marked incomplete. */
#include "analysis/heap/heap-loader.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "store/core-tables.h"
#include "util/input-limits.h"

/* Leaves room for the roots and for TN_NO_NODE in 32 bits. */
#define MAX_ITEMS G_GUINT64_CONSTANT(2000000000)
#define FROZEN_NAME_ID G_MAXUINT32
#define KEPT_FLAGS (TN_ROOT_PINNING | TN_ROOT_REF_COUNTED)

typedef struct {
  guint32 source, target;
} Edge;

typedef struct {
  TnHeapGraph *graph;
  TnRecording *recording;
  GCancellable *cancellable;
  guint64 n_references;     /* not yet read */
  GHashTable *root_names;   /* by id */
  GHashTable *root_numbers; /* by name, kind and flags, plus one */
  GArray *roots;
  GArray *root_edges, *dependent_edges;
  guint next_dependent;
  GArray *frozen_objects;
  guint64 *may_be_pinned, *is_static, *holds_statics; /* by object */
  guint32 source;                                     /* the node whose edges are being added */
  guint32 n_edges;
  gboolean has_statics;
  guint hint;
} Loader;

static gboolean fail_damaged(const Loader *self, GError **error) {
  return tn_fail(error, TN_ERROR_DAMAGED, _("Snapshot %u of the recording is damaged"),
                 self->graph->snapshot);
}

static gboolean scan(Loader *self, const TnBulkTable *table, guint mask, TnBulkVisit visit,
                     GError **error) {
  return tn_bulk_scan(self->recording, table, self->graph->snapshot, mask, visit, self,
                      self->cancellable, error);
}

static gboolean count_rows(Loader *self, const TnBulkTable *table, guint64 *out_rows,
                           GError **error) {
  if (!tn_bulk_count_rows(self->recording, table, self->graph->snapshot, out_rows, error))
    return FALSE;
  return *out_rows <= MAX_ITEMS ||
         tn_fail(error, TN_ERROR_LIMIT,
                 _("Snapshot %u has more than 2 billion objects or references, which is the limit"),
                 self->graph->snapshot);
}

/* By the least memory that any report needs for each row, before time is spent on them. */
static gboolean check_size(Loader *self, GError **error) {
  static const struct {
    const TnBulkTable *table;
    guint row_bytes;
    gboolean is_by_object;
  } parts[] = {{&tn_table_objects, 20},      {&tn_table_references, 6},
               {&tn_table_roots, 22},        {&tn_table_dependent_handles, 22},
               {&tn_table_strings, 0, TRUE}, {&tn_table_arrays, 0, TRUE}};
  guint64 n_rows[G_N_ELEMENTS(parts)], size_bytes = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
    if (!count_rows(self, parts[i].table, &n_rows[i], error))
      return FALSE;
    if (parts[i].is_by_object && n_rows[i] > n_rows[0])
      return fail_damaged(self, error);
    size_bytes += n_rows[i] * parts[i].row_bytes;
  }
  self->graph->n_objects = n_rows[0];
  self->n_references = n_rows[1];
  return tn_check_memory(size_bytes, error);
}

static gboolean visit_field(sqlite3_stmt *row, gpointer data, GError **error) {
  Loader *self = ((gpointer *)data)[0];
  GArray *fields = ((gpointer *)data)[1];
  g_autofree char *name = tn_row_dup_text(row, 2, NULL);
  guint64 type = sqlite3_column_int64(row, 0);
  if (name == NULL || type >= self->graph->names->n_types)
    return TRUE;
  TnField field = {sqlite3_column_int64(row, 1),
                   g_string_chunk_insert_const(self->graph->texts, name)};
  g_array_append_val(fields, field);
  self->graph->first_field[type + 1] = fields->len;
  return TRUE;
}

static gboolean load_types(Loader *self, GError **error) {
  TnHeapGraph *graph = self->graph;
  const TnNames *names = graph->names;
  graph->site_types = g_new(TnTypeId, names->n_sites);
  for (guint32 site = 0; site < names->n_sites; site++)
    graph->site_types[site] = names->types[names->sites[site].type].group;
  graph->type_is_array = g_new(guint8, names->n_types);
  for (guint32 type = 0; type < names->n_types; type++)
    graph->type_is_array[type] = (names->types[type].flags & TN_TYPE_ARRAY) != 0 ||
                                 g_str_has_suffix(names->types[type].name, "[]");

  GArray *fields = g_array_new(FALSE, FALSE, sizeof(TnField));
  graph->first_field = g_new0(guint32, (gsize)names->n_types + 1);
  gboolean ok = tn_recording_select(
      self->recording, visit_field, (gpointer[]){self, fields}, self->cancellable, error,
      "SELECT type, offset_bytes, name FROM fields WHERE process = ?1 ORDER BY 1, 2", "");
  graph->fields = (TnField *)g_array_free(fields, FALSE);
  for (guint32 type = 0; type < names->n_types; type++)
    graph->first_field[type + 1] = MAX(graph->first_field[type + 1], graph->first_field[type]);
  return ok;
}

static gboolean visit_objects(const TnBulkBlock *block, gpointer data, GError **error) {
  Loader *self = data;
  TnHeapGraph *graph = self->graph;
  if (block->n_rows > graph->n_objects - graph->addresses.length)
    return fail_damaged(self, error);
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 site = block->columns[TN_OBJECTS_SITE][i];
    if (site >= graph->names->n_sites)
      return fail_damaged(self, error);
    graph->sites[graph->addresses.length] = site;
    guint64 generation = block->columns[TN_OBJECTS_GENERATION][i];
    if (generation == TN_GENERATION_FROZEN)
      g_array_append_val(self->frozen_objects, graph->addresses.length);
    else if (generation >= TN_GENERATION_PINNED)
      tn_bits_set(self->may_be_pinned, graph->addresses.length);
    tn_address_index_append(&graph->addresses, block->columns[TN_OBJECTS_ADDRESS][i]);
  }
  return TRUE;
}

static gboolean load_objects(Loader *self, GError **error) {
  TnHeapGraph *graph = self->graph;
  guint64 n_objects = graph->n_objects;
  graph->sites = tn_flat_array_new(n_objects, sizeof(TnSiteId), error);
  graph->addresses.lows = tn_flat_array_new(n_objects, sizeof(guint32), error);
  self->may_be_pinned = tn_flat_array_new(n_objects / 64 + 1, sizeof(guint64), error);
  guint columns = 1 << TN_OBJECTS_ADDRESS | 1 << TN_OBJECTS_SITE | 1 << TN_OBJECTS_GENERATION;
  if (*error != NULL || !scan(self, &tn_table_objects, columns, visit_objects, error))
    return FALSE;
  if (graph->addresses.length != n_objects)
    return fail_damaged(self, error);
  tn_address_index_seal(&graph->addresses);
  return TRUE;
}

static TnHeapRoot describe_root(TnRootKind kind, TnRootFlags flags, const char *name) {
  TnHeapRoot root = {kind, flags, name, N_("other"), _("Other root")};
  if (kind == TN_ROOT_STATIC)
    root = (TnHeapRoot){kind, flags, name, N_("static"), _("Unnamed static field")};
  else if (kind == TN_ROOT_STACK)
    root = (TnHeapRoot){kind, flags, name, N_("stack"), _("Local variable")};
  else if (kind == TN_ROOT_FINALIZER_QUEUE)
    root = (TnHeapRoot){kind, flags, name, N_("finalizer-queue"), _("Finalizer queue")};
  else if (kind == TN_ROOT_HANDLE && (flags & TN_ROOT_PINNING) != 0)
    root = (TnHeapRoot){kind, flags, name, N_("pinning-handle"), _("Pinning handle")};
  else if (kind == TN_ROOT_HANDLE && (flags & TN_ROOT_REF_COUNTED) != 0)
    root = (TnHeapRoot){kind, flags, name, N_("ref-counted-handle"), _("Reference-counted handle")};
  else if (kind == TN_ROOT_HANDLE)
    root = (TnHeapRoot){kind, flags, name, N_("handle"), _("Strong handle")};
  if (name != NULL)
    root.title = name;
  return root;
}

static guint32 intern_root(Loader *self, TnRootKind kind, TnRootFlags flags, guint32 name_id) {
  gint64 key = (gint64)((guint64)name_id << 16 | kind << 8 | flags);
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(self->root_numbers, &key));
  if (number == 0) {
    const char *name = g_hash_table_lookup(self->root_names, GUINT_TO_POINTER(name_id));
    TnHeapRoot root = describe_root(kind, flags, name);
    g_array_append_val(self->roots, root);
    number = self->roots->len;
    g_hash_table_insert(self->root_numbers, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(number));
  }
  return self->graph->n_objects + number - 1;
}

static gboolean visit_root_name(sqlite3_stmt *row, gpointer data, GError **error) {
  Loader *self = data;
  g_autofree char *name = tn_row_dup_text(row, 1, NULL);
  if (name != NULL)
    g_hash_table_insert(self->root_names, GUINT_TO_POINTER(sqlite3_column_int(row, 0)),
                        g_string_chunk_insert(self->graph->texts, name));
  return TRUE;
}

static void add_root(Loader *self, guint32 object, TnRootKind kind, TnRootFlags flags,
                     guint32 name_id) {
  Edge edge = {intern_root(self, kind, flags & KEPT_FLAGS, name_id), object};
  g_array_append_val(self->root_edges, edge);
}

static guint32 find_rooted_object(const Loader *self, const TnBulkBlock *block, guint row) {
  return (block->columns[TN_ROOTS_FLAGS][row] & TN_ROOT_WEAK) == 0
             ? tn_heap_graph_find_object(self->graph, block->columns[TN_ROOTS_ADDRESS][row])
             : TN_NO_NODE;
}

/* The runtime keeps static fields in pinned arrays of its own, which it holds by handles. */
static gboolean find_statics(const TnBulkBlock *block, gpointer data, GError **error) {
  Loader *self = data;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 kind = block->columns[TN_ROOTS_KIND][i];
    guint32 object = find_rooted_object(self, block, i);
    if (object == TN_NO_NODE)
      continue;
    if (kind == TN_ROOT_STATIC) {
      tn_bits_set(self->is_static, object);
      self->has_statics = TRUE;
    } else if (kind == TN_ROOT_HANDLE &&
               (tn_bits_get(self->may_be_pinned, object) ||
                (block->columns[TN_ROOTS_FLAGS][i] & TN_ROOT_PINNING) != 0) &&
               g_str_equal(tn_heap_graph_get_name(self->graph, object), "System.Object[]")) {
      tn_bits_set(self->holds_statics, object);
    }
  }
  return TRUE;
}

/* An array of statics stands for those that have no name, such as a generic class's. A method that
 * is using one of its elements is no reason for it to live. */
static gboolean visit_roots(const TnBulkBlock *block, gpointer data, GError **error) {
  Loader *self = data;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 kind = block->columns[TN_ROOTS_KIND][i];
    guint32 object = find_rooted_object(self, block, i);
    if (object == TN_NO_NODE)
      continue;
    if (!self->has_statics || !tn_bits_get(self->holds_statics, object))
      add_root(self, object, kind <= TN_ROOT_FINALIZER_QUEUE ? kind : TN_ROOT_OTHER,
               block->columns[TN_ROOTS_FLAGS][i], block->columns[TN_ROOTS_NAME][i]);
    else if (kind == TN_ROOT_HANDLE)
      add_root(self, object, TN_ROOT_STATIC, 0, 0);
  }
  return TRUE;
}

/* They are never freed, so nothing else retains them. */
static void root_frozen_objects(Loader *self) {
  g_hash_table_insert(self->root_names, GUINT_TO_POINTER(FROZEN_NAME_ID), _("Frozen heap"));
  for (guint i = 0; i < self->frozen_objects->len; i++)
    add_root(self, g_array_index(self->frozen_objects, guint32, i), TN_ROOT_OTHER, 0,
             FROZEN_NAME_ID);
}

static gboolean visit_dependent_handles(const TnBulkBlock *block, gpointer data, GError **error) {
  Loader *self = data;
  const TnAddressIndex *index = &self->graph->addresses;
  for (guint i = 0; i < block->n_rows; i++) {
    Edge edge = {tn_address_index_find(index, block->columns[TN_DEPENDENT_KEY][i], &self->hint),
                 tn_address_index_find(index, block->columns[TN_DEPENDENT_VALUE][i], &self->hint)};
    if (edge.source != TN_NO_NODE && edge.target != TN_NO_NODE)
      g_array_append_val(self->dependent_edges, edge);
  }
  return TRUE;
}

static int compare_edges(gconstpointer a, gconstpointer b) {
  const Edge *left = a, *right = b;
  return TN_COMPARE(left->source, right->source);
}

static gboolean load_roots(Loader *self, GError **error) {
  TnHeapGraph *graph = self->graph;
  self->is_static = tn_bits_new(graph->n_objects);
  self->holds_statics = tn_bits_new(graph->n_objects);
  if (!tn_recording_select(self->recording, visit_root_name, self, self->cancellable, error,
                           "SELECT id, name FROM root_names WHERE process = ?1 AND snapshot = ?2",
                           "i", graph->snapshot) ||
      !scan(self, &tn_table_roots, TN_BULK_ALL_COLUMNS, find_statics, error) ||
      !scan(self, &tn_table_roots, TN_BULK_ALL_COLUMNS, visit_roots, error) ||
      !scan(self, &tn_table_dependent_handles, TN_BULK_ALL_COLUMNS, visit_dependent_handles, error))
    return FALSE;
  root_frozen_objects(self);
  g_array_sort(self->root_edges, compare_edges);
  g_array_sort(self->dependent_edges, compare_edges);
  TnHeapRoot unknown = {TN_ROOT_OTHER, 0, NULL, "none", _("No known root")};
  g_array_append_val(self->roots, unknown);
  graph->n_nodes = graph->n_objects + self->roots->len + 1;
  graph->roots = g_memdup2(self->roots->data, self->roots->len * sizeof(TnHeapRoot));
  return TRUE;
}

static inline void add_edge(Loader *self, guint32 target, guint32 position) {
  TnHeapGraph *graph = self->graph;
  tn_steps_set(&graph->position_highs, self->n_edges, position >> 16);
  graph->position_lows[self->n_edges] = (guint16)position;
  graph->targets[self->n_edges++] = target;
}

static inline void next_source(Loader *self) {
  const Edge *dependent = (const Edge *)self->dependent_edges->data;
  for (; self->next_dependent < self->dependent_edges->len &&
         dependent[self->next_dependent].source == self->source;
       self->next_dependent++)
    add_edge(self, dependent[self->next_dependent].target, TN_SLOT_DEPENDENT + 1);
  self->graph->first_edge[++self->source] = self->n_edges;
}

static inline gboolean seek_source(Loader *self, guint64 address) {
  const TnAddressIndex *index = &self->graph->addresses;
  for (; self->source < index->length; next_source(self))
    if (index->lows[self->source] == (guint32)address &&
        tn_address_index_get(index, self->source) == address)
      return TRUE;
  return FALSE;
}

static gboolean visit_references(const TnBulkBlock *block, gpointer data, GError **error) {
  Loader *self = data;
  const guint64 *sources = block->columns[TN_REFERENCES_SOURCE];
  if (block->n_rows > self->n_references)
    return fail_damaged(self, error);
  self->n_references -= block->n_rows;
  for (guint i = 0; i < block->n_rows; i++) {
    if ((i == 0 || sources[i] != sources[i - 1]) && !seek_source(self, sources[i]))
      return fail_damaged(self, error);
    guint32 target = tn_address_index_find(&self->graph->addresses,
                                           block->columns[TN_REFERENCES_TARGET][i], &self->hint);
    /* A named static's element is that root again; as a second holder, it would stop the field
     * from retaining anything. */
    if (target != TN_NO_NODE &&
        !(tn_bits_get(self->holds_statics, self->source) && tn_bits_get(self->is_static, target)))
      add_edge(self, target, block->columns[TN_REFERENCES_POSITION][i]);
  }
  return TRUE;
}

static void add_root_edges(Loader *self) {
  TnHeapGraph *graph = self->graph;
  for (guint i = 0; i < self->root_edges->len; i++) {
    Edge edge = g_array_index(self->root_edges, Edge, i);
    while (self->source < edge.source)
      next_source(self);
    add_edge(self, edge.target, 0);
  }
  while (self->source < tn_heap_graph_get_top(graph))
    next_source(self);
  for (guint32 root = graph->n_objects; root < tn_heap_graph_get_top(graph); root++)
    add_edge(self, root, 0);
  next_source(self);
}

static gboolean load_edges(Loader *self, GError **error) {
  TnHeapGraph *graph = self->graph;
  guint64 n_edges =
      self->n_references + self->dependent_edges->len + self->root_edges->len + self->roots->len;
  if (n_edges >= TN_NO_NODE || (guint64)graph->n_objects + self->roots->len >= TN_NO_NODE - 1)
    return fail_damaged(self, error);
  graph->first_edge = tn_flat_array_new((gsize)graph->n_nodes + 1, sizeof(guint32), error);
  graph->targets = tn_flat_array_new(n_edges, sizeof(guint32), error);
  graph->position_lows = tn_flat_array_new(n_edges, sizeof(guint16), error);
  if (*error != NULL ||
      !scan(self, &tn_table_references, TN_BULK_ALL_COLUMNS, visit_references, error))
    return FALSE;
  add_root_edges(self);
  return TRUE;
}

gboolean tn_heap_loader_fill(TnHeapGraph *graph, TnRecording *recording, GCancellable *cancellable,
                             GError **error) {
  g_autoptr(GHashTable) root_names = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) root_numbers =
      g_hash_table_new_full(tn_hash_number, g_int64_equal, g_free, NULL);
  g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(TnHeapRoot));
  g_autoptr(GArray) root_edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  g_autoptr(GArray) dependent_edges = g_array_new(FALSE, FALSE, sizeof(Edge));
  g_autoptr(GArray) frozen_objects = g_array_new(FALSE, FALSE, sizeof(guint32));
  Loader self = {graph,           recording,
                 cancellable,     0,
                 root_names,      root_numbers,
                 roots,           root_edges,
                 dependent_edges, .frozen_objects = frozen_objects};
  graph->names = tn_recording_get_names(recording, error);
  gboolean ok = graph->names != NULL && check_size(&self, error) && load_types(&self, error) &&
                load_objects(&self, error) && load_roots(&self, error) && load_edges(&self, error);
  g_free(self.may_be_pinned);
  g_free(self.is_static);
  g_free(self.holds_statics);
  return ok;
}
