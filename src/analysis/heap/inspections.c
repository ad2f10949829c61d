#include "analysis/heap/inspections.h"

#include <glib/gi18n.h>

#include "analysis/heap/inspector.h"
#include "analysis/stacks/label.h"
#include "analysis/units.h"

#define MIN_BYTES 100000
#define MIN_HEAP_PERCENT 1

enum { BYTES = 1 };
enum { FRAMEWORK_HOLDER = 1, OWN_HOLDER };

static const TnColumn columns[] = {
    {"title", N_("Finding"), TN_CELL_TEXT},
    {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
    {"detail", N_("Explanation"), TN_CELL_TEXT, TN_COLUMN_PROSE},
    {"kind", N_("Kind"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    {"holder", N_("Holder"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    {"allocated_by", N_("Allocated By"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    {"opens", N_("Evidence"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    {"type", N_("Type"), TN_CELL_TEXT, TN_COLUMN_DETAIL, TN_FACET_TYPE},
    {"address", N_("Address"), TN_CELL_ADDRESS, TN_COLUMN_DETAIL, TN_FACET_OBJECT},
    {"min_size", N_("Size"), TN_CELL_BYTES, TN_COLUMN_HIDDEN, TN_FACET_MIN_SIZE},
    {"measure", N_("Measure"), TN_CELL_ID, TN_COLUMN_HIDDEN, TN_FACET_MEASURE},
    {"snapshot", N_("Snapshot"), TN_CELL_ID, TN_COLUMN_HIDDEN, TN_FACET_SNAPSHOT},
};

const char *tn_inspector_keep(TnInspector *self, char *text) {
  g_ptr_array_add(self->texts, text);
  return text;
}

const char *tn_inspector_printf(TnInspector *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return tn_inspector_keep(self, text);
}

const char *tn_inspector_count(TnInspector *self, guint64 count) {
  return tn_inspector_keep(self, tn_format_count((gint64)count));
}

const char *tn_inspector_bytes(TnInspector *self, guint64 bytes) {
  return tn_inspector_keep(self, tn_format_bytes((gint64)bytes));
}

const char *tn_inspector_shorten(TnInspector *self, const char *type) {
  return tn_inspector_keep(self, tn_shorten_type_name(type));
}

void tn_inspector_report(TnInspector *self, const TnFinding *finding) {
  gboolean of_allocations = finding->min_allocated_size != 0;
  const char *detail = finding->allocated_by == NULL
                           ? finding->detail
                           : tn_inspector_printf(self, _("%s Allocated mostly by %s."),
                                                 finding->detail, finding->allocated_by);
  tn_table_add_row(self->table,
                   (TnCell[]){
                       {.text = finding->title},
                       {(gint64)finding->bytes},
                       {.text = detail},
                       {.text = finding->kind},
                       {.text = finding->holder},
                       {.text = finding->allocated_by},
                       {.text = finding->opens},
                       {.text = finding->type},
                       {finding->address != 0 ? (gint64)finding->address : TN_UNKNOWN},
                       {of_allocations ? finding->min_allocated_size : TN_UNKNOWN},
                       {of_allocations ? TN_MEASURE_ALLOCATED : TN_MEASURE_SNAPSHOT},
                       {of_allocations ? TN_UNKNOWN : (gint64)self->heap->snapshot->number},
                   });
}

static const char *describe_root(TnInspector *self, const TnHeapRoot *root) {
  if (root->name == NULL && root->kind == TN_ROOT_STATIC)
    return _("a static field that the runtime does not name, such as a generic class's");
  if (root->name == NULL)
    return tn_inspector_printf(self, _("the root “%s”"), root->title);
  return tn_inspector_printf(self,
                             root->kind == TN_ROOT_STATIC  ? _("the static field %s")
                             : root->kind == TN_ROOT_STACK ? _("a local variable of %s")
                                                           : _("the root “%s”"),
                             root->name);
}

static const char *name_field(TnInspector *self, guint32 source, guint32 target) {
  const TnHeapGraph *graph = self->heap->graph;
  const char *type = tn_heap_graph_get_name(graph, source);
  TnVia via = tn_heap_graph_get_via(graph, source, tn_heap_graph_find_edge(graph, source, target));
  return via.field != NULL ? tn_inspector_printf(self, "%s.%s", type, via.field) : type;
}

/* How much a field of this type says about who is responsible: 0 for nothing. */
static guint rate_holder(const TnHeapGraph *graph, TnTypeId id) {
  const TnType *type = &graph->names->types[id];
  if (graph->type_is_array[id] || g_str_has_prefix(type->name, "System.Collections."))
    return 0;
  return tn_is_framework(type->name, type->module) ? FRAMEWORK_HOLDER : OWN_HOLDER;
}

TnHolder tn_inspector_find_holder(TnInspector *self, guint32 object) {
  const TnHeapGraph *graph = self->heap->graph;
  const guint32 *holders = self->heap->paths->holders;
  guint32 held = object, best_held = object;
  guint best_rating = 0;
  for (; tn_heap_graph_is_object(graph, holders[held]); held = holders[held]) {
    TnTypeId type = tn_heap_graph_get_type(graph, holders[held]);
    if (best_rating < OWN_HOLDER && type != tn_heap_graph_get_type(graph, held) &&
        rate_holder(graph, type) > best_rating) {
      best_rating = rate_holder(graph, type);
      best_held = held;
    }
  }
  TnHolder holder = {.root = tn_heap_graph_get_root(graph, holders[held])};
  gboolean is_static = holder.root->kind == TN_ROOT_STATIC;
  if (best_rating >= (is_static ? OWN_HOLDER : FRAMEWORK_HOLDER))
    holder.name = name_field(self, holders[best_held], best_held);
  holder.is_direct = holder.name != NULL ? best_held == object : is_static && held == object;
  const char *root = describe_root(self, holder.root);
  holder.sentence =
      holder.name != NULL
          ? tn_inspector_printf(self, _("The path runs from %s through %s."), root, holder.name)
          : tn_inspector_printf(self, _("The path starts at %s."), root);
  if (holder.name == NULL)
    holder.name = holder.root->title;
  holder.short_name = is_static && holder.root->name == NULL && holder.name == holder.root->title
                          ? _("a static field")
                          : tn_inspector_keep(self, tn_shorten_function_name(holder.name));
  return holder;
}

const char *tn_inspector_find_field(TnInspector *self, guint32 object) {
  const TnHeapGraph *graph = self->heap->graph;
  guint32 source = self->heap->paths->holders[object];
  if (!tn_heap_graph_is_object(graph, source)) {
    const TnHeapRoot *root = tn_heap_graph_get_root(graph, source);
    return root->kind == TN_ROOT_STATIC && root->name != NULL
               ? tn_inspector_keep(self, tn_shorten_function_name(root->name))
               : NULL;
  }
  TnVia via = tn_heap_graph_get_via(graph, source, tn_heap_graph_find_edge(graph, source, object));
  if (via.field == NULL || graph->type_is_array[tn_heap_graph_get_type(graph, source)])
    return NULL;
  return tn_inspector_printf(
      self, "%s.%s", tn_inspector_shorten(self, tn_heap_graph_get_name(graph, source)), via.field);
}

static gboolean inspect_snapshot(TnInspector *self, GError **error) {
  g_autofree guint64 *leaked G_GNUC_UNUSED = self->leaked =
      tn_bits_new(self->heap->graph->n_objects);
  self->min_bytes = MAX(MIN_BYTES, self->heap->snapshot->bytes * MIN_HEAP_PERCENT / 100);
  tn_inspect_holders(self);
  return tn_inspect_waste(self, error) && tn_inspect_growth(self, error);
}

TnTable *tn_inspection_table_new(const TnQuery *query, GError **error) {
  g_autoptr(TnTable) table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(TnHeap) heap = NULL;
  /* Following a finding's link must not empty the list that one comes back to. */
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  tn_selection_unset(selection, TN_FACET_OBJECT);
  TnQuery whole = {query->recording, NULL, selection, query->cancellable};
  TnInspector self = {&whole, NULL, MIN_BYTES, table, texts};
  if (tn_recording_get_outline(query->recording)->n_snapshots == 0) {
    tn_table_add_note(table, _("Most inspections need a snapshot: use Show Heap Now, "
                               "“tenure snapshot” or --snapshot-at-exit."));
  } else {
    self.heap = heap = tn_heap_open(&whole, TN_HEAP_DOMINATORS | TN_HEAP_PATHS, error);
    if (heap == NULL || !inspect_snapshot(&self, error))
      return NULL;
  }
  if (!tn_inspect_large_object_churn(&self, error))
    return NULL;
  if (heap != NULL && tn_table_get_n_rows(table) == 0)
    tn_table_add_note(table, _("Nothing stands out at %s or more."),
                      tn_inspector_bytes(&self, self.min_bytes));
  tn_table_sort(table, BYTES, TRUE);
  return g_steal_pointer(&table);
}
