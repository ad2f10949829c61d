#include "analysis/heap/object-tables.h"

#include <glib/gi18n.h>

#include "analysis/heap/allocators.h"
#include "analysis/heap/object-details.h"
#include "analysis/units.h"
#include "base/order.h"

/* Of a long root path, this many steps are listed at each end. */
#define PATH_END_STEPS 12

/* The nodes that retain most, of those offered. */
typedef struct {
  GArray *entries;
  guint capacity;
  guint64 n_offered;
  gint64 floor_bytes;
} Shortlist;

typedef struct {
  gint64 retained_bytes;
  guint32 node;
} Entry;

static int compare_entries(gconstpointer a, gconstpointer b) {
  const Entry *left = a, *right = b;
  return TN_COMPARE(right->retained_bytes, left->retained_bytes);
}

static void trim_shortlist(Shortlist *self) {
  g_array_sort(self->entries, compare_entries);
  if (self->entries->len >= self->capacity) {
    g_array_set_size(self->entries, self->capacity);
    self->floor_bytes = g_array_index(self->entries, Entry, self->capacity - 1).retained_bytes;
  }
}

/* Of the nodes in `bits`, or the selected ones if it is NULL. */
static GArray *list_largest(const TnHeap *heap, const guint64 *bits, guint capacity,
                            guint64 *out_total) {
  const TnDominators *tree = heap->dominators;
  Shortlist list = {g_array_new(FALSE, FALSE, sizeof(Entry)), capacity, 0, -1};
  for (guint32 place = 1; place < tree->n_places; place++) {
    guint32 node = tree->nodes[place];
    if (bits != NULL ? !tn_bits_get(bits, node) : !tn_heap_is_selected(heap, node))
      continue;
    Entry entry = {(gint64)tn_dominators_get_retained(tree, place), node};
    list.n_offered++;
    if (entry.retained_bytes > list.floor_bytes)
      g_array_append_val(list.entries, entry);
    if (list.entries->len == 2 * capacity)
      trim_shortlist(&list);
  }
  trim_shortlist(&list);
  *out_total = list.n_offered;
  return list.entries;
}

static void note_cap(TnTable *table, const char *format, guint listed, guint64 total) {
  g_autofree char *listed_text = tn_format_count(listed);
  g_autofree char *total_text = tn_format_count((gint64)total);
  if (total > listed)
    tn_table_add_note(table, format, listed_text, total_text);
}

static gint64 get_generation_cell(const TnObjectDetail *detail) {
  return detail->generation != TN_GENERATION_UNKNOWN ? (gint64)detail->generation : TN_UNKNOWN;
}

/* People need not see a column that the recording cannot fill. */
static void hide_if_blank(TnTable *table, const char *key) {
  guint column = tn_table_find_column(table, key);
  gboolean is_text = tn_table_get_column(table, column)->kind == TN_CELL_TEXT;
  for (guint row = 0; row < tn_table_get_n_rows(table); row++) {
    TnCell cell = tn_table_get_row(table, row)[column];
    if (is_text ? cell.text != NULL && *cell.text != '\0' : cell.integer != TN_UNKNOWN)
      return;
  }
  tn_table_set_column_flags(table, column, TN_COLUMN_DETAIL);
}

