#include "analysis/heap/route-tables.h"

#include <glib/gi18n.h>

#include "analysis/heap/routes.h"
#include "analysis/units.h"

#define MAX_CHART_ROWS 4000

enum { TREE_BYTES = 3, TREE_TOTAL };

static const TnColumn tree_columns[] = {
    {"name", N_("Holder"), TN_CELL_TEXT},
    {"field", N_("Held As"), TN_CELL_TEXT},
    {"objects", N_("Objects"), TN_CELL_COUNT},
    {"bytes", N_("Own Size"), TN_CELL_BYTES},
    {"retained_bytes", N_("Retained"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
    {"share", N_("Share"), TN_CELL_SHARE},
    {"allocated_by", N_("Allocated By"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    {"kind", N_("Kind"), TN_CELL_TEXT, TN_COLUMN_HIDDEN}, /* for charts to shorten names by */
    {"type", N_("Type"), TN_CELL_TEXT, TN_COLUMN_DETAIL, TN_FACET_TYPE},
    {"address", N_("Address"), TN_CELL_ADDRESS, TN_COLUMN_DETAIL, TN_FACET_OBJECT},
    {"opens", N_("Opens"), TN_CELL_TEXT, TN_COLUMN_HIDDEN},
};

static const char *describe_root_kind(const TnHeapRoot *root) {
  return root->name == NULL             ? ""
         : root->kind == TN_ROOT_STATIC ? _("static field")
         : root->kind == TN_ROOT_STACK  ? _("local variable")
                                        : _("root");
}

static double get_share(const TnRoutes *routes, guint64 bytes) {
  return (double)bytes / (double)MAX(tn_routes_get(routes, 0)->total.bytes, 1);
}

static guint add_tree_row(TnTable *table, guint parent, const TnRoutes *routes, guint32 number) {
  const TnRoute *route = tn_routes_get(routes, number);
  gboolean is_type = route->kind == TN_ROUTE_TYPE, is_root = route->kind == TN_ROUTE_ROOT;
  gboolean is_one = is_type && route->n_nodes == 1;
  const char *name = tn_routes_get_name(routes, number);
  g_autofree char *via = tn_via_format(&route->via);
  const char *field = is_root ? describe_root_kind(tn_routes_get_root(routes, number)) : via;
  return tn_table_add_child(
      table, parent,
      (TnCell[]){
          {.text = name},
          {.text = field != NULL ? field : ""},
          {route->n_nodes},
          {(gint64)route->own.bytes},
          {(gint64)route->total.bytes},
          {.real = get_share(routes, route->total.bytes)},
          {.text = tn_allocators_get_leader(routes->allocators, number)},
          {.text = is_type                                                       ? "type"
                   : is_root && tn_routes_get_root(routes, number)->name != NULL ? "function"
                                                                                 : "other"},
          {.text = is_type ? name : NULL},
          {is_one ? (gint64)tn_heap_graph_get_address(routes->heap->graph, route->sample)
                  : TN_UNKNOWN},
          {.text = is_one    ? "object"
                   : is_type ? "instances"
                             : NULL},
      });
}

typedef struct {
  guint n_routes;
  guint64 objects, bytes;
} Rest;

static void add_rest_row(TnTable *table, guint parent, const TnRoutes *routes, const Rest *rest) {
  g_autofree char *name = g_strdup_printf(_("(%u smaller)"), rest->n_routes);
  tn_table_add_child(table, parent,
                     (TnCell[]){{.text = name},
                                {.text = ""},
                                {(gint64)rest->objects},
                                {(gint64)rest->bytes},
                                {(gint64)rest->bytes},
                                {.real = get_share(routes, rest->bytes)},
                                {.text = NULL},
                                {.text = "other"},
                                {.text = NULL},
                                {TN_UNKNOWN},
                                {.text = NULL}});
}

static void note_gaps(TnTable *table, const TnRoutes *routes) {
  if (routes->has_gaps)
    tn_table_add_note(table, _("“…” stands for the middle of paths that are too long or too varied "
                               "to list. Select a type or an object to see more of them."));
}

static TnTable *new_tree(const TnRoutes *routes, const TnColumn *columns, guint max_rows) {
  const TnHeap *heap = routes->heap;
  TnTable *table = tn_snapshot_table_new(heap->query->recording, heap->snapshot, columns,
                                         G_N_ELEMENTS(tree_columns));
  guint n_routes = routes->routes->len, n_kept = MIN(n_routes, max_rows + 1);
  g_autofree guint32 *order = tn_routes_rank(routes, TRUE);
  g_autofree guint *rows = g_new(guint, n_routes);
  g_autofree Rest *rests = g_new0(Rest, n_routes);
  rows[0] = TN_NO_ROW;
  for (guint i = 1; i < n_routes; i++) {
    const TnRoute *route = tn_routes_get(routes, order[i]);
    Rest *rest = &rests[route->parent];
    if (i < n_kept)
      rows[order[i]] = add_tree_row(table, rows[route->parent], routes, order[i]);
    else
      *rest = (Rest){rest->n_routes + 1, rest->objects + route->total.objects,
                     rest->bytes + route->total.bytes};
  }
  for (guint i = 0; i < n_kept; i++)
    if (rests[order[i]].n_routes > 0)
      add_rest_row(table, rows[order[i]], routes, &rests[order[i]]);
  note_gaps(table, routes);
  return table;
}

TnTable *tn_dominator_table_new(const TnQuery *query, guint max_rows, GError **error) {
  g_autoptr(TnHeap) heap = tn_heap_open(query, TN_HEAP_DOMINATORS, error);
  g_autoptr(TnRoutes) routes = heap != NULL ? tn_routes_new_dominating(heap, error) : NULL;
  if (routes == NULL)
    return NULL;
  TnTable *table = new_tree(routes, tree_columns, max_rows);
  tn_table_add_note(table, _("A holder retains what would be freed without it. An object with "
                             "several holders counts toward what holds them all."));
  return table;
}

static const TnColumn root_columns[] = {
    {"root", N_("Root"), TN_CELL_TEXT},
    {"kind", N_("Kind"), TN_CELL_TEXT, TN_COLUMN_KEYWORD},
    {"objects", N_("Objects"), TN_CELL_COUNT},
    {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
    {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
    {"route", N_("Path"), TN_CELL_TEXT},
    {"path", N_("Types"), TN_CELL_TEXTS, TN_COLUMN_DETAIL},
    {"fields", N_("Fields"), TN_CELL_TEXTS, TN_COLUMN_DETAIL},
    {"allocated_by", N_("Allocated By"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
};

static void add_root_row(TnTable *table, const TnRoutes *routes, guint32 number) {
  const TnRoute *route = tn_routes_get(routes, number);
  const TnHeapRoot *root = tn_routes_get_root(routes, number);
  g_autofree char *text = tn_routes_format(routes, number);
  g_auto(GStrv) types = tn_routes_dup_types(routes, number);
  g_auto(GStrv) fields = tn_routes_dup_fields(routes, number);
  tn_table_add_row(table, (TnCell[]){
                              {.text = root->title},
                              {.text = root->key},
                              {(gint64)route->own.objects},
                              {(gint64)route->own.bytes},
                              {.text = tn_routes_get_name(routes, number)},
                              {.text = text},
                              {.texts = (const char *const *)types},
                              {.texts = (const char *const *)fields},
                              {.text = tn_allocators_get_leader(routes->allocators, number)},
                          });
}

static void add_other_roots_row(TnTable *table, const Rest *rest) {
  static const char *const none[] = {NULL};
  g_autofree char *count = tn_format_count(rest->n_routes);
  g_autofree char *name = g_strdup_printf(_("(%s smaller paths)"), count);
  tn_table_add_row(table, (TnCell[]){{.text = name},
                                     {.text = "various"},
                                     {(gint64)rest->objects},
                                     {(gint64)rest->bytes},
                                     {.text = NULL},
                                     {.text = ""},
                                     {.texts = none},
                                     {.texts = none},
                                     {.text = NULL}});
}

/* Along a shortest path, the total is what a step leads to; it need not retain that. */
static TnTable *new_path_tree(const TnRoutes *routes) {
  TnColumn columns[G_N_ELEMENTS(tree_columns)];
  memcpy(columns, tree_columns, sizeof columns);
  columns[TREE_TOTAL].key = "held_bytes";
  columns[TREE_TOTAL].title = N_("Leads To");
  columns[TREE_BYTES].flags = TN_COLUMN_HIDDEN;
  return new_tree(routes, columns, MAX_CHART_ROWS);
}

TnTable *tn_root_table_new(const TnQuery *query, guint max_rows, GError **error) {
  g_autoptr(TnHeap) heap = tn_heap_open(query, TN_HEAP_PATHS, error);
  g_autoptr(TnRoutes) routes = heap != NULL ? tn_routes_new_shortest(heap, G_MAXUINT, error) : NULL;
  if (routes == NULL)
    return NULL;
  TnTable *table = tn_snapshot_table_new(query->recording, heap->snapshot, root_columns,
                                         G_N_ELEMENTS(root_columns));
  if (tn_selection_has(query->selection, TN_FACET_TYPE) || heap->chosen != TN_NO_NODE)
    tn_table_set_column_flags(table, tn_table_find_column(table, "type"), TN_COLUMN_DETAIL);
  g_autofree guint32 *order = tn_routes_rank(routes, FALSE);
  Rest rest = {0};
  for (guint i = 0; i < routes->routes->len; i++) {
    const TnRouteWeight *own = &tn_routes_get(routes, order[i])->own;
    if (own->objects > 0 && tn_table_get_n_rows(table) < max_rows)
      add_root_row(table, routes, order[i]);
    else if (own->objects > 0)
      rest = (Rest){rest.n_routes + 1, rest.objects + own->objects, rest.bytes + own->bytes};
  }
  if (rest.n_routes > 0)
    add_other_roots_row(table, &rest);
  note_gaps(table, routes);
  tn_table_set_data(table, "tree", new_path_tree(routes), (GDestroyNotify)tn_table_unref);
  return table;
}