TnTable *tn_instance_table_new(const TnQuery *query, guint max_rows, GError **error) {
  static const TnColumn columns[] = {
      {"type", N_("Type"), TN_CELL_TEXT},
      {"address", N_("Address"), TN_CELL_ADDRESS, 0, TN_FACET_OBJECT},
      {"bytes", N_("Own Size"), TN_CELL_BYTES},
      {"retained_bytes", N_("Retained"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"generation", N_("Generation"), TN_CELL_GENERATION},
      {"age_ms", N_("Age"), TN_CELL_TIME},
      {"allocated_by", N_("Allocated By"), TN_CELL_TEXT},
      {"value", N_("Value"), TN_CELL_TEXT},
  };
  g_autoptr(TnHeap) heap = tn_heap_open(query, TN_HEAP_DOMINATORS, error);
  if (heap == NULL)
    return NULL;
  const TnHeapGraph *graph = heap->graph;
  guint64 n_selected = 0;
  g_autoptr(GArray) entries = list_largest(heap, NULL, max_rows, &n_selected);
  g_autoptr(TnObjectDetails) details = tn_object_details_new(heap);
  for (guint i = 0; i < entries->len; i++)
    tn_object_details_want(details, g_array_index(entries, Entry, i).node);
  if (!tn_object_details_load(details, error))
    return NULL;

  g_autoptr(TnAllocators) allocators = tn_allocators_new(graph->names);
  TnTable *table =
      tn_snapshot_table_new(query->recording, heap->snapshot, columns, G_N_ELEMENTS(columns));
  for (guint i = 0; i < entries->len; i++) {
    guint32 object = g_array_index(entries, Entry, i).node;
    const TnSite *site = tn_heap_graph_get_site(graph, object);
    const TnObjectDetail *detail = tn_object_details_get(details, object);
    g_autofree char *value = tn_object_details_format_value(details, object);
    tn_table_add_row(table, (TnCell[]){{.text = tn_heap_graph_get_name(graph, object)},
                                       {(gint64)tn_heap_graph_get_address(graph, object)},
                                       {(gint64)site->size_bytes},
                                       {detail->retained_bytes},
                                       {get_generation_cell(detail)},
                                       {detail->age_ns},
                                       {.text = tn_allocators_get_method(allocators, site->stack)},
                                       {.text = value}});
  }
  hide_if_blank(table, "age_ms");
  hide_if_blank(table, "allocated_by");
  hide_if_blank(table, "value");
  note_cap(table, _("These are the %s that retain most, of %s objects."), entries->len, n_selected);
  return table;
}

/* A row of the object's table, before its details are known. */
typedef struct {
  const char *key, *title; /* of its relation to the object */
  guint32 node;            /* TN_NO_NODE for the steps that are left out of a path */
  guint32 source, edge;    /* the reference that relates it; `edge` may be TN_NO_NODE */
  guint32 n_skipped;
} Relative;

typedef struct {
  const TnHeap *heap;
  guint32 object;
  GArray *relatives;
  TnTable *table;
} Family;

static void add_relative(Family *self, const char *key, const char *title, guint32 node,
                         guint32 source, guint32 edge) {
  g_array_append_val(self->relatives, ((Relative){key, title, node, source, edge}));
}

/* Each step is listed with the field by which it holds the next. */
static void add_root_path(Family *self) {
  const TnHeapGraph *graph = self->heap->graph;
  const guint32 *holders = self->heap->paths->holders;
  guint32 length = 0;
  for (guint32 node = self->object; tn_heap_graph_is_object(graph, node); node = holders[node])
    length++;
  guint first = self->relatives->len;
  const char *title = _("Root path");
  guint32 held = self->object;
  for (guint32 step = 0; step < length; step++, held = holders[held]) {
    Relative relative = {"root-path", title, TN_NO_NODE, holders[held], TN_NO_NODE};
    if (step < PATH_END_STEPS || step + PATH_END_STEPS >= length) {
      relative.node = holders[held];
      relative.edge = tn_heap_graph_find_edge(graph, holders[held], held);
    } else if (step == PATH_END_STEPS) {
      relative.n_skipped = length - 2 * PATH_END_STEPS;
    } else {
      continue;
    }
    g_array_insert_val(self->relatives, first, relative);
  }
}

static void add_dominator(Family *self) {
  const TnDominators *tree = self->heap->dominators;
  guint32 place = tn_dominators_find_parent(tree, tn_dominators_find_place(tree, self->object));
  if (place != 0)
    add_relative(self, "dominator", _("Retained by"), tree->nodes[place], 0, TN_NO_NODE);
}

static void add_referrers(Family *self, guint max_rows) {
  const TnHeapGraph *graph = self->heap->graph;
  g_autofree guint64 *referrers = tn_bits_new(graph->n_nodes);
  for (guint32 edge = 0, source = 0; edge < graph->first_edge[graph->n_nodes]; edge++) {
    if (graph->targets[edge] != self->object)
      continue;
    while (graph->first_edge[source + 1] <= edge)
      source++;
    tn_bits_set(referrers, source);
  }
  guint64 total = 0;
  g_autoptr(GArray) entries = list_largest(self->heap, referrers, max_rows, &total);
  for (guint i = 0; i < entries->len; i++) {
    guint32 node = g_array_index(entries, Entry, i).node;
    add_relative(self, "referrer", _("Referred to by"), node, node,
                 tn_heap_graph_find_edge(graph, node, self->object));
  }
  note_cap(self->table, _("The %s largest of %s referrers are listed."), entries->len, total);
}

static void add_references(Family *self, guint max_rows) {
  const TnHeapGraph *graph = self->heap->graph;
  guint32 first = graph->first_edge[self->object], end = graph->first_edge[self->object + 1];
  g_autofree guint64 *listed = tn_bits_new(graph->n_nodes);
  for (guint32 edge = first; edge < end; edge++)
    tn_bits_set(listed, graph->targets[edge]);
  if (end - first > max_rows) {
    guint64 total = 0;
    g_autoptr(GArray) entries = list_largest(self->heap, listed, max_rows, &total);
    g_free(listed);
    listed = tn_bits_new(graph->n_nodes);
    for (guint i = 0; i < entries->len; i++)
      tn_bits_set(listed, g_array_index(entries, Entry, i).node);
  }
  guint n_listed = 0;
  for (guint32 edge = first; edge < end; edge++) {
    if (!tn_bits_get(listed, graph->targets[edge]))
      continue;
    if (end - first > max_rows)
      tn_bits_unset(listed, graph->targets[edge]);
    add_relative(self, "reference", _("Refers to"), graph->targets[edge], self->object, edge);
    n_listed++;
  }
  note_cap(self->table, _("The %s largest of %s references are listed."), n_listed, end - first);
}

static void add_text_row(TnTable *table, const char *key, const char *title, const char *text) {
  tn_table_add_row(table, (TnCell[]){{.text = title},
                                     {.text = text},
                                     {.text = ""},
                                     {TN_UNKNOWN},
                                     {TN_UNKNOWN},
                                     {TN_UNKNOWN},
                                     {TN_UNKNOWN},
                                     {TN_UNKNOWN},
                                     {.text = ""},
                                     {.text = key}});
}

static void add_relative_row(Family *self, const Relative *relative,
                             const TnObjectDetails *details) {
  const TnHeapGraph *graph = self->heap->graph;
  guint32 node = relative->node;
  if (node == TN_NO_NODE) {
    g_autofree char *count = tn_format_count(relative->n_skipped);
    g_autofree char *text = g_strdup_printf(_("… %s more steps"), count);
    add_text_row(self->table, relative->key, relative->title, text);
    return;
  }
  gboolean is_object = tn_heap_graph_is_object(graph, node);
  const TnObjectDetail *detail = tn_object_details_get(details, node);
  TnVia via = tn_heap_graph_get_via(graph, relative->source, relative->edge);
  g_autofree char *field = tn_via_format(&via);
  g_autofree char *value = tn_object_details_format_value(details, node);
  tn_table_add_row(
      self->table,
      (TnCell[]){{.text = relative->title},
                 {.text = tn_heap_graph_get_name(graph, node)},
                 {.text = field != NULL ? field
                          : is_object   ? ""
                                        : _(tn_heap_graph_get_root(graph, node)->key)},
                 {is_object ? (gint64)tn_heap_graph_get_address(graph, node) : TN_UNKNOWN},
                 {is_object ? (gint64)tn_heap_graph_get_size(graph, node) : TN_UNKNOWN},
                 {detail->retained_bytes},
                 {get_generation_cell(detail)},
                 {detail->age_ns},
                 {.text = value},
                 {.text = relative->key}});
}

static void add_stack_rows(Family *self) {
  const TnNames *names = self->heap->graph->names;
  for (TnStackId stack = tn_heap_graph_get_site(self->heap->graph, self->object)->stack, at = stack;
       at != 0; at = names->frames[at].parent)
    add_text_row(self->table, "frame", at == stack ? _("Allocated by") : _("Called from"),
                 tn_names_get_function(names, at)->name);
}

static gboolean describe_family(Family *self, guint max_rows, GError **error) {
  add_relative(self, "self", _("This object"), self->object, 0, TN_NO_NODE);
  add_root_path(self);
  add_dominator(self);
  add_referrers(self, max_rows);
  add_references(self, max_rows);
  g_autoptr(TnObjectDetails) details = tn_object_details_new(self->heap);
  for (guint i = 0; i < self->relatives->len; i++)
    if (g_array_index(self->relatives, Relative, i).node != TN_NO_NODE)
      tn_object_details_want(details, g_array_index(self->relatives, Relative, i).node);
  if (!tn_object_details_load(details, error))
    return FALSE;
  for (guint i = 0; i < self->relatives->len; i++)
    add_relative_row(self, &g_array_index(self->relatives, Relative, i), details);
  add_stack_rows(self);
  hide_if_blank(self->table, "age_ms");
  hide_if_blank(self->table, "value");
  return TRUE;
}

TnTable *tn_object_table_new(const TnQuery *query, guint max_rows, GError **error) {
  static const TnColumn columns[] = {
      {"title", N_("Relation"), TN_CELL_TEXT},
      {"name", N_("Name"), TN_CELL_TEXT},
      {"field", N_("Through"), TN_CELL_TEXT},
      {"address", N_("Address"), TN_CELL_ADDRESS, 0, TN_FACET_OBJECT},
      {"bytes", N_("Own Size"), TN_CELL_BYTES},
      {"retained_bytes", N_("Retained"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"generation", N_("Generation"), TN_CELL_GENERATION},
      {"age_ms", N_("Age"), TN_CELL_TIME},
      {"value", N_("Value"), TN_CELL_TEXT},
      {"relation", N_("Relation"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
  };
  g_autoptr(TnHeap) heap = tn_heap_open(query, TN_HEAP_DOMINATORS | TN_HEAP_PATHS, error);
  if (heap == NULL)
    return NULL;
  g_autoptr(TnTable) table =
      tn_snapshot_table_new(query->recording, heap->snapshot, columns, G_N_ELEMENTS(columns));
  g_autoptr(GArray) relatives = g_array_new(FALSE, FALSE, sizeof(Relative));
  Family family = {heap, heap->chosen, relatives, table};
  if (heap->chosen == TN_NO_NODE) {
    guint64 n_selected = 0;
    g_autoptr(GArray) largest = list_largest(heap, NULL, 1, &n_selected);
    if (n_selected == 0)
      return g_steal_pointer(&table);
    family.object = g_array_index(largest, Entry, 0).node;
    tn_table_add_note(table, _("No single object is selected, so this is the one that retains "
                               "most."));
  }
  return describe_family(&family, max_rows, error) ? g_steal_pointer(&table) : NULL;
}
